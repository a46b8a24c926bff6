//! Every command, MCP tool and language-server request, on inputs of unusual shapes.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::measure::{median, time};
use crate::repo::{Repo, source};
use crate::{Bench, servers};

/// Reading comes first, so that it sees the shape as it was built. FILE is a changed file,
/// and LAST a thread with a suggestion.
const COMMANDS: [&str; 34] = [
    "status",
    "list --json",
    "list",
    "show R1",
    "diff R1",
    "diff",
    "diff-since-review",
    "diff-since-review --unclaimed",
    "gate",
    "log",
    "prompt",
    "rounds",
    "export --format markdown",
    "export --format sarif",
    "verify",
    "gc --dry-run",
    "comment FILE:3 -m Again.",
    "reply R1 -m Again.",
    "edit R1 -m Again.",
    "handle R1 -m Done.",
    "resolve R1",
    "reopen R1",
    "delete R2",
    "restore R2",
    "mark FILE",
    "unmark FILE",
    "request",
    "submit",
    "wait",
    "mark --all",
    "mirror",
    "apply LAST",
    "revert LAST",
    "import ../findings.rdjsonl",
];

/// What takes more milliseconds than this is named as soon as its shape is done.
const SLOW: f64 = 300.0;

type Shape = (&'static str, fn(&Bench) -> Option<Repo>);

const SHAPES: [Shape; 11] = [
    ("usual", |bench| Some(reviewed(Repo::generated(bench, 500, 20), 100))),
    ("100,000 threads", |bench| Some(reviewed(Repo::generated(bench, 500, 500), 100_000))),
    ("10,000 snapshots", separate_snapshots),
    ("200 branches", many_branches),
    ("50,000 resolved", many_resolved),
    ("2,000-file change", |bench| Some(reviewed(Repo::generated(bench, 2000, 2000), 1000))),
    ("50,000 lines rewritten", |bench| {
        one_large_file(bench, &source(1, 50_000), &source(2, 50_000))
    }),
    ("identical lines", |bench| {
        one_large_file(bench, &"same\n".repeat(50_000), &"same\n".repeat(50_001))
    }),
    ("2,000 renames", mass_renames),
    ("100,000 commits", long_history),
    ("80,000 touched", every_file_touched),
];

pub fn run(bench: &Bench) {
    let mut columns: Vec<(&str, Vec<(String, f64)>)> = Vec::new();
    for (name, build) in SHAPES.iter().filter(|(name, _)| bench.wants(&format!("wide {name}"))) {
        eprintln!("Measuring: {name}");
        let Some(repo) = build(bench) else { continue };
        let finding = |comment: &Value| json!({"message": comment["body"], "location": {"path": comment["path"], "range": {"start": {"line": comment["start_line"]}}}});
        repo.write(
            "../findings.rdjsonl",
            &repo
                .comments(1000)
                .iter()
                .map(|comment| format!("{}\n", finding(comment)))
                .collect::<String>(),
        );
        let last = repo.sh("echo good > suggested.rs; git crit comment suggested.rs:1 --suggest better -m Better.; sync");
        let last = last.split(' ').next().unwrap_or_default();
        let (reading, writing) = COMMANDS
            .split_at(COMMANDS.iter().position(|command| command.contains("FILE")).unwrap_or(0));
        let measure = |command: &str, runs: usize| {
            let taken = (0..runs).map(|_| {
                time(repo.crit(&command.replace("FILE", &repo.changed[0]).replace("LAST", last)))
            });
            (command.split(" -m").next().unwrap_or(command).to_owned(), median(taken.collect()))
        };
        let mut column: Vec<(String, f64)> =
            reading.iter().map(|command| measure(command, 3)).collect();
        column.extend(servers::language_server(&repo));
        // A second `resolve` or `delete` would have nothing to do.
        column.extend(writing.iter().map(|command| measure(command, 1)));
        column.extend(servers::mcp(&repo));
        column
            .iter()
            .filter(|(_, taken)| *taken > SLOW)
            .for_each(|(work, taken)| eprintln!("  {work}: {taken:.0} ms"));
        columns.push((name, column));
    }
    let Some((_, first)) = columns.first() else { return };
    println!(
        "\n| ms | {} |\n|{}",
        columns.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" | "),
        " --- |".repeat(columns.len() + 1)
    );
    for (row, (name, _)) in first.iter().enumerate() {
        println!(
            "| `{name}` | {} |",
            columns
                .iter()
                .map(|(_, column)| format!("{:.0}", column[row].1))
                .collect::<Vec<_>>()
                .join(" | ")
        );
    }
}

/// Threads, then edits that move them all, and one handled thread.
fn reviewed(repo: Repo, threads: usize) -> Repo {
    repo.add_threads(&repo.comments(threads));
    repo.edit_all();
    repo.sh("git crit handle R1 -m Done.");
    repo
}

fn separate_snapshots(bench: &Bench) -> Option<Repo> {
    let repo = Repo::generated(bench, 500, 100);
    for comment in repo.comments(10_000) {
        repo.edit(comment["path"].as_str()?);
        repo.add_threads(&[comment]);
    }
    repo.sh("git gc -q");
    Some(repo)
}

fn many_branches(bench: &Bench) -> Option<Repo> {
    let repo = reviewed(Repo::generated(bench, 500, 20), 100);
    let file = &repo.changed[0];
    repo.sh(&format!("for n in $(seq 200); do git switch -qc b$n work; git commit -q --allow-empty -m $n; git crit comment {file}:9 -m $n; done; git switch -q work"));
    Some(repo)
}

fn many_resolved(bench: &Bench) -> Option<Repo> {
    let repo = reviewed(Repo::generated(bench, 500, 500), 50_000);
    repo.sh("git commit -qam fixes && git crit resolve --all && git crit reopen R1 R2");
    Some(reviewed(repo, 100))
}

fn one_large_file(bench: &Bench, before: &str, after: &str) -> Option<Repo> {
    let mut repo = Repo::generated(bench, 500, 0);
    repo.changed = vec!["large.rs".to_owned()];
    repo.write("large.rs", before);
    repo.add_threads(&(0..100).map(|number| json!({"path": "large.rs", "start_line": 1 + number * 499, "body": "Why?"})).collect::<Vec<_>>());
    repo.write("large.rs", after);
    Some(repo)
}

fn mass_renames(bench: &Bench) -> Option<Repo> {
    let mut repo = reviewed(Repo::generated(bench, 2000, 2000), 1000);
    repo.sh("mv src lib");
    repo.changed = repo.changed.iter().map(|path| path.replacen("src", "lib", 1)).collect();
    repo.edit_all();
    Some(repo)
}

fn long_history(bench: &Bench) -> Option<Repo> {
    let repo = Repo::generated(bench, 500, 20);
    let mut stream = String::from("reset refs/heads/long\nfrom refs/heads/main\n");
    for number in 0..100_000 {
        let (time, content) = (1_900_000_000 + number, format!("{number:06}"));
        let _ = write!(
            stream,
            "commit refs/heads/long\ncommitter ana <ana@example.com> {time} +0000\ndata 0\nM 644 inline counter\ndata 6\n{content}\n"
        );
    }
    repo.feed(repo.command("git", "fast-import --quiet"), &stream);
    // The branch was cut a thousand commits ago.
    repo.sh("git branch -f main long && git merge -q --ff-only long~1000 && git branch -D long");
    Some(reviewed(repo, 100))
}

fn every_file_touched(bench: &Bench) -> Option<Repo> {
    let repo = reviewed(Repo::linux(bench, bench.linux.as_ref()?), 100);
    repo.sh("git ls-files -z | xargs -0 touch -h && sleep 3");
    Some(repo)
}
