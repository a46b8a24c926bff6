//! Times git crit against git and tuicr, and then on inputs of unusual shapes.
//! docs/performance.md has the method. Arguments keep only the rows whose names contain them.

mod measure;
mod repo;
mod screen;
mod servers;
mod tuicr;
mod wide;
mod yardsticks;

use std::path::PathBuf;

/// Where the repositories are built, and which rows to run.
pub struct Bench {
    pub folder: PathBuf,
    /// An archive of the Linux sources.
    pub linux: Option<PathBuf>,
    filters: Vec<String>,
}

impl Bench {
    pub fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }
}

fn main() {
    let archives =
        std::fs::read_dir("/usr/src").into_iter().flatten().flatten().map(|entry| entry.path());
    let from_debian = archives
        .filter(|path| path.is_file())
        .find(|path| path.to_string_lossy().contains("linux-source"));
    let bench = Bench {
        folder: PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("speed"),
        linux: std::env::var_os("LINUX_SOURCE").map(PathBuf::from).or(from_debian),
        filters: std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect(),
    };
    if bench.linux.is_none() {
        eprintln!(
            "Skipping the 80,000-file rows: install Debian's linux-source, or set LINUX_SOURCE to an archive."
        );
    }
    yardsticks::run(&bench);
    wide::run(&bench);
}
