use std::sync::Arc;

use git_crit::text::Text;
use git_crit::text::read_part::ShownChange;

use super::feature;
use crate::sandbox::{Sandbox, numbered};

fn three_hunks() -> Sandbox {
    let repo = feature();
    repo.set_line(3, "three\n");
    repo.set_line(12, "");
    repo.set_line(25, "line 25\nmore\n");
    repo
}

#[test]
fn hunks_are_marked_one_by_one_and_taken_back() {
    let repo = three_hunks();
    repo.crit("comment other.txt -m 'A first comment marks nothing.'");
    repo.crit("mark a.txt:3");
    assert_eq!(repo.files(), ["a.txt modified partial"]);
    assert_eq!(repo.changed_lines("diff-since-review"), "-line 12|+more");
    assert_eq!(repo.json("status")["summary"]["unclaimed_hunks"], 0);
    repo.try_crit("mark a.txt:7").fails_with("the lines that changed are 11, 25");
    repo.try_crit("mark other.txt:1").fails_with("no hunk at other.txt:1");
    repo.agent().try_crit("mark a.txt:25").fails_with("change marks");
    repo.crit("mark a.txt:12 a.txt:20-30");
    assert_eq!(repo.files(), ["a.txt modified reviewed"]);
    repo.crit("unmark a.txt:3");
    assert_eq!(repo.changed_lines("diff-since-review"), "-line 3|+three");
    repo.try_crit("unmark a.txt:3").fails_with("no marked hunk");
    repo.set_line(18, "eighteen\n");
    assert_eq!(repo.files(), ["a.txt modified stale"]);
    repo.crit("unmark a.txt:1-30");
    assert_eq!(repo.files(), ["a.txt modified unreviewed"]);
}

#[test]
fn a_partial_mark_outlasts_a_rebase_and_gc() {
    let repo = three_hunks();
    repo.commit("work");
    repo.crit("mark a.txt:3");
    repo.git("switch -q main");
    repo.set_line(18, "upstream\n");
    repo.commit("upstream");
    repo.sh("git switch -q feature && git rebase -q main && git crit gc && git crit verify").ok();
    assert_eq!(repo.files(), ["a.txt modified partial"]);
    assert_eq!(repo.changed_lines("diff-since-review"), "-line 12|+more");
}

#[test]
fn the_gate_takes_only_the_marked_hunks_as_read() {
    let repo = feature();
    repo.set_line(1, "approved\n");
    repo.crit("submit");
    repo.set_line(9, "nine\n");
    repo.set_line(20, "twenty\n");
    repo.commit("more");
    repo.crit("mark a.txt:9");
    assert_eq!(repo.changed_lines("diff-since-review"), "-line 20|+twenty");
    assert_eq!(repo.try_crit("gate").code, 1);
    repo.crit("mark a.txt:20");
    repo.crit("gate");
}

#[test]
fn hunks_of_every_kind_of_file_can_be_marked() {
    let (lines, dos) = (numbered(20), numbered(20).replace('\n', "\r\n"));
    let repo = Sandbox::with(&[
        ("gone", "x\n"),
        ("old", &lines.replace("line", "row")),
        ("dos", dos.trim_end()),
        ("book", &lines),
    ]);
    repo.sh("git switch -qc feature; git mv old moved; rm gone; echo 'book filter=out' > .git/info/attributes
        git config filter.out.clean 'grep -v ^output'").ok();
    repo.write("new", "y");
    repo.write("book", "output\n".to_owned() + &lines);
    for (path, word) in [("moved", "row"), ("dos", "line"), ("book", "line")] {
        repo.replace(path, &format!("{word} 20"), "last");
        repo.replace(path, &format!("{word} 5"), "five");
    }
    repo.crit("mark gone:1 new:1 moved:20 dos:20 book:21");
    let states = |state: &str| {
        let [book, dos, moved] = ["book modified", "dos modified", "moved renamed"]
            .map(|file| format!("{file} {state}"));
        [book, dos, "gone deleted reviewed".into(), moved, "new added reviewed".into()]
    };
    assert_eq!(repo.files(), states("partial"));
    let left = repo.changed_lines("diff-since-review");
    assert_eq!(left, "-line 5|+five|-line 5|+five|-row 5|+five");
    repo.crit("mark moved:5 dos:5 book:6");
    assert_eq!(repo.files(), states("reviewed"));
}

/// Few distinct lines, so that a diff has many ways to pair them.
fn edited(random: &mut fastrand::Rng, lines: &str) -> String {
    let mut text = String::new();
    for line in lines.lines() {
        if random.u8(..5) == 0 {
            text += &format!("{}\n", random.u8(..4));
        }
        if random.u8(..6) > 0 {
            text += &format!("{line}\n");
        }
    }
    if random.u8(..4) == 0 { text.trim_end().to_owned() } else { text }
}

#[test]
fn marking_every_hunk_in_any_order_equals_marking_the_file() {
    for seed in 0..2000 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let old = String::from_iter((0..30).map(|_| format!("{}\n", random.u8(..6))));
        let [old, new] = [old.clone(), edited(random, &old)].map(|it| Arc::new(Text::new(it)));
        let (change, mut read) = (ShownChange::new(old.clone(), new.clone()), (*old).clone());
        let mut order = Vec::from_iter(0..change.hunks.len());
        random.shuffle(&mut order);
        for at in order {
            assert_ne!(read, *new, "seed {seed}");
            let chosen = Vec::from_iter((0..change.hunks.len()).map(|it| it == at));
            read = change.add_to(&read, &chosen, true);
        }
        assert_eq!(read, *new, "seed {seed}");
    }
}

#[test]
fn the_command_marks_every_hunk_in_any_order() {
    let (repo, random) = (feature(), &mut fastrand::Rng::with_seed(1));
    for _ in 0..3 {
        repo.write("a.txt", edited(random, &repo.read("a.txt")));
        let length = repo.read("a.txt").lines().count() as u64;
        let mut hunks =
            repo.json("diff-since-review")["files"][0]["hunks"].as_array().unwrap().clone();
        random.shuffle(&mut hunks);
        for hunk in hunks {
            assert_ne!(repo.files(), ["a.txt modified reviewed"]);
            repo.crit(&format!("mark a.txt:{}", length.min(hunk["new_start"].as_u64().unwrap())));
        }
        assert_eq!(repo.files(), ["a.txt modified reviewed"]);
    }
}

#[test]
fn a_commits_hunk_is_not_added_over_lines_that_were_not_shown() {
    let text = |lines: &str| Arc::new(Text::new(lines.replace(' ', "\n") + "\n"));
    let second = ShownChange::new(text("a first c d e"), text("a second c d E"));
    assert_eq!(
        second.add_to(&text("a check b c d e"), &[true; 2], false),
        *text("a check b c d E")
    );
}

#[test]
fn the_rest_of_a_first_look_is_unread_but_not_unclaimed() {
    let repo = three_hunks();
    repo.crit("mark a.txt:3");
    repo.crit("comment other.txt -m why");
    repo.crit("submit");
    repo.agent().crit("handle R1 --declined -m because");
    repo.crit("resolve R1");
    assert_eq!(repo.changed_lines("diff-since-review"), "-line 12|+more");
    assert_eq!(repo.changed_lines("diff-since-review --unclaimed"), "");
    repo.crit("submit");
}

#[test]
fn marking_one_unclaimed_hunk_leaves_the_others_unclaimed_through_a_submit() {
    let repo = feature();
    repo.crit("comment other.txt -m why");
    repo.set_line(3, "three\n");
    repo.set_line(20, "twenty\n");
    repo.agent().crit("handle R1 --declined -m because");
    repo.crit("mark a.txt:3");
    repo.crit("reopen R1");
    repo.crit("submit");
    assert_eq!(repo.changed_lines("diff-since-review --unclaimed"), "-line 20|+twenty");
}
