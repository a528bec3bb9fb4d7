//! `config.toml`, beside the user's and the system's policy.

use std::path::Path;

use serde::Deserialize;

use super::error::Error;
use crate::host::read_text;

/// Every trusted `config.toml`, merged so that none loosens another's limits.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Settings {
    pub policy_refs: Vec<String>,
    /// Patterns of `[read]` files that programs may open inside the sandbox.
    pub allow_read: Vec<String>,
    /// Names of variables that keep their real values inside the sandbox.
    pub allow_env: Vec<String>,
    /// Patterns of commands that run outside the sandbox, on the real files.
    pub run_outside: Vec<String>,
    /// A command must pass each of these.
    pub commands: Vec<CommandRules>,
    /// Whole commands that skip the agent's approval prompt.
    pub approved_commands: Vec<String>,
}

/// Which shell commands may run. In a pattern `*` is any run of characters and `?` is any one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CommandRules {
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    #[serde(alias = "allowRedirects")]
    pub allow_redirects: bool,
    /// If given, only a whole command that equals an entry, or that `allow` matches, may run.
    pub exact: Option<Vec<String>>,
    pub approve_exact: bool,
    /// Where the rules stand, for messages.
    #[serde(skip)]
    pub source: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    policy_ref: Option<String>,
    commands: Option<CommandRules>,
    sandbox: SandboxConfig,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SandboxConfig {
    allow_read: Vec<String>,
    allow_env: Vec<String>,
    run_outside: Vec<String>,
}

impl Settings {
    /// Adds a file. Unless it `may_loosen`, only its limits count.
    pub(super) fn add_file(&mut self, path: &Path, may_loosen: bool) -> Result<(), Error> {
        let text = read_text(path)
            .map_err(|error| Error::about(path, error, "make it a readable file"))?;
        let config: Config = toml_edit::de::from_str(&text).map_err(|error| {
            let mut problem = Error::about(path, error.message().trim_end(), "correct this line");
            let before = error.span().and_then(|span| text.get(..span.start));
            problem.problems[0].line = before.map(|before| before.matches('\n').count() as u32 + 1);
            problem
        })?;
        self.policy_refs.extend(config.policy_ref);
        if may_loosen {
            self.allow_read.extend(config.sandbox.allow_read);
            self.allow_env.extend(config.sandbox.allow_env);
            self.run_outside.extend(config.sandbox.run_outside);
        }
        if let Some(rules) = config.commands {
            if may_loosen && rules.approve_exact {
                self.approved_commands.extend(rules.exact.iter().flatten().cloned());
            }
            self.commands.push(CommandRules { source: path.display().to_string(), ..rules });
        }
        Ok(())
    }
}
