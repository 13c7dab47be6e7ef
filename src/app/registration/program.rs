//! The program of an entry: how `init` names it, and which file a client then gets.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::client::Scope;
use crate::client::launcher::{self, PROGRAM};
use crate::client::settings::Entry;
use crate::host::programs;

/// This program, as an entry in `scope` of the project at `root` must name it.
pub fn name_to_register(scope: Scope, root: &Path) -> Result<String, String> {
    let on_path = on_path(root).filter(|found| is_this_program(found));
    if scope == Scope::Project && (on_path.is_some() || launcher::pinned(root).is_some()) {
        return Ok(PROGRAM.to_owned());
    }
    // A link on `PATH` outlasts the version that it leads to.
    let path = on_path.map_or_else(std::env::current_exe, Ok);
    let path = path.map_err(|error| format!("this program's own path can't be found: {error}"))?;
    let path = path
        .to_str()
        .ok_or("this program's path is not UTF-8, so no settings file can hold it")?;
    Ok(path.replace(MAIN_SEPARATOR, "/"))
}

/// With `PATH=target/debug:$PATH` the program is found here, but not after the agent's `cd`.
fn on_path(root: &Path) -> Option<PathBuf> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let is_in_relative_folder = std::env::split_paths(&search_path)
        .any(|folder| folder.is_relative() && folder.join(PROGRAM).exists());
    programs::find(PROGRAM, root).filter(|found| found.is_absolute() && !is_in_relative_folder)
}

/// The file that `entry`, whose command names `program`, runs in a session that began in `start`.
pub fn run_by(entry: &Entry, program: &str, start: &Path) -> Option<PathBuf> {
    let named = || programs::find(program, start);
    if !entry.searches() {
        return named();
    }
    launcher::pinned(start)
        .or_else(named)
        .or_else(|| programs::find(PROGRAM, start))
}

pub fn is_this_program(file: &Path) -> bool {
    std::env::current_exe().is_ok_and(|this| is_same_file(file, &this))
}

/// Whether `file` is ours, as far as that shows without reading it: it is the one on `PATH`, or
/// has this binary's size. A project may hold any file under our name.
pub fn seems_to_be_qpolicy(file: &Path, root: &Path) -> bool {
    let size = |file: &Path| Some(file.metadata().ok()?.len());
    let this = std::env::current_exe().ok();
    this.is_some_and(|this| size(file).is_some() && size(&this) == size(file))
        || on_path(root).is_some_and(|found| !found.starts_with(root) && is_same_file(&found, file))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}
