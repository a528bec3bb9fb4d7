//! Turns a request into its answer.

use std::cell::OnceCell;
use std::time::SystemTime;

use serde_json::Value;

use super::context::Context;
use super::repeats::Turn;
use super::{calls, outputs, shared_pass, stopped, untracking};
use crate::agents::protocol::{Answer, Event, Request};
use crate::agents::{Agent, Failure};
use crate::audit::Outcome;
use crate::host::{Places, trace};
use crate::policy::Work;

/// `started` is when the agent began, where the caller knows.
pub fn answer(
    agent: &'static Agent,
    payload: &Value,
    request: Request,
    places: &Places,
    started: Option<SystemTime>,
) -> Result<Answer, Failure> {
    let Request { tool, cwd, agent_folder, transcript, resumes, tracking, expander, event } =
        request;
    trace!("{} asks about {tool:?} in {}", agent.id, cwd.display());
    if let Some(tracking) = &tracking {
        untracking::restore(tracking, places);
    }
    if let Some(reason) = resumes.and_then(|history| stopped::objection(&history, places)) {
        return Ok(Answer::Refuse(reason));
    }
    // A plugin, which knows when its agent began, asks once however often it is installed.
    let may_come_twice = started.is_none() && agent.protocol.runs_hooks_of_two_scopes();
    let started = started.or_else(|| transcript?.metadata().and_then(|file| file.created()).ok());
    let work = Work { folder: agent_folder.unwrap_or_else(|| cwd.clone()), started };
    let (hook_files, turn) = (OnceCell::new(), OnceCell::new());
    let context = &Context { agent, payload, places, tool, cwd, work, hook_files, turn };
    if let Some(expander) = expander {
        let policy = context.policy()?;
        let check = |unhooked| calls::unhooked(context, &policy, unhooked);
        if let Some(message) = expander(&policy, &check)? {
            return Ok(Answer::Refuse(message));
        }
    }
    let answer = match event {
        Event::Nothing => Answer::Pass,
        Event::Call(call) => calls::call(context, call)?,
        Event::Prompt(prompt) => calls::prompt(context, prompt)?,
        Event::Attachments(parts) => calls::attachments(context, parts)?,
        Event::Output(output) if may_come_twice => {
            shared_pass::or_else(places, payload, || outputs::output(context, output))?
        }
        Event::Output(output) => outputs::output(context, output)?,
        Event::FixedOutput(output) => outputs::fixed_output(context, output)?,
        Event::SessionEnd { session, transcripts } => {
            outputs::session_end(context, session, &transcripts)?
        }
        Event::HarmfulSettings { file, problem } => {
            context.log(Outcome::Refused, Some(&file), Some(&problem));
            Answer::Refuse(format!(
                "readignore kept a change of settings from taking effect: {problem}. If you meant \
                 it, start {} again.",
                agent.name
            ))
        }
    };
    if let Some(tracking) = tracking
        && answer.refusal().is_none()
        && let Some(message) = untracking::look_after(context, &tracking)?
    {
        return Ok(Answer::Refuse(message));
    }
    Ok(without_repetition(context, answer))
}

/// Leaves out what our hook at another scope has said about this very payload.
fn without_repetition(context: &Context, answer: Answer) -> Answer {
    let joins_replies = context.agent.protocol.joins_replies();
    let is_repeat = || context.turn() == Turn::AfterOtherHook;
    match answer {
        Answer::Narrow { input, .. } if is_repeat() => {
            Answer::Narrow { input, note: String::new() }
        }
        // Either way the output is replaced, so a mistake here cannot leak it.
        Answer::Replace(_) if joins_replies && is_repeat() => {
            Answer::Replace("(checked by readignore)".into())
        }
        Answer::Refuse(_) if joins_replies && is_repeat() => Answer::Pass,
        answer => answer,
    }
}
