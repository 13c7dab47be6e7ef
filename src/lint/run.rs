//! Runs every check on every file.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::linter::{Entry, Linter, Machine};
use super::tools::Tools;
use super::{
    checks, conflicts, criteria, declarations, examples, fields, file_globs, idle_exceptions,
    idle_keys, names, overruled, patterns, regexes, still_off, temporary, within, words,
};
use crate::engine::Place;
use crate::policy::Policy;
use crate::rulebook::{Depth, Diagnostic, Rulebook, Source, verify};

/// The diagnostics, by file and in the order of their lines.
pub fn lint(policy: &Policy, place: &Place, machine: &Machine) -> Vec<Diagnostic> {
    let mut all = Vec::new();
    for source in &policy.sources {
        let book = policy.book_of(source.layer);
        let mut linter = Linter {
            policy,
            place,
            machine,
            source,
            book,
            tools: Tools::new(&book.tables),
            diagnostics: verify(source, book, Depth::Thorough),
        };
        if source.applies() && !source.needs_newer() {
            check_file(&mut linter);
        }
        all.append(&mut linter.diagnostics);
    }
    // A bad item on a list is found once for each rule that uses the list.
    let mut seen = BTreeSet::new();
    all.retain(|one| {
        seen.insert((
            one.document.name.clone(),
            one.range.start,
            one.message.clone(),
        ))
    });
    all.sort_by_key(|one| {
        let mut sources = policy.sources.iter();
        let file = sources.position(|source| one.is_in(&source.document));
        (file, one.range.start)
    });
    all
}

fn check_file(linter: &mut Linter) {
    for entry in &entries(linter.source, linter.book) {
        names::check_entry(linter, entry);
        examples::check_entry(linter, entry);
        criteria::check_entry(linter, entry);
        file_globs::check_entry(linter, entry);
        within::check_entry(linter, entry);
        patterns::check_entry(linter, entry);
        regexes::check_entry(linter, entry);
        fields::check_entry(linter, entry);
        idle_keys::check_entry(linter, entry);
        words::check_entry(linter, entry);
        overruled::check_entry(linter, entry);
        idle_exceptions::check_entry(linter, entry);
        temporary::check_entry(linter, entry);
    }
    names::check_facts(linter);
    names::check_lists(linter);
    words::check_facts(linter);
    words::check_tools(linter);
    declarations::check_tables(linter);
    checks::check_list(linter);
    conflicts::check_file(linter);
    temporary::check_file(linter);
    temporary::check_ended_amendments(linter);
    still_off::check_file(linter);
    within::check_file(linter);
    examples::check_expectations(linter);
    overruled::check_loosening(linter);
}

fn entries<'a>(source: &'a Source, book: &'a Rulebook) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    let is_this_file = |other: &Rc<Source>| std::ptr::eq(&**other, source);
    for rule in &book.rules {
        if rule.source().is_some_and(is_this_file) {
            let table = source.file.rule.get(&*rule.id);
            entries.push(Entry {
                rule,
                keys: table.map_or(rule.written(), |keys| keys),
                span: rule.span(),
            });
        }

        if let Some(keys) = source.file.amend.get(&*rule.id)
            && rule.amended_in.iter().any(is_this_file)
        {
            let span = source.span("amend").at(&rule.id);
            entries.push(Entry { rule, keys, span });
        }
    }
    entries
}
