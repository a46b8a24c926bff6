//! What long work is under way. The library only counts; a front end may look and show it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// Innermost last.
static STEPS: Mutex<Vec<Weak<Step>>> = Mutex::new(Vec::new());

/// One stretch of work. It ends when it is dropped.
pub struct Step {
    what: &'static str,
    total: usize,
    done: AtomicUsize,
}

impl Step {
    /// `total` is 0 for work that cannot be counted.
    pub fn begin(what: &'static str, total: usize) -> Arc<Self> {
        let step = Arc::new(Self { what, total, done: AtomicUsize::new(0) });
        let mut steps = STEPS.lock().unwrap_or_else(PoisonError::into_inner);
        steps.retain(|step| step.strong_count() > 0);
        steps.push(Arc::downgrade(&step));
        step
    }

    pub fn advance(&self) {
        self.done.fetch_add(1, Ordering::Relaxed);
    }
}

/// The step under way, in git's style: "Reading files: 40% (200/500)".
pub fn describe() -> Option<String> {
    let step = STEPS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .iter()
        .rev()
        .find_map(Weak::upgrade)?;
    let done = step.done.load(Ordering::Relaxed);
    Some(match (done * 100).checked_div(step.total) {
        Some(percent) => format!("{}: {percent}% ({done}/{})", step.what, step.total),
        None => format!("{}…", step.what),
    })
}
