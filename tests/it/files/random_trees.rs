//! Whatever happens to a working tree, its snapshot is the tree that git would record.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;

use super::*;

/// Few, so that steps collide, and chosen to sort differently as files and as folders.
const NAMES: [&str; 9] = ["a", "a.txt", "a-b", "a0", "deep", "b.txt", "x.log", "é s", "build"];
const CONTENTS: [&[u8]; 9] = [
    b"",
    b"one\n",
    b"two\n",
    b"crlf\r\nline\r\n",
    b"mixed\r\nline\n",
    b"no end",
    b"\0bin\r\n",
    b"$Id: 1 $\n",
    b"caf\xe9\r",
];
const IGNORES: [&str; 10] =
    ["*.log", "!x.log", "build/", "/a", "deep/**", "!deep/b.txt", "a?", "*", "!*/", "**/a/*.txt"];
const ATTRIBUTES: [&str; 7] = [
    "* text=auto",
    "*.txt text",
    "a* eol=crlf",
    "*.log -text",
    "* ident",
    "b.txt filter=upper",
    "deep/** binary",
];

struct Steps<'a> {
    repo: &'a Sandbox,
    random: Rng,
    /// What was done, for a failure's message.
    story: String,
    clock: u64,
}

/// The seed is any text. Each round takes some random steps and then a snapshot.
pub fn check(repo: &Sandbox, seed: &str, rounds: usize) {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    let story = format!("seed '{seed}'\n");
    let mut steps =
        Steps { repo, random: Rng::with_seed(hasher.finish()), story, clock: 1_600_000_000 };
    repo.git("config filter.upper.clean 'tr a-z A-Z'");
    for _ in 0..rounds {
        (0..8).for_each(|_| steps.step());
        let target =
            steps.existing().filter(|_| steps.random.bool()).filter(|path| steps.is_file(path));
        steps.story += &format!("comment {target:?}\n");
        let arguments = ["comment", "-m", "snapshot"].into_iter().chain(target.as_deref());
        let ran = crit_with(repo, &arguments.collect::<Vec<_>>());
        assert_eq!(ran.code, 0, "{}{}", ran.text(), steps.story);
        assert_same_tree(repo, &repo.last_snapshot(), &steps.story);
    }
}

impl Steps<'_> {
    fn step(&mut self) {
        let (new, repo) = (self.any_path(), self.repo);
        let old = self.existing().unwrap_or(new.clone());
        let on_disk = repo.dir.join(&old);
        match self.random.u8(..18) {
            0..=3 => self.write(&new),
            4 | 5 => self.write(&old),
            6 => {
                self.story += &format!("remove {old}\n");
                self.clear(&old);
            }
            7 if !new.starts_with(&old) && !old.starts_with(&new) => {
                self.story += &format!("move {old} to {new}\n");
                self.clear(&new);
                let _ = std::fs::rename(on_disk, repo.dir.join(&new));
            }
            8 if self.is_file(&old) => {
                let mode = self.pick(&[0o644, 0o755, 0o654, 0o700]);
                self.story += &format!("chmod {mode:o} {old}\n");
                chmod(repo, &old, mode);
            }
            9 => {
                let (path, target) = (self.pick(&[&old, &new]), self.pick(&NAMES));
                self.story += &format!("link {path} to {target}\n");
                self.clear(path);
                symlink(repo, path, target);
            }
            10 => self.write(&format!("{old}/inside")),
            11 => self.rules(&new, ".gitignore", &IGNORES),
            12 => self.rules(&new, ".gitattributes", &ATTRIBUTES),
            13 => {
                let command =
                    self.pick(&["add", "add -f", "add -N", "rm -rq --cached", "reset -q"]);
                self.git(&format!("{command} -- '{old}'"));
            }
            14 => {
                let command =
                    self.pick(&["add -A", "add -N .", "commit -qm step", "status", "write-tree"]);
                self.git(command);
            }
            15 if self.is_file(&old) => {
                // An old file's entry is trusted, where a new one's is racy.
                self.clock += 1;
                set_time(&on_disk, self.clock);
                self.git(&format!("add -- '{old}'"));
            }
            16 if self.is_file(&old) => {
                self.put(&old, b"one\n");
                self.git(&format!("add -- '{old}'"));
                let time = on_disk.metadata().unwrap().modified().unwrap();
                self.story += "the same size at the same time\n";
                repo.write(&old, "two\n");
                std::fs::File::open(on_disk).unwrap().set_modified(time).unwrap();
            }
            _ => {
                self.story += &format!("empty folder {new}\n");
                self.clear(&new);
                std::fs::create_dir(repo.dir.join(&new)).unwrap();
            }
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// Everything happens below `src`, which every sparse checkout here has.
    fn any_path(&mut self) -> String {
        (0..self.random.u8(1..=3))
            .fold("src".to_owned(), |path, _| format!("{path}/{}", self.pick(&NAMES)))
    }

    fn existing(&mut self) -> Option<String> {
        let mut path = "src".to_owned();
        loop {
            let inside = std::fs::read_dir(self.repo.dir.join(&path)).ok()?;
            let mut names: Vec<_> =
                inside.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
            names.retain(|name| !name.starts_with('.'));
            names.sort();
            path = format!("{path}/{}", self.random.choice(names)?);
            if !self.repo.dir.join(&path).symlink_metadata().unwrap().is_dir()
                || self.random.u8(..4) == 0
            {
                return Some(path);
            }
        }
    }

    fn is_file(&self, path: &str) -> bool {
        let is = |path: &Path| self.repo.dir.join(path).symlink_metadata();
        is(path.as_ref()).is_ok_and(|found| found.is_file())
            && Path::new(path).ancestors().all(|folder| !is(folder).unwrap().is_symlink())
    }

    /// Leaves nothing at the path, and real folders above it.
    fn clear(&self, path: &str) {
        let mut folder = self.repo.dir.clone();
        for name in Path::new(path).parent().unwrap() {
            folder.push(name);
            let _ = std::fs::remove_file(&folder);
            std::fs::create_dir_all(&folder).unwrap();
        }
        let path = self.repo.dir.join(path);
        let _ = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
    }

    fn write(&mut self, path: &str) {
        let content = self.pick(&CONTENTS);
        self.put(path, content);
    }

    fn put(&mut self, path: &str, content: &[u8]) {
        self.story += &format!("write {path}: {}\n", content.escape_ascii());
        if !self.is_file(path) {
            self.clear(path);
        }
        self.repo.write(path, content);
    }

    fn rules(&mut self, beside: &str, name: &str, rules: &[&str]) {
        let folder = self.pick(&["src", beside.rsplit_once('/').unwrap().0]);
        let content: String =
            (0..self.random.u8(..4)).map(|_| format!("{}\n", self.pick(rules))).collect();
        self.put(&format!("{folder}/{name}"), content.as_bytes());
    }

    /// Git may refuse, as it does to add an ignored file.
    fn git(&mut self, arguments: &str) {
        self.story += &format!("git {arguments}: {}\n", self.repo.try_git(arguments).code);
    }
}
