//! Man pages. `git crit --help` never reaches this program: git opens `man git-crit`.

mod pages;

use std::path::{Path, PathBuf};

use rustix::fs::Access;

use self::pages::Groups;
use super::machine::Machine;
use super::plan::{self, InstallPlan};
use crate::error::Result;

const WHAT: &str = "man page";

pub fn install(
    definition: clap::Command,
    groups: Groups<'_>,
    machine: &Machine,
    prefix: Option<&Path>,
) -> Result<InstallPlan> {
    let top = man_folder(machine, prefix)?;
    let folder = top.join("man1");
    let mut plan = InstallPlan::default();
    let pages = pages::all(definition, groups);
    for old in installed_pages(&folder)? {
        if !pages.iter().any(|(name, _)| old.ends_with(name)) {
            plan.set(&old, None, WHAT)?;
        }
    }
    for (name, page) in pages {
        plan.set(&folder.join(name), Some(page.into_bytes()), WHAT)?;
    }
    if prefix.is_none() {
        plan.notes.push(if is_searched(machine, &top) {
            "`git crit --help` opens the manual.".to_owned()
        } else {
            format!(
                "So that `git crit --help` finds the manual, add this to your shell's profile:\n  \
                 export MANPATH={}:$MANPATH",
                shell_words::quote(&top.to_string_lossy())
            )
        });
    }
    Ok(plan)
}

pub fn uninstall(machine: &Machine, prefix: Option<&Path>) -> Result<InstallPlan> {
    let folder = man_folder(machine, prefix)?.join("man1");
    let mut plan = InstallPlan::default();
    for page in installed_pages(&folder)? {
        plan.set(&page, None, WHAT)?;
    }
    Ok(plan)
}

/// man looks in `PREFIX/share/man` for each `PREFIX/bin` on the PATH.
fn man_folder(machine: &Machine, prefix: Option<&Path>) -> Result<PathBuf> {
    let may_write = |folder: &PathBuf| {
        let nearest = folder.ancestors().find(|folder| folder.exists());
        nearest.is_some_and(|folder| rustix::fs::access(folder, Access::WRITE_OK).is_ok())
    };
    let beside_program = || {
        let bin = machine.folder_with("git-crit").filter(|folder| folder.ends_with("bin"))?;
        Some(bin.with_file_name("share/man")).filter(may_write)
    };
    let chosen = prefix.map(|prefix| prefix.join("share/man")).or_else(beside_program);
    chosen.map_or_else(|| Ok(machine.data()?.join("man")), Ok)
}

fn is_searched(machine: &Machine, folder: &Path) -> bool {
    let manpath = machine.search_list("MANPATH");
    // A MANPATH replaces the search beside the PATH, unless it has an empty entry.
    let follows_path = manpath.is_empty() || manpath.contains(&PathBuf::new());
    let is_beside = |bin: &PathBuf| bin.with_file_name("share/man") == folder;
    manpath.iter().any(|entry| entry == folder)
        || (follows_path && machine.search_list("PATH").iter().any(is_beside))
}

/// Ours, whichever version wrote them.
fn installed_pages(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for name in plan::names_in(folder)? {
        let path = folder.join(&name);
        if name.as_encoded_bytes().starts_with(b"git-crit")
            && plan::read(&path)?.is_some_and(|page| page.starts_with(pages::SIGNATURE.as_bytes()))
        {
            found.push(path);
        }
    }
    Ok(found)
}
