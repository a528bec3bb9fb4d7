//! Finds the project, the binary and the agents that an install is about.

use std::env;
use std::io;
use std::path::{Path, PathBuf};

use super::changes::real_path;
use crate::agents::Agent;
use crate::agents::plan::{NativeRules, Scope, Target};
use crate::host::environment::programs_named;
use crate::host::files::Kind;
use crate::host::{Places, git_root};
use crate::inventory::Inventory;
use crate::policy::{self, POLICY_FILE_NAMES, Policy, Section, Step};

/// Agents try every native rule on every import. Past this many, the hook alone has the rest.
const MOST_NATIVE_RULES: usize = 500;

/// The target for this process's working folder, without any rules yet.
///
/// The project is the outermost folder with a policy inside the nearest repository, since that is
/// where agents look for their settings. It is found without reading a policy, which may be broken.
pub fn locate(scope: Scope) -> io::Result<Target> {
    locate_from(&env::current_dir()?, scope)
}

pub(super) fn locate_from(cwd: &Path, scope: Scope) -> io::Result<Target> {
    let places = Places::from_environment();
    let repository = git_root(cwd).filter(|top| *top == cwd || !places.home.starts_with(top));
    let is_inside = |folder: &&Path| match &repository {
        Some(top) => folder.starts_with(top),
        None => !places.home.starts_with(folder),
    };
    let outermost = cwd.ancestors().filter(is_inside).filter(|folder| has_policy(folder)).last();
    let root = outermost.or(repository.as_deref()).unwrap_or(cwd).to_owned();
    let binary = lasting_binary(&root)?;
    Ok(Target {
        scope,
        git_root: git_root(&root),
        root,
        places,
        binary,
        rules: NativeRules::default(),
    })
}

/// The target with its project's rules. It leaves no index behind, so a dry run may call it.
pub fn with_rules(target: &Target, policy: &Policy) -> Target {
    if target.scope != Scope::Project || target.places.home.starts_with(&target.root) {
        return target.clone();
    }
    let mut unreadable = Vec::new();
    // The hook refuses an import from a folder that cannot be judged.
    let _ = policy.walk_past_faults(&target.root, &mut |entry| {
        if entry.protection.is_unreadable() && entry.kind != Kind::Folder {
            unreadable.extend([entry.path.to_owned(), real_path(entry.path)]);
        }
        if entry.is_noise() { Step::Skip } else { Step::Enter }
    });
    with_unreadable(target, policy, unreadable)
}

/// As [`with_rules`], from what one hook call may spend on the inventory.
pub(super) fn with_known_rules(target: &Target, policy: &Policy) -> Target {
    let mut unreadable = Vec::new();
    for file in Inventory::new(policy).for_call(&[]).protected {
        if file.protection.is_unreadable() && file.kind != Kind::Folder {
            unreadable.extend([file.path].into_iter().chain(file.target));
        }
    }
    with_unreadable(target, policy, unreadable)
}

fn with_unreadable(target: &Target, policy: &Policy, mut unreadable: Vec<PathBuf>) -> Target {
    unreadable.retain(|path| path.starts_with(&target.root));
    unreadable.sort();
    unreadable.dedup();
    unreadable.truncate(MOST_NATIVE_RULES);

    let mut as_typed = Vec::new();
    let own_path = target.root.join(".readignore");
    if let Some(own) = policy.loaded_files().iter().find(|file| file.path == own_path) {
        // To the Go tool, noise before any header was a read rule like any other.
        as_typed.extend(
            own.rules().map(|rule| {
                (if rule.classified { Section::Read } else { rule.section }, rule.text)
            }),
        );
    }
    Target { rules: NativeRules { unreadable, as_typed }, ..target.clone() }
}

/// The policy that a target's scope needs. A user or system install works in any folder, whatever
/// policy stands there.
pub fn open_policy(target: &Target) -> Result<Policy, policy::Error> {
    let top = target.root.ancestors().last().unwrap_or(&target.root);
    Policy::open(if target.scope == Scope::Project { &target.root } else { top }, &target.places)
}

pub fn at_every_scope(project: &Target, policy: &Policy) -> [Target; 3] {
    Scope::ALL.map(|scope| with_rules(&Target { scope, ..project.clone() }, policy))
}

/// The flag that selects a scope, with a space before it.
pub fn flag(scope: Scope) -> &'static str {
    match scope {
        Scope::Project => "",
        Scope::User => " --global",
        Scope::System => " --system",
    }
}

/// Whether a folder itself holds a policy file.
pub fn has_policy(folder: &Path) -> bool {
    POLICY_FILE_NAMES.iter().any(|name| folder.join(name).symlink_metadata().is_ok())
}

/// Whether an agent has this scope.
pub fn supports(agent: &Agent, target: &Target) -> bool {
    agent.capabilities.scopes.contains(&target.scope.name())
}

/// Whether an agent is in use at the target's scope: in the project, or else on this machine.
pub fn is_detected(agent: &Agent, target: &Target) -> bool {
    let on_path = |program: &&str| !programs_named(program).is_empty();
    match target.scope {
        Scope::Project => agent.detection.in_project(&target.root),
        Scope::User => {
            agent.detection.in_home(&target.places.home)
                || agent.launch.programs.iter().any(on_path)
        }
        // The users of a machine may bring any agent.
        Scope::System => true,
    }
}

/// The agent's own settings in the project, which show more surely than an instruction or ignore
/// file that it is used there.
pub fn own_settings(agent: &Agent, target: &Target) -> Option<PathBuf> {
    let is_json =
        |path: &Path| path.extension().is_some_and(|ending| ending == "json" || ending == "jsonc");
    let mut paths = agent.detection.project.iter().map(|name| target.root.join(name));
    paths.find(|path| path.is_dir() || (is_json(path) && path.exists()))
}

/// What to do about a [`system_binary_weakness`].
pub const SYSTEM_BINARY_CURE: &str =
    "as root, copy it to /usr/local/bin and run `readignore update --system` with that copy";

/// Why the binary is unfit for a system install, if it is.
#[cfg(unix)]
pub fn system_binary_weakness(target: &Target) -> Option<&'static str> {
    use std::os::unix::fs::MetadataExt;
    let real = real_path(&target.binary);
    let mut way =
        target.binary.ancestors().chain(real.ancestors()).filter_map(|path| path.metadata().ok());
    way.find_map(|step| match (step.uid(), step.mode()) {
        _ if target.scope != Scope::System => None,
        (_, mode) if mode & 0o001 == 0 => {
            Some("other users cannot run the binary that the system's hooks call")
        }
        (0, mode) if mode & 0o002 == 0 || mode & 0o1000 != 0 => None,
        _ => Some("a user other than root can replace the binary that the system's hooks call"),
    })
}

#[cfg(not(unix))]
pub fn system_binary_weakness(_: &Target) -> Option<&'static str> {
    None
}

/// This binary, by its link on `PATH` if it has one: package managers keep that across upgrades.
fn lasting_binary(root: &Path) -> io::Result<PathBuf> {
    let binary = real_path(&env::current_exe()?);
    // But npm's link may become a Node launcher, which no hook should wait for.
    if binary.iter().any(|part| part == "node_modules") {
        return Ok(binary);
    }
    let mut links = programs_named("readignore").into_iter();
    Ok(links
        .find(|link| link.is_absolute() && !link.starts_with(root) && real_path(link) == binary)
        .unwrap_or(binary))
}
