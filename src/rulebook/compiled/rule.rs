//! A rule is a scope, tests and an effect.

use super::fact::FactName;
use super::globs::{FieldGlobs, FileGlobs, TextGlobs};
use super::pattern::LazyPattern;
use super::regex::LazyRegex;
use super::template::Template;
use super::tool_globs::ToolGlobs;
use super::validator::Validator;
use crate::rulebook::program::Mode;
use crate::rulebook::words::{Decision, Once};

/// The fields are in the order in which the engine tries them, from the cheapest to the dearest.
pub struct CompiledRule {
    /// `None` is any tool, or none at all.
    pub tools: Option<ToolGlobs>,
    pub scope: Scope,
    /// Its own folders, and those at the top of its file. Each must hold.
    pub within: Vec<FileGlobs>,
    /// Where the text tests look. `None` is the call's main text: its command, prompt or input.
    pub fields: Option<FieldGlobs>,
    /// If there are any, the text tests look at these options of the matched command instead.
    pub options: Vec<String>,
    pub text_tests: Vec<TextTest>,
    /// Each must hold.
    pub when: Vec<Condition>,
    /// None may hold.
    pub unless: Vec<Condition>,
    pub validator: Option<Validator>,
    pub effect: Effect,
    /// What its hits would destroy is copied first.
    pub keeps: bool,
}

/// What a rule speaks about. It holds, and is lifted, for each such thing by itself.
pub enum Scope {
    /// The call as a whole.
    Call,
    /// Each simple command of the script that fits.
    Commands(CommandScope),
    /// Each file that fits.
    Files(FileScope),
}

/// What a command must have. `None` is a key that the rule leaves out.
pub struct CommandScope {
    pub patterns: Option<Vec<LazyPattern>>,
    /// A function that its inline code calls.
    pub calls: Option<TextGlobs>,
    /// A match in its text.
    pub regexes: Option<Vec<LazyRegex>>,
    /// A statement in the SQL that it sends. A tool that sends SQL counts as such a command.
    pub statements: Option<Vec<String>>,
}

impl CommandScope {
    /// Whether `calls` names functions, and does not only exclude some.
    pub fn needs_inline_code(&self) -> bool {
        self.calls
            .iter()
            .any(|globs| globs.included().next().is_some())
    }
}

/// With several keys, such as `reads` and `writes`, the call must do each. The rule then speaks of
/// the files of the gravest.
pub struct FileScope {
    /// The commands whose files count. `None` is all of the call's files.
    pub by: Option<CommandScope>,
    /// From the mildest to the gravest.
    pub accesses: Vec<(Mode, FileGlobs)>,
    /// A match in what the call adds to the file.
    pub added: Option<Vec<LazyRegex>>,
    /// A match in the file on disk.
    pub content: Option<Vec<LazyRegex>>,
}

/// A test of the call's text.
pub enum TextTest {
    /// One of these is found.
    Regex(Vec<LazyRegex>),
    /// None of these is found.
    Missing(Vec<LazyRegex>),
    /// A placeholder is left, or the text is too short.
    Unfinished {
        placeholders: Vec<LazyRegex>,
        min_length: Option<u32>,
    },
}

/// Holds when a line of the fact matches.
pub struct Condition {
    pub fact: FactName,
    pub globs: TextGlobs,
}

pub enum Effect {
    /// The rule is an exception.
    Lift(Lift),
    Respond(Response),
    /// The rule only keeps copies.
    Nothing,
}

pub struct Lift {
    /// The ids and packs that it lifts. `None` is all.
    pub only: Option<Vec<String>>,
    /// Its patterns also cover a command with further arguments.
    pub prefix: bool,
    /// The client may skip its own permission prompt too.
    pub approve: bool,
}

pub struct Response {
    pub decision: Decision,
    pub message: Template,
    pub instead: Option<Template>,
    pub once: Option<Once>,
    pub max_blocks: Option<u32>,
}

impl CompiledRule {
    pub fn decision(&self) -> Decision {
        match &self.effect {
            Effect::Lift(_) => Decision::Allow,
            Effect::Respond(response) => response.decision,
            Effect::Nothing => Decision::Inform,
        }
    }

    pub fn is_exception(&self) -> bool {
        matches!(self.effect, Effect::Lift(_))
    }

    pub fn covers_further_arguments(&self) -> bool {
        matches!(self.effect, Effect::Lift(Lift { prefix: true, .. }))
    }

    /// Whether it has a condition on what would be lost.
    pub fn rests_on_loss(&self) -> bool {
        let mut conditions = self.when.iter().chain(&self.unless);
        conditions.any(|condition| condition.fact.is_about_loss())
    }

    /// The commands that it speaks about, or whose files it speaks about.
    pub fn command_scope(&self) -> Option<&CommandScope> {
        match &self.scope {
            Scope::Call => None,
            Scope::Commands(commands) => Some(commands),
            Scope::Files(files) => files.by.as_ref(),
        }
    }

    pub fn patterns(&self) -> &[LazyPattern] {
        let scope = self.command_scope();
        scope
            .and_then(|scope| scope.patterns.as_deref())
            .unwrap_or(&[])
    }
}
