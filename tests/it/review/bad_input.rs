use super::feature;
use crate::sandbox::Sandbox;

#[test]
fn it_names_the_cause_and_writes_nothing() {
    let repo = feature();
    repo.write("image.bin", b"\x89PNG\0\0");
    repo.write("dir/x", "x\n");
    repo.write("../outside.txt", "x\n");
    let everything = || repo.sh("find .git -type f -o -name crit | sort").stdout;
    let before = everything();
    let cases = [
        ("comment nope.txt:3 -m x", "there is no file nope.txt"),
        ("comment ../outside.txt:1 -m x", "outside the repository"),
        ("comment .git/config:1 -m x", "git's own folder"),
        ("comment dir -m x", "is a folder"),
        ("comment a.txt:31 -m x", "which has 30 lines"),
        ("comment a.txt:29-99999999999999999999999 -m x", "which has 30 lines"),
        ("comment a.txt:0 -m x", "no line 0"),
        ("comment a.txt:5-3 -m x", "backwards"),
        ("comment a.txt:five -m x", "not a line"),
        ("comment image.bin:1 -m x", "is binary"),
        ("comment a.txt:3 -m '  '", "is empty"),
        ("comment a.txt:3", "no message"),
        ("comment a.txt:3 -F nope", "cannot read nope"),
        ("comment a.txt --match absent -m x", "does not have"),
        ("comment a.txt --match 'line 3' -m x", "a.txt:30: line 30"),
        ("comment a.txt --suggest y -m x", "needs the lines"),
        ("comment a.txt:3 --rev nope -m x", "does not name a commit"),
        ("request --doc nope.md", "cannot read nope.md"),
        ("reply R7 -m x", "no thread 'R7'"),
        ("show 7", "no thread '7'"),
        ("diff R7", "no thread 'R7'"),
        ("diff nope.txt", "no file or folder"),
        ("mark nope.txt", "no file or folder"),
        ("status --base nope", "does not name a commit"),
        ("list --branch nope", "no branch 'nope'"),
        ("list --status done", "invalid value"),
        ("frobnicate", "unrecognized subcommand"),
    ];
    for (command, cause) in cases {
        assert_eq!(repo.try_crit(command).fails_with(cause).stdout, "", "{command}");
        let error: serde_json::Value =
            serde_json::from_str(&repo.try_crit(&format!("{command} --json")).stderr).unwrap();
        assert!(
            ["code", "message", "hint"]
                .iter()
                .all(|key| !error["error"][key].as_str().unwrap().is_empty()),
            "{command}"
        );
    }
    let good = r#"{"path": "a.txt", "start_line": 1, "body": "x"}"#;
    let bad_lines = [
        ("not json", "expected"),
        (r#"{"path": "a.txt", "line": 3, "body": "x"}"#, "unknown field `line`"),
        (r#"{"path": "a.txt", "start_line": 99, "body": "x"}"#, "30 lines"),
        (r#"{"start_line": 1, "body": "x"}"#, "no file"),
        (r#"{"path": "a.txt", "body": ""}"#, "is empty"),
        (r#"{"path": "../outside.txt", "body": "x"}"#, "outside"),
    ];
    for (line, cause) in bad_lines {
        repo.crit_with_input("comment --batch", format!("{good}\n{line}\n{good}\n"))
            .fails_with("line 2 of the batch")
            .fails_with(cause);
    }
    assert_eq!(everything(), before);
}

#[test]
fn outside_a_repository() {
    Sandbox::without_repo().try_crit("list").fails_with("not in a git repository");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let repo = feature();
    repo.write("big.txt", crate::sandbox::numbered(50_000));
    let ran = repo.sh("{ git crit diff; echo \"exit $?\" >&2; } | head -1");
    assert_eq!(
        (ran.stdout.as_str(), ran.stderr.as_str()),
        ("diff --git a/big.txt b/big.txt\n", "exit 0\n")
    );
}

#[test]
fn a_ceiling_somewhere_else_is_no_error() {
    assert_eq!(feature().env("GIT_CEILING_DIRECTORIES", "/usr").labels(""), "");
}
