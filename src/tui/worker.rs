//! Writes and reloads, in the order asked for and away from the thread that answers keys.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::pane::DiffPane;
use super::update::Update;
use crate::document::{DiffCache, Document, DocumentRequest, Turn};
use crate::error::Result;
use crate::workspace::{Watched, Watcher, Workspace, open_again};

/// An agent saves several files at once, and one reload should see them all.
const PAUSE: Duration = Duration::from_millis(40);

enum Job {
    /// With a token that [`Worker::finish`] waits for the last of.
    Do(Box<dyn FnOnce(Result<Workspace>) -> Update + Send>, Sender<()>),
    Show(DocumentRequest),
    NoticeChange,
    Stop,
}

pub struct Worker {
    jobs: Sender<Job>,
    /// How many requests have been made. A document that was read before the last of them is stale.
    pub requests: u64,
    queue: Receiver<Job>,
    tokens: (Sender<()>, Receiver<()>),
}

impl Worker {
    pub fn new() -> Self {
        let (jobs, queue) = crossbeam_channel::unbounded();
        Self { jobs, requests: 0, queue, tokens: crossbeam_channel::bounded(0) }
    }

    /// The task is given a fresh workspace.
    pub fn run(&mut self, task: impl FnOnce(Result<Workspace>) -> Update + Send + 'static) {
        self.request(Job::Do(Box::new(task), self.tokens.0.clone()));
    }

    pub fn show(&mut self, wanted: DocumentRequest) {
        self.request(Job::Show(wanted));
    }

    fn request(&mut self, job: Job) {
        self.requests += 1;
        let _ = self.jobs.send(job);
    }

    /// Stops, and returns a worker to which all that this one has read is stale.
    pub fn hand_over(&self) -> Self {
        let _ = self.jobs.send(Job::Stop);
        Self { requests: self.requests + 1, ..Self::new() }
    }

    /// Waits for the writes that were asked for, and for no reload.
    pub fn finish(self) {
        let (own, others) = self.tokens;
        drop(own);
        let _ = others.recv();
    }

    /// Nothing runs before this, so that the first frame has the machine to itself.
    pub fn start(&self, pane: &DiffPane, wanted: DocumentRequest, updates: Sender<Update>) {
        let (document, diffs) = (pane.document.clone(), pane.diffs.clone());
        let (jobs, queue) = (self.jobs.clone(), self.queue.clone());
        let start = (document, wanted, self.requests);
        std::thread::spawn(move || serve(start, &diffs, (jobs, queue), &updates));
    }
}

fn serve(
    (mut latest, mut wanted, mut requests): (Arc<Document>, DocumentRequest, u64),
    diffs: &DiffCache,
    (jobs, queue): (Sender<Job>, Receiver<Job>),
    updates: &Sender<Update>,
) {
    let (failures, changes) = (updates.clone(), jobs.clone());
    let watcher = Watcher::start(&latest.workspace, Watched::WorkingTree, move |change| {
        if let Err(error) = change {
            let _ = failures.send(Update::Outcome(Err(error)));
        }
        let _ = changes.send(Job::NoticeChange);
    });
    if let Err(error) = &watcher {
        let _ = updates.send(Update::Outcome(Err(error.clone())));
        // A watcher would have asked for the first reload, which brings the turn and the totals.
        let _ = jobs.send(Job::NoticeChange);
    }

    let mut rest = PAUSE;
    while let Ok(job) = queue.recv() {
        let (mut next, mut reload_at) = (Some(job), Instant::now() + rest);
        while let Some(job) = next {
            if !matches!(job, Job::NoticeChange) {
                (requests, reload_at) = (requests + 1, Instant::now());
            }
            match job {
                Job::Do(task, _token) => {
                    let _ = updates.send(task(open_again(&latest.workspace)));
                }
                Job::Show(request) => wanted = request,
                Job::NoticeChange => {}
                Job::Stop => return,
            }
            next = queue.recv_deadline(reload_at).ok();
        }
        let started = Instant::now();
        let document = open_again(&latest.workspace)
            .and_then(|workspace| Document::of(workspace, &wanted))
            .map(Arc::new);
        let loaded = document.clone().map(|document| (document.clone(), Turn::of(&document)));
        // Files that never stop changing get at most half of a processor's time.
        rest = started.elapsed().max(PAUSE);
        let _ = updates.send(Update::Loaded { loaded, requests });
        if let Ok(document) = document {
            latest = document;
            if let Some(totals) = diffs.prepare(&latest, || !queue.is_empty()) {
                let _ = updates.send(Update::Totals(totals));
            }
        }
    }
}
