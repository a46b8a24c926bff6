//! Everything that a reviewer is shown at one moment. Diffs are worked out later, as they are wanted.

use serde::Serialize;
use serde_json::json;

use super::commit_view::ShownStep;
use super::files::{DocumentFile, add_threads, file_notes, paths_of, position_in, with_marks};
use super::json::files::left_out_views;
use super::json::rounds::round_view;
use super::json::threads::thread_view;
use super::request::{DocumentRequest, SourceChoice, View};
use super::rows::PlacedThread;
use super::warnings::left_out_text;
use crate::analysis::{self, ChangedFile, Claim, Claims, Comparison, LocatedThread, Sides};
use crate::error::{Code, Result};
use crate::model::{Label, LeftOut, Oid, RepoPath, Round, Side};
use crate::ops::{self, Filter, StatusReport};
use crate::text::patch::FileDiff;
use crate::text::plural::count;
use crate::workspace::Workspace;

const CONFLICT_NOTE: &str =
    "Upstream's edits conflict with what you reviewed here, so this is the plain difference.";

pub struct Document {
    /// The review as it stood when this was made.
    pub workspace: Workspace,
    pub view: View,
    /// What is compared with what.
    pub title: String,
    /// In the order of their paths.
    pub files: Vec<DocumentFile>,
    /// How many more the request's filter has left out.
    pub hidden: usize,
    /// In the order of their labels.
    pub threads: Vec<LocatedThread>,
    pub left_out: Vec<LeftOut>,
    /// Empty for the whole change.
    pub claims: Claims,
    /// Files in which upstream's edits conflict with what was reviewed, and so are not left out.
    pub conflicts: Vec<RepoPath>,
    /// The round that the source stands for.
    pub round: Option<Round>,
    /// Whether [`View::Source`] has anything of its own to show.
    pub has_source: bool,
    pub sides: Sides,
    /// Whether the change has commits to step through.
    pub has_commits: bool,
    /// For [`View::Commit`].
    pub step: Option<ShownStep>,
}

impl Document {
    /// `workspace` must not have looked at the working tree yet.
    pub fn of(workspace: Workspace, request: &DocumentRequest) -> Result<Self> {
        let (round, mut sides, mut title) = request.source.find(&workspace)?;
        let has_source = sides.old.is_some();
        let is_asked_for = !matches!(request.source, SourceChoice::LatestRound)
            || round.as_ref().is_some_and(|round| round.verdict().is_none() || round.is_document());
        let mut view =
            request.view.unwrap_or(if is_asked_for { View::Source } else { View::Whole });
        let mut step = None;
        if view == View::Commit {
            step = ShownStep::find(&workspace, request.step)?;
        }
        if (view == View::Source && !has_source) || (view == View::Commit && step.is_none()) {
            view = View::Whole;
        }
        let StatusReport { base, files: whole, mut left_out, listing, .. } =
            ops::status(&workspace, &Sides::default())?;
        let mut threads = listing.threads;
        if request.with_resolved {
            threads = ops::list(&workspace, &Filter { all: true, ..Filter::default() })?.threads;
        }
        if let Some(shown) = &step {
            (sides, title) = (shown.step().sides, shown.title());
        } else if view != View::Source {
            sides = Sides::default();
            title = format!("{} against {}", workspace.branch().title(), base.name);
        }

        let (mut claims, mut conflicts) = (Claims::default(), Vec::new());
        let mut changes;
        if matches!(view, View::Source | View::Commit) {
            analysis::place_on(&workspace, &sides, &mut threads)?;
            Comparison { files: changes, left_out } = analysis::compare_sides(&workspace, &sides)?;
        } else if view == View::Whole {
            changes = whole.iter().map(|status| status.file.clone()).collect();
        } else {
            let since = if view == View::Unclaimed {
                analysis::came_in_since_review(&workspace, &[])?
            } else {
                analysis::since_review(&workspace, &[])?
            };
            if since.is_rebased {
                title += ", without upstream's edits";
            }
            (changes, conflicts) = (since.comparison.files, since.conflicts);
            claims = analysis::claims_on(&workspace, &changes)?;
        }
        if view == View::Unclaimed && !claims.is_empty() {
            let is_claimed = |diff| !claims.of(&workspace, diff).claims().any(Claim::is_unclaimed);
            changes
                .retain(|file| !analysis::file_diff(&workspace.repo, file).is_ok_and(is_claimed));
        }

        let mut files = with_marks(&workspace, changes, &whole);
        let mut more = request.opened.clone();
        more.extend(conflicts.iter().cloned());
        if files.is_empty() || !left_out.is_empty() || step.is_some() {
            more.insert(RepoPath::default());
        }
        if view != View::Unclaimed {
            more.extend(paths_of(&threads));
        }
        add_threads(&workspace, &sides, &mut files, &threads, more)?;
        if let Some(shown) = &step {
            shown.narrow(&workspace, &mut files, &threads, &request.opened)?;
        }
        let unfiltered = files.len();
        files.retain(|file| {
            let path = &file.change.path;
            path.is_root() || request.opened.contains(path) || request.only.takes(file)
        });
        let hidden = unfiltered - files.len();
        if files.is_empty() {
            add_threads(&workspace, &sides, &mut files, &[], [RepoPath::default()].into())?;
        }
        Ok(Self {
            has_commits: workspace.current()?.head != base.point.commit,
            workspace,
            view,
            title,
            files,
            hidden,
            threads,
            left_out,
            claims,
            conflicts,
            round,
            has_source,
            sides,
            step,
        })
    }

    /// Where this file is among [`files`](Self::files), or else where it would be.
    pub fn position_of(&self, path: &RepoPath) -> Result<usize, usize> {
        position_in(&self.files, path)
    }

    pub fn thread(&self, label: Label) -> Option<&LocatedThread> {
        let found = self.threads.binary_search_by_key(&label, |located| located.thread.label);
        found.ok().map(|position| &self.threads[position])
    }

    /// A file's threads in its diff. An outdated one stands below what has replaced its text.
    pub fn placed_threads(
        &self,
        file: &DocumentFile,
        diff: Option<&FileDiff>,
    ) -> Vec<PlacedThread<'_>> {
        let place = |&position: &usize| {
            let mut placed = PlacedThread::on_its_text(&self.threads[position], diff);
            // Among unclaimed changes, a thread must not bring its own change back into view.
            if let Some(diff) = diff
                && !placed.is_exact
                && self.view != View::Unclaimed
            {
                placed.below = analysis::replacement(&self.workspace, placed.located, diff)
                    .map(|lines| (Side::New, lines));
            }
            placed
        };
        file.threads.iter().map(place).collect()
    }

    /// Whose work each hunk of a file's diff is, and then whose its change without lines is.
    /// Empty if the view does not say.
    pub fn claims_in(&self, diff: Option<&FileDiff>) -> Vec<Claim> {
        let Some(diff) = diff.filter(|_| !self.claims.is_empty()) else { return Vec::new() };
        self.claims.with_hints(&self.workspace, diff.clone()).claims().cloned().collect()
    }

    /// What the lines of a file's diff cannot say, or for the root, the files themselves.
    pub fn notes(&self, file: &DocumentFile, diff: Option<&FileDiff>) -> Vec<String> {
        if !file.change.path.is_root() {
            let mut notes = diff.map(file_notes).unwrap_or_default();
            if self.conflicts.contains(&file.change.path) {
                notes.push(CONFLICT_NOTE.to_owned());
            }
            return notes;
        }
        let mut notes = self.step.as_ref().map(ShownStep::notes).unwrap_or_default();
        if self.files.iter().all(|file| file.review.is_none()) {
            notes.push(match self.hidden {
                0 => self.view.when_empty().to_owned(),
                hidden => {
                    format!("The filter hides {}, and leaves no change.", count(hidden, "file"))
                }
            });
        }
        notes.extend(
            self.left_out.chunks(1).filter_map(|item| left_out_text(item, RepoPath::to_string)),
        );
        notes
    }

    /// Those of these files that a mark can speak for. Marks are about the working tree and its
    /// commits, so a tick on another version is the front end's alone.
    pub fn markable(&self, files: &[usize]) -> Vec<ChangedFile> {
        let files = files.iter().map(|&position| &self.files[position]);
        let takes_any = self.ends_at_working_tree() || self.step.is_some();
        let markable = files.filter(|file| file.is_current || takes_any);
        markable.map(|file| file.change.clone()).collect()
    }

    /// The commit that is shown.
    pub fn commit(&self) -> Option<Oid> {
        self.step.as_ref()?.step().id()
    }

    /// What a file is called. The root's path stands for what is not a file.
    pub fn name_of(&self, path: &RepoPath) -> String {
        match self.commit() {
            _ if !path.is_root() => path.to_string(),
            Some(_) => "Commit message".to_owned(),
            None => "Whole review".to_owned(),
        }
    }

    pub fn ends_at_working_tree(&self) -> bool {
        self.sides.pinned(Side::New).is_none()
    }

    /// The round that a submit from this view is for. None leaves the choice to `submit`.
    pub fn round_to_submit(&self) -> Result<Option<u32>> {
        if self.view != View::Source {
            return Ok(self.round.as_ref().filter(|round| round.old.is_none()).map(|it| it.number));
        }
        let Some(round) = &self.round else {
            let message = format!("no round asks for a review of {}", self.title);
            return Err(Code::Usage.error(message, "switch to the whole change to submit that"));
        };
        Ok(Some(round.number))
    }

    /// Every file on the new side, changed or not.
    pub fn all_files(&self) -> Result<Vec<RepoPath>> {
        let files =
            self.workspace.repo.files_in(analysis::new_tree(&self.workspace, &self.sides)?)?;
        Ok(files.into_iter().map(|(path, _)| path).collect())
    }
}

/// For a front end in another process. It asks for each file's rows apart.
impl Serialize for Document {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let threads = self.threads.iter().map(|located| thread_view(&self.workspace, located));
        let fields = json!({
            "view": self.view,
            "title": self.title,
            "commit": self.commit(),
            "files": self.files,
            "hidden": self.hidden,
            "threads": threads.collect::<Vec<_>>(),
            "left_out": left_out_views(&self.left_out),
            "round": self.round.as_ref().map(|round| round_view(&self.workspace, round)),
        });
        fields.serialize(serializer)
    }
}
