//! `cargo test --release --test it screen::measure -- --ignored --nocapture`

use std::time::{Duration, Instant};

use super::pty::Pty;
use crate::sandbox::{BINARY, Sandbox};

const FILES: usize = 2000;
const LINES: usize = 300;
/// Every sixth line is replaced, which makes 100 removed and added lines in each file.
const EVERY: usize = 6;

fn source(file: usize, is_changed: bool) -> String {
    let line = |line: usize| match line % 30 {
        0 => format!("pub fn step_{file}_{line}(book: &Book) -> Result<u64> {{\n"),
        29 => "}\n".to_owned(),
        _ if is_changed && line % EVERY == 1 => {
            format!("    let v{line} = book.find(\"k{file}\")?;\n")
        }
        _ => format!("    let v{line} = book.get(\"k{file}\").unwrap(); // entry {line}\n"),
    };
    (0..LINES).map(line).collect()
}

#[test]
#[ignore = "a measurement, which needs a release build and Linux"]
fn key_latency_and_peak_memory() {
    let repo = Sandbox::new().env("COLORTERM", "truecolor");
    let path = |file: usize| format!("src/part{:02}/file{file:04}.rs", file / 50);
    for file in 0..FILES {
        repo.write(path(file), source(file, false));
    }
    repo.commit("start");
    for file in 0..FILES {
        repo.write(path(file), source(file, true));
    }
    println!("{}", repo.git("diff --shortstat").trim());

    let started = Instant::now();
    let mut command = repo.std_command(BINARY);
    command.arg("review");
    let mut screen = Pty::start(command, 200, 50);
    screen.sees(" reviewed");
    println!(
        "first screen: {:.0?}\n\nkey          presses   median      p99    worst",
        started.elapsed()
    );
    let steps: [(&str, &[&str], usize); 13] = [
        ("line", &["j"], 300),
        ("page", &["\x06"], 200),
        ("hunk", &["]"], 200),
        ("file", &["J"], 300),
        ("end, start", &["G", "g"], 20),
        ("side by side", &["|"], 20),
        ("files pane", &["\t", "j", "j", "\t"], 100),
        ("tick", &[" "], 10),
        ("type", &["c", "a", "b", "c", "\x18"], 100),
        ("comment", &["]", "c", "a", "\r"], 20),
        ("search", &["/", "z", "z", "\r", "\x1b"], 5),
        ("view", &["w"], 3),
        ("open a file", &["o", "1", "9", "\x03"], 20),
    ];
    for (name, keys, presses) in steps {
        let mut times = Vec::new();
        for key in keys.iter().cycle().take(presses) {
            // Frames that no key asked for, such as those that bring colours, must not be counted.
            while screen.read_for(Duration::from_millis(15)) {}
            screen.skip_frames();
            let pressed = Instant::now();
            times.push(
                screen.keys(key).next_frame(pressed + Duration::from_secs(60), name) - pressed,
            );
        }
        times.sort();
        let at = |percent: usize| times[(times.len() - 1) * percent / 100];
        println!("{name:<12} {presses:>7} {:>8.1?} {:>8.1?} {:>8.1?}", at(50), at(99), at(100));
    }
    screen.sees("Whole change").sees("5 open").sees("10/2000 reviewed");
    let status = std::fs::read_to_string(format!("/proc/{}/status", screen.child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    println!("\npeak memory: {}", peak.trim());
}
