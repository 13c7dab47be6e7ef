//! Finds the strings that are run as SQL: the body of a `DO`, what `EXECUTE` is given, and what
//! is selected before psql's `\gexec`.

use super::statements::only_mentions_statements;
use super::tokens::Token;

/// The words that may stand between `EXECUTE` and its string, as in `EXEC sys.sp_executesql N'…'`.
const BEFORE_STRING: [&str; 7] = [
    "immediate",
    "sys",
    "sp_executesql",
    "sp_msforeachtable",
    "sp_msforeachdb",
    "format",
    "concat",
];

/// What an `EXECUTE` or the like is given.
enum Executed<'a> {
    Expression(&'a [Token]),
    Variable,
}

pub fn strings_that_run(tokens: &[Token]) -> Vec<String> {
    let mut batches = Vec::from_iter(tokens.split(|token| *token == Token::End));
    batches.retain(|batch| !batch.is_empty() && !only_mentions_statements(batch));
    let mut found = Vec::new();
    let mut runs_variable = false;
    for (at, batch) in batches.iter().enumerate() {
        let next = batches.get(at + 1);
        if matches!(next, Some([Token::ClientCommand(name)]) if name == "\\gexec") {
            found.push(joined_strings(batch));
        }
        match executed(batch) {
            Some(Executed::Expression(expression)) => found.push(joined_strings(expression)),
            Some(Executed::Variable) => runs_variable = true,
            None => {}
        }
    }
    // Variables are not told apart, so any string that is put in one may be what runs.
    if runs_variable {
        let assignments = batches.iter().filter(|batch| assigns(batch));
        found.extend(assignments.map(|batch| joined_strings(batch)));
    }
    found
}

fn executed(batch: &[Token]) -> Option<Executed<'_>> {
    let runs = |token: &Token| matches!(token.word(), "exec" | "execute" | "sp_executesql");
    let start = match batch.first()?.word() {
        "do" => return Some(Executed::Expression(batch)),
        "prepare" if batch.get(2)?.word() == "from" => 3,
        _ => batch.iter().position(runs)? + 1,
    };
    let mut rest = batch.get(start..)?;
    while let [first, after @ ..] = rest
        && (matches!(first, Token::Mark('(' | '.')) || BEFORE_STRING.contains(&first.word()))
    {
        rest = after;
    }
    // What follows `USING` is data.
    let expression = rest.split(|token| token.word() == "using").next()?;
    Some(match expression.first()? {
        Token::Text(_) => Executed::Expression(expression),
        _ => Executed::Variable,
    })
}

fn assigns(batch: &[Token]) -> bool {
    let has = |word| batch.iter().any(|token| token.word() == word);
    match batch.first().map_or("", Token::word) {
        "set" | "declare" => true,
        "select" => has("into") || batch.contains(&Token::Mark('@')),
        _ => batch
            .windows(2)
            .any(|pair| pair == [Token::Mark(':'), Token::Mark('=')]),
    }
}

/// `'DELETE FROM ' || name || ' WHERE id = 1'` is one statement, with a `?` for what is not known.
fn joined_strings(tokens: &[Token]) -> String {
    let mut joined = String::new();
    for token in tokens {
        if let Token::Text(text) = token {
            joined.extend([text, " ? "]);
        }
    }
    joined
}
