//! What the model is told: the path, the rule with its file and line, and a way forward.
//!
//! No advice may lead to a leak. A user who is asked to run the command, or for a value, puts the
//! secret into the conversation.

use std::fmt::Display;
use std::path::Path;

use super::decision::Narrowing;
use super::refusal::{Advice, AppendFault, Attempt, CommandBreach, Limit, OwnRole, Refusal};
use crate::host::paths::relative;
use crate::host::printable;
use crate::policy::Section;
use crate::programs::Exposure;
use crate::shell::quote;

/// A notice names this many files, and counts the rest.
const MOST_NAMED: usize = 5;
const ONLY_USER: &str = "Only the user may do that.";
const LEAVE_IN_PLACE: &str = "Leave it in place (`git clean` takes `-e`, and `git stash` paths).";
const KEEPS_HOOKS_ON: &str = "which keeps readignore switched on";

/// The message of a refusal, also of one whose cause lies outside the guard, such as a malformed
/// payload. It holds no control characters.
pub fn refusal_message(cause: impl Display) -> String {
    printable(&format!("readignore refused this call: {cause}"))
}

/// A path as the model would write it.
fn shown(path: &Path, cwd: &Path) -> String {
    relative(path, cwd).to_string_lossy().into_owned()
}

impl Refusal {
    /// The cause and what to do instead, with paths as seen from `cwd`.
    pub fn message(&self, cwd: &Path) -> String {
        refusal_message(match self {
            Self::Rule { hit, attempt, advice } => {
                let (path, rule) = (shown(&hit.path, cwd), hit.rule.seen_from(cwd));
                let (verb, advice) = (attempt.verb(), advice.text(&path));
                format!("it would {verb} {path}, which the rule {rule} protects. {advice}")
            }
            Self::UnlistedCommits(advice) => format!(
                "its commits are too many, or not yet here, to check for protected files. {}",
                advice.text("")
            ),
            Self::Command { breach, source } => {
                format!("{} ({source}). Use another command.", breach.text())
            }
            Self::OwnFile { path, role } => {
                let (what, advice) = role.text();
                format!("it would change {}, {what}. {advice}", shown(path, cwd))
            }
            Self::Tamper(what) => format!("{what}. {ONLY_USER}"),
            Self::Marker(path) => marker_text(path.as_deref(), cwd),
            Self::Credential(program) => format!(
                "`{program}` would print a credential. Hand it straight to the program that \
                 needs it, as in `TOKEN=$({program} ...) PROGRAM` or `{program} ... | PROGRAM \
                 --password-stdin`."
            ),
            Self::Exposure(exposure) => format!(
                "{}, and nothing masks this agent's commands. Run it through the mask: \
                 `readignore wrap -- COMMAND`, or `readignore wrap -- sh -c 'COMMAND'` if it names \
                 a variable.",
                exposed(exposure)
            ),
            Self::SecretInPrompt(source) => format!(
                "it holds the value of {source}, which would reach the model. Write the key's \
                 name in its place."
            ),
            Self::SecretInFile { source, file } => {
                let file = shown(file, cwd);
                format!(
                    "it holds the value of {source}, copied into {file}, which cannot be masked \
                     here. `readignore exec -- cat {}` shows the file with the value masked.",
                    crate::shell::quote(&file)
                )
            }
            Self::Policy(error) => {
                format!("the policy cannot be used: {error}. Only the user can fix it.")
            }
            Self::CommandVariable(name) => {
                let form = r#"{"allow": [...], "deny": [...], "allowRedirects": false}"#;
                format!("{name} is not JSON of the form {form}. Only the user can fix it.")
            }
            Self::Limit(limit) => limit.text(),
            Self::Unjudged(fault) => fault.0.to_string(),
        })
    }

    /// As [`Self::message`], for a refusal that the user can overrule.
    pub fn message_with_allow(&self, cwd: &Path) -> String {
        format!(
            "{} If this very call is needed, the user can let it through once with `readignore \
             allow` in another terminal; then repeat it unchanged.",
            self.message(cwd)
        )
    }

    /// What decided, for the log: a rule with its file and line. It holds no part of the call.
    pub fn rule(&self) -> Option<String> {
        match self {
            Self::Rule { hit, .. } => Some(hit.rule.to_string()),
            Self::Command { breach, source } => Some(format!("{} ({source})", breach.key())),
            Self::OwnFile { .. } | Self::Tamper(_) => Some("self-protection".to_owned()),
            Self::Marker(_) => Some("a marker in place of a value".to_owned()),
            Self::Credential(program) => Some(format!("`{program}` prints a credential")),
            Self::Exposure(exposure) => Some(exposed(exposure)),
            Self::SecretInPrompt(source) | Self::SecretInFile { source, .. } => {
                Some(format!("the value of {source}"))
            }
            Self::UnlistedCommits(_)
            | Self::Policy(_)
            | Self::CommandVariable(_)
            | Self::Limit(_)
            | Self::Unjudged(_) => None,
        }
    }
}

impl Narrowing {
    /// Says what was left out, with paths as seen from `cwd`.
    pub fn message(&self, cwd: &Path) -> String {
        let hits = &self.left_out;
        let named: Vec<_> = hits.iter().take(MOST_NAMED).map(|hit| shown(&hit.path, cwd)).collect();
        let list = match hits.len() - named.len() {
            _ if hits.is_empty() => "any that the history holds".to_owned(),
            0 => named.join(", "),
            others => format!("{} and {others} more", named.join(", ")),
        };
        let is_noise = hits.first().is_some_and(|hit| hit.rule.section == Section::Hide);
        let what = if is_noise { "noise" } else { "protected files" };
        printable(&format!("readignore left {what} out of this call: {list}."))
    }

    /// The rule of the first file that is left out, for the log.
    pub fn rule(&self) -> Option<String> {
        self.left_out.first().map(|hit| hit.rule.to_string())
    }
}

impl Attempt {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Sweep => "sweep over",
            Self::Mention => "send the model",
            Self::Stage => "stage",
            Self::Transfer => "copy or move",
            Self::Change => "change",
            Self::Replace => "replace the secrets in",
            Self::Remove => "remove",
        }
    }
}

impl Advice {
    fn text(&self, path: &str) -> String {
        let file = quote(path);
        match self {
            Self::LeaveAsItIs => "Leave it as it is.".to_owned(),
            Self::LeaveInPlace => LEAVE_IN_PLACE.to_owned(),
            Self::Peek => format!("`readignore peek {file}` shows its keys without its secrets."),
            Self::PeekOrSet => format!(
                "`readignore peek {file}` shows its keys and plain settings, and `readignore set \
                 {file} KEY VALUE` changes one."
            ),
            Self::PeekOrLoad => format!(
                "{} `readignore exec --env-file {file} -- COMMAND` gives its values to a program, \
                 and with `--stdin KEY` one value as its input.",
                Self::PeekOrSet.text(path)
            ),
            Self::Exec(command) => format!(
                "To give a program its values, run: readignore exec --env-file {file} -- {}",
                command.as_deref().unwrap_or("COMMAND")
            ),
            Self::Set => format!(
                "`readignore peek {file}` shows what it has. `readignore set {file} KEY VALUE` \
                 adds or changes a setting, and `--generate` in place of VALUE makes a new \
                 secret. To replace a secret, the user types it with `--prompt` in another \
                 terminal."
            ),
            Self::Append(fault) => format!("{} {}", fault.text(), Self::Set.text(path)),
            Self::EditLines => format!(
                "Edit only the lines that hold no marker, or use `readignore set {file} KEY \
                 VALUE`."
            ),
            Self::CopyInstead => "No rule protects the new place. Copy it instead.".to_owned(),
            Self::ListNames => "Its names can be listed.".to_owned(),
            Self::IsMissing => "No such file is there now.".to_owned(),
            Self::IsNoise => "It is kept out of context as noise. Programs may use it, and you \
                              may search it by its path."
                .to_owned(),
            Self::DropTheAtSign => "Write its name without the `@`.".to_owned(),
            Self::LeaveOut => "Leave it out, or name only what you need.".to_owned(),
            Self::NewPlaceIsOpen => {
                "No rule protects the new place. Leave it out, or name only what you need."
                    .to_owned()
            }
            Self::NamePaths => "Name the paths that you need.".to_owned(),
            Self::SearchLess => "Search a folder or a file type that does not hold it, or \
                use `rg` or `grep -r` in the shell."
                .to_owned(),
            Self::AddOptions(options) => {
                format!("Add these options to the search: {}", options.join(" "))
            }
            Self::RunInstead(command) => format!("Run this instead: {command}"),
            Self::Alternative(text) => (*text).to_owned(),
        }
    }
}

impl AppendFault {
    fn text(&self) -> String {
        match self {
            Self::NotDotenv => "Only a well-formed dotenv file can be appended to.".to_owned(),
            Self::JoinsLastLine => {
                "Its last line is not ended, so start the new text with a line break.".to_owned()
            }
            Self::NotAssignments => {
                "Append only lines of the form KEY=value, with each key written out.".to_owned()
            }
            Self::Overrides(key) => format!("It has the key {key} already."),
        }
    }
}

impl CommandBreach {
    fn text(&self) -> String {
        match self {
            Self::Denied(pattern) => {
                format!("a command in it matches the denied pattern `{pattern}`")
            }
            Self::NotExact => {
                "only commands on the exact list may run, each as a whole and as written there"
                    .to_owned()
            }
            Self::Redirection => "redirections are not allowed".to_owned(),
            Self::NotAllowed { program, patterns } => format!(
                "`{}` as used here matches none of the allowed patterns: {}",
                program.as_deref().unwrap_or("a command"),
                patterns.join(", ")
            ),
        }
    }

    /// The setting that decided.
    fn key(&self) -> String {
        match self {
            Self::Denied(pattern) => format!("deny `{pattern}`"),
            Self::NotExact => "exact".to_owned(),
            Self::Redirection => "allowRedirects".to_owned(),
            Self::NotAllowed { .. } => "allow".to_owned(),
        }
    }
}

impl OwnRole {
    /// What the file is, and the way forward.
    fn text(self) -> (&'static str, &'static str) {
        match self {
            Self::PolicyFile => ("a policy file", ONLY_USER),
            Self::RemovedPolicyFile => ("a policy file", LEAVE_IN_PLACE),
            Self::Included => ("which a policy file includes", ONLY_USER),
            Self::Data => ("one of readignore's own files", ONLY_USER),
            Self::Cache => ("part of readignore's cache", ONLY_USER),
            Self::TrustedRef => ("which holds the git ref whose policy is trusted", ONLY_USER),
            Self::PlantedProgram => ("which a hook would run as readignore", ONLY_USER),
            Self::Hook => (KEEPS_HOOKS_ON, ONLY_USER),
            Self::RemovedSettings => (KEEPS_HOOKS_ON, LEAVE_IN_PLACE),
            Self::UnseenSettings => (
                KEEPS_HOOKS_ON,
                "Leave that file out, or edit it with a tool that shows the new text.",
            ),
            Self::SwitchedSettings => (
                KEEPS_HOOKS_ON,
                "Leave the hooks, and the keys and variables that switch them off, as they are. \
                 Other edits pass.",
            ),
        }
    }
}

impl Limit {
    fn text(self) -> String {
        match self {
            Self::PathLength(bytes) => format!("a path in it is longer than {bytes} bytes."),
            Self::LinksFollowed => "it follows too many links to judge. Name a smaller folder, or \
                                    do not follow links."
                .to_owned(),
            Self::Mentions(bytes) => format!(
                "its `@` mentions can be read as more than {bytes} bytes of paths. Put the text \
                 in a file, and name that."
            ),
            Self::NestedJson(levels) => {
                format!("its arguments hold JSON in text more than {levels} levels deep.")
            }
            Self::Arguments => "its arguments could not be narrowed.".to_owned(),
        }
    }
}

fn marker_text(path: Option<&Path>, cwd: &Path) -> String {
    match path {
        Some(path) => format!(
            "it would write a readignore marker to {}, in place of a masked secret. Change only \
             the lines that hold no marker.",
            shown(path, cwd)
        ),
        None => "it would hand on a readignore marker in place of a masked secret. `readignore \
                 exec --stdin KEY -- PROGRAM` gives a program the real value as its input."
            .to_owned(),
    }
}

fn exposed(exposure: &Exposure) -> String {
    match exposure {
        Exposure::Variable => "it would print a secret variable".to_owned(),
        Exposure::Settings(program) => format!("`{program}` prints settings with their secrets"),
        Exposure::GitSetting => "it would print a token in git's configuration".to_owned(),
    }
}
