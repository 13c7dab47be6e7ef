//! What in a settings file keeps a client from running the hook.

use serde_json::Value;

use super::file::{Listed, Settings};
use super::syntax;
use crate::client::wiring::{JsonType, Layout};

const PERMISSION_LISTS: [&str; 4] = ["allow", "ask", "deny", "additionalDirectories"];

const HANDLER_KEYS: [(&str, JsonType); 6] = [
    ("type", JsonType::String),
    ("command", JsonType::String),
    ("timeout", JsonType::Number),
    ("onFailure", JsonType::String),
    ("async", JsonType::Boolean),
    ("args", JsonType::Array),
];

impl Settings {
    /// The values of a wrong type, over any of which a client may drop the whole file without a
    /// word.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        faults.extend(wrong_type(
            "hooks",
            self.json.get("hooks"),
            JsonType::Object,
        ));
        for &(key, expected) in self.client.wiring.typed_keys {
            faults.extend(wrong_type(key, self.json.get(key), expected));
        }
        if self.client.wiring.layout == Layout::Flat
            && self.get("version").is_some_and(|version| version != 1)
        {
            faults.push("`version` is not 1".to_owned());
        }
        for list in PERMISSION_LISTS {
            let key = format!("permissions.{list}");
            faults.extend(wrong_type(&key, self.get(&key), JsonType::Array));
        }
        // `hooks.enabled` and `hooks.disabled` stand among the events, but are settings.
        for (event, groups) in self.events() {
            if event != "enabled" {
                let key = format!("hooks.{event}");
                faults.extend(wrong_type(&key, Some(groups), JsonType::Array));
            }
        }
        for listed in self.handlers() {
            if listed.event != "disabled" {
                faults.extend(handler_faults(&listed, self.client.wiring.layout));
            }
        }
        faults
    }

    /// What the client refuses in how the file is written, in words for the user.
    pub fn refused_syntax(&self) -> Option<String> {
        let syntax = &self.client.wiring.syntax;
        let refused = match syntax::refused(&self.text, syntax) {
            Some(refused) => refused,
            None if self.has_refused_bom() => "byte-order mark".to_owned(),
            None => return None,
        };
        Some(format!(
            "{} takes no {refused} in this file",
            self.client.title
        ))
    }

    pub fn has_refused_bom(&self) -> bool {
        self.has_bom && !self.client.wiring.syntax.bom
    }

    /// The value of a key such as `model` or `hooks.enabled`.
    fn get(&self, key: &str) -> Option<&Value> {
        match key.split_once('.') {
            Some((outer, inner)) => self.json.get(outer)?.get(inner),
            None => self.json.get(key),
        }
    }
}

fn handler_faults(listed: &Listed, layout: Layout) -> Vec<String> {
    let Listed {
        event,
        group,
        handler,
        ..
    } = listed;
    let mut faults = Vec::new();
    let name = format!("hooks.{event}[].matcher");
    faults.extend(wrong_type(&name, group.get("matcher"), JsonType::String));
    if layout == Layout::Grouped {
        // A group must have this key, so its absence is a fault too.
        let handlers = group.get("hooks").unwrap_or(&Value::Null);
        let name = format!("hooks.{event}[].hooks");
        faults.extend(wrong_type(&name, Some(handlers), JsonType::Array));
    }
    for (key, expected) in HANDLER_KEYS {
        if let Some(wanted) = handler
            .get(key)
            .and_then(|value| lacks_type(value, expected))
        {
            faults.push(format!("`{key}` of a hook on `{event}` is not {wanted}"));
        }
    }
    faults
}

/// The fault, if `value` is there and has another type.
fn wrong_type(name: &str, value: Option<&Value>, expected: JsonType) -> Option<String> {
    let wanted = lacks_type(value?, expected)?;
    Some(format!("`{name}` is not {wanted}"))
}

/// The `expected` type in words, if `value` has another.
fn lacks_type(value: &Value, expected: JsonType) -> Option<&'static str> {
    let (fits, description) = match expected {
        JsonType::String => (value.is_string(), "a string"),
        JsonType::Number => (value.is_number(), "a number"),
        JsonType::Boolean => (value.is_boolean(), "true or false"),
        JsonType::Array => (value.is_array(), "an array"),
        JsonType::Object => (value.is_object(), "an object"),
    };
    (!fits).then_some(description)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::client::{claude, codex, gemini};

    #[test]
    fn a_key_is_only_checked_for_the_client_that_insists_on_its_type() {
        let json = json!({ "model": { "name": "large" } });
        assert_eq!(
            Settings::of(&claude::CLIENT, json.clone()).faults(),
            ["`model` is not a string"]
        );
        assert_eq!(Settings::of(&gemini::CLIENT, json).faults(), [""; 0]);
    }

    #[test]
    fn every_fault_of_a_handler_is_named() {
        let json = json!({ "hooks": { "Stop": [{ "command": "ls", "timeout": "5" }] } });
        assert_eq!(
            Settings::of(&codex::CLIENT, json).faults(),
            [
                "`hooks.Stop[].hooks` is not an array",
                "`timeout` of a hook on `Stop` is not a number",
            ]
        );
    }
}
