//! Functions made of adjacent loops, most of which can be fused.

use fastrand::Rng;

/// A parameter, a field and a local. `t` is scratch, and `r` is only read and may be one element short.
const WRITTEN: [&str; 3] = ["a", "s.u", "b"];

pub fn function(signature: &str, mut rng: Rng) -> String {
    let mut code = format!("{signature} {{\n    let (n, key) = (a.len(), s.key);\n");
    code += "    let (mut b, mut t) = (a.clone(), vec![1u32; n]);\n    for _ in 0..2 {\n";
    let mut statements = Vec::new();
    if rng.bool() {
        let (from, to) = (pick(&mut rng, &WRITTEN), pick(&mut rng, &WRITTEN));
        let first = pick(&mut rng, &["t[i] = FROM[i] >> 1", "t[i] = FROM[i] >> 1", "t[i] ^= FROM[i]"]);
        statements.push(format!("gpu_for!(0..n, |i| {});", first.replace("FROM", from)));
        statements.push(format!("gpu_for!(0..n, |i| {to}[i] = {to}[i].wrapping_add(t[i]));"));
    }
    let ends_in_scratch = !statements.is_empty() && rng.u8(..3) == 0;
    statements.extend((0..rng.usize(usize::from(!ends_in_scratch)..4)).map(|_| statement(&mut rng)));
    statements.push(end(if ends_in_scratch { &["t"] } else { &WRITTEN }, &mut rng));
    code.extend(statements.iter().map(|statement| format!("        {statement}\n")));
    code + "    }\n    Some(b)\n}"
}

/// One that can panic writes only to `b`, since a panic leaves any of its own elements unwritten.
fn statement(rng: &mut Rng) -> String {
    let first = rng.usize(..3);
    let (x, y) = (WRITTEN[first], WRITTEN[(first + rng.usize(1..3)) % 3]);
    let range = pick(rng, &["0..n", "0..n", "0..n", "0..X.len()", "0..X.len()", "1..n"]);
    let statement = pick(
        rng,
        &[
            "gpu_for!(R, |i| X[i] = Y[i].wrapping_mul(3) ^ key);",
            "gpu_for!(R, |k| X[k] ^= Y[k].rotate_left(k as u32));",
            "gpu_for!(R, |i| { if Y[i] % 3 == 0 { return; } X[i] = Y[i] / 2; });",
            "gpu_for!(R, |i| if X[i] > Y[i] { X[i] = X[i].abs_diff(Y[i]) });",
            "gpu_for!(R, |i| X[i] = Y[i.saturating_sub(1)]);",
            "gpu!(X.iter_mut().zip(Y.iter()).for_each(|(x, y)| *x = x.wrapping_sub(*y)));",
            "gpu!(X.iter_mut().enumerate().for_each(|(i, x)| *x ^= i as u32));",
            "gpu!((0..n).for_each(|i| X[i] = !Y[i]));",
            "gpu_for!(R, |i| b[i] ^= r[i]);",
            "gpu_for!(R, |i| b[i] = a[i] % key);",
            "gpu_for!(R, |i| b[i] /= a[i] % 4096);",
            "gpu_for!(R, |i| b[i] = (a[i] >> 20) - 1);",
        ],
    );
    statement.replace('R', range).replace('X', x).replace('Y', y)
}

fn end(arrays: &[&str], rng: &mut Rng) -> String {
    let end = pick(
        rng,
        &[
            "let total = gpu_reduce!(0..n, 0f32, |i| X[i] as f32, |x, y| x + y); log.see(total);",
            "let total = 0.5 * gpu_reduce!(0..n, 0f64, |i| f64::from(X[i]).sqrt(), |x, y| x + y); log.see(total);",
            "let total = gpu_reduce!(0..n, 0f32, |i| X[i] as f32, |x, y| x * 0.5 + y); log.see(total);",
            "let total: f32 = gpu!(X.iter().map(|&x| x as f32).sum()); log.see(total);",
            "s.key ^= gpu_reduce!(0..n, 0, |i| X[i], |x, y| x ^ y);",
            "log.see(X[1]);",
        ],
    );
    end.replace('X', pick(rng, arrays))
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
