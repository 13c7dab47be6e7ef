//! Lists, pipelines and conditions. Every branch is walked, and the states that can reach the same
//! point are merged.
//!
//! `set -e` is only trusted at the top of a script file. Clients run a command inside an `&&` list,
//! where bash ignores it, as it does in a function that an `if` calls.

use std::rc::Rc;

use super::budget::STEP;
use super::state::{Outcome, State};
use super::walker::{Walked, Walker};
use crate::languages::analysis::Arg;
use crate::languages::shell::syntax::tree::{Chain, Kind, Link, List, Node, Pipeline, Word, bare};
use crate::text::{glob, is_known};

impl Walker<'_> {
    /// `a; b & c`
    pub fn walk_list(&mut self, list: &[Chain], state: State) -> Walked {
        self.nested(|walker| {
            let mut outcome = Outcome::either(state);
            for chain in list {
                let state = walker.ignore_status(outcome);
                outcome = if chain.background {
                    walker.walk_in_background(chain, state)?
                } else {
                    walker.walk_chain(chain, state)?
                };
            }
            Ok(outcome)
        })
    }

    /// The same for a whole file. After `set -e; cd out`, the folder is surely `out`.
    pub fn walk_file(&mut self, list: &List, state: State) -> Walked {
        let mut outcome = Outcome::either(state);
        for chain in list {
            let state = self.ignore_status(outcome);
            outcome = self.walk_list(std::slice::from_ref(chain), state)?;
            let can_end_it = matches!(chain.links.as_slice(), [(_, only)] if !only.negated);
            if can_end_it && outcome.failed.errexit {
                outcome = Outcome::either(outcome.ok);
            }
        }
        Ok(outcome)
    }

    /// Nothing waits for `make &`, so it changes nothing and proves nothing.
    fn walk_in_background(&mut self, chain: &Chain, state: State) -> Walked {
        let earlier_files = self.found.files.len();
        self.in_new_shell(|walker| walker.walk_chain(chain, state.clone()))?;
        self.leave_running(earlier_files);
        Ok(Outcome::either(state))
    }

    /// `a && b || c`
    fn walk_chain(&mut self, chain: &Chain, state: State) -> Walked {
        let Some(((_, first), rest)) = chain.links.split_first() else {
            return Ok(Outcome::either(state));
        };
        let mut outcome = self.walk_pipeline(first, state)?;
        for (link, pipeline) in rest {
            // It may not run, so what it prints may not be printed. But `$(cd DIR && pwd)` is how a
            // file finds its own folder, which is there.
            if !(self.is_file && matches!(link, Link::And) && is_pwd(pipeline)) {
                self.print_unknown();
            }
            let Outcome { ok, failed } = outcome;
            match link {
                Link::And => {
                    outcome = self.walk_pipeline(pipeline, ok)?;
                    outcome.failed = self.merge(failed, outcome.failed);
                }
                Link::Or => {
                    outcome = self.walk_pipeline(pipeline, failed)?;
                    outcome.ok = self.merge(ok, outcome.ok);
                }
            }
        }
        Ok(outcome)
    }

    fn walk_pipeline(&mut self, pipeline: &Pipeline, state: State) -> Walked {
        let outcome = match pipeline.stages.as_slice() {
            [only] => self.walk_node(only, state)?,
            stages => self.walk_stages(stages, state)?,
        };
        Ok(if pipeline.negated {
            outcome.negated()
        } else {
            outcome
        })
    }

    /// `a | b | c`. Each stage is a subshell whose input comes from all the stages before it.
    fn walk_stages(&mut self, stages: &[Node], state: State) -> Walked {
        self.refuse_fork_bomb(stages)?;
        let Some((last, earlier)) = stages.split_last() else {
            return Ok(Outcome::either(state));
        };
        let first_command = self.found.commands.len();
        let mut context = self.context.clone();
        let mut ok = state.clone();
        for stage in earlier {
            let (outcome, mut output) = self.capture(|walker| {
                walker.in_child(context.clone(), |walker| {
                    walker.walk_node(stage, ok.clone())
                })
            })?;
            output.from.start = first_command;
            context.input = Some(Rc::new(output));
            // Without `pipefail`, `make | tail` succeeds even if `make` fails.
            if state.pipefail {
                ok = outcome.seen_from(ok).ok;
            }
        }
        let outcome = self.in_child(context, |walker| walker.walk_node(last, ok.clone()))?;
        Ok(Outcome {
            ok: outcome.seen_from(ok).ok,
            failed: state,
        })
    }

    /// One command, simple or compound, with its redirects.
    pub fn walk_node(&mut self, node: &Node, state: State) -> Walked {
        // Definitions and pipelines search the functions, so each of them adds to the price.
        self.budget.spend(STEP + 8 * self.functions.len())?;
        let Node { kind, redirects } = node;
        let outcome = match kind {
            Kind::Simple(simple) => self.in_rounds(state, |walker, state| {
                walker.walk_simple(simple, redirects, state)
            }),
            _ if redirects.is_empty() => self.walk_compound(kind, state),
            _ => self.in_rounds(state, |walker, state| {
                walker.with_redirects(redirects, state, |walker, state| {
                    walker.walk_compound(kind, state)
                })
            }),
        }?;
        self.let_traps_see(&outcome);
        Ok(outcome)
    }

    fn walk_compound(&mut self, kind: &Kind, state: State) -> Walked {
        let runs_straight_through = matches!(
            kind,
            Kind::Subshell(_) | Kind::Group(_) | Kind::Function { .. }
        );
        if !runs_straight_through {
            self.print_unknown();
        }
        match kind {
            Kind::Simple(simple) => self.walk_simple(simple, &[], state),
            Kind::Subshell(list) => self.walk_subshell(list, state),
            Kind::Group(list) => self.walk_list(list, state),
            Kind::If {
                branches,
                otherwise,
            } => self.walk_if(branches, otherwise, state),
            Kind::While { condition, body } => self.walk_while(condition, body, state),
            Kind::For { name, words, body } => self.in_rounds(state, |walker, state| {
                walker.walk_for(name, words, body, state)
            }),
            Kind::Case {
                words,
                arms,
                pattern_counts: Some(counts),
            } if self.is_file => self.in_rounds(state, |walker, state| {
                walker.walk_chosen_arm(words, arms, counts, state)
            }),
            Kind::Case { words, arms, .. } => self.walk_case(words, arms, state),
            Kind::Function { name, body } => self.define_function(name, body, state),
            Kind::Test(words) => self.walk_words(words, state),
        }
    }

    fn walk_subshell(&mut self, list: &List, state: State) -> Walked {
        let outcome = self.in_new_shell(|walker| walker.walk_list(list, state.clone()))?;
        Ok(outcome.seen_from(state))
    }

    fn walk_if(&mut self, branches: &[(List, List)], otherwise: &List, mut state: State) -> Walked {
        let mut taken = Vec::new();
        for (condition, body) in branches {
            let tested = self.walk_list(condition, state)?;
            taken.push(self.walk_list(body, tested.ok)?);
            state = tested.failed;
        }
        let mut outcome = self.walk_list(otherwise, state)?;
        for branch in taken {
            outcome = self.merge_outcomes(outcome, branch);
        }
        Ok(outcome)
    }

    /// Any arm may be skipped, and with `;&` any arm may follow the one before it.
    fn walk_case(&mut self, words: &[Word], arms: &[List], state: State) -> Walked {
        let mut state = self.walk_words(words, state)?.ok;
        for arm in arms {
            let outcome = self.walk_list(arm, state.clone())?;
            let after = self.ignore_status(outcome);
            state = self.merge(state, after);
        }
        Ok(Outcome::either(state))
    }

    /// `./dev.sh up` does not reach the arm `nuke)` of `case "$1"`.
    fn walk_chosen_arm(
        &mut self,
        words: &[Word],
        arms: &[List],
        counts: &[usize],
        mut state: State,
    ) -> Walked {
        let mut expanded = Vec::new();
        for word in words {
            expanded.push(self.expand_unsplit(word, &mut state)?);
        }
        let is_plain = |word: &Arg| is_known(&word.text) && !word.text.contains(['(', '[', '\\']);
        let Some((subject, patterns)) = expanded
            .split_first()
            .filter(|_| expanded.iter().all(is_plain))
        else {
            return self.walk_case(&[], arms, state);
        };
        let mut patterns = patterns.iter();
        for (arm, count) in arms.iter().zip(counts) {
            let own = Vec::from_iter(patterns.by_ref().take(*count));
            let fits = |pattern: &&Arg| {
                pattern.text == subject.text
                    || (pattern.glob && glob::matches(&pattern.text, &subject.text))
            };
            if own.iter().any(fits) {
                return self.walk_list(arm, state);
            }
        }
        Ok(Outcome::either(state))
    }

    /// Expands words that are not a command, for the commands inside them: `[[ -n $(ls) ]]`.
    fn walk_words(&mut self, words: &[Word], state: State) -> Walked {
        self.in_rounds(state, |walker, mut state| {
            for word in words {
                walker.expand_unsplit(word, &mut state)?;
            }
            Ok(Outcome::either(state))
        })
    }
}

fn is_pwd(pipeline: &Pipeline) -> bool {
    match pipeline.stages.as_slice() {
        [
            Node {
                kind: Kind::Simple(simple),
                ..
            },
        ] => simple.words.first().and_then(bare) == Some("pwd"),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{commands, folders, proven};

    #[test]
    fn every_branch_is_walked() {
        let script = "if a; then b; else c; fi; case $(d) in x) e;; esac; [[ $(f) ]]";
        assert_eq!(commands(script), ["a", "b", "c", "d", "e", "f"]);
    }

    #[test]
    fn only_a_status_that_is_looked_at_proves_anything() {
        assert_eq!(proven("a && (b)"), ["a", "b"]);
        assert_eq!(proven("set -e; a; b"), ["b"]);
        assert_eq!(proven("! a && b"), ["b"]);
        assert!(proven("a || b").is_empty());
        assert!(proven("a &").is_empty());
    }

    #[test]
    fn a_pipeline_proves_its_early_stages_only_with_pipefail() {
        assert_eq!(proven("a | b"), ["b"]);
        assert_eq!(proven("set -o pipefail; a | b"), ["a", "b"]);
    }

    #[test]
    fn a_child_shell_does_not_move_its_parent() {
        assert_eq!(folders("(cd a); cd b | cd c; cd d & here"), ["/p"]);
    }
}
