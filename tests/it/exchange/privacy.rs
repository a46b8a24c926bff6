//! What goes to another machine quotes only what a remote has.

use serde_json::json;

use super::import;
use crate::sandbox::{Sandbox, numbered};

const KEY: &str = "API_KEY = \"sk-hunter2\"\n";

/// A branch that is cut from a pushed main.
fn feature() -> Sandbox {
    let repo = Sandbox::with(&[("a.py", &numbered(20)), (".gitignore", ".env\n")]);
    repo.add_remote();
    repo.git("switch -qc feature");
    repo
}

/// Both exports, with what they say on standard error.
fn exported(repo: &Sandbox) -> String {
    ["github", "sarif"]
        .map(|format| repo.crit(&format!("export -a --format {format}")).text())
        .concat()
}

#[test]
fn a_key_that_was_never_pushed_stays_here_and_the_persons_words_go() {
    for is_committed in [false, true] {
        let repo = feature();
        repo.write("a.py", KEY.to_owned() + &numbered(20));
        if is_committed {
            repo.commit("key");
        }
        repo.crit(
            "comment a.py:1 -m 'Never commit this API_KEY.' --suggest 'KEY = 1 # sk-hunter2'",
        );
        repo.crit("comment a.py:1-2 -m 'Nor these.'");
        repo.crit("comment a.py:15 -m 'Pushed.' --suggest fifteen");
        assert!(!exported(&repo).contains("hunter2"));

        repo.replace("a.py", KEY, "");
        repo.agent().crit("handle R1 -m 'Removed sk-hunter2 for good.'");
        let sent = exported(&repo);
        assert!(!sent.contains("hunter2"), "{sent}");
        for kept in
            ["Never commit this API_KEY.", "Removed [withheld] for good.", "line 14", "fifteen"]
        {
            assert!(sent.contains(kept), "{kept} in {sent}");
        }
        let said = repo.crit("export --format github").stderr;
        // A comment on committed lines goes inline, and has no quotation to lose.
        let (count, labels) = if is_committed { (2, "R1") } else { (4, "R1, R2") };
        assert!(said.contains(&format!("Withheld {count} quotations")), "{said}");
        assert!(said.ends_with(&format!(": {labels}\n")), "{said}");
        assert!(repo.crit("export").stdout.contains(KEY));
    }
}

#[test]
fn text_may_be_quoted_while_any_commit_of_a_remote_has_it() {
    let repo = feature();
    repo.write("b.py", format!("{KEY}draft\n").replace('\n', "\r\n"));
    repo.crit("comment b.py:1 -m Why?");
    repo.write("b.py", KEY);
    repo.commit("key");
    repo.write("b.py", "gone\n");
    repo.commit("no key");
    assert!(!exported(&repo).contains("hunter2"));
    repo.git("push -q origin feature");
    let sent = exported(&repo);
    assert!(sent.contains("hunter2") && !sent.contains("Withheld"), "{sent}");
    repo.git("push -q origin :feature");
    assert!(!exported(&repo).contains("hunter2"));
}

#[test]
fn without_a_remote_or_on_a_base_that_is_not_pushed_nothing_is_published() {
    let repo = Sandbox::with(&[("a.py", "pushed = 1\n")]);
    repo.add_remote();
    repo.write("b.py", KEY);
    repo.commit("key");
    repo.crit("--base HEAD comment b.py:1 -m Why?");
    repo.crit("comment a.py:1 -m Why?");
    repo.git("rm -q b.py");
    repo.commit("no key");
    let sent = exported(&repo);
    assert!(sent.contains("pushed = 1") && !sent.contains("hunter2"), "{sent}");
    repo.git("remote remove origin");
    assert!(!exported(&repo).contains("pushed = 1"));
}

#[test]
fn ignored_and_filtered_files_are_never_quoted() {
    let repo = Sandbox::with(&[(".env", KEY), ("vault.txt", KEY)]);
    repo.add_remote();
    repo.git("rm -q --cached .env");
    repo.git("config filter.crypt.clean 'tr a-z n-za-m'");
    repo.git("config filter.crypt.smudge 'tr a-z n-za-m'");
    repo.write(".gitignore", ".env\n");
    repo.write(".gitattributes", "vault.txt filter=crypt\n");
    repo.commit("hide");
    repo.git("push -q");
    repo.crit("comment .env:1 -m Rotate. --suggest 'hunter2 = 1'");
    repo.crit("comment vault.txt:1 -m Rotate. --suggest 'hunter2 = 1'");
    let sent = exported(&repo);
    assert!(sent.contains("Rotate.") && !sent.contains("hunter2"), "{sent}");
}

#[test]
fn a_tools_message_and_its_fixes_quote_nothing_unpublished() {
    let repo = feature();
    let finding = |line: usize, message: &str, fixed_line: usize, text: &str| {
        let range = |line: usize| json!({ "start": { "line": line } });
        let fix = json!({ "range": range(fixed_line), "text": text });
        json!({ "message": message, "location": { "path": "a.py", "range": range(line) }, "suggestions": [fix] })
    };
    import(&repo, "", finding(2, "Far.", 19, "harmless()"));
    repo.write("a.py", numbered(20) + KEY);
    import(&repo, "", finding(21, "Possible password: 'sk-hunter2'", 21, "hunter2()"));
    import(&repo, "", finding(1, "Far too.", 21, "hunter2()"));
    let sent = exported(&repo);
    assert!(sent.contains("Possible password: '[withheld]'") && sent.contains("harmless()"));
    assert!(!sent.contains("hunter2"), "{sent}");
}
