//! Where a hook that cannot take our lines is kept.
//!
//! Hooks look at their own name, at the files beside them and at the folders above. So the hook keeps
//! its name, in a folder next to the hooks folder that has links to its old neighbours.

use std::path::{Path, PathBuf};

use crate::error::{Code, Result};
use crate::setup::plan::{FileAction, InstallPlan, names_in};

const FOLDER: &str = "hooks-before-crit";

pub struct Aside {
    folder: PathBuf,
    hook: PathBuf,
}

impl Aside {
    pub fn beside(hook: &Path) -> Self {
        let folder = hook.parent().unwrap_or(hook).with_file_name(FOLDER);
        Self { hook: folder.join("pre-push"), folder }
    }

    pub fn is_there(&self) -> bool {
        self.hook.symlink_metadata().is_ok()
    }

    /// The lines that run it. Like git, they pass over a hook that is not executable.
    pub fn call(&self) -> String {
        format!(
            "earlier_hook=$(dirname \"$0\")/../{FOLDER}/pre-push\n\
             [ ! -x \"$earlier_hook\" ] || exec \"$earlier_hook\" \"$@\"\n"
        )
    }

    pub fn take(&self, plan: &mut InstallPlan, hook: &Path) -> Result<()> {
        if self.is_there() {
            let (hook, folder) = (hook.display(), self.folder.display());
            return Err(Code::Conflict.error(
                format!(
                    "{hook} has replaced git crit's hook, and an earlier one is still in {folder}"
                ),
                "delete the one that you no longer need, then run the command again",
            ));
        }
        plan.rename(hook, &self.hook);
        let hooks = hook.parent().unwrap_or(hook);
        let back = Path::new("..").join(hooks.file_name().unwrap_or_default());
        for name in names_in(hooks)? {
            let is_needed = name != "pre-push"
                && hooks.join(&name) != hook
                && !name.as_encoded_bytes().ends_with(b".sample");
            if is_needed && self.folder.join(&name).symlink_metadata().is_err() {
                plan.link(&self.folder.join(&name), &back.join(&name));
            }
        }
        plan.report(&self.hook, FileAction::Moved, "your own hook, which runs after the gate");
        Ok(())
    }

    pub fn put_back(&self, plan: &mut InstallPlan, hook: &Path) -> Result<()> {
        plan.rename(&self.hook, hook);
        for path in names_in(&self.folder)?.into_iter().map(|name| self.folder.join(name)) {
            if path != self.hook && path.is_symlink() {
                plan.remove(&path);
            }
        }
        plan.prune(&self.hook, self.folder.parent().unwrap_or(&self.folder));
        plan.report(hook, FileAction::Moved, "your own hook, back in its place");
        Ok(())
    }
}
