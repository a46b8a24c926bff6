//! What the README promises, and the layers that docs/architecture.md describes.

use std::path::{Path, PathBuf};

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

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|e| e == "rs"))
        .collect()
}

#[test]
fn imports_point_only_downwards() {
    let (printing, environment) =
        (["println!", "io::stdout", "io::stderr", "io::stdin"], ["env::var"]);
    let front_ends = ["crate::cli", "crate::mcp", "crate::tui", "crate::lsp"];
    let operations = ["crate::review", "crate::exchange", "crate::setup"];
    let below = ["crate::git", "crate::store", "gix::", ".repo.", ".store."];
    let io = ["std::fs", "std::process", "crate::git", "crate::store"];
    let rules: [(&[&str], Vec<&str>); 6] = [
        (&["cli"], below.to_vec()),
        (&["mcp", "tui", "lsp"], [&front_ends[..], &below].concat()),
        (
            &["review", "exchange", "setup"],
            [&front_ends[..], &printing, &environment, &["gix::"]].concat(),
        ),
        (&["store"], [&front_ends[..], &operations, &printing, &environment, &["gix::"]].concat()),
        (&["git"], [&front_ends[..], &operations, &printing, &["crate::store"]].concat()),
        (&["model", "text"], [&front_ends[..], &operations, &printing, &environment, &io].concat()),
    ];
    let mut breaches = Vec::new();
    for (layers, forbidden) in rules {
        for layer in layers {
            for file in sources(&root().join("src").join(layer)) {
                let source = std::fs::read_to_string(&file).unwrap();
                let code: String = source
                    .split("#[cfg(test)]")
                    .next()
                    .unwrap()
                    .lines()
                    .filter(|line| !line.trim().starts_with("//"))
                    .collect();
                let used = forbidden
                    .iter()
                    .filter(|name| **name != format!("crate::{layer}") && code.contains(**name));
                breaches.extend(used.map(|name| format!("{} uses {name}", file.display())));
            }
        }
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}
