//! A bound on the time that work on the disk or in git may take.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

/// The time that some work may take, counted from the first look at it.
pub struct Deadline {
    time: Duration,
    started: OnceCell<Instant>,
}

impl Deadline {
    /// What a call may spend on looking, and again on keeping.
    pub fn of_a_call() -> Self {
        // A debug build is slower, and shares the machine with other tests.
        let seconds = if cfg!(debug_assertions) { 8 } else { 1 };
        Self::after(Duration::from_secs(seconds))
    }

    pub fn after(time: Duration) -> Self {
        let started = OnceCell::new();
        Self { time, started }
    }

    pub fn left(&self) -> Option<Duration> {
        self.time
            .checked_sub(self.started.get_or_init(Instant::now).elapsed())
    }
}
