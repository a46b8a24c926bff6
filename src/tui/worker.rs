//! Writes and reloads, in the order asked for and away from the thread that answers keys.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::update::Update;
use crate::document::{DiffCache, Document, DocumentRequest};
use crate::error::Result;
use crate::workspace::{Watched, Watcher, Workspace, open_again};

/// An agent saves several files at once, and one reload should see them all.
const PAUSE: Duration = Duration::from_millis(40);

/// It is given a fresh review, and returns what the screen should hear.
pub type WorkerTask = Box<dyn FnOnce(Result<Workspace>) -> Update + Send>;

enum Job {
    /// With a token that [`Worker::finish`] waits for the last of.
    Do(WorkerTask, Sender<()>),
    Show(DocumentRequest),
    NoticeChange,
}

pub struct Worker {
    jobs: Sender<Job>,
    /// How many requests have been made. A sheet that was read before the last of them is stale.
    pub requests: u64,
    waiting: Option<Loop>,
    tokens: (Sender<()>, Receiver<()>),
}

struct Loop {
    wanted: DocumentRequest,
    diffs: Arc<DiffCache>,
    jobs: Receiver<Job>,
    messages: Sender<Update>,
}

impl Worker {
    pub fn new(wanted: DocumentRequest, diffs: Arc<DiffCache>, messages: Sender<Update>) -> Self {
        let (sender, jobs) = crossbeam_channel::unbounded();
        let waiting = Some(Loop { wanted, diffs, jobs, messages });
        Self { jobs: sender, requests: 0, waiting, tokens: crossbeam_channel::bounded(0) }
    }

    /// Nothing runs before this, so that the first frame has the machine to itself.
    pub fn start(&mut self, document: Arc<Document>) {
        let jobs = self.jobs.clone();
        if let Some(work) = self.waiting.take() {
            std::thread::spawn(move || work.run(document, jobs));
        }
    }

    pub fn run(&mut self, task: WorkerTask) {
        self.request(Job::Do(task, self.tokens.0.clone()));
    }

    pub fn show(&mut self, wanted: DocumentRequest) {
        self.request(Job::Show(wanted));
    }

    fn request(&mut self, job: Job) {
        self.requests += 1;
        let _ = self.jobs.send(job);
    }

    /// Waits for the writes that were asked for, and for no reload.
    pub fn finish(self) {
        let (own, others) = self.tokens;
        drop(own);
        let _ = others.recv();
    }
}

impl Loop {
    fn run(mut self, mut latest: Arc<Document>, jobs: Sender<Job>) {
        let messages = self.messages.clone();
        let watcher = Watcher::start(&latest.workspace, Watched::WorkingTree, move |change| {
            let _ = change.map_err(|error| messages.send(Update::Told(Err(error))));
            let _ = jobs.send(Job::NoticeChange);
        });
        if let Err(error) = &watcher {
            let _ = self.messages.send(Update::Told(Err(error.clone())));
        }

        let (mut requests, mut rest) = (0, PAUSE);
        while let Ok(job) = self.jobs.recv() {
            let (mut next, mut reload_at) = (Some(job), Instant::now() + rest);
            while let Some(job) = next {
                if !matches!(job, Job::NoticeChange) {
                    (requests, reload_at) = (requests + 1, Instant::now());
                }
                match job {
                    Job::Do(task, _token) => {
                        drop(self.messages.send(task(open_again(&latest.workspace))))
                    }
                    Job::Show(wanted) => self.wanted = wanted,
                    Job::NoticeChange => {}
                }
                next = self.jobs.recv_deadline(reload_at).ok();
            }
            let started = Instant::now();
            let document = open_again(&latest.workspace)
                .and_then(|workspace| Document::of(workspace, &self.wanted))
                .map(Arc::new);
            // Files that never stop changing get at most half of a processor's time.
            rest = started.elapsed().max(PAUSE);
            let _ = self.messages.send(Update::Loaded { document: document.clone(), requests });
            if let Ok(document) = document {
                latest = document;
                self.diffs.prepare(&latest, || !self.jobs.is_empty());
            }
        }
    }
}
