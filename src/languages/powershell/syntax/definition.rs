//! Script blocks, functions and classes, with their parameters, types and attributes.

use std::rc::Rc;

use super::cursor::{Parsed, Parser, ends_word, is_in_name};
use super::tree::{Block, Expression, Parameter, Statement};
use crate::languages::Unreadable;

impl Parser<'_> {
    /// `{ … }`
    pub fn block(&mut self, parameters: Vec<Parameter>) -> Parsed<Rc<Block>> {
        self.open("{")?;
        let block = self.block_body(parameters)?;
        self.close("}")?;
        Ok(block)
    }

    pub fn block_body(&mut self, mut parameters: Vec<Parameter>) -> Parsed<Rc<Block>> {
        let (start, mut body, mut attributes) = (self.at, Vec::new(), Vec::new());
        loop {
            self.skip_separators();
            if self.sees_attribute() {
                attributes.extend(self.attribute()?);
            } else if self.attempt(|one| one.skip_keyword("param") && one.skip_on_any_line("(")) {
                parameters.extend(self.parameters(&mut attributes)?);
            } else if self.sees_using() {
                body.push(self.statement()?);
            } else {
                break;
            }
        }
        if !attributes.is_empty() {
            body.push(Statement::Declaration(attributes));
        }
        body.extend(self.statements()?);
        Ok(Rc::new(Block {
            parameters,
            body,
            source: Rc::clone(self.source),
            range: start..self.at,
        }))
    }

    fn sees_using(&mut self) -> bool {
        let start = self.at;
        let is_there = self.skip_keyword("using");
        self.at = start;
        is_there
    }

    /// What follows the `(` of a list of parameters. The attributes' arguments go to `attributes`.
    fn parameters(&mut self, attributes: &mut Vec<Expression>) -> Parsed<Vec<Parameter>> {
        let mut parameters = Vec::new();
        self.skip_lines();
        while !self.at_end_of_statement() {
            let types = self.types(attributes)?;
            let name = self.required_variable()?;
            let default = if self.skip_on_any_line("=") {
                Some(self.single_expression()?)
            } else {
                None
            };
            parameters.push(Parameter {
                name,
                is_switch: types.iter().any(|one| one.contains("switch")),
                default,
            });
            self.skip_on_any_line(",");
            self.skip_lines();
        }
        self.close(")")?;
        Ok(parameters)
    }

    /// `[Parameter(Mandatory)] [string]`. The names come in lower case.
    fn types(&mut self, attributes: &mut Vec<Expression>) -> Parsed<Vec<String>> {
        let mut names = Vec::new();
        while self.sees("[") {
            if self.sees_attribute() {
                attributes.extend(self.attribute()?);
            } else {
                names.push(self.type_name()?.to_lowercase());
            }
            self.skip_lines();
        }
        Ok(names)
    }

    pub fn function(&mut self) -> Parsed<Statement> {
        self.skip_lines();
        let name = self.take_while(|next| !ends_word(next)).to_owned();
        let mut attributes = Vec::new();
        let parameters = if self.skip_on_any_line("(") {
            self.parameters(&mut attributes)?
        } else {
            Vec::new()
        };
        let function = Statement::Function(name, self.block(parameters)?);
        Ok(if attributes.is_empty() {
            function
        } else {
            Statement::Group(vec![Statement::Declaration(attributes), function])
        })
    }

    /// Of a class, only the code is kept: its methods, and the values of its properties.
    pub fn class(&mut self) -> Parsed<Statement> {
        self.take_while(|next| next != '{');
        self.open("{")?;
        let mut code = Vec::new();
        while !self.at_end_of_statement() {
            self.types(&mut code)?;
            if self.variable()?.is_some() {
                if self.skip_on_any_line("=") {
                    code.push(self.expression()?);
                }
            } else if self.take_while(is_in_name).is_empty() {
                return Err(self.unexpected());
            } else if self.skip_on_any_line("(") {
                let parameters = self.parameters(&mut code)?;
                if self.skip_on_any_line(":") && self.skip_keyword("base") {
                    self.open("(")?;
                    code.extend(self.method_arguments()?);
                }
                code.push(Expression::Block(self.block(parameters)?));
            }
            self.skip_separators();
        }
        self.close("}")?;
        Ok(Statement::Declaration(code))
    }

    /// The name in `[List[string]]`.
    pub fn type_name(&mut self) -> Parsed<String> {
        let (rest, mut depth) = (self.rest(), 0_usize);
        for (at, character) in rest.char_indices() {
            match character {
                '[' => depth += 1,
                ']' if depth > 1 => depth -= 1,
                ']' => {
                    self.at += at + 1;
                    return Ok(rest.get(1..at).unwrap_or("").trim().to_owned());
                }
                _ if is_in_name(character) || character.is_whitespace() => {}
                '.' | ',' | '`' | '+' | '=' => {}
                _ => return Err(self.unexpected()),
            }
        }
        Err(Unreadable::Unclosed("]".to_owned()))
    }

    pub fn sees_attribute(&self) -> bool {
        let Some(inside) = self.rest().strip_prefix('[') else {
            return false;
        };
        let name = inside.trim_start();
        let after = name.trim_start_matches(|next| is_in_name(next) || next == '.');
        after.trim_start().starts_with('(')
    }

    /// The values in `[ValidateSet('a', IgnoreCase = $true)]`.
    pub fn attribute(&mut self) -> Parsed<Vec<Expression>> {
        self.take_while(|next| next != '(');
        self.open("(")?;
        let mut values = Vec::new();
        while !self.at_end_of_statement() {
            let is_named = self.peek().is_some_and(char::is_alphabetic);
            if is_named {
                self.take_while(is_in_name);
            }
            if !is_named || self.skip_on_any_line("=") {
                values.push(self.single_expression()?);
            }
            self.skip_on_any_line(",");
            self.skip_lines();
        }
        self.close(")")?;
        self.close("]")?;
        Ok(values)
    }
}
