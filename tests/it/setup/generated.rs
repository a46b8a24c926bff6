//! Man pages and completions.

use std::collections::BTreeMap;
use std::path::Path;

use super::contents;
use crate::sandbox::{BINARY, Sandbox};

fn files_in(folder: &Path) -> BTreeMap<String, String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().map(Result::unwrap);
    let read = |entry: std::fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), std::fs::read_to_string(entry.path()).unwrap())
    };
    entries.map(read).collect()
}

#[test]
fn the_committed_files_are_current() {
    let sandbox = Sandbox::without_repo();
    sandbox.crit("install man --prefix .");
    sandbox.crit("install completions --prefix .");
    let completions = [
        ("git-crit.bash", "bash-completion/completions/git-crit"),
        ("_git-crit", "zsh/site-functions/_git-crit"),
        ("_git_crit", "zsh/site-functions/_git_crit"),
        ("git-crit.conf.fish", "fish/vendor_conf.d/git-crit.fish"),
        ("git-crit.fish", "fish/vendor_completions.d/git-crit.fish"),
    ]
    .map(|(name, path)| (name.to_owned(), sandbox.read(format!("share/{path}"))));
    let pages = files_in(&sandbox.dir.join("share/man/man1"));
    for (name, fresh) in [("man", pages), ("completions", completions.into())] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
        if std::env::var_os("REGENERATE").is_some() {
            let _ = std::fs::remove_dir_all(&folder);
            std::fs::create_dir(&folder).unwrap();
            fresh.iter().for_each(|(name, text)| std::fs::write(folder.join(name), text).unwrap());
        }
        assert!(
            files_in(&folder) == fresh,
            "{name}/ is stale: run `REGENERATE=1 cargo test --test it generated`"
        );
    }
}

#[test]
fn every_command_and_option_is_in_the_manual() {
    let sandbox = Sandbox::without_repo();
    sandbox.crit("install man --prefix .");
    let page = |name: &str| sandbox.read(format!("share/man/man1/{name}.1")).replace("\\-", "-");
    let overview = page("git-crit");
    for command in git_crit::cli::definition().get_subcommands() {
        let name = command.get_name();
        assert!(overview.contains(&format!("\\fB{name}\\fR")), "{name}");
        let text = page(&format!("git-crit-{name}"));
        assert!(text.split(".SH EXAMPLES").nth(1).unwrap().contains("git crit "), "{name}");
        let options = command.get_arguments().filter(|argument| !argument.is_hide_set());
        for long in options.filter_map(|argument| argument.get_long()) {
            assert!(text.contains(&format!("\\fB--{long}\\fR")), "{name} --{long}");
        }
    }
}

#[test]
fn the_manual_goes_beside_a_program_in_bin() {
    let sandbox = Sandbox::without_repo();
    sandbox.sh(&format!("mkdir -p tools/bin; ln -s '{BINARY}' tools/bin")).ok();
    let sandbox = sandbox.env("PATH", sandbox.dir.join("tools/bin").to_str().unwrap());
    let installed = sandbox.crit("install man");
    assert!(installed.stdout.starts_with("created   tools/share/man/man1  ("), "{installed:?}");
    assert!(!installed.stderr.contains("MANPATH"));
    assert!(sandbox.env("MANPATH", "/elsewhere").crit("install man").stderr.contains("MANPATH"));
}

#[test]
fn pages_of_an_older_version_go_and_other_pages_stay() {
    let sandbox = Sandbox::without_repo();
    assert!(sandbox.crit("install man").stderr.contains("export MANPATH="));
    let pages = sandbox.at("../.local/share/man/man1");
    pages.write("git-crit-retired.1", pages.read("git-crit-list.1"));
    pages.write("git-critic.1", "someone else's");
    sandbox.crit("install man");
    assert!(!pages.dir.join("git-crit-retired.1").exists());
    sandbox.crit("uninstall man");
    assert_eq!(files_in(&pages.dir).into_keys().collect::<Vec<_>>(), ["git-critic.1"]);
}

#[test]
fn completions_are_repeatable_and_reversible() {
    let sandbox = Sandbox::without_repo();
    sandbox.write("../.zshrc", "compinit\n");
    sandbox.crit("install completions bash zsh fish");
    assert!(sandbox.read("../.zshrc").contains("fpath+=(~/.local/share/zsh/site-functions)\n"));
    let installed = contents(&sandbox.home());
    assert!(sandbox.crit("install completions bash zsh fish").stderr.contains("already"));
    assert_eq!(contents(&sandbox.home()), installed);
    sandbox.crit("uninstall completions");
    assert_eq!(sandbox.read("../.zshrc"), "compinit\n");
    assert_eq!(sandbox.sh("find .. -name '*git?crit*'").ok().stdout, "");
}

#[test]
fn only_the_shells_that_are_there_are_set_up() {
    let sandbox = Sandbox::without_repo();
    let sandbox = sandbox.env("PATH", sandbox.dir.to_str().unwrap());
    sandbox.try_crit("install completions").fails_with("none of bash, zsh and fish");
    sandbox.write("zsh", "");
    assert_eq!(sandbox.json("install completions")["changes"].as_array().unwrap().len(), 2);
    assert!(!sandbox.home().join(".zshrc").exists());
    sandbox.env("HOME", "").try_crit("install completions").fails_with("HOME");
}
