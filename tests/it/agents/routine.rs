//! Every way of reaching an agent teaches it the same routine.

use serde_json::json;

use super::client::{Client, NEWEST};
use super::edited;

#[test]
fn every_front_end_has_the_words_of_the_skill() {
    let repo = edited();
    repo.crit("install claude");
    repo.crit("comment a.txt:10 --question -m Why?");
    repo.crit("request");
    repo.crit("submit");
    repo.crit("mirror");
    let skill = repo.read(".claude/skills/git-crit/SKILL.md");
    let routine = skill.split("\n\n").find(|part| part.starts_with("Take one thread at a time"));
    let routine = routine.unwrap().replace('\n', " ");
    let mut agent = Client::speaking(&repo, NEWEST);
    for text in [
        repo.crit("prompt").stdout,
        repo.crit_with_input("gate --stop-hook", "{}").stdout,
        repo.read(".review/comments.json"),
        agent.request("server/discover", json!({})).to_string(),
        agent.call("list_threads", json!({})).to_string(),
        agent.call("get_review", json!({})).to_string(),
    ] {
        assert!(text.contains(&routine), "{text}");
    }
}

#[test]
fn a_prompt_says_that_a_thread_which_was_sent_back_needs_a_new_change() {
    let repo = edited();
    repo.crit("comment a.txt:10 -m Fix.");
    repo.crit("comment a.txt:20 --question -m Why?");
    let count = || repo.crit("prompt").stdout.matches("a new change is expected").count();
    assert_eq!(count(), 0);
    repo.agent().crit("handle R1 R2 -m Done.");
    repo.crit("reply R1 R2 -m 'Not yet.'");
    assert_eq!(count(), 1);
}
