//! Answers about what a tool has printed.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::context::Context;
use super::masking::{self, Touched};
use super::{repeats, stopped};
use crate::agents::Failure;
use crate::agents::protocol::{Answer, FixedOutput, Output, SearchFilter};
use crate::audit::Outcome;
use crate::guard::{Action, Decision, Masking, ToolCall};
use crate::host::{self, decode_text, printable};
use crate::inventory::Inventory;
use crate::policy::{Operation, Policy, Verdict};

/// A larger file is taken to hold a secret, rather than searched.
const LARGEST_TRACKED: usize = 8 << 20;

pub fn output(context: &Context, output: Output) -> Result<Answer, Failure> {
    let (policy, Output { mut value, actions, filter }) = (context.policy()?, output);
    let mut is_changed = false;
    if let Some(filter) = filter {
        let unfiltered = value.clone();
        filter_search(context, &policy, filter, &actions, &mut value);
        is_changed = value != unfiltered;
    }
    is_changed |=
        mask(context, &policy, &Touched::of(&actions, policy.cwd()), &mut value)?.is_some();
    Ok(if is_changed { Answer::Replace(value) } else { Answer::Pass })
}

/// Stops the run ahead of its next request, if that would send a secret.
pub fn fixed_output(context: &Context, fixed: FixedOutput) -> Result<Answer, Failure> {
    let FixedOutput { output: Output { mut value, actions, .. }, history, guessed } = fixed;
    if masking::is_blank(&value) {
        return Ok(Answer::Pass);
    }
    let session = history.as_ref().map_or_else(String::new, |history| history.session.clone());
    // The marker comes first, so that it is there however this process ends.
    let marker = history.map(|history| stopped::Marker::set(&history, context.places));
    let touched = Touched::of(&actions, &context.cwd);
    let checked = context.policy().and_then(|policy| {
        let origin = mask(context, &policy, &touched, &mut value)?;
        Ok((origin, is_guessing(context, &policy, &session, guessed)))
    });
    if let Some(marker) = &marker {
        match checked {
            Ok((None, _)) => marker.remove(),
            _ => marker.remember(&touched),
        }
    }
    let message = match checked? {
        (Some(origin), _) => format!(
            "readignore stopped the run: an output holds a secret from {origin}, and {} cannot \
             mask it. It was not sent to the model. {}",
            context.agent.name,
            marker.map_or("", |marker| marker.advice)
        ),
        (None, true) => "readignore stopped the run: failed edits keep telling what a protected \
                         file holds. Send a prompt to go on."
            .to_owned(),
        (None, false) => return Ok(Answer::Pass),
    };
    Ok(Answer::Refuse(message.trim_end().to_owned()))
}

/// One answer about an unreadable file is an accident, and tells next to nothing.
fn is_guessing(context: &Context, policy: &Policy, session: &str, guessed: Vec<Action>) -> bool {
    let refused = guessed.into_iter().filter(|action| {
        matches!(consult(context, policy, vec![action.clone()]), Decision::Refuse(_))
    });
    match refused.count() {
        0 => false,
        count => {
            let call = repeats::digest(context.payload.to_string().as_bytes());
            stopped::has_guessed_before(session, &call, context.places) || count > 1
        }
    }
}

/// Masks the transcripts of a stopped session, so that it can be resumed.
pub fn session_end(
    context: &Context,
    session: &str,
    transcripts: &[PathBuf],
) -> Result<Answer, Failure> {
    let Some(touched) = stopped::touched_by_markers(session, context.places) else {
        stopped::forget(session, context.places);
        return Ok(Answer::Pass);
    };
    let policy = context.policy()?;
    for transcript in transcripts {
        stopped::mask_transcript(transcript, |records| {
            Ok(mask(context, &policy, &touched, records)?.is_some())
        })?;
    }
    // Our hook at another scope may have been quicker, and then tells the user itself.
    if !stopped::forget(session, context.places) {
        return Ok(Answer::Pass);
    }
    // In a headless run, a refusal here is the only message that the user gets.
    let message = "readignore stopped a run in this session before an output that may hold a \
        secret could reach the model. The transcript is now masked, so `--continue` can go on.";
    Ok(Answer::Refuse(message.to_owned()))
}

/// Those of the files that hold a secret, or are listed as the place for one.
pub fn with_secrets<'a>(context: &Context, files: &'a [PathBuf]) -> Result<Vec<&'a Path>, Failure> {
    let policy = context.policy()?;
    let mask =
        Touched { paths: files.to_vec(), ..Touched::default() }.mask(&policy, context.payload)?;
    let has_secrets = |file: &&Path| {
        let protection = policy.protection(file, false);
        !protection.is_ok_and(|protection| protection.masked_as().is_none())
            || match host::files::read(file, LARGEST_TRACKED) {
                Ok(bytes) => bytes.is_some_and(|it| mask.apply(&decode_text(&it)).is_some()),
                Err(_) => true,
            }
    };
    Ok(files.iter().map(PathBuf::as_path).filter(has_secrets).collect())
}

/// Masks every text in `output`. If it held a secret, names one place that it came from.
pub fn mask(
    context: &Context,
    policy: &Policy,
    touched: &Touched,
    output: &mut Value,
) -> Result<Option<String>, Failure> {
    if masking::is_blank(output) {
        return Ok(None);
    }
    let sources = touched.mask(policy, context.payload)?.apply_json(output);
    let mut origins: Vec<_> = sources.iter().map(|source| source.origin.to_string()).collect();
    origins.sort();
    origins.dedup();
    for origin in &origins {
        context.log(Outcome::Masked, Some(origin.as_ref()), None);
    }
    Ok(origins.first().map(|origin| printable(origin)))
}

/// The guard's own decision, which is not logged.
fn consult(context: &Context, policy: &Policy, actions: Vec<Action>) -> Decision {
    let call = ToolCall::new(&context.tool, policy.cwd().to_owned(), actions, Masking::On);
    context.guard(policy).decide(&call)
}

fn filter_search(
    context: &Context,
    policy: &Policy,
    filter: SearchFilter,
    search: &[Action],
    result: &mut Value,
) {
    let (guard, inventory) = (context.guard(policy), Inventory::new(policy));
    let is_noise =
        |path: &Path| matches!(inventory.judge(path, Operation::Read), Ok(Verdict::Hidden(_)));
    // A search inside a `[hide]` folder asks for what is there.
    let wants_noise = filter.roots.iter().any(|root| is_noise(root));
    (filter.drop_files)(result, &|path| guard.withholds(path) && !(wants_noise && is_noise(path)));
    if let Some(add_note) = filter.add_note
        && let Decision::Narrow(narrowing) = consult(context, policy, search.to_vec())
        && narrowing.required
    {
        add_note(result, &narrowing.message(policy.cwd()));
    }
}
