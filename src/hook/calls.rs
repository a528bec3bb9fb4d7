//! Answers about what is yet to happen: tool calls and prompts.

use std::borrow::Cow;
use std::path::Path;

use super::context::Context;
use super::masking::Touched;
use super::{outputs, repeats};
use crate::agents::Failure;
use crate::agents::protocol::{Answer, Call, Prompt, Unhooked};
use crate::audit::{Outcome, consent};
use crate::guard::{Action, Decision, Guard, Masking, Refusal, ToolCall};
use crate::host::files::{self, Lookup};
use crate::host::paths::normalize;
use crate::policy::Policy;
use crate::secrets::{Origin, Source, as_text};

/// Enough of a file to tell whether it is text.
const TELLING_BYTES: usize = 8 << 10;
/// The largest text that can be searched well within the deadline.
const LARGEST_MENTIONED: usize = 256 << 20;

pub fn call(context: &Context, call: Call) -> Result<Answer, Failure> {
    if let Some(other) = &call.other_cwd {
        let answer = judge(context, &context.policy_in(other)?, &call);
        if answer.refusal().is_some() {
            return Ok(answer);
        }
    }
    Ok(judge(context, &context.policy()?, &call))
}

pub fn prompt(context: &Context, prompt: Prompt) -> Result<Answer, Failure> {
    let policy = context.policy()?;
    if let Some(message) = refusal_to_send(context, &policy, prompt.actions)? {
        return Ok(Answer::Refuse(message));
    }
    if let Some(message) = secret_in(context, &policy, &[(None, &prompt.typed)])? {
        return Ok(Answer::Refuse(message));
    }
    let own_outputs = &mut prompt.own_outputs.into();
    if let Some(origin) = outputs::mask(context, &policy, &Touched::default(), own_outputs)? {
        return Ok(Answer::Refuse(format!(
            "readignore refused this prompt: the output of a `!` command holds a secret from \
             {origin}, and would be sent with it. {} lets no hook mask that. Use /clear to go on, \
             and `!readignore exec -- COMMAND` for such a command.",
            context.agent.name
        )));
    }
    let mut inlined = prompt.inlined;
    let found = outputs::mask(context, &policy, &Touched::default(), &mut inlined)?;
    Ok(if found.is_some() { Answer::Replace(inlined) } else { Answer::Pass })
}

pub fn attachments(context: &Context, parts: Vec<Vec<Action>>) -> Result<Answer, Failure> {
    let policy = context.policy()?;
    let reasons = parts.into_iter().map(|files| refusal_to_send(context, &policy, files));
    Ok(Answer::Replace(reasons.collect::<Result<Vec<_>, _>>()?.into()))
}

/// Judges the files that an agent puts into a message by itself, by their names and their text.
fn refusal_to_send(
    context: &Context,
    policy: &Policy,
    actions: Vec<Action>,
) -> Result<Option<String>, Failure> {
    if let Some(message) = refusal_of(context, policy, actions.clone(), Masking::Off) {
        return Ok(Some(message));
    }
    let mut paths = Vec::new();
    for action in &actions {
        match action {
            Action::Read(path) | Action::ReadTree(path) => paths.push(policy.cwd().join(path)),
            Action::Mentions(text) => {
                match context.guard(policy).mentioned_files(policy.cwd(), text) {
                    Ok(mentioned) => paths.extend(mentioned),
                    Err(refusal) => return Ok(Some(refusal.message(policy.cwd()))),
                }
            }
            _ => {}
        }
    }
    let mut texts = Vec::new();
    for path in paths.iter().map(|path| normalize(path)).filter(|path| path.is_file()) {
        texts.extend(whole_text(&path)?.map(|text| (path, text)));
    }
    unhooked(context, policy, Unhooked { commands: Vec::new(), texts })
}

/// A mention may ask for any lines of a text. `None` for a binary file, whatever its size.
fn whole_text(path: &Path) -> Lookup<Option<String>> {
    if files::read_start(path, TELLING_BYTES)?.is_none_or(|start| as_text(&start).is_none()) {
        return Ok(None);
    }
    Ok(files::read(path, LARGEST_MENTIONED)?.and_then(|it| as_text(&it).map(Cow::into_owned)))
}

/// Why the agent may not send or run these, if there is a reason.
pub fn unhooked(
    context: &Context,
    policy: &Policy,
    unhooked: Unhooked,
) -> Result<Option<String>, Failure> {
    if let Some(message) = refusal_of(context, policy, unhooked.commands, Masking::Partial) {
        return Ok(Some(message));
    }
    let names: Vec<_> = unhooked.texts.iter().map(|(file, _)| file.to_string_lossy()).collect();
    let texts = names.iter().zip(&unhooked.texts).map(|(name, (_, text))| (Some(&**name), &**text));
    secret_in(context, policy, &texts.collect::<Vec<_>>())
}

/// The guard's decision, fitted to what the agent can do about it.
fn judge(context: &Context, policy: &Policy, call: &Call) -> Answer {
    let (guard, cwd) = (context.guard(policy), policy.cwd());
    let of_actions = |actions| ToolCall {
        may_name_shell: call.may_name_shell,
        ..ToolCall::new(&context.tool, cwd.to_owned(), actions, call.masking)
    };
    let tool_call = of_actions(call.actions.clone());
    let (mut decision, mut input) = (guard.decide(&tool_call), None);
    if let Decision::Narrow(narrowing) = decision {
        let mut changed = call.input.clone().into_owned();
        let mut rewrites = narrowing.rewrites.iter();
        let applies = rewrites.all(|(index, new)| (call.rewrite)(&mut changed, *index, new));
        if changed != *call.input {
            input = Some(changed);
        }
        decision =
            if applies { Decision::Narrow(narrowing) } else { narrowing.without_rewriting() };
    }
    match decision {
        Decision::Pass => Answer::Pass,
        Decision::Approve => {
            context.log(Outcome::Approved, None, None);
            Answer::Approve
        }
        Decision::Narrow(narrowing) => {
            context.log(Outcome::Narrowed, narrowing.path(), narrowing.rule().as_deref());
            Answer::Narrow { input, note: narrowing.message(cwd) }
        }
        Decision::Refuse(refusal) => {
            let Some(message) = unless_allowed(context, &guard, &tool_call, &refusal) else {
                return Answer::Pass;
            };
            let stand_in = call.stand_in.clone().map(|it| guard.decide(&of_actions(vec![it])));
            match stand_in {
                Some(Decision::Refuse(_)) => Answer::Fail(message),
                _ => Answer::Refuse(message),
            }
        }
    }
}

/// Judges actions that cannot be rewritten.
fn refusal_of(
    context: &Context,
    policy: &Policy,
    actions: Vec<Action>,
    masking: Masking,
) -> Option<String> {
    let answer = judge(context, policy, &Call::fixed(actions).with_masking(masking));
    answer.refusal().map(str::to_owned)
}

/// The refusal of the first text that holds one of the user's own secrets. Each text comes with
/// the name of its file, unless it was typed.
fn secret_in(
    context: &Context,
    policy: &Policy,
    texts: &[(Option<&str>, &str)],
) -> Result<Option<String>, Failure> {
    if texts.iter().all(|(_, text)| text.is_empty()) {
        return Ok(None);
    }
    let mask = Touched::default().mask(policy, context.payload)?;
    Ok(texts.iter().find_map(|&(file, text)| {
        let mut sources = mask.known_in(text);
        // The user has seen what they typed, but maybe not a token in a file.
        if file.is_some()
            && let Some(masked) = mask.apply(text)
        {
            let is_token = |source: &Source| matches!(source.origin, Origin::Shape(_));
            sources.extend(masked.sources.into_iter().filter(is_token));
        }
        let source = sources.first()?;
        let refusal = match file {
            Some(file) => Refusal::SecretInFile { source: source.to_string(), file: file.into() },
            None => Refusal::SecretInPrompt(source.to_string()),
        };
        let actions = vec![Action::Mentions(text.to_owned())];
        let call = ToolCall::new(&context.tool, policy.cwd().to_owned(), actions, Masking::Off);
        unless_allowed(context, &context.guard(policy), &call, &refusal)
    }))
}

/// The refusal's message, unless the user has let this call through with `readignore allow`.
fn unless_allowed(
    context: &Context,
    guard: &Guard,
    call: &ToolCall,
    refusal: &Refusal,
) -> Option<String> {
    let (agent, call_id) = (context.agent.id, repeats::call_id(context.payload));
    if consent::take(guard, agent, call, call_id.as_deref()) {
        context.log(Outcome::Allowed, refusal.path(), refusal.rule().as_deref());
        return None;
    }
    context.log(Outcome::Refused, refusal.path(), refusal.rule().as_deref());
    Some(consent::offer(guard, agent, call, refusal))
}
