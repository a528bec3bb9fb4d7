//! Programs that copy, move, link and compare.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::walks::patterns_from_files;
use crate::host::files::{self, Kind};
use crate::programs::access::{Access, Effect, Transfer, Way};
use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::long_lists;
use crate::programs::roles::apply_role;
use crate::programs::selection::Selection;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::role::Role;
use crate::shell::error::Result;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;
use crate::shell::{Arg, Form};

/// How sources get their new names.
pub struct Placing {
    pub way: Way,
    pub selection: Rc<Selection>,
    pub takes_folders: bool,
    /// The destination is the new name even if it is a folder.
    pub is_exact: bool,
    pub keeps_existing: bool,
    /// A source keeps its whole path below the destination.
    pub keeps_parents: bool,
    /// A source that ends in `/` stands for its contents.
    pub slash_means_contents: bool,
    /// A relative source starts from the destination's folder, as for a symbolic link.
    pub is_relative_to_destination: bool,
}

impl Placing {
    pub fn new(way: Way) -> Self {
        let selection = Rc::default();
        Self {
            way,
            selection,
            takes_folders: true,
            is_exact: false,
            keeps_existing: false,
            keeps_parents: false,
            slash_means_contents: false,
            is_relative_to_destination: false,
        }
    }

    /// The last operand is the destination, unless `folder` is.
    pub fn place(
        &self,
        context: &mut Context,
        state: &ShellState,
        operands: &[&Arg],
        folder: Option<&Arg>,
    ) {
        let mut sources = operands.to_vec();
        let Some(destination) = folder.or_else(|| sources.pop()) else { return };
        long_lists::shorten(context, state, &mut sources, |source| {
            long_lists::name_if(source, Form::Globbed)
        });
        let Some(target) = state.locate(&destination.text) else {
            return sources.iter().for_each(|source| self.send_away(context, state, source));
        };
        let goes_inside = !self.is_exact
            && (folder.is_some()
                || sources.len() > 1
                || destination.text.ends_with('/')
                || context.is_folder(&target));
        for source in sources {
            let is_contents = source.text.ends_with("/.")
                || source.text == "."
                || self.slash_means_contents && source.text.ends_with('/');
            let to = match Path::new(&source.text).file_name() {
                _ if self.keeps_parents => target.join(source.text.trim_start_matches('/')),
                Some(name) if goes_inside && !is_contents => target.join(name),
                _ => target.clone(),
            };
            let froms = match to.parent() {
                Some(folder) if self.is_relative_to_destination && source.is_known() => {
                    vec![folder.join(&source.text)]
                }
                _ => context.paths(state, source, &Effect::Read),
            };
            // A file that is there stays as it is, unless something removes it first.
            if self.keeps_existing && matches!(files::kind(&to), Ok(Some(Kind::File))) {
                if context.has_changed_tree {
                    context.touch(state, source, Effect::Read);
                }
                continue;
            }
            if froms.is_empty() && !goes_inside {
                context.touch_path(to.clone(), Effect::Write(None));
            }
            for from in froms {
                self.transfer(context, state, from, to.clone());
            }
        }
    }

    fn transfer(&self, context: &mut Context, state: &ShellState, from: PathBuf, to: PathBuf) {
        if context.is_folder(&from) {
            if !self.takes_folders {
                return;
            }
            context.make_folder(&to);
        } else if let Some(text) = context.made_file(state, &from.to_string_lossy()) {
            context.made.insert(crate::host::paths::normalize(&to), Some(text));
        }
        context.note(Access::Transfer(Transfer {
            from,
            to,
            way: self.way,
            selection: self.selection.clone(),
        }));
    }

    /// The destination is somewhere that no rule can be said to protect.
    fn send_away(&self, context: &mut Context, state: &ShellState, source: &Arg) {
        for path in context.paths(state, source, &Effect::Read) {
            context.note(Access::Tree(path.clone(), self.selection.clone()));
            if self.way == Way::Move {
                context.touch_path(path, Effect::RemoveTree);
            }
        }
    }
}

fn place_operands(context: &mut Context, call: &Call, placing: Placing) {
    let parsed = &call.parsed;
    let never_replaces = parsed.has(Meaning::NoClobber)
        || parsed.value(Meaning::Update).is_some_and(|mode| mode.text.starts_with("none"));
    let keeps_existing = never_replaces && !parsed.has(Meaning::Force);
    let placing =
        Placing { is_exact: call.parsed.has(Meaning::NoTargetFolder), keeps_existing, ..placing };
    placing.place(
        context,
        &call.state,
        &call.parsed.operands,
        call.parsed.value(Meaning::TargetFolder),
    );
}

pub fn copy(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    if parsed.has(Meaning::MakesFolder) {
        return parsed
            .operands
            .iter()
            .try_for_each(|folder| apply_role(context, &call.state, folder, Role::MakeFolder));
    }
    let placing = Placing {
        takes_folders: parsed.has(Meaning::Recursive),
        keeps_parents: parsed.has(Meaning::KeepParents),
        selection: Rc::new(Selection { follows_links: true, ..Selection::default() }),
        ..Placing::new(if parsed.has(Meaning::Link) { Way::Link } else { Way::Copy })
    };
    place_operands(context, call, placing);
    Ok(())
}

pub fn rename(context: &mut Context, call: &Call) -> Result<()> {
    place_operands(context, call, Placing::new(Way::Move));
    Ok(())
}

/// The new names depend on a pattern, so the files are taken to go anywhere.
pub fn rename_by_pattern(context: &mut Context, call: &Call) -> Result<()> {
    let exists = |operand: &&&Arg| {
        call.state.locate(&operand.text).is_some_and(|path| files::exists(&path).unwrap_or(true))
    };
    call.parsed
        .operands
        .iter()
        .skip(1)
        .filter(exists)
        .for_each(|file| Placing::new(Way::Move).send_away(context, &call.state, file));
    Ok(())
}

pub fn link(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    let placing = Placing {
        is_relative_to_destination: parsed.has(Meaning::Symbolic) && !parsed.has(Meaning::Relative),
        ..Placing::new(Way::Link)
    };
    match parsed.operands[..] {
        [only] if !parsed.has(Meaning::TargetFolder) => {
            placing.place(context, &call.state, &[only], Some(&only.part(".")))
        }
        _ => place_operands(context, call, placing),
    }
    Ok(())
}

fn is_remote(operand: &Arg) -> bool {
    operand.text == "-"
        || operand
            .text
            .split_once(':')
            .is_some_and(|(host, _)| host.len() > 1 && !host.contains('/'))
}

fn copy_to_or_from_remote(
    context: &mut Context,
    state: &ShellState,
    placing: &Placing,
    sources: &[&Arg],
    destination: &Arg,
) {
    for source in sources {
        match (is_remote(source), is_remote(destination)) {
            (false, true) => placing.send_away(context, state, source),
            (false, false) => placing.place(context, state, &[source, destination], None),
            (true, false) => {
                let Some(mut to) = state.locate(&destination.text) else { continue };
                if context.is_folder(&to) {
                    to.push(last_name(source));
                }
                context.touch_path(to, Effect::Write(None));
            }
            (true, true) => {}
        }
    }
}

/// Empty where it ends in a slash.
fn last_name(operand: &Arg) -> &str {
    operand.text.rfind(['/', ':']).map_or(&operand.text, |at| &operand.text[at + 1..])
}

fn less_excluded(context: &Context, call: &Call) -> Result<Rc<Selection>> {
    let mut selection = Selection { follows_links: true, ..Selection::default() };
    let listed =
        patterns_from_files(context, &call.state, call.parsed.values(Meaning::ExcludeFrom))?;
    // An include may win over any exclude.
    if !call.parsed.has(Meaning::OtherFilter) && !listed.iter().any(|line| line.starts_with("+ ")) {
        selection.skipped_paths = [call.parsed.texts(Meaning::Exclude), listed].concat();
    }
    Ok(Rc::new(selection))
}

pub fn remote_copy(context: &mut Context, call: &Call) -> Result<()> {
    let Some((destination, sources)) = call.parsed.operands.split_last() else { return Ok(()) };
    let placing = Placing { selection: less_excluded(context, call)?, ..Placing::new(Way::Copy) };
    copy_to_or_from_remote(context, &call.state, &placing, sources, destination);
    Ok(())
}

pub fn rsync(context: &mut Context, call: &Call) -> Result<()> {
    let (parsed, state) = (&call.parsed, &call.state);
    let [sources @ .., destination] = &parsed.operands[..] else { return Ok(()) };
    let Some(first) = sources.first() else { return Ok(()) };
    if parsed.has(Meaning::DryRun) {
        return Ok(());
    }
    let placing = Placing {
        selection: less_excluded(context, call)?,
        slash_means_contents: true,
        keeps_parents: parsed.has(Meaning::KeepParents),
        ..Placing::new(if parsed.has(Meaning::RemovesSources) { Way::Move } else { Way::Copy })
    };
    if let Some(list) = parsed.value(Meaning::FileList) {
        let names = context.file_stream(state, &list.text).text(context)?;
        let mut names: Vec<_> = names.split_terminator(['\n', '\0']).collect();
        long_lists::shorten(context, &state.in_folder(&first.text), &mut names, |name| Some(name));
        for name in names {
            let below = |folder: &Arg| Arg::new(format!("{}/{name}", folder.text), Form::Listed);
            copy_to_or_from_remote(context, state, &placing, &[&below(first)], &below(destination));
        }
        return Ok(());
    }
    copy_to_or_from_remote(context, state, &placing, sources, destination);
    if parsed.has(Meaning::RemovesExtra) && !is_remote(destination) {
        let mirror = destination.part(&format!("{}/{}", destination.text, last_name(first)));
        apply_role(context, state, &mirror, Role::RemoveTree)?;
    }
    Ok(())
}

pub fn dd(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    call.args.iter().try_for_each(|arg| match arg.text.split_once('=') {
        Some(("if", file)) => apply_role(context, &call.state, &arg.part(file), Role::Read),
        Some(("of", file)) => apply_role(context, &call.state, &arg.part(file), Role::Write),
        _ => Ok(()),
    })
}

/// `diff` on folders prints their files.
pub fn compare(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let parsed = &call.parsed;
    let operands = parsed.values(Meaning::Root).chain(parsed.operands.iter().copied());
    let paths: Vec<_> = operands.filter_map(|operand| call.state.locate(&operand.text)).collect();
    let Some((first, others)) = paths.split_first() else { return Ok(()) };
    let listed = patterns_from_files(context, &call.state, parsed.values(Meaning::ExcludeFrom))?;
    let mut patterns = [parsed.texts(Meaning::Exclude), listed].concat();
    // diff matches them against names, and never against paths.
    patterns.retain(|pattern| !pattern.contains('/'));
    let selection = Rc::new(Selection {
        deepest: if parsed.has(Meaning::Recursive) { None } else { Some(1) },
        skipped_paths: patterns,
        follows_links: true,
        ..Selection::default()
    });
    for (one, other) in others.iter().flat_map(|other| [(first, other), (other, first)]) {
        match (context.is_folder(one), other.file_name()) {
            (true, Some(name)) if !context.is_folder(other) => {
                context.touch_path(one.join(name), Effect::Read)
            }
            (true, _) if !parsed.has(Meaning::NamesOnly) => {
                context.note(Access::Tree(one.clone(), selection.clone()))
            }
            _ => {}
        }
    }
    Ok(())
}
