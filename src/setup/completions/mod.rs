//! Completion of `git crit` in bash, zsh and fish.

mod scripts;

use std::path::{Path, PathBuf};

use clap::ValueEnum;

pub use self::scripts::Shell;
use super::block;
use super::machine::Machine;
use super::plan::{self, InstallPlan};
use crate::error::{Code, Result};

/// The function that git's own wrapper for zsh looks for.
const ZSH_FORWARD: &str = "_git_crit";

impl Shell {
    fn name(self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Zsh => "zsh",
            Self::Fish => "fish",
        }
    }

    fn file(self, machine: &Machine, prefix: Option<&Path>) -> Result<PathBuf> {
        let share = || prefix.map_or_else(|| machine.data(), |prefix| Ok(prefix.join("share")));
        Ok(match self {
            Self::Bash => {
                let own = machine.folder("BASH_COMPLETION_USER_DIR");
                let own = if prefix.is_none() { own } else { None };
                own.unwrap_or(share()?.join("bash-completion")).join("completions/git-crit")
            }
            Self::Zsh => share()?.join("zsh/site-functions/_git-crit"),
            Self::Fish => fish_file(machine, prefix, "completions")?,
        })
    }
}

/// With no shell named: those on the PATH, or under a prefix all three.
pub fn install(
    definition: &clap::Command,
    machine: &Machine,
    named: &[Shell],
    prefix: Option<&Path>,
) -> Result<InstallPlan> {
    let is_there = |shell: &Shell| {
        !named.is_empty() || prefix.is_some() || machine.folder_with(shell.name()).is_some()
    };
    let mut plan = InstallPlan::default();
    for shell in named_or_all(named).filter(is_there) {
        let (file, script) = (shell.file(machine, prefix)?, scripts::script(definition, shell));
        plan.set(&file, Some(script.into_bytes()), &format!("for {}", shell.name()))?;
        if shell == Shell::Zsh {
            let forward = include_str!("forward.zsh");
            plan.set(&file.with_file_name(ZSH_FORWARD), Some(forward.into()), "for git's wrapper")?;
            if prefix.is_none() {
                load_in_zsh(&mut plan, machine, &file, !named.is_empty())?;
            }
        } else if shell == Shell::Fish {
            let forward = include_str!("forward.fish");
            plan.set(&fish_file(machine, prefix, "conf.d")?, Some(forward.into()), "loads it")?;
        }
    }
    if plan.changes.is_empty() {
        return Err(Code::Usage.error(
            "none of bash, zsh and fish is on the PATH",
            "name the shell, as in `git crit install completions bash`",
        ));
    }
    if prefix.is_none() {
        plan.notes
            .push("`git crit <TAB>` works in each new shell in which `git <TAB>` does.".into());
    }
    Ok(plan)
}

pub fn uninstall(machine: &Machine, named: &[Shell], prefix: Option<&Path>) -> Result<InstallPlan> {
    let mut plan = InstallPlan::default();
    for shell in named_or_all(named) {
        let file = shell.file(machine, prefix)?;
        plan.set(&file, None, &format!("for {}", shell.name()))?;
        if shell == Shell::Zsh {
            plan.set(&file.with_file_name(ZSH_FORWARD), None, "for git's wrapper")?;
            if prefix.is_none() {
                unload_in_zsh(&mut plan, machine)?;
            }
        } else if shell == Shell::Fish {
            plan.set(&fish_file(machine, prefix, "conf.d")?, None, "loaded it")?;
        }
    }
    Ok(plan)
}

fn named_or_all(named: &[Shell]) -> impl Iterator<Item = Shell> {
    let all = Shell::value_variants().iter().copied();
    all.filter(|shell| named.is_empty() || named.contains(shell))
}

/// `kind` is the folder's name in the user's own settings.
fn fish_file(machine: &Machine, prefix: Option<&Path>, kind: &str) -> Result<PathBuf> {
    let folder = match prefix {
        Some(prefix) => prefix.join(format!("share/fish/vendor_{}.d", kind.trim_end_matches(".d"))),
        None => machine.config()?.join("fish").join(kind),
    };
    Ok(folder.join("git-crit.fish"))
}

fn zshrc(machine: &Machine) -> Result<PathBuf> {
    Ok(machine.folder_or("ZDOTDIR", "")?.join(".zshrc"))
}

/// zsh searches no folder of the user's own. These lines work before or after `compinit`.
fn load_in_zsh(
    plan: &mut InstallPlan,
    machine: &Machine,
    file: &Path,
    is_named: bool,
) -> Result<()> {
    let path = zshrc(machine)?;
    // Someone who has no .zshrc and did not ask for zsh does not use it.
    let Some(script) = plan::read(&path)?.or(is_named.then(Vec::new)) else { return Ok(()) };
    let folder = file.parent().unwrap_or(file);
    let quoted = |path: &Path| shell_words::quote(&path.to_string_lossy()).into_owned();
    let in_home = folder.strip_prefix(machine.home()?);
    let folder = in_home.map_or_else(|_| quoted(folder), |rest| format!("~/{}", quoted(rest)));
    let lines = format!("fpath+=({folder})\nautoload -Uz _git-crit {ZSH_FORWARD}\n");
    plan.set(&path, Some(block::put(&path, &script, &lines, script.len())?), "loads it")
}

fn unload_in_zsh(plan: &mut InstallPlan, machine: &Machine) -> Result<()> {
    let path = zshrc(machine)?;
    if let Some(script) = plan::read(&path)?.filter(|script| block::is_in(script)) {
        plan.set(&path, Some(block::take_out(&path, &script)?), "no longer loads it")?;
    }
    Ok(())
}
