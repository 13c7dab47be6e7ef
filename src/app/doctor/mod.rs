//! Proves that the hook is set up and works, or finds what is wrong.

mod client;
mod client_check;
mod entries;
mod outcome;
mod plugin;
pub mod probe;
mod rulebook;
mod start;

pub use self::client::ClientReport;
pub use self::client_check::ClientCheck;
pub use self::outcome::Outcome;
pub use self::rulebook::RulebookCheck;
use super::pipeline::Pipeline;
use super::registration::{Ignored, ignored, left_behind, mentions_us, settings_files};
use crate::client::{ALL, Client, DEFAULT};
use crate::host::project::Project;
use crate::host::{journal, state_check};

pub struct Report {
    pub clients: Vec<ClientReport>,
    pub rulebook: Vec<RulebookCheck>,
    /// Why the hook can't keep its records, if it can't.
    pub unwritable_state: Option<String>,
    pub ignored: Vec<Ignored>,
    /// The project's newest line in the journal, which shows that a real client has run the hook.
    pub last_heard: Option<journal::Entry>,
}

impl Report {
    pub fn failures(&self) -> usize {
        let mut outcomes: Vec<_> = self.rulebook.iter().map(RulebookCheck::outcome).collect();
        for client in &self.clients {
            outcomes.extend(client.checks.iter().map(ClientCheck::outcome));
        }
        outcomes.retain(|outcome| *outcome == Outcome::Fail);
        outcomes.len() + usize::from(self.unwritable_state.is_some())
    }
}

/// Without `only`, it checks each client that has the hook.
pub fn examine(project: &Project, only: Option<&'static Client>) -> Report {
    let pipeline = Pipeline::whole(project);
    let clients = match only {
        Some(client) => vec![client],
        None => clients_in_use(project),
    };
    let mut reports = Vec::new();
    for client in &clients {
        reports.push(client::check(client, &pipeline, project));
    }
    Report {
        clients: reports,
        rulebook: rulebook::check(&pipeline, project),
        unwritable_state: state_check::check().err(),
        ignored: ignored(&clients, project),
        last_heard: last_heard(project),
    }
}

/// If no client has the hook, the default one is reported as lacking it.
fn clients_in_use(project: &Project) -> Vec<&'static Client> {
    let mut clients = Vec::new();
    for client in ALL.into_iter().rev() {
        let files = settings_files(client, &project.root);
        let managed = client.wiring.managed(&project.root);
        let mut paths = files.iter().map(|(path, _)| path).chain(&managed);
        if paths.any(|path| mentions_us(path)) || left_behind(client).is_some() {
            clients.push(client);
        }
    }
    if clients.is_empty() {
        clients.push(DEFAULT);
    }
    clients
}

fn last_heard(project: &Project) -> Option<journal::Entry> {
    let roots = project.roots(None);
    let entries = journal::entries().ok()?.flatten();
    entries
        .filter(|entry| roots.iter().any(|root| root.as_str() == entry.project))
        .last()
}
