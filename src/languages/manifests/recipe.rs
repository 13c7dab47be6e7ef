//! What make and just share: a recipe, whose lines become tasks.

use std::rc::Rc;

use super::{MOST_TASKS, Task};
use crate::text::path::FullPath;

pub struct Line {
    pub number: usize,
    pub text: String,
}

/// How a recipe's lines are run.
#[derive(Clone, Copy)]
pub enum Shells {
    OneForEachLine,
    /// As with `.ONESHELL:`, where a `cd` holds for the lines after it.
    OneForAll,
}

/// A recipe with its variables filled in.
pub struct ExpandedRecipe<'a> {
    pub name: &'a str,
    pub file: &'a FullPath,
    pub folder: &'a FullPath,
    pub lines: Vec<Line>,
}

impl ExpandedRecipe<'_> {
    pub fn into_tasks(self, shells: Shells) -> Vec<Task> {
        let mut lines = self.lines;
        let whole = Vec::from_iter(lines.iter().map(|line| line.text.as_str())).join("\n");
        if let (Shells::OneForAll, Some(first)) = (shells, lines.first_mut()) {
            first.text.clone_from(&whole);
            lines.truncate(1);
        }
        // One too many is kept, by which the caller sees that the limit was passed.
        lines.truncate(MOST_TASKS + 1);
        let definition = Rc::from(whole);
        let tasks = lines.into_iter().map(|line| Task {
            name: self.name.to_owned(),
            file: Some(self.file.clone()),
            line: line.number,
            script: line.text,
            definition: Rc::clone(&definition),
            arguments: Vec::new(),
            folder: self.folder.clone(),
            is_alias: false,
        });
        tasks.collect()
    }
}
