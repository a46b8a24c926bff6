//! The crate's modules, and the file that each of their paths leads to.

use std::collections::BTreeMap;

use syn::Item;

use super::module::{Module, Path, is_for_tests, joined};

/// Gives the text of a file under `src/`, if there is one.
type ReadFile<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Keyed by paths that start with `crate`. The binary counts as `crate::main`.
pub struct Modules(pub BTreeMap<Path, Module>);

/// One file's use of an item that another file defines.
pub struct Import<'a> {
    pub from: &'a str,
    pub to: &'a str,
    pub item: String,
}

impl Modules {
    pub fn read(read_file: ReadFile) -> Self {
        let mut modules = Self(BTreeMap::new());
        modules.add_file(vec!["crate".into()], "lib", read_file);
        modules.add_file(vec!["crate".into(), "main".into()], "main", read_file);
        modules
    }

    fn add_file(&mut self, path: Path, stem: &str, read_file: ReadFile) {
        let (source, file) = [format!("{stem}.rs"), format!("{stem}/mod.rs")]
            .into_iter()
            .find_map(|file| Some((read_file(&file)?, file)))
            .unwrap_or_else(|| panic!("the module {stem} has no file"));
        let syntax = syn::parse_file(&source).unwrap_or_else(|cause| panic!("{file}: {cause}"));
        self.add_items(path, &file, &syntax.items, read_file);
    }

    fn add_items(&mut self, path: Path, file: &str, items: &[Item], read_file: ReadFile) {
        let mut module = Module { file: file.to_owned(), ..Module::default() };
        for item in items.iter().filter(|item| !is_for_tests(item)) {
            let Item::Mod(child) = item else {
                module.add(item);
                continue;
            };
            let child_path = joined(&path, &child.ident);
            match &child.content {
                Some((_, items)) => self.add_items(child_path, file, items, read_file),
                None => self.add_file(child_path.clone(), &child_path[1..].join("/"), read_file),
            }
        }
        self.0.insert(path, module);
    }

    pub fn imports(&self) -> Vec<Import<'_>> {
        let mut imports = Vec::new();
        for (scope, module) in &self.0 {
            for written in &module.used {
                let path = self.resolve(scope, written);
                let owner = (1..=path.len()).rev().find(|end| self.0.contains_key(&path[..*end]));
                // Naming a module is no import: the paths that go through it are.
                if let Some(end) = owner
                    && end < path.len()
                    && self.0[&path[..end]].file != module.file
                {
                    let to = &self.0[&path[..end]].file;
                    imports.push(Import { from: &module.file, to, item: path[end].clone() });
                }
            }
        }
        imports
    }

    /// The full path of the definition, in this crate or another.
    pub fn resolve(&self, scope: &[String], written: &[String]) -> Path {
        self.follow(scope, written, &[])
    }

    /// `pending` has the names that are being looked up, so that none is explained by itself.
    fn follow(&self, scope: &[String], written: &[String], pending: &[Path]) -> Path {
        let mut path = scope.to_vec();
        for (index, name) in written.iter().enumerate() {
            let (is_first, is_last) = (index == 0, index + 1 == written.len());
            let here = joined(&path, name);
            path = match name.as_str() {
                "crate" | "git_crit" => vec!["crate".into()],
                "self" => path,
                "super" => path[..path.len() - 1].to_vec(),
                // A function can share its module's name, but only at the end of a path.
                _ if !is_last && self.0.contains_key(&here) => here,
                _ => match self.look_up(&path, name, pending) {
                    // Another crate's item belongs to the module that re-exports it.
                    Some(found) if is_first || found[0] == "crate" => found,
                    None if is_first => return written.to_vec(),
                    _ => here,
                },
            };
        }
        path
    }

    fn look_up(&self, scope: &[String], name: &String, pending: &[Path]) -> Option<Path> {
        let (module, here) = (self.0.get(scope)?, joined(scope, name));
        if module.types.contains(name) || module.values.contains(name) {
            return Some(here);
        }
        if pending.contains(&here) {
            return None;
        }
        let pending = [pending, std::slice::from_ref(&here)].concat();
        if let Some(target) = module.aliases.get(name) {
            return Some(self.follow(scope, target, &pending));
        }
        if self.0.contains_key(&here) {
            return Some(here);
        }
        let mut sources = module.globs.iter().map(|glob| self.follow(scope, glob, &pending));
        sources.find_map(|source| self.look_up(&source, name, &pending))
    }
}
