//! What agents ask and how they are answered, in terms that belong to no agent.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::failure::Failure;
use crate::guard::{Action, Masking, Rewrite};
use crate::host::Places;
use crate::policy::Policy;

/// One agent's wire format. It decides nothing: `hook` turns a request into an answer.
pub trait Protocol: std::fmt::Debug + Sync {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure>;

    /// The answer in the form that the agent obeys. The payload is null if it could not be read.
    fn reply(&self, payload: &Value, answer: Answer) -> Reply;

    /// Whether the agent shows the replies of all its hooks, one after the other.
    fn joins_replies(&self) -> bool {
        false
    }

    /// Whether a project's hook and the user's both get each payload.
    fn runs_hooks_of_two_scopes(&self) -> bool {
        true
    }

    /// Whether the agent goes no further when a hook does not end in time.
    fn refuses_when_hook_hangs(&self) -> bool {
        false
    }

    /// The project whose native rules are due to be brought in step with its policy, if one is.
    fn upkeep_folder(&self, _payload: &Value) -> Option<PathBuf> {
        None
    }
}

/// What one payload asks.
pub struct Request<'a> {
    /// The agent's own name for the tool.
    pub tool: String,
    /// The absolute folder that relative paths start from.
    pub cwd: PathBuf,
    /// The folder that the agent was started in, where that is known.
    pub agent_folder: Option<PathBuf>,
    /// A file that was made when the session began.
    pub transcript: Option<&'a Path>,
    /// The history that is sent to the model if this passes.
    pub resumes: Option<History>,
    pub tracking: Option<Tracking>,
    pub expander: Option<Expander<'a>>,
    pub event: Event<'a>,
}

/// Works out what the agent will send or run with no hook, puts that to a check, and gives the
/// reason if the request must be refused.
pub type Expander<'a> = Box<dyn FnOnce(&Policy, UnhookedCheck) -> Objection + 'a>;
pub type UnhookedCheck<'a> = &'a dyn Fn(Unhooked) -> Objection;
pub type Objection = Result<Option<String>, Failure>;

/// For an agent that sends a file's changed lines, with no hook, once it has noted the file's time.
pub struct Tracking {
    /// Whose notes these are.
    pub watcher: String,
    /// The files whose times it notes after this request.
    pub files: Vec<PathBuf>,
    pub stage: Stage,
}

/// What such an agent does with its notes once the hook has answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Keeps,
    /// It looks for changed files, and sends their lines. The text says how the user goes on if
    /// that is refused.
    Compares(&'static str),
    Forgets,
}

pub struct Unhooked {
    pub commands: Vec<Action>,
    /// Files that are sent as they are, each with its text.
    pub texts: Vec<(PathBuf, String)>,
}

impl<'a> Request<'a> {
    pub fn new(tool: &str, cwd: PathBuf, event: Event<'a>) -> Self {
        Self {
            tool: tool.to_owned(),
            cwd,
            agent_folder: None,
            transcript: None,
            resumes: None,
            tracking: None,
            expander: None,
            event,
        }
    }

    /// Takes the session's transcript from the field in which most agents name it.
    pub fn in_session(self, payload: &'a Value) -> Self {
        Self { transcript: payload["transcript_path"].as_str().map(Path::new), ..self }
    }

    pub fn prompt(cwd: PathBuf, prompt: Prompt<'a>) -> Self {
        Self::new("prompt", cwd, Event::Prompt(prompt))
    }

    pub fn nothing() -> Self {
        Self::new("", PathBuf::new(), Event::Nothing)
    }
}

pub enum Event<'a> {
    Nothing,
    /// A tool is about to run.
    Call(Call<'a>),
    /// A result that can be replaced.
    Output(Output<'a>),
    FixedOutput(FixedOutput<'a>),
    Prompt(Prompt<'a>),
    /// The files in each part of a message. The answer has a reason, or null, for each part.
    Attachments(Vec<Vec<Action>>),
    /// The agent has stopped writing to a session's transcripts, which hold JSON lines.
    SessionEnd {
        session: &'a str,
        transcripts: Vec<PathBuf>,
    },
    /// Settings are about to take effect that would switch the guard off, for this reason.
    HarmfulSettings {
        file: PathBuf,
        problem: String,
    },
}

/// Puts the rewrite for the action with that index into a tool's input, or leaves it to a filter
/// on the result. False if the agent allows neither.
pub type Rewriter = fn(&mut Value, usize, &Rewrite) -> bool;

pub struct Call<'a> {
    pub actions: Vec<Action>,
    pub input: Cow<'a, Value>,
    pub rewrite: Rewriter,
    pub masking: Masking,
    pub may_name_shell: bool,
    /// Another folder that the call may run in.
    pub other_cwd: Option<PathBuf>,
    /// What the reply to a refusal would run in the call's place.
    pub stand_in: Option<Action>,
}

impl<'a> Call<'a> {
    pub fn new(actions: Vec<Action>, input: Cow<'a, Value>) -> Self {
        let rewrite: Rewriter = |_, _, _| false;
        Self {
            actions,
            input,
            rewrite,
            masking: Masking::On,
            may_name_shell: false,
            other_cwd: None,
            stand_in: None,
        }
    }

    /// A call that can only be passed or refused.
    pub fn fixed(actions: Vec<Action>) -> Self {
        Self::new(actions, Cow::Owned(Value::Null))
    }

    pub fn rewritten_by(self, rewrite: Rewriter) -> Self {
        Self { rewrite, ..self }
    }

    pub fn with_masking(self, masking: Masking) -> Self {
        Self { masking, ..self }
    }
}

pub struct Output<'a> {
    pub value: Value,
    /// What the call did, which tells the mask what projects it reached.
    pub actions: Vec<Action>,
    pub filter: Option<SearchFilter<'a>>,
}

impl Output<'_> {
    /// A call whose input cannot be read was refused, so it reached nothing.
    pub fn new(value: Value, actions: Result<Vec<Action>, Failure>) -> Self {
        Self { value, actions: actions.unwrap_or_default(), filter: None }
    }
}

/// A result that can only be refused.
pub struct FixedOutput<'a> {
    pub output: Output<'a>,
    /// The history that it is in by now, which must not be sent if it is refused.
    pub history: Option<History>,
    /// Reads that no hook saw, of which it tells only whether they found some text.
    pub guessed: Vec<Action>,
}

impl<'a> FixedOutput<'a> {
    pub fn new(output: Output<'a>) -> Self {
        Self { output, history: None, guessed: Vec::new() }
    }
}

/// Whether a file must be left out of a search's result.
pub type Withholds<'a> = &'a dyn Fn(&Path) -> bool;
type DropFiles<'a> = Box<dyn FnOnce(&mut Value, Withholds) + 'a>;

/// Takes protected files out of a search's result.
pub struct SearchFilter<'a> {
    /// The folders that were searched.
    pub roots: Vec<PathBuf>,
    pub drop_files: DropFiles<'a>,
    /// Says what was left out, for an agent that could not be told before the search.
    pub add_note: Option<fn(&mut Value, &str)>,
}

impl<'a> SearchFilter<'a> {
    pub fn new(roots: Vec<PathBuf>, drop_files: impl FnOnce(&mut Value, Withholds) + 'a) -> Self {
        Self { roots, drop_files: Box::new(drop_files), add_note: None }
    }
}

pub struct Prompt<'a> {
    /// Text that is sent as it is, or not at all.
    pub typed: Cow<'a, str>,
    /// The files that the agent sends with it.
    pub actions: Vec<Action>,
    /// Text that the agent added, and that can be replaced.
    pub inlined: Value,
    /// What the user's `!` commands have printed, which is sent with it and cannot be replaced.
    pub own_outputs: Vec<Value>,
}

impl<'a> Prompt<'a> {
    pub fn new(typed: &'a str, actions: Vec<Action>) -> Self {
        Self { typed: typed.into(), actions, inlined: Value::Null, own_outputs: Vec::new() }
    }

    /// For an agent that replaces each `@path` by the file's contents.
    pub fn with_mentions(typed: &'a str) -> Self {
        Self::new(typed, vec![Action::Mentions(typed.to_owned())])
    }

    /// For an agent that has added each mentioned file, below `heading`, its path and a colon.
    pub fn with_inlined_files(text: &'a str, heading: &str) -> Self {
        let paths = text
            .lines()
            .filter_map(|line| line.strip_prefix(heading)?.trim_end().strip_suffix(':'));
        let files: Vec<_> = paths.map(|path| Action::Read(path.to_owned())).collect();
        if files.is_empty() { Self::with_mentions(text) } else { Self::new(text, files) }
    }
}

/// A conversation that the agent keeps, and sends again with each request.
#[derive(Debug, Clone)]
pub struct History {
    pub session: String,
    pub speaker: Speaker,
    /// How the user goes on if it holds a secret.
    pub advice: &'static str,
}

/// A subagent's history never reaches its parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Speaker {
    Session,
    Subagent,
}

#[derive(Debug)]
#[must_use]
pub enum Answer {
    /// Neutral: the agent's own prompts and rules still apply.
    Pass,
    Approve,
    /// The call runs with `input`, or as it is if its result will be filtered.
    Narrow {
        input: Option<Value>,
        note: String,
    },
    /// The model gets this in place of the output.
    Replace(Value),
    Refuse(String),
    /// A refusal in its plainest form, with no stand-in: the request could not be judged.
    Fail(String),
}

impl Answer {
    pub fn refusal(&self) -> Option<&str> {
        match self {
            Self::Refuse(message) | Self::Fail(message) => Some(message),
            _ => None,
        }
    }
}

/// What the hook process writes, and its exit status. The default is silence.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

impl Reply {
    pub(super) fn json(value: Value) -> Self {
        Self { stdout: format!("{value}\n"), ..Self::default() }
    }

    /// `{}`, for agents that want an object even when there is nothing to say.
    pub(super) fn empty_object() -> Self {
        Self { stdout: "{}\n".to_owned(), ..Self::default() }
    }

    /// Exit status 2 with the reason on stderr, which most agents obey for any event.
    pub fn exit_2(message: &str) -> Self {
        Self { stdout: String::new(), stderr: format!("{message}\n"), status: 2 }
    }
}

/// The folder that a payload names, or else the one that the hook was started in.
pub(super) fn working_folder(named: Option<&str>) -> Result<PathBuf, Failure> {
    match named.map(Path::new) {
        Some(folder) if folder.is_absolute() => Ok(folder.to_owned()),
        relative => {
            let mut folder = std::env::current_dir().map_err(Failure::NoFolder)?;
            folder.extend(relative);
            Ok(folder)
        }
    }
}
