//! Facts about an agent that `adapters`, `doctor`, the docs and the sandbox share.

use std::path::Path;

use serde::Serialize;

/// The files and folders whose presence shows that an agent is in use.
#[derive(Debug, Clone, Copy)]
pub struct Detection {
    /// Relative to the project's root.
    pub project: &'static [&'static str],
    /// Relative to the home folder.
    pub home: &'static [&'static str],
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
}
