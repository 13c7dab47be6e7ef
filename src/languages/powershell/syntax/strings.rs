//! Text in its four kinds of quotes and in none, and the variables inside it.

use std::mem;
use std::rc::Rc;

use super::cursor::{
    Parsed, Parser, ends_word, is_double_quote, is_in_name, is_line_break, is_quote,
    is_single_quote,
};
use super::tree::Expression;
use crate::languages::Unreadable;

/// How far a `$( … )` is searched for escaped quotes. Without a limit, many in a row would take too long.
const LONGEST_ESCAPED: usize = 500;

/// A text that is being read.
#[derive(Default)]
struct Pieces {
    done: Vec<Expression>,
    text: String,
}

impl Pieces {
    fn add(&mut self, part: Expression) {
        if !self.text.is_empty() {
            self.done.push(Expression::Text(mem::take(&mut self.text)));
        }
        self.done.push(part);
    }

    fn finish(mut self, literal: fn(String) -> Expression) -> Expression {
        if self.done.is_empty() {
            return literal(self.text);
        }
        self.done.push(Expression::Text(self.text));
        Expression::Joined(self.done)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Quote {
    Single,
    /// Variables and escapes are expanded in it.
    Double,
}

impl Quote {
    fn is(self, character: char) -> bool {
        match self {
            Self::Single => is_single_quote(character),
            Self::Double => is_double_quote(character),
        }
    }

    /// `after` is the `@` that ends a here-string, or nothing.
    fn unclosed(self, after: &str) -> Unreadable {
        let sign = match self {
            Self::Single => '\'',
            Self::Double => '"',
        };
        Unreadable::Unclosed(format!("{sign}{after}"))
    }
}

impl<'a> Parser<'a> {
    /// The name in `$a`, `$env:A` or `${a b}`, if one comes next.
    pub fn variable(&mut self) -> Parsed<Option<String>> {
        if self.skip("${") {
            let mut name = String::new();
            while let Some(next) = self.take_if(|next| next != '}') {
                name.extend(if next == '`' { self.take() } else { Some(next) });
            }
            return self.close("}").map(|()| Some(name));
        }
        let starts_name = |next| is_in_name(next) || "$?^".contains(next);
        if !(self.peek_second().is_some_and(starts_name) && self.skip("$")) {
            return Ok(None);
        }
        Ok(Some(match self.take_if(|next| "$?^".contains(next)) {
            Some(sign) => sign.to_string(),
            None => self.variable_name().to_owned(),
        }))
    }

    pub fn required_variable(&mut self) -> Parsed<String> {
        self.variable()?.ok_or_else(|| self.unexpected())
    }

    pub fn variable_name(&mut self) -> &'a str {
        let (start, rest) = (self.at, self.rest());
        while !self.sees("::")
            && self
                .take_if(|next| is_in_name(next) || "?:".contains(next))
                .is_some()
        {}
        rest.get(..self.at - start).unwrap_or("")
    }

    pub fn quoted(&mut self) -> Parsed<Expression> {
        let mut pieces = Pieces::default();
        self.add_quoted(&mut pieces)?;
        Ok(pieces.finish(Expression::Text))
    }

    /// Quotes may open anywhere in it, as in `--name="a b"`.
    pub fn bare_word(&mut self) -> Parsed<Expression> {
        let mut pieces = Pieces::default();
        let mut literal: fn(String) -> Expression = Expression::Bare;
        while let Some(next) = self.peek().filter(|next| !ends_word(*next)) {
            if is_quote(next) {
                literal = Expression::Text;
                self.add_quoted(&mut pieces)?;
            } else {
                self.add_expanded(&mut pieces)?;
            }
        }
        Ok(pieces.finish(literal))
    }

    fn opening_quote(&mut self) -> Quote {
        match self.take() {
            Some(sign) if is_double_quote(sign) => Quote::Double,
            _ => Quote::Single,
        }
    }

    fn add_quoted(&mut self, pieces: &mut Pieces) -> Parsed<()> {
        let quote = self.opening_quote();
        let (expands, closes) = (quote == Quote::Double, |next| quote.is(next));
        loop {
            if self.take_if(closes).is_some() {
                // A doubled quote stands for one: `'it''s'`.
                match self.take_if(closes) {
                    Some(doubled) => pieces.text.push(doubled),
                    None => return Ok(()),
                }
            } else if self.peek().is_none() {
                return Err(quote.unclosed(""));
            } else if expands && let Some(inner) = self.unescaped_parentheses() {
                pieces.add(inner?);
            } else if expands {
                self.add_expanded(pieces)?;
            } else {
                pieces.text.push_str(self.take_while(|next| !closes(next)));
            }
        }
    }

    /// Within double quotes, a `$( … )` may escape its own: ``"$(echo `"a`")"``. `None` if it does not.
    fn unescaped_parentheses(&mut self) -> Option<Parsed<Expression>> {
        let mut characters = self.rest().strip_prefix("$(")?.chars();
        let (mut text, mut depth, mut has_escapes) = (String::new(), 1_usize, false);
        while depth > 0 {
            let mut next = characters.next().filter(|_| text.len() < LONGEST_ESCAPED)?;
            if (next == '`' || is_double_quote(next))
                && characters.as_str().starts_with(is_double_quote)
            {
                (next, has_escapes) = (characters.next()?, true);
            }
            depth = depth + usize::from(next == '(') - usize::from(next == ')');
            text.push(next);
        }
        if !has_escapes {
            return None;
        }
        self.at = self.source.len() - characters.as_str().len();
        let source = Rc::from(text);
        let mut inner = Parser::new(&source);
        inner.depth = self.depth;
        Some(inner.nested(Parser::rest_of_parentheses))
    }

    /// Reads one character, escape, variable or `$( … )`.
    fn add_expanded(&mut self, pieces: &mut Pieces) -> Parsed<()> {
        if self.skip("$(") {
            pieces.add(self.nested(Self::rest_of_parentheses)?);
        } else if let Some(name) = self.variable()? {
            pieces.add(Expression::Variable(name));
        } else if self.skip("`") {
            pieces.text.push(self.escaped());
        } else {
            pieces.text.extend(self.take());
        }
        Ok(())
    }

    fn escaped(&mut self) -> char {
        if self.skip("u{") {
            let digits = self.take_while(|next| next.is_ascii_hexdigit());
            self.skip("}");
            let code = u32::from_str_radix(digits, 16).ok();
            return code
                .and_then(char::from_u32)
                .unwrap_or(char::REPLACEMENT_CHARACTER);
        }
        match self.take().unwrap_or('`') {
            '0' => '\0',
            'a' => '\u{7}',
            'b' => '\u{8}',
            'e' => '\u{1b}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\u{b}',
            other => other,
        }
    }

    /// From `@'` to a line that starts with `'@`, or the same with double quotes.
    pub fn here_string(&mut self) -> Parsed<Expression> {
        self.take();
        let quote = self.opening_quote();
        let (expands, closes) = (quote == Quote::Double, |next| quote.is(next));
        self.take_while(|next| next.is_whitespace() && !is_line_break(next));
        if !self.peek().is_some_and(is_line_break) {
            return Err(self.unexpected());
        }
        let ends = |parser: &mut Self| {
            parser.skip_line_break() && parser.take_if(closes).is_some() && parser.skip("@")
        };
        let mut pieces = Pieces::default();
        if self.attempt(ends) {
            return Ok(pieces.finish(Expression::Text));
        }
        self.skip_line_break();
        while !self.attempt(ends) {
            match self.peek() {
                Some(_) if expands => self.add_expanded(&mut pieces)?,
                Some(_) => pieces.text.extend(self.take()),
                None => return Err(quote.unclosed("@")),
            }
        }
        Ok(pieces.finish(Expression::Text))
    }
}
