//! The ways in which an agent hands its shell commands to the wrapper.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::plan::{Entry, Invocation, MARKER, PlannedFile, Probe, Trial, key};
use super::shells;
use crate::shell::quote;

/// What to do with a line that an agent gave to its shell prefix.
#[derive(Debug)]
pub enum Handover {
    /// The model's or the user's command.
    Masked(Command),
    /// A hook or a server, which speaks to the agent itself.
    Unmasked(Command),
    /// A project's line for our own hook, which the agent is running at another scope too.
    Duplicate,
}

/// Both lie in a `readignore` folder inside the agent's own, which the functions below are given.
pub(super) const BASH_STUB: &str = "readignore/bash_env";
const ZSH_STUB: &str = "readignore/.zshenv";

pub(super) fn has_stubs(folder: &Path) -> bool {
    folder.join(BASH_STUB).is_file()
}

/// Start-up files through which bash and zsh hand over the command that they were started for.
pub(super) fn stub_files(folder: &Path, binary: &Path) -> [PlannedFile; 2] {
    let zsh = stub(folder.join(ZSH_STUB), include_str!("shims/zshenv.zsh"), binary);
    [bash_stub(folder, binary, None), zsh]
}

/// A shell that has the variable `unless` is left as it is.
pub(super) fn bash_stub(folder: &Path, binary: &Path, unless: Option<&str>) -> PlannedFile {
    let condition = unless.map(|name| format!(" && [ -z \"${{{name}-}}\" ]")).unwrap_or_default();
    let is_command = r#"[ -n "${BASH_EXECUTION_STRING+set}" ]"#;
    let template =
        include_str!("shims/bash_env.sh").replace(is_command, &format!("{is_command}{condition}"));
    stub(folder.join(BASH_STUB), &template, binary)
}

fn stub(path: PathBuf, template: &str, binary: &Path) -> PlannedFile {
    let binary = quote(&binary.to_string_lossy());
    let text = template.replace("{marker}", MARKER).replace("'{binary}'", &binary);
    PlannedFile::whole(path, text).for_wrapper()
}

fn stub_variables(folder: &Path) -> [(&'static str, String); 2] {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    [("BASH_ENV", text(&folder.join(BASH_STUB))), ("ZDOTDIR", text(&folder.join("readignore")))]
}

/// Settings for the `table` of variables that an agent gives its commands.
pub(super) fn stub_entries(table: &[&str], folder: &Path) -> Vec<Entry> {
    let key_of = |name: &str| key(&[table, &[name]].concat());
    let mut entries = Vec::from(stub_variables(folder).map(|(name, value)| Entry::Interpose {
        key: key_of(name),
        value,
        keep_as: key_of(&format!("READIGNORE_OWN_{name}")),
        inherited: env::var(name).ok(),
    }));
    // Where a sandbox denies `getpeername`, a top-level bash takes itself for a remote shell, and
    // skips BASH_ENV.
    entries.push(Entry::Default { key: key_of("SHLVL"), value: "1".into() });
    entries
}

pub(super) fn stub_probe(folder: &Path) -> Probe {
    let zsh = shells::installed(shells::account_shell().as_ref()).filter(|it| it.ends_with("zsh"));
    probe_through(zsh.as_deref().unwrap_or("bash".as_ref()), folder)
}

pub(super) fn probe_through(shell: &Path, folder: &Path) -> Probe {
    let mut environment = vec![("SHLVL".to_owned(), "1".to_owned())];
    environment.extend(stub_variables(folder).map(|(name, value)| (name.to_owned(), value)));
    let program = shell.into();
    let invocation = Invocation::Command { program, arguments: vec!["-c".into()], environment };
    Probe { invocation, trial: Trial::Wrapper, environment: Vec::new() }
}
