//! Programs that copy, move, link and compare.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::access::{Access, Effect, Transfer, Way};
use super::call::Call;
use super::context::Context;
use super::roles::{Role, apply_role};
use super::selection::Selection;
use crate::shell::arguments::Arg;
use crate::shell::error::Result;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;

/// How sources get their new names.
pub struct Placing {
    pub way: Way,
    pub selection: Rc<Selection>,
    pub takes_folders: bool,
    /// The destination is the new name even if it is a folder.
    pub is_exact: bool,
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
        let Some((destination, sources)) = folder
            .map(|folder| (folder, operands))
            .or_else(|| operands.split_last().map(|(last, rest)| (*last, rest)))
        else {
            return;
        };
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
            let beside_link =
                to.parent().filter(|_| self.is_relative_to_destination && source.is_known());
            let froms = beside_link.map_or_else(
                || context.paths(state, source, &Effect::Read),
                |folder| vec![folder.join(&source.text)],
            );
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

    /// The destination is somewhere that no rule can be said to cover.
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
    let placing = Placing { is_exact: call.parsed.has("-T --no-target-directory"), ..placing };
    placing.place(
        context,
        &call.state,
        &call.parsed.operands,
        call.parsed.value("-t --target-directory"),
    );
}

pub fn copy(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    if call.name == "install" && parsed.has("-d --directory") {
        return parsed
            .operands
            .iter()
            .try_for_each(|folder| apply_role(context, &call.state, folder, Role::MakeFolder));
    }
    // With -n, a file that is there stays as it is.
    if let [source, destination] = parsed.operands[..]
        && parsed.has("-n --no-clobber")
        && call.state.locate(&destination.text).is_some_and(|path| path.is_file())
    {
        return apply_role(context, &call.state, source, Role::Read);
    }
    let placing = Placing {
        takes_folders: call.name == "ditto"
            || parsed.has_abbreviated("-r -R -a --recursive --archive"),
        keeps_parents: parsed.has("--parents"),
        selection: Rc::new(Selection { follows_links: true, ..Selection::default() }),
        ..Placing::new(if parsed.has("-l -s --link --symbolic-link") && call.name != "install" {
            Way::Link
        } else {
            Way::Copy
        })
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
    let exists =
        |operand: &&&Arg| call.state.locate(&operand.text).is_some_and(|path| path.exists());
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
        is_relative_to_destination: parsed.has("-s --symbolic") && !parsed.has("-r --relative"),
        ..Placing::new(Way::Link)
    };
    match parsed.operands[..] {
        [only] if !parsed.has("-t --target-directory") => {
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

fn copy_to_or_from_remote(context: &mut Context, call: &Call, placing: &Placing) {
    let Some((destination, sources)) = call.parsed.operands.split_last() else { return };
    for source in sources {
        match (is_remote(source), is_remote(destination)) {
            (false, true) => placing.send_away(context, &call.state, source),
            (false, false) => placing.place(context, &call.state, &[source, destination], None),
            (true, false) => {
                let name = source.text.rsplit(['/', ':']).next().unwrap_or_default();
                let to = call
                    .state
                    .locate(&destination.text)
                    .map(|path| if context.is_folder(&path) { path.join(name) } else { path });
                to.into_iter().for_each(|to| context.touch_path(to, Effect::Write(None)));
            }
            (true, true) => {}
        }
    }
}

fn less_excluded(call: &Call) -> Rc<Selection> {
    // An include may win over any exclude.
    let excludes =
        call.parsed.values("--exclude").filter(|_| !call.parsed.has("--include -f --filter"));
    Rc::new(Selection {
        skipped_paths: excludes.map(|pattern| pattern.text.clone()).collect(),
        follows_links: true,
        ..Selection::default()
    })
}

pub fn remote_copy(context: &mut Context, call: &Call) -> Result<()> {
    copy_to_or_from_remote(
        context,
        call,
        &Placing { selection: less_excluded(call), ..Placing::new(Way::Copy) },
    );
    Ok(())
}

pub fn rsync(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    if parsed.has("-n --dry-run --list-only --files-from") {
        return Ok(());
    }
    let placing = Placing {
        selection: less_excluded(call),
        slash_means_contents: true,
        keeps_parents: parsed.has("-R --relative"),
        ..Placing::new(if parsed.has("--remove-source-files") { Way::Move } else { Way::Copy })
    };
    copy_to_or_from_remote(context, call, &placing);
    if let [source, .., destination] = parsed.operands[..]
        && parsed.flags.iter().any(|flag| flag.name.starts_with("--del"))
        && !is_remote(destination)
    {
        let name = if source.text.ends_with('/') {
            ""
        } else {
            source.text.rsplit(['/', ':']).next().unwrap_or_default()
        };
        apply_role(
            context,
            &call.state,
            &destination.part(&format!("{}/{name}", destination.text)),
            Role::RemoveTree,
        )?;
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
    let [Some(left), Some(right)] =
        [0, 1].map(|at| call.state.locate(&parsed.operands.get(at)?.text))
    else {
        return Ok(());
    };
    let selection = Selection {
        deepest: (!parsed.has_abbreviated("-r --recursive")).then_some(1),
        skipped_paths: parsed.values("-x --exclude").map(|pattern| pattern.text.clone()).collect(),
        follows_links: true,
        ..Selection::default()
    };
    let selection = Rc::new(selection);
    for (one, other) in [(&left, &right), (&right, &left)] {
        match (context.is_folder(one), other.file_name()) {
            (true, Some(name)) if other.is_file() => {
                context.touch_path(one.join(name), Effect::Read)
            }
            (true, _) if !parsed.has("-q --brief") => {
                context.note(Access::Tree(one.clone(), selection.clone()))
            }
            _ => {}
        }
    }
    Ok(())
}
