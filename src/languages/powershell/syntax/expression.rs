//! Expressions: values, their members and methods, and operators.

use super::cursor::{Parsed, Parser, is_dash, is_in_name, is_quote};
use super::tree::{Expression, Suffix};
use crate::text::is_unknown;

const UNARY_WORDS: [&str; 6] = ["not", "bnot", "join", "split", "csplit", "isplit"];
/// Each of these may also have `c` or `i` in front, for whether it minds letter case.
const BINARY_WORDS: [&str; 28] = [
    "eq",
    "ne",
    "gt",
    "ge",
    "lt",
    "le",
    "like",
    "notlike",
    "match",
    "notmatch",
    "replace",
    "contains",
    "notcontains",
    "in",
    "notin",
    "split",
    "join",
    "is",
    "isnot",
    "as",
    "and",
    "or",
    "xor",
    "band",
    "bor",
    "bxor",
    "shl",
    "shr",
];
const NUMBER_ENDINGS: [&str; 15] = [
    "", "kb", "mb", "gb", "tb", "pb", "l", "d", "u", "ul", "y", "uy", "s", "us", "n",
];

/// Whether a comma makes a list, or ends the expression as it does between a method's arguments.
#[derive(Clone, Copy, PartialEq)]
enum Commas {
    Join,
    Separate,
}

impl Parser<'_> {
    /// Whether a stage that starts here is an expression, and not a command.
    pub fn sees_expression(&mut self) -> bool {
        let start = self.at;
        let is_one = match self.peek() {
            Some('(' | '{' | '[' | '@') => true,
            Some('$') => self.sees("$(") || !matches!(self.variable(), Ok(None)),
            // What is left of `$_.Name` or `$x = 1` when bash has expanded the variable.
            Some(first) if is_unknown(first) => {
                self.take();
                let is_member = self.sees(".") || self.sees("[");
                self.skip_blanks();
                is_member || self.sees("=") || self.sees("+") || self.binary_operator().is_some()
            }
            Some(first) => {
                is_quote(first) || self.number().is_some() || self.unary_operator().is_some()
            }
            None => false,
        };
        self.at = start;
        is_one
    }

    pub fn expression(&mut self) -> Parsed<Expression> {
        self.operation(Commas::Join)
    }

    pub fn single_expression(&mut self) -> Parsed<Expression> {
        self.operation(Commas::Separate)
    }

    fn operation(&mut self, commas: Commas) -> Parsed<Expression> {
        let (first, mut rest) = (self.list(commas)?, Vec::new());
        while let Some(operator) = self.binary_operator() {
            rest.push((operator, self.list(commas)?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            Expression::Operation(Box::new(first), rest)
        })
    }

    fn list(&mut self, commas: Commas) -> Parsed<Expression> {
        let first = self.unary()?;
        if commas == Commas::Separate || !self.sees(",") {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.skip(",") {
            items.push(self.unary()?);
        }
        Ok(Expression::List(items))
    }

    fn binary_operator(&mut self) -> Option<String> {
        let start = self.at;
        let operator = if self.take_if(is_dash).is_some() {
            let word = self
                .take_while(|next| next.is_ascii_alphabetic())
                .to_ascii_lowercase();
            let caseless = word.strip_prefix(['c', 'i']).unwrap_or(&word);
            let mut known = BINARY_WORDS.into_iter().chain(["f", ""]);
            known
                .find(|one| *one == word || *one == caseless)
                .map(|one| format!("-{one}"))
        } else {
            let mut signs = ["..", "??", "+", "*", "/", "%", "?", ":"].into_iter();
            signs.find(|sign| self.skip(sign)).map(str::to_owned)
        };
        // `+=` assigns, and `*>` redirects.
        if operator.is_none() || self.sees("=") || self.sees(">") {
            self.at = start;
            return None;
        }
        operator
    }

    fn unary_operator(&mut self) -> Option<String> {
        let mut signs = ["++", "--", "+", "!", ","].into_iter();
        if let Some(sign) = signs.find(|sign| self.skip(sign)) {
            return Some(sign.to_owned());
        }
        let start = self.at;
        self.take_if(is_dash)?;
        let word = self.take_while(char::is_alphabetic).to_lowercase();
        if word.is_empty() || UNARY_WORDS.contains(&word.as_str()) {
            return Some(format!("-{word}"));
        }
        self.at = start;
        None
    }

    /// It also passes over the blanks after it.
    fn unary(&mut self) -> Parsed<Expression> {
        self.skip_lines();
        let mut value = match self.unary_operator() {
            Some(operator) => Expression::Unary(operator, Box::new(self.nested(Self::unary)?)),
            None if self.sees("[") => self.type_or_cast()?,
            None => self.operand()?,
        };
        self.skip_blanks();
        if self.skip("++") || self.skip("--") {
            value = Expression::Unary("++".to_owned(), Box::new(value));
            self.skip_blanks();
        }
        Ok(value)
    }

    fn type_or_cast(&mut self) -> Parsed<Expression> {
        if self.sees_attribute() {
            self.nested(Self::attribute)?;
            return self.nested(Self::unary);
        }
        let name = self.type_name()?;
        if self.sees("::") || self.sees(".") {
            return self.with_suffixes(Expression::Type(name));
        }
        self.skip_blanks();
        let is_call = self.peek().is_some_and(|next| !is_unknown(next)) && !self.sees_expression();
        if is_call || self.at_end_of_statement() || self.sees(",") {
            return Ok(Expression::Type(name));
        }
        Ok(Expression::Cast(name, Box::new(self.nested(Self::unary)?)))
    }

    /// A value with its members, indexes and method calls.
    pub fn operand(&mut self) -> Parsed<Expression> {
        let value = self.nested(Self::primary)?;
        self.with_suffixes(value)
    }

    fn primary(&mut self) -> Parsed<Expression> {
        if self.skip("(") || self.skip("$(") {
            return self.rest_of_parentheses();
        }
        if self.skip("@(") {
            let items = Box::new(self.rest_of_parentheses()?);
            return Ok(Expression::Cast("array".to_owned(), items));
        }
        if let Some(name) = self.variable()? {
            return Ok(Expression::Variable(name));
        }
        match (self.peek(), self.peek_second()) {
            (Some('{'), _) => self.block(Vec::new()).map(Expression::Block),
            (Some('@'), Some('{')) => self.table(),
            (Some('@'), Some(next)) if is_quote(next) => self.here_string(),
            (Some(next), _) if is_quote(next) => self.quoted(),
            (Some(next), _) if is_unknown(next) => {
                Ok(Expression::Text(self.take_while(is_in_name).to_owned()))
            }
            _ => self.number().ok_or_else(|| self.unexpected()),
        }
    }

    pub fn rest_of_parentheses(&mut self) -> Parsed<Expression> {
        let statements = self.statements()?;
        self.close(")")?;
        Ok(Expression::Output(statements))
    }

    /// `7z` is no number, and neither is `2to3`.
    fn number(&mut self) -> Option<Expression> {
        let (start, rest) = (self.at, self.rest());
        let is_digit = |next: char| next.is_ascii_digit();
        if self.skip("0x") || self.skip("0X") || self.skip("0b") {
            self.take_while(|next| next.is_ascii_hexdigit());
        } else {
            self.take_while(is_digit);
            self.attempt(|parser| parser.skip(".") && !parser.take_while(is_digit).is_empty());
        }
        let has_digits = self.at > start;
        self.attempt(|parser| {
            let is_exponent = parser.skip("e") || parser.skip("E");
            parser.take_if(|next| "+-".contains(next));
            is_exponent && !parser.take_while(is_digit).is_empty()
        });
        let ending = self.take_while(|next| is_in_name(next) || next == '\\');
        let is_file = self.sees(".") && self.peek_second().is_some_and(char::is_alphabetic);
        if has_digits
            && !is_file
            && NUMBER_ENDINGS
                .iter()
                .any(|one| one.eq_ignore_ascii_case(ending))
        {
            return Some(Expression::Number(rest.get(..self.at - start)?.to_owned()));
        }
        self.at = start;
        None
    }

    /// `@{ a = 1; 'b' = Get-Date }`
    fn table(&mut self) -> Parsed<Expression> {
        self.open("@{")?;
        self.skip_separators();
        let mut entries = Vec::new();
        while !self.at_end_of_statement() {
            let key = match self.take_while(is_in_name) {
                "" => self.unary()?,
                name => Expression::Text(name.to_owned()),
            };
            self.open("=")?;
            entries.push((key, self.statement()?));
            self.skip_separators();
        }
        self.close("}")?;
        Ok(Expression::Table(entries))
    }

    fn with_suffixes(&mut self, value: Expression) -> Parsed<Expression> {
        let mut suffixes = Vec::new();
        loop {
            if self.skip("[") || self.skip("?[") {
                suffixes.push(Suffix::Index(self.nested(Self::expression)?));
                self.close("]")?;
            } else if self.attempt(Self::skip_member_sign) {
                suffixes.push(self.nested(Self::member)?);
            } else if suffixes.is_empty() {
                return Ok(value);
            } else {
                return Ok(Expression::Access(Box::new(value), suffixes));
            }
        }
    }

    /// The name may be on the next line. Without one, the dot belongs to something else: `1..3`.
    fn skip_member_sign(&mut self) -> bool {
        let is_there = self.skip("::") || self.skip("?.") || self.skip(".");
        let starts_name = |next| is_in_name(next) || is_quote(next) || "$(".contains(next);
        if is_there {
            self.skip_lines();
        }
        is_there && self.peek().is_some_and(starts_name)
    }

    fn member(&mut self) -> Parsed<Suffix> {
        let name = match self.take_while(is_in_name) {
            "" => self.primary()?,
            name => Expression::Text(name.to_owned()),
        };
        if self.skip("(") {
            Ok(Suffix::Method(name, self.method_arguments()?))
        } else if self.sees("{") {
            // `$items.Where{ … }`
            Ok(Suffix::Method(name, vec![self.primary()?]))
        } else {
            Ok(Suffix::Member(name))
        }
    }

    /// What follows the `(` of a method.
    pub fn method_arguments(&mut self) -> Parsed<Vec<Expression>> {
        let mut arguments = Vec::new();
        self.skip_lines();
        if !self.at_end_of_statement() {
            arguments.push(self.single_expression()?);
            while self.skip_on_any_line(",") {
                arguments.push(self.single_expression()?);
            }
        }
        self.close(")")?;
        Ok(arguments)
    }
}
