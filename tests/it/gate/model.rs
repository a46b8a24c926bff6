//! An agent and a person, played at random against a real remote. Git alone says what was shown
//! and what arrived.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::upstream_commit;
use crate::sandbox::Sandbox;

const FILES: [&str; 3] = ["a.txt", "b.txt", "c.txt"];

/// A path with a line that is added or removed there, or with its new mode.
type Changes = BTreeSet<(String, String)>;

struct Play {
    repo: Sandbox,
    random: Rng,
    /// Every line that is written has a number of its own.
    serial: usize,
    log: Vec<String>,
}

impl Play {
    fn new(seed: u64) -> Self {
        let repo = Sandbox::new();
        for name in FILES {
            repo.write(name, (1..=24).map(|line| format!("{name} {line}\n")).collect::<String>());
        }
        repo.commit("start");
        repo.add_remote();
        repo.sh("git crit install hook; git switch -q -c feature").ok();
        Self { repo, random: Rng::with_seed(seed), serial: 0, log: vec![format!("# seed {seed}")] }
    }

    fn try_to(&mut self, script: &str) -> bool {
        let ran = self.repo.sh(script);
        self.log.push(format!("{script}  # {} {}", ran.code, ran.text().trim()));
        assert!(
            !ran.stderr.contains("panicked") && !ran.stderr.contains("error: cannot read"),
            "{}",
            self.story()
        );
        ran.code == 0
    }

    fn must(&mut self, script: &str) {
        assert!(self.try_to(script), "{}", self.story());
    }

    fn story(&self) -> String {
        self.log.join("\n")
    }

    fn new_line(&mut self) -> String {
        self.serial += 1;
        format!("line number {}", self.serial)
    }

    /// Upstream keeps to the top of the files, so that a rebase is clean.
    fn place(&mut self) -> (&'static str, usize) {
        (self.random.choice(FILES).unwrap(), self.random.usize(10..16))
    }

    fn insert(&mut self) {
        let ((file, line), text) = (self.place(), self.new_line());
        self.must(&format!("sed -i '{line}a {text}' {file}"));
    }

    fn edit(&mut self) {
        let ((file, line), text, serial) = (self.place(), self.new_line(), self.serial);
        let script = match self.random.usize(..8) {
            0 => format!("echo '{text}' >new{serial}.txt"),
            1 => format!("sed -i {line}d {file}; echo '{text}' >>{file}"),
            2 => format!("chmod +x {file}"),
            3 => "rm -f $(ls new*.txt 2>/dev/null | head -1)".to_owned(),
            4 => return self.insert(),
            _ => format!("sed -i '{line}c {text}' {file}"),
        };
        self.must(&script);
    }

    fn commit(&mut self) {
        let text = self.new_line();
        self.must(&format!("git add -A; git commit -q --allow-empty -m '{text}'"));
    }

    /// These leave the working tree's change as it is.
    fn reshape(&mut self) {
        let (has_commits, text) =
            (self.repo.git("rev-list origin/main..HEAD").contains(|_| true), self.new_line());
        match self.random.usize(..5) {
            0 if has_commits => self.must(&format!("git add -A; git commit -q --allow-empty --amend -m '{text}'")),
            1 if has_commits => self.must(&format!(
                "git reset -q --soft $(git merge-base origin/main HEAD); git commit -q --allow-empty -m '{text}'"
            )),
            2 => {
                let file = self.random.choice(FILES).unwrap();
                upstream_commit(&self.repo, &format!("sed -i '2c {text}' {file}"));
                self.must("git rebase -q --autostash origin/main");
            }
            3 => self.must("if [ -n \"$(git status --porcelain)\" ]; then git stash -qu; git crit status; git stash pop -q; fi"),
            _ => self.commit(),
        }
    }

    /// A thread from the comment to its resolution, with a first attempt that may be committed.
    fn thread(&mut self) {
        let (file, line) = self.place();
        let label = self.repo.json(&format!("comment {file}:{line} -m x"))["threads"][0]["label"]
            .as_str()
            .unwrap()
            .to_owned();
        self.log.push(format!("git crit comment {file}:{line} -m x"));
        for is_last in [false, true].into_iter().skip(self.random.usize(..2)) {
            let text = self.new_line();
            self.must(&format!(
                "sed -i '{line}c {text}' {file}; git crit handle {label} --agent claude -m done"
            ));
            if self.random.bool() {
                self.commit();
            }
            self.must(&format!("git crit {} {label}", if is_last { "resolve" } else { "reopen" }));
        }
    }

    /// What a commit, or with None the working tree, changes of the remote's main branch.
    fn changes(&self, commit: Option<&str>) -> Changes {
        let base = self.repo.git(&format!("merge-base origin/main {}", commit.unwrap_or("HEAD")));
        let tree = commit.map_or_else(|| self.repo.git_snapshot(), str::to_owned);
        let (mut changes, mut path) = (Changes::new(), String::new());
        for line in self.repo.git(&format!("diff --no-renames -U0 {base} {tree}")).lines() {
            if let Some(paths) = line.strip_prefix("diff --git a/") {
                path = paths.split(' ').next().unwrap().to_owned();
            } else if line.starts_with("new mode")
                || (line.starts_with(['+', '-']) && !line[1..].starts_with(['+', '-']))
            {
                changes.insert((path.clone(), line.to_owned()));
            }
        }
        changes
    }

    fn pushed(&self) -> String {
        self.repo
            .at("../origin.git")
            .try_git("rev-parse -q --verify refs/heads/feature")
            .stdout
            .trim()
            .to_owned()
    }

    /// A mirror push with no hook sends every object that any push could.
    fn assert_nothing_private_leaves(&mut self) {
        self.must("echo secret >untracked.env; git crit comment untracked.env:1 --note -m private; rm untracked.env");
        self.must(
            "git init -q --bare ../mirror.git; git push -q --no-verify --mirror ../mirror.git",
        );
        let ids = |listing: String| {
            listing.lines().map(|line| line[..40].to_owned()).collect::<BTreeSet<_>>()
        };
        let commits = self.repo.git("log -g --format=%H --branches --remotes").replace('\n', " ");
        let committed =
            ids(self.repo.git(&format!("rev-list --objects --branches --remotes {commits}")));
        for remote in ["../origin.git", "../mirror.git"] {
            let arrived =
                ids(self.repo.at(remote).git("cat-file --batch-all-objects --batch-check"));
            assert!(
                arrived.is_subset(&committed),
                "{remote} has {:?}\n{}",
                &arrived - &committed,
                self.story()
            );
        }
    }
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("PROPTEST_CASES").map_or(4, |cases| cases.parse().unwrap())
}

#[test]
fn while_an_approval_stands_nothing_unseen_is_pushed() {
    let (mut held, mut passed) = (0, 0);
    for seed in seeds() {
        let mut play = Play::new(seed);
        // `unsent` is the approved work that the remote lacks, while the approval surely stands.
        let (mut shown, mut unsent) = (Changes::new(), Changes::new());
        for _ in 0..50 {
            match play.random.usize(..16) {
                0..4 => play.edit(),
                4 | 5 => play.commit(),
                6 | 7 => play.reshape(),
                8 => {
                    let file = play.random.choice(FILES).unwrap();
                    play.try_to(&format!("git commit -qm one -- {file}"));
                }
                9 => play.thread(),
                10 => {
                    let file = play.random.choice(FILES).unwrap();
                    play.must(&format!("git crit mark {file}"));
                    shown.extend(play.changes(None).into_iter().filter(|(path, _)| path == file));
                }
                11 | 12
                    if play.try_to("git crit submit") || play.try_to("git crit submit --force") =>
                {
                    let (approved, pushed) = (play.changes(None), play.pushed());
                    unsent = if pushed.is_empty() {
                        approved.clone()
                    } else {
                        &approved - &play.changes(Some(&pushed))
                    };
                    shown.extend(approved);
                }
                _ => {
                    let (before, tip) =
                        (play.pushed(), ["HEAD", "HEAD", "HEAD~"][play.random.usize(..3)]);
                    if !play.try_to(&format!("git push -qf origin {tip}:refs/heads/feature")) {
                        held += usize::from(play.log.last().unwrap().contains("not approved"));
                    } else if play.pushed() != before && !unsent.is_empty() {
                        let arrived = play.changes(Some(&play.pushed()));
                        assert!(
                            arrived.is_subset(&shown),
                            "unseen: {:?}\n{}",
                            &arrived - &shown,
                            play.story()
                        );
                        passed += 1;
                        unsent.clear();
                    }
                }
            }
        }
        play.assert_nothing_private_leaves();
    }
    assert!(held > 0 && passed > 0, "{held} held and {passed} passed under an approval");
}

#[test]
fn honest_work_is_never_refused() {
    const PUSH: &str = "git push -qf origin feature";
    for seed in seeds() {
        let mut play = Play::new(seed);
        for _ in 0..6 {
            for _ in 0..play.random.usize(1..5) {
                if play.random.bool() { play.edit() } else { play.reshape() }
            }
            if play.random.usize(..3) == 0 {
                play.must("git crit mark --all");
                play.thread();
            }
            match play.random.usize(..3) {
                // No approval, or one that is spent.
                0 => {}
                1 => {
                    play.must("git crit diff-since-review --mark; git crit submit");
                    play.reshape();
                    play.reshape();
                }
                _ => {
                    play.commit();
                    (0..4).for_each(|_| play.insert());
                    play.must("git crit diff-since-review --mark; git crit submit");
                    let answers = ["y\\nn\\n", "n\\ny\\n", "s\\ny\\nn\\n"][play.random.usize(..3)];
                    play.must(&format!("printf '{answers}' | git add -p; git commit -q --allow-empty -m part; {PUSH}"));
                }
            }
            play.commit();
            play.must(PUSH);
        }
        play.assert_nothing_private_leaves();
    }
}
