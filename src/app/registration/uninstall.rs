//! Takes the hook out of the clients' settings, and leaves all else.

use std::path::{Path, PathBuf};

use super::lookup::{mentions_us, settings_files};
use crate::client::plugin::Plugin;
use crate::client::settings::{ClaudePlugin, Entry, Settings};
use crate::client::{self, Client, Scope};
use crate::host::files;

/// What uninstalling would do. Working it out changes nothing.
#[derive(Default)]
pub struct Plan {
    /// One for each file of the scope that has the hook.
    pub removals: Vec<Removal>,
    /// What is wrong with each file that may have the hook and can't be read.
    pub unreadable: Vec<String>,
    pub remains_in_other_scope: bool,
    /// Claude Code has our plugin on, and only it can remove that.
    pub remains_as_plugin: bool,
}

impl Plan {
    /// Without `only`, it covers every client.
    pub fn new(only: Option<&'static Client>, scope: Scope, root: &Path) -> Self {
        let mut plan = Self::default();
        let all = Vec::from_iter(client::ALL.into_iter().rev());
        for client in only.map_or(all, |only| vec![only]) {
            plan.remains_as_plugin |= ClaudePlugin::find(client, root).is_some();
            for (path, file_scope) in settings_files(client, root) {
                match Removal::of(client, &path) {
                    Ok(None) => {}
                    Ok(Some(_)) if file_scope != scope => plan.remains_in_other_scope = true,
                    Ok(Some(removal)) => plan.removals.push(removal),
                    Err(cause) => {
                        // A broken file of a client that never had the hook is not our concern.
                        let may_have_it = only.is_some() || client.is_default || mentions_us(&path);
                        if file_scope == scope && may_have_it {
                            plan.unreadable.push(cause);
                        }
                    }
                }
            }
        }
        plan
    }
}

/// One file, with the hook taken out.
pub struct Removal {
    path: PathBuf,
    /// What is left of its settings. Of a plugin, nothing is.
    settings: Option<Settings>,
    pub changes_the_file: bool,
}

impl Removal {
    /// There is none if the file lacks the hook.
    fn of(client: &'static Client, path: &Path) -> Result<Option<Self>, String> {
        if client.wiring.takes_plugin {
            return Ok(Plugin::read(path)?.is_ours().then(|| Self {
                path: path.to_owned(),
                settings: None,
                changes_the_file: true,
            }));
        }
        let mut settings = Settings::read(client, path)?;
        if settings.entries().is_empty() {
            return Ok(None);
        }
        let before = settings.text().to_owned();
        settings.remove()?;
        Ok(Some(Self {
            path: path.to_owned(),
            changes_the_file: settings.text() != before,
            settings: Some(settings),
        }))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The entries that stay because they do more than run the hook, as `qpolicy hook | tee log`
    /// does.
    pub fn entries_left(&self) -> Vec<Entry> {
        self.settings.iter().flat_map(Settings::entries).collect()
    }

    pub fn apply(&self) -> Result<(), String> {
        let path = self.path();
        // Where a client reads a folder of files, the hook has one to itself.
        let written = match &self.settings {
            Some(settings) if settings.has_hooks() || !path.ends_with("qpolicy.json") => {
                files::write_atomically(path, settings.text())
            }
            _ => std::fs::remove_file(path),
        };
        written.map_err(|error| format!("{}: {error}", path.display()))
    }
}
