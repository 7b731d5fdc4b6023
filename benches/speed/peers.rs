//! The Python process that measures other libraries. One serves the whole run, because loading them is slow.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

const SOURCES: [(&str, &str); 5] = [
    ("__main__.py", include_str!("baselines/peers/__main__.py")),
    ("everyday.py", include_str!("baselines/peers/everyday.py")),
    ("host_add.py", include_str!("baselines/peers/host_add.py")),
    ("measuring.py", include_str!("baselines/peers/measuring.py")),
    ("programs.py", include_str!("baselines/peers/programs.py")),
];

pub struct Peers(Child);

impl Peers {
    pub fn start(folder: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(folder)?;
        for (name, source) in SOURCES {
            std::fs::write(folder.join(name), source)?;
        }
        let mut python = Command::new("python3");
        python.args(["-B", "-W", "ignore"]).arg(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        // Only gpu-for's first calls are measured with no cache.
        python.env_remove("CUDA_CACHE_DISABLE").spawn().map(Self)
    }

    /// A line with the peer's milliseconds and digest, or an empty one if its library did not work.
    pub fn ask(&mut self, module: &str, function: &str) -> io::Result<String> {
        writeln!(self.0.stdin.as_mut().expect("it is piped"), "{module} {function}")?;
        let mut answer = String::new();
        // Nothing follows the answer, so no text is lost with the buffer.
        match BufReader::new(self.0.stdout.as_mut().expect("it is piped")).read_line(&mut answer)? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(answer),
        }
    }
}

impl Drop for Peers {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.0.wait();
    }
}
