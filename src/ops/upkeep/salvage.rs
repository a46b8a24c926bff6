//! Builds a whole state from the newest one that can be opened. Each damaged part comes from the
//! newest earlier state that has it, so one lost object does not cost every later comment.

use std::collections::BTreeSet;

use super::contents::{
    approved_trees, blob_of, first_unused_label, objects_of, own_blobs, progress_files,
    syntax_error, threads_in,
};
use super::union::unite;
use crate::error::{Code, Result};
use crate::git::{self, Repo};
use crate::model::{Branch, BranchIndex, Entry, Label, Oid, RepoPath, Time};
use crate::store::shard::{self, Record};
use crate::store::{
    self, Inventory, Journal, STORE_REF, Spare, Store, WrittenHere, ids_in, layout,
};
use crate::text::plural::some_of;

pub struct Salvage<'r> {
    repo: &'r Repo,
    /// The states before this one, newest first.
    earlier: Vec<Oid>,
    pub inventory: Inventory,
    pub next_label: Label,
    /// What was done, for the person.
    pub steps: Vec<String>,
}

impl<'r> Salvage<'r> {
    /// None if no state is left, and no spare copy.
    pub fn newest(repo: &'r Repo) -> Result<Option<Self>> {
        let history = Store::history(repo)?;
        for (position, &root) in history.iter().enumerate() {
            git::set_corrupt_file_aside(repo, root)?;
            if git::read_sound(repo, Entry::tree(root)).is_none() {
                continue;
            }
            match Store::at(repo, root) {
                Err(error) if error.code == Code::StoreTooNew => return Err(error),
                // Some other tree, that the ref was pointed to by mistake.
                Err(_) if repo.file_at(root, &layout::NEXT_LABEL.into())?.is_none() => continue,
                _ => {}
            }
            let inventory = Inventory::of(repo, root);
            let is_current = store::ref_target(repo) == Some(root);
            let which = if position == 0 { "its latest state" } else { "the newest state left" };
            let step = format!("pointed {STORE_REF} to {which}, {}", root.short());
            return Ok(Some(Self {
                repo,
                earlier: history[position + 1..].to_vec(),
                next_label: Label(inventory.json(&layout::NEXT_LABEL.into()).unwrap_or(1)),
                inventory,
                steps: if is_current { Vec::new() } else { vec![step] },
            }));
        }
        let spare = Spare::of(repo);
        if spare.events().is_empty() && spare.records().next().is_none() {
            return Ok(None);
        }
        Ok(Some(Self {
            repo,
            earlier: Vec::new(),
            inventory: Inventory::default(),
            next_label: Label(1),
            steps: Vec::new(),
        }))
    }

    pub fn mend(&mut self, now: Time, may_set_lines_aside: bool) -> Result<()> {
        self.next_label = self.next_label.max(Journal::of(self.repo).next_label());
        let lacking = WrittenHere::read(self.repo).lacking_in(&self.inventory);
        let needs_spare_copy = !lacking.is_empty() || self.inventory.files.is_empty();
        let is_pieced_together = needs_spare_copy || !self.inventory.holes.is_empty();
        if needs_spare_copy {
            self.steps.push("added what this clone wrote, from the spare copy".to_owned());
            self.steps.extend(unite(self.repo, &mut self.inventory, self.next_label));
            let Inventory { holes, files, .. } = &mut self.inventory;
            holes.retain(|hole, _| !files.keys().any(|path| path.is_under(hole)));
        }
        self.fill_holes();
        self.mend_shards(may_set_lines_aside);
        self.record_unknown_branches(now)?;
        self.settle_kept_objects(is_pieced_together)?;
        self.next_label = self.next_label.max(first_unused_label(&self.inventory));
        Ok(())
    }

    fn put_json(&mut self, path: RepoPath, value: &impl serde::Serialize) {
        self.inventory.files.insert(path, crate::store::json_file(value));
    }

    fn set_aside(&mut self, lines: &[u8]) {
        let file = self.inventory.files.entry(layout::SET_ASIDE.into()).or_default();
        file.extend(shard::joined(shard::lines(lines)));
    }

    fn fill_holes(&mut self) {
        let mut wanted: Vec<RepoPath> = self.inventory.holes.keys().cloned().collect();
        let is_garbled =
            |path: &RepoPath, content: &mut Vec<u8>| syntax_error(path, content).is_some();
        let garbled: Vec<_> = self.inventory.files.extract_if(.., is_garbled).collect();
        for (path, content) in garbled {
            self.set_aside(&content);
            wanted.push(path);
        }
        // The first is written with every new store, and the second is worked out from the files.
        wanted
            .retain(|path| *path != layout::FORMAT.into() && !path.is_under(&layout::KEPT.into()));
        for path in wanted {
            let mut has_any = false;
            for &root in &self.earlier {
                let older = Inventory::at(self.repo, root, &path);
                let mut is_complete = older.holes.is_empty();
                for (file, content) in older.files {
                    if syntax_error(&file, &content).is_some() {
                        is_complete = false;
                    } else {
                        has_any = true;
                        self.inventory.files.entry(file).or_insert(content);
                    }
                }
                if is_complete {
                    break;
                }
            }
            self.steps.push(if has_any {
                format!("took {path} from an earlier state; its latest change is lost")
            } else {
                format!("gave up {path}, which no earlier state has")
            });
        }
    }

    fn mend_shards(&mut self, may_set_lines_aside: bool) {
        let dropped: BTreeSet<Label> = self.inventory.dropped().iter().map(|it| it.label).collect();
        let shards =
            self.inventory.shards().map(|(path, content)| (path.clone(), content.to_vec()));
        for (path, mut content) in Vec::from_iter(shards) {
            if shard::parse(&content).unreadable > 0 {
                content = self.with_earlier_lines(&path, &content);
            }
            // An earlier state may have threads that `gc` has dropped since.
            let is_dropped =
                |line: &&[u8]| Record::of(line).label().is_some_and(|it| dropped.contains(&it));
            content = shard::joined(shard::lines(&content).filter(|line| !is_dropped(line)));
            let mut unreadable = Vec::new();
            if may_set_lines_aside {
                unreadable.extend(shard::unreadable_lines(&content).into_iter().map(|(_, it)| it));
            }
            for line in &unreadable {
                self.set_aside(line);
                let to = format!("{STORE_REF}:{}", layout::SET_ASIDE);
                self.steps.push(format!("moved an unreadable line of {path} to {to}"));
            }
            let readable = shard::lines(&content).filter(|line| !unreadable.contains(line));
            self.inventory.files.insert(path, shard::joined(readable));
        }
    }

    /// The shard, with the lines that its last readable version had and it lacks.
    fn with_earlier_lines(&mut self, path: &RepoPath, content: &[u8]) -> Vec<u8> {
        let version = |root: &Oid| Inventory::at(self.repo, *root, path).files.remove(path);
        let mut versions = self.earlier.iter().filter_map(version);
        let readable = versions.find(|it| shard::parse(it).unreadable == 0).unwrap_or_default();
        let present: BTreeSet<&[u8]> = shard::lines(content).collect();
        let missing: Vec<&[u8]> =
            shard::lines(&readable).filter(|line| !present.contains(line)).collect();
        if !missing.is_empty() {
            self.steps.push(format!("took the lines that {path} lacked from an earlier state"));
        }
        shard::joined(shard::lines(content).chain(missing))
    }

    /// `branch.<name>.critId` still tells whose an id is. Any other counts as a deleted branch's.
    fn record_unknown_branches(&mut self, now: Time) -> Result<()> {
        let path = RepoPath::from(layout::BRANCH_INDEX);
        let mut index: BranchIndex = self.inventory.json(&path).unwrap_or_default();
        let (known, tags) = (index.branches.len(), self.repo.branch_tags()?);
        for id in threads_in(&self.inventory).iter().map(|thread| thread.opening().branch) {
            if index.get(id).is_some() {
                continue;
            }
            let tagged = tags.iter().find(|(_, ids)| ids.contains(&id)).map(|(name, _)| name);
            let name = tagged.cloned().unwrap_or_else(|| format!("unknown-{id}"));
            self.steps.push(format!("made a new record for the branch {name}"));
            index.seen.remove(&name);
            index.branches.push(Branch { tagged: true, ..Branch::new(id, Some(name), now) });
        }
        if index.branches.len() > known {
            self.put_json(path, &index);
        }
        Ok(())
    }

    /// Keeps what the files need and the repository has, and gives up on the rest.
    fn settle_kept_objects(&mut self, is_pieced_together: bool) -> Result<()> {
        let (repo, progresses) = (self.repo, progress_files(&self.inventory));
        let mut needed: BTreeSet<Oid> = approved_trees(&self.inventory).collect();
        for thread in threads_in(&self.inventory) {
            needed.extend(own_blobs(&thread));
            if thread.opening().path.is_none() {
                let after = thread.after().and_then(|after| after.capture.snapshot);
                needed.extend(thread.opening().before.snapshot.into_iter().chain(after));
            }
        }
        for (_, progress) in &progresses {
            let bases = progress.marks.iter().map(|mark| mark.base).chain(progress.review_start);
            needed.extend(objects_of(progress).chain(bases.map(|base| base.tree)));
        }
        let mut named = BTreeSet::new();
        if is_pieced_together {
            named.extend(self.inventory.files.values().flat_map(|content| ids_in(repo, content)));
        }
        for &id in needed.union(&named) {
            if !self.inventory.kept.contains_key(&id) {
                let guesses = [Entry::file(id), Entry::tree(id)];
                let sound = || guesses.into_iter().find(|it| git::read_sound(repo, *it).is_some());
                // A working tree or the spare copy may have put it in memory.
                if repo.has_object(id) && sound().is_none() {
                    git::save_tree(repo, id)?;
                }
                self.inventory.kept.extend(sound().map(|entry| (id, entry)));
            }
        }
        let unsound =
            git::unsound_below(repo, &Vec::from_iter(self.inventory.kept.values().copied()));
        unsound.values().flatten().try_for_each(|id| git::set_corrupt_file_aside(repo, *id))?;
        self.inventory.kept.retain(|id, _| !unsound.contains_key(id));

        let before: BTreeSet<Oid> = self.inventory.json(&layout::LOST.into()).unwrap_or_default();
        let mut lost: BTreeSet<Oid> =
            unsound.into_keys().chain(needed).chain(before.clone()).collect();
        lost.retain(|id| !self.inventory.kept.contains_key(id));
        if lost != before {
            self.put_json(layout::LOST.into(), &lost);
        }
        let newly_lost: Vec<String> = lost.difference(&before).map(|id| id.short()).collect();
        if !newly_lost.is_empty() {
            let ids = some_of(newly_lost.into_iter());
            self.steps.push(format!("gave up these snapshots and files: {ids}"));
        }
        // Without its content a mark would pass anything as read, so the file is unread again.
        for (path, before) in progresses {
            let mut progress = before.clone();
            progress.marks.retain(|mark| {
                let mut ids = mark.versions().filter_map(blob_of).chain([mark.base.tree]);
                !ids.any(|id| lost.contains(&id))
            });
            let is_lost = |id: Oid| lost.contains(&id);
            progress.review_point.take_if(|point| point.capture.snapshot.is_some_and(is_lost));
            progress.review_start.take_if(|base| lost.contains(&base.tree));
            if progress != before {
                self.steps
                    .push(format!("forgot the marks or review point in {path} that needed it"));
                self.put_json(path, &progress);
            }
        }
        Ok(())
    }
}
