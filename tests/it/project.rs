//! What the README and the help promise.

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

#[test]
fn the_help_lists_every_command_and_each_has_an_example() {
    let (definition, help) =
        (git_crit::cli::definition(), Sandbox::without_repo().crit("-h").stdout);
    definition.clone().debug_assert();
    for command in definition.get_subcommands() {
        let name = command.get_name();
        assert!(help.contains(&format!("\n  {name} ")), "{name} is in no group");
        let example = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(example.contains(&format!("git crit {name}")), "{name} has no example");
    }
}
