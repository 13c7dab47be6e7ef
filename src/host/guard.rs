//! The last line of defence. A client runs the call when its hook crashes or hangs, so a panic,
//! an abort, a stack overflow and runaway work each end in an answer that was prepared beforehand.

use std::panic::PanicHookInfo;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use super::sys::{Failure, Handler, Stream, failure};
use super::{sys, test_override};

const TOO_SLOW: &str = "qpolicy: judging this call took too long, so it is refused. \
    Split it into smaller calls. If it is small, the rulebook is too large or has a slow regex.\n";
const CRASHED: &str =
    "qpolicy: an internal failure kept this call from being judged, so it is refused.\n";
const NOTICE: &str = "{\"systemMessage\":\"qpolicy: an internal failure or its time limit \
    kept this event from being checked.\"}\n";

/// The exit status that every client takes as a refusal.
pub const REFUSING_STATUS: u8 = 2;
/// A debug build is slower, and shares the machine with other tests.
const DEBUG_SLOWDOWN: u32 = 20;

/// What becomes of an event that can't be checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OnFailure {
    Refuse,
    /// To refuse every prompt or every stop would lock the user out.
    TellUser,
}

/// The [`OnFailure`] in force, in a form that the failure handler can read without a lock.
static REFUSES: AtomicBool = AtomicBool::new(true);
/// The id of the running validator or fact, which must not outlive the hook, or else zero.
static CHILD: AtomicU32 = AtomicU32::new(0);

/// Does what the Rust runtime would have done before `main`, in fewer system calls.
pub fn start() {
    sys::startup::prepare();
}

/// From now on, a failure ends in the prepared answer.
pub fn install() {
    std::panic::set_hook(Box::new(on_panic));
    failure::catch::<PreparedAnswer>();
}

/// Sets what a failure answers, and how much processor time is left. Waiting does not count
/// against it.
pub fn arm(on_failure: OnFailure, time: Duration) {
    REFUSES.store(on_failure == OnFailure::Refuse, SeqCst);
    let time = match test_override::time_limit() {
        Some(time) => time,
        None if cfg!(debug_assertions) => time * DEBUG_SLOWDOWN,
        None => time,
    };
    failure::limit_processor_time(Some(time));
    test_override::crash_if_asked();
}

/// What is left of the processor time that [`arm`] has granted, or `None` while there is no limit.
pub(super) fn time_left() -> Option<Duration> {
    failure::processor_time_left()
}

fn on_panic(panic: &PanicHookInfo) {
    let _ = Stream::Stderr.send(&format!("qpolicy: {panic}\n"));
    failure::exit_at_once(PreparedAnswer::handle(Failure::Crash));
}

struct PreparedAnswer;

impl Handler for PreparedAnswer {
    fn handle(failure: Failure) -> u8 {
        sys::process::end_group(CHILD.load(SeqCst));
        let (stream, text, status) = match (REFUSES.load(SeqCst), failure) {
            (true, Failure::OutOfTime) => (Stream::Stderr, TOO_SLOW, REFUSING_STATUS),
            (true, Failure::Crash) => (Stream::Stderr, CRASHED, REFUSING_STATUS),
            (false, _) => (Stream::Stdout, NOTICE, 0),
        };
        let _ = stream.send(text);
        status
    }
}

/// While this lives, a child is running. Reading its output is not runaway work, so the time
/// limit is paused, and a failure ends the child too.
pub(super) struct RunningChild {
    _paused: Paused,
}

impl RunningChild {
    pub(super) fn new(id: u32) -> Self {
        CHILD.store(id, SeqCst);
        Self {
            _paused: Paused::new(),
        }
    }
}

impl Drop for RunningChild {
    fn drop(&mut self) {
        CHILD.store(0, SeqCst);
        sys::process::release_group();
    }
}

/// While this lives, the time limit is paused, for work that has a deadline of its own.
pub(super) struct Paused(Option<Duration>);

impl Paused {
    pub(super) fn new() -> Self {
        let left = time_left();
        failure::limit_processor_time(None);
        Self(left)
    }
}

impl Drop for Paused {
    fn drop(&mut self) {
        failure::limit_processor_time(self.0);
    }
}
