//! The shell wrapper under Claude Code, which runs `PREFIX 'LINE'` in place of each shell line.
//!
//! The prefix can take no arguments, so it is the binary itself.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use super::settings::{PREFIX, foreign_prefix, project_settings, user_settings};
use crate::agents::agent::Agent;
use crate::agents::payload::Fields;
use crate::agents::plan::{
    Condition, Entry, Hazard, Invocation, Probe, Scope, Target, Trial, key, our_handlers,
};
use crate::agents::registration::{self, settings_in};
use crate::agents::shells::bash_or_zsh;
use crate::agents::wrapping::Handover;
use crate::host::environment::programs_named;
use crate::host::{Places, ours};
use crate::shell::quote;

/// Where the user's own prefix waits. The wrapper runs it, inside the mask.
const OWN_PREFIX: &str = "READIGNORE_OWN_SHELL_PREFIX";

pub fn entry(target: &Target) -> Entry {
    let user = settings_in(&user_settings(&target.places));
    let [shared, _] = project_settings(&target.root);
    let shared = settings_in(&shared);
    let from_environment = env::var(PREFIX).ok().filter(|prefix| !ours::has_our_name(prefix));
    let inherited = match target.scope {
        Scope::Project => foreign_prefix(&shared).or(foreign_prefix(&user)).map(str::to_owned),
        Scope::User | Scope::System => None,
    };
    Entry::Interpose {
        key: key(&["env", PREFIX]),
        value: target.binary.to_string_lossy().into_owned(),
        keep_as: key(&["env", OWN_PREFIX]),
        inherited: inherited.or(from_environment),
    }
}

pub fn probe(target: &Target) -> Probe {
    let binary = target.binary.to_string_lossy().into_owned();
    let environment = [(PREFIX, &*binary), (OWN_PREFIX, ""), ("AI_AGENT", "claude-code_agent")];
    let invocation = Invocation::Command {
        program: target.binary.clone(),
        arguments: Vec::new(),
        environment: environment.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
    };
    Probe { invocation, trial: Trial::Wrapper, environment: Vec::new() }
}

/// A project's prefix beats the user's, and the local file's beats both.
pub fn hazards(target: &Target) -> [Hazard; 2] {
    let [shared, local] = project_settings(&target.root);
    let has_own = Condition::Other(|settings, _| foreign_prefix(settings).is_some());
    let has_last_word = Condition::Other(|settings, target| {
        let [_, local] = project_settings(&target.root);
        foreign_prefix(settings).is_some() && !settings_in(&local)["env"].has(PREFIX)
    });
    [(local, has_own), (shared, has_last_word)].map(|(file, condition)| {
        let problem = format!("sets {PREFIX}, which takes the shell wrapper's place");
        let cure = "run `readignore install claude-code`, which keeps both";
        registration::unwrapped_by(file, condition, &problem, cure)
    })
}

/// Whether the Claude Code that started this hook sends its commands through the wrapper.
pub fn is_prefix() -> bool {
    env::var_os(PREFIX).is_some_and(ours::has_our_name)
}

pub fn handover(agent: &Agent, program: &OsStr, line: &OsStr) -> Option<Handover> {
    if env::var_os(PREFIX)? != program {
        return None;
    }
    let text = line.to_string_lossy();
    // One word that names no program is a subcommand, from a caller that merely has the variable.
    if text.bytes().all(|byte| byte.is_ascii_lowercase()) && programs_named(&text).is_empty() {
        return None;
    }
    let is_own_line = env::var("AI_AGENT").is_ok_and(|caller| caller.ends_with("_harness"))
        && typed_command(&text).is_none();
    let own_prefix = env::var(OWN_PREFIX).ok().filter(|prefix| !prefix.is_empty());
    if is_own_line && registration::is_project_line(&text, agent) && has_machine_hooks() {
        return Some(Handover::Duplicate);
    }
    let mut command = Command::new(if is_own_line { "/bin/sh".into() } else { bash_or_zsh() });
    command.arg("-c").env_remove(OWN_PREFIX);
    // What starts below sees the setting as the user made it.
    match own_prefix {
        Some(prefix) => command.arg(prefixed(&prefix, &text)).env(PREFIX, prefix),
        None => command.arg(line).env_remove(PREFIX),
    };
    Some(if is_own_line { Handover::Unmasked(command) } else { Handover::Masked(command) })
}

/// As Claude Code reads a prefix: a program, and then options if there are any.
fn prefixed(prefix: &str, line: &str) -> OsString {
    let (program, options) = prefix.split_at(prefix.rfind(" -").unwrap_or(prefix.len()));
    format!("{}{options} {}", quote(program), quote(line)).into()
}

/// Whether the file that made us the prefix has our hooks too, in the form that needs no shell.
fn has_machine_hooks() -> bool {
    let Some(project) = env::var_os("CLAUDE_PROJECT_DIR") else { return false };
    let [_, local] = project_settings(project.as_ref());
    [user_settings(&Places::from_environment()), local].iter().any(|file| {
        let settings = settings_in(file);
        let has_hook =
            |event| our_handlers(&settings["hooks"][event]).any(|(_, _, hook)| hook.has("args"));
        settings["env"].has(PREFIX) && ["PreToolUse", "PostToolUse"].into_iter().all(has_hook)
    })
}

/// The Bash tool's line is `source SNAPSHOT && … && eval 'COMMAND' && pwd -P >| FILE`.
pub fn typed_command(script: &str) -> Option<String> {
    let (_, command) = script.split_once("&& eval ")?;
    if script.contains("&& pwd -P >|") { shlex::Shlex::new(command).next() } else { None }
}

pub fn is_capture_file(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "output")
        && file.parent().is_some_and(|folder| folder.ends_with("tasks"))
}
