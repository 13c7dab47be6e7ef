//! Starts without the Rust runtime's set-up, which costs more than judging a usual call.
#![no_main]

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

#[unsafe(no_mangle)]
extern "C" fn main(count: c_int, words: *const *const c_char) -> c_int {
    // SAFETY: the C runtime passes `count` valid strings that live as long as the process.
    let word = |index| OsStr::from_bytes(unsafe { CStr::from_ptr(*words.add(index)) }.to_bytes());
    qpolicy::run(&(0..count as usize).map(word).collect::<Vec<_>>()).into()
}
