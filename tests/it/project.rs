//! What the README promises.

use std::path::Path;

use crate::sandbox::Sandbox;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Each command of the README's `console` blocks, with the output printed under it.
fn transcript() -> Vec<(String, String)> {
    let readme = std::fs::read_to_string(root().join("README.md")).unwrap();
    let blocks = readme.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let mut steps: Vec<(String, String)> = Vec::new();
    for line in blocks.flat_map(str::lines).filter(|line| !line.is_empty()) {
        match line.strip_prefix("$ ") {
            Some(command) => steps.push((command.to_owned(), String::new())),
            None => steps.last_mut().unwrap().1 += &format!("{line}\n"),
        }
    }
    steps
}

#[test]
fn the_readmes_example_works_as_printed() {
    let mut shell = Sandbox::without_repo();
    let steps = transcript();
    assert!(steps.iter().filter(|(command, _)| command.contains("git push")).count() >= 2);
    for (command, printed) in steps {
        let ran = shell.sh(&format!("set +e; {{\n{command}\n}} 2>&1; pwd >&2"));
        shell.dir = ran.stderr.trim_end().into();
        let shown: String = ran
            .stdout
            .lines()
            .filter(|line| !line.is_empty())
            .map(|line| format!("{line}\n"))
            .collect();
        assert_eq!(without_ids_and_times(&shown), without_ids_and_times(&printed), "$ {command}");
    }
}

/// Commit ids, dates and times differ from run to run.
fn without_ids_and_times(text: &str) -> String {
    let is_id = |word: &str| word.len() == 7 && word.chars().all(|c| c.is_ascii_hexdigit());
    let is_time = |word: &str| {
        matches!(word.as_bytes(), [_, _, b':', _, _] | [b'2', _, _, _, b'-', _, _, b'-', _, _])
    };
    let pieces = text.split_inclusive([' ', '(', ')', '\n']);
    pieces
        .filter(|piece| {
            ![is_id, is_time].iter().any(|varies| varies(piece.trim_end_matches([' ', ')', '\n'])))
        })
        .collect()
}
