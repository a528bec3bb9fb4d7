//! What it takes to register with an agent and to prove that it worked, as data.
//!
//! An agent's file builds a [`Plan`]; `install` applies it, takes it back and examines it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::host::{Places, ours};
use crate::policy::Section;

/// Every whole file that we write holds these words, by which later runs know it for ours.
pub const MARKER: &str = "Written by readignore";

/// Whom an install is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Project,
    User,
    System,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::Project, Self::User, Self::System];

    pub fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::User => "user",
            Self::System => "system",
        }
    }
}

/// Everything that a plan may depend on.
#[derive(Debug, Clone)]
pub struct Target {
    pub scope: Scope,
    /// The project at hand, at every scope.
    pub root: PathBuf,
    /// The top of the git work tree that holds `root`.
    pub git_root: Option<PathBuf>,
    pub places: Places,
    /// The absolute path of the native binary.
    pub binary: PathBuf,
    pub rules: NativeRules,
}

/// What an agent's own settings need to know of a project's policy.
#[derive(Debug, Clone, Default)]
pub struct NativeRules {
    /// The project's `[read]` and `[use]` files.
    pub unreadable: Vec<PathBuf>,
    /// The lines of its `.readignore`, each with the section that the Go tool took it for.
    pub as_typed: Vec<(Section, String)>,
}

/// One agent's install at one scope. Without files, the agent has no such scope.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub files: Vec<PlannedFile>,
    /// Printed after an install.
    pub notes: Vec<String>,
    pub probes: Vec<Probe>,
    pub hazards: Vec<Hazard>,
}

#[derive(Debug, Clone)]
pub struct PlannedFile {
    /// Absolute.
    pub path: PathBuf,
    pub content: Content,
    /// Holds this machine's paths, so inside a project it is kept out of git.
    pub machine_specific: bool,
    /// Never created, because the agent would take its mere presence for a choice of the user's.
    pub only_if_present: bool,
    /// What the agent puts up with in a JSON file that holds hooks.
    pub tolerance: Tolerance,
    /// Entries beside the [`Content::Derived`] ones.
    pub fixed: Vec<Entry>,
    /// Part of the shell wrapper: the hooks hold without it.
    pub is_for_wrapper: bool,
}

/// Most agents pass over a hook file that is not plain JSON, and say nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tolerance {
    PlainJson,
    ByteOrderMark,
    /// Whatever we can parse it either loads, or fails on loudly.
    Comments,
}

#[derive(Debug, Clone)]
pub enum Content {
    /// A file of our own. The text holds [`MARKER`].
    Whole {
        text: String,
        executable: bool,
        /// Where a file of the user's that has this name is moved, and fetched back from on
        /// uninstall. Our script must run it from there.
        moves_aside_to: Option<PathBuf>,
    },
    /// Entries among the user's own settings: TOML if the name ends in `.toml`, else JSON with
    /// comments. TOML takes [`Entry::Pin`], [`Entry::Default`] and [`Entry::Interpose`] only.
    Settings(Vec<Entry>),
    /// Settings that depend on how an earlier file of the plan came out of its merge.
    Derived { source: PathBuf, entries: fn(source: &Path, merged: &Value) -> Vec<Entry> },
    /// A file that the Go tool wrote and nothing needs any more.
    Obsolete,
}

impl PlannedFile {
    pub fn new(path: PathBuf, content: Content) -> Self {
        Self {
            path,
            content,
            machine_specific: false,
            only_if_present: false,
            tolerance: Tolerance::PlainJson,
            fixed: Vec::new(),
            is_for_wrapper: false,
        }
    }

    pub fn whole(path: PathBuf, text: String) -> Self {
        Self::new(path, Content::Whole { text, executable: false, moves_aside_to: None })
    }

    pub fn script(path: PathBuf, text: String, moves_aside_to: Option<PathBuf>) -> Self {
        Self::new(path, Content::Whole { text, executable: true, moves_aside_to })
    }

    pub fn settings(path: PathBuf, entries: Vec<Entry>) -> Self {
        Self::new(path, Content::Settings(entries))
    }

    pub fn machine_specific(self) -> Self {
        Self { machine_specific: true, ..self }
    }

    pub fn tolerating(self, tolerance: Tolerance) -> Self {
        Self { tolerance, ..self }
    }

    /// Whether it has native rules that are rewritten unasked. A committed file never is.
    pub fn refreshes_itself(&self) -> bool {
        let is_rule = |entry: &Entry| matches!(entry, Entry::Items { .. });
        self.machine_specific
            && matches!(&self.content, Content::Settings(entries) if entries.iter().any(is_rule))
    }

    pub fn with_fixed(self, fixed: Vec<Entry>) -> Self {
        Self { fixed, ..self }
    }

    pub fn for_wrapper(self) -> Self {
        Self { is_for_wrapper: true, ..self }
    }

    pub fn only_if_present(self) -> Self {
        Self { only_if_present: true, ..self }
    }
}

/// The names that lead from the top of a settings file to one value.
pub type Key = Vec<String>;

pub fn key(names: &[&str]) -> Key {
    names.iter().map(|&name| name.to_owned()).collect()
}

/// The value that a key leads to.
pub fn value_at<'a>(settings: &'a Value, key: &[String]) -> Option<&'a Value> {
    key.iter().try_fold(settings, |value, name| value.get(name))
}

/// Something of ours in a settings file.
#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    /// Our one element in an event's list: a handler, or a group with handlers under `hooks`. It
    /// takes the place of whatever [`runs_readignore`] there.
    Hook { list: Key, element: Value },
    /// Strings in a list. Those that the user already has stay the user's.
    Items { list: Key, items: Vec<String> },
    /// A value that the file needs, such as its format version. The user's own wins.
    Default { key: Key, value: Value },
    /// A boolean or string that must be so. The user's own boolean comes back on uninstall.
    Pin { key: Key, value: Value },
    /// A string that must be so. The user's own value waits at `keep_as`, a key of the same table,
    /// and comes back on uninstall. If the file has none, `keep_as` gets the `inherited` one.
    Interpose { key: Key, value: String, keep_as: Key, inherited: Option<String> },
    /// What the Go tool would have written. If all of it stands there, it is removed.
    Superseded(Vec<(Key, Value)>),
}

impl Entry {
    /// Where it goes.
    pub fn key(&self) -> Option<&Key> {
        match self {
            Self::Hook { list, .. } | Self::Items { list, .. } => Some(list),
            Self::Default { key, .. } | Self::Pin { key, .. } | Self::Interpose { key, .. } => {
                Some(key)
            }
            Self::Superseded(_) => None,
        }
    }
}

/// The fields of a handler that say which program runs.
pub const COMMAND_FIELDS: [&str; 5] = ["command", "exec", "bash", "powershell", "args"];

/// Whether a handler calls `readignore hook`, or the Go tool's script.
pub fn runs_readignore(handler: &Value) -> bool {
    let fields = COMMAND_FIELDS.iter().filter_map(|&field| handler.get(field));
    let strings = fields
        .flat_map(|field| field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice));
    let words: Vec<&str> = strings
        .filter_map(Value::as_str)
        .flat_map(|text| text.split(|c: char| c.is_whitespace() || "'\";".contains(c)))
        .collect();
    let mut from_binary = words.iter().skip_while(|word| !ours::has_our_name(word));
    from_binary.any(|&word| {
        word == "hook" || word == "hook-check" || word.ends_with("hooks/readignore.sh")
    })
}

/// The handlers of one element in an event's list.
pub fn handlers(element: &Value) -> &[Value] {
    element
        .get("hooks")
        .and_then(Value::as_array)
        .map_or(std::slice::from_ref(element), Vec::as_slice)
}

/// Our handlers in an event's list, each with the index of its element and its index within that.
pub fn our_handlers(list: &Value) -> impl Iterator<Item = (usize, usize, &Value)> {
    let elements = list.as_array().into_iter().flatten().enumerate();
    elements
        .flat_map(|(outer, element)| {
            handlers(element).iter().enumerate().map(move |(inner, h)| (outer, inner, h))
        })
        .filter(|(_, _, handler)| runs_readignore(handler))
}

/// A call with which `doctor` tries a registered hook.
#[derive(Debug, Clone)]
pub struct Probe {
    pub invocation: Invocation,
    pub trial: Trial,
    /// What the agent adds to a hook's environment.
    pub environment: Vec<(&'static str, PathBuf)>,
}

/// How the agent starts the hook.
#[derive(Debug, Clone)]
pub enum Invocation {
    /// Our handler in this list: `command` or `exec` with `args`, or else a shell line.
    Handler { file: PathBuf, list: Key },
    /// The start of the command with which the agent runs a shell line, its last argument.
    Command { program: PathBuf, arguments: Vec<String>, environment: Vec<(String, String)> },
    /// An executable file.
    Script(PathBuf),
    /// A JavaScript plugin. `driver` is a module that Node runs with the plugin's URL as
    /// `process.argv[1]` and the payload on standard input; it calls the plugin as the agent would,
    /// and answers as `readignore hook` would. Without Node, the binary is asked directly.
    Plugin { file: PathBuf, driver: &'static str },
}

#[derive(Debug, Clone, Copy)]
pub enum Trial {
    /// Reading a made-up secret must be refused, and reading an ordinary file must not.
    Guard { payload: fn(cwd: &Path, file: &Path) -> Value, refuses: fn(&Reply) -> bool },
    /// The reply to a command's output must hold the mask's marker and not the made-up secret.
    Mask { payload: fn(cwd: &Path, output: &str) -> Value },
    /// A shell line that prints the made-up secret and fails must come out masked, with its status.
    Wrapper,
}

/// What a hook answered.
#[derive(Debug, Clone)]
pub struct Reply {
    /// `None` after a signal.
    pub status: Option<i32>,
    /// Standard output as JSON, or else null.
    pub json: Value,
    pub stderr: String,
}

/// A state of some file in which this install does not hold.
#[derive(Debug, Clone)]
pub struct Hazard {
    /// A settings file, which counts as empty if it is missing; or a folder.
    pub path: PathBuf,
    pub condition: Condition,
    pub effect: Effect,
    /// Follows the path in the report, as in "sets disableAllHooks".
    pub problem: String,
    pub cure: String,
}

#[derive(Debug, Clone)]
pub enum Condition {
    /// The key has this value.
    Is(Key, Value),
    /// The key's value, or a list there, holds a string that contains this text.
    Mentions(Key, String),
    /// This event's list has a handler that is not ours.
    ForeignHooks(Key),
    /// The folder holds a file that is not ours, whose name starts so in any letter case.
    ForeignFiles(&'static str),
    /// Anything else, judged from the parsed settings.
    Other(fn(settings: &Value, target: &Target) -> bool),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The hook does not run.
    Disables,
    /// The hook runs, but something could undo its decision.
    Weakens,
    /// The hook runs, but the shell wrapper does not.
    Unwraps,
}

/// The first of these names that exists in a folder, or else the first.
pub fn first_existing(folder: &Path, names: &[&str]) -> PathBuf {
    let mut paths = names.iter().map(|name| folder.join(name));
    paths.clone().find(|path| path.exists()).or_else(|| paths.next()).unwrap_or_default()
}
