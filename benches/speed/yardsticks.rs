//! Us and the fastest alternative, in turn, on the same work.

use std::process::Command;

use crate::measure::{median, peak_memory, time};
use crate::repo::{CRIT, Repo};
use crate::screen::Screen;
use crate::{Bench, tuicr};

const RUNS: usize = 31;
const GITS_SNAPSHOT: &str =
    "cp -p .git/index ../index; export GIT_INDEX_FILE=$PWD/../index; git add -A; git write-tree";

struct Table<'a> {
    bench: &'a Bench,
    repo: &'a Repo,
    size: &'a str,
}

pub fn run(bench: &Bench) {
    let wants_any = |size: &str| {
        [
            "list",
            "comment",
            "reply",
            "handle",
            "status",
            "diff-since-review",
            "show",
            "diff R1",
            "gate",
            "review",
        ]
        .iter()
        .any(|work| bench.wants(&format!("table {size} {work}")))
    };
    println!(
        "| Work | Files | Threads | git crit | Yardstick | Its time | Ratio | Target | Peak memory |\n|{}",
        " --- |".repeat(9)
    );
    if wants_any("500") {
        let table = Table { bench, repo: &Repo::generated(bench, 500, 20), size: "500" };
        table.first_screen();
        table.lists(&[(10, 1.0), (1000, 1.0), (10_000, 0.5)]);
        table.writes();
    }
    if let Some(archive) = bench.linux.as_ref().filter(|_| wants_any("80,000")) {
        let table = Table { bench, repo: &Repo::linux(bench, archive), size: "80,000" };
        table.first_screen();
        table.lists(&[(10, 1.0), (1000, 1.0)]);
        table.against_git();
    }
}

impl Table<'_> {
    fn wants(&self, work: &str) -> bool {
        self.bench.wants(&format!("table {} {work}", self.size))
    }

    /// `pair` times us and then the yardstick. The ratio is the median of the pairs' ratios.
    fn row(
        &self,
        (work, threads): (&str, usize),
        (yardstick, target): (&str, f64),
        mut pair: impl FnMut() -> (f64, f64),
        memory: impl FnOnce() -> f64,
    ) {
        if !self.wants(work) {
            return;
        }
        let pairs: Vec<(f64, f64)> = (0..RUNS + 2).map(|_| pair()).skip(2).collect();
        let [ours, theirs, ratio] =
            [|(ours, _)| ours, |(_, theirs)| theirs, |(ours, theirs): (f64, f64)| ours / theirs]
                .map(|pick| median(pairs.iter().copied().map(pick).collect()));
        let missed = if ratio > target { ", missed" } else { "" };
        println!(
            "| `{work}` | {} | {threads} | {ours:.1} ms | {yardstick} | {theirs:.1} ms | {ratio:.2} | {target}{missed} | {:.0} MB |",
            self.size,
            memory()
        );
    }

    /// `prepare` runs before each timed command, ours and theirs alike.
    fn compare(
        &self,
        (work, rest): (&str, &str),
        threads: usize,
        yardstick: (&str, f64),
        theirs: impl Fn() -> Command,
        prepare: impl Fn(),
    ) {
        let ours = || self.repo.crit(&format!("{work} {rest}"));
        let timed = |command: Command| {
            prepare();
            time(command)
        };
        self.row(
            (work, threads),
            yardstick,
            || (timed(ours()), timed(theirs())),
            || peak_memory(&ours()),
        );
    }

    /// The same comments for both programs, and then an edit that moves them all.
    fn with_threads(&self, count: usize) -> String {
        let comments = self.repo.comments(count);
        self.repo.forget_review();
        self.repo.add_threads(&comments);
        let session = tuicr::session(self.repo, &comments);
        self.repo.edit_all();
        self.repo.sh("sync");
        session
    }

    fn lists(&self, sizes: &[(usize, f64)]) {
        for &(count, target) in sizes.iter().filter(|_| self.wants("list --json")) {
            let session = self.with_threads(count);
            let theirs = || self.repo.command("tuicr", &format!("review comments {session}"));
            self.compare(
                ("list --json", ""),
                count,
                ("`tuicr review comments`", target),
                theirs,
                || (),
            );
        }
    }

    fn writes(&self) {
        let (repo, file) = (self.repo, &self.repo.changed[0]);
        let session = self.with_threads(10_000);
        let theirs = || {
            repo.command(
                "tuicr",
                &format!("review add {session} --target-file {file} --line 9 Again."),
            )
        };
        self.compare(
            ("comment", &format!("{file}:9 -m Again.")),
            10_000,
            ("`tuicr review add`", 0.5),
            theirs,
            || repo.edit(file),
        );
        self.compare(
            ("reply", "R5000 -m Again."),
            10_000,
            ("`tuicr review add`", 0.3),
            theirs,
            || (),
        );
    }

    fn against_git(&self) {
        let (repo, file) = (self.repo, &self.repo.changed[0]);
        self.with_threads(1000);
        repo.sh("git crit handle R1 -m Done.");
        let rev_parse = || repo.command("git", "rev-parse HEAD");
        for work in ["show R1", "diff R1", "gate"] {
            self.compare((work, ""), 1000, ("`git rev-parse HEAD`", 5.0), rev_parse, || ());
        }
        for work in ["status", "diff-since-review"] {
            self.compare(
                (work, ""),
                1000,
                ("`git status --porcelain`", 0.6),
                || repo.command("git", "status --porcelain"),
                || (),
            );
        }
        for work in
            [("comment", format!("{file}:9 -m Again.")), ("handle", "R1 -m Done.".to_owned())]
        {
            self.compare(
                (work.0, &work.1),
                1000,
                ("git's snapshot", 0.5),
                || repo.script(GITS_SNAPSHOT),
                || repo.edit(file),
            );
        }
    }

    fn first_screen(&self) {
        if !self.wants("review") {
            return;
        }
        let ours = || Screen::open(self.repo, &format!("'{CRIT}' review"));
        let theirs = || {
            tuicr::forget(self.repo);
            Screen::open(self.repo, tuicr::SCREEN).milliseconds
        };
        let speed_of = |backend: &'static str| {
            tuicr::use_backend(self.repo, backend);
            (median((0..3).map(|_| theirs()).collect()), backend)
        };
        let (libgit2, cli) = (speed_of("libgit2"), speed_of("cli"));
        let (_, faster) = if libgit2.0 < cli.0 { libgit2 } else { cli };
        tuicr::use_backend(self.repo, faster);
        let pair = || {
            let first = ours().milliseconds;
            (first, theirs())
        };
        self.row(("review", 0), (&format!("tuicr, {faster} backend"), 0.5), pair, || {
            ours().peak_memory()
        });
    }
}
