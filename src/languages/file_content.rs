//! What a script has put into a file by the time one of its commands runs, as in
//! `echo 'rm -r a' > tidy.sh; sh tidy.sh`.

use super::MOST_BYTES;
use super::analysis::{Access, Analysis, Mode};
use super::shell::syntax::escapes;
use crate::text::is_known;
use crate::text::path::FullPath;

pub enum Content {
    OnDisk(FullPath),
    /// The script has written this, after what was on the disk if `appends`.
    Written {
        text: String,
        appends: Option<FullPath>,
    },
    /// The script has written what only exists at run time, as with `curl -o`.
    Unknown,
}

pub fn before(analysis: &Analysis, path: &FullPath, command: usize) -> Content {
    let (mut path, mut pieces) = (path.clone(), Vec::new());
    let earlier = analysis
        .files
        .iter()
        .filter(|file| file.mode.is_write() && file.commands.end <= command);
    let mut appends = true;
    for file in earlier.rev() {
        if file.path != path {
            continue;
        }
        match (printed_into(analysis, file), &file.copy_of, file.mode) {
            (_, Some(source), _) => path = source.clone(),
            (Some(text), _, mode) => {
                pieces.push(text);
                if mode == Mode::Overwrite {
                    appends = false;
                    break;
                }
            }
            (None, _, Mode::Overwrite) if pieces.is_empty() => return Content::Unknown,
            // What an edit such as `sed -i` makes of it is not known, and most of it stays.
            (None, _, Mode::Write) if file.redirect || !is_moved(analysis, file) => {
                pieces.push(String::new())
            }
            _ => {}
        }
    }
    if pieces.is_empty() {
        return if is_known(path.as_str()) {
            Content::OnDisk(path)
        } else {
            Content::Unknown
        };
    }
    Content::Written {
        text: analysis.show(&String::from_iter(pieces.into_iter().rev())),
        appends: appends.then_some(path),
    }
}

fn is_moved(analysis: &Analysis, file: &Access) -> bool {
    analysis
        .files
        .iter()
        .any(|other| other.copy_of.as_ref() == Some(&file.path))
}

/// The text that goes into a file, as far as `echo`, `printf` and heredocs make it known.
pub fn printed_into(analysis: &Analysis, file: &Access) -> Option<String> {
    let mut printed = None;
    for command in analysis.commands.get(file.commands.clone())? {
        let arguments = command.words.get(1..)?;
        let text = match command.program.as_str() {
            "echo" => Some(escapes::echo(arguments)),
            "printf" => escapes::printf(arguments, MOST_BYTES),
            _ if command.arguments.grammar.forwards => {
                let input = command
                    .input
                    .as_ref()
                    .filter(|input| !input.text.is_empty());
                input.map(|input| input.text.clone())
            }
            _ => None,
        };
        if let Some(text) = text {
            printed.get_or_insert_with(String::new).push_str(&text);
        }
    }
    printed
}
