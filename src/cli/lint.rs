//! `qpolicy lint`: every diagnostic of a rulebook in one run.

use std::path::{Path, PathBuf};

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource, Severity,
};
use serde_json::{Value, json};

use super::Done;
use super::output;
use crate::app::lint::{self, Report};
use crate::app::workspace;
use crate::rulebook::Diagnostic;
use crate::text::{counted, one_line, printable, shorten};

const MOST_SHOWN: usize = 200;
/// Of a longer line, only the part around the fault is shown.
const MOST_COLUMNS: usize = 240;

/// Check the rulebook and run its examples. Exit 1 on errors
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  qpolicy lint\n  qpolicy lint --json draft.toml")]
pub struct Options {
    /// Rulebook files or folders [default: every layer in force here]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Exit 1 on warnings too
    #[arg(long)]
    strict: bool,
}

pub fn run(options: &Options, policies: Option<&Path>) -> Done {
    let project = workspace::here(policies)?;
    let report = match options.paths.as_slice() {
        [] => lint::every_layer(&project, policies),
        paths => lint::named(&project, paths),
    };
    if options.json {
        output::json(&json!({
            "errors": report.errors(),
            "warnings": report.warnings(),
            "problems": Vec::from_iter(report.diagnostics.iter().map(as_json)),
        }));
    } else {
        for diagnostic in report.diagnostics.iter().take(MOST_SHOWN) {
            say!("{}", render(diagnostic));
        }
        say!("{}", summary(&report));
    }
    let fails = report.errors() > 0 || (options.strict && report.warnings() > 0);
    Ok(u8::from(fails))
}

fn summary(report: &Report) -> String {
    let files = counted(report.files, "file");
    if !report.diagnostics.is_empty() {
        let errors = counted(report.errors(), "error");
        let warnings = counted(report.warnings(), "warning");
        format!("{files}: {errors}, {warnings}.")
    } else if report.files > 0 {
        format!("{files}: no problems.")
    } else {
        "No rulebook file was found, so only the built-in rules apply. `qpolicy init` writes one."
            .to_owned()
    }
}

/// The line on which a diagnostic starts, cut around what is underlined.
struct Line<'a> {
    /// Counted from 1.
    number: usize,
    before: &'a str,
    marked: &'a str,
    after: &'a str,
}

impl<'a> Line<'a> {
    fn of(diagnostic: &'a Diagnostic) -> Self {
        let (document, span) = (&diagnostic.document, &diagnostic.range);
        let (earlier, later) = document
            .text
            .split_at_checked(span.start)
            .unwrap_or(("", ""));
        let rest = later.lines().next().unwrap_or("");
        let (marked, after) = rest.split_at_checked(span.len()).unwrap_or((rest, ""));
        Self {
            number: document.line(span.start),
            before: earlier.rsplit('\n').next().unwrap_or(""),
            marked,
            after,
        }
    }
}

fn severity(diagnostic: &Diagnostic) -> (Severity, &'static str) {
    if diagnostic.is_error() {
        (Severity::Error, "error")
    } else {
        (Severity::Warning, "warning")
    }
}

fn as_json(diagnostic: &Diagnostic) -> Value {
    let line = Line::of(diagnostic);
    let (_, severity) = severity(diagnostic);
    json!({
        "severity": severity,
        "code": diagnostic.code.name(),
        "file": diagnostic.document.name,
        "line": line.number,
        "column": line.before.chars().count() + 1,
        "text": shorten(line.marked, MOST_COLUMNS),
        "message": diagnostic.message,
        "help": diagnostic.help,
    })
}

fn render(diagnostic: &Diagnostic) -> String {
    let (severity, severity_word) = severity(diagnostic);
    let file = one_line(&diagnostic.document.name);
    let message = one_line(&shorten(&diagnostic.message, 400));
    let (excerpt, underline) = excerpt(diagnostic);
    // A diagnostic with the whole file has no excerpt, whose heading would have named the file.
    let rendering = if diagnostic.document.text.is_empty() || diagnostic.range == (0..0) {
        MietteDiagnostic::new(format!("{file}: {message}"))
    } else {
        MietteDiagnostic::new(message).with_label(underline)
    };
    let rendering = rendering
        .with_code(diagnostic.code.name())
        .with_help(one_line(&shorten(&diagnostic.help, 600)))
        .with_severity(severity);
    let report = miette::Report::new(rendering).with_source_code(NamedSource::new(file, excerpt));

    let theme = if output::has_colour() {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let mut rendered = String::new();
    let _ = GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(false)
        .render_report(&mut rendered, report.as_ref());
    format!("{severity_word}: {}", rendered.replacen("\n\n", "\n", 1))
}

/// The text that the renderer gets in place of the file, and what to underline in it.
///
/// It holds the diagnostic's line and the one above, cut to length and safe to print. The lines
/// before them are left blank, so that the numbers stay right.
fn excerpt(diagnostic: &Diagnostic) -> (String, LabeledSpan) {
    let line = Line::of(diagnostic);
    let mut text = String::new();
    if let Some(blank_lines) = line.number.checked_sub(2)
        && let Some(above) = diagnostic.document.text.lines().nth(blank_lines)
    {
        text = format!("{}{}\n", "\n".repeat(blank_lines), fitted(above));
    }
    let too_far_left = line.before.chars().count().saturating_sub(MOST_COLUMNS);
    text += &fitted(&String::from_iter(line.before.chars().skip(too_far_left)));
    let marked = fitted(line.marked);
    let underline = LabeledSpan::underline((text.len(), marked.len()));
    // The space gives a diagnostic at the very end of the line something to point at.
    (format!("{text}{marked}{} ", fitted(line.after)), underline)
}

fn fitted(text: &str) -> String {
    printable(&shorten(text, MOST_COLUMNS))
}
