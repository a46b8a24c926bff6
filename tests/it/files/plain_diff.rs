//! What `git crit diff` gives to a program.

use super::*;

const START: &str = r#"printf 'a\r\nb\r\n' >crlf; printf 'a\nb\n' >to-crlf; printf 'a\nb' >unended
    printf 'a\tb\n\033[31m\f\n\351\n' >odd; printf '\0\1' >binary; printf '\0\2' >gone.bin; : >empty
    seq 30 >moved; seq 40 70 >linked; ln -s crlf link; echo x >mode; echo x >folder; mkdir dir; echo y >dir/f
    for name in 'a b' 'q"uote' 'café' "$(printf 't\tab')" ' lead' '-dash'; do echo "$name" >"./$name"; done"#;

const CHANGE: &str = r#"printf 'a\r\nc\r\n' >crlf; printf 'a\r\nb\r\n' >to-crlf; printf 'a\nc' >unended
    printf 'a\tc\n\033[32m\f\n\350\r' >odd; printf '\0\3' >binary; rm gone.bin empty; printf '\0' >new.bin; : >'new empty'
    mv moved 'moved here'; echo 31 >>'moved here'; rm linked link; ln -s crlf linked; echo text >link; chmod +x mode
    rm -r folder dir; mkdir folder; echo z >folder/f; echo w >dir; mv 'q"uote' 'q\uote'
    for name in 'a b' 'café' "$(printf 't\tab')" ' lead' '-dash'; do echo more >>"./$name"; done
    git init -q sub; git -C sub commit -q --allow-empty -m x"#;

#[test]
fn piped_and_without_threads_it_is_a_patch_that_applies_both_ways() {
    let repo = Sandbox::new();
    repo.sh(START).ok();
    repo.commit("start");
    repo.sh(CHANGE).ok();
    let (old, new) = (repo.git("rev-parse HEAD^{tree}"), repo.git_snapshot());
    repo.git("add -A");
    repo.sh("git diff --staged --binary >../gits").ok();
    let applied = |patch: &str, to: &str| {
        let script = format!(
            "export GIT_INDEX_FILE=../scratch; git read-tree {to}
            git apply --cached {patch}; git ls-files --stage"
        );
        repo.sh(&script).ok().stdout
    };
    for source in ["", "--staged"] {
        repo.write("../ours", repo.crit(&format!("diff {source}")).bytes);
        assert_eq!(applied("../ours", &old).trim_end(), repo.git("ls-files --stage"));
        assert_eq!(applied("-R ../ours", &new), applied("-R ../gits", &new));
    }
}

#[test]
fn its_json_has_the_base_of_what_is_shown() {
    let repo = Sandbox::with(&[("a.txt", "0\n")]);
    repo.sh("git switch -qc work; for n in 1 2 3; do echo $n >a.txt; git commit -qam $n; done")
        .ok();
    repo.agent().crit("request --range HEAD~1..");
    for (source, base) in [
        ("", "main"),
        ("--range HEAD~2..HEAD~1", "HEAD~2"),
        ("--range HEAD...HEAD~1", "HEAD~1"),
        ("--range HEAD", "HEAD~1"),
        ("--range HEAD^-", "HEAD~1"),
        ("--round", "HEAD~1"),
        ("--staged", "HEAD"),
    ] {
        let commit = repo.git(&format!("rev-parse {base}"));
        assert_eq!(repo.json(&format!("diff {source}"))["base"], commit, "{source}");
    }
    for source in ["--range main", "--files /dev/null a.txt"] {
        assert_eq!(repo.json(&format!("diff {source}"))["base"], Value::Null, "{source}");
    }
}

#[test]
fn a_path_may_follow_round() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.sh("echo two >a.txt; git add a.txt; echo three >a.txt").ok();
    repo.agent().crit("request --staged");
    for (arguments, text) in [
        ("--round a.txt:1", "two\n"),
        ("--round 1 a.txt:1", "two\n"),
        ("--old --round a.txt:1", "one\n"),
    ] {
        let opened = repo.json(&format!("comment {arguments} -m x"));
        assert_eq!(opened["threads"][0]["anchor_text"], text, "{arguments}");
    }
    assert_eq!(repo.crit("diff --name-only --round a.txt").stdout, "a.txt\n");
    repo.try_crit("diff --round=a.txt").fails_with("a round is a number");
}

#[test]
fn a_place_is_understood_as_it_was_copied() {
    let repo = Sandbox::with(&[("a.rs", "1\n2\n3\n"), ("b/a.rs", "own\n"), ("c.rs", "1\n2\n3\n")]);
    for (typed, text) in [
        ("b/c.rs:2", "2\n"),
        ("b/a.rs:1", "own\n"),
        ("@c.rs#L2-3", "2\n3\n"),
        ("'c.rs:2:7: warning: unused'", "2\n"),
        ("'c.rs:3:let x = y[1:2]'", "3\n"),
    ] {
        let opened = repo.json(&format!("comment {typed} -m x"));
        assert_eq!(opened["threads"][0]["anchor_text"], text, "{typed}");
    }
    for revisions in ["HEAD", "main...HEAD"] {
        repo.try_crit(&format!("diff {revisions}")).fails_with("--range A..B");
    }
}

#[test]
#[ignore = "needs delta"]
fn delta_numbers_the_lines_rightly_and_drops_no_thread() {
    let text = crate::sandbox::numbered(9);
    let repo =
        Sandbox::with(&[("changed", &text), ("same", &text), ("binary", "\0"), ("quiet", "")]);
    repo.sh("sed -i.old 's/line 5/five/' changed; rm changed.old; echo >>binary").ok();
    let targets = ["changed", "changed:3", "same:4", "binary", "quiet"];
    for target in targets {
        repo.crit(&format!("comment {target} -m 'On {target}.\n- A list'"));
    }
    let script =
        "git crit diff --color | delta --line-numbers --line-numbers-right-format '<{np}>'";
    let shown = repo.sh(script).ok().stdout;
    let mut screen = vt100::Parser::new(200.try_into().unwrap(), 100.try_into().unwrap(), 0);
    screen.process(shown.replace('\n', "\r\n").as_bytes());
    let shown = screen.screen().contents().replace(' ', "");
    for wanted in ["<4>line4", "<5>five", "<7>line7", "\nsame\n"] {
        assert!(shown.contains(wanted), "{wanted} in {shown}");
    }
    assert!(targets.iter().all(|target| shown.contains(&format!("On{target}."))), "{shown}");
}

#[test]
fn a_linked_worktree_inside_the_working_tree_is_no_part_of_it() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.git("worktree add -q .claude/worktrees/task");
    repo.sh("echo edit >.claude/worktrees/task/a.txt; echo '{}' >.claude/settings.json").ok();
    repo.git("clone -q . vendor");
    assert_eq!(changes(&repo), ".claude/settings.json added, vendor added");
    assert_eq!(left_out(&repo.json("comment -m x")), "");
    assert_eq!(changes(&repo.at(".claude/worktrees/task")), "a.txt modified");
}
