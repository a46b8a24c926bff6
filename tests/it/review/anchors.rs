use super::feature;
use crate::sandbox::Sandbox;

#[test]
fn unique_text_is_followed_and_never_guessed() {
    let repo = feature();
    repo.crit("comment a.txt:10-11 -m x");
    repo.set_line(1, "above\nline 1\n");
    assert_eq!(repo.place("R1"), "a.txt:11-12");
    repo.set_line(11, "line 11 \n");
    assert_eq!(repo.place("R1"), "outdated");
    repo.set_line(30, "line 10\nline 11\n");
    assert_eq!(repo.place("R1"), "a.txt:31-32");
    repo.replace("a.txt", "line 11 \n", "line 11\n");
    assert_eq!(repo.place("R1"), "outdated", "two copies");
}

const TWINS: &str =
    "fn a() {\n    return None;\n}\nfn b() {\n    return None;\n}\nfn c() {\n    return None;\n}\n";

#[test]
fn a_twin_is_told_by_its_context() {
    let repo = Sandbox::with(&[("t.rs", TWINS)]);
    repo.crit("comment t.rs:5 -m x");
    repo.write("t.rs", format!("fn z() {{\n    return None;\n}}\n{TWINS}"));
    assert_eq!(repo.place("R1"), "t.rs:8-8");
    repo.replace("t.rs", "fn b()", "fn renamed()");
    assert_eq!(repo.place("R1"), "t.rs:8-8", "the lines below are enough");
}

#[test]
fn a_fixed_twin_does_not_jump_to_the_last_one_left() {
    let repo = Sandbox::with(&[("t.rs", "a\nsame\nb\nsame\nc\n")]);
    repo.crit("comment t.rs:2 -m x");
    repo.write("t.rs", "a\nfixed\nb\nsame\nc\n");
    assert_eq!(repo.place("R1"), "outdated");
}

#[test]
fn contexts_that_disagree_give_no_answer() {
    let repo = Sandbox::with(&[("t.rs", "a\nsame\nb\nc\nsame\nd\n")]);
    repo.crit("comment t.rs:2 -m x");
    repo.write("t.rs", "a\nsame\nnew\nsame\nb\nc\nsame\nd\n");
    assert_eq!(repo.place("R1"), "outdated");
}

#[test]
fn the_diff_vetoes_a_context_that_moved_next_to_another_copy() {
    let repo = Sandbox::with(&[("t.rs", "head\nsame\n1\n2\n3\n4\nsame\n5\n6\n7\n")]);
    repo.crit("comment t.rs:2 -m x");
    repo.write("t.rs", "fixed\n1\n2\n3\n4\nhead\nsame\n5\n6\n7\n");
    assert_eq!(repo.place("R1"), "outdated");
}

#[test]
fn a_file_of_identical_lines_keeps_its_thread_while_it_is_unchanged() {
    let repo = Sandbox::with(&[("t", &"x\n".repeat(500))]);
    repo.crit("comment t:250 -m x");
    assert_eq!(repo.place("R1"), "t:250-250");
    repo.write("t", "x\n".repeat(499));
    assert_eq!(repo.place("R1"), "outdated");
}

#[test]
fn threads_follow_a_rename_however_it_was_made() {
    for rename in ["mv a.txt b.txt", "git mv a.txt b.txt", "git mv a.txt b.txt; git commit -qm x"] {
        let repo = feature();
        repo.crit("comment a.txt:10 -m x");
        repo.crit("comment a.txt -m y");
        repo.sh(rename).ok();
        repo.replace("b.txt", "line 2\n", "");
        assert_eq!(repo.place("R1"), "b.txt:9-9", "{rename}");
        assert_eq!(repo.thread("R2")["path"], "b.txt");
        assert_eq!(
            (repo.labels("b.txt"), &repo.thread("R1")["original"]["path"]),
            ("R1 R2".into(), &"a.txt".into())
        );
        repo.replace("b.txt", "line 10\n", "ten\n");
        repo.agent().crit("handle R1 -m done");
        assert_eq!(repo.changed_lines("diff R1"), "-line 10|+ten");
    }
}

#[test]
fn a_staged_rename_is_followed_through_a_rewrite() {
    let repo = feature();
    repo.crit("comment a.txt:10 -m x");
    repo.git("mv a.txt b.txt");
    repo.write("b.txt", "all new\nline 10\n");
    assert_eq!(repo.place("R1"), "b.txt:2-2");
}

#[test]
fn a_deleted_file_is_not_mistaken_for_another() {
    let repo = feature();
    repo.write("old copy.txt", repo.read("a.txt"));
    repo.crit("comment a.txt:10 -m x");
    repo.write("unrelated.txt", "something\nelse\nentirely\nline 10\n");
    let content = repo.read("a.txt");
    repo.git("rm -q a.txt");
    assert_eq!(repo.place("R1"), "outdated");
    repo.write("one.txt", &content);
    repo.write("two.txt", &content);
    assert_eq!(repo.place("R1"), "outdated", "two equal successors");
    assert_eq!(repo.try_crit("gate").code, 1, "an outdated thread still blocks");
}

#[test]
fn a_committed_rename_is_followed_through_a_later_rewrite() {
    let repo = feature();
    repo.crit("comment a.txt:10 -m x");
    repo.git("mv a.txt b.txt");
    repo.commit("rename");
    repo.write("b.txt", "all new\nline 10\n");
    repo.commit("rewrite");
    assert_eq!(repo.place("R1"), "b.txt:2-2");
}
