//! `.review/comments.json` and the store, in both directions.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{bodies, places};
use crate::sandbox::{BINARY, Sandbox, numbered};

const FILE: &str = ".review/comments.json";

fn mirrored() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", &numbered(9))]);
    repo.crit("comment a.txt:2-3 -m 'Fix this.'");
    repo.crit("mirror");
    repo
}

fn read(repo: &Sandbox) -> Value {
    serde_json::from_str(&repo.read(FILE)).unwrap()
}

fn edit(repo: &Sandbox, change: impl FnOnce(&mut Value)) -> Value {
    let mut copy = read(repo);
    change(&mut copy);
    repo.write(FILE, copy.to_string());
    copy
}

fn push(list: &mut Value, item: Value) {
    list.as_array_mut().unwrap().push(item);
}

fn said(id: &str, body: &str) -> Value {
    json!({ "id": id, "author": { "name": "helper", "kind": "agent" }, "body": body })
}

#[test]
fn the_file_has_the_threads_and_stays_out_of_git() {
    let repo = mirrored();
    let thread = &read(&repo)["threads"][0];
    assert_eq!(thread["id"], repo.thread("R1")["id"]);
    assert_eq!(thread["range"], json!({ "startLine": 2, "endLine": 3 }));
    assert_eq!(
        [&thread["file"], &thread["intent"], &thread["status"]],
        ["a.txt", "requestChanges", "open"]
    );
    assert_eq!(repo.json("mirror")["written"], false);
    assert_eq!(repo.git("status --porcelain"), "");
    repo.crit("comment --question -m Why?");
    assert_eq!(repo.last_snapshot(), repo.git("rev-parse HEAD^{tree}"));

    repo.replace("a.txt", "line 2", "two");
    repo.crit("mirror");
    let threads = &read(&repo)["threads"];
    assert_eq!([&threads[0]["status"], &threads[1]["intent"]], ["stale", "comment"]);
    assert!(threads[0]["range"].is_null());
}

#[test]
fn replies_and_verdicts_arrive_as_the_agents() {
    let repo = mirrored();
    repo.replace("a.txt", "line 2", "two");
    let old_copy = edit(&repo, |copy| {
        let thread = &mut copy["threads"][0];
        push(
            &mut thread["comments"],
            json!({ "id": 7, "author": { "name": "ana", "kind": "human" }, "body": "Done." }),
        );
        thread["status"] = json!("resolved");
    });
    assert_eq!(repo.json("mirror")["handled"], json!(["R1"]));
    let thread = repo.thread("R1");
    assert_eq!([&thread["status"], &thread["comments"][1]["author"]["kind"]], ["handled", "agent"]);
    assert_eq!([&thread["change"]["changed"], &thread["change"]["now"]], [true, false]);

    repo.crit("reply R1 -m 'Not yet.'");
    assert_eq!(repo.crit("mirror").stdout + &repo.labels("--status open"), "R1");
    repo.write(FILE, old_copy.to_string());
    assert!(repo.crit("mirror").stderr.contains("R1 stayed open"));
    assert_eq!(bodies(&repo.thread("R1")), ["Fix this.", "Done.", "Not yet."]);

    for (in_file, status) in [("resolved", "handled"), ("open", "open"), ("resolved", "handled")] {
        edit(&repo, |copy| copy["threads"][0]["status"] = json!(in_file));
        repo.crit("mirror");
        assert_eq!(repo.thread("R1")["status"], status);
    }
    repo.crit("resolve R1");
    repo.crit("mirror");
    edit(&repo, |copy| copy["threads"][0]["status"] = json!("open"));
    repo.crit("mirror");
    assert_eq!(repo.thread("R1")["status"], "resolved");
}

#[test]
fn careless_edits_lose_nothing_and_never_change_a_persons_words() {
    let repo = mirrored();
    let copy = edit(&repo, |copy| {
        let comments = &mut copy["threads"][0]["comments"];
        comments[0]["body"] = json!("Rewritten.");
        [said("c", "One."), said("c", "Two."), json!({ "body": "No id." })]
            .into_iter()
            .for_each(|one| push(comments, one));
    });
    repo.crit("mirror");
    repo.write(FILE, copy.to_string());
    repo.crit("mirror");
    edit(&repo, |copy| copy["threads"][0]["comments"][2]["body"] = json!("One, edited."));
    repo.crit("mirror");
    edit(&repo, |copy| copy["threads"] = json!([]));
    repo.crit("mirror");
    assert_eq!(
        bodies(&read(&repo)["threads"][0]),
        ["Fix this.", "Rewritten.", "One, edited.", "Two.", "No id."]
    );
}

#[test]
fn an_agents_threads_are_placed_or_kept_nearby_and_stay_deleted() {
    let repo = mirrored();
    let copy = edit(&repo, |copy| {
        for (id, file, line) in [("t1", "a.txt", 5), ("t2", "a.txt", 50), ("t3", "../b.txt", 1)] {
            let comments = [said("c1", "Mine."), said("c2", "More.")];
            push(
                &mut copy["threads"],
                json!({ "id": id, "file": file, "range": { "startLine": line, "endLine": line }, "comments": comments }),
            );
        }
    });
    repo.crit("mirror");
    assert_eq!(places(&repo.json("list")), ["a.txt:2-3", "a.txt:5-5", "a.txt", "review"]);
    assert_eq!(read(&repo)["threads"][1]["id"], "t1");
    repo.crit("delete R1 R2");
    for command in ["list", "gc"] {
        repo.env("GIT_CRIT_NOW", "2099-01-01T00:00:00Z").crit(command);
        repo.write(FILE, copy.to_string());
        assert_eq!(repo.crit("mirror").stdout + &repo.labels("--all"), "R3 R4");
    }
}

#[test]
fn threads_that_share_an_id_keep_their_own_lines() {
    let repo = mirrored();
    let original = read(&repo);
    let taken = original["threads"][0]["id"].as_str().unwrap();
    for entries in [
        [("t", 4, "A."), ("t", 5, "A."), (taken, 6, "B.")],
        [("t", 7, "C."), ("", 8, "D."), ("", 9, "D.")],
    ] {
        let mut copy = original.clone();
        for (id, line, body) in entries {
            push(
                &mut copy["threads"],
                json!({ "id": id, "file": "a.txt", "range": { "startLine": line }, "comments": [said("c", body)] }),
            );
        }
        for _ in 0..2 {
            repo.write(FILE, copy.to_string());
            repo.crit("mirror");
        }
    }
    assert_eq!(
        places(&repo.json("list"))[1..],
        [4, 5, 6, 7, 8, 9].map(|line| format!("a.txt:{line}-{line}"))
    );
}

#[test]
fn purged_text_does_not_come_back_from_the_file() {
    let repo = mirrored();
    repo.crit("reply R1 -m 'The key is hunter2.'");
    repo.crit("mirror");
    repo.crit("gc --purge hunter2");
    repo.crit("mirror");
    assert!(!repo.crit("list --all --json").stdout.contains("hunter2"));
    assert!(!repo.read(FILE).contains("hunter2"));
}

#[test]
fn a_reply_written_before_a_switch_reaches_its_own_branch() {
    let repo = Sandbox::with(&[("a.txt", &numbered(9))]);
    repo.git("switch -qc feature");
    repo.crit("comment a.txt:2 -m 'Fix this.'");
    repo.crit("mirror");
    edit(&repo, |copy| push(&mut copy["threads"][0]["comments"], said("c", "Done.")));
    repo.git("switch -q main");
    assert_eq!(repo.json("mirror")["threads"], 0);
    assert_eq!(bodies(&repo.thread("R1")), ["Fix this.", "Done."]);
}

#[test]
fn an_invalid_file_is_left_alone_and_reported() {
    let repo = mirrored();
    let whole = repo.read(FILE);
    repo.crit("comment -m Another.");
    for (content, cause) in [
        (whole[..whole.len() / 2].to_owned(), "EOF"),
        (String::new(), "EOF"),
        (whole.replace("\"body\"", "\"text\""), "missing field `body` at line"),
        (whole.replace("\"status\": \"open\"", "\"status\": \"done\""), "`done`"),
        (whole.replace("\"version\": 1", "\"version\": 2"), "version is 2"),
    ] {
        repo.write(FILE, &content);
        repo.try_crit("mirror").fails_with(cause);
        assert_eq!(repo.read(FILE), content);
    }
}

#[test]
fn a_tracked_or_linked_folder_is_refused() {
    let repo = Sandbox::with(&[(".review/notes.md", "ours\n")]);
    repo.try_crit("mirror").fails_with("git tracks files");
    repo.sh("git rm -rq .review; mkdir ../elsewhere; ln -s ../elsewhere .review").ok();
    repo.try_crit("mirror").fails_with("symlink");
    assert_eq!(repo.sh("ls -A ../elsewhere").stdout, "");
}

#[test]
fn an_edit_to_a_file_that_was_swapped_away_meanwhile_is_taken_in() {
    let repo = mirrored();
    let mut copy = read(&repo);
    push(&mut copy["threads"][0]["comments"], said("c", "Set aside."));
    let mut held_open = std::fs::OpenOptions::new().write(true).open(repo.dir.join(FILE)).unwrap();
    repo.crit("comment -m Another.");
    repo.crit("mirror");
    held_open.set_len(0).unwrap();
    serde_json::to_writer(&mut held_open, &copy).unwrap();
    repo.crit("mirror");
    assert_eq!(bodies(&repo.thread("R1")), ["Fix this.", "Set aside."]);
}

struct Watcher(std::process::Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn watching_follows_both_sides_and_outlasts_a_broken_or_removed_file() {
    let repo = mirrored();
    let mut command = repo.std_command(BINARY);
    let mut watcher = Watcher(
        command
            .args(["mirror", "--watch"])
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut talk = BufReader::new(watcher.0.stderr.take().unwrap()).lines();
    let has = |text: &str| {
        std::fs::read_to_string(repo.dir.join(FILE)).is_ok_and(|file| file.contains(text))
    };
    repo.crit("comment -m 'From a command.'");
    eventually(|| has("From a command."));

    let mut copy = read(&repo);
    repo.write(FILE, "{\"threads\": [");
    assert!(talk.any(|line| line.unwrap().contains("was left alone")));
    for number in 0..30 {
        // The agent never reads again, so each copy is older than the file that it replaces.
        push(
            &mut copy["threads"][0]["comments"],
            said(&number.to_string(), &format!("Reply {number}.")),
        );
        repo.write(FILE, copy.to_string());
        std::thread::sleep(Duration::from_millis(number));
    }
    eventually(|| bodies(&repo.thread("R1")).len() == 31);

    eventually(|| std::fs::remove_dir_all(repo.dir.join(".review")).is_ok());
    eventually(|| has("Reply 29."));
    edit(&repo, |copy| copy["threads"][0]["status"] = json!("resolved"));
    eventually(|| repo.thread("R1")["status"] == "handled");
    assert_eq!(bodies(&repo.thread("R1")).len(), 31);
}

/// Any order of commands, exchanges and an agent's edits, which may start from an old copy.
#[test]
fn no_comment_is_ever_lost_or_doubled() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let repo = mirrored();
        let mut expected = vec!["Fix this.".to_owned()];
        let (mut copies, mut has_unread_edit) = (vec![read(&repo)], false);
        for step in 0..45 {
            let body = format!("Comment {step}.");
            let label = format!(
                "R{}",
                random
                    .usize(1..=copies.last().unwrap()["threads"].as_array().unwrap().len().min(2))
            );
            match random.usize(0..10) {
                0 => drop(repo.crit(&format!("comment a.txt:{} -m '{body}'", random.usize(1..9)))),
                1 => drop(repo.crit(&format!("reply {label} -m '{body}'"))),
                2 => drop(repo.crit(&format!("resolve {label} -m '{body}'"))),
                3..=5 => {
                    repo.crit("mirror");
                    repo.write("a.txt", format!("step {step}\n{}", repo.read("a.txt")));
                    copies.push(read(&repo));
                    has_unread_edit = false;
                    continue;
                }
                choice => {
                    // An agent that overwrote its own unread edit would have lost it by itself.
                    let mut copy = if has_unread_edit {
                        read(&repo)
                    } else {
                        random.choice(&copies).unwrap().clone()
                    };
                    let comment = said(&format!("c{}", random.usize(0..3)), &body);
                    let thread = random.usize(0..copy["threads"].as_array().unwrap().len());
                    if choice == 9 {
                        let range = json!({ "startLine": random.usize(1..30) });
                        let id = format!("t{}", random.usize(0..2));
                        push(
                            &mut copy["threads"],
                            json!({ "id": id, "file": "a.txt", "range": range, "comments": [comment] }),
                        );
                    } else {
                        push(&mut copy["threads"][thread]["comments"], comment);
                        copy["threads"][thread]["status"] =
                            json!(if random.bool() { "resolved" } else { "open" });
                    }
                    if choice == 8 {
                        repo.write(FILE, &copy.to_string()[..random.usize(0..60)]);
                        repo.try_crit("mirror").fails_with("left alone");
                    }
                    repo.write(FILE, copy.to_string());
                    copies.insert(0, copy);
                    has_unread_edit = true;
                }
            }
            expected.push(body);
        }
        repo.crit("mirror");
        expected.sort();
        for side in [repo.json("list --all"), read(&repo)] {
            let threads = side["threads"].as_array().unwrap();
            let mut found: Vec<&str> =
                threads.iter().flat_map(bodies).map(|body| body.lines().next().unwrap()).collect();
            found.sort_unstable();
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}

#[test]
fn lines_counted_on_another_branch_are_not_taken_for_this_ones() {
    let repo = mirrored();
    let thread = json!({ "id": "t1", "file": "a.txt", "range": { "startLine": 5 }, "comments": [said("c1", "New.")] });
    edit(&repo, |copy| push(&mut copy["threads"], thread));
    repo.git("switch -q -c other");
    repo.crit("mirror");
    let thread = repo.thread("R2");
    assert_eq!((&thread["path"], &thread["start_line"]), (&json!("a.txt"), &Value::Null));
}

#[test]
fn also_names_the_work_and_the_file_answers() {
    let repo = mirrored();
    repo.write("b.txt", "helper\n");
    repo.write("c.txt", "unasked\n");
    edit(&repo, |copy| copy["threads"][0]["status"] = json!("resolved"));
    let answer = || {
        repo.crit("mirror");
        let copy = read(&repo);
        json!([copy["threads"][0]["outcome"], copy["unexplained"]])
    };
    assert_eq!(answer(), json!(["unchanged", ["b.txt", "c.txt"]]));
    edit(&repo, |copy| copy["threads"][0]["also"] = json!(["b.txt:1"]));
    assert_eq!(answer(), json!(["changed_elsewhere", ["c.txt"]]));
    let again = repo.json("mirror");
    assert_eq!([&again["handled"], &again["written"]], [&json!([]), &json!(false)]);

    edit(&repo, |copy| copy["threads"][0]["status"] = json!("open"));
    assert_eq!(answer(), json!([null, []]));
}

#[test]
fn reopening_in_the_file_starts_a_new_attempt() {
    let repo = mirrored();
    repo.agent().crit("handle R1 -m Done.");
    repo.replace("a.txt", "line 2", "two");
    for status in ["open", "resolved"] {
        repo.crit("mirror");
        edit(&repo, |copy| copy["threads"][0]["status"] = json!(status));
    }
    repo.crit("mirror");
    assert_eq!(repo.thread("R1")["outcome"], "unchanged");
    repo.replace("a.txt", "two", "TWO");
    edit(&repo, |copy| copy["threads"][0]["also"] = json!([]));
    repo.crit("mirror");
    assert_eq!(repo.thread("R1")["outcome"], "changed");
}

#[test]
fn a_bad_also_is_explained_and_costs_nothing_else() {
    for (also, cause) in [
        (json!(["missing.txt"]), "missing.txt has not changed"),
        (json!(["../outside.txt"]), "outside the repository"),
        (json!(["b.txt:0"]), "not a range of lines"),
        (json!({ "path": "b.txt" }), "must be a list of paths"),
    ] {
        let repo = mirrored();
        repo.crit("comment a.txt:8 -m 'And this.'");
        repo.crit("mirror");
        repo.replace("a.txt", "line 2", "two");
        repo.write("b.txt", "helper\n");
        edit(&repo, |copy| {
            for (nth, also) in [also, json!("b.txt")].into_iter().enumerate() {
                let thread = &mut copy["threads"][nth];
                (thread["status"], thread["also"]) = (json!("resolved"), also);
                push(&mut thread["comments"], said("done", "Done."));
            }
        });
        assert_eq!(repo.json("mirror")["also_refused"][0]["label"], "R1");
        repo.crit("mirror");
        let threads = &read(&repo)["threads"];
        assert!(threads[0]["summary"].as_str().unwrap().contains(cause), "{threads}");
        assert_eq!(
            [&threads[0]["outcome"], &threads[1]["outcome"]],
            ["changed", "changed_elsewhere"]
        );
        assert_eq!(bodies(&threads[0]), ["Fix this.", "Done."]);
    }
}

#[test]
fn its_own_folder_is_not_hidden_work() {
    let repo = Sandbox::with(&[("a.txt", "a\n")]);
    repo.sh("git crit comment a.txt:1 -m x; git crit mirror").ok();
    assert_eq!(repo.json("status")["left_out"], json!([]));
}
