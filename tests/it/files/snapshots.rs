//! Where a scanner is known to part ways with git, and where git's own tree would do harm.

use super::*;

fn start() -> Sandbox {
    Sandbox::with(&[("a.txt", "one\n"), ("folder/b.txt", "two\n")])
}

/// Runs a script in a small repository, and compares the snapshot with git's.
#[track_caller]
fn agrees_after(script: &str, expected: &str) {
    let repo = start();
    repo.sh(script).ok();
    assert_eq!(changes(&repo), expected);
    assert_snapshot_is_gits(&repo);
}

#[test]
fn an_edit_in_the_instant_of_the_index_is_seen() {
    let repo = start();
    let (file, index) = (repo.dir.join("a.txt"), repo.dir.join(".git/index"));
    repo.git("config core.trustCtime false");
    set_time(&file, 1_600_000_000);
    repo.git("add a.txt");
    repo.write("a.txt", "uno\n");
    set_time(&file, 1_600_000_000);
    set_time(&index, 1_600_000_000);
    assert_eq!(changes(&repo), "a.txt modified");
    assert_snapshot_is_gits(&repo);

    // A later index no longer looks racy, but git has marked the entry.
    repo.write("folder/b.txt", "dos\n");
    repo.git("add folder");
    assert_eq!(changes(&repo), "a.txt modified, folder/b.txt modified");
}

#[test]
fn untracked_files_are_seen_although_git_status_hides_them() {
    agrees_after("git config status.showUntrackedFiles no; echo x >new", "new added");
}

#[test]
fn without_trusted_modes_the_index_has_them() {
    agrees_after(
        "chmod +x a.txt; git commit -qam mode; git config core.fileMode false
        chmod -x a.txt; echo x >>a.txt; chmod +x folder/b.txt; echo x >new; chmod +x new",
        "a.txt modified, new added",
    );
}

#[test]
fn without_symlinks_a_plain_file_stays_a_link() {
    agrees_after(
        "ln -s a.txt link; git add link; git commit -qm link; git config core.symlinks false
        ln -s a.txt new; git add -N new; rm link new; printf folder >link; printf folder >new",
        "link modified, new added",
    );
}

#[test]
fn safecrlf_is_no_reason_to_refuse_a_comment() {
    let repo = start();
    repo.sh("git config core.autocrlf input; git config core.safecrlf true; printf 'a\\r\\nb\\n' >a.txt").ok();
    for command in ["crit comment a.txt:1 -m x", "-c core.safecrlf=true crit comment -m x"] {
        repo.git(command);
        assert_eq!(repo.git(&format!("show {}:a.txt", repo.last_snapshot())), "a\nb");
    }
}

#[test]
fn a_folder_replaced_by_a_symlink_is_not_followed() {
    agrees_after("mv folder ../away; ln -s ../away folder", "folder added, folder/b.txt deleted");
}

#[test]
fn ignore_rules_come_from_every_source() {
    agrees_after(
        "mkdir -p ../.config/git; echo by-user >../.config/git/ignore; echo by-info >.git/info/exclude
        printf '\\357\\273\\277by-file\\r\\n.gitignore\\r\\na.txt\\n' >.gitignore
        touch by-user by-info by-file; echo x >>a.txt",
        "a.txt modified",
    );
    agrees_after("echo new >../rules; git config core.excludesFile '~/rules'; touch new", "");
}

#[test]
fn a_symlinked_ignore_file_is_not_followed() {
    agrees_after(
        "echo new >../rules; ln -s ../rules .gitignore; git add .gitignore; git commit -qm link; touch new",
        "new added",
    );
}

#[test]
fn an_empty_file_that_is_only_announced_is_added() {
    let repo = start();
    repo.sh("touch empty; git add -N empty").ok();
    repo.crit("comment empty -m 'Why?'");
    assert_same_tree(&repo, &repo.last_snapshot(), "");
}

#[test]
fn a_conflict_between_a_file_and_a_folder_ends_as_on_disk() {
    let stage = "blob=$(git rev-parse :a.txt)
        printf '100644 %s 2\\tkind\\n100644 %s 3\\tkind/file\\n' $blob $blob | git update-index --index-info";
    agrees_after(&format!("{stage}; cp a.txt kind"), "kind added");
    agrees_after(&format!("{stage}; mkdir kind; cp a.txt kind/file"), "kind/file added");
}

#[test]
fn pipes_are_passed_over() {
    agrees_after("mkfifo pipe; mkdir new; mkfifo new/pipe", "");
    let repo = start();
    repo.sh("rm a.txt; mkfifo a.txt pipe").ok();
    assert_eq!(changes(&repo), "a.txt deleted");
    repo.try_crit("comment pipe -m x").fails_with("no file");
}

#[test]
fn a_nested_repository_is_its_commit() {
    agrees_after("git init -q inner; git -C inner commit -q --allow-empty -m x", "inner added");
    agrees_after("mkdir -p fake/.git; echo x >fake/file", "fake/file added");
}

#[test]
fn filters_and_encodings_are_applied() {
    agrees_after(
        "git config filter.upper.clean 'tr a-z A-Z'; git config filter.name.clean 'cat >/dev/null; echo %f'
        printf '*.up filter=upper\\n*.name filter=name\\n*.16 working-tree-encoding=UTF-16\\n*.le working-tree-encoding=UTF-16LE\\n*.l1 working-tree-encoding=ISO-8859-1\\n' >.git/info/attributes
        echo x >a.up; echo x >\"it's \\$x.name\"; printf '\\377\\376a\\0\\n\\0' >b.16; printf 'a\\0\\n\\0' >c.le; printf 'caf\\351\\n' >d.l1",
        "a.up added, b.16 added, c.le added, d.l1 added, it's $x.name added",
    );
}

#[test]
fn a_comment_does_not_renormalise_an_untouched_file() {
    let repo = start();
    repo.write("a.txt", "one\r\n");
    set_time(&repo.dir.join("a.txt"), 1_600_000_000);
    repo.commit("CRLF");
    repo.write(".gitattributes", "* text\n");
    repo.crit("comment a.txt:1 -m x");
    assert_same_tree(&repo, &repo.last_snapshot(), "");
}

#[test]
fn a_failing_filter_costs_no_comment() {
    let repo = start();
    repo.sh("git config filter.bad.clean 'cat >/dev/null; false'; echo 'a.txt filter=bad' >.git/info/attributes; echo x >a.txt").ok();
    assert_snapshot_is_gits(&repo);
    repo.git("config filter.bad.required true");
    assert_eq!(left_out(&repo.json("comment a.txt:1 -m x")), "a.txt unreadable");
    assert_eq!(repo.thread("R2")["anchor_text"], "x\n");
}

#[test]
fn what_git_add_or_git_fsck_would_reject_is_left_out_and_named() {
    let bad_url = "[submodule \"x\"]\n\tpath = x\n\turl = -oops\n";
    let repo = start();
    repo.write(".gitmodules", bad_url);
    repo.write("1/.gitattributes", format!("{} text\n", "x".repeat(3000)));
    repo.write("2/.GIT/config", "x");
    repo.write("3/git~1", "x");
    repo.git("init -q 4");
    repo.write("5/.gitmodules/file", "x");
    repo.write("6/.gitattributes/file", "x");
    repo.write("7/gitmod~1", bad_url);
    repo.write("8/a\\.git", "x");
    repo.write("9/gitatt~1", format!("{} text\n", "x".repeat(3000)));
    symlink(&repo, "folder/.gitmodules", "b.txt");
    repo.write("good/.gitattributes", "* text\n");
    let expected = [
        ".gitmodules",
        "1/.gitattributes",
        "2/.GIT",
        "3/git~1",
        "4",
        "5/.gitmodules",
        "6/.gitattributes",
        "7/gitmod~1",
        "8/a\\.git",
        "9/gitatt~1",
        "folder/.gitmodules",
    ]
    .map(|path| format!("{path} rejected"))
    .join(", ");
    assert_eq!(left_out(&repo.json("status")), expected);
    assert_eq!(left_out(&repo.json("comment .gitmodules:3 -m 'No.'")), expected);
    assert_eq!(snapshot_paths(&repo), "a.txt folder/b.txt good/.gitattributes");
    repo.crit("comment 5/.gitmodules/file -m 'No.'");
    repo.crit("mark --all");
    assert_fsck_is_clean(&repo);
}

#[test]
fn what_git_fsck_would_reject_is_left_out_even_when_staged() {
    let repo = start();
    repo.write(".gitmodules", "[submodule \"x\"]\n\tpath = x\n\turl = -oops\n");
    repo.git("add -A");
    assert_eq!(left_out(&repo.json("comment -m x")), ".gitmodules rejected");
    assert_eq!(changes(&repo), ".gitmodules added");
    repo.sh("git reset -q --hard; git gc -q --prune=now").ok();
    assert_fsck_is_clean(&repo);
}

#[test]
fn remembering_folders_listings_changes_no_result() {
    let repo = Sandbox::new();
    (0..2000).for_each(|number| repo.write(format!("{}/{number}", number % 100), ""));
    repo.commit("many");
    repo.sh("echo hidden >.git/info/exclude; touch 5/hidden").ok();
    (0..100).for_each(|folder| set_time(&repo.dir.join(folder.to_string()), 1_600_000_000));
    // Only folders that have been still for a while are remembered.
    std::thread::sleep(Duration::from_secs(2));
    assert_eq!(changes(&repo), "");
    let memory = repo.dir.join(".git/crit/tidy-folders");
    let disk = repo.sh("stat -f -c %T . || :").stdout;
    assert_eq!(memory.exists(), ["ext2/ext3", "xfs", "btrfs", "tmpfs"].contains(&disk.trim()));

    repo.sh("touch 1/new; git rm -q --cached 2/2; echo edited >3/3; mv 4 ../4; cp -Rp ../4 4; touch 4/new; : >.git/info/exclude").ok();
    ["1", "4"].iter().for_each(|folder| set_time(&repo.dir.join(folder), 1_600_000_000));
    let expected = "1/new added, 3/3 modified, 4/new added, 5/hidden added";
    assert_eq!(changes(&repo), expected);
    assert_snapshot_is_gits(&repo);
    repo.write(memory, [0; 99]);
    assert_eq!(changes(&repo), expected);
}

#[test]
fn reading_commands_write_nothing() {
    let repo = start();
    repo.crit("comment a.txt:1 -m x");
    repo.sh("echo x >a.txt; echo '* text' >.gitattributes; mv folder moved").ok();
    let listing =
        || repo.sh("find .git -type f ! -path '.git/crit/*' -exec cksum {} + | sort").ok().stdout;
    let before = listing();
    for command in ["status", "diff", "diff R1 --all", "diff-since-review", "list", "show R1"] {
        repo.crit(command);
    }
    assert_eq!(listing(), before);
}

#[test]
fn a_thread_on_an_ignored_file_has_its_change_and_the_snapshot_lacks_it() {
    let repo = start();
    repo.sh("echo .env >.git/info/exclude; echo A=1 >.env").ok();
    repo.crit("comment .env:1 -m x");
    assert_eq!(snapshot_paths(&repo), "a.txt folder/b.txt");
    repo.write(".env", "A=2\n");
    repo.crit("handle R1 -m x");
    assert!(repo.crit("diff R1").stdout.contains("-A=1\n+A=2\n"));
}
