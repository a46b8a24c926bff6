//! Message files and batches as people save them.

use super::*;

pub fn savings(text: &str) -> [(&'static str, Vec<u8>); 8] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        ("LF", text.into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("no final newline", text.trim_end().into()),
        ("blank lines around", format!("\n \n{text}\n\n").into()),
        ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("a byte-order mark", marked.into()),
    ]
}

#[test]
fn a_message_file_gives_the_same_comment_however_it_was_saved() {
    let repo = Sandbox::new();
    let message = "# Café\n\n    indented\n日本語";
    for (name, bytes) in savings(&format!("{message}\n")) {
        repo.write("../message", bytes);
        assert_eq!(
            repo.json("comment -F ../message")["threads"][0]["comments"][0]["body"],
            message,
            "{name}"
        );
    }
}

#[test]
fn a_batch_gives_the_same_threads_however_it_was_saved() {
    let repo = Sandbox::with(&[("é.txt", "one\ntwo\n")]);
    let batch = "{\"path\":\"é.txt\",\"start_line\":1,\"body\":\"a\"}\n{\"path\":\"./é.txt\",\"start_line\":2,\"body\":\"b\"}\n";
    for (name, bytes) in savings(batch) {
        let opened = repo.crit_with_input("--json comment --batch", bytes).ok().json();
        assert_eq!(
            pairs(&opened["threads"], "path", "anchor_text"),
            "é.txt one\n, é.txt two\n",
            "{name}"
        );
    }
}

#[test]
fn text_in_an_unknown_encoding_is_refused_with_its_line() {
    let repo = Sandbox::new();
    repo.crit_with_input("comment -F -", b"fine\ncaf\xe9\n")
        .fails_with("not UTF-8 text, from line 2");
    repo.crit_with_input("comment -F -", b"a\0b\0").fails_with("not UTF-8");
    assert_eq!(repo.labels(""), "");
}

#[test]
fn a_message_may_quote_gits_scissors() {
    let repo = Sandbox::new();
    let message = "Cut at this line:\n# ------------------------ >8 ------------------------\nand not before.";
    let opened = repo.crit_with_input("--json comment -F -", message).ok().json();
    assert_eq!(opened["threads"][0]["comments"][0]["body"], message);
}
