//! What the hook prints and exits with, and the pieces of JSON that several clients share.

use serde_json::{Map, Value};

use crate::host::guard::REFUSING_STATUS;

pub type Fields = Map<String, Value>;

/// The hook's output. The default is silence, which leaves everything to the client.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    pub json: Option<Value>,
    pub stderr: String,
    pub status: u8,
}

impl Reply {
    /// Refuses by exit status, with the reason on standard error.
    pub fn exit_2(reason: String) -> Self {
        Self {
            json: None,
            stderr: reason,
            status: REFUSING_STATUS,
        }
    }

    /// Tells the user, and lets everything go on.
    pub fn notice(text: &str) -> Self {
        Self::json(Fields::new(), text)
    }

    /// A JSON reply, with a `notice` for the user. With nothing to say, it is silence.
    pub(super) fn json(mut object: Fields, notice: &str) -> Self {
        object.extend(fields([("systemMessage", notice)]));
        Self {
            json: (!object.is_empty()).then_some(Value::Object(object)),
            ..Self::default()
        }
    }
}

/// Leaves out the empty strings, as clients void a whole reply over one key that they don't expect.
pub fn fields<const N: usize>(pairs: [(&str, &str); N]) -> Fields {
    let mut fields = Fields::new();
    for (key, text) in pairs {
        if !text.is_empty() {
            fields.insert(key.to_owned(), text.into());
        }
    }
    fields
}

/// The fields that refuse something other than a tool call. Without a reason there are none.
pub fn blocking(reason: &str) -> Fields {
    if reason.is_empty() {
        return Fields::new();
    }
    fields([("decision", "block"), ("reason", reason)])
}

/// Nests `inner` under `hookSpecificOutput`, unless it is empty.
pub fn hook_specific(event_name: &str, inner: Fields) -> Fields {
    if inner.is_empty() {
        return Fields::new();
    }
    let mut output = fields([("hookEventName", event_name)]);
    output.extend(inner);
    Fields::from_iter([("hookSpecificOutput".to_owned(), output.into())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_with_nothing_to_say_is_silence() {
        let object = hook_specific("Stop", fields([("additionalContext", "")]));
        assert_eq!(Reply::json(object, ""), Reply::default());
    }
}
