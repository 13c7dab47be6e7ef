//! JSON as people write it in settings, and how much of that a client takes.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::{Map, Value};

use crate::client::wiring::Syntax;

fn options(syntax: &Syntax) -> ParseOptions {
    ParseOptions {
        allow_comments: syntax.comments,
        allow_trailing_commas: syntax.trailing_commas,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

/// A tree that keeps every comment and space of `text`. It takes the widest syntax, so that
/// `uninstall` also works on a file that its client refuses.
pub fn tree(text: &str) -> Result<CstRootNode, String> {
    CstRootNode::parse(text, &options(&Syntax::WIDEST)).map_err(not_an_object)
}

/// A text with no value in it has no settings.
pub fn object(text: &str) -> Result<Map<String, Value>, String> {
    // The hook reads settings too, and plain JSON needs no tree.
    if let Ok(object) = serde_json::from_str(text) {
        return Ok(object);
    }
    match tree(text)?.value().map(|value| value.to_serde_value()) {
        None => Ok(Map::new()),
        Some(Some(Value::Object(object))) => Ok(object),
        Some(_) => Err(not_an_object("it holds another kind of value")),
    }
}

fn not_an_object(cause: impl std::fmt::Display) -> String {
    format!("it is not a plain JSON object: {cause}")
}

/// The first thing in `text` that a client with this `syntax` refuses, and where it is.
pub fn refused(text: &str, syntax: &Syntax) -> Option<String> {
    let error = jsonc_parser::parse_to_value(text, &options(syntax)).err()?;
    let line = error.line_display();
    let without_comments = options(&Syntax {
        comments: false,
        ..Syntax::WIDEST
    });
    let has_comments = jsonc_parser::parse_to_value(text, &without_comments).is_err();
    Some(if has_comments && !syntax.comments {
        format!("comments (line {line})")
    } else {
        format!("trailing commas (line {line})")
    })
}
