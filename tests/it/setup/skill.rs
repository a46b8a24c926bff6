//! Agents copy the skill's examples literally, so each is run as it is printed.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn the_skills_examples_make_a_whole_round() {
    let repo = Sandbox::with(&[("README.md", "Ledger\n")]);
    repo.crit("install claude");
    repo.write("src/ledger.rs", "pub fn balance() -> u32 {\n    get().unwrap()\n}\n");
    let skill = repo.read(".claude/skills/git-crit/SKILL.md");
    let blocks = skill.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let mut printed = String::new();
    for example in blocks.flat_map(str::lines) {
        if example.starts_with("git crit wait") {
            repo.crit("comment src/ledger.rs:2 -m 'Do not unwrap.'");
            repo.crit("comment src/ledger.rs:3 -m 'Check the sign.'");
            repo.crit("comment src/ledger.rs:1 --question -m 'Why public?'");
            repo.crit("submit");
        }
        if example.starts_with("git crit handle R1") {
            repo.replace("src/ledger.rs", ".unwrap()", "?");
            repo.write("src/errors.rs", "pub struct Missing;\n");
        }
        printed += &repo.agent().sh(example).ok().stdout;
    }
    assert!(printed.contains("Do not unwrap."), "{printed}");
    let threads = repo.json("list")["threads"].as_array().unwrap().clone();
    let states: Vec<_> =
        threads.iter().map(|thread| json!([thread["status"], thread["turn"]])).collect();
    let (handled, open) = (json!(["handled", "human"]), json!(["open", "human"]));
    assert_eq!(states, [&handled, &handled, &handled, &open, &open].map(Clone::clone));
    assert_eq!(repo.thread("R1")["change"]["changed"], true);
}
