//! Puts one payload's question to the guard or the mask, and logs the answer.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Agent, Failure, hook_files, repeats};
use crate::audit;
use crate::guard::{Action, Decision, Guard, Narrowing, Rewrite, ToolCall};
use crate::host::{Places, printable};
use crate::policy::{Operation, Policy, Verdict};
use crate::secrets::Mask;

/// The policy in force where one tool call runs.
pub struct Judge<'a> {
    agent: &'static Agent,
    payload: &'a Value,
    is_repeat: OnceCell<bool>,
    tool: String,
    policy: Policy,
}

/// A decision, fitted to what the agent can do about it.
#[derive(Debug)]
#[must_use]
pub enum Outcome {
    Pass,
    Approve,
    /// The call runs with `input`, or as it is if its result will be filtered.
    Narrow {
        input: Option<Value>,
        note: String,
    },
    Refuse(String),
}

impl<'a> Judge<'a> {
    /// Opens the policy for a call in `cwd`, or else in the folder that the hook was started in.
    pub fn open(
        agent: &'static Agent,
        payload: &'a Value,
        tool: &str,
        cwd: Option<&str>,
    ) -> Result<Self, Failure> {
        let cwd = match cwd.map(PathBuf::from) {
            Some(cwd) if cwd.is_absolute() => cwd,
            cwd => {
                let mut folder = std::env::current_dir().map_err(Failure::NoFolder)?;
                folder.extend(cwd);
                folder
            }
        };
        Ok(Self {
            agent,
            payload,
            is_repeat: OnceCell::new(),
            tool: tool.to_owned(),
            policy: Policy::open(&cwd, &Places::from_environment())?,
        })
    }

    pub fn cwd(&self) -> &Path {
        self.policy.cwd()
    }

    pub fn places(&self) -> &Places {
        self.policy.places()
    }

    /// The guard's own answer, which is not logged.
    pub fn consult(&self, actions: Vec<Action>) -> Decision {
        let call = ToolCall { tool: self.tool.clone(), cwd: self.cwd().to_owned(), actions };
        Guard::new(&self.policy, &hook_files()).decide(&call)
    }

    /// Judges a call. `apply` puts the rewrite for the action with that index into the input, or
    /// leaves it to a filter on the result, and returns false if the agent allows neither.
    pub fn decide(
        &self,
        actions: Vec<Action>,
        input: &Value,
        apply: impl Fn(&mut Value, usize, &Rewrite) -> bool,
    ) -> Outcome {
        let mut decision = self.consult(actions);
        let mut rewritten = None;
        if let Decision::Narrow(narrowing) = decision {
            let mut changed = input.clone();
            let applies = narrowing
                .rewrites
                .iter()
                .all(|(index, rewrite)| apply(&mut changed, *index, rewrite));
            rewritten = (changed != *input).then_some(changed);
            decision =
                if applies { Decision::Narrow(narrowing) } else { narrowing.without_rewriting() };
        }
        match decision {
            Decision::Pass => Outcome::Pass,
            Decision::Approve => {
                self.log(audit::Outcome::Approved, None, None);
                Outcome::Approve
            }
            Decision::Narrow(Narrowing { finding, .. }) => {
                self.log(
                    audit::Outcome::Narrowed,
                    finding.path.as_deref(),
                    finding.rule.as_deref(),
                );
                let note = if self.is_repeat() { String::new() } else { finding.message };
                Outcome::Narrow { input: rewritten, note }
            }
            Decision::Refuse(finding) => {
                self.log(audit::Outcome::Refused, finding.path.as_deref(), finding.rule.as_deref());
                Outcome::Refuse(finding.message)
            }
        }
    }

    /// Judges a call or a prompt that cannot be rewritten, and gives the reason if it is refused.
    pub fn refusal(&self, actions: Vec<Action>) -> Option<String> {
        match self.decide(actions, &Value::Null, |_, _, _| false) {
            Outcome::Refuse(message) => Some(message),
            _ => None,
        }
    }

    /// Hands `filter` the test for files that must be left out of the result of a search of `roots`.
    pub fn filtering<T>(
        &self,
        roots: &[PathBuf],
        filter: impl FnOnce(&dyn Fn(&Path) -> bool) -> T,
    ) -> T {
        let hook_files = hook_files();
        let guard = Guard::new(&self.policy, &hook_files);
        let is_noise = |path: &Path| {
            matches!(self.policy.judge(path, Operation::Read), Ok(Verdict::Hidden(_)))
        };
        // A search inside a `[hide]` folder asks for what is there.
        let wants_noise = roots.iter().any(|root| is_noise(root));
        filter(&|path| guard.withholds(path) && !(wants_noise && is_noise(path)))
    }

    /// Masks every text in `output`. If it held a secret, names one file that it came from.
    pub fn mask(&self, output: &mut Value) -> Result<Option<String>, Failure> {
        if is_blank(output) {
            return Ok(None);
        }
        let mask =
            Mask::for_policy(&self.policy).map_err(|error| Failure::Mask(error.to_string()))?;
        let mut files: Vec<_> =
            mask.apply_json(output).into_iter().map(|source| source.file).collect();
        files.sort();
        files.dedup();
        for file in &files {
            self.log(audit::Outcome::Masked, Some(file.as_ref()), None);
        }
        Ok(files.first().map(|file| printable(file)))
    }

    /// What to show in place of `output`, if `filtered` differs from it or holds a secret.
    pub fn replacement(
        &self,
        output: &Value,
        mut filtered: Value,
    ) -> Result<Option<Value>, Failure> {
        self.mask(&mut filtered)?;
        Ok((filtered != *output).then_some(filtered))
    }

    /// `output` with its secrets masked, if it holds any.
    pub fn masked(&self, output: &Value) -> Result<Option<Value>, Failure> {
        self.replacement(output, output.clone())
    }

    /// Logs a refusal that the guard had no part in.
    pub fn log_refusal(&self, path: &Path, reason: &str) {
        self.log(audit::Outcome::Refused, Some(path), Some(reason));
    }

    /// For an agent that joins the replacements of all its hooks: `text`, unless another of ours
    /// has given it. Either way the output is replaced, so a mistake here cannot leak it.
    pub fn once(&self, text: String) -> String {
        if self.is_repeat() { "(checked by readignore)".to_owned() } else { text }
    }

    fn is_repeat(&self) -> bool {
        *self.is_repeat.get_or_init(|| repeats::is_repeat(self.agent, &self.policy, self.payload))
    }

    fn log(&self, outcome: audit::Outcome, path: Option<&Path>, rule: Option<&str>) {
        let record = audit::Record { agent: self.agent.id, tool: &self.tool, outcome, path, rule };
        if !self.is_repeat() {
            audit::record(self.places(), &record);
        }
    }
}

/// Finding the secrets takes a walk, which an output without text can be spared.
fn is_blank(output: &Value) -> bool {
    match output {
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(fields) => fields.values().all(is_blank),
        _ => true,
    }
}
