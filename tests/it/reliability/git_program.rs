//! What happens around each run of the git program.

use crate::sandbox::Sandbox;

fn on_a_topic_branch() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.git("switch -qc topic");
    repo.write("a.txt", "two\n");
    repo.commit("Change it");
    repo
}

#[test]
fn the_trace_names_each_git_command_and_how_it_ended() {
    let repo = on_a_topic_branch();
    let traced = repo.env("GIT_CRIT_TRACE", "1").crit("comment a.txt:1 -m One --json").stderr;
    assert!(traced.lines().all(|line| line.starts_with("trace: git ")), "{traced}");
    assert!(traced.contains(" update-ref ") && traced.contains("(exit status: 0, "), "{traced}");
    assert_eq!(repo.env("GIT_CRIT_TRACE", "0").crit("reply R1 -m Two --json").stderr, "");

    let file = repo.home().join("trace");
    let to_file = repo.env("GIT_CRIT_TRACE", file.to_str().unwrap());
    for _ in 0..2 {
        assert_eq!(to_file.crit("reply R1 -m More --json").stderr, "");
    }
    assert_eq!(repo.read(file).matches(" update-ref ").count(), 2);
}

#[test]
fn a_git_command_that_fails_is_an_error_and_not_an_empty_answer() {
    let repo = on_a_topic_branch();
    repo.crit("comment a.txt:1 -m Hold");
    repo.git("switch -q main");
    repo.git("merge -q topic");
    let script = format!(
        "#!/bin/sh\ncase \" $* \" in *' rev-list '*) echo 'fatal: out of luck' >&2; exit 128;; esac\nexec {} \"$@\"\n",
        repo.sh("command -v git").stdout.trim()
    );
    repo.write(repo.home().join("failing/git"), script);
    let push = format!(
        "refs/heads/main {} refs/heads/main {:040}\n",
        repo.git("rev-parse HEAD").trim(),
        0
    );
    assert_eq!(repo.crit_with_input("gate origin", &push).code, 1);
    let gate = "chmod +x ~/failing/git; PATH=~/failing:$PATH git-crit gate origin";
    repo.run(repo.command("sh").args(["-c", gate]), push.as_bytes()).fails_with("out of luck");
}
