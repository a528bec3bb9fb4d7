//! Calls on an agent that lets no hook replace a tool's output.

use super::protocol::{Call, Event, Prompt};
use crate::guard::{Action, Masking};

/// A file is then sent as an attachment is, so its text is checked ahead of the read.
pub fn event(call: Call) -> Event {
    if matches!(call.actions[..], [Action::Read(_)]) {
        Event::Prompt(Prompt::new("", call.actions))
    } else {
        Event::Call(call.with_masking(Masking::Off))
    }
}
