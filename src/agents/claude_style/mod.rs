//! The hooks that Claude Code introduced and other agents took up, as tables of facts.
//!
//! [`ClaudeStyle`] says how an agent asks and which replies it obeys, and [`Settings`] where its
//! hooks are registered.

mod reading;
mod replying;
mod settings;
mod style;
mod trials;

pub use reading::event;
pub use replying::block;
pub use settings::Settings;
pub use style::{ClaudeStyle, Mentions, Refusal, Replacement};
pub use trials::{call, is_denial};

use serde_json::Value;

use super::failure::Failure;
use super::protocol::{Answer, Protocol, Reply, Request};
use crate::host::Places;

impl Protocol for ClaudeStyle {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        self.request_in(payload, places)
    }

    fn reply(&self, payload: &Value, answer: Answer) -> Reply {
        self.reply_to(event(payload), payload, answer)
    }

    fn refuses_when_hook_hangs(&self) -> bool {
        self.refuses_when_hook_hangs
    }

    fn joins_replies(&self) -> bool {
        self.replacement == Replacement::BlockReason
    }
}
