//! The folder of kept copies: listing it, and holding it within its bounds.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::entry::{Entry, VERSION};
use crate::host::{folders, store, sys};

const MOST_BYTES: u64 = 1 << 30;
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// Data with no manifest by then was left by a hook that was killed.
const TIME_TO_FINISH: Duration = Duration::from_secs(10 * 60);

/// A sweep lists the whole store, which is too dear for every call. So each call adds a byte to the
/// tally for each unit that it has stored, and a full or old tally calls for a sweep.
const TALLY: &str = "tally";
const TALLY_UNIT: u64 = 64 << 10;
const FULL_TALLY: u64 = 256;
const OLD_TALLY: Duration = Duration::from_secs(60 * 60);

pub fn folder() -> io::Result<PathBuf> {
    Ok(folders::state()?.join("kept"))
}

pub fn data_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.data"))
}

pub fn manifest_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.json"))
}

/// The entries of the project at the real path `root`, newest first, and how many manifests of any
/// project can't be read.
pub fn entries(root: &str) -> io::Result<(Vec<Entry>, usize)> {
    let folder = folder()?;
    sweep(&folder);
    let (mut entries, mut unreadable) = (Vec::new(), 0);
    for (name, group) in groups(&folder)?.into_iter().rev() {
        if !group.has_manifest {
            continue;
        }
        let bytes = fs::read(manifest_path(&folder, &name)).unwrap_or_default();
        match serde_json::from_slice::<Entry>(&bytes) {
            Ok(entry) if entry.version == VERSION && entry.name == name => {
                if entry.origin.roots.iter().any(|own| own == root) {
                    entries.push(entry);
                }
            }
            _ => unreadable += 1,
        }
    }
    Ok((entries, unreadable))
}

pub fn purge(entries: &[Entry]) -> io::Result<()> {
    let folder = folder()?;
    for entry in entries {
        fs::remove_file(manifest_path(&folder, &entry.name))?;
        fs::remove_file(data_path(&folder, &entry.name))?;
    }
    Ok(())
}

/// Notes that `bytes` were stored, and sweeps if that is due.
pub fn note_stored(folder: &Path, bytes: u64) -> io::Result<()> {
    let path = folder.join(TALLY);
    let mut tally = sys::files::open_private(OpenOptions::new().append(true).create(true), &path)?;
    let before = tally.metadata()?;
    let units = (bytes / TALLY_UNIT + 1).min(FULL_TALLY);
    let is_due = before.len() == 0
        || before.len() + units >= FULL_TALLY
        || store::is_older(&before, OLD_TALLY);
    if !is_due {
        return tally.write_all(&b".".repeat(units as usize));
    }
    sys::files::empty(&tally, &path)?;
    tally.write_all(b".")?;
    sweep(folder);
    Ok(())
}

/// The files that share a stem.
#[derive(Default)]
struct Group {
    paths: Vec<PathBuf>,
    bytes: u64,
    has_manifest: bool,
    is_expired: bool,
    has_had_time: bool,
}

/// By their names, which is from the oldest on.
fn groups(folder: &Path) -> io::Result<BTreeMap<String, Group>> {
    let mut groups: BTreeMap<String, Group> = BTreeMap::new();
    let listing = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(groups),
        listing => listing?,
    };
    for file in listing.flatten() {
        let file_name = file.file_name();
        if let Some((stem, ending)) = file_name.to_string_lossy().split_once('.')
            && let Ok(metadata) = file.metadata()
        {
            let group = groups.entry(stem.to_owned()).or_default();
            let is_manifest = ending == "json";
            // The manifest is removed first, so that no entry is ever seen without its data.
            group
                .paths
                .insert(if is_manifest { 0 } else { group.paths.len() }, file.path());
            group.bytes += metadata.len();
            group.has_manifest |= is_manifest;
            group.is_expired |= store::is_older(&metadata, LIFETIME);
            group.has_had_time |= store::is_older(&metadata, TIME_TO_FINISH);
        }
    }
    Ok(groups)
}

/// Removes what is too old or was never finished, and then the oldest until the rest fits.
fn sweep(folder: &Path) {
    // Room is left for what may come before the next sweep.
    let mut room = Some(MOST_BYTES - FULL_TALLY * TALLY_UNIT);
    for group in groups(folder).unwrap_or_default().into_values().rev() {
        let is_abandoned = !group.has_manifest && group.has_had_time;
        if !group.is_expired && !is_abandoned {
            room = room.and_then(|room| room.checked_sub(group.bytes));
            if room.is_some() || !group.has_manifest {
                continue;
            }
        }
        for path in group.paths {
            let _ = fs::remove_file(path);
        }
    }
}
