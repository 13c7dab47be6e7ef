//! Reading a settings file, and listing its handlers.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::entry::{Entry, our_command};
use super::syntax;
use crate::client::adapter::Client;
use crate::client::switches::Position;
use crate::client::wiring::TIMEOUT;
use crate::host::files;
use crate::text::without_bom;

const MOST_BYTES: u64 = 64 << 20;
const MATCHERS_OF_EVERYTHING: [&str; 3] = ["", "*", ".*"];

/// The contents of one settings file, with its keys in their order.
pub struct Settings {
    pub client: &'static Client,
    pub path: PathBuf,
    pub(super) json: Map<String, Value>,
    /// As it is written, with its comments, but without a byte-order mark.
    pub(super) text: String,
    /// The file starts with a byte-order mark.
    pub(super) has_bom: bool,
}

/// A handler, ours or not, and where it stands.
pub struct Listed<'a> {
    pub event: &'a str,
    pub position: Position,
    /// In a flat file, this is the handler itself.
    pub group: &'a Value,
    pub handler: &'a Value,
}

impl Settings {
    /// A file that is missing or blank has no settings. One that can't be read is an error, so
    /// that it is never replaced.
    pub fn read(client: &'static Client, path: &Path) -> Result<Self, String> {
        let text = files::read_utf8_or_empty(path, MOST_BYTES);
        let read = text.and_then(|text| Self::parse(client, path, &text));
        read.map_err(|cause| format!("{}: {cause}", path.display()))
    }

    fn parse(client: &'static Client, path: &Path, written: &str) -> Result<Self, String> {
        let text = without_bom(written);
        Ok(Self {
            client,
            path: path.to_owned(),
            json: syntax::object(text)?,
            text: text.to_owned(),
            has_bom: text.len() < written.len(),
        })
    }

    /// The text to write to the file. It has no byte-order mark, which most clients refuse.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Claude Code's lists of what is denied, asked about and allowed.
    pub fn permissions(&self) -> Option<&Value> {
        self.json.get("permissions")
    }

    /// Whether anything is left under `hooks`.
    pub fn has_hooks(&self) -> bool {
        self.json.contains_key("hooks")
    }

    /// Our handlers.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for listed in self.handlers() {
            if let Some(command) = our_command(listed.handler) {
                let usual = (self.client.wiring.handler)(&command, listed.event);
                entries.push(Entry {
                    event: listed.event.to_owned(),
                    position: listed.position,
                    command,
                    narrowed: listed.is_narrowed(&usual),
                    timeout: listed.timeout(&usual),
                    handler: listed.handler.clone(),
                });
            }
        }
        entries
    }

    /// The keys and values under `hooks`.
    pub(super) fn events(&self) -> impl Iterator<Item = (&String, &Value)> {
        let hooks = self.json.get("hooks").and_then(Value::as_object);
        hooks.into_iter().flatten()
    }

    pub(super) fn handlers(&self) -> Vec<Listed<'_>> {
        let mut listed = Vec::new();
        for (event, groups) in self.events() {
            for (group_index, group) in groups.as_array().into_iter().flatten().enumerate() {
                let handlers = match group.get("hooks") {
                    Some(Value::Array(handlers)) => handlers.as_slice(),
                    _ => std::slice::from_ref(group),
                };
                for (in_group, handler) in handlers.iter().enumerate() {
                    listed.push(Listed {
                        event,
                        position: Position {
                            group: group_index,
                            in_group,
                        },
                        group,
                        handler,
                    });
                }
            }
        }
        listed
    }

    #[cfg(test)]
    pub(super) fn of(client: &'static Client, json: Value) -> Self {
        Self::parse(client, Path::new("settings.json"), &json.to_string()).unwrap()
    }
}

/// Each method compares the handler with the `usual` one, which `init` would write.
impl Listed<'_> {
    fn is_narrowed(&self, usual: &Value) -> bool {
        let skips_tools = self.group.get("matcher").is_some_and(|matcher| {
            usual.get("matcher") != Some(matcher)
                && !MATCHERS_OF_EVERYTHING.iter().any(|all| matcher == all)
        });
        let is_async = self.handler.get("async").is_some_and(|flag| flag != false);
        skips_tools || is_async || self.handler.get("if").is_some()
    }

    /// In seconds. The usual handler shows the client's unit, as it waits for [`TIMEOUT`].
    fn timeout(&self, usual: &Value) -> Option<f64> {
        Some(written_timeout(self.handler)? * TIMEOUT as f64 / written_timeout(usual)?)
    }
}

fn written_timeout(handler: &Value) -> Option<f64> {
    let timeout = handler.get("timeoutSec").or(handler.get("timeout"))?;
    timeout.as_f64()
}
