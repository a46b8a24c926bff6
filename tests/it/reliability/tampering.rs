//! Looks into the store, and damages it, with git alone.

use std::path::PathBuf;

use crate::sandbox::Sandbox;

pub const SHARD: &str = "threads/000/00.jsonl";

impl Sandbox {
    /// The id of a file or folder of the store. The empty path is the store's own tree.
    pub(super) fn stored_id(&self, path: &str) -> String {
        self.git(&format!("rev-parse refs/crit:{path}"))
    }

    pub(super) fn stored_file(&self, path: &str) -> String {
        self.try_git(&format!("cat-file blob refs/crit:{path}")).ok().stdout
    }

    /// Writes a file into the store, as another version or a stray program might.
    pub(super) fn put_in_store(&self, path: &str, content: &str) {
        let script = format!(
            r#"export GIT_INDEX_FILE="$HOME/scratch-index"; git read-tree refs/crit
            git update-index --add --cacheinfo "100644,$(git hash-object -w --stdin),{path}"
            git update-ref refs/crit "$(git write-tree)""#
        );
        self.run(self.command("sh").args(["-ec", &script]), content.as_bytes()).ok();
    }

    pub(super) fn append_to_shard(&self, line: &str) {
        self.put_in_store(SHARD, &format!("{}{line}\n", self.stored_file(SHARD)));
    }

    pub(super) fn is_kept(&self, id: &str) -> bool {
        let path = format!("kept/{}/{}", &id[..2], &id[2..]);
        !self.git(&format!("ls-tree --full-tree refs/crit {path}")).is_empty()
    }

    pub(super) fn object_file(&self, id: &str) -> PathBuf {
        self.dir.join(".git/objects").join(&id[..2]).join(&id[2..])
    }

    pub(super) fn lose_object(&self, id: &str) {
        std::fs::remove_file(self.object_file(id)).unwrap();
    }

    /// Removes every object that only the store's earlier states have.
    pub(super) fn prune_everything(&self) {
        self.git("reflog expire --expire=all --all");
        self.git("gc -q --prune=now");
    }

    /// The store is whole, and git's own commands find nothing wrong.
    #[track_caller]
    pub(super) fn expect_health(&self) {
        self.crit("verify");
        self.git("fsck --strict --no-dangling");
        self.git("gc -q");
        self.git("log --all --oneline");
    }
}
