//! `fixup`, with git's own autosquash as the oracle.

use proptest::prelude::*;
use serde_json::json;

use super::commits::three_commits;
use super::feature;
use crate::sandbox::Sandbox;

impl Sandbox {
    /// Comments, runs the edit, reports it with these options, and resolves.
    fn fix(&self, target: &str, edit: &str, options: &str) {
        let label = self.json(&format!("comment {target} -m x"))["threads"][0]["label"].clone();
        let handle = format!("git crit handle {label} --agent claude -m done {options}");
        self.sh(&format!("{edit}; {handle}; git crit resolve {label}")).ok();
    }

    fn subjects(&self) -> String {
        self.git("log --reverse --first-parent --format=%s main..").replace('\n', "|")
    }

    /// Runs `fixup`, and the rebase that it asks for.
    fn fix_up_and_squash(&self, options: &str) {
        if let Some(rebase) = self.json(&format!("fixup {options}"))["rebase"].as_str() {
            self.sh(rebase).ok();
        }
    }

    fn everything(&self) -> String {
        self.sh("git rev-parse HEAD; git ls-files -s; git diff").stdout
    }

    #[track_caller]
    fn refuses_fixup(&self, options: &str, cause: &str) {
        let before = self.everything();
        self.try_crit(&format!("fixup {options}")).fails_with(cause);
        assert_eq!(self.everything(), before);
    }
}

#[test]
fn each_fix_goes_to_its_commit_and_other_changes_stay() {
    let repo = three_commits();
    repo.fix("a.txt:5", "sed -i s/five/FIVE/ a.txt", "");
    repo.fix("a.txt:20", "sed -i s/twenty/TWENTY/ a.txt", "");
    repo.fix("other.txt:1", "echo OTHER >other.txt", "");
    repo.sh("sed -i 's/line 1$/staged/' a.txt; git add a.txt; sed -i 's/line 30/not/' a.txt").ok();
    assert!(repo.try_crit("gate").text().contains("git crit fixup R1"));

    let before = repo.everything();
    let planned = repo.json("fixup --dry-run");
    assert_eq!(repo.everything(), before);
    assert_eq!(planned["commits"][1]["target"], repo.git("rev-parse HEAD~"));
    assert_eq!(planned["commits"][1]["threads"], json!(["R2"]));

    let printed = repo.crit("fixup").stdout;
    let plain = "Address the review of other.txt";
    assert_eq!(repo.subjects(), format!("five|twenty|new|fixup! five|fixup! twenty|{plain}"));
    assert!(repo.git("diff -U0 --cached").ends_with("@@ -1 +1 @@\n-line 1\n+staged"));
    assert_eq!(repo.git("diff --numstat"), "1\t1\ta.txt");
    repo.sh(printed.lines().last().unwrap()).ok();
    assert_eq!(repo.subjects(), format!("five|twenty|new|{plain}"));
    assert!(repo.git("show HEAD~3").contains("+FIVE"));
    repo.crit("gate");
    assert!(repo.crit("fixup R1").stderr.contains("R1 has no uncommitted work"));
}

#[test]
fn a_rejected_hunk_leaves_its_commit() {
    let repo = three_commits();
    repo.set_line(9, "nine\n");
    repo.git("commit -qa --amend --no-edit");
    repo.crit("reject a.txt:9");
    assert!(repo.try_crit("gate").text().contains("git crit fixup R1"));
    repo.fix_up_and_squash("");
    assert_eq!(repo.subjects(), "five|twenty|new");
    assert!(!repo.git("log -p").contains("nine"));
}

#[test]
fn files_of_every_kind_are_committed() {
    let repo = feature();
    repo.sh(
        r"git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
        printf '*.rot filter=rot\n*.dos text eol=crlf\n' >.gitattributes
        printf 'a\nb\nc\nd\n' >s.rot; printf 'a\r\nb\r\nc\r\nd\r\n' >w.dos; printf '\0a' >b.bin
        seq 9 >old.txt; echo x >gone.txt; echo x >run; git add -A; git commit -qm files",
    )
    .ok();
    repo.fix("s.rot:1", "sed -i s/a/secret/ s.rot", "");
    repo.fix("w.dos:1", "sed -i s/a/A/ w.dos", "");
    repo.fix("b.bin", r"printf '\0b' >b.bin", "");
    repo.fix("old.txt", "mv old.txt moved.txt; echo 10 >>moved.txt", "");
    repo.fix("gone.txt", "rm gone.txt; echo y >added.txt", "--also added.txt");
    repo.fix("run", "chmod +x run", "");
    let wanted = repo.git_snapshot();
    repo.sh("sed -i s/d/later/ s.rot w.dos").ok();
    repo.fix_up_and_squash("");
    assert_eq!((repo.subjects(), repo.git("rev-parse HEAD^{tree}")), ("files".into(), wanted));
    assert_eq!(repo.git("status --short"), " M s.rot\n M w.dos");
}

#[test]
fn twin_subjects_a_merge_and_a_committed_attempt_do_not_mislead_it() {
    let repo = three_commits();
    repo.set_line(12, "twelve\n");
    repo.commit("five");
    repo.sh("git switch -q main; echo more >>other.txt; git commit -qam upstream").ok();
    repo.sh("git switch -q feature; git merge -qm merged main").ok();
    repo.fix("a.txt:12", "sed -i 's/twelve/wrong\\nleft over/' a.txt", "");
    repo.crit("fixup");
    repo.sh("git crit reopen R1; sed -i 's/wrong/right/; /left/d' a.txt; git crit resolve R1").ok();
    repo.fix_up_and_squash("");
    assert_eq!(repo.subjects(), "five|twenty|new|five|merged");
    assert!(repo.git("show HEAD~").contains("-line 12\n+right\n line 13"));
}

#[test]
fn what_cannot_be_clean_changes_nothing() {
    let repo = three_commits();
    repo.sh("git crit comment a.txt:5 -m x; git crit comment a.txt:6 -m x").ok();
    repo.sh("sed -i 's/five/V/; s/line 6/VI/' a.txt; git crit handle R1 R2 -m done").ok();
    repo.refuses_fixup("R1", "R1 is not resolved");
    repo.crit("resolve R1");
    repo.refuses_fixup("", "R1 shares a hunk at a.txt:5 with R2");
    repo.crit("resolve R2");
    repo.set_line(7, "unrelated\n");
    repo.refuses_fixup("", "mixed with other uncommitted edits at a.txt:5");
    repo.replace("a.txt", "unrelated", "line 7");

    repo.fix("new.txt:1", "echo newer >new.txt", "");
    for (hook, cause) in [
        ("git diff --cached --quiet -- \"new.*\" || { echo not that; exit 1; }", "not that"),
        ("git add -A", "a hook changed what was to be committed"),
    ] {
        repo.sh(&format!(
            "cd .git/hooks; printf '#!/bin/sh\\n%s\\n' '{hook}' >pre-commit; chmod +x pre-commit"
        ))
        .ok();
        repo.refuses_fixup("", cause);
    }
    repo.sh("rm .git/hooks/pre-commit; git rev-parse main >.git/MERGE_HEAD").ok();
    repo.refuses_fixup("", "`git merge` is under way");
    repo.sh("rm .git/MERGE_HEAD").ok();
    assert_eq!(repo.json("fixup")["commits"][0]["threads"], json!(["R1", "R2"]));
}

#[test]
fn a_fixup_that_a_rebase_would_stop_on_can_be_a_plain_commit() {
    let repo = three_commits();
    repo.set_line(6, "six\n");
    repo.commit("six");
    repo.fix("a.txt:5", "sed -i s/five/V/ a.txt", "");
    repo.refuses_fixup("", "the fix of R1 would conflict in a.txt");
    repo.crit("fixup --plain -m Roman");
    repo.fix("a.txt:20", "sed -i 's/twenty/line 20/' a.txt", "");
    repo.refuses_fixup("", "would become empty");
    assert_eq!(repo.subjects(), "five|twenty|new|six|Roman");
    repo.write("untracked.txt", "a\nb\n");
    repo.fix("untracked.txt:1", "sed -i s/a/A/ untracked.txt", "");
    repo.refuses_fixup("R3", "mixed with other uncommitted edits at untracked.txt");
}

/// Replaces a line, deletes it, or adds one below it.
fn edit((line, kind): (usize, usize), word: &str) -> String {
    let command = [format!("s/.*/{word}/"), "d".into(), format!("a{word}")];
    format!("sed -i '{line}{}' a.txt", command[kind])
}

proptest! {
    #![proptest_config(super::properties::seeded(8))]

    #[test]
    fn fixup_then_autosquash_gives_the_tree_of_one_plain_commit(
        commits in prop::collection::vec((1..14usize, 0..3usize), 1..5),
        fixes in prop::collection::vec((1..14usize, 0..3usize), 1..4),
    ) {
        let repo = feature();
        for (number, change) in commits.iter().enumerate() {
            repo.sh(&format!("{}; git commit -qam c{}", edit(*change, &format!("c{number}")), number % 3)).ok();
        }
        for (number, change) in fixes.iter().enumerate() {
            repo.fix(&format!("a.txt:{}", change.0), &edit(*change, &format!("f{number}")), "");
        }
        let (wanted, before) = (repo.git_snapshot(), repo.everything());
        if repo.try_crit("fixup --dry-run").code == 0 {
            repo.fix_up_and_squash("");
        } else {
            repo.refuses_fixup("", "could not fold in");
            prop_assert_eq!(repo.everything(), before);
            repo.crit("fixup --plain");
        }
        prop_assert_eq!(repo.git("rev-parse HEAD^{tree}"), wanted);
        prop_assert_eq!(repo.git("status --short"), "");
        prop_assert!(!repo.subjects().contains("fixup!"));
    }
}
