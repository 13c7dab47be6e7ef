//! Starts the program without the Rust runtime's set-up, which costs more than judging a usual
//! call.

/// Defines the entry point of a `#![no_main]` binary. It calls `$run` with the words of the
/// command line, and exits with the status that `$run` returns.
///
/// This is a macro because the symbol `main` must be in the binary. In the library it would clash
/// with the `main` of every test and benchmark.
#[doc(hidden)]
#[macro_export]
macro_rules! entry_point {
    ($run:path) => {
        #[unsafe(no_mangle)]
        extern "C" fn main(
            count: std::ffi::c_int,
            words: *const *const std::ffi::c_char,
        ) -> std::ffi::c_int {
            use std::ffi::{CStr, OsStr};
            use std::os::unix::ffi::OsStrExt;

            let mut arguments = Vec::with_capacity(count as usize);
            for index in 0..count as usize {
                // SAFETY: the C runtime passes `count` strings that live as long as the process.
                let word = unsafe { CStr::from_ptr(*words.add(index)) };
                arguments.push(OsStr::from_bytes(word.to_bytes()));
            }
            $run(&arguments).into()
        }
    };
}

/// Does what the Rust runtime would have done before `main`, in fewer system calls.
pub fn prepare() {
    survive_failed_writes();
    reserve_standard_streams();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    load_heap();
}

/// A call uses most of the heap that glibc starts with. Its pages cost less at once than one by one.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn load_heap() {
    const HEAP_BYTES: usize = 128 << 10;
    const USED_BYTES: usize = 96 << 10;
    // SAFETY: the advice changes no byte, and for a range that is not mapped it only fails.
    unsafe {
        let start = libc::sbrk(0).wrapping_byte_sub(HEAP_BYTES);
        libc::madvise(start, USED_BYTES, libc::MADV_POPULATE_WRITE);
    }
}

/// Makes a write to a closed pipe, or past `ulimit -f`, return an error. By default either one
/// ends the process.
fn survive_failed_writes() {
    // SAFETY: ignoring a signal installs no code.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Fills each closed standard stream with one that refuses writes.
///
/// After `qpolicy hook >&-`, the next file to be opened would otherwise become the standard
/// output, and the reply would be written into the journal.
fn reserve_standard_streams() {
    for descriptor in 0..3 {
        // SAFETY: `F_GETFD` only asks about the descriptor, and the path is a valid C string.
        unsafe {
            if libc::fcntl(descriptor, libc::F_GETFD) < 0 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY);
            }
        }
    }
}
