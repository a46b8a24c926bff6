//! Shows on a terminal that a command is still at work, once it has taken a second.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(100);

/// Dropping the sender ends the thread.
static SHOWING: Mutex<Option<(mpsc::Sender<()>, JoinHandle<()>)>> = Mutex::new(None);

pub fn start() {
    if !std::io::stderr().is_terminal()
        || super::environment::variable("TERM").is_none_or(|term| term == "dumb")
    {
        return;
    }
    let (sender, stopped) = mpsc::channel();
    let thread = std::thread::spawn(move || {
        let (started, mut pause) = (Instant::now(), DELAY);
        while stopped.recv_timeout(pause) == Err(mpsc::RecvTimeoutError::Timeout) {
            let step = crate::progress::describe().unwrap_or("Working…".to_owned());
            let _ = write!(std::io::stderr(), "\r{step} {} s\x1b[K", started.elapsed().as_secs());
            pause = INTERVAL;
        }
        if pause == INTERVAL {
            let _ = write!(std::io::stderr(), "\r\x1b[K");
        }
    });
    *SHOWING.lock().unwrap_or_else(PoisonError::into_inner) = Some((sender, thread));
}

/// Shows nothing while `work` has the terminal.
pub fn paused<T>(work: impl FnOnce() -> T) -> T {
    let was_started = SHOWING.lock().unwrap_or_else(PoisonError::into_inner).is_some();
    stop();
    let result = work();
    if was_started {
        start();
    }
    result
}

/// Clears the line. Call it before anything else uses the terminal.
pub fn stop() {
    if let Some((sender, thread)) = SHOWING.lock().unwrap_or_else(PoisonError::into_inner).take() {
        drop(sender);
        let _ = thread.join();
    }
}
