//! The user's own repository is never touched.

use super::feature;

const READING: [&str; 12] = [
    "status",
    "status --tree",
    "list --all-branches",
    "show",
    "diff",
    "diff R1",
    "diff R1 --all",
    "diff-since-review",
    "gate",
    "log",
    "revert R1 -n",
    "apply R2 -n",
];

#[test]
fn no_command_changes_what_git_shows_and_gc_loses_nothing() {
    let repo = feature();
    repo.set_line(25, "stashed\n");
    repo.git("stash -q");
    repo.set_line(1, "staged\n");
    repo.git("add a.txt");
    repo.write("untracked/new.txt", "new\n");
    let what_git_shows = || {
        let shown = repo.sh("git --no-optional-locks status --porcelain=v2 --branch; git stash list; git log --all --format='%H %d'; git reflog").ok();
        (shown.stdout, std::fs::read(repo.dir.join(".git/index")).unwrap())
    };
    let run = |command: &str| {
        let before = what_git_shows();
        assert!(repo.try_crit(command).code < 2, "{command}");
        assert_eq!(what_git_shows(), before, "{command}");
    };
    [
        "comment a.txt:5 -m x",
        "comment a.txt:15 --suggest y -m x",
        "comment untracked/new.txt -m x",
        "mark a.txt",
    ]
    .into_iter()
    .for_each(run);
    repo.set_line(5, "five\n");
    let writing = [
        "reply R1 -m y",
        "handle R1 R3 -m z",
        "resolve R3",
        "reopen R3",
        "edit R3 -m e",
        "delete R3",
        "restore R3",
        "unmark a.txt",
        "mark --all",
        "install hook",
        "uninstall hook",
    ];
    writing.into_iter().for_each(run);

    repo.write("untracked/new.txt", "changed\n");
    let files = || repo.sh("find .git -type f | sort | xargs cksum").stdout;
    let before = files();
    READING.into_iter().for_each(run);
    assert_eq!(files(), before, "reading creates nothing");

    let answers = || READING.map(|command| repo.try_crit(command).text());
    let before = answers();
    repo.git("gc -q --prune=now");
    assert_eq!(answers(), before);
    assert_eq!(repo.try_git("fsck --strict --no-dangling").ok().text(), "");
}

#[test]
fn snapshots_outlive_the_commits_they_were_taken_on() {
    let repo = feature();
    repo.write("work.txt", "draft\n");
    repo.commit("work");
    repo.crit("comment work.txt:1 -m x");
    repo.write("work.txt", "final\n");
    repo.agent().crit("handle R1 -m done");
    repo.sh(
        "git reset -q --hard main; git reflog expire --expire=now --all; git gc -q --prune=now",
    )
    .ok();
    assert_eq!(repo.changed_lines("diff R1 --all"), "-draft|+final");
}
