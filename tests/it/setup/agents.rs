use serde_json::{Value, json};

use super::contents;
use crate::sandbox::Sandbox;

const CLIENTS: [&str; 7] = ["claude", "codex", "copilot", "cursor", "gemini", "opencode", "vscode"];

fn parsed(repo: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&repo.read(path)).unwrap()
}

#[test]
fn every_install_is_repeatable_and_reversible() {
    let repo = Sandbox::new();
    // An agent's install leaves no marks in the store.
    let (repo, before) = (repo.agent(), contents(&repo.home()));
    for target in
        CLIENTS.iter().flat_map(|client| ["", "--user"].map(|to| format!("{client} {to}")))
    {
        let hook = if target.starts_with("opencode") { "" } else { "--stop-hook" };
        repo.crit(&format!("install {target} {hook} --dry-run"));
        assert_eq!(contents(&repo.home()), before, "{target}");
        let report = repo.json(&format!("install {target} {hook}"));
        let installed = contents(&repo.home());
        let changes = report["changes"].as_array().unwrap();
        assert_eq!(changes.len(), if hook.is_empty() { 2 } else { 3 }, "{target}");
        for change in changes {
            assert!(installed.contains_key(std::path::Path::new(change["path"].as_str().unwrap())));
        }
        assert!(repo.crit(&format!("install {target} {hook}")).stderr.contains("already"));
        assert_eq!(contents(&repo.home()), installed, "{target}");
        repo.crit(&format!("uninstall {target}"));
        assert_eq!(contents(&repo.home()), before, "{target}");
        assert!(repo.crit(&format!("uninstall {target}")).stderr.contains("not installed"));
    }
}

#[test]
fn a_project_is_set_up_at_its_root_and_gets_a_hook_only_on_request() {
    let repo = Sandbox::with(&[("src/a.rs", "")]);
    repo.at("src").crit("install claude");
    let server = json!({ "command": "git", "args": ["crit", "mcp"] });
    assert_eq!(parsed(&repo, ".mcp.json"), json!({ "mcpServers": { "git-crit": server } }));
    assert!(repo.read(".claude/skills/git-crit/SKILL.md").starts_with("---\nname: git-crit\n"));
    assert!(!repo.dir.join(".claude/settings.json").exists());

    repo.crit("install claude --stop-hook");
    let hook = json!({ "type": "command", "command": "git crit gate --stop-hook" });
    assert_eq!(
        parsed(&repo, ".claude/settings.json"),
        json!({ "hooks": { "Stop": [{ "hooks": [hook] }] } })
    );
    assert_eq!(
        repo.crit("uninstall claude --stop-hook").stdout,
        "removed   .claude/settings.json  (stop hook)\n"
    );
}

#[test]
fn everything_else_in_a_file_is_kept_byte_for_byte() {
    let servers = "{\n\t// ours\n\t\"mcpServers\": {\n\t\t\"db\": { \"command\": \"x\", \"n\": 1.50 },\n\t},\n}\n";
    let hooks = "{\n    \"hooks\": {\n        \"Stop\": [\n            {\"hooks\": [{\"command\": \"make\"}]}\n        ]\n    },\n    \"z\": \"\\u00e9\"\n}";
    let toml = "# mine\nmodel = 'o'   # why\n\n[mcp_servers.db]\ncommand = \"x\"\n\n[tui]\nx = 1\n";
    for (client, path, text) in [
        ("claude", ".mcp.json", servers),
        ("claude", ".claude/settings.json", hooks),
        ("claude", ".claude/settings.json", "{\n  \"model\": \"opus\"\n}\n"),
        ("codex", ".codex/config.toml", toml),
        ("codex", ".codex/config.toml", "# nothing yet\n"),
        ("codex", ".codex/config.toml", "mcp_servers.db.command = \"x\"\n"),
    ] {
        for saved in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let repo = Sandbox::new();
            repo.write(path, &saved);
            repo.crit(&format!("install {client} --stop-hook"));
            let installed = repo.read(path);
            assert!(installed.contains("crit"), "{installed}");
            if saved.contains('\r') {
                assert!(!installed.replace("\r\n", "").contains('\n'), "{installed:?}");
            }
            repo.crit(&format!("uninstall {client}"));
            assert_eq!(repo.read(path), saved);
        }
    }
}

#[test]
fn servers_in_an_inline_table_get_ours_beside_them() {
    let repo = Sandbox::new();
    repo.write(".codex/config.toml", "mcp_servers = { db = { command = \"x\" } }\n");
    repo.crit("install codex");
    let settings: toml::Table = repo.read(".codex/config.toml").parse().unwrap();
    assert_eq!(settings["mcp_servers"]["git-crit"]["args"][1].as_str(), Some("mcp"));
    assert_eq!(settings["mcp_servers"]["db"]["command"].as_str(), Some("x"));
}

#[test]
fn a_hook_in_the_same_group_as_ours_stays() {
    let repo = Sandbox::new();
    let group = |commands: &[&str]| json!({ "hooks": { "Stop": [{ "hooks": commands.iter().map(|command| json!({ "command": command })).collect::<Vec<_>>() }] } });
    repo.write(
        ".claude/settings.json",
        group(&["/opt/git-crit gate --stop-hook", "make"]).to_string(),
    );
    assert!(
        repo.crit("install claude --stop-hook").stdout.contains("unchanged .claude/settings.json")
    );
    repo.crit("uninstall claude");
    assert_eq!(parsed(&repo, ".claude/settings.json"), group(&["make"]));
}

#[test]
fn the_persons_own_server_entry_and_skill_are_not_overwritten() {
    let repo = Sandbox::new();
    let (entry, skill) = (
        "{\"mcpServers\":{\"git-crit\":{\"command\":\"/opt/git-crit\"}}}",
        ".claude/skills/git-crit/SKILL.md",
    );
    repo.write(".mcp.json", entry);
    repo.write(skill, "mine");
    repo.crit("install claude");
    assert_eq!(repo.read(".mcp.json"), entry);
    repo.crit("uninstall claude");
    assert_eq!(repo.read(skill), "mine");
}

#[test]
fn a_server_that_two_clients_share_goes_with_the_last() {
    let repo = Sandbox::new();
    repo.crit("install claude");
    repo.crit("install vscode");
    repo.crit("uninstall claude");
    assert!(repo.read(".mcp.json").contains("git-crit"));
    repo.crit("uninstall vscode");
    assert_eq!(repo.git("status --porcelain"), "");
}

#[test]
fn a_file_that_cannot_be_edited_stops_everything() {
    for (client, path, content, cause) in [
        ("claude", ".claude/settings.json", &b"{\"a\": "[..], "line 1"),
        ("claude", ".claude/settings.json", b"{\"a\": 1 \"b\": 2}", "line 1"),
        ("claude", ".claude/settings.json", b"[]", "JSON object"),
        ("claude", ".claude/settings.json", b"{\"hooks\": {\"Stop\": 1}}", "not an array"),
        ("cursor", ".cursor/mcp.json", b"{\"mcpServers\": []}", "not an object"),
        ("cursor", ".cursor/mcp.json", b"\xff\xfe{\0}\0", "UTF-8"),
        ("codex", ".codex/config.toml", b"a = \n", "line 1"),
        ("codex", ".codex/config.toml", b"mcp_servers = 1\n", "not a table"),
    ] {
        let repo = Sandbox::new();
        repo.write(path, content);
        let before = contents(&repo.dir);
        repo.try_crit(&format!("install {client} --stop-hook")).fails_with(path).fails_with(cause);
        assert_eq!(contents(&repo.dir), before);
    }
}

#[test]
fn a_projects_symlink_cannot_lead_out_of_it() {
    for link in
        ["ln -s ../outside .claude", "ln -s ../outside/x.json .mcp.json", "ln -s .git .claude"]
    {
        let repo = Sandbox::new();
        repo.write("../outside/x.json", "{}");
        repo.sh(link).ok();
        let before = contents(&repo.home());
        repo.try_crit("install claude").fails_with("leads out of the working tree");
        assert_eq!(contents(&repo.home()), before);
    }
}

#[test]
fn linked_user_settings_stay_linked_and_private() {
    let home = Sandbox::without_repo().at("..");
    home.sh(
        "mkdir dotfiles; echo {} >dotfiles/c; chmod 600 dotfiles/c; ln -s dotfiles/c .claude.json",
    )
    .ok();
    let before = contents(&home.dir);
    home.crit("install claude --user");
    assert!(home.read("dotfiles/c").contains("git-crit"));
    home.crit("uninstall claude --user");
    assert_eq!(contents(&home.dir), before);
    home.try_crit("install claude").fails_with("--user");
}

#[test]
fn a_clients_own_variable_moves_its_settings() {
    let sandbox = Sandbox::without_repo();
    let here = sandbox.dir.to_str().unwrap();
    sandbox.env("CODEX_HOME", here).crit("install codex --user");
    sandbox.env("CLAUDE_CONFIG_DIR", here).crit("install claude --user");
    for file in ["config.toml", ".claude.json", "skills/git-crit/SKILL.md"] {
        assert!(sandbox.read(file).contains("git-crit"), "{file}");
    }
}

#[test]
fn files_that_vs_code_and_copilot_cli_share_go_with_the_last() {
    let repo = Sandbox::new();
    let before = contents(&repo.home());
    for (first, last) in [("vscode", "copilot"), ("copilot", "vscode")] {
        repo.crit(&format!("install {last} --user --stop-hook"));
        let only_last = contents(&repo.home());
        repo.crit(&format!("install {first} --user --stop-hook"));
        assert!(repo.crit(&format!("uninstall {first} --user")).stderr.contains("stays"));
        assert_eq!(contents(&repo.home()), only_last);
        repo.crit(&format!("uninstall {last} --user"));
        assert_eq!(contents(&repo.home()), before);
    }
}

#[test]
fn opencode_gets_its_own_shape_of_entry_in_the_file_that_is_there() {
    let repo = Sandbox::new();
    repo.write("opencode.jsonc", "{}");
    repo.try_crit("install opencode --stop-hook").fails_with("no stop hook");
    repo.crit("install opencode");
    let server = json!({ "type": "local", "command": ["git", "crit", "mcp"] });
    assert_eq!(parsed(&repo, "opencode.jsonc"), json!({ "mcp": { "git-crit": server } }));
}

fn unread(repo: &Sandbox) -> String {
    repo.crit("diff-since-review --name-only").stdout
}

#[test]
fn what_install_writes_is_not_unread_work_until_someone_edits_it() {
    let repo = Sandbox::with(&[(".mcp.json", "{\"mcpServers\": {\"db\": {}}}\n")]);
    repo.write("work.txt", "work\n");
    repo.crit("install claude --stop-hook");
    repo.crit("install gemini --stop-hook");
    assert_eq!(unread(&repo), "work.txt\n");
    repo.crit("uninstall gemini");
    assert_eq!(unread(&repo), "work.txt\n");

    repo.replace(".mcp.json", "db", "other");
    assert_eq!(unread(&repo), ".mcp.json\nwork.txt\n");
    repo.crit("uninstall claude");
    repo.agent().crit("install cursor");
    assert_eq!(
        unread(&repo),
        ".cursor/mcp.json\n.cursor/skills/git-crit/SKILL.md\n.mcp.json\nwork.txt\n"
    );
}

#[test]
fn an_install_starts_no_review() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.crit("install claude");
    repo.write("a.txt", "two\n");
    repo.commit("more");
    assert_eq!(repo.json("status")["files"], json!([]));
}
