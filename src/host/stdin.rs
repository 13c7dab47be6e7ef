//! Reads a payload from a standard input that may never close.

use std::io::{self, IsTerminal, Read, StdinLock};
use std::time::{Duration, Instant};

use serde::de::IgnoredAny;

use super::sys::streams::wait_for_input;

pub const MOST_BYTES: usize = 64 << 20;
/// The size of the buffer inside [`io::Stdin`]. Given less room than this, it would keep bytes
/// back, and [`wait_for_input`] can't see those.
const LEAST_ROOM: usize = 8 << 10;
const MOST_GROWTH: usize = 1 << 20;

/// How long a stream may pause before it is worth asking whether the JSON so far is whole.
const PAUSE: Duration = Duration::from_millis(5);
/// A client on a busy machine may stall for seconds. This much silence means that no more is coming.
const PATIENCE: Duration = Duration::from_secs(10);
/// A stream that only trickles must not hold the hook until the client gives up on it.
const DEADLINE: Duration = Duration::from_secs(30);

/// Reads until the input ends or falls silent, or until there are more than [`MOST_BYTES`].
pub fn read() -> io::Result<Vec<u8>> {
    let mut input = io::stdin().lock();
    let mut bytes = vec![0; LEAST_ROOM];
    let mut length = 0;
    let started = Instant::now();
    while length <= MOST_BYTES {
        if !is_more_coming(&input, bytes.get(..length).unwrap_or_default(), started) {
            break;
        }
        if bytes.len() - length < LEAST_ROOM {
            bytes.resize((2 * bytes.len()).min(length + MOST_GROWTH), 0);
        }
        match input.read(bytes.get_mut(length..).unwrap_or_default()) {
            Ok(0) => break,
            Ok(count) => length += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    bytes.truncate(length);
    Ok(bytes)
}

fn is_more_coming(input: &StdinLock, so_far: &[u8], started: Instant) -> bool {
    // Not every kind of pipe on Windows can be asked whether it has more.
    if cfg!(windows) && is_whole_object(so_far) {
        return false;
    }
    if wait_for_input(input, PAUSE) {
        return true;
    }
    if is_whole_object(so_far) {
        return false;
    }
    // A person who is typing may take as long as they like.
    input.is_terminal() || (started.elapsed() < DEADLINE && wait_for_input(input, PATIENCE))
}

fn is_whole_object(bytes: &[u8]) -> bool {
    let bytes = without_boms(bytes).trim_ascii_end();
    bytes.ends_with(b"}") && serde_json::from_slice::<IgnoredAny>(bytes).is_ok()
}

/// JSON from another program, without the byte-order marks in front. On its way through
/// PowerShell's pipe, Cursor's payload may get two.
pub fn without_boms(mut bytes: &[u8]) -> &[u8] {
    while let Some(rest) = bytes.strip_prefix("\u{feff}".as_bytes()) {
        bytes = rest;
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_is_whole_at_its_last_brace_behind_any_marks() {
        for marks in ["", "\u{feff}", "\u{feff}\u{feff}"] {
            assert!(is_whole_object(
                format!("{marks}{{\"a\": {{}}}}\r\n").as_bytes()
            ));
            assert!(!is_whole_object(format!("{marks}{{\"a\": {{}}").as_bytes()));
        }
    }
}
