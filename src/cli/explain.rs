//! Prints how a call was read, for `check --explain`.

use super::output::{self, LABEL_WIDTH, label, labelled, paint};
use crate::app::explain::{Command, Explanation, Remark};
use crate::text::{one_line, shorten};

const LONGEST_LINE: usize = 400;

pub fn show(explanation: &Explanation) {
    let tool = explanation.tool.as_deref().unwrap_or("");
    let call = format!("{} {tool}", explanation.event);
    say!("{}", labelled("call", call.trim_end()));
    for command in &explanation.commands {
        show_command(command);
    }
    for file in &explanation.files {
        say!("{}", labelled(file.access, &file.path));
    }
    for piece in &explanation.followed {
        say!("{}", labelled("follows", &piece.route));
        for command in &piece.commands {
            show_detail("runs", std::slice::from_ref(&command.line));
        }
    }
    if let Some(problem) = &explanation.problem {
        say!("{}", labelled("problem", problem));
    }
    say!();
}

fn show_command(command: &Command) {
    let line = shorten(&command.line, LONGEST_LINE);
    say!(
        "{} {}",
        label("runs", LABEL_WIDTH),
        paint(output::HEADING, &line)
    );

    let mut setting = vec![command.folder.clone()];
    for remark in &command.remarks {
        setting.push(describe(*remark).to_owned());
    }
    let mut unknown = Vec::new();
    for index in &command.unknown {
        unknown.extend(command.words.get(*index).cloned());
    }
    show_detail("in", &setting);
    show_detail("paths", &command.paths);
    show_detail("unknown", &unknown);
    show_detail("calls", &command.calls);
}

fn describe(remark: Remark) -> &'static str {
    match remark {
        Remark::Elsewhere => "elsewhere or as someone else",
        Remark::WithVariables => "with variables set",
        Remark::Guessed => "if it is a command",
    }
}

fn show_detail(name: &str, items: &[String]) {
    if !items.is_empty() {
        let items = shorten(&items.join(", "), LONGEST_LINE);
        say!("          {name} {}", one_line(&items));
    }
}
