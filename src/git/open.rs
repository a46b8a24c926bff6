//! Opens a repository with the settings that git sees. gix reads them without starting a process,
//! so git is asked only where the two may differ.

use std::path::Path;

use bstr::{BString, ByteSlice};
use gix::open::Options;

use super::environment::{has_command_line_settings, has_usual_system_file};
use super::program::Git;
use crate::error::{Code, Error, Result};
use crate::text::lossy;

/// A snapshot is never checked out, so an irreversible conversion is no reason to refuse it.
const OUR_SETTINGS: [&str; 1] = ["core.safecrlf=false"];

/// These say what and where a repository is. Given as overrides, they would reach its other worktrees.
const LAYOUT_KEYS: [&str; 4] =
    ["core.bare=", "core.worktree=", "core.repositoryformatversion=", "extensions."];

/// The repository that git itself would use from this folder, `GIT_DIR` and all.
pub fn discover(folder: &Path) -> Result<gix::Repository> {
    let open = |options| {
        // Git does not mind a ceiling that lies above some other folder.
        let search = gix::discover::upwards::Options {
            match_ceiling_dir_or_error: false,
            ..Default::default()
        };
        gix::discover_with_environment_overrides_opts(folder, search, options)
    };
    with_gits_settings(folder, open, |arguments| Git::as_the_user(folder, &[], arguments))
}

/// The repository around this folder, whatever the environment says.
pub fn around(folder: &Path) -> Result<gix::Repository> {
    let open = |options: Options| options.discover(folder);
    with_gits_settings(folder, open, |arguments| Git::at(folder, &[], arguments))
}

fn with_gits_settings(
    folder: &Path,
    open: impl Fn(Options) -> gix::Result<gix::Repository>,
    git: impl Fn(&[&str]) -> Git,
) -> Result<gix::Repository> {
    let options = || Options::default().config_overrides(OUR_SETTINGS).bail_if_untrusted(true);
    // gix knows nothing of `git -c`, and judges conditions without reftables or the shell's symlinks.
    if !has_command_line_settings()
        && has_usual_system_file()
        && let Ok(repo) = open(options())
        && repo.config_snapshot().plumbing().sections_by_name("includeIf").is_none()
    {
        return Ok(repo);
    }
    let explain = |cause: String| explain_failure(folder, git(&["rev-parse"]), cause);
    let listing = git(&["config", "--list", "-z", "--show-scope"]).output()?;
    if !listing.status.success() {
        return Err(explain(lossy(&listing.stderr)));
    }
    let fields = Vec::from_iter(listing.stdout.split_str("\0"));
    let (settings, _) = fields.as_chunks::<2>();
    let mut options = options();
    // Git reads no setting of a repository that is another user's, unless `safe.directory` has it.
    if settings.iter().any(|[scope, _]| *scope == b"local") {
        options = options.with_enforced_trust(gix::sec::Trust::Full);
    }
    let mut permissions = gix::open::Permissions::default();
    permissions.config = gix::open::permissions::Config::isolated();
    let overrides = settings.iter().filter_map(|[_, setting]| as_override(setting));
    open(options.permissions(permissions).cli_overrides(overrides))
        .map_err(|cause| explain(format!("{cause:#}")))
}

/// From git's key, newline and value to gix's `key=value`, which cannot spell a key that has a `=`.
fn as_override(setting: &[u8]) -> Option<BString> {
    let (key, value) = setting.split_once_str("\n").unwrap_or((setting, b"true"));
    let spelled = BString::from([key, b"=", value].concat());
    if key.contains(&b'=') || LAYOUT_KEYS.iter().any(|start| spelled.starts_with_str(start)) {
        return None;
    }
    Some(spelled)
}

/// Git's own words for why it cannot work here are the ones that users can search for.
fn explain_failure(folder: &Path, rev_parse: Git, cause: String) -> Error {
    let said = rev_parse.output().map(|output| lossy(&output.stderr)).unwrap_or_default();
    if said.contains("not a git repository") {
        return Code::NotARepository.error(
            format!("{} is not in a git repository", folder.display()),
            "change to the repository that you want to review, or create one with `git init`",
        );
    }
    let reason = if said.is_empty() { cause } else { said };
    Code::UnsupportedRepository.error(
        format!("cannot open the repository: {}", reason.trim().trim_start_matches("fatal: ")),
        "see whether `git status` works here",
    )
}
