//! Catches what would end the process without an answer, and limits its processor time.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use windows_sys::Win32::Foundation::{
    EXCEPTION_ACCESS_VIOLATION, EXCEPTION_ILLEGAL_INSTRUCTION, EXCEPTION_IN_PAGE_ERROR,
    EXCEPTION_STACK_OVERFLOW, FILETIME,
};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetProcessTimes, SetThreadStackGuarantee, TerminateProcess,
};

use crate::host::sys::{Failure, Handler};

/// This much of the stack is held back for the handler.
const HANDLER_STACK_BYTES: u32 = 64 << 10;
const WATCH_INTERVAL: Duration = Duration::from_millis(20);
const NO_LIMIT: u64 = u64::MAX;

static HANDLER: OnceLock<fn(Failure) -> u8> = OnceLock::new();
/// The processor time, in microseconds, that the process may have used in all.
static TIME_LIMIT: AtomicU64 = AtomicU64::new(NO_LIMIT);

pub fn catch<H: Handler>() {
    if HANDLER.set(H::handle).is_err() {
        return;
    }
    let mut bytes = HANDLER_STACK_BYTES;
    // SAFETY: the pointer is to a live number, and both callbacks have the types that are asked.
    unsafe {
        SetThreadStackGuarantee(&mut bytes);
        AddVectoredExceptionHandler(0, Some(on_exception));
        SetConsoleCtrlHandler(Some(on_request_to_end), 1);
    }
    // Windows has no timer that counts processor time.
    if std::thread::Builder::new().spawn(watch_time).is_err() {
        fail(Failure::Crash);
    }
}

/// Returns only if no handler is installed.
fn fail(failure: Failure) {
    static IS_FAILING: AtomicBool = AtomicBool::new(false);
    let Some(handle) = HANDLER.get() else {
        return;
    };
    // Another thread is giving the answer, and will end this one.
    while IS_FAILING.swap(true, SeqCst) {
        std::thread::sleep(WATCH_INTERVAL);
    }
    exit_at_once(handle(failure))
}

unsafe extern "system" fn on_exception(exception: *mut EXCEPTION_POINTERS) -> i32 {
    const FATAL: [i32; 4] = [
        EXCEPTION_STACK_OVERFLOW,
        EXCEPTION_ACCESS_VIOLATION,
        EXCEPTION_ILLEGAL_INSTRUCTION,
        EXCEPTION_IN_PAGE_ERROR,
    ];
    // SAFETY: the system passes a valid record.
    if FATAL.contains(&unsafe { (*(*exception).ExceptionRecord).ExceptionCode }) {
        fail(Failure::Crash);
    }
    EXCEPTION_CONTINUE_SEARCH
}

extern "system" fn on_request_to_end(_kind: u32) -> i32 {
    fail(Failure::Crash);
    0
}

pub fn exit_at_once(status: u8) -> ! {
    loop {
        // SAFETY: a process may always end itself.
        unsafe { TerminateProcess(GetCurrentProcess(), status.into()) };
    }
}

pub fn limit_processor_time(limit: Option<Duration>) {
    let deadline = limit.map(|limit| processor_time() + limit.as_micros() as u64);
    TIME_LIMIT.store(deadline.unwrap_or(NO_LIMIT), SeqCst);
}

pub fn processor_time_left() -> Option<Duration> {
    let limit = TIME_LIMIT.load(SeqCst);
    (limit != NO_LIMIT).then(|| Duration::from_micros(limit.saturating_sub(processor_time())))
}

fn watch_time() {
    loop {
        std::thread::sleep(WATCH_INTERVAL);
        if processor_time() >= TIME_LIMIT.load(SeqCst) {
            fail(Failure::OutOfTime);
        }
    }
}

/// In microseconds.
fn processor_time() -> u64 {
    let [mut started, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: each pointer is to a live `FILETIME`.
    unsafe {
        GetProcessTimes(
            GetCurrentProcess(),
            &mut started,
            &mut ended,
            &mut kernel,
            &mut user,
        )
    };
    let ticks =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    (ticks(kernel) + ticks(user)) / 10
}

/// Out of memory, Rust aborts in a way that Windows lets no handler catch. So it is caught here.
struct WatchedAllocator;

#[global_allocator]
static ALLOCATOR: WatchedAllocator = WatchedAllocator;

fn or_fail(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        fail(Failure::Crash);
    }
    memory
}

// SAFETY: each call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for WatchedAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller has promised the same.
        or_fail(unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller has promised the same.
        or_fail(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller has promised the same.
        unsafe { System.dealloc(memory, layout) }
    }
}
