//! A `within` that names no folder, or that seems to confine more than it does.

use super::linter::{Entry, Linter};
use crate::rulebook::{Code, Fault, Layer, Span, written};
use crate::text::strings::Strings;

pub fn check_entry(linter: &mut Linter, Entry { keys, span, .. }: &Entry) {
    check_folders(linter, &keys.within, &span.at("within"));
}

/// The `within` at the top of the file.
pub fn check_file(linter: &mut Linter) {
    let source = linter.source;
    let file = &source.file;
    check_folders(linter, &file.within, &source.span("within"));
    for (key, is_given) in [
        ("enable", !file.enable.is_empty()),
        ("disable", !file.disable.is_empty()),
        ("amend", !file.amend.is_empty()),
    ] {
        if is_given && file.within.is_some() {
            let message = format!(
                "`within` confines only this file's own rules, so `{key}` holds everywhere"
            );
            let help =
                "move it to another file; `[amend.ID]` can give a rule a `within` of its own";
            linter.report(&source.span(key), Fault::new(Code::IdleKey, message, help));
        }
    }
}

fn check_folders(linter: &mut Linter, folders: &Option<Strings>, span: &Span) {
    let Some(is_folder) = linter.machine.is_folder else {
        return;
    };
    if linter.source.layer != Layer::Project {
        return;
    }
    for folder in written::items(folders) {
        let is_plain =
            !folder.starts_with(['@', '!', '~']) && !folder.contains(['*', '?', '[', '{']);
        if is_plain && !is_folder(folder) {
            let message = format!("there is no folder `{folder}`");
            let help = "write it from the project's root, or start it with `**/` for any depth";
            let fault = Fault::new(Code::NeverMatches, message, help);
            linter.report(&span.at(folder), fault);
        }
    }
}
