//! Wall-clock time and peak memory of whole processes.

use std::process::{Command, Stdio};
use std::time::Instant;

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1000.0
}

/// From the start of the process to its end. Exit 1 is an answer; anything worse stops the run.
pub fn time(mut command: Command) -> f64 {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let started = Instant::now();
    let output = command.output().expect("the program is installed");
    let taken = milliseconds(started);
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    taken
}

/// In MB, from a run of its own under GNU time. A child of ours would be charged our memory too.
pub fn peak_memory(command: &Command) -> f64 {
    let mut timed = Command::new("time");
    timed.args(["-f", "%M"]).arg(command.get_program()).args(command.get_args()).env_clear();
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed.current_dir(command.get_current_dir().expect("commands run in a repository"));
    let output =
        timed.stdin(Stdio::null()).stdout(Stdio::null()).output().expect("GNU time is installed");
    let report = String::from_utf8_lossy(&output.stderr);
    report
        .lines()
        .last()
        .and_then(|kilobytes| kilobytes.parse::<f64>().ok())
        .expect("time reports a number")
        / 1024.0
}
