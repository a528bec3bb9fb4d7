//! The ways in which an agent hands its shell commands to the wrapper.

use std::env;
use std::path::Path;
use std::process::Command;

use super::agent::Agent;
use super::plan::{Condition, Entry, Invocation, MARKER, Plan, PlannedFile, Probe, Trial, key};
use super::profile::Folder;
use super::registration;
use crate::host::{Places, read_text};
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
const BASH_STUB: &str = "readignore/bash_env";
const ZSH_STUB: &str = "readignore/.zshenv";

pub(super) fn has_stubs(folder: &Path) -> bool {
    folder.join(BASH_STUB).is_file()
}

/// Whether an agent that has no setting for the wrapper was started with our `BASH_ENV`. A hook
/// that bash runs is then under the wrapper itself.
pub(super) fn is_inherited() -> bool {
    let is_stub = |file| Path::new(&file).ends_with(BASH_STUB) && Path::new(&file).is_file();
    env::var_os("BASH_ENV").is_some_and(is_stub) || env::var_os("READIGNORE_WRAPPED").is_some()
}

/// Adds the start-up file for such an agent to a plan, and says how it is used.
pub(super) fn offer(
    plan: &mut Plan,
    agent: &Agent,
    folder: &Path,
    binary: &Path,
    is_unused: Condition,
) {
    let [stub, _] = stub_files(folder, binary);
    let (name, program) = (agent.name, agent.launch.programs[0]);
    let start = format!("BASH_ENV={} {program}", quote(&stub.path.to_string_lossy()));
    let problem =
        "lets no hook mask a command that fails, and has no setting for the shell wrapper";
    let cure = format!("add this to your shell's profile: alias {program}={}", quote(&start));
    plan.notes.push(format!("{name} {problem}, so {cure}"));
    let problem =
        format!("is named in no shell profile, so {name}'s failed commands are not masked");
    plan.hazards.push(registration::unwrapped_by(stub.path.clone(), is_unused, &problem, &cure));
    plan.probes.push(probe_through("bash", folder));
    plan.files.push(stub);
}

/// Whether the user's shell, as far as its start-up files show, gives that `BASH_ENV` to the agent.
pub(super) fn is_in_profile(folder: Folder, places: &Places) -> bool {
    const PROFILES: &str =
        ".bashrc .bash_aliases .bash_profile .profile .zshrc .zprofile .config/fish/config.fish";
    let stub = Path::new(folder.locate(places).file_name().unwrap_or_default()).join(BASH_STUB);
    let mut texts = PROFILES.split(' ').filter_map(|name| read_text(&places.home.join(name)).ok());
    texts.any(|text| text.contains(&*stub.to_string_lossy()))
}

/// Start-up files through which bash and zsh hand over the command that they were started for.
pub(super) fn stub_files(folder: &Path, binary: &Path) -> [PlannedFile; 2] {
    let stubs = [
        (BASH_STUB, include_str!("shims/bash_env.sh")),
        (ZSH_STUB, include_str!("shims/zshenv.zsh")),
    ];
    stubs.map(|(name, template)| {
        let binary = quote(&binary.to_string_lossy());
        let text = template.replace("{marker}", MARKER).replace("'{binary}'", &binary);
        PlannedFile::whole(folder.join(name), text).for_wrapper()
    })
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
    let is_zsh = env::var("SHELL").is_ok_and(|shell| shell.ends_with("/zsh"));
    probe_through(if is_zsh { "zsh" } else { "bash" }, folder)
}

fn probe_through(shell: &str, folder: &Path) -> Probe {
    let mut environment = vec![("SHLVL".to_owned(), "1".to_owned())];
    environment.extend(stub_variables(folder).map(|(name, value)| (name.to_owned(), value)));
    let program = shell.into();
    let invocation = Invocation::Command { program, arguments: vec!["-c".into()], environment };
    Probe { invocation, trial: Trial::Wrapper, environment: Vec::new() }
}
