//! The real Ruff, with its own fixes as the oracle.

use super::{SHOP, SHOP_PATH, import, places, shop};
use crate::sandbox::Sandbox;

const RULES: &str = "--no-cache --select F401,F841,E711,E702";

fn ruff(repo: &Sandbox, options: &str) -> String {
    repo.sh(&format!("ruff check --exit-zero {RULES} {options}")).ok().stdout
}

#[test]
#[ignore = "needs Ruff"]
fn both_formats_give_the_same_threads_and_the_fixes_that_ruff_makes() {
    let oracle = shop();
    ruff(&oracle, "--fix --unsafe-fixes");
    assert_ne!(oracle.read(SHOP_PATH), SHOP);
    for (format, other) in [("sarif", "rdjson"), ("rdjson", "sarif")] {
        let repo = shop();
        let report =
            |format: &str| ruff(&repo, &format!("--unsafe-fixes --output-format {format}"));
        let answer = import(&repo, "", report(format));
        let mut found = places(&answer);
        found.sort();
        assert_eq!(
            found,
            [1, 6, 8, 8].map(|line| format!("{SHOP_PATH}:{line}-{line}")),
            "{format}"
        );
        let threads = answer["threads"].as_array().unwrap();
        assert!(threads.iter().all(|thread| thread["comments"][0]["author"]["name"] == "ruff"));

        repo.write(SHOP_PATH, format!("# moved\n{SHOP}"));
        assert_eq!(import(&repo, "", report(format))["already_imported"], 4);
        assert_eq!(import(&repo, "", report(other))["already_imported"], 4);

        for thread in threads.iter().filter(|thread| !thread["suggestion"].is_null()) {
            repo.crit(&format!("apply {}", thread["label"].as_str().unwrap()));
        }
        assert_eq!(
            repo.read(SHOP_PATH),
            format!("# moved\n{}", oracle.read(SHOP_PATH)),
            "{format}"
        );
    }
}

#[test]
#[ignore = "needs Ruff"]
fn a_fix_in_several_parts_is_one_suggestion() {
    for format in ["sarif", "rdjson"] {
        let repo = Sandbox::with(&[("a.py", "names = list(\n    n for n in range(3)\n)\n")]);
        import(
            &repo,
            "",
            ruff(&repo, &format!("--extend-select C400 --unsafe-fixes --output-format {format}")),
        );
        let oracle = Sandbox::with(&[("a.py", &repo.read("a.py"))]);
        ruff(&oracle, "--extend-select C400 --fix --unsafe-fixes");
        repo.crit("apply R1");
        assert_eq!(repo.read("a.py"), oracle.read("a.py"), "{format}");
    }
}

#[test]
#[ignore = "needs Ruff"]
fn a_notebooks_findings_are_not_put_on_lines_of_its_json() {
    let cell = r#"{"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": null, "source": ["import os"]}"#;
    let notebook = format!(
        "{{\n\"cells\": [{cell}],\n\"metadata\": {{}}, \"nbformat\": 4, \"nbformat_minor\": 4\n}}\n"
    );
    for format in ["sarif", "rdjson"] {
        let repo = Sandbox::with(&[("a.ipynb", &notebook)]);
        assert_eq!(
            places(&import(&repo, "", ruff(&repo, &format!("--output-format {format}")))),
            ["a.ipynb"]
        );
    }
}
