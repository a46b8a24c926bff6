//! Writes and reloads, in the order asked for and away from the thread that answers keys.

use std::sync::Arc;

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::Message;
use crate::error::Result;
use crate::review::Review;
use crate::review::screen::{Diffs, FilesWatch, Sheet, Wanted};

/// An agent saves several files at once, and one reload should see them all.
const SETTLING: Duration = Duration::from_millis(40);

/// It is given a fresh review, and returns what the screen should hear.
pub(super) type Task = Box<dyn FnOnce(Result<Review>) -> Message + Send>;

enum Job {
    /// With a token that [`Worker::finish`] waits for the last of.
    Do(Task, Sender<()>),
    Show(Wanted),
    NoticeChange,
}

pub(super) struct Worker {
    jobs: Sender<Job>,
    /// How many requests have been made. A sheet that was read before the last of them is stale.
    pub requests: u64,
    waiting: Option<Loop>,
    tokens: (Sender<()>, Receiver<()>),
}

struct Loop {
    wanted: Wanted,
    diffs: Arc<Diffs>,
    jobs: Receiver<Job>,
    messages: Sender<Message>,
}

impl Worker {
    pub fn new(wanted: Wanted, diffs: Arc<Diffs>, messages: Sender<Message>) -> Self {
        let (sender, jobs) = crossbeam_channel::unbounded();
        let waiting = Some(Loop { wanted, diffs, jobs, messages });
        Self { jobs: sender, requests: 0, waiting, tokens: crossbeam_channel::bounded(0) }
    }

    /// Nothing runs before this, so that the first frame has the machine to itself.
    pub fn start(&mut self, sheet: Arc<Sheet>) {
        let jobs = self.jobs.clone();
        if let Some(work) = self.waiting.take() {
            std::thread::spawn(move || work.run(sheet, jobs));
        }
    }

    pub fn run(&mut self, task: Task) {
        self.request(Job::Do(task, self.tokens.0.clone()));
    }

    pub fn show(&mut self, wanted: Wanted) {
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
    fn run(mut self, mut latest: Arc<Sheet>, jobs: Sender<Job>) {
        let (on_write, messages) = (jobs.clone(), self.messages.clone());
        let store = latest.review().watch_store(move || drop(on_write.send(Job::NoticeChange)));
        if let Err(error) = &store {
            let _ = messages.send(Message::Told(Err(error.clone())));
        }
        // Its first call brings whatever happened before the watching began.
        let _files = FilesWatch::start(latest.review().context(), move |change| {
            let _ = change.map_err(|error| messages.send(Message::Told(Err(error))));
            let _ = jobs.send(Job::NoticeChange);
        });

        let (mut requests, mut rest) = (0, SETTLING);
        while let Ok(job) = self.jobs.recv() {
            let (mut next, mut reload_at) = (Some(job), Instant::now() + rest);
            while let Some(job) = next {
                if !matches!(job, Job::NoticeChange) {
                    (requests, reload_at) = (requests + 1, Instant::now());
                }
                match job {
                    Job::Do(task, _token) => drop(self.messages.send(task(latest.reopen()))),
                    Job::Show(wanted) => self.wanted = wanted,
                    Job::NoticeChange => {}
                }
                next = self.jobs.recv_deadline(reload_at).ok();
            }
            let started = Instant::now();
            let sheet =
                latest.reopen().and_then(|review| Sheet::of(review, &self.wanted)).map(Arc::new);
            // Files that never stop changing get at most half of a processor's time.
            rest = started.elapsed().max(SETTLING);
            let _ = self.messages.send(Message::Loaded { sheet: sheet.clone(), requests });
            if let Ok(sheet) = sheet {
                latest = sheet;
                self.diffs.prepare(&latest, || !self.jobs.is_empty());
            }
        }
    }
}
