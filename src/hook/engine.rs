//! Puts a request to the guard or the mask, and logs the answer.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use super::masking::{self, Reach};
use super::repeats::{self, Turn};
use super::stopped;
use crate::agents::protocol::{
    Answer, Call, Event, History, Output, Prompt, Request, SearchFilter,
};
use crate::agents::{Agent, Failure, hook_files};
use crate::audit;
use crate::guard::{Action, Decision, Guard, Masking, ToolCall};
use crate::host::{Places, printable, trace};
use crate::policy::{Operation, Policy, Verdict, Work};

/// What one payload's answer depends on.
struct Engine<'a> {
    agent: &'static Agent,
    payload: &'a Value,
    places: &'a Places,
    tool: String,
    cwd: PathBuf,
    work: Work,
    turn: OnceCell<Turn>,
}

/// `started` is when the agent began, where the caller knows.
pub fn answer(
    agent: &'static Agent,
    payload: &Value,
    request: Request,
    places: &Places,
    started: Option<SystemTime>,
) -> Result<Answer, Failure> {
    let Request { tool, cwd, agent_folder, transcript, resumes, event } = request;
    trace!("{} asks about {tool:?} in {}", agent.id, cwd.display());
    if let Some(reason) = resumes.and_then(|history| stopped::objection(&history, places)) {
        return Ok(Answer::Refuse(reason));
    }
    let started = started.or_else(|| transcript?.metadata().and_then(|file| file.created()).ok());
    let work = Work { folder: agent_folder.unwrap_or_else(|| cwd.clone()), started };
    let engine = Engine { agent, payload, places, tool, cwd, work, turn: OnceCell::new() };
    let answer = match event {
        Event::Nothing => Answer::Pass,
        Event::Call(call) => engine.call(call)?,
        Event::Output(output) => engine.output(output)?,
        Event::FixedOutput { output, history } => engine.fixed_output(output, history)?,
        Event::Prompt(prompt) => engine.prompt(prompt)?,
        Event::Attachments(parts) => engine.attachments(parts)?,
        Event::SessionEnd { session, transcripts } => engine.session_end(session, &transcripts)?,
        Event::HarmfulSettings { file, problem } => {
            engine.log(audit::Outcome::Refused, Some(&file), Some(&problem));
            Answer::Refuse(format!(
                "readignore kept a change of settings from taking effect: {problem}. If you meant \
                 it, start {} again.",
                agent.name
            ))
        }
    };
    Ok(engine.without_repetition(answer))
}

impl Engine<'_> {
    fn policy(&self) -> Result<Policy, Failure> {
        Ok(Policy::open(&self.cwd, self.places)?.during(self.work.clone()))
    }

    fn call(&self, call: Call) -> Result<Answer, Failure> {
        if let Some(other) = &call.other_cwd {
            let answer = self.judge(&Policy::open(other, self.places)?, &call);
            if answer.refusal().is_some() {
                return Ok(answer);
            }
        }
        Ok(self.judge(&self.policy()?, &call))
    }

    /// The guard's own decision, which is not logged.
    fn consult(&self, policy: &Policy, actions: Vec<Action>, masking: Masking) -> Decision {
        let call = ToolCall::new(&self.tool, policy.cwd().to_owned(), actions, masking);
        Guard::new(policy, &hook_files()).decide(&call)
    }

    /// The guard's decision, fitted to what the agent can do about it.
    fn judge(&self, policy: &Policy, call: &Call) -> Answer {
        let mut decision = self.consult(policy, call.actions.clone(), call.masking);
        let mut input = None;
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
                self.log(audit::Outcome::Approved, None, None);
                Answer::Approve
            }
            Decision::Narrow(narrowing) => {
                self.log(audit::Outcome::Narrowed, narrowing.path(), narrowing.rule().as_deref());
                Answer::Narrow { input, note: narrowing.message(policy.cwd()) }
            }
            Decision::Refuse(refusal) => {
                self.log(audit::Outcome::Refused, refusal.path(), refusal.rule().as_deref());
                let message = refusal.message(policy.cwd());
                let refuses_stand_in = call.stand_in.clone().is_some_and(|stand_in| {
                    matches!(
                        self.consult(policy, vec![stand_in], call.masking),
                        Decision::Refuse(_)
                    )
                });
                if refuses_stand_in { Answer::Fail(message) } else { Answer::Refuse(message) }
            }
        }
    }

    /// Judges files that the agent puts into a message by itself, where no mask sees them.
    fn judge_inlined(&self, policy: &Policy, actions: Vec<Action>) -> Option<String> {
        let answer = self.judge(policy, &Call::fixed(actions).with_masking(Masking::Off));
        answer.refusal().map(str::to_owned)
    }

    fn prompt(&self, prompt: Prompt) -> Result<Answer, Failure> {
        let policy = self.policy()?;
        if let Some(message) = self.judge_inlined(&policy, prompt.actions) {
            return Ok(Answer::Refuse(message));
        }
        let mut inlined = prompt.inlined;
        let found = self.mask(&policy, &[], &mut inlined)?;
        Ok(if found.is_some() { Answer::Replace(inlined) } else { Answer::Pass })
    }

    fn attachments(&self, parts: Vec<Vec<Action>>) -> Result<Answer, Failure> {
        let policy = self.policy()?;
        let reasons = parts.into_iter().map(|actions| self.judge_inlined(&policy, actions));
        Ok(Answer::Replace(reasons.collect()))
    }

    fn output(&self, output: Output) -> Result<Answer, Failure> {
        let (policy, Output { mut value, actions, filter }) = (self.policy()?, output);
        let mut is_changed = false;
        if let Some(filter) = filter {
            let unfiltered = value.clone();
            self.filter(&policy, filter, &actions, &mut value);
            is_changed = value != unfiltered;
        }
        is_changed |= self.mask(&policy, &actions, &mut value)?.is_some();
        Ok(if is_changed { Answer::Replace(value) } else { Answer::Pass })
    }

    fn filter(&self, policy: &Policy, filter: SearchFilter, search: &[Action], result: &mut Value) {
        let hook_files = hook_files();
        let guard = Guard::new(policy, &hook_files);
        let is_noise =
            |path: &Path| matches!(policy.judge(path, Operation::Read), Ok(Verdict::Hidden(_)));
        // A search inside a `[hide]` folder asks for what is there.
        let wants_noise = filter.roots.iter().any(|root| is_noise(root));
        (filter.drop_files)(result, &|path| {
            guard.withholds(path) && !(wants_noise && is_noise(path))
        });
        if let Some(add_note) = filter.add_note
            && let Decision::Narrow(narrowing) = self.consult(policy, search.to_vec(), Masking::On)
            && narrowing.required
        {
            add_note(result, &narrowing.message(policy.cwd()));
        }
    }

    /// Stops the run ahead of its next request, if that would send a secret.
    fn fixed_output(
        &self,
        mut output: Output,
        history: Option<History>,
    ) -> Result<Answer, Failure> {
        let found =
            self.policy().and_then(|policy| self.mask(&policy, &output.actions, &mut output.value));
        let Some(found) = found.transpose() else { return Ok(Answer::Pass) };
        let advice = history.map_or("", |history| stopped::mark(&history, self.places));
        let message = format!(
            "readignore stopped the run: an output holds a secret from {}, and {} cannot mask it. \
             It was not sent to the model. {advice}",
            found?, self.agent.name
        );
        Ok(Answer::Refuse(message.trim_end().to_owned()))
    }

    /// Masks the transcripts of a stopped session, so that it can be resumed.
    fn session_end(&self, session: &str, transcripts: &[PathBuf]) -> Result<Answer, Failure> {
        if !stopped::is_marked(session, self.places) {
            return Ok(Answer::Pass);
        }
        let policy = self.policy()?;
        for transcript in transcripts {
            stopped::mask_transcript(transcript, |records| {
                Ok(self.mask(&policy, &[], records)?.is_some())
            })?;
        }
        // Our hook at another scope may have been quicker, and then tells the user itself.
        if !stopped::unmark(session, self.places) {
            return Ok(Answer::Pass);
        }
        // In a headless run, a refusal here is the only message that the user gets.
        Ok(Answer::Refuse(
            "readignore stopped a run in this session before an output that held a secret could \
             reach the model. The value is now masked in the transcript, so `--continue` can go on."
                .to_owned(),
        ))
    }

    /// Masks every text in `output`. If it held a secret, names one place that it came from.
    fn mask(
        &self,
        policy: &Policy,
        actions: &[Action],
        output: &mut Value,
    ) -> Result<Option<String>, Failure> {
        if masking::is_blank(output) {
            return Ok(None);
        }
        let mask = Reach::of(actions, policy.cwd()).mask(policy)?;
        let mut origins: Vec<_> =
            mask.apply_json(output).iter().map(|source| source.origin.to_string()).collect();
        origins.sort();
        origins.dedup();
        for origin in &origins {
            self.log(audit::Outcome::Masked, Some(origin.as_ref()), None);
        }
        Ok(origins.first().map(|origin| printable(origin)))
    }

    /// Leaves out what our hook at another scope has said about this very payload.
    fn without_repetition(&self, answer: Answer) -> Answer {
        let joins_replies = self.agent.protocol.joins_replies();
        match answer {
            Answer::Narrow { input, .. } if self.turn() == Turn::AfterOtherHook => {
                Answer::Narrow { input, note: String::new() }
            }
            // Either way the output is replaced, so a mistake here cannot leak it.
            Answer::Replace(_) if joins_replies && self.turn() == Turn::AfterOtherHook => {
                Answer::Replace("(checked by readignore)".into())
            }
            Answer::Refuse(_) if joins_replies && self.turn() == Turn::AfterOtherHook => {
                Answer::Pass
            }
            answer => answer,
        }
    }

    fn turn(&self) -> Turn {
        *self.turn.get_or_init(|| repeats::take_turn(self.places, self.payload))
    }

    fn log(&self, outcome: audit::Outcome, path: Option<&Path>, rule: Option<&str>) {
        trace!("{}: {path:?}", outcome.name());
        let record = audit::Record { agent: self.agent.id, tool: &self.tool, outcome, path, rule };
        if self.turn() == Turn::First {
            audit::record(self.places, &record);
        }
    }
}
