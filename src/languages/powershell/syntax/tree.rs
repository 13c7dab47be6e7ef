//! A PowerShell script as it is written. Chains are lists, so only brackets make the tree deep.

use std::ops::Range;
use std::rc::Rc;

pub type Statements = Vec<Statement>;

/// A whole script, the body of a function, or `{ … }` as a value.
#[derive(Debug)]
pub struct Block {
    pub parameters: Vec<Parameter>,
    pub body: Statements,
    pub(super) source: Rc<str>,
    pub(super) range: Range<usize>,
}

impl Block {
    /// What stands between its braces.
    pub fn text(&self) -> &str {
        self.source.get(self.range.clone()).unwrap_or("")
    }
}

/// One item of `param(…)`.
#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub is_switch: bool,
    pub default: Option<Expression>,
}

#[derive(Debug)]
pub enum Statement {
    /// `a | b && c || d`
    Chain(Pipeline, Vec<(Link, Pipeline)>),
    /// `a &`
    Background(Box<Statement>),
    Assign {
        target: Expression,
        /// The sign before the `=`, as in `+=`.
        operator: Option<char>,
        value: Box<Statement>,
    },
    If {
        branches: Vec<(Statement, Statements)>,
        otherwise: Statements,
    },
    /// `while`, `for` and `do`. The condition is among the statements that repeat.
    Loop {
        start: Statements,
        repeated: Statements,
    },
    Foreach {
        variable: String,
        items: Box<Statement>,
        body: Statements,
    },
    Switch {
        subject: Box<Statement>,
        labels: Labels,
        arms: Vec<(Expression, Statements)>,
    },
    /// A `trap` is one with a handler alone.
    Try {
        body: Statements,
        handlers: Vec<Statements>,
        finally: Statements,
    },
    Function(String, Rc<Block>),
    /// `process { … }` and its like.
    Group(Statements),
    /// What may hold commands but gives no output: an attribute's arguments, a class's members.
    Declaration(Vec<Expression>),
    Jump(Jump, Option<Box<Statement>>),
}

/// What the labels of a `switch` are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Labels {
    Text,
    /// As after an option such as `-Regex`.
    Patterns,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jump {
    /// `return`, `break` or `continue`.
    Leave,
    Exit,
    Throw,
}

pub type Pipeline = Vec<Stage>;

#[derive(Debug)]
pub struct Stage {
    pub kind: StageKind,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub enum StageKind {
    Call(Call),
    Value(Expression),
}

#[derive(Debug)]
pub struct Call {
    /// It follows `.`, and so runs in the caller's scope.
    pub is_sourced: bool,
    pub name: Expression,
    pub arguments: Vec<Argument>,
}

#[derive(Debug)]
pub enum Argument {
    /// `-Force` or `-Force:$false`. The name starts with a plain dash.
    Named(String, Option<Expression>),
    Value(Expression),
    /// `@options`
    Splat(String),
    /// The text after `--%`.
    Verbatim(String),
}

/// One that only joins two streams, as `2>&1` does, is left out.
#[derive(Debug)]
pub struct Redirect {
    pub target: Expression,
    pub appends: bool,
    /// It takes the ordinary output, and not only errors or warnings.
    pub takes_output: bool,
}

#[derive(Debug)]
pub enum Expression {
    /// A command's word with no quotes and no variable.
    Bare(String),
    Text(String),
    Number(String),
    /// `"a $b"`: the text of each part, joined.
    Joined(Vec<Expression>),
    /// Its name as written, with any prefix such as `env:`.
    Variable(String),
    /// `a, b`
    List(Vec<Expression>),
    /// `( … )` and `$( … )`. `@( … )` is a cast of one to `array`.
    Output(Statements),
    Table(Vec<(Expression, Statement)>),
    Block(Rc<Block>),
    Type(String),
    Cast(String, Box<Expression>),
    /// The operator is in lower case.
    Unary(String, Box<Expression>),
    /// Operators in lower case with their right sides. They are applied from left to right.
    Operation(Box<Expression>, Vec<(String, Expression)>),
    Access(Box<Expression>, Vec<Suffix>),
}

#[derive(Debug)]
pub enum Suffix {
    /// `.Name` or `::Name`
    Member(Expression),
    Method(Expression, Vec<Expression>),
    Index(Expression),
}

impl Statement {
    /// The expression that is all there is to it.
    pub fn as_expression(&self) -> Option<&Expression> {
        let Self::Chain(pipeline, links) = self else {
            return None;
        };
        match (pipeline.as_slice(), links.as_slice()) {
            ([Stage { kind, redirects }], []) if redirects.is_empty() => match kind {
                StageKind::Value(Expression::Output(inner)) if inner.len() == 1 => {
                    inner.first()?.as_expression()
                }
                StageKind::Value(expression) => Some(expression),
                StageKind::Call(_) => None,
            },
            _ => None,
        }
    }
}

impl Expression {
    /// Its text, if nothing in it is worked out at run time.
    pub fn as_literal(&self) -> Option<&str> {
        match self {
            Self::Bare(text) | Self::Text(text) | Self::Number(text) => Some(text),
            _ => None,
        }
    }
}
