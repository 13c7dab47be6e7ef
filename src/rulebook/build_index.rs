//! Checks the built-in packs as `qpolicy lint` would check a team's files, and encodes the [`Index`].

use std::collections::BTreeSet;
use std::error::Error;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::book::Rulebook;
use super::compiled::{ProgramNames, ProgramSet};
use super::entries::{Heads, Writer};
use super::index::{Index, PackHead, RuleBody, RuleHead};
use super::program::EVERY_PROGRAM;
use super::settings::SQL_CLIENTS;
use super::source::{Diagnostic, Document, Layer, Source};
use super::summary::Summary;
use super::tables::{Tables, is_mcp};
use super::verify::{Depth, verify};
use super::written::{Rule, items};
use crate::text::{braces, first_word};

type Built<T> = Result<T, Box<dyn Error>>;

/// Takes each pack's file name and text. Fails with every diagnostic that any of them has.
pub fn build_index(packs: &[(String, String)]) -> Built<Vec<u8>> {
    let mut sources = Vec::new();
    for (name, text) in packs {
        let document = Document::new(name, text);
        sources.push(Rc::new(Source::parse(document, Layer::BuiltIn)));
    }
    let book = Rulebook::new(Index::default(), sources);
    let mut diagnostics = Vec::new();
    for source in book.sources() {
        diagnostics.extend(verify(source, &book, Depth::Thorough));
    }
    if !diagnostics.is_empty() {
        let lines: Vec<_> = diagnostics.iter().map(Diagnostic::to_string).collect();
        return Err(lines.join("\n").into());
    }
    encode(&book.tables)
}

fn encode(tables: &Tables) -> Built<Vec<u8>> {
    // Bodies lie in the order in which they are added, so what most calls need comes first.
    let mut writer = Writer::default();
    let programs = writer.add_by_name(&programs(tables)?)?;
    let program_aliases = writer.add_by_name(&program_aliases(tables)?)?;
    let (mut lists, mut facts, mut tools) = (Vec::new(), Vec::new(), Vec::new());
    for file in tables.files() {
        for (name, items) in &file.list {
            lists.push((name.clone(), encode_value(items)?));
        }
        for (name, fact) in &file.fact {
            facts.push((name.clone(), encode_value(fact)?));
        }
        for (name, tool) in &file.tool {
            let names = Vec::from_iter(tool.names(name)).join(" ");
            tools.extend(writer.add(names, &encode_value(tool)?)?);
        }
    }
    let (lists, facts) = (writer.add_by_name(&lists)?, writer.add_by_name(&facts)?);
    let packs = add_packs(tables, &mut writer)?;
    let sql_clients = first_words(&[SQL_CLIENTS.to_owned()], tables)?;
    let bytes = postcard::to_allocvec(&Index {
        packs: Heads(&packs),
        rule_count: tables.files().map(|file| file.rule.len()).sum(),
        lists: lists.borrowed(),
        facts: facts.borrowed(),
        tools: Heads(&tools),
        programs: programs.borrowed(),
        program_aliases: program_aliases.borrowed(),
        sql_clients: ProgramNames::of_expanded(&sql_clients).indexed(),
        bodies: writer.bodies(),
    })?;
    postcard::from_bytes::<Index>(&bytes)?;
    Ok(bytes)
}

fn programs(tables: &Tables) -> Built<Vec<(String, Vec<u8>)>> {
    let mut entries = Vec::new();
    for (names, program) in tables.files().flat_map(|file| &file.program) {
        let mut program = program.clone();
        if names == EVERY_PROGRAM {
            program.aliases.clear();
        }
        // A file may add to a list, so only what has none can be spelt out now.
        for items in program.arrays_mut() {
            if !items.iter().any(|item| item.contains('@')) {
                tables.spell_out_array(items);
            }
        }
        for name in expand(names)? {
            entries.push((name, encode_value(&program)?));
        }
    }
    Ok(entries)
}

fn program_aliases(tables: &Tables) -> Built<Vec<(String, Vec<u8>)>> {
    let mut entries = Vec::new();
    let every_program = tables.program(EVERY_PROGRAM).unwrap_or_default();
    for alias @ (usual, others) in &Vec::from_iter(every_program.aliases) {
        let names = others.iter().chain([usual]);
        for word in BTreeSet::from_iter(names.map(|name| first_word(name))) {
            entries.push((word.to_owned(), encode_value(alias)?));
        }
    }
    Ok(entries)
}

/// Returns their heads. Their texts come after all rules, since no call needs them.
fn add_packs(tables: &Tables, writer: &mut Writer) -> Built<Vec<u8>> {
    let mut rules_of_packs = Vec::new();
    for file in tables.files() {
        let mut rules = Vec::new();
        for (id, rule) in &file.rule {
            rules.extend(add_rule(id, rule, tables, writer)?);
        }
        rules_of_packs.push(rules);
    }
    let mut packs = Vec::new();
    for (source, rules) in tables.sources.iter().zip(&rules_of_packs) {
        let head = PackHead {
            name: source.pack(),
            enabled: source.file.enabled != Some(false),
            rules: Heads(rules),
        };
        packs.extend(writer.add(head, source.document.text.as_bytes())?);
    }
    Ok(packs)
}

/// Returns its head.
fn add_rule(id: &str, rule: &Rule, tables: &Tables, writer: &mut Writer) -> Built<Vec<u8>> {
    let mut summary = Summary::of(rule);
    let mut tools = tables.splice(items(&rule.tool));
    tools.retain(|tool| !tool.starts_with('!'));
    summary.needs.mcp = !tools.is_empty() && tools.iter().all(|tool| is_mcp(tool));
    let programs = first_words(items(&rule.command), tables)?;
    let sets = programs.iter().map(|word| ProgramSet::of_indexed(word));
    summary.programs = sets.collect();
    let head = RuleHead {
        id,
        enabled: rule.enabled != Some(false),
        summary,
    };
    let names = ProgramNames::of_expanded(&programs);
    let body = RuleBody::encode(names.indexed(), &rule.without_examples())?;
    Ok(writer.add(head, &body)?)
}

/// Of a list, both what it holds today and its name, since a team's file can add to it.
fn first_words(patterns: &[String], tables: &Tables) -> Built<BTreeSet<String>> {
    let mut words = BTreeSet::new();
    for pattern in tables.splice(patterns).iter().chain(patterns) {
        words.extend(expand(&first_word(pattern).to_ascii_lowercase())?);
    }
    Ok(words)
}

/// Decodes it once too, so that what the binary could not read fails here.
fn encode_value<T: Serialize + DeserializeOwned>(value: &T) -> Built<Vec<u8>> {
    let bytes = postcard::to_allocvec(value)?;
    postcard::from_bytes::<T>(&bytes)?;
    Ok(bytes)
}

fn expand(text: &str) -> Built<Vec<String>> {
    braces::expand(text).ok_or_else(|| format!("`{text}` has too many braces").into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rulebook::entries::decode;
    use crate::rulebook::program::Grammars;

    fn build(text: &str) -> Result<Vec<u8>, String> {
        build_index(&[("a.toml".to_owned(), text.to_owned())]).map_err(|error| error.to_string())
    }

    #[test]
    fn a_pack_that_does_not_compile_fails_the_build() {
        for (keys, cause) in [
            ("regex = '('", "a.toml:3: bad regex: unclosed group"),
            ("command = '@nope'", "a.toml:3: unknown list `nope`"),
            ("comand = 'x'", "a.toml:3: unknown key `comand`"),
            ("when.nope = 'x'", "a.toml:3: unknown fact `nope`"),
        ] {
            let pack = format!("[rule.r]\ndecision = 'ask'\n{keys}");
            assert_eq!(build(&pack), Err(cause.to_owned()));
        }
    }

    #[test]
    fn a_rule_is_indexed_by_its_programs_and_its_lists() {
        let pack = "list.l = ['{a,b} x']\n[rule.r]\ndecision = 'ask'\ncommand = ['@l', 'c -f']";
        let bytes = build(pack).unwrap();
        let pack = decode::<Index>(&bytes).packs().next().unwrap();
        let programs = pack.rules().next().unwrap().body.programs();
        let (alone, extended) = (Tables::of(""), Tables::of("list.l = ['d']"));
        let named =
            |tables| ["a", "b", "c", "d"].map(|name| programs.built_in_may_name(name, tables));
        assert_eq!(named(&alone), [true, true, true, false]);
        assert_eq!(named(&extended), [true; 4]);
    }

    #[test]
    fn a_file_adds_to_the_aliases_of_a_pack() {
        let pack = "[program.'*']\naliases = { python = ['py', 'python3.*'], 'a b' = 'a-b' }";
        let index: Index = decode(build(pack).unwrap().leak());
        let team = "[program.'*']\naliases = { python = 'snake', x = 'y' }";
        let tables = Tables::new(index, Tables::of(team).sources);
        let of_python = ["python", "py", "python3.*", "snake"];
        for word in ["python", "py", "python3.9", "snake"] {
            assert_eq!(*tables.aliases_of(word), of_python, "{word}");
        }
        assert_eq!(*tables.aliases_of("a"), ["a", "a-b"]);
        assert_eq!(*tables.aliases_of("y"), ["x", "y"]);
        assert!(tables.aliases_of("b").is_empty());
        assert_eq!(tables.usual_program("a-b").as_deref(), Some("a b"));
        assert_eq!(tables.usual_program("snake").as_deref(), Some("python"));
    }
}
