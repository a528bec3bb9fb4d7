//! From an answer to a reply. Codex ignores a reply with any key that it does not know.

use serde_json::{Value, json};

use super::style::{ClaudeStyle, Refusal, Replacement};
use crate::agents::actions;
use crate::agents::protocol::{Answer, Reply};

impl ClaudeStyle {
    /// The reply to a payload that is taken for this event.
    pub fn reply_to(&self, event: &str, payload: &Value, answer: Answer) -> Reply {
        let before = |fields| Reply::json(specific("PreToolUse", fields));
        match answer {
            Answer::Approve if self.allow_approves => {
                before(json!({ "permissionDecision": "allow" }))
            }
            Answer::Pass | Answer::Approve | Answer::Narrow { input: None, .. } => Reply::default(),
            Answer::Narrow { input, note } if self.allow_approves => {
                before(json!({ "updatedInput": input, "additionalContext": note }))
            }
            Answer::Narrow { input, note } => before(json!({
                "permissionDecision": "allow",
                "updatedInput": input,
                "additionalContext": note,
            })),
            Answer::Replace(output) => self.replacing(output),
            Answer::Refuse(message) | Answer::Fail(message) => {
                self.refusing(event, payload, &message)
            }
        }
    }

    fn replacing(&self, output: Value) -> Reply {
        match self.replacement {
            Replacement::UpdatedOutput => {
                Reply::json(specific("PostToolUse", json!({ "updatedToolOutput": output })))
            }
            Replacement::BlockReason => block(&actions::as_text(output)),
            Replacement::StopReason | Replacement::EndOfTurn => {
                Reply::json(stopping(json!({}), &actions::as_text(output)))
            }
        }
    }

    fn refusing(&self, event: &str, payload: &Value, message: &str) -> Reply {
        let denial = || {
            let fields =
                json!({ "permissionDecision": "deny", "permissionDecisionReason": message });
            specific("PreToolUse", fields)
        };
        match (event, self.refusal) {
            ("PostToolUse", _) => self.replacing(match payload.pointer(self.output_at) {
                Some(output) if self.replacement == Replacement::UpdatedOutput => {
                    withheld(output, message)
                }
                _ => message.into(),
            }),
            ("PreToolUse", Refusal::Decision) => Reply::json(denial()),
            ("PreToolUse", Refusal::DecisionAndStop) => Reply::json(stopping(denial(), message)),
            ("UserPromptSubmit", Refusal::Decision | Refusal::DecisionAndStop) => block(message),
            _ => Reply::exit_2(message),
        }
    }
}

fn stopping(mut reply: Value, reason: &str) -> Value {
    reply["continue"] = false.into();
    reply["stopReason"] = reason.into();
    reply
}

fn specific(event: &str, mut fields: Value) -> Value {
    if let Value::Object(fields) = &mut fields {
        fields.shift_insert(0, "hookEventName".to_owned(), event.into());
    }
    json!({ "hookSpecificOutput": fields })
}

pub fn block(message: &str) -> Reply {
    Reply::json(json!({ "decision": "block", "reason": message }))
}

/// An output with `message` for its texts. A replacement of another shape would be ignored.
fn withheld(output: &Value, message: &str) -> Value {
    const SHAPE_KEYS: [&str; 7] =
        ["type", "mode", "cell_type", "edit_mode", "filePath", "base64", "media_type"];
    match output {
        Value::String(text) if !text.is_empty() => message.into(),
        Value::Array(items) => items.iter().take(1).map(|item| withheld(item, message)).collect(),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| match value {
                Value::String(_) if SHAPE_KEYS.contains(&key.as_str()) => {
                    (key.clone(), value.clone())
                }
                _ => (key.clone(), withheld(value, message)),
            });
            Value::Object(fields.collect())
        }
        other => other.clone(),
    }
}
