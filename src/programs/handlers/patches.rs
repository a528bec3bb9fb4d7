//! The files that a unified diff changes.

use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::roles::apply_role;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::role::Role;
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::Result;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;

pub fn patch(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    if let [file, diffs @ ..] = &parsed.operands[..] {
        let only_reads = parsed.has_any(&[Meaning::DryRun, Meaning::Output]);
        apply_role(context, &call.state, file, if only_reads { Role::Read } else { Role::Write })?;
        return diffs
            .iter()
            .try_for_each(|diff| apply_role(context, &call.state, diff, Role::Read));
    }
    if parsed.has(Meaning::DryRun) {
        return Ok(());
    }
    let diff = parsed.value(Meaning::Input).map_or_else(
        || context.input_stream(),
        |file| context.file_stream(&call.state, &file.text),
    );
    apply_diff(context, &call.state, &diff, parsed.number(Meaning::Strip))
}

/// `stripped` leading folders are cut off each name. With `None`, any number may be.
pub fn apply_diff(
    context: &mut Context,
    state: &ShellState,
    diff: &Stream,
    stripped: Option<usize>,
) -> Result<()> {
    let text = diff.text(context)?;
    let mut previous = "";
    for line in text.lines() {
        let name = |header: &'_ str| {
            header.split('\t').next().unwrap_or(header).trim().trim_matches('"').to_owned()
        };
        let change = match (previous.strip_prefix("--- "), line.strip_prefix("+++ ")) {
            (Some(old), Some(new)) if name(new) == "/dev/null" => {
                Some((name(old), Role::Remove, stripped))
            }
            (Some(_), Some(new)) => Some((name(new), Role::Write, stripped)),
            _ => [
                ("rename from ", Role::Convert),
                ("copy from ", Role::Read),
                ("rename to ", Role::Write),
                ("copy to ", Role::Write),
            ]
            .into_iter()
            .find_map(|(header, role)| Some((name(line.strip_prefix(header)?), role, Some(0)))),
        };
        if let Some((path, role, stripped)) = change {
            for (count, tail) in [path.as_str()]
                .into_iter()
                .chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
                .enumerate()
            {
                if stripped.is_none_or(|stripped| stripped == count) {
                    apply_role(context, state, &Arg::new(tail, Form::Listed), role)?;
                }
            }
        }
        previous = line;
    }
    Ok(())
}
