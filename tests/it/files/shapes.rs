//! The whole loop in each kind of repository.

use super::*;
use crate::sandbox::numbered;

/// Commits the files that every shape starts with.
fn fill(repo: &Sandbox) {
    repo.write("first.txt", "first\n");
    repo.commit("first");
    for path in ["a.txt", "src/a.txt", "src/deep/b.txt", "far/away.txt", "both.txt"] {
        repo.write(path, format!("{path}\n{}", numbered(9)));
    }
    repo.write("far/.gitignore", "*.tmp\n");
    repo.commit("start");
}

fn initialised(options: &str) -> Sandbox {
    let repo = Sandbox::without_repo();
    repo.git(&format!("init -q {options}"));
    fill(&repo);
    repo
}

fn after(script: &str) -> Sandbox {
    let repo = initialised("");
    repo.sh(script).ok();
    repo
}

fn cloned(options: &str) -> Sandbox {
    let repo = after("git config uploadpack.allowFilter true");
    repo.git(&format!("clone -q {options} 'file://{}' ../other", repo.dir.display()));
    repo.at("../other")
}

fn in_conflict(command: &str) -> Sandbox {
    after(&format!(
        "git switch -qc side; echo side >both.txt; echo side >added.txt; git rm -q first.txt
        mkdir kind; echo side >kind/file; git add -A; git commit -qm side; git switch -q main
        echo main >both.txt; echo main >added.txt; echo main >first.txt; echo main >kind
        git add -A; git commit -qm main; git {command} || :; test -n \"$(git ls-files -u)\""
    ))
}

macro_rules! shapes {
    ($($name:ident: $make:expr,)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn runs_the_whole_loop() {
                whole_loop(&$make);
            }

            #[test]
            fn snapshots_equal_gits_trees() {
                random_trees::check(&$make, stringify!($name), 6);
            }

            #[test]
            #[ignore = "full size"]
            fn snapshots_equal_gits_trees_at_full_size() {
                (0..4).for_each(|run| random_trees::check(&$make, &format!("{} {run}", stringify!($name)), 20));
            }
        }
    )*};
}

shapes! {
    plain: initialised(""),
    reftable: initialised("--ref-format=reftable"),
    sha256: initialised("--object-format=sha256"),
    separate_git_dir: initialised("--separate-git-dir=../elsewhere.git"),
    linked_worktree: after("git worktree add -q -b work ../other").at("../other"),
    reftable_sha256_worktree: {
        let repo = initialised("--ref-format=reftable --object-format=sha256");
        repo.git("worktree add -q -b work ../other");
        repo.at("../other")
    },
    worktree_of_a_bare_clone:
        after("git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../other main").at("../other"),
    detached_head: after("git switch -q --detach"),
    sparse_checkout: after("git sparse-checkout set src"),
    sparse_patterns: after("git sparse-checkout set --no-cone '/*' '!/far/'"),
    sparse_index: after("git sparse-checkout set --sparse-index src"),
    split_index: after("git config splitIndex.maxPercentChange 100; git update-index --split-index"),
    many_files_settings: after("git config feature.manyFiles true; git config index.threads 2; git update-index --index-version 4"),
    shallow_clone: cloned("--depth=1"),
    blobless_clone: cloned("--filter=blob:none"),
    treeless_clone: cloned("--filter=tree:0"),
    alternates: after("git clone -q --shared . ../other").at("../other"),
    merge_with_conflicts: in_conflict("merge side"),
    rebase_with_conflicts: in_conflict("rebase side"),
    autocrlf: after("git config core.autocrlf true"),
    without_modes_or_symlinks: after("git config core.fileMode false; git config core.symlinks false"),
}

fn whole_loop(repo: &Sandbox) {
    let users_state = || {
        let script = "GIT_OPTIONAL_LOCKS=0 git status --porcelain; git log --all --format=%H
            cksum <\"$(git rev-parse --git-path index)\"";
        repo.sh(script).ok().stdout
    };
    repo.replace("src/a.txt", "line 4", "wrong");
    repo.write("src/new.txt", "new\n");
    let state = users_state();
    repo.crit("comment src/a.txt:5 -m 'Put it right.'");
    let listed = changes(repo);
    assert!(listed.contains("src/a.txt modified, src/new.txt added"), "{listed}");
    assert!(!listed.contains("far/"), "{listed}");
    assert!(repo.crit("diff").stdout.contains("+wrong"));
    repo.crit("mark --all");
    assert_eq!(users_state(), state);

    repo.replace("src/a.txt", "wrong", "right");
    repo.agent().crit("handle R1 -m Done.");
    for command in ["diff R1", "diff R1 --all", "diff-since-review"] {
        let patch = repo.at("src").crit(command).stdout;
        assert!(patch.contains("\n-wrong\n+right\n"), "{command}: {patch}");
        assert_eq!(patch.matches("diff --git").count(), 1, "{command}: {patch}");
    }
    assert_eq!(repo.try_crit("gate").code, 1);
    repo.crit("resolve R1");
    repo.commit("fix");
    repo.crit("gate");
    repo.git("gc -q --prune=now");
    assert!(repo.crit("diff R1 --all").stdout.contains("+right"));
    assert_fsck_is_clean(repo);
}

#[test]
fn the_loop_works_before_the_first_commit() {
    let repo = Sandbox::new();
    repo.write("a.txt", "wrong\n");
    assert_eq!(changes(&repo), "a.txt added");
    repo.crit("comment a.txt:1 -m Fix.");
    assert_same_tree(&repo, &repo.last_snapshot(), "");
    repo.write("a.txt", "right\n");
    repo.crit("handle R1 -m Done.");
    assert!(repo.crit("diff R1").stdout.contains("-wrong\n+right\n"));
}

#[test]
fn git_dir_and_git_work_tree_are_followed() {
    let repo = after("mv .git ../apart.git");
    let git_dir = repo.home().join("apart.git");
    whole_loop(
        &repo
            .env("GIT_DIR", git_dir.to_str().unwrap())
            .env("GIT_WORK_TREE", repo.dir.to_str().unwrap()),
    );
}

#[test]
fn a_bare_repository_lists_threads_and_says_where_to_comment() {
    let repo = after(
        "git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../other main",
    );
    repo.at("../other").crit("comment a.txt:2 -m Fix.");
    assert_eq!(repo.at("../bare.git").labels(""), "R1");
    repo.git("clone -q --bare . ../lone.git");
    repo.at("../lone.git").try_crit("comment a.txt:2 -m Fix.").fails_with("working tree");
}

#[test]
fn an_unknown_extension_is_refused_by_name() {
    let repo =
        after("git config core.repositoryFormatVersion 1; git config extensions.timeTravel true");
    for command in ["status", "list", "comment a.txt:1 -m Fix.", "gate"] {
        repo.try_crit(command).fails_with("extensions.timeTravel");
    }
    assert!(!repo.dir.join(".git/refs/crit").exists());
}

#[test]
fn a_file_edited_outside_a_sparse_checkout_is_seen() {
    for options in ["--no-sparse-index", "--sparse-index"] {
        let repo = after(&format!("git sparse-checkout set {options} src"));
        repo.write("far/away.txt", "edited\n");
        repo.write("far/new.txt", "new\n");
        repo.write("far/ignored.tmp", "ignored by a file that is not on disk\n");
        assert_eq!(changes(&repo), "far/away.txt modified, far/new.txt added");
        repo.crit("comment -m snapshot");
        repo.git("add -A --sparse");
        assert_eq!(repo.last_snapshot(), repo.git("write-tree"));
    }
}

#[test]
fn a_file_that_a_sparse_checkout_hides_keeps_its_thread() {
    let repo = initialised("");
    repo.crit("comment far/away.txt:3 -m Fix.");
    repo.git("sparse-checkout set --sparse-index src");
    let thread = repo.thread("R1");
    assert_eq!((&thread["start_line"], &thread["change"]["changed"]), (&3.into(), &false.into()));
}

#[test]
fn a_partial_clone_fetches_only_what_a_diff_needs() {
    let repo = cloned("--filter=blob:none --sparse");
    let missing = || repo.git("rev-list --objects --missing=print HEAD").matches('?').count();
    let before = missing();
    repo.git("config core.autocrlf input");
    repo.write("far/away.txt", "edited\r\n");
    repo.write("far/new.txt", "new\n");
    assert_eq!(left_out(&repo.json("comment -m snapshot")), "");
    assert_eq!(changes(&repo), "far/away.txt modified, far/new.txt added");
    assert_eq!(missing(), before);
    assert!(repo.crit("diff").stdout.contains("-line 9\n+edited\n"));
    assert_eq!(missing(), before - 1);
}

fn with_submodule(options: &str) -> Sandbox {
    after(&format!(
        "git init -q {options} sub; echo inner >sub/inner.txt; git -C sub add -A; git -C sub commit -qm inner
        git submodule -q add ./sub sub; git submodule -q absorbgitdirs; git commit -qm submodule"
    ))
}

#[test]
fn a_dirty_submodule_is_listed_whatever_the_settings_say() {
    for options in ["", "--ref-format=reftable"] {
        let repo = with_submodule(options);
        assert_eq!(changes(&repo), "");
        repo.sh(
            "git config submodule.sub.ignore all; git config --global diff.ignoreSubmodules all
            git config --global status.showUntrackedFiles no; echo new >sub/new.txt",
        )
        .ok();
        assert_eq!(changes(&repo), "sub unchanged");
        assert!(repo.crit("status").stdout.contains("uncommitted changes in a submodule"));
        assert_eq!(left_out(&repo.json("comment -m snapshot")), "sub dirty_submodule");
        assert_eq!(repo.last_snapshot(), repo.git("rev-parse HEAD^{tree}"));
    }
}

#[test]
fn a_submodule_that_moved_is_a_change() {
    for options in ["", "--ref-format=reftable"] {
        let repo = with_submodule(options);
        repo.crit("comment sub -m 'Update it.'");
        repo.at("sub").commit("moved");
        assert_eq!(changes(&repo), "sub modified");
        let moved = format!("+Subproject commit {}", repo.at("sub").git("rev-parse HEAD"));
        assert!(repo.crit("diff R1").stdout.contains(&moved));
        assert_snapshot_is_gits(&repo);
        assert_fsck_is_clean(&repo);
    }
}

#[test]
fn a_submodule_that_is_not_checked_out_is_unchanged() {
    let repo = with_submodule("");
    repo.git("submodule -q deinit sub");
    assert_eq!(changes(&repo), "");
    assert_snapshot_is_gits(&repo);
}

#[test]
fn a_path_in_a_submodule_gets_a_hint_that_works() {
    let repo = with_submodule("");
    let refusal = repo.try_crit("comment sub/inner.txt:1 -m Fix.").fails_with("submodule");
    let suggested = refusal.stderr.split('`').nth(1).unwrap();
    repo.sh(&format!("{suggested} comment inner.txt:1 -m Fix.")).ok();
    assert_eq!((repo.at("sub").labels(""), repo.labels("")), ("R1".into(), String::new()));
}

#[test]
fn a_stray_repository_in_a_tracked_folder_is_no_submodule() {
    let repo = after("git init -q src; echo more >>src/a.txt");
    repo.crit("comment src/a.txt:1 -m Fix.");
    assert_same_tree(&repo, &repo.last_snapshot(), "");
}
