//! Random sequences of thread, branch and git operations, beside a model that keeps it all in memory.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{has_reftable, started_with};
use crate::sandbox::Sandbox;

/// Few, so that they are reused.
const NAMES: [&str; 4] = ["a", "b", "c", "d"];

struct Thread {
    status: &'static str,
    comments: Vec<String>,
    is_deleted: bool,
    is_dropped: bool,
}

#[derive(Clone, Default)]
struct Branch {
    threads: BTreeSet<usize>,
    /// The version of draft.txt that was marked.
    marked: Option<u32>,
    /// Cut since the last write.
    is_new: bool,
    has_child: bool,
}

struct Run {
    repo: Sandbox,
    random: fastrand::Rng,
    steps: Vec<String>,
    threads: Vec<Thread>,
    branches: BTreeMap<&'static str, Branch>,
    current: &'static str,
    draft: u32,
}

impl Run {
    /// Each git command is dated ten seconds after the last. The branch tests cover one second.
    fn git(&mut self, arguments: &str) {
        self.steps.push(format!("git {arguments}"));
        let date = format!("{} +0000", 1_600_000_000 + 10 * self.steps.len());
        self.repo.env("GIT_COMMITTER_DATE", &date).git(arguments);
    }

    fn crit(&mut self, arguments: &str, succeeds: bool) {
        self.steps.push(format!("git crit {arguments}"));
        let ran = self.repo.try_crit(arguments);
        assert_eq!(ran.code, if succeeds { 0 } else { 2 }, "{}{}", ran.text(), self.story());
    }

    fn story(&self) -> String {
        format!("after:\n{}", self.steps.join("\n"))
    }

    fn here(&mut self) -> &mut Branch {
        self.branches.get_mut(self.current).unwrap()
    }

    fn any_branch(&mut self) -> &'static str {
        self.random.choice(self.branches.keys().copied()).unwrap()
    }

    fn comment(&mut self) {
        let (body, line) = (format!("words-{}", self.steps.len()), self.random.u32(1..=20));
        self.crit(&format!("comment a.txt:{line} -m {body}"), true);
        let number = self.threads.len();
        let comments = vec![body];
        self.threads.push(Thread {
            status: "open",
            comments,
            is_deleted: false,
            is_dropped: false,
        });
        self.here().threads.insert(number);
        self.branches.values_mut().for_each(|branch| branch.is_new = false);
    }

    fn change_a_thread(&mut self) {
        let Some(number) = self.random.choice(0..self.threads.len()) else { return };
        let verbs = ["reply", "handle", "resolve", "reopen", "edit", "delete", "restore"];
        let (verb, body) =
            (self.random.choice(verbs).unwrap(), format!("words-{}", self.steps.len()));
        let thread = &mut self.threads[number];
        let succeeds = match verb {
            _ if thread.is_dropped => false,
            "delete" | "restore" => true,
            "handle" if thread.status == "resolved" => false,
            _ => !thread.is_deleted,
        };
        match verb {
            _ if !succeeds => {}
            "reply" => (thread.status, _) = ("open", thread.comments.push(body.clone())),
            "handle" => thread.status = "handled",
            "resolve" => thread.status = "resolved",
            "reopen" => thread.status = "open",
            "edit" => thread.comments[0].clone_from(&body),
            _ => thread.is_deleted = verb == "delete",
        }
        let has_words = ["reply", "handle", "edit"].contains(&verb);
        let words = if has_words { format!(" -m {body}") } else { String::new() };
        self.crit(&format!("{verb} R{}{words}", number + 1), succeeds);
    }

    fn cut_or_rename(&mut self) {
        let (name, from) = (self.random.choice(NAMES).unwrap(), self.any_branch());
        if self.branches.contains_key(name) {
            return;
        }
        let how = self.random.u32(0..5);
        let from = if how == 0 { self.current } else { from };
        if how == 4 && from != "main" {
            self.git(&format!("branch -m {from} {name}"));
            let branch = self.branches.remove(from).unwrap();
            self.branches.insert(name, branch);
            self.current = if self.current == from { name } else { self.current };
            return;
        }
        self.git(&match how {
            0 => format!("switch -qc {name}"),
            1 => format!("checkout -qb {name} {from}"),
            2 => format!("branch -c {from} {name}"),
            _ => format!("branch {name} {from}"),
        });
        let child = Branch { is_new: true, has_child: false, ..self.branches[from].clone() };
        self.branches.get_mut(from).unwrap().has_child = true;
        self.branches.insert(name, child);
        self.current = if how <= 1 { name } else { self.current };
    }

    fn delete_a_branch(&mut self) {
        let name = self.any_branch();
        if name == "main" || name == self.current {
            return;
        }
        // A parent that comes and goes between two writes leaves only a guess.
        if self.branches[name].is_new && self.branches[name].has_child {
            self.comment();
        }
        self.git(&format!("branch -D {name}"));
        self.branches.remove(name);
    }

    fn step(&mut self) {
        match self.random.u32(0..24) {
            0..4 => self.comment(),
            4..9 => self.change_a_thread(),
            9..14 => self.cut_or_rename(),
            14..16 => self.delete_a_branch(),
            16..18 => {
                self.current = self.any_branch();
                self.git(&format!("switch -q {}", self.current));
            }
            18 => {
                self.crit("mark draft.txt", true);
                self.here().marked = Some(self.draft);
            }
            19 => {
                self.draft += 1;
                self.repo.write("draft.txt", self.draft.to_string());
            }
            20 => {
                self.crit("gc --older-than 0", true);
                self.threads.iter_mut().for_each(|thread| thread.is_dropped |= thread.is_deleted);
            }
            _ => {
                let chores = [
                    "commit -q --allow-empty -m work",
                    "commit -q --allow-empty -m more",
                    "rebase -q main",
                    "reset -q --soft main",
                    "pack-refs --all",
                    "prune --expire=now",
                ];
                let chore = self.random.choice(chores).unwrap();
                self.git(chore);
            }
        }
    }

    fn check_threads(&self, option: &str, numbers: impl Iterator<Item = usize>) {
        let modelled = numbers.map(|number| (number, &self.threads[number]));
        let expected: Vec<Value> = modelled
            .filter(|(_, thread)| !thread.is_deleted)
            .map(|(number, it)| json!([format!("R{}", number + 1), it.status, it.comments]))
            .collect();
        let brief = |thread: &Value| {
            let comments = thread["comments"].as_array().unwrap().iter();
            let bodies: Vec<&Value> = comments.map(|comment| &comment["body"]).collect();
            json!([thread["label"], thread["status"], bodies])
        };
        let listing = self.repo.json(&format!("list --all {option}"));
        let found: Vec<Value> = listing["threads"].as_array().unwrap().iter().map(brief).collect();
        assert_eq!(found, expected, "with {option} {}", self.story());
    }

    fn check(&self) {
        for (name, branch) in &self.branches {
            self.check_threads(&format!("--branch {name}"), branch.threads.iter().copied());
        }
        self.check_threads("--all-branches", 0..self.threads.len());
        let expected = match self.branches[self.current].marked {
            None => "unreviewed",
            Some(version) if version == self.draft => "reviewed",
            Some(_) => "stale",
        };
        let status = self.repo.json("status");
        assert_eq!(status["files"][0]["review"], expected, "{}", self.story());
    }
}

fn agree_with_the_model(seeds: std::ops::Range<u64>, steps: usize) {
    for seed in seeds.clone() {
        let uses_reftable = seed % 4 == 3 && has_reftable();
        let repo = started_with(if uses_reftable { "--ref-format=reftable" } else { "" });
        repo.write("draft.txt", "0");
        let mut run = Run {
            repo,
            random: fastrand::Rng::with_seed(seed),
            steps: vec![format!("seed {seed}")],
            threads: Vec::new(),
            branches: BTreeMap::from([("main", Branch::default())]),
            current: "main",
            draft: 0,
        };
        for step in 1..=steps {
            run.step();
            if step % 10 == 0 {
                run.check();
            }
        }
        run.repo.expect_health();
    }
    println!("{} sequences of {steps} steps agree with the model", seeds.count());
}

#[test]
fn random_operations_agree_with_the_model() {
    agree_with_the_model(1..4, 40);
}

#[test]
#[ignore = "needs minutes"]
fn full_size_model() {
    agree_with_the_model(4..44, 100);
}
