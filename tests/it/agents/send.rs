use serde_json::json;

use super::{each, edited};
use crate::sandbox::Sandbox;

fn commented() -> Sandbox {
    let repo = edited();
    repo.crit(r#"comment a.txt:10 -m '$(touch expanded) `touch expanded` "$HOME" * {prompt}'"#);
    repo
}

#[test]
fn the_prompt_arrives_unexpanded_on_input_or_as_an_argument() {
    let repo = commented().with_stand_in("by-argument", "printf %s \"$2\" > ../got");
    let prompt = repo.crit("prompt").stdout;
    repo.write("sub/keep", "");
    for command in [
        "cat > ../got",
        "by-argument -x \"{prompt}\"",
        "MODE=1 ~/stand-ins/by-argument -x {prompt} | cat",
    ] {
        repo.write("../got", "");
        repo.git(&format!("config crit.agent '{command}'"));
        repo.at("sub").crit("send");
        assert_eq!(repo.read("../got"), prompt);
    }
    repo.try_crit("send --with 'sh -c \"echo {prompt}\"'").fails_with("inside another word");
    assert!(!repo.dir.join("expanded").exists());
}

#[test]
fn each_preset_gets_the_prompt_and_speaks_as_an_agent() {
    let repo = commented();
    for name in ["claude", "codex", "copilot", "gemini"] {
        let script = "grep -q '^## R1' && echo chatter && git crit reply R1 -m Looking.";
        let sent = repo.with_stand_in(name, script).json(&format!("send --with {name}"));
        let reply = sent["threads"][0]["comments"].as_array().unwrap().last().unwrap().clone();
        assert_eq!(reply["author"], json!({ "name": name, "kind": "agent" }));
    }
}

#[test]
fn without_an_agent_the_prompt_is_printed() {
    let repo = commented();
    let ran = repo.crit("send");
    assert_eq!(ran.stdout, repo.crit("prompt").stdout);
    assert!(ran.stderr.contains("git config --global crit.agent"));
    assert!(repo.crit("ask").stdout.contains("+line ten"));
    repo.try_crit("send --with no-such-agent").fails_with("'no-such-agent' was not found");
    repo.try_crit("send --with false").fails_with("'false' failed");
    repo.crit("send --dry-run --with 'touch ran'");
    assert!(!repo.dir.join("ran").exists());
}

#[test]
fn ask_lists_the_new_threads_and_names_the_files_that_changed() {
    let repo =
        commented().with_stand_in("careful", "cat > ../got; git crit comment a.txt:3 -m Off.");
    let asked = repo.json("ask --with careful -m 'Rounding, please.'");
    assert_eq!(
        (each(&asked["threads"], "label").as_str(), &asked["changed_files"]),
        ("R2", &json!([]))
    );
    let prompt = repo.read("../got");
    assert!(
        prompt.contains("Do not edit")
            && prompt.contains("> Rounding, please.")
            && prompt.contains("+line ten")
    );

    let careless = repo.with_stand_in("careless", "echo more >> a.txt; echo new > b.txt; exit 3");
    careless
        .try_crit("ask --with careless")
        .fails_with("2 files changed while careless was reviewing: a.txt, b.txt");
}

#[test]
fn ask_takes_unchanged_files_and_keeps_a_large_diff_out() {
    let repo = Sandbox::with(&[("a.txt", "a\n")]);
    assert!(repo.crit("ask").text().starts_with("Nothing has changed."));
    assert!(repo.crit("ask a.txt").stdout.starts_with("# Review `a.txt`"));
    repo.try_crit("ask b.txt").fails_with("no file or folder");
    repo.write("big.txt", crate::sandbox::numbered(20_000));
    let prompt = repo.crit("ask").stdout;
    assert!(prompt.contains("- `big.txt`") && prompt.len() < 2000, "{prompt}");
}

/// The arguments that the agent of this setting is started with, one a line.
fn arguments(repo: &Sandbox, task: &str, setting: &str) -> String {
    repo.write("../got", "");
    repo.crit(&format!("{task} --with {}", shell_words::quote(setting)));
    repo.read("../got")
}

fn with_agents() -> Sandbox {
    let names = ["claude", "codex", "copilot", "gemini"].into_iter();
    names.fold(commented(), |repo, name| repo.with_stand_in(name, "printf '%s\\n' \"$@\" > ../got"))
}

#[test]
fn a_preset_keeps_its_ban_on_edits_with_options_a_path_or_a_pipe() {
    let repo = with_agents();
    let full = format!("'{}/stand-ins/claude' --model opus", repo.home().display());
    for setting in [
        "claude --model opus",
        &full,
        "~/stand-ins/claude --model opus",
        "MODE='a b' claude --model \"$(echo opus)\" | cat",
        "claude --permission-mode acceptEdits --model opus {prompt}",
    ] {
        let asked = arguments(&repo, "ask", setting);
        assert!(asked.contains("--disallowedTools=Edit,Write,NotebookEdit\n"), "{asked}");
        assert!(asked.contains("\n--model\nopus\n"), "{asked}");
        assert_eq!(asked.starts_with("--print\n"), !setting.contains("{prompt}"), "{asked}");
        assert!(!arguments(&repo, "send", setting).contains("--disallowedTools"));
    }
    assert!(arguments(&repo, "ask", "copilot --yolo").ends_with("--deny-tool=write\n--yolo\n"));

    let asked = arguments(&repo, "ask", "gemini -m pro");
    let policy = asked.strip_prefix("--policy=").unwrap().split_once(",~/.gemini/policies\n");
    let policy: toml::Table = repo.read(policy.unwrap().0).parse().unwrap();
    assert_eq!(policy["rule"][2]["decision"].as_str(), Some("deny"));
}

#[test]
fn a_preset_repeats_nothing_that_the_setting_has() {
    let repo = with_agents();
    let folder = format!("--add-dir={}/.git", repo.dir.display());
    assert_eq!(
        arguments(&repo, "send", "codex -m o3"),
        format!("exec\n--sandbox=workspace-write\n{folder}\n-m\no3\n")
    );
    assert_eq!(
        arguments(&repo, "send", "codex -m o3 exec -s danger-full-access -"),
        format!("-m\no3\nexec\n{folder}\n-s\ndanger-full-access\n-\n")
    );
    assert_eq!(arguments(&repo, "send", "gemini --yolo -p Go").lines().count(), 4);
}

#[test]
fn gemini_in_an_untrusted_folder_gets_a_hint() {
    let repo = commented().with_stand_in("gemini", "exit 55");
    repo.try_crit("send --with 'gemini -m pro'").fails_with("does not trust this folder");
}
