//! The shell wrapper for an agent that has no setting for it, but passes its environment on: an
//! alias in the user's shell starts it with our `BASH_ENV`.

use std::env;
use std::fs;
use std::path::Path;

use super::agent::Agent;
use super::plan::{Condition, Entry, Plan, PlannedFile, Scope, Target, key};
use super::profile::Folder;
use super::registration;
use super::wrapping::{self, BASH_STUB};
use crate::host::{Places, read_text};
use crate::shell::quote;

/// Those that get the alias, in the home folder.
const PROFILES: [&str; 2] = [".bashrc", ".zshrc"];
/// Where users may put it themselves.
const OTHER_PROFILES: [&str; 5] =
    [".bash_aliases", ".bash_profile", ".profile", ".zprofile", ".config/fish/config.fish"];

/// Whether this hook's agent was started so. A hook that bash runs is under the wrapper itself.
pub fn is_in_force() -> bool {
    let is_stub = |file| Path::new(&file).ends_with(BASH_STUB) && Path::new(&file).is_file();
    env::var_os("BASH_ENV").is_some_and(is_stub) || env::var_os("READIGNORE_WRAPPED").is_some()
}

/// Whether a start-up file of the user's names the stub in this agent's folder.
pub fn is_in_profile(folder: Folder, places: &Places) -> bool {
    let stub = Path::new(folder.locate(places).file_name().unwrap_or_default()).join(BASH_STUB);
    let files = PROFILES.iter().chain(&OTHER_PROFILES).map(|name| places.home.join(name));
    files.filter_map(|file| read_text(&file).ok()).any(|it| it.contains(&*stub.to_string_lossy()))
}

/// What the alias is to do for one agent.
pub struct Alias {
    pub folder: Folder,
    /// The commands that no hook of the agent's can mask.
    pub needed_for: &'static str,
    /// A variable that only its hooks have, if bash runs them. They stay outside the wrapper.
    pub hook_variable: Option<&'static str>,
    /// [`is_in_profile`], negated, for that folder.
    pub is_unused: Condition,
}

pub fn add_to(plan: &mut Plan, agent: &Agent, target: &Target, alias: Alias) {
    if !cfg!(unix) || target.scope != Scope::User {
        return;
    }
    let Alias { folder, needed_for, hook_variable, is_unused } = alias;
    let folder = &folder.locate(&target.places);
    let stub = wrapping::bash_stub(folder, &target.binary, hook_variable);
    let (name, program) = (agent.name, agent.launch.programs[0]);
    let start = format!(
        "READIGNORE_OWN_BASH_ENV=\"${{BASH_ENV-}}\" BASH_ENV={} {program}",
        quote(&stub.path.to_string_lossy())
    );
    let alias = format!("alias {program}={}", quote(&start));
    // An alias of the user's, from whichever file, stays as it is.
    let line = format!("alias {program} >/dev/null 2>&1 || {alias} # masks its commands");
    let mut profiles = Vec::from(PROFILES.map(|name| target.places.home.join(name)));
    profiles.retain(|file| takes_alias(file, program));

    let cure = format!("add this to your shell's profile: {alias}");
    plan.notes.push(if profiles.is_empty() {
        format!("{name} lets no hook mask {needed_for}, so {cure}")
    } else {
        format!("Start {name} from a new shell: an alias there masks {needed_for}.")
    });
    let problem = format!("is in no shell profile, so {name} sends {needed_for} unmasked");
    plan.hazards.push(registration::unwrapped_by(stub.path.clone(), is_unused, &problem, &cure));
    plan.probes.push(wrapping::probe_through("bash".as_ref(), folder));
    plan.files.push(stub);
    for file in profiles {
        let entry = Entry::Items { list: key(&["lines"]), items: vec![line.clone()] };
        plan.files.push(PlannedFile::settings(file, vec![entry]).for_wrapper());
    }
}

/// Not one that is unused, that another program manages, or that has such an alias of its own.
fn takes_alias(profile: &Path, program: &str) -> bool {
    let is_writable =
        profile.metadata().is_ok_and(|it| it.is_file() && !it.permissions().readonly());
    let own = format!("alias {program}=");
    is_writable
        && fs::read_to_string(profile).is_ok_and(|text| {
            !text.is_empty() && !text.lines().any(|line| line.trim_start().starts_with(&own))
        })
}
