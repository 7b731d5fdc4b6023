//! `as` from floats to the widest integers, which have a conversion of their own.

macro_rules! cast_test {
    ($name:ident, $type:ty) => {
        #[test]
        fn $name() {
            let powers = [-140, -1, 0, 23, 52, 62, 63, 64, 65, 87, 100, 116, 126, 127, 128];
            let around = |power| {
                let x = (2.0f64.powi(power)) as $type;
                [x.next_down(), x, x.next_up(), x * 1.7]
            };
            let sizes = powers.into_iter().flat_map(around).chain([0.0, <$type>::INFINITY, <$type>::NAN]);
            agree!(sizes.flat_map(|x| [x, -x]).collect(), |x| [
                x as u128,
                x as i128,
                x as u64,
                x as i64,
                // NVRTC crashes on its own conversion of these.
                (3.0 - <$type>::NAN) as u128,
                (3.0 - <$type>::NAN) as i128,
            ]);
        }
    };
}

cast_test!(singles_become_wide_integers, f32);
cast_test!(doubles_become_wide_integers, f64);
