//! Printing. A closed pipe is not an error, and colour is only for a terminal.

use std::cell::RefCell;
use std::env;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use anstyle::{AnsiColor, Style};

use crate::host::{Stream, enable_colours};

use crate::text::{one_line, printable, printable_json};

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// How a moment is shown, in UTC.
pub const TIME: &str = "%Y-%m-%d %H:%M:%SZ";

/// Prints a line. Text from outside must come through [`one_line`], [`printable`] or [`paint`].
macro_rules! say {
    () => { $crate::cli::output::put("\n") };
    ($($format:tt)*) => { $crate::cli::output::put(&(format!($($format)*) + "\n")) };
}

/// The standard output, and the first error in writing to it. Keeping that error for [`finish`]
/// spares every line of printing a `?`.
struct Output {
    stream: BufWriter<Stdout>,
    error: Option<io::Error>,
}

thread_local! {
    static OUTPUT: RefCell<Output> = RefCell::new(Output {
        stream: BufWriter::new(io::stdout()),
        error: None,
    });
}

fn with_stdout(write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
    OUTPUT.with_borrow_mut(|output| {
        if output.error.is_none() {
            output.error = write(&mut output.stream).err();
        }
    });
}

/// Prints `text` as it is.
pub fn put(text: &str) {
    with_stdout(|stream| stream.write_all(text.as_bytes()));
}

pub fn flush() {
    with_stdout(Write::flush);
}

/// Reports whether all was printed. In `qpolicy rules | head`, the reader leaves early, and that
/// is no failure.
pub fn finish() -> Result<(), String> {
    flush();
    OUTPUT.with_borrow(|output| match &output.error {
        Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("the output can't be written: {error}"))
        }
        _ => Ok(()),
    })
}

/// Prints to the standard error, after all that was said before.
pub fn warn(text: &str) {
    flush();
    let _ = Stream::Stderr.send(&(printable(text) + "\n"));
}

pub fn json(value: &impl serde::Serialize) {
    let text = serde_json::to_string_pretty(value).unwrap_or_default();
    say!("{}", printable_json(&text));
}

/// Like [`json`], on one line.
pub fn json_line(value: &impl serde::Serialize) {
    let text = serde_json::to_string(value).unwrap_or_default();
    say!("{}", printable_json(&text));
}

pub fn has_colour() -> bool {
    let is_unwanted = env::var("NO_COLOR").is_ok_and(|value| !value.is_empty());
    let is_unsupported = env::var("TERM").is_ok_and(|value| value == "dumb");
    io::stdout().is_terminal() && !is_unwanted && !is_unsupported && enable_colours()
}

/// `text` on one line, and in `style` if the output has colour.
pub fn paint(style: Style, text: &str) -> String {
    let style = if has_colour() { style } else { Style::new() };
    format!("{style}{}{style:#}", one_line(text))
}

/// The style of a verdict, or of a decision in the journal. It goes by the word, as a journal may
/// hold words that a later release wrote.
pub fn style_of(word: &str) -> Style {
    match word {
        "deny" | "block" | "error" => BAD,
        "ask" => CAUTION,
        "pass" | "allow" | "approved" => GOOD,
        _ => FAINT,
    }
}

/// The column in which `check` prints words such as `deny` and `follows`.
pub const LABEL_WIDTH: usize = 7;

/// A word in [its own style](style_of), padded to a column.
pub fn label(word: &str, width: usize) -> String {
    paint(style_of(word), &format!("{word:width$}"))
}

/// A line of `check`: a label, and then `text`.
pub fn labelled(word: &str, text: &str) -> String {
    format!("{} {}", label(word, LABEL_WIDTH), one_line(text))
}

/// The width of a column of rule ids. One long id must not push every other line to the right.
pub fn id_column_width<'a>(ids: impl Iterator<Item = &'a str>) -> usize {
    const WIDEST: usize = 40;
    let longest = ids.map(|id| id.chars().count()).max();
    longest.unwrap_or(0).min(WIDEST)
}

/// An exception as it is written in a rulebook.
pub fn allow_line(entry: &str) -> String {
    one_line(&format!("allow = [{}]", toml::Value::from(entry)))
}
