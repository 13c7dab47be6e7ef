//! Adding and removing our handlers, in place: comments and layout stay as they are.

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp};
use serde_json::{Value, json};

use super::entry::{only_runs_the_hook, our_command};
use super::file::Settings;
use super::syntax;
use crate::client::launcher;
use crate::client::wiring::Layout;

impl Settings {
    /// Leaves exactly one handler of ours on each of `events`. One that is already right keeps its
    /// place.
    pub fn register(&mut self, command: &str, events: &[&str]) -> Result<(), String> {
        self.has_bom = false;
        if let Some(refused) = self.refused_syntax() {
            return Err(format!("{}: {refused}", self.path.display()));
        }
        if self.client.wiring.layout == Layout::Flat && !self.json.contains_key("version") {
            self.edit(|top| {
                top.append("version", 1_u32.into());
                Ok(())
            })?;
        }
        for event in events {
            self.register_on(event, command)?;
        }
        Ok(())
    }

    fn register_on(&mut self, event: &str, command: &str) -> Result<(), String> {
        let plain = (self.client.wiring.handler)(command, event);
        let handler = launcher::handler(self.client, event, plain);
        let mut old = self.entries();
        old.retain(|entry| entry.event == event && only_runs_the_hook(&entry.command));
        if let [only] = old.as_slice()
            && !only.narrowed
            && only.handler == handler
        {
            return Ok(());
        }
        let group = match self.client.wiring.layout {
            Layout::Grouped => json!({ "hooks": [handler] }),
            Layout::Flat => handler,
        };
        self.edit(|top| {
            let events = property_or(top, "hooks", &json!({})).object_value();
            let events = events.ok_or("`hooks` is not an object")?;
            let groups = property_or(&events, event, &json!([])).array_value();
            let groups = groups.ok_or_else(|| format!("`hooks.{event}` is not an array"))?;
            remove_handlers(&groups);
            groups.append(input(&group));
            Ok(())
        })
    }

    /// Takes out our handlers, with any group or event that this leaves blank.
    pub fn remove(&mut self) -> Result<(), String> {
        self.edit(|top| {
            let Some(events) = property(top, "hooks").and_then(|hooks| hooks.object_value()) else {
                return Ok(());
            };
            let mut has_changed = false;
            for event in events.properties() {
                if event
                    .array_value()
                    .is_some_and(|groups| remove_handlers(&groups))
                {
                    has_changed = true;
                    remove_if_blank(&events, &event.decoded_name().unwrap_or_default());
                }
            }
            if has_changed {
                remove_if_blank(top, "hooks");
            }
            Ok(())
        })
    }

    fn edit(
        &mut self,
        change: impl FnOnce(&CstObject) -> Result<(), String>,
    ) -> Result<(), String> {
        let located = |cause| format!("{}: {cause}", self.path.display());
        let tree = syntax::tree(&self.text).map_err(located)?;
        change(&tree.object_value_or_set()).map_err(located)?;
        let text = tree.to_string();
        self.json = syntax::object(&text).map_err(located)?;
        self.text = text;
        Ok(())
    }
}

/// Every property of that name. Clients read the last.
fn properties(object: &CstObject, name: &str) -> Vec<CstObjectProp> {
    let mut all = object.properties();
    all.retain(|property| property.decoded_name().as_deref() == Some(name));
    all
}

fn property(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    properties(object, name).pop()
}

fn property_or(object: &CstObject, name: &str, default: &Value) -> CstObjectProp {
    property(object, name).unwrap_or_else(|| object.append(name, input(default)))
}

/// A key that stands twice stays, or the earlier one would come into force.
fn remove_if_blank(object: &CstObject, name: &str) {
    if let [only] = properties(object, name).as_slice()
        && only.value().is_some_and(|value| is_blank(&value))
    {
        only.clone().remove();
    }
}

/// Takes our handlers out of an event's groups, and returns whether there were any. In a flat file
/// a group is itself a handler.
fn remove_handlers(groups: &CstArray) -> bool {
    let mut found = false;
    for group in groups.elements() {
        let handlers = group
            .as_object()
            .and_then(|group| property(&group, "hooks"));
        match handlers.and_then(|handlers| handlers.array_value()) {
            Some(handlers) if remove_handlers(&handlers) => {
                found = true;
                if handlers.elements().is_empty() && !has_comment(&group) {
                    group.remove();
                }
            }
            None if group
                .to_serde_value()
                .is_some_and(|json| is_removable(&json)) =>
            {
                found = true;
                group.remove();
            }
            _ => {}
        }
    }
    found
}

fn is_removable(handler: &Value) -> bool {
    our_command(handler).is_some_and(|command| only_runs_the_hook(&command))
}

/// Whether an array or an object holds nothing, not even a comment.
fn is_blank(node: &CstNode) -> bool {
    node.children_exclude_trivia_and_tokens().is_empty() && !has_comment(node)
}

fn has_comment(node: &CstNode) -> bool {
    node.is_comment() || node.children().iter().any(has_comment)
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(key, value)| (key.clone(), input(value)));
            CstInputValue::Object(fields.collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::{claude, cursor};

    #[test]
    fn registering_replaces_our_old_handlers_and_keeps_the_rest() {
        let old = json!({ "command": "/old/qpolicy hook" });
        let theirs = json!({ "command": "make" });
        let mut settings = Settings::of(
            &cursor::CLIENT,
            json!({ "hooks": { "stop": [old, theirs, old] } }),
        );
        settings.register("qpolicy hook", &["stop"]).unwrap();
        let plain = json!({ "command": "qpolicy hook", "timeout": 600 });
        let new = launcher::handler(settings.client, "stop", plain);
        assert_eq!(
            Value::from(settings.json),
            json!({ "hooks": { "stop": [theirs, new] }, "version": 1 })
        );
    }

    #[test]
    fn removing_undoes_registering() {
        for json in [json!({}), json!({ "hooks": { "Setup": [] } })] {
            let mut settings = Settings::of(&claude::CLIENT, json.clone());
            settings.register("qpolicy hook", &["Stop"]).unwrap();
            settings.remove().unwrap();
            assert_eq!(Value::from(settings.json), json);
        }
    }
}
