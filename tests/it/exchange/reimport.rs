//! Importing again adds nothing twice and reopens nothing.

use super::{import, lint, places};
use crate::sandbox::{Sandbox, numbered};

fn prepend(repo: &Sandbox, text: &str) {
    repo.write("a.txt", text.to_owned() + &repo.read("a.txt"));
}

#[test]
fn moved_lines_bring_nothing_new_from_an_old_report_or_a_fresh_one() {
    let repo = Sandbox::with(&[("a.txt", &numbered(9))]);
    let report = |shift: usize| {
        let message = format!("Defined again, as on line {}.", 1 + shift);
        lint(&[
            ("a.txt", 2 + shift, "Bad."),
            ("a.txt", 5 + shift, "Bad."),
            ("a.txt", 7 + shift, &message),
        ])
    };
    import(&repo, "", report(0));
    repo.crit("resolve R1");
    let store = repo.git("rev-parse refs/crit");
    prepend(&repo, "new\nnewer\nnewest\n");
    assert_eq!(import(&repo, "", report(0))["already_imported"], 3);
    assert_eq!(repo.git("rev-parse refs/crit"), store);
    assert_eq!(import(&repo, "", report(3))["already_imported"], 3);

    repo.replace("a.txt", "line 5", "fixed");
    prepend(&repo, "more\n");
    assert_eq!(import(&repo, "", report(3))["already_imported"], 3);
    assert_eq!((repo.labels("--all"), repo.labels("")), ("R1 R2 R3".into(), "R2 R3".into()));
}

#[test]
fn a_part_of_an_old_report_is_known_by_its_old_numbers() {
    let repo = Sandbox::with(&[("a.txt", &numbered(9))]);
    import(&repo, "", lint(&[("a.txt", 2, "One."), ("a.txt", 5, "Two.")]));
    prepend(&repo, "new\n");
    assert_eq!(import(&repo, "", lint(&[("a.txt", 5, "Two.")]))["imported"], 0);
}

#[test]
fn the_same_complaint_about_other_text_is_new() {
    let repo = Sandbox::with(&[("a.txt", "pass\nx\npass\ny\n")]);
    let twice = lint(&[("a.txt", 3, "Bad."), ("a.txt", 3, "Bad.")]);
    assert_eq!(import(&repo, "", &twice)["imported"], 2);
    assert_eq!(places(&import(&repo, "", lint(&[("a.txt", 1, "Bad.")]) + &twice)), ["a.txt:1-1"]);
    repo.write("a.txt", "fixed\nx\nother\ny\n");
    assert_eq!(places(&import(&repo, "", lint(&[("a.txt", 3, "Bad.")]))), ["a.txt:3-3"]);
}

#[test]
fn indenting_or_renaming_brings_nothing_new() {
    let repo = Sandbox::with(&[("a.txt", &numbered(30)), ("c.txt", "call()\n")]);
    import(&repo, "", lint(&[("a.txt", 2, "Bad."), ("c.txt", 1, "Bad.")]));
    repo.git("mv a.txt b.txt");
    repo.write("c.txt", "if x:\n    call()\n");
    assert_eq!(
        import(&repo, "", lint(&[("b.txt", 2, "Bad."), ("c.txt", 2, "Bad.")]))["imported"],
        0
    );
}

#[test]
fn a_deleted_finding_stays_away_even_after_gc() {
    let repo = Sandbox::with(&[("a.txt", &numbered(9))]);
    import(&repo, "", lint(&[("a.txt", 2, "Bad.")]));
    repo.crit("delete R1");
    prepend(&repo, "new\n");
    assert_eq!(import(&repo, "", lint(&[("a.txt", 3, "Bad.")]))["imported"], 0);
    let later = repo.env("GIT_CRIT_NOW", "2099-01-01T00:00:00Z");
    later.crit("gc");
    assert_eq!(repo.labels("--deleted"), "");
    prepend(&repo, "newer\n");
    assert_eq!(import(&repo, "", lint(&[("a.txt", 4, "Bad.")]))["imported"], 0);
}

#[test]
fn a_branch_knows_what_it_inherited_and_nothing_else() {
    let repo = Sandbox::with(&[("a.txt", &numbered(9))]);
    let report = lint(&[("a.txt", 2, "Bad.")]);
    repo.git("switch -qc one");
    import(&repo, "", &report);
    repo.git("switch -qc child");
    assert_eq!(import(&repo, "", &report)["imported"], 0);
    repo.git("switch -q main");
    assert_eq!(import(&repo, "", &report)["imported"], 1);
}

#[test]
fn racing_imports_add_each_finding_once() {
    let repo = Sandbox::with(&[("a.txt", &numbered(9))]);
    let added: u64 = std::thread::scope(|scope| {
        let racer = |own: usize| {
            let report = lint(&[("a.txt", 1, "Shared."), ("a.txt", 2 + own % 3, "Own.")]);
            let repo = &repo;
            scope.spawn(move || import(repo, "", report)["imported"].as_u64().unwrap())
        };
        let racers: Vec<_> = (0..6).map(racer).collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).sum()
    });
    assert_eq!((added, repo.labels("")), (4, "R1 R2 R3 R4".to_owned()));
}

#[test]
fn the_same_report_brings_a_finding_once_its_line_has_changed() {
    let repo = Sandbox::with(&[("a.txt", &numbered(9))]);
    let report = lint(&[("a.txt", 2, "Bad."), ("a.txt", 5, "Bad.")]);
    for line in [2, 5] {
        repo.replace("a.txt", &format!("line {line}"), &format!("edited {line}"));
        assert_eq!(
            places(&import(&repo, "--changed-only", &report)),
            [format!("a.txt:{line}-{line}")]
        );
    }
}

#[test]
fn an_old_finding_whose_lines_have_gone_is_known() {
    let repo = Sandbox::with(&[("a.txt", &numbered(9))]);
    import(&repo, "", lint(&[("a.txt", 2, "One."), ("a.txt", 8, "Two.")]));
    repo.write("a.txt", numbered(3));
    assert_eq!(import(&repo, "", lint(&[("a.txt", 8, "Two.")]))["imported"], 0);
}
