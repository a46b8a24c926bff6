use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

fn with_thread() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.crit("comment a.txt:1 -m Rename.");
    repo
}

fn stop(repo: &Sandbox, input: Value) -> Ran {
    repo.crit_with_input("gate --stop-hook", input.to_string()).ok()
}

#[test]
fn each_installed_command_answers_in_its_clients_words_and_only_once() {
    let repo = with_thread();
    let first = json!({ "cwd": repo.dir, "stop_hook_active": false });
    let again = json!({ "cwd": repo.dir, "stop_hook_active": true });
    let cursor = |count: u8| json!({ "workspace_roots": [repo.home(), repo.dir], "loop_count": count, "status": "completed" });
    for (client, file, command, inputs, reason) in [
        (
            "claude",
            ".claude/settings.json",
            "/hooks/Stop/0/hooks/0/command",
            [&first, &again],
            "/reason",
        ),
        (
            "codex",
            ".codex/hooks.json",
            "/hooks/Stop/0/hooks/0/command",
            [&first, &again],
            "/reason",
        ),
        (
            "cursor",
            ".cursor/hooks.json",
            "/hooks/stop/0/command",
            [&cursor(0), &cursor(1)],
            "/followup_message",
        ),
        (
            "gemini",
            ".gemini/settings.json",
            "/hooks/AfterAgent/0/hooks/0/command",
            [&first, &again],
            "/reason",
        ),
        (
            "copilot",
            ".github/hooks/git-crit.json",
            "/hooks/Stop/0/command",
            [&first, &again],
            "/reason",
        ),
        (
            "vscode",
            ".github/hooks/git-crit.json",
            "/hooks/Stop/0/command",
            [&first, &again],
            "/hookSpecificOutput/reason",
        ),
    ] {
        repo.crit(&format!("install {client} --stop-hook"));
        let settings: Value = serde_json::from_str(&repo.read(file)).unwrap();
        let command = settings.pointer(command).unwrap().as_str().unwrap();
        let [answer, second] = inputs.map(|input| {
            let input = format!("\u{feff}{input}");
            repo.run(repo.at("..").command("sh").args(["-c", command]), input.as_bytes()).ok()
        });
        assert!(
            answer.json().pointer(reason).unwrap().as_str().unwrap().contains("R1"),
            "{client}"
        );
        assert_eq!(second.text(), "", "{client}");
    }
}

#[test]
fn vs_code_is_understood_when_it_runs_claude_codes_hook() {
    let answer = stop(&with_thread(), json!({ "timestamp": "2027-01-02T10:00:00Z" })).json();
    assert_eq!([&answer["decision"], &answer["hookSpecificOutput"]["decision"]], ["block"; 2]);
}

#[test]
fn only_threads_that_wait_on_the_agent_count() {
    let repo = with_thread();
    repo.crit("comment a.txt --question -m Why?");
    repo.crit("comment a.txt --note -m Nice.");
    repo.agent().crit("comment a.txt -m 'My own remark.'");
    let answer = stop(&repo, json!({})).json();
    assert_eq!(answer.as_object().unwrap().keys().collect::<Vec<_>>(), ["decision", "reason"]);
    assert_eq!(answer["decision"], "block");
    assert!(answer["reason"].as_str().unwrap().contains("you: R1, R2. "), "{answer}");

    repo.agent().crit("handle R1 -m Done.");
    repo.agent().crit("reply R2 -m Because.");
    assert_eq!(stop(&repo, json!({})).text(), "");
    repo.crit("reply R1 -m 'Not yet.'");
    assert_eq!(stop(&repo, json!({})).json()["decision"], "block");
}

#[test]
fn an_interrupted_or_exempt_agent_may_stop() {
    let repo = with_thread();
    assert_eq!(stop(&repo, json!({ "status": "aborted" })).text(), "");
    assert_eq!(stop(&repo.env("GIT_CRIT_NO_STOP_HOOK", "1"), json!({})).text(), "");
    assert_eq!(stop(&Sandbox::without_repo(), json!({})).text(), "");
}

#[test]
fn no_error_exits_2() {
    let repo = with_thread();
    let fails_softly = |repo: &Sandbox, arguments: &str, input: &str| {
        let ran = repo.crit_with_input(arguments, input);
        assert!(ran.code == 1 && ran.stdout.is_empty() && ran.stderr.contains("hint"), "{ran:?}");
    };
    for input in ["", "nonsense", "{\"stop_hook_active\": \"yes\"}", "{\"cwd\": \"missing\"}"] {
        fails_softly(&repo, "gate --stop-hook", input);
    }
    for arguments in ["--stop-hook --what", "--stop-hook=emacs", "--stop-hook origin"] {
        fails_softly(&repo, &format!("gate {arguments}"), "{}");
    }
    fails_softly(&repo.env("GIT_CRIT_NOW", "never"), "gate --stop-hook", "{}");
    repo.git("update-ref -d refs/crit");
    fails_softly(&repo, "gate --stop-hook", "{}");
}
