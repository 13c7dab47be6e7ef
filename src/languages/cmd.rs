//! Splits a script of cmd into its commands.
//!
//! Control flow is not followed. Every bracket simply ends a command, so `if exist a (del a)` is
//! `if exist a` and `del a`, and none is missed.

use std::iter::Peekable;
use std::mem;
use std::str::Chars;

use super::analysis::{Arg, Mode};

/// What comes before a command.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Link {
    #[default]
    None,
    Pipe,
    And,
}

/// Its words have no quotes or escapes, and their variables are as written.
#[derive(Debug, Default)]
pub struct Line {
    pub link: Link,
    pub words: Vec<String>,
    pub redirects: Vec<(Mode, String)>,
}

impl Line {
    fn is_of(&self, program: &str) -> bool {
        self.words
            .first()
            .is_some_and(|word| word.eq_ignore_ascii_case(program))
    }

    /// The words of the command itself, past the head of an `if` or a `for`.
    pub fn command(&self) -> &[String] {
        let mut words = self.words.as_slice();
        loop {
            words = match words {
                [first, rest @ ..]
                    if is_one_of(first, &["if", "not", "else", "do", "call", "/i"]) =>
                {
                    rest
                }
                [first, _, rest @ ..] if is_one_of(first, &["exist", "defined", "errorlevel"]) => {
                    rest
                }
                [first, rest @ ..] if first.contains("==") => rest,
                [_, sign, _, rest @ ..]
                    if is_one_of(sign, &["==", "equ", "neq", "lss", "leq", "gtr", "geq"]) =>
                {
                    rest
                }
                _ => return words,
            };
        }
    }
}

fn is_one_of(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(word))
}

/// The script in `cmd /c rd "a b"`, whose caller puts quotes around a word with blanks.
pub fn command_line(words: &[Arg]) -> String {
    let mut line = Vec::new();
    for (at, Arg { text, .. }) in words.iter().enumerate() {
        // In `cmd /c "rd a" b`, cmd takes the first quotes away, unless they hold a program's path.
        let is_program =
            text.to_ascii_lowercase().ends_with(".exe") && text.get(1..3) == Some(r":\");
        let needs_quotes = text.contains(' ') && !text.contains('"') && (at > 0 || is_program);
        line.push(if needs_quotes {
            format!("\"{text}\"")
        } else {
            text.clone()
        });
    }
    line.join(" ")
}

pub fn split(text: &str) -> Vec<Line> {
    let mut lexer = Lexer {
        characters: text.chars().peekable(),
        lines: Vec::new(),
        line: Line::default(),
        word: None,
        redirect: None,
    };
    while let Some(character) = lexer.characters.next() {
        lexer.read(character);
    }
    lexer.end_line(Link::None);
    lexer.lines
}

struct Lexer<'a> {
    characters: Peekable<Chars<'a>>,
    lines: Vec<Line>,
    line: Line,
    word: Option<String>,
    /// The next word is the file of such a redirect.
    redirect: Option<Mode>,
}

impl Lexer<'_> {
    fn read(&mut self, character: char) {
        let is_first = self.word.is_none() && self.line.words.is_empty();
        match character {
            '^' => match self.characters.find(|next| *next != '\r') {
                Some('\n') | None => {}
                Some(escaped) => self.push(escaped),
            },
            '"' => self.read_quoted(),
            '@' if is_first => {}
            // A label, or `:: a comment`.
            ':' if is_first => self.skip_line(),
            ' ' | '\t' | '\r' | ',' => {
                self.end_word();
                if self.line.words.len() == 1 && self.line.is_of("rem") {
                    self.line.words.clear();
                    self.skip_line();
                }
            }
            '>' | '<' => self.read_redirect(character),
            '&' if self.skip('&') => self.end_line(Link::And),
            '|' if !self.skip('|') => self.end_line(Link::Pipe),
            // In `echo a (b)`, a bracket is text.
            '(' if self.line.is_of("echo") => self.push('('),
            '&' | '|' | '\n' | '(' | ')' => self.end_line(Link::None),
            _ => self.push(character),
        }
    }

    fn skip(&mut self, expected: char) -> bool {
        self.characters.next_if_eq(&expected).is_some()
    }

    fn skip_line(&mut self) {
        while self.characters.next_if(|next| *next != '\n').is_some() {}
    }

    fn push(&mut self, character: char) {
        self.word.get_or_insert_default().push(character);
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else {
            return;
        };
        match self.redirect.take() {
            Some(mode) => self.line.redirects.push((mode, word)),
            // `rd/s/q` is `rd /s /q`, and so is `rd /s/q`.
            None => match glued_switches(&word) {
                Some(words) => self.line.words.extend(words),
                None => self.line.words.push(word),
            },
        }
    }

    fn end_line(&mut self, next: Link) {
        self.end_word();
        let line = mem::take(&mut self.line);
        self.line.link = next;
        if !line.words.is_empty() || !line.redirects.is_empty() {
            self.lines.push(line);
        }
    }

    /// A quote that is not closed ends with its line.
    fn read_quoted(&mut self) {
        let word = self.word.get_or_insert_default();
        while let Some(next) = self.characters.next_if(|next| !"\"\r\n".contains(*next)) {
            word.push(next);
        }
        self.skip('"');
    }

    fn read_redirect(&mut self, sign: char) {
        // A digit before it is the number of a stream, as in `2>`.
        self.word
            .take_if(|word| matches!(word.as_bytes(), [b'0'..=b'9']));
        self.end_word();
        let mode = match sign {
            '<' => Mode::Read,
            _ if self.skip('>') => Mode::Write,
            _ => Mode::Overwrite,
        };
        if self.skip('&') {
            self.characters.next();
        } else {
            self.redirect = Some(mode);
        }
    }
}

/// `/c/a` is left alone, since Git Bash spells a path so.
fn glued_switches(word: &str) -> Option<Vec<String>> {
    let (name, switches) = word.split_once('/')?;
    let takes_switches = is_one_of(name, &["", "rd", "rmdir", "del", "erase"]);
    if !takes_switches
        || !switches
            .split('/')
            .all(|one| is_one_of(one, &["s", "q", "f", "y"]))
    {
        return None;
    }
    let mut words = Vec::from_iter((!name.is_empty()).then(|| name.to_owned()));
    words.extend(switches.split('/').map(|one| format!("/{one}")));
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(text: &str) -> Vec<String> {
        Vec::from_iter(split(text).iter().map(|line| line.command().join("|")))
    }

    #[test]
    fn only_double_quotes_and_carets_escape() {
        assert_eq!(commands(r#"a 'b c' "d&e"^&f&g"#), ["a|'b|c'|d&e&f", "g"]);
    }

    #[test]
    fn heads_comments_and_glued_switches_are_taken_apart() {
        let text =
            "@if not exist a rd/s/q b\r\nrem del c & del d\r\n:: del e\r\nif %x% equ 1 del /q/f g";
        assert_eq!(commands(text), ["rd|/s|/q|b", "del|/q|/f|g"]);
    }

    #[test]
    fn a_redirect_is_no_word() {
        let lines = split("dir 2>>log 2>&1 <in");
        assert_eq!(lines[0].words, ["dir"]);
        let expected = [
            (Mode::Write, "log".to_owned()),
            (Mode::Read, "in".to_owned()),
        ];
        assert_eq!(lines[0].redirects, expected);
    }
}
