//! The cmdlets that run a script or a program which is among their arguments.

use super::super::budget::STEP;
use super::super::state::{FOLDER, Outcome, State, scalar};
use super::super::walker::{Context, Walked};
use super::blocks::Invoked;
use super::calls::Cmdlet;
use super::methods::PROCESS_FOLDER;
use super::{PowerShell, Ran};
use crate::languages::analysis::Arg;
use crate::languages::powershell::binding::{Given, PATH};
use crate::languages::powershell::value::{self, Item};
use crate::languages::powershell::{paths, syntax};
use crate::text::path::FullPath;

/// With one of these, `Invoke-Command` runs its block on another machine.
const REMOTE: &[&str] = &[
    "-ComputerName",
    "-Session",
    "-HostName",
    "-ConnectionUri",
    "-VMName",
    "-VMId",
    "-ContainerId",
];

impl PowerShell<'_, '_> {
    /// Text that is not known becomes a command that is not known, named after its origin.
    pub fn invoke_expression(
        &mut self,
        mut cmdlet: Cmdlet,
        words: &[Arg],
        mut state: State,
    ) -> Walked<Ran> {
        self.record(&cmdlet, words, &mut state)?;
        let script = cmdlet
            .bound
            .take(&["-Command"])
            .or(cmdlet.piped)
            .unwrap_or_default();
        let script = value::joined(&script, "\n");
        self.walker.budget.spend(STEP + 4 * script.len())?;
        let block = syntax::parse(&script)?;
        self.run_body(&block, Invoked::in_same_scope(), state)
    }

    /// Its success says nothing about the program's.
    pub fn start_process(
        &mut self,
        mut cmdlet: Cmdlet,
        words: &[Arg],
        mut state: State,
    ) -> Walked<Ran> {
        let invocation = self.record(&cmdlet, words, &mut state)?;
        if !invocation.arguments.inert {
            self.walker.record_files(&invocation)?;
            let bound = &mut cmdlet.bound;
            let program = bound.take_text(PATH);
            // The items are joined with no quotes, and the program splits them again.
            let line = bound.take_text(&["-ArgumentList"]);
            let given = paths::split_command_line(&line)
                .into_iter()
                .map(Given::Bare)
                .collect();
            let mut child = state.clone();
            if let Some(folder) = bound.named(&["-WorkingDirectory"]) {
                let speller = self.walker.speller(&mut child);
                let folder = speller.path(&value::joined(folder, " "));
                child.set(FOLDER, scalar(speller.folder.join(&folder).as_str()));
            }
            let context = Context {
                elsewhere: self.walker.context.elsewhere || bound.has(&["-Verb", "-Credential"]),
                input: None,
                ..self.walker.context.with_wrapper(Some(invocation.index))
            };
            self.in_context(context, |shell| shell.program(&program, given, child))?;
        }
        Ok(self.printed_by(words, Outcome::either(state)))
    }

    /// `Invoke-Command` and `Start-Job`.
    pub fn invoke_command(
        &mut self,
        cmdlet: Cmdlet,
        words: &[Arg],
        mut state: State,
    ) -> Walked<Ran> {
        self.record(&cmdlet, words, &mut state)?;
        let bound = &cmdlet.bound;
        let is_a_name = |item: &Item| !matches!(item, Item::Block(_));
        let mut unnamed = bound.entries.iter().filter(|entry| entry.name.is_none());
        let names_machine = unnamed.any(|entry| entry.value.iter().flatten().any(is_a_name));
        let (mut child, mut context) = (state.clone(), self.walker.context.clone());
        if bound.has(REMOTE) || names_machine {
            context.elsewhere = true;
            child.set(FOLDER, scalar(FullPath::unknown().as_str()));
            child.forget(PROCESS_FOLDER);
        }
        let arguments = bound.named(&["-ArgumentList"]).into_iter().flatten();
        let given = Vec::from_iter(arguments.map(|item| Given::Value(vec![item.clone()])));
        self.in_context(context, |shell| {
            if let Some(file) = bound.named(PATH) {
                shell.program(&value::joined(file, " "), given.clone(), child.clone())?;
            }
            for item in bound.values() {
                if let Item::Block(index) = item {
                    shell.call_block(*index, Invoked::with(given.clone()), child.clone())?;
                }
            }
            Ok(())
        })?;
        Ok(self.printed_by(words, Outcome::either(state)))
    }
}
