//! Going from one review to another, and reviewing what is not in the working tree.

use super::two_files;

#[test]
fn the_inbox_opens_another_worktrees_plan_and_comments_go_there() {
    let repo = two_files();
    let (folder, plan) = (repo.home().join("other"), repo.home().join("plan.md"));
    repo.git(&format!("worktree add -q -b other {}", folder.display()));
    let (other, request) = (repo.at(folder), format!("request --doc {}", plan.display()));
    repo.write(&plan, "Use a file.\n");
    other.agent().crit(&request);

    let mut screen = repo.screen("");
    screen.keys("I").sees("Waiting for you").sees("the document plan.md");
    screen.keys("\r").sees("Use a file.").keys("]cNo.\r").sees("R1");
    screen.keys("S").sees("Submit round 1").keys("\r").loses("Submit round");
    repo.write(&plan, "Use SQLite.\n");
    other.agent().crit(&request);
    screen.sees("Use SQLite.").sees("Use a file.");
    assert_eq!([repo.labels(""), other.labels("")], ["", "R1"]);
    assert_eq!(other.thread("R1")["anchor_text"], "Use a file.\n");
}
