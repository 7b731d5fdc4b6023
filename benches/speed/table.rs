//! The rows of results, printed as they come and kept for the CSV file.

/// One measurement of gpu-for, and what it is held against.
#[derive(Clone)]
pub struct Row {
    work: String,
    value: f64,
    unit: &'static str,
    baseline: String,
    baseline_value: Option<f64>,
    goal: Option<Goal>,
}

#[derive(Clone, Copy)]
enum Goal {
    /// The baseline's value over ours.
    Speed(f64),
    AtMost(f64),
}

impl Row {
    /// A time in milliseconds.
    pub fn time(work: impl Into<String>, milliseconds: f64) -> Self {
        Self::figure(work, milliseconds, "ms")
    }

    /// Any figure of which less is better.
    pub fn figure(work: impl Into<String>, value: f64, unit: &'static str) -> Self {
        Self { work: work.into(), value, unit, baseline: String::new(), baseline_value: None, goal: None }
    }

    /// The baseline's figure is missing if it could not be measured here.
    pub fn against(self, baseline: impl Into<String>, value: impl Into<Option<f64>>) -> Self {
        Self { baseline: baseline.into(), baseline_value: value.into(), ..self }
    }

    /// The goal, as a multiple of the baseline's speed.
    pub fn reach(self, speed: f64) -> Self {
        Self { goal: Some(Goal::Speed(speed)), ..self }
    }

    pub fn at_most(self, limit: f64) -> Self {
        Self { goal: Some(Goal::AtMost(limit)), ..self }
    }

    pub fn value(&self) -> f64 {
        self.value
    }

    fn speed(&self) -> Option<f64> {
        Some(self.baseline_value? / self.value)
    }

    fn goal(&self) -> String {
        match self.goal {
            Some(Goal::Speed(speed)) => format!("{speed:.2}x"),
            Some(Goal::AtMost(limit)) => format!("at most {limit}"),
            None => String::new(),
        }
    }

    fn verdict(&self) -> &'static str {
        let met = match self.goal {
            Some(Goal::Speed(goal)) => self.speed().map(|speed| speed >= goal),
            Some(Goal::AtMost(limit)) => Some(self.value <= limit),
            None => None,
        };
        met.map_or("", |met| if met { "met" } else { "missed" })
    }
}

pub struct Table {
    machine: String,
    rows: Vec<(&'static str, Row)>,
}

impl Table {
    pub fn new(machine: String) -> Self {
        println!("{machine}\n");
        print_line(["work", "gpu-for", "baseline", "", "speed", "goal", ""]);
        Self { machine, rows: Vec::new() }
    }

    pub fn add(&mut self, name: &'static str, row: Row) {
        let with_unit = |value: f64| format!("{} {}", rounded(value), row.unit);
        print_line([
            &row.work,
            &with_unit(row.value),
            &row.baseline,
            &row.baseline_value.map(with_unit).unwrap_or_default(),
            &row.speed().map(|speed| format!("{speed:.2}x")).unwrap_or_default(),
            &row.goal(),
            row.verdict(),
        ]);
        self.rows.push((name, row));
    }

    pub fn csv(&self) -> String {
        let mut text =
            String::from("name,work,value,unit,baseline,baseline_value,speed,goal,verdict,machine\n");
        for (name, row) in &self.rows {
            let fields = [
                *name,
                &row.work,
                &rounded(row.value),
                row.unit,
                &row.baseline,
                &row.baseline_value.map(rounded).unwrap_or_default(),
                &row.speed().map(|speed| format!("{speed:.3}")).unwrap_or_default(),
                &row.goal(),
                row.verdict(),
                &self.machine,
            ]
            .map(|field| {
                if field.contains([',', '"']) {
                    format!("\"{}\"", field.replace('"', "\"\""))
                } else {
                    field.into()
                }
            });
            text += &(fields.join(",") + "\n");
        }
        text
    }
}

fn print_line([work, value, baseline, baseline_value, speed, goal, verdict]: [&str; 7]) {
    let line = format!(
        "{work:<52} {value:>12}  {baseline:<34} {baseline_value:>10} {speed:>7} {goal:>11} {verdict}"
    );
    println!("{}", line.trim_end());
}

/// Three significant digits, or a whole number.
fn rounded(value: f64) -> String {
    let decimals = if value.fract() == 0.0 { 0.0 } else { (2.0 - value.log10().floor()).max(0.0) };
    format!("{value:.*}", decimals as usize)
}
