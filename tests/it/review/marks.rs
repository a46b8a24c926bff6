use super::feature;

#[test]
fn a_mark_goes_stale_only_when_the_content_differs() {
    let repo = feature();
    repo.set_line(3, "three\n");
    repo.crit("mark a.txt");
    let read = repo.read("a.txt");
    repo.write("a.txt", &read);
    repo.commit("same bytes");
    assert_eq!(repo.files(), ["a.txt modified reviewed"]);
    repo.set_line(9, "nine\n");
    assert_eq!(repo.files(), ["a.txt modified stale"]);
    assert_eq!(repo.changed_lines("diff-since-review"), "-line 9|+nine");
    repo.crit("mark .");
    assert_eq!(
        (repo.files(), repo.changed_lines("diff-since-review")),
        (vec!["a.txt modified reviewed".into()], "".into())
    );
    repo.crit("unmark a.txt");
    assert_eq!(repo.files(), ["a.txt modified unreviewed"]);
}

#[test]
fn a_marked_file_stays_listed_when_it_is_deleted_or_put_back() {
    let repo = feature();
    repo.set_line(3, "three\n");
    repo.write("test.txt", "a test\n");
    repo.crit("mark a.txt test.txt");
    repo.sh("git checkout -q a.txt; rm test.txt").ok();
    assert_eq!(repo.files(), ["a.txt unchanged stale", "test.txt deleted stale"]);
    assert_eq!(repo.changed_lines("diff-since-review --mark"), "-three|+line 3|-a test");
    assert!(repo.files().is_empty());
}

#[test]
fn a_mark_retires_for_good_once_its_content_reaches_the_base() {
    let repo = feature();
    repo.set_line(3, "three\n");
    repo.commit("work");
    repo.crit("mark a.txt");
    repo.git("branch -f main");
    assert!(repo.files().is_empty());
    repo.replace("a.txt", "three", "drei");
    repo.commit("more");
    assert_eq!(repo.files(), ["a.txt modified unreviewed"]);
    repo.git("branch -f main");
    assert!(repo.files().is_empty());
}

#[test]
fn renames_and_deletions_can_be_marked() {
    let repo = feature();
    repo.git("mv a.txt b.txt");
    repo.git("rm -q other.txt");
    repo.crit("mark b.txt other.txt");
    assert_eq!(repo.files(), ["b.txt renamed reviewed", "other.txt deleted reviewed"]);
    assert_eq!(repo.crit("diff-since-review").stdout, "");
    repo.crit("unmark b.txt");
    assert_eq!(repo.files()[0], "b.txt renamed unreviewed");
}

#[test]
fn only_the_persons_first_comment_and_mark_all_move_the_review_point() {
    let repo = feature();
    repo.set_line(1, "one\n");
    repo.agent().crit("comment a.txt:1 -m 'A remark of mine.'");
    assert_eq!(repo.changed_lines("diff-since-review"), "-line 1|+one");
    assert!(repo.crit("diff-since-review").stderr.contains("the base"));
    repo.crit("comment a.txt:1 -m first");
    repo.set_line(9, "nine\n");
    repo.crit("comment a.txt:20 -m second");
    repo.crit("reply R2 -m more");
    repo.crit("resolve R2");
    assert_eq!(repo.changed_lines("diff-since-review"), "-line 9|+nine");
    let said = repo.crit("diff-since-review").stderr;
    assert!(
        said.contains("your first comment") && said.contains("1 changed file never marked"),
        "{said}"
    );
    repo.crit("mark --all");
    repo.write("new.txt", "new\n");
    assert_eq!(repo.changed_lines("diff-since-review"), "+new");
}

#[test]
fn a_file_that_was_put_back_since_the_review_point_can_be_marked_as_read() {
    let repo = feature();
    repo.write("scratch.txt", "x\n");
    repo.crit("comment -m x");
    repo.sh("rm scratch.txt").ok();
    assert_eq!(repo.changed_lines("diff-since-review --mark"), "-x");
    assert_eq!(repo.changed_lines("diff-since-review"), "");
}

#[test]
fn diff_since_review_has_its_forms_and_is_a_patch() {
    let repo = feature();
    repo.crit("mark --all");
    repo.set_line(3, "three\n");
    repo.write("dir/new.txt", "1\n2");
    repo.git("mv other.txt renamed.txt");
    assert_eq!(repo.crit("diff-since-review --name-only dir").stdout, "dir/new.txt\n");
    insta::assert_snapshot!(repo.crit("diff-since-review --stat").stdout, @"
    a.txt                     +1  -1
    dir/new.txt               +2  -0
    other.txt => renamed.txt  +0  -0
    3 files changed, 3 insertions(+), 1 deletion(-)
    ");
    let wanted = repo.git_snapshot();
    repo.sh("git crit diff-since-review > ../patch; git reset -q --hard; git clean -qfd; git apply ../patch").ok();
    assert_eq!(repo.git_snapshot(), wanted);
}
