//! Registers the hook with a client.
//!
//! Everything is worked out as a [`Plan`] before anything is written, so a refusal leaves no half
//! of the work behind.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::lookup::entries;
use super::plugin;
use super::program::name_to_register;
use super::starter::{self, Change};
use crate::app::{team_file, workspace};
use crate::client::launcher::quote_for_any_shell;
use crate::client::settings::{Entry, Settings};
use crate::client::{Client, Scope};
use crate::host::project::{POLICIES, Project};
use crate::host::trust::{self, Trust};
use crate::host::{files, folders};

/// What the user has asked for.
pub struct Wanted<'a> {
    pub client: &'static Client,
    pub scope: Scope,
    /// The command line to run after each edit.
    pub tests: Option<&'a str>,
    /// The rulebook's folder, as it was typed.
    pub policies: Option<&'a Path>,
}

pub struct Plan {
    pub client: &'static Client,
    pub scope: Scope,
    /// The project as it is before the changes.
    pub project: Project,
    /// The command that the client will run.
    pub command: String,
    /// How the settings name this program.
    pub program: String,
    /// The client's settings as they will be, unless it takes a plugin.
    pub settings: Option<Settings>,
    pub tests: Option<Vec<String>>,
    pub changes: Vec<Change>,
    /// The folder that `command` names with `--policies`.
    policies: Option<PathBuf>,
}

impl Plan {
    pub fn new(wanted: &Wanted) -> Result<Self, String> {
        let Wanted { client, scope, .. } = *wanted;
        let project = workspace::here(None)?;
        let root = &project.root;
        let tests = wanted.tests.map(team_file::argv).transpose()?;
        let settings_path = settings_path(client, scope, root)?;
        let policies = policies_argument(wanted, root)?;
        let folder = rulebook_folder(policies.as_deref(), scope, root)?;
        let program = name_to_register(scope, root)?;
        let mut changes =
            starter::changes(&folder, tests.as_deref(), scope).map_err(nothing_changed)?;

        let (command, settings) = if client.wiring.takes_plugin {
            let launch = plugin::launch(program.clone(), client, scope, policies.as_deref());
            changes.extend(plugin::change(&launch, &settings_path).map_err(nothing_changed)?);
            (launch.command(root), None)
        } else {
            let command = hook_command(client, scope, &program, policies.as_deref());
            let policy = workspace::policy(&workspace::around(root, policies.as_deref()));
            let events = client.events_for(&policy);
            let mut settings = Settings::read(client, &settings_path).map_err(nothing_changed)?;
            changes.extend(register(&mut settings, &command, &events).map_err(nothing_changed)?);
            (command, Some(settings))
        };
        Ok(Self {
            client,
            scope,
            project,
            command,
            program,
            settings,
            tests,
            changes,
            policies,
        })
    }

    /// Writes the files, and tells `on_written` of each, as a later one may fail. Returns the
    /// project as it then is.
    pub fn apply(&self, mut on_written: impl FnMut(&Path)) -> Result<Project, String> {
        for Change { path, text } in &self.changes {
            files::write_atomically(path, text)
                .map_err(|error| format!("{}: {error}", path.display()))?;
            on_written(path);
        }
        let project = workspace::around(&self.project.root, self.policies.as_deref());
        if self.should_renew_trust() {
            let _ = trust::grant(&project);
        }
        Ok(project)
    }

    /// What the user has just asked for must not make a user-wide hook distrust the project.
    fn should_renew_trust(&self) -> bool {
        if self.scope == Scope::User || self.changes.is_empty() {
            return false;
        }
        let before = &self.project;
        let was_trusted = !before.has_rulebook() || trust::of(before) == Trust::Trusted;
        let entries = entries(self.client, &before.root);
        was_trusted && entries.iter().any(Entry::is_user_wide)
    }
}

/// Returns what must be written, unless the file is right as it is.
fn register(
    settings: &mut Settings,
    command: &str,
    events: &[&str],
) -> Result<Option<Change>, String> {
    let before = settings.text().to_owned();
    let had_refused_bom = settings.has_refused_bom();
    settings.register(command, events)?;
    let has_changed = settings.text() != before || had_refused_bom;
    Ok(has_changed.then(|| Change {
        path: settings.path.clone(),
        text: settings.text().to_owned(),
    }))
}

fn nothing_changed(cause: String) -> String {
    format!("{cause}. Nothing was changed")
}

fn settings_path(client: &Client, scope: Scope, root: &Path) -> Result<PathBuf, &'static str> {
    let Some(path) = scope.files(client, root).into_iter().next() else {
        return Err("HOME is not set, so your settings can't be found");
    };
    if scope == Scope::Project && Scope::User.files(client, root).contains(&path) {
        return Err("here the project's settings are your own; \
            run `qpolicy init` in a project, or `qpolicy init --user`");
    }
    Ok(path)
}

/// The folder to register with `--policies`. A project keeps the one that it already has.
fn policies_argument(wanted: &Wanted, root: &Path) -> Result<Option<PathBuf>, String> {
    let Some(typed) = wanted.policies else {
        return Ok(match wanted.scope {
            Scope::Project => workspace::registered_policies(root),
            Scope::User => None,
        });
    };
    let folder = std::path::absolute(typed).map_err(|error| error.to_string())?;
    // A project's entry is committed, so its folder must be found in every clone.
    if wanted.scope == Scope::Project
        && let Ok(relative) = folder.strip_prefix(root)
    {
        return Ok(Some(relative.to_owned()));
    }
    Ok(Some(folder))
}

fn rulebook_folder(
    policies: Option<&Path>,
    scope: Scope,
    root: &Path,
) -> Result<PathBuf, &'static str> {
    match (policies, scope) {
        (Some(folder), _) => Ok(root.join(folder)),
        (None, Scope::Project) => Ok(root.join(POLICIES)),
        (None, Scope::User) => {
            folders::user_policies().ok_or("HOME is not set, so your rulebook has no place")
        }
    }
}

fn hook_command(client: &Client, scope: Scope, program: &str, policies: Option<&Path>) -> String {
    let arguments = client.arguments(scope);
    let mut command = format!("{} {arguments}", quote_for_any_shell(program));
    if let Some(folder) = policies {
        let folder = folder.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        command += &format!(" --policies {}", quote_for_any_shell(&folder));
    }
    command
}
