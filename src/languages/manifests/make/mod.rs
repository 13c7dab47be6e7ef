//! The recipes that make would run for some goals, were every target out of date.
//!
//! Conditions are not worked out: the rules and recipe lines of every branch count, and of two
//! values for a variable the later does.

mod makefile;
mod variables;

use std::collections::BTreeSet;

use super::recipe::{ExpandedRecipe, Line, Shells};
use super::{Limit, MOST_TASKS, Request, Task};
use makefile::{Makefile, Rule};
use variables::Local;

pub const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// How many targets are visited on the way from the goals, and how many patterns each is tried on.
const MOST_TARGETS: usize = 5000;
const MOST_PATTERNS: usize = 1000;
/// For all visited targets together.
const MOST_PREREQUISITES: usize = 200_000;
/// With the pattern `%.o: %.o.o`, each prerequisite would have a longer one.
const LONGEST_NAME: usize = 255;

pub fn tasks(request: &Request) -> Vec<Task> {
    let folder = &request.command.folder;
    let Some((file, text)) = request.find_file(std::iter::once(folder.clone()), &NAMES) else {
        return Vec::new();
    };
    let mut makefile = Makefile::new(request.disk, folder);
    let mut goals = Vec::new();
    for word in &request.words {
        match word.split_once('=') {
            Some((name, value)) => makefile.variables.fix(name, value),
            // The count of `make -j 4` is no goal.
            None if word.parse::<u32>().is_ok() => {}
            None => goals.push(word.clone()),
        }
    }
    makefile.read(&file, &text);
    if goals.is_empty() {
        goals.extend(makefile.default_goal());
    }
    let mut plan = Plan::new(&makefile);
    plan.add_goals(goals);
    if let Some(limit) = plan.reached.or(makefile.variables.limit_reached()) {
        request.disk.leave_out(&file, limit);
    }
    plan.tasks
}

/// A target with a `%`, such as `drop-%`.
struct Pattern<'a> {
    target: &'a str,
    before: &'a str,
    after: &'a str,
}

impl Pattern<'_> {
    /// What the `%` stands for in `name`.
    fn stem_of<'n>(&self, name: &'n str) -> Option<&'n str> {
        name.strip_prefix(self.before)?.strip_suffix(self.after)
    }
}

/// The way from the goals through their prerequisites.
struct Plan<'a> {
    makefile: &'a Makefile<'a>,
    patterns: Vec<Pattern<'a>>,
    /// The prerequisites whose names a pattern has made.
    from_stems: BTreeSet<String>,
    tasks: Vec<Task>,
    /// The limit that has cut it short, if one has.
    reached: Option<Limit>,
}

impl<'a> Plan<'a> {
    fn new(makefile: &'a Makefile<'a>) -> Self {
        let mut patterns = Vec::new();
        for target in makefile.targets.keys() {
            if let Some((before, after)) = target.split_once('%') {
                patterns.push(Pattern {
                    target,
                    before,
                    after,
                });
            }
        }
        let reached = (patterns.len() > MOST_PATTERNS).then_some(Limit::Targets);
        patterns.truncate(MOST_PATTERNS);
        Self {
            makefile,
            patterns,
            from_stems: BTreeSet::new(),
            tasks: Vec::new(),
            reached,
        }
    }

    fn add_goals(&mut self, goals: Vec<String>) {
        let mut waiting = Vec::from_iter(goals.into_iter().rev());
        let (mut seen, mut prerequisites_seen) = (BTreeSet::new(), 0);
        while let Some(target) = waiting.pop() {
            if !seen.insert(target.clone()) {
                continue;
            }
            let (rules, stem) = self.rules_for(&target);
            for rule in rules {
                prerequisites_seen += rule.prerequisites.len() + 1;
                if self.tasks.len() > MOST_TASKS {
                    // The caller cuts them to the limit, and names it.
                    return;
                }
                if seen.len() > MOST_TARGETS || prerequisites_seen > MOST_PREREQUISITES {
                    self.reached = Some(Limit::Targets);
                    return;
                }
                let prerequisites = self.prerequisites_of(rule, stem);
                self.add_recipe(rule, &target, stem, &prerequisites);
                for name in prerequisites {
                    if name.len() <= LONGEST_NAME {
                        waiting.push(name);
                    } else if self.makefile.targets.contains_key(&name) {
                        self.reached = Some(Limit::Name);
                    }
                }
            }
        }
    }

    /// A target's own rules and, if those have no recipe, a pattern's, with the stem that it leaves.
    fn rules_for<'t>(&self, target: &'t str) -> (Vec<&'a Rule>, &'t str) {
        let mut rules = self.makefile.rules_of(target);
        if rules.iter().any(|rule| !rule.recipe.is_empty()) {
            return (rules, "");
        }
        // With `%: %.o`, the `a.o` of `a` must not lead on to `a.o.o`.
        let is_from_stem = self.from_stems.contains(target);
        let patterns = self.patterns.iter();
        let usable = patterns.filter(|pattern| !is_from_stem || pattern.target != "%");
        let fitting = usable.filter_map(|pattern| Some((pattern, pattern.stem_of(target)?)));
        // As in make, the pattern that leaves the shortest stem wins.
        let Some((pattern, stem)) = fitting.min_by_key(|(_, stem)| stem.len()) else {
            return (rules, "");
        };
        rules.extend(self.makefile.rules_of(pattern.target));
        (rules, stem)
    }

    fn prerequisites_of(&mut self, rule: &Rule, stem: &str) -> Vec<String> {
        let mut names = Vec::new();
        for written in &rule.prerequisites {
            let name = written.replacen('%', stem, 1);
            if written.contains('%') {
                self.from_stems.insert(name.clone());
            }
            names.push(name);
        }
        names
    }

    fn add_recipe(&mut self, rule: &Rule, target: &str, stem: &str, prerequisites: &[String]) {
        let makefile = self.makefile;
        let mut locals = vec![
            Local::new("@", target),
            Local::new("*", stem),
            Local::new("<", prerequisites.first().map_or("", String::as_str)),
            Local::new("^", prerequisites.join(" ")),
        ];
        if let Some(own) = makefile.own_values.get(target) {
            locals.extend_from_slice(own);
        }
        let mut lines = Vec::new();
        for written in &rule.recipe {
            // A variable may hold several lines, and each may start with `@`.
            for line in makefile.variables.expand(&written.text, &locals).lines() {
                let command = line.trim_start_matches([' ', '\t', '@', '-', '+']);
                if !command.is_empty() {
                    lines.push(Line {
                        number: written.number,
                        text: command.to_owned(),
                    });
                }
            }
        }
        let shells = if makefile.targets.contains_key(".ONESHELL") {
            Shells::OneForAll
        } else {
            Shells::OneForEachLine
        };
        let recipe = ExpandedRecipe {
            name: target,
            file: &rule.file,
            folder: makefile.folder,
            lines,
        };
        self.tasks.extend(recipe.into_tasks(shells));
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::scripts;

    fn of(command: &str, makefile: &str) -> Vec<String> {
        scripts(
            command,
            &[("Makefile", makefile), ("more.mk", "b:\n\tincluded")],
        )
    }

    #[test]
    fn a_goal_comes_with_its_prerequisites_and_the_first_is_the_default() {
        let text = ".PHONY: a\na: b | c ## help\n\t@own \\\n\t  more\nc: a ; -inline\nd:\n\tother\ninclude *.mk";
        assert_eq!(of("make", text), ["own  more", "inline", "included"]);
        assert_eq!(of("make d", text), ["other"]);
    }

    #[test]
    fn variables_are_expanded_as_make_would() {
        let text = "A ?= 1\nB := $(A)\nA = 2\nB += ${A}\ndefine f\n@one $(1)\ntwo\nendef\n\
            a: C = 3\na:\n\tx $(B) $(C) $@ $$HOME $(ENV) $(shell date) $(wildcard *)\n\t$(call f,y)";
        let first = "x 1 2 3 a $HOME ${ENV} $(date) ${MAKE_FUNCTION}";
        assert_eq!(of("make a", text), [first, "one y", "two"]);
        assert!(of("make a A=9", text)[0].starts_with("x 9 9 3"));
    }

    #[test]
    fn a_pattern_rule_stands_in_for_a_target_with_no_recipe() {
        assert_eq!(
            of("make drop-shop", "%:\n\tany\ndrop-%:\n\tdropdb $*"),
            ["dropdb shop"]
        );
    }

    #[test]
    fn a_file_or_a_variable_that_names_itself_ends() {
        let text = "include Makefile\nA = $(A)$(A)$(A)$(A)$(A)$(A)\na:\n\tx $(A)";
        assert!(!of("make a", text).is_empty());
    }
}
