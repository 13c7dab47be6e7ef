//! One stage of a pipeline: a command with its words, or an expression, and their redirects.

use super::cursor::{Parsed, Parser, ends_word, is_dash, is_double_quote, is_line_break, is_quote};
use super::tree::{Argument, Call, Expression, Redirect, Stage, StageKind};

/// What a word such as `-Force` is.
#[derive(Clone, Copy, PartialEq)]
enum Dashed {
    Parameter,
    /// As it is after `--`.
    Text,
}

impl Parser<'_> {
    pub fn stage(&mut self) -> Parsed<Stage> {
        let mut redirects = Vec::new();
        let kind = if self.sees_expression() {
            let value = self.expression()?;
            self.skip_blanks();
            while self.redirect(&mut redirects)? {
                self.skip_blanks();
            }
            StageKind::Value(value)
        } else {
            StageKind::Call(self.call(&mut redirects)?)
        };
        Ok(Stage { kind, redirects })
    }

    fn call(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<Call> {
        let follows_dot =
            |next: char| next.is_whitespace() || is_quote(next) || "$({".contains(next);
        let is_sourced = self.peek_second().is_some_and(follows_dot) && self.skip(".");
        if is_sourced || self.skip("&") {
            self.skip_blanks();
        }
        let (name, mut arguments) = (self.word()?, Vec::new());
        let mut dashed = Dashed::Parameter;
        loop {
            self.skip_blanks();
            if self.at_end_of_statement() || self.sees("|") || self.sees("&") {
                return Ok(Call {
                    is_sourced,
                    name,
                    arguments,
                });
            }
            // PowerShell rejects `-a,b`. Passing over the comma loses no word.
            if self.skip(",") || self.redirect(redirects)? {
                continue;
            }
            let argument = self.argument(dashed)?;
            if matches!(&argument, Argument::Named(name, _) if name == "--") {
                dashed = Dashed::Text;
            }
            arguments.push(argument);
        }
    }

    fn argument(&mut self, dashed: Dashed) -> Parsed<Argument> {
        let ends_here = |parser: &Self| parser.peek().is_none_or(ends_word);
        if self.attempt(|parser| parser.skip("--%") && ends_here(parser)) {
            return Ok(Argument::Verbatim(self.verbatim()));
        }
        if dashed == Dashed::Parameter
            && self.attempt(|parser| parser.skip("--") && ends_here(parser))
        {
            return Ok(Argument::Named("--".to_owned(), None));
        }
        if self.sees("@")
            && self
                .peek_second()
                .is_some_and(|next| next.is_alphanumeric() || next == '_')
        {
            self.take();
            return Ok(Argument::Splat(self.variable_name().to_owned()));
        }
        if let Some(name) = self.parameter_name() {
            if dashed == Dashed::Text {
                let colon = if self.skip(":") { ":" } else { "" };
                return Ok(Argument::Value(Expression::Bare(name + colon)));
            }
            if !self.skip(":") {
                return Ok(Argument::Named(name, None));
            }
            self.skip_blanks();
            return Ok(Argument::Named(name, Some(self.words_with_commas()?)));
        }
        self.words_with_commas().map(Argument::Value)
    }

    /// With a quote in it, as in `-m"fix"`, the word is ordinary text.
    fn parameter_name(&mut self) -> Option<String> {
        let start = self.at;
        self.take_if(is_dash)?;
        let name =
            self.take_while(|next| !ends_word(next) && !is_quote(next) && !".[:".contains(next));
        let starts_well =
            name.starts_with(|first: char| first.is_alphabetic() || "_?".contains(first));
        if starts_well && !self.peek().is_some_and(is_quote) {
            return Some(format!("-{name}"));
        }
        self.at = start;
        None
    }

    /// It ends with the line, or at a `|` or `&&` outside double quotes.
    fn verbatim(&mut self) -> String {
        let (mut text, mut is_quoted) = (String::new(), false);
        while (is_quoted || !(self.sees("|") || self.sees("&&")))
            && let Some(next) = self.take_if(|next| !is_line_break(next))
        {
            is_quoted ^= is_double_quote(next);
            text.push(next);
        }
        text.trim().to_owned()
    }

    fn words_with_commas(&mut self) -> Parsed<Expression> {
        let first = self.word()?;
        self.skip_blanks();
        if !self.sees(",") {
            return Ok(first);
        }
        let mut words = vec![first];
        while self.skip(",") {
            self.skip_lines();
            words.push(self.word()?);
            self.skip_blanks();
        }
        Ok(Expression::List(words))
    }

    /// A word that starts with a quote or a bracket ends with it: `"a"b` is two words.
    pub fn word(&mut self) -> Parsed<Expression> {
        let start = self.at;
        match (self.peek(), self.peek_second()) {
            (Some('(' | '{'), _) | (Some('$'), Some('(')) | (Some('@'), Some('(' | '{')) => {
                return self.operand();
            }
            (Some('@'), Some(next)) | (Some(next), _) if is_quote(next) => return self.operand(),
            (Some('<'), _) => return Err(self.unexpected()),
            _ => {}
        }
        // `$a.b` is a member, and `$a/b` is text.
        let is_alone = self.variable()?.is_some()
            && self
                .peek()
                .is_none_or(|next| ends_word(next) || ".[".contains(next) || self.sees("::"));
        self.at = start;
        match self.peek() {
            _ if is_alone => self.operand(),
            Some(next) if !ends_word(next) => self.bare_word(),
            _ => Err(self.unexpected()),
        }
    }

    /// Reads `>`, `2>>`, `*>&1` and their like, if one comes next.
    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<bool> {
        let start = self.at;
        let stream = self.take_if(|next| matches!(next, '1'..='6' | '*'));
        if !self.skip(">") {
            self.at = start;
            return Ok(false);
        }
        if self.skip("&1") || self.skip("&2") {
            return Ok(true);
        }
        let appends = self.skip(">");
        self.skip_blanks();
        redirects.push(Redirect {
            target: self.word()?,
            appends,
            takes_output: matches!(stream, None | Some('1' | '*')),
        });
        Ok(true)
    }
}
