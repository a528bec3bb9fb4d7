//! Facts about an agent that `adapters`, `doctor`, the docs and the sandbox share.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::host::Places;

/// The files and folders whose presence shows that an agent is in use.
#[derive(Debug, Clone, Copy)]
pub struct Detection {
    /// Relative to the project's root.
    pub project: &'static [&'static str],
    /// Relative to the home folder.
    pub home: &'static [&'static str],
    /// Variables that it sets for the commands that it runs.
    pub variables: &'static [&'static str],
}

impl Detection {
    pub fn in_project(&self, root: &Path) -> bool {
        self.project.iter().any(|name| root.join(name).exists())
    }

    pub fn in_home(&self, home: &Path) -> bool {
        self.home.iter().any(|name| home.join(name).exists())
    }
}

/// What the guard and the mask can do on one agent, in words for users.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Capabilities {
    /// `hard`: our code runs before the tool and can refuse it.
    pub strength: &'static str,
    /// Weaker layers that are installed as well: `config` or `soft`.
    pub also: Option<&'static str>,
    /// Of `project`, `user` and `system`.
    pub scopes: &'static [&'static str],
    pub tools: &'static str,
    pub mentions: &'static str,
    /// What happens to a search that would sweep over protected files.
    pub narrowing: &'static str,
    /// Which output is masked, if any.
    pub mask: Option<&'static str>,
    /// What happens to a call when the binary is missing, crashes or hangs.
    pub on_failure: &'static str,
    /// Why a hostile checkout defeats every install, so that only `readignore run` holds.
    pub needs_sandbox: Option<&'static str>,
    /// The version that the real-agent tests run. `None`: built from docs and never run.
    pub tested_with: Option<&'static str>,
}

/// What the sandbox must know to start an agent.
#[derive(Debug, Clone, Copy)]
pub struct Launch {
    /// The names that its program goes by.
    pub programs: &'static [&'static str],
    /// Variables that keep it from running tools in a daemon outside the sandbox. A value's
    /// leading `~/` stands for the home folder.
    pub environment: &'static [(&'static str, &'static str)],
    /// Files that it must read to log in, relative to the home folder.
    pub logins: &'static [&'static str],
    /// Files and folders through which a checkout runs code in it or changes its settings,
    /// relative to the project's root or the launch folder.
    pub checkout_paths: &'static [&'static str],
    pub daemon: Option<Daemon>,
    /// The variables that may hold the key to its own model.
    pub key_variables: fn(&Places) -> Vec<String>,
}

/// The key variables of an agent that works with any maker's models.
pub fn any_provider(_places: &Places) -> Vec<String> {
    let providers = "AI_GATEWAY ANTHROPIC AZURE_OPENAI CEREBRAS CLINE DEEPSEEK FIREWORKS GEMINI \
        GOOGLE_GENERATIVE_AI GROQ KILO MINIMAX MISTRAL MOONSHOT OPENAI OPENCODE OPENROUTER \
        TOGETHER XAI ZAI";
    let mut names: Vec<_> = providers.split(' ').map(|name| format!("{name}_API_KEY")).collect();
    names.extend(variables("ANTHROPIC_OAUTH_TOKEN AWS_BEARER_TOKEN_BEDROCK"));
    names
}

pub fn variables(names: &str) -> Vec<String> {
    names.split_whitespace().map(str::to_owned).collect()
}

/// A shared daemon that would run tools outside the sandbox, and that no variable switches off.
#[derive(Debug, Clone, Copy)]
pub struct Daemon {
    /// Arguments that keep the agent from starting one. They go in front of the user's.
    pub arguments: &'static [&'static str],
    /// The agent's own folder.
    pub home: Folder,
    /// The folders in `home` through which a running one is found.
    pub socket_folders: &'static [&'static str],
}

/// A folder outside the project.
#[derive(Debug, Clone, Copy)]
pub enum Folder {
    /// Relative to the home folder.
    Home(&'static str),
    /// What the variable says, or else `default` in the home folder.
    Movable {
        variable: &'static str,
        default: &'static str,
    },
    Temporary,
}

impl Folder {
    pub const XDG_DATA: Self = Self::Movable { variable: "XDG_DATA_HOME", default: ".local/share" };
    pub const XDG_STATE: Self =
        Self::Movable { variable: "XDG_STATE_HOME", default: ".local/state" };

    pub fn locate(self, places: &Places) -> PathBuf {
        match self {
            Self::Home(folder) => places.home.join(folder),
            Self::Movable { variable, default } => match std::env::var_os(variable) {
                Some(moved) if Path::new(&moved).is_absolute() => moved.into(),
                _ => places.home.join(default),
            },
            Self::Temporary => std::env::temp_dir(),
        }
    }
}

/// Where an administrator puts an agent's settings.
#[derive(Debug, Clone, Copy)]
pub struct SystemFolder {
    pub linux: &'static str,
    /// Below `/Library/Application Support`.
    pub macos: &'static str,
    pub windows: &'static str,
}

impl SystemFolder {
    pub fn locate(self) -> PathBuf {
        match std::env::consts::OS {
            "macos" => Path::new("/Library/Application Support").join(self.macos),
            "windows" => self.windows.into(),
            _ => self.linux.into(),
        }
    }
}

/// Files in which an agent keeps what it was told and shown.
#[derive(Debug, Clone, Copy)]
pub struct Store {
    pub kind: StoreKind,
    pub folder: Folder,
    /// Below `folder`. Any part may hold `*`, and a folder stands for all the files below it.
    pub pattern: &'static str,
}

impl Store {
    pub const fn new(kind: StoreKind, folder: Folder, pattern: &'static str) -> Self {
        Self { kind, folder, pattern }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StoreKind {
    /// Conversations, as JSON, JSON lines or text.
    Transcript,
    /// What the user typed.
    History,
    Log,
    /// Output that was too long for the model, or that a running command is writing.
    Overflow,
    /// A binary file, such as SQLite's, in which no text may change its length.
    Database,
}
