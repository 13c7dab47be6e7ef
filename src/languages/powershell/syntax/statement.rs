//! Statements: conditions, loops, assignments and chains of pipelines.

use super::cursor::{Parsed, Parser, ends_word, is_dash, is_in_name};
use super::tree::{Expression, Jump, Labels, Link, Stage, StageKind, Statement, Statements};
use crate::text::is_unknown;

impl Parser<'_> {
    /// Reads up to a closing bracket or the end, and leaves that unread.
    pub fn statements(&mut self) -> Parsed<Statements> {
        let mut statements = Vec::new();
        loop {
            self.skip_separators();
            if self.at_end_of_statement() {
                return Ok(statements);
            }
            statements.push(self.statement()?);
        }
    }

    pub fn statement(&mut self) -> Parsed<Statement> {
        self.nested(|parser| {
            if parser.sees_attribute() {
                return parser.attribute().map(Statement::Declaration);
            }
            // A loop's label, as in `:outer while (…)`.
            parser.attempt(|parser| {
                let is_label = parser.skip(":") && !parser.take_while(is_in_name).is_empty();
                parser.skip_lines();
                is_label
            });
            let start = parser.at;
            let keyword = parser.take_keyword();
            if let Some(statement) = parser.after_keyword(&keyword)? {
                return Ok(statement);
            }
            parser.at = start;
            parser.chain()
        })
    }

    fn after_keyword(&mut self, keyword: &str) -> Parsed<Option<Statement>> {
        let statement = match keyword {
            "if" => self.if_statement(),
            "while" => self.while_loop(),
            "do" => self.do_loop(),
            "for" => self.for_loop(),
            "foreach" => self.foreach_loop(),
            "switch" => self.switch(),
            "try" => self.try_statement(),
            "trap" => self.trap(),
            "function" | "filter" => self.function(),
            "class" => self.class(),
            "enum" | "using" => self.passed_over(keyword),
            "return" => self.jump(Jump::Leave),
            "break" | "continue" => {
                // A word after it is a loop's label.
                self.skip_blanks();
                self.take_while(is_in_name);
                self.jump(Jump::Leave)
            }
            "exit" => self.jump(Jump::Exit),
            "throw" => self.jump(Jump::Throw),
            "begin" | "process" | "end" | "clean" | "dynamicparam" | "data"
                if self.skip_on_any_line("{") =>
            {
                self.rest_of_braces().map(Statement::Group)
            }
            _ => return Ok(None),
        };
        statement.map(Some)
    }

    fn braces(&mut self) -> Parsed<Statements> {
        self.open("{")?;
        self.rest_of_braces()
    }

    fn rest_of_braces(&mut self) -> Parsed<Statements> {
        let body = self.statements()?;
        self.close("}")?;
        Ok(body)
    }

    fn condition(&mut self) -> Parsed<Statement> {
        self.open("(")?;
        let condition = self.statement()?;
        self.close(")")?;
        Ok(condition)
    }

    fn if_statement(&mut self) -> Parsed<Statement> {
        let mut branches = vec![(self.condition()?, self.braces()?)];
        while self.skip_keyword("elseif") {
            branches.push((self.condition()?, self.braces()?));
        }
        Ok(Statement::If {
            branches,
            otherwise: self.clause("else")?,
        })
    }

    /// The braces after `keyword`, if that comes next.
    fn clause(&mut self, keyword: &str) -> Parsed<Statements> {
        if self.skip_keyword(keyword) {
            self.braces()
        } else {
            Ok(Vec::new())
        }
    }

    fn while_loop(&mut self) -> Parsed<Statement> {
        let mut repeated = vec![without_output(self.condition()?)];
        repeated.extend(self.braces()?);
        let start = Vec::new();
        Ok(Statement::Loop { start, repeated })
    }

    fn do_loop(&mut self) -> Parsed<Statement> {
        let mut repeated = self.braces()?;
        if !self.skip_keyword("while") && !self.skip_keyword("until") {
            return Err(self.unexpected());
        }
        repeated.push(without_output(self.condition()?));
        let start = Vec::new();
        Ok(Statement::Loop { start, repeated })
    }

    fn for_loop(&mut self) -> Parsed<Statement> {
        self.open("(")?;
        let start = if self.at_end_of_statement() {
            Vec::new()
        } else {
            vec![self.statement()?]
        };
        let steps = self.statements()?;
        self.close(")")?;
        let mut repeated = self.braces()?;
        repeated.extend(steps.into_iter().map(without_output));
        Ok(Statement::Loop { start, repeated })
    }

    fn foreach_loop(&mut self) -> Parsed<Statement> {
        self.open("(")?;
        // Within bash's double quotes, the variable has been expanded already.
        let expanded = self.take_if(is_unknown).map(String::from);
        let variable = expanded.map_or_else(|| self.required_variable(), Ok)?;
        if !self.skip_keyword("in") {
            return Err(self.unexpected());
        }
        self.skip_lines();
        let items = Box::new(self.statement()?);
        self.close(")")?;
        Ok(Statement::Foreach {
            variable,
            items,
            body: self.braces()?,
        })
    }

    fn switch(&mut self) -> Parsed<Statement> {
        let (mut labels, mut file) = (Labels::Text, None);
        self.skip_lines();
        while self.take_if(is_dash).is_some() {
            labels = Labels::Patterns;
            let is_file = self.take_while(is_in_name).starts_with(['f', 'F']);
            self.skip_lines();
            if is_file {
                file = Some(Statement::Declaration(vec![self.word()?]));
                self.skip_lines();
            }
        }
        let subject = Box::new(file.map_or_else(|| self.condition(), Ok)?);
        self.open("{")?;
        let mut arms = Vec::new();
        while !self.at_end_of_statement() {
            arms.push((self.word()?, self.braces()?));
            self.skip_separators();
        }
        self.close("}")?;
        Ok(Statement::Switch {
            subject,
            labels,
            arms,
        })
    }

    fn try_statement(&mut self) -> Parsed<Statement> {
        let (body, mut handlers) = (self.braces()?, Vec::new());
        while self.skip_keyword("catch") {
            handlers.push(self.handler()?);
        }
        Ok(Statement::Try {
            body,
            handlers,
            finally: self.clause("finally")?,
        })
    }

    fn trap(&mut self) -> Parsed<Statement> {
        Ok(Statement::Try {
            body: Vec::new(),
            handlers: vec![self.handler()?],
            finally: Vec::new(),
        })
    }

    /// `[IOException], [FormatException] { … }`
    fn handler(&mut self) -> Parsed<Statements> {
        self.skip_lines();
        while self.sees("[") {
            self.type_name()?;
            self.skip_on_any_line(",");
            self.skip_lines();
        }
        self.braces()
    }

    fn jump(&mut self, jump: Jump) -> Parsed<Statement> {
        self.skip_blanks();
        let value = if self.at_end_of_statement() {
            None
        } else {
            Some(Box::new(self.statement()?))
        };
        Ok(Statement::Jump(jump, value))
    }

    /// `a | b && c`, or `$x = …`.
    fn chain(&mut self) -> Parsed<Statement> {
        let mut first = self.stage()?;
        if let StageKind::Value(target) = first.kind {
            if let Some(operator) = self.assignment_sign() {
                self.skip_lines();
                return Ok(Statement::Assign {
                    target,
                    operator: operator.chars().next(),
                    value: Box::new(self.statement()?),
                });
            }
            first.kind = StageKind::Value(target);
        }
        let (pipeline, mut links) = (self.pipeline_from(first)?, Vec::new());
        while let Some(link) = self.link() {
            self.skip_lines();
            let first = self.stage()?;
            links.push((link, self.pipeline_from(first)?));
        }
        let chain = Statement::Chain(pipeline, links);
        if self.skip("&") {
            return Ok(Statement::Background(Box::new(chain)));
        }
        if self.at_end_of_statement() {
            Ok(chain)
        } else {
            Err(self.unexpected())
        }
    }

    /// What stands before the `=`, as `+` in `+=`.
    fn assignment_sign(&mut self) -> Option<&'static str> {
        ["", "+", "-", "*", "/", "%", "??"]
            .into_iter()
            .find(|sign| self.attempt(|parser| parser.skip(sign) && parser.skip("=")))
    }

    fn link(&mut self) -> Option<Link> {
        if self.skip("&&") {
            Some(Link::And)
        } else {
            self.skip("||").then_some(Link::Or)
        }
    }

    fn pipeline_from(&mut self, first: Stage) -> Parsed<Vec<Stage>> {
        let mut stages = vec![first];
        while self.attempt(|parser| parser.skip_on_any_line("|") && !parser.sees("|")) {
            self.skip_lines();
            stages.push(self.stage()?);
        }
        Ok(stages)
    }

    /// `enum Colour { Red }` and `using namespace System.IO` run nothing.
    fn passed_over(&mut self, keyword: &str) -> Parsed<Statement> {
        if keyword == "enum" {
            self.take_while(|next| next != '{');
            self.open("{")?;
            while !self.at_end_of_statement() {
                self.take_while(|next| !"\n\r;)}#".contains(next));
                self.skip_separators();
            }
            self.close("}")?;
        } else {
            self.skip_blanks();
            while self.peek().is_some_and(|next| !ends_word(next)) {
                self.word()?;
                self.skip_blanks();
            }
        }
        Ok(Statement::Declaration(Vec::new()))
    }
}

/// A loop's condition is no part of what the loop gives.
fn without_output(statement: Statement) -> Statement {
    Statement::Declaration(vec![Expression::Output(vec![statement])])
}
