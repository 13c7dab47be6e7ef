//! Splits SQL into words, strings and punctuation, and drops its comments, as one database would.

use crate::rulebook::program::SqlDialect;
use crate::text::is_unknown;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// A keyword, a bare name or a number, in lower case.
    Word(String),
    /// A name in quotes, which is never a keyword.
    Quoted(String),
    /// A string, without its quotes and escapes.
    Text(String),
    /// A command of the client, such as `\gexec` or `.open`, without its arguments.
    ClientCommand(String),
    /// A `;`, or whatever else sends a statement.
    End,
    Mark(char),
}

impl Token {
    /// The word that it is, or an empty one.
    pub fn word(&self) -> &str {
        match self {
            Self::Word(word) => word,
            _ => "",
        }
    }
}

/// What databases disagree on.
#[derive(Clone, Copy)]
pub struct Syntax {
    dialect: Option<SqlDialect>,
    backslash: Backslash,
}

/// What a backslash in a string is.
#[derive(Clone, Copy, PartialEq)]
enum Backslash {
    Text,
    Escape,
}

impl Syntax {
    pub fn of(dialect: Option<SqlDialect>) -> Self {
        Self {
            dialect,
            backslash: match dialect {
                Some(SqlDialect::MySql | SqlDialect::GoogleSql) => Backslash::Escape,
                _ => Backslash::Text,
            },
        }
    }

    pub fn with_backslash_escapes(self) -> Self {
        Self {
            backslash: Backslash::Escape,
            ..self
        }
    }

    fn is(self, dialect: SqlDialect) -> bool {
        self.dialect == Some(dialect)
    }

    fn may_be(self, dialect: SqlDialect) -> bool {
        self.dialect.is_none_or(|known| known == dialect)
    }

    fn starts_line_comment(self, text: &str) -> bool {
        if let Some(after) = text.strip_prefix("--") {
            // To MySQL, `1--1` is a subtraction.
            return !self.is(SqlDialect::MySql) || !after.starts_with(char::is_alphanumeric);
        }
        // To PostgreSQL, `#` is an operator.
        text.starts_with('#') && (self.is(SqlDialect::MySql) || self.is(SqlDialect::GoogleSql))
    }
}

pub struct Tokenized {
    pub tokens: Vec<Token>,
    /// No string is left open at the end.
    pub is_closed: bool,
}

pub fn tokenize(text: &str, syntax: Syntax) -> Tokenized {
    let mut reader = Reader {
        rest: text.trim_start_matches('\u{feff}'),
        syntax,
        tokens: Vec::new(),
        is_closed: true,
        starts_line: true,
        delimiter: None,
        rows_follow: false,
    };
    while let Some(first) = reader.rest.chars().next() {
        reader.step(first);
        reader.starts_line = first == '\n' || (reader.starts_line && first.is_whitespace());
    }
    Tokenized {
        tokens: reader.tokens,
        is_closed: reader.is_closed,
    }
}

struct Reader<'a> {
    rest: &'a str,
    syntax: Syntax,
    tokens: Vec<Token>,
    is_closed: bool,
    starts_line: bool,
    /// What MySQL's `DELIMITER` has set.
    delimiter: Option<&'a str>,
    /// The next lines are the data of a `COPY … FROM stdin`.
    rows_follow: bool,
}

impl<'a> Reader<'a> {
    /// Takes at least one character.
    fn step(&mut self, first: char) {
        let syntax = self.syntax;
        // Where the database is not known, these can hardly be anything but comments.
        let opens_with_comment = syntax.dialect.is_none()
            && self.starts_line
            && (self.rest.starts_with("# ") || self.rest.starts_with("// "));
        if first == '\n' && std::mem::take(&mut self.rows_follow) {
            self.rest = self.rest.split_once("\n\\.").map_or("", |(_, after)| after);
        } else if first.is_whitespace() {
            self.take_while(|c| c == first);
        } else if self.eat(";") || self.delimiter.is_some_and(|delimiter| self.eat(delimiter)) {
            self.end_statement();
        } else if opens_with_comment || syntax.starts_line_comment(self.rest) {
            self.take_while(|c| c != '\n');
        } else if syntax.may_be(SqlDialect::MySql) && (self.eat("/*!") || self.eat("/*M!")) {
            // MySQL runs what is in such a comment, after the version number.
            self.take_while(|c| c.is_ascii_digit());
        } else if self.eat("/*") {
            self.skip_block_comment();
        } else if self.eat("\\") {
            self.backslash_command();
        } else if first == '.' && self.starts_line && self.starts_statement() {
            let name = self.take_while(|c| !c.is_whitespace() && c != ';');
            self.client_command(name.to_owned());
        } else if let Some(token) = self.quoted(first) {
            self.tokens.push(token);
        } else if is_in_word(first) {
            self.word();
        } else {
            self.rest = self.rest.get(first.len_utf8()..).unwrap_or("");
            self.tokens.push(Token::Mark(first));
        }
    }

    fn starts_statement(&self) -> bool {
        matches!(self.tokens.last(), None | Some(Token::End))
    }

    fn eat(&mut self, start: &str) -> bool {
        let after = self.rest.strip_prefix(start);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let after = self.rest.trim_start_matches(wanted);
        let taken = self.rest.get(..self.rest.len() - after.len());
        self.rest = after;
        taken.unwrap_or("")
    }

    fn end_statement(&mut self) {
        let statement = self.tokens.rsplit(|token| *token == Token::End).next();
        let mut words = statement.unwrap_or(&[]).iter().map(Token::word);
        self.rows_follow |= words.next() == Some("copy") && words.any(|word| word == "stdin");
        self.tokens.push(Token::End);
    }

    fn skip_block_comment(&mut self) {
        let nests = self.syntax.is(SqlDialect::Postgres) || self.syntax.is(SqlDialect::TSql);
        let mut depth = 1_usize;
        while depth > 0 && !self.rest.is_empty() {
            if self.eat("*/") {
                depth -= 1;
            } else if nests && self.eat("/*") {
                depth += 1;
            } else if !self.eat("*") && !self.eat("/") {
                self.take_while(|c| c != '*' && c != '/');
            }
        }
    }

    fn backslash_command(&mut self) {
        // Some shells' `echo` makes a line break of `\n`.
        if self.eat("n") || self.eat("\\") {
            return;
        }
        let name = self.take_while(|c| c.is_ascii_alphabetic());
        if self.syntax.is(SqlDialect::MySql) && name.eq_ignore_ascii_case("g") {
            return self.end_statement();
        }
        self.client_command(format!("\\{name}"));
    }

    /// Its arguments are no SQL, so the quote in `\echo it's done` opens no string.
    fn client_command(&mut self, name: String) {
        self.take_while(|c| !matches!(c, '\n' | '\\' | ';'));
        let command = Token::ClientCommand(name);
        self.tokens.extend([Token::End, command, Token::End]);
    }

    fn word(&mut self) {
        let has_delimiter = self.delimiter.is_some();
        let word = self.take_while(|c| is_in_word(c) || (c == '$' && !has_delimiter));
        let word = word.to_lowercase();
        let after_blanks = self.rest.trim_start_matches([' ', '\t', '\r']);
        let ends_line = after_blanks.is_empty() || after_blanks.starts_with('\n');
        match word.as_str() {
            "go" if self.starts_line && ends_line && self.syntax.may_be(SqlDialect::TSql) => {
                self.end_statement();
            }
            "delimiter" if self.starts_statement() && self.syntax.may_be(SqlDialect::MySql) => {
                self.rest = after_blanks;
                let delimiter = self.take_while(|c| !c.is_whitespace());
                self.delimiter = Some(delimiter).filter(|text| (1..=16).contains(&text.len()));
            }
            "e" if self.syntax.may_be(SqlDialect::Postgres) && self.eat("'") => {
                let text = self.until("'", Backslash::Escape);
                self.tokens.push(Token::Text(text));
            }
            // The prefix of a Unicode string.
            "n" if self.rest.starts_with('\'') => {}
            _ => self.tokens.push(Token::Word(word)),
        }
    }

    /// The string or quoted name that starts here, if one does.
    fn quoted(&mut self, first: char) -> Option<Token> {
        let syntax = self.syntax;
        let has_brackets = syntax.is(SqlDialect::TSql) || syntax.is(SqlDialect::Sqlite);
        let (opener, closer) = match first {
            '\'' if syntax.is(SqlDialect::GoogleSql) && self.rest.starts_with("'''") => {
                ("'''", "'''")
            }
            '"' if syntax.is(SqlDialect::GoogleSql) && self.rest.starts_with("\"\"\"") => {
                ("\"\"\"", "\"\"\"")
            }
            '\'' => ("'", "'"),
            '"' => ("\"", "\""),
            '`' if !syntax.is(SqlDialect::Postgres) => ("`", "`"),
            '[' if has_brackets => ("[", "]"),
            '$' if syntax.may_be(SqlDialect::Postgres) => {
                let tag = dollar_tag(self.rest)?;
                (tag, tag)
            }
            _ => return None,
        };
        self.eat(opener);
        Some(match first {
            '$' => Token::Text(self.until(closer, Backslash::Text)),
            '\'' => Token::Text(self.until(closer, syntax.backslash)),
            // The databases that have backslash escapes also take `"…"` for a string.
            '"' if syntax.backslash == Backslash::Escape => {
                Token::Text(self.until(closer, Backslash::Escape))
            }
            _ => Token::Quoted(self.until(closer, Backslash::Text)),
        })
    }

    /// The text up to `closer`. A closer of one character stands for itself when it is doubled.
    fn until(&mut self, closer: &str, backslash: Backslash) -> String {
        let mut text = String::new();
        loop {
            if self.eat(closer) {
                if closer.len() > 1 || !self.eat(closer) {
                    return text;
                }
                text.push_str(closer);
                continue;
            }
            let is_escaped = backslash == Backslash::Escape && self.eat("\\");
            let mut characters = self.rest.chars();
            match characters.next() {
                Some('n' | 'r' | 't') if is_escaped => text.push('\n'),
                Some(character) => text.push(character),
                None => {
                    self.is_closed = false;
                    return text;
                }
            }
            self.rest = characters.as_str();
        }
    }
}

fn is_in_word(character: char) -> bool {
    (character.is_alphanumeric() || character == '_') && !is_unknown(character)
}

/// The `$$` or `$body$` that opens a string. `$1` is a parameter.
fn dollar_tag(text: &str) -> Option<&str> {
    let name = text.strip_prefix('$')?;
    let after = name.trim_start_matches(is_in_word).strip_prefix('$')?;
    let tag = text.get(..text.len() - after.len())?;
    (!name.starts_with(|c: char| c.is_ascii_digit())).then_some(tag)
}
