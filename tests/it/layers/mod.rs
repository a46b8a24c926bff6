//! The layers that docs/architecture.md describes, checked against the real imports.

mod circles;
mod imports;
mod module;
mod samples;

use std::collections::{BTreeMap, BTreeSet};

use circles::circles;
use imports::{Import, Modules};

/// Lowest first.
const ROWS: [&[&str]; 13] = [
    &["limits", "progress", "error", "atomic_file"],
    &["cache"],
    &["text", "model"],
    &["git"],
    &["store"],
    &["workspace"],
    &["analysis"],
    &["ops"],
    &["document"],
    &["exchange", "agent", "setup"],
    &["tui", "mcp", "lsp"],
    &["cli"],
    &["main"],
];
/// These may also import from their own row.
const SIDEWAYS_IMPORTERS: [&str; 5] = ["text", "model", "exchange", "agent", "setup"];
const FRONT_ENDS: [&str; 4] = ["cli", "tui", "mcp", "lsp"];

fn project() -> Modules {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    Modules::read(&|file| std::fs::read_to_string(folder.join(file)).ok())
}

fn layer(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

fn row(file: &str) -> Option<usize> {
    ROWS.iter().position(|layers| layers.contains(&layer(file)))
}

#[track_caller]
fn assert_none(breaches: BTreeSet<String>) {
    assert!(breaches.is_empty(), "\n{}\n", Vec::from_iter(breaches).join("\n"));
}

fn misdirected_imports(modules: &Modules) -> BTreeSet<String> {
    let mut breaches = BTreeSet::new();
    for (path, module) in &modules.0 {
        if path.len() == 2 && row(&module.file).is_none() {
            breaches.insert(format!("{} is in no row", path[1]));
        }
    }
    for Import { from, to, item } in modules.imports() {
        let is_downwards = matches!((row(from), row(to)), (Some(from), Some(to)) if to < from);
        let is_allowed_sideways = row(from) == row(to) && SIDEWAYS_IMPORTERS.contains(&layer(from));
        if layer(from) != layer(to) && !is_downwards && !is_allowed_sideways {
            breaches.insert(format!("{from} imports {item} from {to}"));
        }
    }
    breaches
}

fn may_name(file: &str, path: &[&str]) -> bool {
    let may_use_the_terminal_and_environment = FRONT_ENDS.contains(&layer(file))
        || ["main.rs", "git/trace.rs", "git/environment.rs"].contains(&file);
    match path {
        ["gix", ..] => ["git", "model", "text"].contains(&layer(file)),
        ["std", "fs" | "process", ..] => !["model", "text"].contains(&layer(file)),
        ["print!" | "println!" | "eprint!" | "eprintln!" | "dbg!"]
        | ["std", "io", "stdout" | "stderr" | "stdin"]
        | ["std", "env", "var" | "var_os" | "vars" | "vars_os"] => {
            may_use_the_terminal_and_environment
        }
        _ => true,
    }
}

fn misplaced_access(modules: &Modules) -> BTreeSet<String> {
    let mut breaches = BTreeSet::new();
    for Import { from, to, item } in modules.imports() {
        if FRONT_ENDS.contains(&layer(from)) && ["git", "store"].contains(&layer(to)) {
            breaches.insert(format!("{from} imports {item} from {to}"));
        }
    }
    for (scope, module) in &modules.0 {
        for written in module.used.union(&module.reexported) {
            let path = modules.resolve(scope, written);
            if !may_name(&module.file, &Vec::from_iter(path.iter().map(String::as_str))) {
                breaches.insert(format!("{} names {}", module.file, path.join("::")));
            }
        }
        // A field lends its type's methods without any import.
        for field in ["repo", "store"] {
            if FRONT_ENDS.contains(&layer(&module.file)) && module.accessed_fields.contains(field) {
                breaches.insert(format!("{} reaches into .{field}", module.file));
            }
        }
        if module.starts_git && layer(&module.file) != "git" {
            breaches.insert(format!("{} starts git", module.file));
        }
    }
    breaches
}

#[test]
fn imports_point_only_downwards() {
    assert_none(misdirected_imports(&project()));
}

#[test]
fn imports_form_no_circle() {
    assert_none(circles(&project().imports()));
}

#[test]
fn only_the_layers_meant_for_it_reach_git_and_the_system() {
    assert_none(misplaced_access(&project()));
}

#[test]
fn no_type_has_its_methods_in_more_than_five_files() {
    let modules = project();
    let mut files = BTreeMap::<_, BTreeSet<_>>::new();
    for (scope, module) in &modules.0 {
        for target in &module.inherent_impls {
            let name = modules.resolve(scope, target).join("::");
            files.entry(name).or_default().insert(&module.file);
        }
    }
    files.retain(|_, files| files.len() > 5);
    assert_none(files.iter().map(|(name, files)| format!("{name}: {files:?}")).collect());
}

#[test]
fn no_two_types_share_a_name() {
    let modules = project();
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for module in modules.0.values() {
        for name in &module.types {
            files.entry(name).or_default().push(&module.file);
        }
    }
    files.retain(|_, files| files.len() > 1);
    assert_none(files.iter().map(|(name, files)| format!("{name}: {files:?}")).collect());
}
