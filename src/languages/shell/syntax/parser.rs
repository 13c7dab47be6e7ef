//! Where parsing starts, and how commands are joined into pipelines, chains and lists.

use super::cursor::{Parsed, Parser};
use super::tree::{Chain, Link, List, Node, Pipeline};

/// The builtins whose arguments are read as assignments, as in `export a=(1 2)`.
pub const DECLARERS: [&str; 5] = ["export", "declare", "local", "readonly", "typeset"];

/// The reserved words that end a list when they stand where a command would start.
const CLOSING_KEYWORDS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

/// Parses a whole script. `depth` is how deeply it is nested already, as the argument of a
/// `bash -c` is.
pub fn parse(source: &str, depth: usize) -> Parsed<List> {
    let mut parser = Parser::new(source, depth);
    let list = parser.list()?;
    if parser.at_end() {
        Ok(list)
    } else {
        Err(parser.unexpected())
    }
}

/// The length of the whole commands and lines before a script's first fault. `None` if it has none.
pub fn length_before_fault(source: &str) -> Option<usize> {
    let mut length = 0;
    let read = Parser::new(source, 0).top_level(&mut length);
    read.is_err().then_some(length)
}

impl Parser<'_> {
    /// Reads a script for its faults alone, and keeps `line_start` at the last line between commands.
    fn top_level(&mut self, line_start: &mut usize) -> Parsed<()> {
        loop {
            self.skip_blanks();
            if self.at("\n") {
                self.skip_lines()?;
                *line_start = self.offset;
            }
            if self.at_end() {
                return Ok(());
            }
            self.links()?;
            if !(self.eat_background_operator()
                || self.eat_semicolon()
                || self.at("\n")
                || self.at_end())
            {
                return Err(self.unexpected());
            }
        }
    }

    /// Reads commands up to whatever ends them, such as `)` or `fi`, and leaves that unread.
    pub(super) fn list(&mut self) -> Parsed<List> {
        self.nested(Self::chains)
    }

    /// Reads a list and the `closer` that must follow it.
    pub(super) fn list_until(&mut self, closer: &str) -> Parsed<List> {
        let list = self.list()?;
        self.expect(closer)?;
        Ok(list)
    }

    fn chains(&mut self) -> Parsed<List> {
        let mut list = Vec::new();
        loop {
            self.skip_lines()?;
            if matches!(self.peek(), None | Some(b')' | b';')) || self.at_closing_keyword() {
                return Ok(list);
            }
            let links = self.links()?;
            let background = self.eat_background_operator();
            list.push(Chain { links, background });
            let goes_on = background || self.at("\n") || self.eat_semicolon();
            if !goes_on {
                return Ok(list);
            }
        }
    }

    pub(super) fn at_closing_keyword(&self) -> bool {
        CLOSING_KEYWORDS.contains(&self.peek_keyword())
    }

    /// Eats `&`, or zsh's `&|` and `&!`, which also disown the job.
    fn eat_background_operator(&mut self) -> bool {
        let found = self.eat_any(&["&|", "&! ", "&!\n", "&"]).is_some();
        // The script may also end right after `&!`.
        if found && self.rest() == "!" {
            self.eat("!");
        }
        found
    }

    /// Eats a `;`, but leaves the `;;` or `;&` that ends an arm of a `case`.
    fn eat_semicolon(&mut self) -> bool {
        !self.at(";;") && !self.at(";&") && self.eat(";")
    }

    /// Reads pipelines joined by `&&` and `||`.
    pub(super) fn links(&mut self) -> Parsed<Vec<(Link, Pipeline)>> {
        let mut links = vec![(Link::And, self.pipeline()?)];
        loop {
            let link = if self.eat("&&") {
                Link::And
            } else if self.eat("||") {
                Link::Or
            } else {
                return Ok(links);
            };
            self.skip_lines()?;
            links.push((link, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Parsed<Pipeline> {
        let mut negated = false;
        // These prefixes come in any order and number, as in `! time ! make`.
        loop {
            self.skip_blanks();
            if self.eat_keyword("!") {
                negated = !negated;
            } else if !self.eat_time_keyword() {
                break;
            }
        }
        let mut stages = vec![self.command()?];
        while !self.at("||") && self.eat_any(&["|&", "|"]).is_some() {
            self.skip_lines()?;
            stages.push(self.command()?);
        }
        Ok(Pipeline { negated, stages })
    }

    /// Eats the keyword in `time -p make`. It leaves the program of that name, which has more
    /// options, as in `time -o log make`, and a `time` that stands alone.
    fn eat_time_keyword(&mut self) -> bool {
        let start = self.offset;
        if !self.eat_keyword("time") {
            return false;
        }
        self.skip_blanks();
        self.eat_keyword("-p");
        self.skip_blanks();
        if matches!(self.peek(), None | Some(b'-' | b'\n' | b';')) {
            self.offset = start;
            return false;
        }
        true
    }

    /// Reads one command of any kind, with its redirections.
    pub(super) fn command(&mut self) -> Parsed<Node> {
        self.skip_blanks();
        let mut redirects = Vec::new();
        let kind = match self.compound_command()? {
            Some(kind) => kind,
            None => self.simple_command(&mut redirects)?,
        };
        self.skip_blanks();
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
            self.skip_blanks();
        }
        Ok(Node { kind, redirects })
    }
}

#[cfg(test)]
mod tests {
    use super::super::outline::assert_outlines;
    use super::parse;

    #[test]
    fn operators_join_commands() {
        assert_outlines(&[
            ("a;b\n\nc # d", "a; b; c"),
            ("a&&\nb||c|&d", "a && b || c | d"),
            ("a & b &| c &!", "a &; b &; c &"),
        ]);
    }

    #[test]
    fn the_keyword_time_is_dropped_and_the_program_is_kept() {
        assert_outlines(&[
            ("! time -p make", "! make"),
            ("! ! make", "make"),
            ("time -o log make", "time -o log make"),
        ]);
    }

    #[test]
    fn a_long_chain_is_not_deep() {
        let script = "a && ".repeat(100_000) + "a";
        assert_eq!(parse(&script, 0).unwrap()[0].links.len(), 100_001);
    }
}
