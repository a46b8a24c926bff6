use insta::assert_snapshot;

use super::two_files;
use crate::sandbox::{Sandbox, numbered};

#[test]
fn the_layout_follows_the_width_and_the_cursor_stays() {
    let repo = two_files();
    repo.crit("comment src/b.txt:2 -m 'Why French?'");
    let mut screen = repo.screen("");
    assert_snapshot!("narrow", screen.keys("]j").is_on("line thirty").text());
    assert_snapshot!("wide", screen.resize(180, 22).sees("In all").is_on("line thirty").text());
    screen.keys("|").until("one column", |screen| !screen.cursor_row().1.contains("line 30"));
    screen.resize(20, 5).sees("Too small").keys("jk?qc\x18").resize(80, 24).is_on("line thirty");
    assert_snapshot!("help", screen.keys("?").sees("Keys").text());
}

#[test]
fn ticks_are_marks_and_go_stale() {
    let repo = two_files();
    repo.write("deep/er/still/c.txt", "c\n");
    let mut screen = repo.screen("");
    screen.keys("\tj").is_on("src/").keys(" ").sees("2/3 reviewed").sees("In all");
    assert_snapshot!("ticked_folder", screen.text());
    screen.quit();
    assert_eq!(repo.json("status")["files"][2]["review"], "reviewed");

    let mut screen = repo.screen("");
    repo.replace("src/b.txt", "deux", "zwei");
    screen.sees("changed since your tick").sees("zwei").keys("\tf").sees("● M src/b.txt");
    screen.keys("G ").sees("2/3 reviewed").keys("k ").sees("1/3 reviewed").quit();
    let files = &repo.json("status")["files"];
    assert_eq!([&files[1]["review"], &files[2]["review"]], ["unreviewed", "reviewed"]);
}

#[test]
fn generated_files_start_folded_and_search_opens_them() {
    let repo = Sandbox::with(&[(
        ".gitattributes",
        "*.pb linguist-generated\nkeep.lock -linguist-generated\n",
    )]);
    repo.git("config crit.generated dist/");
    for path in ["Cargo.lock", "api.pb", "dist/x/app.js", "keep.lock"] {
        repo.write(path, format!("Inside {path}\n"));
    }
    let mut screen = repo.screen("");
    assert_eq!(screen.text().matches("generated").count(), 3, "{}", screen.text());
    assert_eq!(screen.text().matches("Inside").count(), 1);
    screen
        .keys("/inside api\r")
        .is_on("Inside api.pb")
        .keys("/Nowhere\r")
        .sees("is not in this view");
}

#[test]
fn context_expands_and_any_file_opens() {
    let repo = two_files();
    repo.write("other.txt", "untouched\n");
    repo.git("add other.txt");
    repo.git("commit -qm other");
    let mut screen = repo.screen("");
    screen.keys("j").is_on("26 lines").keys("\r").is_on("11 lines").sees("line 12");
    screen.keys("Z").sees(" line 1\n").keys("ooth").sees("1 of 3").keys("\r").sees("untouched");
    screen.keys("jcWhy?\r").sees("Saved R1 on other.txt:1");
}

#[test]
fn odd_text_is_wrapped_and_spelled_out() {
    let repo = Sandbox::with(&[("ends.txt", "a\nb\n"), ("old.txt", &numbered(5))]);
    repo.write("ends.txt", "a\r\nb");
    repo.git("mv old.txt renamed.txt");
    repo.write("image.bin", b"\0\x01");
    let text = format!("{}\n\ttab\x1b[2J \u{202e}x\n{}\n", "漢字".repeat(20), "word ".repeat(20));
    repo.write("wide\x1b.txt", [text.as_bytes(), b"\xff\n"].concat());
    assert_snapshot!(repo.screen("").text());
}

#[test]
fn blame_names_the_commit_of_the_line_on_screen() {
    let repo = two_files();
    let start = repo.git("rev-parse --short=7 HEAD");
    let mut screen = repo.screen("");
    screen.keys("]b").sees(&format!("{start} ana")).sees(": start");
    screen.keys("jb").sees("Not committed yet");
}

#[test]
fn one_key_goes_round_the_views() {
    let repo = two_files();
    repo.crit("comment src/a.txt:30 -m Digits");
    repo.replace("src/a.txt", "line thirty", "line 30!");
    repo.replace("src/a.txt", "line 50", "line fifty");
    repo.agent().crit("handle R1 -m Done");
    let mut screen = repo.screen("");
    screen.keys("w").sees("Since review").sees("answers R1").loses("deux");
    assert_snapshot!("unclaimed", screen.keys("w").sees("Unclaimed").text());
    screen
        .keys("]jcNobody asked.\r")
        .sees("Saved R2 on src/a.txt:50")
        .keys("w")
        .sees("Whole change");
}

#[test]
fn a_range_the_index_and_a_round_can_be_reviewed() {
    let repo = two_files();
    repo.git("add src/b.txt");
    repo.replace("src/b.txt", "deux", "dos");
    let mut screen = repo.screen("--staged");
    screen.keys("]jcFrench?\r").sees("Saved R1").sees("R1 open · line 2");
    assert!(!screen.text().contains("thirty"));
    screen.keys("S").sees("no round asks").quit();
    assert_eq!(repo.thread("R1")["anchor_text"], "deux\n");

    repo.git("commit -qm second");
    repo.screen("--range HEAD")
        .sees("deux")
        .keys(" ")
        .sees("1/1 reviewed")
        .sees("only in this view");
    repo.agent().crit("request --range HEAD");
    repo.screen("").sees("Round 1").sees("deux").keys("S\r").sees("Changes requested in 1 thread");
}

#[test]
fn edits_and_replies_arrive_without_moving_the_cursor() {
    let repo = two_files();
    repo.crit("comment src/b.txt:2 -m Why");
    let mut screen = repo.screen("");
    let (row, _) = screen.keys("]j").is_on("line thirty").cursor_row();
    repo.replace("src/a.txt", "line 1\n", "new\nnewer\nline 1\n");
    repo.write("fresh/folder/first.txt", "first\n");
    screen.sees("0/3 reviewed").is_on("32 + line thirty");
    assert_eq!(screen.cursor_row().0, row);
    repo.write("fresh/folder/second.txt", "second\n");
    screen.sees("0/4 reviewed");
    repo.agent().crit("reply R1 -m Because");
    screen.sees("claude wrote in R1").is_on("32 + line thirty");
    assert_eq!(screen.cursor_row().0, row);
}

#[test]
fn a_view_counts_its_own_files_and_names_conflicts() {
    let repo = two_files();
    repo.git("switch -qc topic");
    repo.commit("mine");
    repo.crit("mark --all");
    repo.git("switch -q main");
    repo.replace("src/b.txt", "two", "zwei");
    repo.commit("theirs");
    repo.git("switch -q topic");
    repo.git("rebase -q -X theirs main");
    repo.replace("src/b.txt", "deux", "dos");
    repo.screen("--since-review").sees("0/1 reviewed").sees("Upstream's edits conflict");
}

#[test]
fn indents_tabs_and_headings_can_be_told_apart() {
    let guide = format!("## Setup\n\n```sh\n# no heading\n```\n{}end\n", "Prose.\n".repeat(5));
    let repo = Sandbox::with(&[("a.py", "\tpass\n"), ("guide.md", &guide)]);
    repo.write("a.py", format!("    pass\n        call({})\n", "an_argument,".repeat(8)));
    repo.replace("guide.md", "end", "End.");
    assert_snapshot!("legible", repo.screen("").text());
}

#[test]
fn a_thread_is_one_stop_and_space_goes_past_the_whole_reviews() {
    let repo = two_files();
    repo.crit("comment -m 'Two\nlines'");
    let mut screen = repo.screen("");
    screen.keys("j").is_on("R1 open").keys("j").is_on("src/a.txt");
    screen.keys("k").is_on("R1 open").keys(" ").is_on("src/a.txt").sees("0/2 reviewed");
}

/// Any order of keys, sizes and edits leaves a screen that still answers.
#[test]
fn random_keys_break_nothing() {
    let repo = two_files();
    repo.write("empty.txt", "");
    repo.write("long.txt", "漢x ".repeat(900));
    repo.crit("comment src/a.txt:30 --old -m Old");
    repo.crit("comment -m Everything");
    let keys: Vec<&str> = "j j j k k \x04 \x15 \x06 \x02 g G h l ] [ J K ( ) n 3 :9\r T &a\r &\x03 \t \r\x18 m z Z | f F v w c\x18 s\x18 /e\r t\r b \x1b[<0;40;6M \x1b[<32;40;12M \x1b[<65;50;9M \x1b[<64;50;9M \x1b[<0;9;3M"
        .split(' ')
        .collect();
    let (mut screen, mut random) = (repo.screen(""), fastrand::Rng::with_seed(6));
    for round in 0..25 {
        let mut lines = numbered(random.usize(..70));
        lines.insert_str(0, &"new\n".repeat(random.usize(..3)));
        repo.write("src/a.txt", lines);
        screen.resize(random.u16(60..190), random.u16(8..40));
        let typed: String = (0..40).map(|_| keys[random.usize(..keys.len())]).collect();
        screen
            .keys(&format!("{typed}t\x03/round {round}"))
            .sees(&format!("/round {round}"))
            .keys("\x03");
    }
    screen.quit();
}
