//! Catches what would end the process without an answer, and limits its processor time.

use std::ffi::c_int;
use std::mem::{MaybeUninit, zeroed};
use std::ptr::null_mut;
use std::sync::Mutex;
use std::time::Duration;

use crate::host::sys::{Failure, Handler};

/// The handler has a stack of its own, as the usual one may be what has run out.
const HANDLER_STACK_BYTES: usize = 64 << 10;

/// The processor time at which the limit is reached. The timer's own count of what is left is no
/// use, as it grows by a tick each time that the timer is set.
static DEADLINE: Mutex<Option<Duration>> = Mutex::new(None);

/// From now on, every [`Failure`] runs `H` and exits.
pub fn catch<H: Handler>() {
    static mut STACK: MaybeUninit<[u8; HANDLER_STACK_BYTES]> = MaybeUninit::uninit();
    let stack = libc::stack_t {
        ss_sp: (&raw mut STACK).cast(),
        ss_flags: 0,
        ss_size: HANDLER_STACK_BYTES,
    };
    let signals = [
        libc::SIGABRT,
        libc::SIGSEGV,
        libc::SIGBUS,
        libc::SIGTERM,
        libc::SIGINT,
        libc::SIGHUP,
        libc::SIGQUIT,
        libc::SIGPROF,
    ];
    // SAFETY: the stack is static, and only the handler uses it. All zeroes is a valid
    // `sigaction`. A `Handler` makes only async-signal-safe calls.
    unsafe {
        libc::sigaltstack(&stack, null_mut());
        let mut action: libc::sigaction = zeroed();
        action.sa_sigaction = on_signal::<H> as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_ONSTACK;
        for signal in signals {
            libc::sigaction(signal, &action, null_mut());
        }
    }
}

extern "C" fn on_signal<H: Handler>(signal: c_int) {
    let failure = match signal {
        libc::SIGPROF => Failure::OutOfTime,
        _ => Failure::Crash,
    };
    exit_at_once(H::handle(failure))
}

/// Exits without running destructors or flushing buffers, which a failure may have left broken.
pub fn exit_at_once(status: u8) -> ! {
    // SAFETY: `_exit` has no preconditions, and is async-signal-safe.
    unsafe { libc::_exit(status.into()) }
}

/// Raises [`Failure::OutOfTime`] once this process has computed for `limit` more. Waiting does
/// not count, and `None` lifts the limit.
pub fn limit_processor_time(limit: Option<Duration>) {
    if let Ok(mut deadline) = DEADLINE.lock() {
        *deadline = limit.map(|limit| processor_time() + limit);
    }
    // To the timer, zero means no limit.
    let timer = limit.map_or(Duration::ZERO, |limit| limit.max(Duration::from_micros(1)));
    // SAFETY: the pointer is to a valid `itimerval`, for which all zeroes is a value.
    unsafe {
        let mut new: libc::itimerval = zeroed();
        new.it_value.tv_sec = timer.as_secs() as _;
        new.it_value.tv_usec = timer.subsec_micros() as _;
        libc::setitimer(libc::ITIMER_PROF, &new, null_mut());
    }
}

/// How much longer this process may compute, or `None` while there is no limit.
pub fn processor_time_left() -> Option<Duration> {
    let deadline = (*DEADLINE.lock().ok()?)?;
    Some(deadline.saturating_sub(processor_time()))
}

fn processor_time() -> Duration {
    // SAFETY: the pointer is to a valid `timespec`, for which all zeroes is a value.
    let used = unsafe {
        let mut used: libc::timespec = zeroed();
        libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut used);
        used
    };
    Duration::new(used.tv_sec as u64, used.tv_nsec as u32)
}
