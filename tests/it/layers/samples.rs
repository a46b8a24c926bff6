//! Small crates with known faults, to show that the checks can fail.

use std::collections::BTreeMap;

use super::{Modules, circles, misdirected_imports, misplaced_access};

fn sample(files: &[(&str, &str)]) -> Modules {
    let files = BTreeMap::from_iter([("main.rs", "")].iter().chain(files).copied());
    Modules::read(&|file| files.get(file).map(|source| source.to_string()))
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    for source in [
        "use crate::{ops::{Plan as Renamed}};",
        "use super::ops::*; fn f(_: Plan) {}",
        "use crate::ops::{self as above}; fn f() { above::Plan::new(); }",
        "fn f() { json!({ \"key\": [crate::ops::Plan::new()] }); }",
        "#[command(about = crate::ops::Plan::ABOUT)] struct Repo;",
        "#[cfg(test)] mod tests {} mod inner { use super::super::ops::Plan; }",
    ] {
        let found = misdirected_imports(&sample(&[
            ("lib.rs", "mod git; mod ops; mod stray;"),
            ("stray.rs", "#[cfg(test)] use crate::ops::Plan;"),
            ("git.rs", source),
            ("ops/mod.rs", "mod plan; pub use self::plan::Plan;"),
            ("ops/plan.rs", "pub struct Plan;"),
        ]));
        assert_eq!(
            Vec::from_iter(found.iter().filter(|breach| !breach.contains('*'))),
            ["git.rs imports Plan from ops/plan.rs", "stray is in no row"],
            "{source}"
        );
    }
}

#[test]
fn circles_are_found_through_reexports_and_between_folders() {
    let modules = sample(&[
        ("lib.rs", "mod model; mod text;"),
        ("model/mod.rs", "mod a; mod b; mod c; pub use a::A; pub use {b::B as Renamed, c::*};"),
        ("model/a.rs", "pub struct A(super::Renamed);"),
        ("model/b.rs", "pub struct B(crate::model::A, crate::text::Line);"),
        ("model/c.rs", "pub struct C;"),
        ("text.rs", "pub struct Line(crate::model::C);"),
    ]);
    assert_eq!(
        Vec::from_iter(circles(&modules.imports())),
        [
            "model/ -[Line]-> text.rs -[C]-> model/",
            "model/a.rs -[B]-> model/b.rs -[A]-> model/a.rs"
        ]
    );
}

#[test]
fn access_from_the_wrong_layer_is_found() {
    let modules = sample(&[
        ("lib.rs", "mod cli; mod git; mod ops; mod text;"),
        ("cli.rs", "fn f(_: crate::ops::Repo) { println!(\"{}\", it.store.len()); }"),
        ("git.rs", "pub struct Repo(gix::Repository);"),
        ("ops.rs", "pub use {crate::git::Repo, gix::Id}; fn f() { dbg!(Command::new(\"git\")); }"),
        ("text.rs", "use std::{env, fs}; fn f() { env::var_os(\"HOME\"); }"),
    ]);
    let expected = [
        "cli.rs imports Repo from git.rs",
        "cli.rs reaches into .store",
        "ops.rs names dbg!",
        "ops.rs names gix::Id",
        "ops.rs starts git",
        "text.rs names std::env::var_os",
        "text.rs names std::fs",
    ];
    assert_eq!(Vec::from_iter(misplaced_access(&modules)), expected);
}
