//! Which rules are in force, where each comes from, and the TOML of one rule or pack.

use std::borrow::Cow;
use std::collections::BTreeMap;

use toml_edit::{DocumentMut, Item, Table, TomlError};

use crate::policy::Policy;
use crate::rulebook::{Rule, is_of_family};
use crate::text::{one_line, suggest};

/// Something that could be in force, and is not.
#[derive(Debug, PartialEq)]
pub enum Off {
    /// No rule of this pack is in force.
    Pack(String),
    Rule(String),
}

pub fn off(policy: &Policy) -> Vec<Off> {
    let in_force = policy.rules_in_force();
    let mut off = Vec::new();
    for rule in &policy.whole.rules {
        if in_force.iter().any(|other| other.id == rule.id) {
            continue;
        }
        if in_force.iter().any(|other| other.pack() == rule.pack()) {
            off.push(Off::Rule(rule.id.to_string()));
        } else {
            off.push(Off::Pack(rule.pack().to_owned()));
        }
    }
    off.dedup();
    off
}

/// The file and line where the lowest layer that has the rule `id` defines it.
pub fn location(id: &str, policy: &Policy) -> Option<String> {
    let rules = policy.books().flat_map(|book| &book.rules);
    let rule = rules.filter(|rule| rule.id == id).last()?;
    Some(rule.span().to_string())
}

/// Where a rule comes from, such as `project policies/team.toml:3`, and where it is amended.
pub fn origin(rule: &Rule) -> String {
    let mut origin = match rule.source() {
        Some(source) => format!("{} {}", source.layer.word(), rule.span()),
        None => rule.span().to_string(),
    };
    for source in &rule.amended_in {
        origin += &format!(", amended in {}", source.span("amend").at(&rule.id));
    }
    if rule.is_on_trial() {
        origin += ", on trial";
    }
    if let Some(until) = rule.until() {
        origin += &format!(", until {}", until.as_str());
    }
    origin
}

/// The rule or the pack called `name`, as text that can be copied into a rulebook.
pub fn toml_of(name: &str, policy: &Policy) -> Result<String, String> {
    let book = &policy.whole;
    if let Some(rule) = book.rule(name) {
        let location = one_line(&rule.span().to_string());
        let toml = rule_toml(rule).unwrap_or_default();
        return Ok(format!("# From {location}\n{}", toml.trim_start()));
    }
    let packs = book.tables.index.packs();
    let family = packs.filter(|pack| is_of_family(pack.name, name));
    let texts = Vec::from_iter(family.map(|pack| String::from_utf8_lossy(pack.text)));
    match texts.as_slice() {
        [] => {}
        [only] => return Ok(only.to_string()),
        several => return joined(several).map_err(|error| error.to_string()),
    }
    if let Some(source) = book.sources().iter().rfind(|source| source.pack() == name) {
        return Ok(source.document.text.clone());
    }
    let names = book.rules.iter().map(|rule| &*rule.id).chain(book.packs());
    let help = suggest(name, names, "`qpolicy rules` lists them");
    Err(format!("no rule or pack is called `{name}`; {help}"))
}

/// The files of a family as one rulebook, in which `[list]` may stand only once.
fn joined(texts: &[Cow<str>]) -> Result<String, TomlError> {
    let (mut joined, mut lists) = (String::new(), Table::new());
    for text in texts {
        let mut file: DocumentMut = text.parse()?;
        if let Some(Item::Table(own)) = file.remove("list") {
            for (name, items) in own {
                match (
                    lists.get_mut(&name).and_then(Item::as_array_mut),
                    items.as_array(),
                ) {
                    (Some(earlier), Some(more)) => earlier.extend(more.clone()),
                    _ => _ = lists.insert(&name, items),
                }
            }
        }
        joined += &format!("{}\n\n", file.to_string().trim());
    }
    Ok(format!("{joined}[list]\n{lists}"))
}

fn rule_toml(rule: &Rule) -> Option<String> {
    // No file holds an amended rule as it now stands.
    if !rule.amended_in.is_empty() {
        let rules = BTreeMap::from([(&*rule.id, rule.written())]);
        return toml::to_string(&BTreeMap::from([("rule", rules)])).ok();
    }
    // An entry of a list at the top of a file, such as `deny = ["terraform apply"]`.
    if let Some((decision, pattern)) = rule.listed() {
        return toml::to_string(&BTreeMap::from([(decision.word(), [pattern])])).ok();
    }
    // Any other is cut from its file, so that its examples and comments come along.
    let file: DocumentMut = rule.span().document.text.parse().ok()?;
    let mut rules = Table::new();
    rules.set_implicit(true);
    rules.insert(&rule.id, file.get("rule")?.get(&*rule.id)?.clone());
    Some(DocumentMut::from(Table::from_iter([("rule", Item::Table(rules))])).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::testing;

    #[test]
    fn a_pack_that_is_off_is_named_in_place_of_its_rules() {
        let policy =
            testing::policy("enable = ['strict', 'secrets', 'scratch']\ndisable = ['git-clean']");
        let off = off(&policy);
        assert!(off.contains(&Off::Rule("git-clean".to_owned())));
        assert!(off.contains(&Off::Pack("workflow".to_owned())));
        assert!(!off.contains(&Off::Rule("docs-drift".to_owned())));
    }

    #[test]
    fn a_rule_is_printed_with_its_comments() {
        let rule = "[rule.a]\n# Why.\ncommand = 'acme'\ndecision = 'ask'\n";
        let policy = testing::policy(&format!("deny = 'other'\n{rule}"));
        let expected = format!("# From policies/team.toml:2\n{rule}");
        assert_eq!(toml_of("a", &policy), Ok(expected));
    }
}
