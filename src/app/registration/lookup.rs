//! Finds out where the hook is registered.

use std::path::{Path, PathBuf};

use crate::client::plugin::Plugin;
use crate::client::settings::{ClaudePlugin, Entry, Settings};
use crate::client::{Client, Scope};
use crate::host::files;
use crate::host::project::Project;
use crate::host::trust::{self, Trust};

/// Each settings file of `client` that exists, the project's and then the user's.
pub fn settings_files(client: &Client, root: &Path) -> Vec<(PathBuf, Scope)> {
    let user_files = Scope::User.files(client, root);
    let mut found = Vec::new();
    for path in Scope::Project.files(client, root) {
        // When the project is the home folder, `.claude/settings.json` is the user's file.
        if !user_files.contains(&path) {
            found.push((path, Scope::Project));
        }
    }
    for path in user_files {
        found.push((path, Scope::User));
    }
    found.retain(|(path, _)| path.symlink_metadata().is_ok());
    found
}

/// Our entries for `client` in the project's and the user's files, and in Claude Code's plugin.
pub fn entries(client: &'static Client, root: &Path) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (path, _) in settings_files(client, root) {
        entries.extend(entries_in(client, &path, root));
    }
    if let Some(plugin) = ClaudePlugin::find(client, root)
        && let Ok(settings) = Settings::read(client, &plugin.hooks_file())
    {
        entries.extend(settings.entries());
    }
    entries
}

/// Our entries in one file. One that can't be read has none.
pub fn entries_in(client: &'static Client, path: &Path, root: &Path) -> Vec<Entry> {
    let entries = if client.wiring.takes_plugin {
        Plugin::read(path).map(|plugin| plugin.entries(root))
    } else {
        Settings::read(client, path).map(|settings| settings.entries())
    };
    entries.unwrap_or_default()
}

/// Whether a client only has a user-wide hook here, and that hook distrusts the project.
pub fn distrusts(client: &'static Client, project: &Project) -> bool {
    let entries = entries(client, &project.root);
    !entries.is_empty()
        && entries.iter().all(Entry::is_user_wide)
        && project
            .rulebooks()
            .any(|rulebook| rulebook.has_rulebook() && trust::of(rulebook) != Trust::Trusted)
}

/// The user's settings in their usual place, if they have the hook and a variable sends the client
/// elsewhere. It comes with that variable.
pub fn left_behind(client: &Client) -> Option<(PathBuf, &'static str)> {
    let wiring = &client.wiring;
    let usual = wiring.usual_folder()?;
    let file = usual.join(wiring.user_file);
    let is_left = wiring.moved_folder()? != usual && mentions_us(&file);
    is_left.then_some((file, wiring.folder_variable?.name))
}

/// Whether a file may hold our entry, also when it can't be read as settings.
pub fn mentions_us(path: &Path) -> bool {
    files::read_text(path).is_some_and(|text| text.contains("qpolicy"))
}
