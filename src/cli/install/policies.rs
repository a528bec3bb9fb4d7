//! Drafts a policy from the files at hand, and tells what it will list.

use std::io::{self, Write};

use super::findings::some_of;
use super::report::short;
use crate::agents::plan::{Scope, Target};
use crate::cli::output::Progress;
use crate::install::contents::{Holdings, Placement};
use crate::install::starters::Draft;
use crate::install::target;
use crate::policy::{self, Section};

pub const USER_POLICY_NOTE: &str =
    "Your user policy protects SSH keys, cloud credentials and the agents' own keys.";

const NAMES_SHOWN: usize = 8;

pub fn draft(place: &Target) -> anyhow::Result<Draft> {
    Ok(Draft::of(place, &contents(place)?)?)
}

pub fn contents(place: &Target) -> Result<Holdings, policy::Error> {
    let (policy, mut progress) =
        (target::open_policy(place)?.without_starter(), Progress::new("reading"));
    Ok(match place.scope {
        Scope::Project => Holdings::of_project(&policy, &place.root, &mut || progress.tick()),
        Scope::User | Scope::System => Holdings::of_home(&policy),
    })
}

pub fn print_advice(out: &mut impl Write, draft: &Draft, place: &Target) -> io::Result<()> {
    if let Some(obstacle) = draft.obstacle {
        writeln!(out, "{} {obstacle}, so nothing is added to it.", short(&draft.path, place))?;
    }
    if draft.is_migrated || !draft.advised.is_empty() {
        writeln!(out, "In {}:", short(&draft.path, place))?;
    }
    if draft.is_migrated {
        writeln!(out, "  the older starter's lines move to [use] and [mask]; your own stay")?;
    }
    for (advice, label) in [
        (Placement::List(Section::Read), "[read], as private keys"),
        (Placement::List(Section::Use), "[use], for their secrets"),
        (Placement::List(Section::Mask), "[mask], for their secrets"),
        (Placement::Open, "readable, as committed settings or test keys"),
    ] {
        let files = draft.advised.iter().filter(|(_, given)| *given == advice);
        let names: Vec<_> = files.map(|(name, _)| name.clone()).collect();
        if !names.is_empty() {
            writeln!(out, "  {label}: {}", some_of(&names, NAMES_SHOWN))?;
        }
    }
    Ok(())
}
