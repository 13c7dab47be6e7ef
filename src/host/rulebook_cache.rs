//! Spares the hook from parsing a large rulebook file on every call.
//!
//! - It is never stale: the file is read each time, and an entry's name is the hash of that text and
//!   of the code that reads rulebooks.
//! - It loosens no layer: the organisation's files, which a user can't edit, never go through it.
//!   An entry that is damaged, or was made for another text, fails its checksum and is made anew.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::{files, folders, store};
use crate::policy::built_in_index;
use crate::rulebook::{Document, Layer, MOST_BYTES, Source, prepared};

/// A smaller file is parsed sooner than its entry is opened.
const LEAST_BYTES: usize = 2 << 10;
const MOST_ENTRY_BYTES: u64 = 8 * MOST_BYTES;
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// A hash of the sources that decide what an entry holds, which `build.rs` works out.
const FORMAT: &str = env!("QPOLICY_RULEBOOK_FORMAT");

static IS_ON: AtomicBool = AtomicBool::new(false);

/// For the hook alone. An entry lacks the examples, which the other commands need.
pub fn turn_on() {
    IS_ON.store(true, Relaxed);
}

/// Does what [`Source::read`] does.
pub fn read(name: &str, layer: Layer, bytes: Result<Vec<u8>, String>) -> Source {
    Source::read_with(name, layer, bytes, |document| {
        let is_worth_it = IS_ON.load(Relaxed) && document.text.len() >= LEAST_BYTES;
        if is_worth_it
            && layer > Layer::Organisation
            && let Ok(state) = folders::state()
        {
            load(&state.join("cache"), document, layer)
        } else {
            Source::parse(document, layer)
        }
    })
}

fn load(folder: &Path, document: Rc<Document>, layer: Layer) -> Source {
    let key = folders::digest([FORMAT, &document.text]);
    let path = folder.join(&key);
    if let Some(body) = stored_body(&path, &key) {
        let decoded = prepared::decode(body, Rc::clone(&document), layer);
        return decoded.unwrap_or_else(|| Source::parse(document, layer));
    }
    let source = Source::parse(document, layer);
    // Without an entry, the next call is only slower.
    let _ = store_entry(&path, &key, &source);
    source
}

/// An entry is a checksum and then its body.
fn stored_body(path: &Path, key: &str) -> Option<&'static [u8]> {
    // The rules borrow from it until the hook exits.
    let bytes = files::read(path, MOST_ENTRY_BYTES).ok()?.leak();
    let (sum, body) = bytes.split_first_chunk()?;
    (*sum == checksum(key, body)).then_some(body)
}

/// A file that can't be encoded gets an empty body, so that it is not tried on each call.
fn store_entry(path: &Path, key: &str, source: &Source) -> io::Result<()> {
    let replacement = store::Replacement::try_begin(path)?;
    let body = prepared::encode(source, built_in_index()).unwrap_or_default();
    store::expire_beside(path, LIFETIME);
    replacement.finish(&[checksum(key, &body).as_slice(), &body].concat())
}

/// It is against damage alone, since whoever can write an entry can work out any checksum. So it
/// need not be SHA-256, which is slow on a processor that has no instructions for it.
fn checksum(key: &str, body: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    (key, body).hash(&mut hasher);
    hasher.finish().to_le_bytes()
}
