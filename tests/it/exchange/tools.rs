//! The real Biome and Semgrep, with their own fixes as the oracle.

use super::import;
use crate::sandbox::Sandbox;

const SCRIPTS: [(&str, &str); 2] = [
    (
        "a.js",
        "const s = \"é😀\"; if (x == y) {\n\tf(\"中\" + s + \"e\u{301}\");\n}\nlet a = 1;\nf(Math.pow(a,\n  2));\n",
    ),
    ("marked.js", "\u{feff}if (x == y) {}\r\nlet a = 1;\r\nf(\"é\", a == y);\r\n"),
];

const MODULES: [(&str, &str); 2] = [
    (
        "a.py",
        "def f(x):\n    if (x == None):\n        s = \"é😀\"; t = x == None\n    y = foo(1,\n            2) + 3\n    old()\n",
    ),
    ("marked.py", "\u{feff}a = x == None\r\nif a:\r\n\tb = foo(1, 2)"),
];

const SEMGREP_RULES: &str = r#"rules:
- {id: none, languages: [python], severity: WARNING, message: m, pattern: $X == None, fix: $X is None}
- {id: foo, languages: [python], severity: WARNING, message: m, pattern: "foo($A, $B)", fix: "bar($B, $A)"}
- {id: old, languages: [python], severity: WARNING, message: m, pattern: "old()", fix: "one()\ntwo()"}
"#;

#[track_caller]
fn assert_same_fixes(files: &[(&str, &str)], report: &str, fix: &str) {
    let [ours, theirs] = [(); 2].map(|()| Sandbox::with(files));
    for repo in [&ours, &theirs] {
        repo.write("../rules.yml", SEMGREP_RULES);
    }
    theirs.sh(fix);
    let answer = import(&ours, "", ours.sh(report).stdout);
    assert!(answer["imported"].as_u64() >= Some(6), "{answer}");
    ours.crit(&format!("apply {}", ours.labels("")));
    for (path, content) in files {
        assert_ne!(&theirs.read(path), content);
        assert_eq!(ours.read(path), theirs.read(path));
    }
}

#[test]
#[ignore = "needs Biome"]
fn biome_is_matched() {
    let rules = "suspicious/noDoubleEquals style/useTemplate style/useConst style/useExponentiationOperator";
    let lint = format!("biome lint --only={}", rules.replace(' ', " --only="));
    assert_same_fixes(
        &SCRIPTS,
        &format!("{lint} --reporter=rdjson"),
        &format!("{lint} --write --unsafe"),
    );
    let repo = Sandbox::new();
    for format in ["rdjson", "sarif"] {
        let report = repo.sh(&format!("biome lint --reporter={format} missing.js")).stdout;
        repo.crit_with_input("import -", report).fails_with("the tool failed");
    }
}

#[test]
#[ignore = "needs Semgrep"]
fn semgrep_is_matched() {
    let scan = "semgrep scan --quiet --metrics off --disable-version-check --config ../rules.yml";
    assert_same_fixes(
        &MODULES,
        &format!("{scan} --sarif --autofix --dryrun"),
        &format!("{scan} --autofix"),
    );
    let without_rules = Sandbox::new();
    let report = without_rules.sh(&format!("{scan} --sarif")).stdout;
    without_rules.crit_with_input("import -", report).fails_with("the tool failed");
}
