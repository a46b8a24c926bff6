//! Many threads on one file share its text.

use serde_json::json;

use crate::sandbox::Sandbox;

/// A copy of the file for each thread would take 220 MB.
#[test]
fn two_thousand_threads_on_one_file_cost_no_copy_each() {
    let text = |call: &str| -> String {
        (0..2000)
            .map(|it| format!("let a_{it} = {call}({it});\nlet between_{it} = other({it});\n"))
            .collect()
    };
    let repo = Sandbox::with(&[("a.txt", &text("compute"))]).env("RAYON_NUM_THREADS", "2");
    let comment = |it| {
        json!({ "path": "a.txt", "start_line": 2 * it + 1, "body": "Fix." }).to_string() + "\n"
    };
    repo.crit_with_input("comment --batch", (0..2000).map(comment).collect::<String>()).ok();
    repo.write("a.txt", text("checked"));
    let capped =
        |command: &str| repo.sh(&format!("ulimit -d 131072; git-crit {command}")).ok().stdout;
    let exports = || {
        for format in ["markdown", "sarif", "github"] {
            assert_eq!(capped(&format!("export --format {format}")).matches("Fix.").count(), 2000);
        }
    };
    exports();
    assert!(capped("prompt").contains("checked(1999)"));
    capped(&format!(
        "handle -m Done. {}",
        (1..=2000).map(|it| format!("R{it} ")).collect::<String>()
    ));
    exports();
    assert!(capped("resolve --all --json").contains("+let a_1999 = checked(1999);"));
}
