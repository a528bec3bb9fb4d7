//! The hook as a process: a payload in, and a reply out before the deadline.

use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use serde_json::Value;

use super::engine;
use crate::agents::protocol::Answer;
use crate::agents::{self, Agent, Failure, Reply, payload};
use crate::audit;
use crate::guard::refusal_message;
use crate::host::Places;
use crate::host::last_resort::{self, LastReply};

/// Answers the payload on standard input, and ends the process. `unread` stands in for the payload
/// until it has been parsed. `upkeep` gets the folder of a prompt that has been judged.
pub fn serve(agent: &'static Agent, unread: &Value, upkeep: fn(&Path)) -> ! {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    crate::host::short_entry::prefault_heap();
    arm(agent, unread);
    let payload = match payload::read(io::stdin().lock()) {
        Ok(payload) => payload,
        Err(failure) => last_resort::finish(&last(fail(agent, unread, &failure))),
    };
    let agent = agents::sender(agent, &payload);
    arm(agent, &payload);
    let work = || {
        let reply = answer(agent, &payload);
        if let Some(folder) = agent.protocol.upkeep_folder(&payload) {
            upkeep(&folder);
        }
        last(reply)
    };
    let refuses_by_itself = agent.protocol.refuses_when_hook_hangs();
    last_resort::finish(&if refuses_by_itself { work() } else { last_resort::in_own_process(work) })
}

/// Answers each line with a line. The caller keeps the deadline. Each payload is judged afresh,
/// so edits to the policy act at once here too.
pub fn serve_lines(agent: &'static Agent) -> io::Result<()> {
    let (mut input, started) = (io::stdin().lock(), SystemTime::now());
    while let Some(payload) = payload::read_line(&mut input)? {
        let reply = match payload {
            Ok(payload) => answer_since(agent, &payload, Some(started)),
            Err(failure) => fail(agent, &Value::Null, &failure),
        };
        writeln!(io::stdout(), "{}", reply.stdout.trim_end())?;
    }
    Ok(())
}

/// Judges a call or a prompt, or masks an output, and logs all but a pass.
pub fn answer(agent: &'static Agent, payload: &Value) -> Reply {
    answer_since(agent, payload, None)
}

fn answer_since(agent: &'static Agent, payload: &Value, started: Option<SystemTime>) -> Reply {
    let places = Places::from_environment();
    let request = agent.protocol.read(payload, &places);
    match request.and_then(|request| engine::answer(agent, payload, request, &places, started)) {
        Ok(answer) => agent.protocol.reply(payload, answer),
        Err(failure) => fail(agent, payload, &failure),
    }
}

/// Refuses and logs a payload that could not be judged. The payload is null if unread.
pub fn fail(agent: &Agent, payload: &Value, failure: &Failure) -> Reply {
    let (outcome, rule) = (audit::Outcome::Refused, Some(failure.kind()));
    let record = audit::Record { agent: agent.id, tool: "", outcome, path: None, rule };
    audit::record(&Places::from_environment(), &record);
    agent.protocol.reply(payload, Answer::Fail(refusal_message(failure)))
}

fn arm(agent: &Agent, payload: &Value) {
    last_resort::arm(|cause| {
        last(agent.protocol.reply(payload, Answer::Fail(refusal_message(cause))))
    });
}

fn last(Reply { stdout, stderr, status }: Reply) -> LastReply {
    LastReply { stdout, stderr, status }
}
