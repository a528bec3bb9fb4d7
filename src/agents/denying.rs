//! The replies of an agent whose hooks can only deny, or change a call's input.

use serde_json::json;

use super::actions;
use super::protocol::{Answer, Reply};

/// Such agents differ in what they call two fields.
pub struct Denying {
    pub note_key: &'static str,
    pub input_key: &'static str,
}

impl Denying {
    pub fn reply(&self, answer: Answer) -> Reply {
        let reason = match answer {
            Answer::Pass | Answer::Approve | Answer::Narrow { input: None, .. } => {
                return Reply::default();
            }
            Answer::Narrow { input, note } => {
                let specific = json!({ "tool_input": input });
                return Reply::json(json!({ self.note_key: note, self.input_key: specific }));
            }
            // After a tool, the reason takes the place of its result.
            Answer::Replace(output) => actions::as_text(output),
            Answer::Refuse(message) | Answer::Fail(message) => message,
        };
        Reply::json(json!({ "decision": "deny", "reason": reason }))
    }
}
