//! What a call puts into a file, as far as it spells that out: by an edit tool, a patch or the shell.

use std::collections::BTreeMap;

use super::context::Context;
use super::input::{self, NestedJson, each_scalar};
use crate::languages::file_content::{self, Content};
use crate::languages::{Access, Mode, patch};
use crate::rulebook::compiled::FieldGlobs;
use crate::text::as_clean;

pub enum Change {
    /// All that the file is going to hold.
    Whole(String),
    /// `new` takes the place of `old`, which is empty for what is inserted or appended.
    Piece { old: String, new: String },
}

impl Change {
    fn new(mode: Mode, old: &str, new: &str) -> Self {
        let clean = |text: &str| as_clean(text.to_owned());
        match mode {
            Mode::Overwrite if old.is_empty() => Self::Whole(clean(new)),
            _ => Self::Piece {
                old: clean(old),
                new: clean(new),
            },
        }
    }
}

pub fn of(context: &Context, file: &Access) -> Vec<Change> {
    if matches!(file.mode, Mode::Read | Mode::Delete) {
        return Vec::new();
    }
    let mut changes = by_patch(context, file);
    if file.commands.is_empty() {
        changes.extend(by_tool(context, file));
    } else {
        changes.extend(by_shell(context, file));
    }
    changes
}

fn by_tool(context: &Context, file: &Access) -> Vec<Change> {
    let tool = context.parsed.tool();
    // `edits/0/old_string` belongs with `edits/0/new_string`.
    let by_parent = |fields: &[String]| {
        let mut texts = BTreeMap::new();
        let (input, globs) = (&context.call.input, FieldGlobs::new(fields));
        each_scalar(
            input,
            Some(&globs),
            NestedJson::KeepAsText,
            &mut |path, value| {
                let parent = path.rsplit_once('/').map_or("", |(parent, _)| parent);
                texts.extend(
                    value
                        .as_str()
                        .map(|text| (parent.to_owned(), text.to_owned())),
                );
            },
        );
        texts
    };
    let replaced = by_parent(&tool.replaces);
    let added = by_parent(&tool.adds).into_iter();
    Vec::from_iter(added.map(|(parent, new)| {
        let old = replaced.get(&parent).map_or("", String::as_str);
        Change::new(file.mode, old, &new)
    }))
}

fn by_patch(context: &Context, file: &Access) -> Vec<Change> {
    let (texts, folder) = match context.command(file.commands.clone().next()) {
        Some(command) => (patch::given_to(command), &command.folder),
        None => {
            let fields = context.parsed.tool().patch.iter();
            let texts = fields.flat_map(|field| input::strings_at(&context.call.input, field));
            (texts.collect(), &context.parsed.folder)
        }
    };
    let mut changes = Vec::new();
    for section in texts.into_iter().flat_map(patch::sections) {
        if folder.join(section.moved_to.unwrap_or(section.file)) == file.path {
            changes.push(Change::new(section.mode, &section.old, &section.new));
        }
    }
    changes
}

fn by_shell(context: &Context, file: &Access) -> Option<Change> {
    let analysis = context.analysis;
    let text = match &file.copy_of {
        // `cat > /tmp/a <<EOF … && mv /tmp/a src/a.js`
        Some(source) => match file_content::before(analysis, source, file.commands.start) {
            Content::Written { text, .. } => text,
            Content::OnDisk(_) | Content::Unknown => return None,
        },
        None => analysis.show(&file_content::printed_into(analysis, file)?),
    };
    Some(Change::new(file.mode, "", &text))
}
