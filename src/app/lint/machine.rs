//! Tells the linter what is known of this machine.

use crate::app::pipeline::Pipeline;
use crate::app::{registration, workspace};
use crate::client::{self, Client};
use crate::engine::Call;
use crate::host::programs;
use crate::host::project::Project;
use crate::lint::Machine;
use crate::rulebook::Diagnostic;
use crate::rulebook::event::Event;

/// Lints policies as they would be used in one project. The clients' settings are read only once,
/// since `import` lints a policy for each entry in them.
pub struct OnThisMachine<'a> {
    project: &'a Project,
    /// Each event that the hook is registered for, by its client's name for it.
    registered: Vec<(&'static Client, String)>,
}

impl<'a> OnThisMachine<'a> {
    pub fn new(project: &'a Project) -> Self {
        let mut registered = Vec::new();
        for client in client::ALL {
            for entry in registration::entries(client, &project.root) {
                registered.push((client, entry.event));
            }
        }
        Self {
            project,
            registered,
        }
    }

    /// The examples and programs of an outer rulebook are tried from that rulebook's own folder.
    pub fn lint(&self, pipeline: &Pipeline) -> Vec<Diagnostic> {
        let project = self.project;
        let mut all = Vec::new();
        for outer in project.each_as_started_in().take(project.outer.len()) {
            let found = OnThisMachine::new(&outer).lint_from_root(&Pipeline::whole(&outer));
            all.extend(found.into_iter().filter(|one| is_in(&outer, one)));
        }
        let mut own = self.lint_from_root(pipeline);
        own.retain(|one| !project.outer.iter().any(|outer| is_in(outer, one)));
        all.append(&mut own);
        all
    }

    fn lint_from_root(&self, pipeline: &Pipeline) -> Vec<Diagnostic> {
        let root = &self.project.root;
        let place = workspace::place(self.project, None);
        let runs_a_file = |command: &str| {
            let verdict = pipeline.preview(&Call::shell(command), &place);
            verdict.is_ok_and(|verdict| !verdict.followed.is_empty())
        };
        let is_registered = |event| self.is_registered(event);
        let machine = Machine {
            runs_a_file: Some(&runs_a_file),
            why_not_runnable: Some(&|program| programs::why_not_runnable(program, root)),
            is_folder: Some(&|path| root.join(path).is_dir()),
            // Before `init` no event is registered, and to say so of every rule would be noise.
            is_registered: (!self.registered.is_empty()).then_some(&is_registered),
        };
        pipeline.lint(&place, &machine)
    }

    fn is_registered(&self, event: Event) -> bool {
        let mut entries = self.registered.iter();
        entries.any(|(client, name)| client.wire_events(event).contains(&name.as_str()))
    }
}

fn is_in(rulebook: &Project, diagnostic: &Diagnostic) -> bool {
    let mut sources = rulebook.sources.iter();
    sources.any(|source| diagnostic.is_in(&source.document))
}
