//! Files that git stores in another form than an editor shows.

use super::*;
use crate::sandbox::numbered;

const STRIP_OUTPUTS: &str =
    "git config filter.f.clean 'sed /^out/d'; git config filter.f.smudge cat";
const ENCRYPT: &str = "git config filter.f.clean 'gzip -n'; git config filter.f.smudge 'gzip -d'";
const ROT13: &str = "for way in clean smudge; do git config filter.f.$way 'tr a-z n-za-m'; done";

/// On a branch, with the text committed on `main` as a.txt.
fn filtered(set_up: &str, text: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.sh(set_up).ok();
    repo.write(".gitattributes", "*.txt filter=f\n");
    repo.write("a.txt", text);
    repo.commit("start");
    repo.git("switch -qc work");
    repo
}

/// Twelve lines, with two of output after the second and one after the tenth.
fn notebook() -> String {
    numbered(12).replace("line 3\n", "out 1\nout 2\nline 3\n").replace("line 11", "out 3\nline 11")
}

/// Each filter, with a text and the number of its "line 7".
fn each_filter() -> [(Sandbox, usize); 4] {
    let with_textconv = format!(
        "{ENCRYPT}; git config diff.f.textconv cat; echo '*.txt diff=f' >.git/info/attributes"
    );
    [
        (filtered(STRIP_OUTPUTS, &notebook()), 9),
        (filtered(ENCRYPT, &numbered(12)), 7),
        (filtered(&with_textconv, &numbered(12)), 7),
        (filtered(ROT13, &numbered(12)), 7),
    ]
}

#[test]
fn diff_and_comment_count_the_lines_that_an_editor_shows() {
    for (repo, line) in each_filter() {
        repo.replace("a.txt", "line 7", "seven");
        let diff = repo.json("diff");
        let hunks = diff["files"][0]["hunks"].as_array().unwrap();
        assert_eq!(hunks.len(), 1);
        assert_eq!((&hunks[0]["old_start"], &hunks[0]["new_start"]), (&7.into(), &line.into()));
        repo.crit(&format!("comment a.txt:{line} -m new"));
        repo.crit("comment a.txt:7 --old -m old");
        for _ in ["uncommitted", "committed"] {
            let shown = repo.crit("diff").stdout;
            assert!(shown.contains("-line 7\n┌ R2") && shown.contains("+seven\n┌ R1"), "{shown}");
            assert!(repo.crit("diff --stat").stdout.contains("1 insertion(+), 1 deletion(-)"));
            repo.commit("seven");
        }
        let staged = &repo.json("comment a.txt:7 --staged -m x")["threads"][0];
        assert_eq!(
            (&staged["start_line"], &staged["anchor_text"]),
            (&line.into(), &"seven\n".into())
        );
    }
}

#[test]
fn the_screen_comments_on_the_same_lines() {
    for (repo, line) in each_filter() {
        repo.replace("a.txt", "line 7", "seven");
        repo.screen("")
            .keys("]cOld\r")
            .sees("R1 open")
            .keys("/seven\rcNew\r")
            .sees("R2 open")
            .quit();
        for (label, number, text) in [("R1", 7, "line 7\n"), ("R2", line, "seven\n")] {
            let thread = repo.thread(label);
            assert_eq!(
                (&thread["start_line"], &thread["anchor_text"]),
                (&number.into(), &text.into())
            );
        }
    }
}

#[test]
fn stripped_lines_are_no_change_and_take_comments() {
    let repo = filtered(STRIP_OUTPUTS, &notebook());
    repo.replace("a.txt", "out 1", "out 0\nout 1");
    assert_eq!(repo.crit("diff").stdout, "");
    repo.replace("a.txt", "line 4", "four");
    let patch = repo.crit("diff").stdout;
    assert!(
        patch.ends_with(
            "@@ -3,5 +6,5 @@ line 2\n line 3\n-line 4\n+four\n line 5\n line 6\n line 7\n"
        )
    );
    repo.sh("git crit diff | git apply --cached; git diff --exit-code").ok();
    repo.crit("comment a.txt:4 -m x");
    assert!(repo.crit("diff").stdout.contains(" out 1\n┌ R1"));
}

#[test]
fn the_diff_of_a_notebook_is_that_of_its_cells_wherever_its_outputs_are() {
    let mut random = fastrand::Rng::with_seed(14);
    let repo = filtered(STRIP_OUTPUTS, &numbered(30));
    for _ in 0..20 {
        let mut lines = Vec::new();
        for (number, line) in numbered(30).lines().enumerate() {
            match random.u8(..12) {
                0 => {}
                1 => lines.push(format!("new {number}")),
                2 | 3 => lines.extend([format!("out {number}"), line.to_owned()]),
                _ => lines.push(line.to_owned()),
            }
        }
        repo.write("a.txt", lines.join("\n") + "\n");
        let (patch, mut at) = (repo.crit("diff").stdout, [0, 0]);
        let base = Vec::from_iter(numbered(30).lines().map(str::to_owned));
        let mut changed = Vec::new();
        for row in patch.lines().skip(3) {
            if row.starts_with("@@") {
                let start = |sign| row.split(sign).nth(1)?.split([',', ' ']).next()?.parse().ok();
                at = ['-', '+'].map(|sign| start(sign).unwrap());
                continue;
            }
            for (side, (text, absent)) in [(&base, '+'), (&lines, '-')].into_iter().enumerate() {
                if !row.starts_with(absent) {
                    assert_eq!(text[at[side] - 1], row[1..], "{patch}");
                    at[side] += 1;
                }
            }
            changed.push(row);
        }
        let is_edit = |row: &&str| row.starts_with("-line") || row.starts_with("+new");
        changed.retain(is_edit);
        assert_eq!(changed, Vec::from_iter(repo.git("diff").lines().filter(is_edit)));
    }
}

#[test]
fn work_claims_and_the_gate_are_true_of_a_filtered_file() {
    for (repo, line) in each_filter() {
        repo.write("b.txt", repo.read("a.txt"));
        repo.commit("copy");
        repo.crit(&format!("comment a.txt:{line} -m x"));
        let before = repo.read("a.txt");
        repo.replace("a.txt", "line 7", "seven");
        repo.replace("b.txt", "line 7", "VII");
        repo.agent().crit(&format!("handle R1 -m x --also b.txt:{line}"));
        let work = &repo.thread("R1")["change"]["work"];
        assert_eq!(pairs(work, "path", "reason"), "a.txt region, b.txt stated");
        assert_eq!(work[1]["new_start"], line);
        assert_eq!(repo.crit("diff-since-review --unclaimed").stdout, "");
        repo.replace("a.txt", "line 12", "unasked");
        assert!(repo.crit("diff-since-review --unclaimed").stdout.contains("+unasked\n"));
        repo.replace("a.txt", "unasked", "line 12");

        repo.crit("resolve R1");
        for path in ["a.txt", "b.txt"] {
            let held = repo.try_crit("gate");
            assert!(held.code == 1 && held.text().contains(path), "{held:?}");
            repo.git(&format!("commit -qm fix {path}"));
        }
        repo.crit("gate");
        repo.crit("revert R1");
        assert_eq!((repo.read("a.txt"), repo.read("b.txt")), (before.clone(), before));
    }
}

#[test]
fn a_fix_beside_stripped_lines_must_be_committed_too() {
    let repo = filtered(STRIP_OUTPUTS, &notebook());
    repo.crit("comment a.txt:5 -m x");
    repo.replace("a.txt", "line 3", "three");
    repo.agent().crit("handle R1 -m x");
    repo.crit("resolve R1");
    assert_eq!(repo.try_crit("gate").code, 1);
    repo.commit("fix");
    repo.crit("gate");
}

#[test]
fn a_mark_on_a_filtered_file_outlasts_a_rebase() {
    for (repo, _) in each_filter() {
        let start = repo.read("a.txt");
        repo.replace("a.txt", "line 7", "seven");
        repo.commit("seven");
        repo.crit("mark a.txt");
        repo.git("switch -q main");
        repo.write("a.txt", format!("upstream\n{start}"));
        repo.commit("upstream");
        repo.sh("git switch -q work; git reset -q --hard main").ok();
        repo.replace("a.txt", "line 7", "seven");
        assert_eq!(pairs(&repo.json("status")["files"], "path", "review"), "a.txt reviewed");
    }
}

#[test]
fn a_thread_follows_a_filtered_file_that_is_renamed_and_edited() {
    for (repo, line) in each_filter() {
        repo.crit(&format!("comment a.txt:{line} -m x"));
        repo.sh("{ echo new; cat a.txt; } >b.txt; rm a.txt").ok();
        let thread = repo.thread("R1");
        assert_eq!((&thread["path"], &thread["start_line"]), (&"b.txt".into(), &(line + 1).into()));
    }
}

#[test]
fn other_sources_and_unchanged_files_are_shown_as_text() {
    for (repo, line) in each_filter() {
        repo.crit(&format!("comment a.txt:{line} -m x"));
        assert!(repo.crit("diff").stdout.contains(" line 7\n┌ R1"));
        repo.write("../old", repo.read("a.txt"));
        repo.replace("a.txt", "line 8", "eight");
        repo.commit("eight");
        for source in ["--range HEAD", "--files ../old a.txt"] {
            let shown = repo.crit(&format!("diff {source}")).stdout;
            assert!(shown.contains("-line 8\n+eight\n"), "{shown}");
        }
    }
}

#[test]
fn what_cannot_be_decrypted_is_binary_and_github_gets_no_line_of_it() {
    let repo = filtered(ENCRYPT, &numbered(12));
    repo.replace("a.txt", "line 7", "seven");
    repo.commit("seven");
    repo.crit("comment a.txt:7 -m x");
    assert_eq!(repo.crit("export --format github").json()["comments"], serde_json::json!([]));
    repo.sh("git config filter.f.smudge false; git config filter.f.required true").ok();
    assert_eq!(repo.json("diff")["files"][0]["binary"], true);
}

type Encode = fn(&str) -> Vec<u8>;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

const LATIN_1: Encode = |text| text.chars().map(|c| c as u8).collect();

const ENCODINGS: [(&str, Encode); 5] = [
    ("UTF-16", |text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)),
    ("UTF-16", |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
    ("UTF-16LE-BOM text eol=crlf", |text| {
        utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes)
    }),
    ("UTF-16BE", |text| utf16(text, u16::to_be_bytes)),
    ("ISO-8859-1", LATIN_1),
];

#[test]
fn an_encoded_file_is_read_as_text_and_written_back_as_it_was_saved() {
    for (name, encode) in ENCODINGS {
        let repo =
            Sandbox::with(&[(".gitattributes", &format!("*.rc working-tree-encoding={name}\n"))]);
        let on_disk = |path| std::fs::read(repo.dir.join(path)).unwrap();
        let before = encode("one\ncafé\nthree\n");
        repo.write("a.rc", &before);
        repo.write("b.rc", &before);
        repo.crit("comment a.rc --match café -m x --suggest thé");
        assert_same_tree(&repo, &repo.last_snapshot(), name);
        assert!(repo.crit("diff").stdout.contains("+café\n┌ R1"), "{name}");

        let replaced = repo.json("apply R1")["replaced"][0]["blob"].clone();
        assert_eq!(on_disk("a.rc"), encode("one\nthé\nthree\n"), "{name}");
        assert_eq!(repo.try_git(&format!("cat-file blob {replaced}")).bytes, before);
        repo.write("b.rc", encode("one\n"));
        repo.agent().crit("handle R1 -m x --also b.rc");
        assert_eq!(repo.crit("diff-since-review --unclaimed").stdout, "");
        repo.crit("revert R1");
        assert_eq!([on_disk("a.rc"), on_disk("b.rc")], [before.clone(), before], "{name}");
    }
}

#[test]
fn a_rewrite_that_the_encoding_cannot_hold_is_refused() {
    let repo = Sandbox::with(&[(
        ".gitattributes",
        "a working-tree-encoding=ISO-8859-1\nb working-tree-encoding=CP932\n",
    )]);
    // The second has NEC's spelling of a character, which comes back as the standard one.
    for (path, content, cause) in
        [("a", &b"x\n"[..], "lacks"), ("b", b"x\n\x87\x90\n", "keep their bytes")]
    {
        repo.write(path, content);
        let label =
            repo.json(&format!("comment {path}:1 -m x --suggest 日本"))["threads"][0]["label"]
                .clone();
        repo.try_crit(&format!("apply {label}")).fails_with(cause);
        assert_eq!(std::fs::read(repo.dir.join(path)).unwrap(), content);
    }
}

#[test]
fn a_thread_that_was_kept_undecoded_stays_on_its_line() {
    let repo = Sandbox::new();
    repo.write("a.rc", LATIN_1("thé\ncafé\nthé\n"));
    repo.write("b.rc", ENCODINGS[0].1("one\n"));
    for target in ["a.rc:2", "a.rc:3", "b.rc"] {
        repo.crit(&format!("comment {target} -m x"));
    }
    repo.write(
        ".git/info/attributes",
        "a.rc working-tree-encoding=ISO-8859-1\nb.rc working-tree-encoding=UTF-16\n",
    );
    repo.write("a.rc", LATIN_1("new\nthé\ncafé\nthé\n"));
    for (label, line) in [("R1", Some(3)), ("R2", Some(4)), ("R3", None)] {
        let thread = repo.thread(label);
        assert_eq!(
            (thread["start_line"].as_u64(), &thread["change"]["changed"]),
            (line, &false.into())
        );
    }
}
