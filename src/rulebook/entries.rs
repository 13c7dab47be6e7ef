//! How the [index](super::index) lays out its entries.
//!
//! An entry has a small *head*, by which a call decides whether it needs the entry, and a *body*.
//! All heads lie together and all bodies lie after them, so passing an entry over loads no page of
//! its body.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::text::glob;

/// A lookup by name reads about this many heads.
const NAMES_IN_A_BUCKET: usize = 12;

/// The bodies of all entries.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Bodies<'a>(pub &'a [u8]);

/// Where in [`Bodies`] one of them is.
#[derive(Clone, Copy, Deserialize, Serialize)]
struct Extent {
    start: usize,
    length: usize,
}

/// Pairs of a head and an [`Extent`], one after another.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Heads<'a>(pub &'a [u8]);

impl<'a> Heads<'a> {
    /// Each head with its body. `Head` is the type that they were written as.
    pub fn read<Head: Deserialize<'a>>(
        self,
        bodies: Bodies<'a>,
    ) -> impl Iterator<Item = (Head, &'a [u8])> {
        let mut unread = self.0;
        std::iter::from_fn(move || {
            if unread.is_empty() {
                return None;
            }
            let ((head, Extent { start, length }), rest) = decode_first(unread);
            unread = rest;
            Some((head, bodies.0.get(start..start + length)?))
        })
    }
}

/// Entries whose head is a name, or a glob for names such as `python3.*`. Several may share one.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct ByName<'a> {
    #[serde(borrow)]
    buckets: Vec<Heads<'a>>,
    globs: Heads<'a>,
}

impl<'a> ByName<'a> {
    /// The bodies under this very name, in the order in which they were added.
    pub fn get(&self, name: &str, bodies: Bodies<'a>) -> impl Iterator<Item = &'a [u8]> {
        let bucket = self.buckets.get(bucket_of(name, self.buckets.len()));
        // As bytes, the names are not checked for being UTF-8.
        let entries = bucket.copied().unwrap_or_default().read::<&[u8]>(bodies);
        entries.filter_map(move |(head, body)| (head == name.as_bytes()).then_some(body))
    }

    /// The entries that [`Self::get`] leaves out.
    pub fn globs(&self, bodies: Bodies<'a>) -> impl Iterator<Item = (&'a str, &'a [u8])> {
        self.globs.read(bodies)
    }

    /// The names that are no globs.
    pub fn names(&self, bodies: Bodies<'a>) -> impl Iterator<Item = &'a str> {
        let buckets = self.buckets.iter();
        let entries = buckets.flat_map(move |bucket| bucket.read(bodies));
        entries.map(|(name, _)| name)
    }
}

fn bucket_of(name: &str, buckets: usize) -> usize {
    (hash(name.as_bytes()) as usize) % buckets.max(1)
}

/// It is the same on every machine, as it must be when one builds for another.
pub fn hash(name: &[u8]) -> u32 {
    let mut hash = 0_u32;
    for byte in name {
        hash = hash.wrapping_mul(31).wrapping_add(u32::from(*byte));
    }
    hash
}

/// Collects the bodies, and encodes the heads that point to them.
#[derive(Default)]
pub struct Writer {
    bodies: Vec<u8>,
    /// `[program."{rm,unlink}"]` is two entries with one body.
    extents: BTreeMap<Vec<u8>, Extent>,
}

/// What a [`ByName`] borrows.
pub struct EncodedByName {
    buckets: Vec<Vec<u8>>,
    globs: Vec<u8>,
}

impl Writer {
    /// Returns the bytes to append to some [`Heads`].
    pub fn add(&mut self, head: impl Serialize, body: &[u8]) -> postcard::Result<Vec<u8>> {
        let extent = self.extents.entry(body.to_vec()).or_insert_with(|| {
            let (start, length) = (self.bodies.len(), body.len());
            self.bodies.extend(body);
            Extent { start, length }
        });
        postcard::to_allocvec(&(head, *extent))
    }

    pub fn add_by_name(
        &mut self,
        entries: &[(String, Vec<u8>)],
    ) -> postcard::Result<EncodedByName> {
        let count = entries.len().div_ceil(NAMES_IN_A_BUCKET);
        let (mut buckets, mut globs) = (vec![Vec::new(); count], Vec::new());
        for (name, body) in entries {
            let head = self.add(name, body)?;
            // A lone `*` is not a glob but the table that holds for every program.
            if name != "*" && glob::has_wildcard(name) {
                globs.extend(head);
            } else if let Some(bucket) = buckets.get_mut(bucket_of(name, count)) {
                bucket.extend(head);
            }
        }
        Ok(EncodedByName { buckets, globs })
    }

    pub fn bodies(&self) -> Bodies<'_> {
        Bodies(&self.bodies)
    }
}

impl EncodedByName {
    pub fn borrowed(&self) -> ByName<'_> {
        ByName {
            buckets: self.buckets.iter().map(|bucket| Heads(bucket)).collect(),
            globs: Heads(&self.globs),
        }
    }
}

pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> T {
    decode_first(bytes).0
}

/// The first value in `bytes`, and what follows it.
#[expect(
    clippy::expect_used,
    reason = "the build has decoded every entry; a crash refuses the call, and a default would let it pass"
)]
pub fn decode_first<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> (T, &'a [u8]) {
    postcard::take_from_bytes(bytes).expect("the built-in packs are damaged")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_leads_to_its_bodies_and_equal_bodies_are_stored_once() {
        let mut entries = Vec::from_iter((0..100).map(|n| (format!("p{n}"), vec![n % 10])));
        entries.extend([("p7".to_owned(), vec![0]), ("p*".to_owned(), vec![1])]);
        let mut writer = Writer::default();
        let encoded = writer.add_by_name(&entries).unwrap();
        let (by_name, bodies) = (encoded.borrowed(), writer.bodies());
        assert_eq!(bodies.0.len(), 10);
        for n in 8..100 {
            let name = format!("p{n}");
            assert_eq!(Vec::from_iter(by_name.get(&name, bodies)), [[n % 10]]);
        }
        assert_eq!(Vec::from_iter(by_name.get("p7", bodies)), [[7], [0]]);
        assert_eq!(by_name.get("p100", bodies).count(), 0);
        assert_eq!(Vec::from_iter(by_name.globs(bodies)), [("p*", &[1][..])]);
    }
}
