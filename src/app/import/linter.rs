//! Lints a text as if it were the imported file, beside the project's other rules.

use crate::app::lint::OnThisMachine;
use crate::app::pipeline::Pipeline;
use crate::app::workspace;
use crate::host::project::Project;
use crate::policy::Policy;
use crate::rulebook::{Diagnostic, Document, Layer, Source};

pub struct Linter<'a> {
    machine: OnThisMachine<'a>,
    /// The imported file, as messages name it.
    pub name: &'a str,
    /// Every layer's files, without that one.
    others: Vec<Source>,
    /// What lint says as things are, which is not the import's doing.
    known: Vec<Diagnostic>,
}

impl<'a> Linter<'a> {
    /// `old` is the text that the file has now.
    pub fn new(project: &'a Project, name: &'a str, old: &str) -> Self {
        let mut others = project.sources.clone();
        others.retain(|source| source.document.name != name);
        let mut linter = Self {
            machine: OnThisMachine::new(project),
            name,
            others: workspace::layers(others),
            known: Vec::new(),
        };
        // A single rule is tried without the old text, and the result with it.
        linter.known = [linter.faults(""), linter.faults(old)].concat();
        linter
    }

    /// The new errors and warnings. They can be in another file, as when its `[expect]` fails.
    pub fn faults(&self, text: &str) -> Vec<Diagnostic> {
        let mut sources = self.others.clone();
        sources.push(Source::parse(
            Document::new(self.name, text),
            Layer::Project,
        ));
        let mut faults = self.machine.lint(&Pipeline::new(Policy::new(sources)));
        faults.retain(|fault| !self.known.iter().any(|known| is_same(known, fault)));
        faults
    }
}

fn is_same(one: &Diagnostic, other: &Diagnostic) -> bool {
    one.document.name == other.document.name
        && one.range == other.range
        && one.message == other.message
}
