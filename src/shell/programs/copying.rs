//! Programs that copy, move, link and compare.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Call, Role, apply_role};
use crate::shell::access::{Access, Effect, Transfer, Way};
use crate::shell::arguments::Arg;
use crate::shell::error::Result;
use crate::shell::evaluate::{Evaluator, World};
use crate::shell::selection::Selection;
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
        evaluator: &mut Evaluator,
        world: &World,
        operands: &[&Arg],
        folder: Option<&Arg>,
    ) {
        let Some((destination, sources)) = folder
            .map(|folder| (folder, operands))
            .or_else(|| operands.split_last().map(|(last, rest)| (*last, rest)))
        else {
            return;
        };
        let Some(target) = world.locate(&destination.text) else {
            return sources.iter().for_each(|source| self.send_away(evaluator, world, source));
        };
        let goes_inside = !self.is_exact
            && (folder.is_some()
                || sources.len() > 1
                || destination.text.ends_with('/')
                || evaluator.is_folder(&target));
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
                || evaluator.paths(world, source),
                |folder| vec![folder.join(&source.text)],
            );
            if froms.is_empty() && !goes_inside {
                evaluator.touch_path(to.clone(), Effect::Write(None));
            }
            for from in froms {
                self.transfer(evaluator, world, from, to.clone());
            }
        }
    }

    fn transfer(&self, evaluator: &mut Evaluator, world: &World, from: PathBuf, to: PathBuf) {
        if evaluator.is_folder(&from) {
            if !self.takes_folders {
                return;
            }
            evaluator.make_folder(&to);
        } else if let Some(text) = evaluator.made_file(world, &from.to_string_lossy()) {
            evaluator.made.insert(crate::host::paths::normalize(&to), Some(text));
        }
        evaluator.note(Access::Transfer(Transfer {
            from,
            to,
            way: self.way,
            selection: self.selection.clone(),
        }));
    }

    /// The destination is somewhere that no rule can be said to cover.
    fn send_away(&self, evaluator: &mut Evaluator, world: &World, source: &Arg) {
        for path in evaluator.paths(world, source) {
            evaluator.note(Access::Tree(path.clone(), self.selection.clone()));
            if self.way == Way::Move {
                evaluator.touch_path(path, Effect::RemoveTree);
            }
        }
    }
}

fn place_operands(evaluator: &mut Evaluator, call: &Call, placing: Placing) {
    let placing = Placing { is_exact: call.parsed.has("-T --no-target-directory"), ..placing };
    placing.place(
        evaluator,
        &call.world,
        &call.parsed.operands,
        call.parsed.value("-t --target-directory"),
    );
}

pub fn copy(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    if call.name == "install" && parsed.has("-d --directory") {
        return parsed
            .operands
            .iter()
            .try_for_each(|folder| apply_role(evaluator, &call.world, folder, Role::MakeFolder));
    }
    // With -n, a file that is there stays as it is.
    if let [source, destination] = parsed.operands[..]
        && parsed.has("-n --no-clobber")
        && call.world.locate(&destination.text).is_some_and(|path| path.is_file())
    {
        return apply_role(evaluator, &call.world, source, Role::Read);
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
    place_operands(evaluator, call, placing);
    Ok(())
}

pub fn rename(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    place_operands(evaluator, call, Placing::new(Way::Move));
    Ok(())
}

/// The new names depend on a pattern, so the files are taken to go anywhere.
pub fn rename_by_pattern(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    let exists =
        |operand: &&&Arg| call.world.locate(&operand.text).is_some_and(|path| path.exists());
    call.parsed
        .operands
        .iter()
        .skip(1)
        .filter(exists)
        .for_each(|file| Placing::new(Way::Move).send_away(evaluator, &call.world, file));
    Ok(())
}

pub fn link(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    let placing = Placing {
        is_relative_to_destination: parsed.has("-s --symbolic") && !parsed.has("-r --relative"),
        ..Placing::new(Way::Link)
    };
    match parsed.operands[..] {
        [only] if !parsed.has("-t --target-directory") => {
            placing.place(evaluator, &call.world, &[only], Some(&only.part(".")))
        }
        _ => place_operands(evaluator, call, placing),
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

fn copy_to_or_from_remote(evaluator: &mut Evaluator, call: &Call, placing: &Placing) {
    let Some((destination, sources)) = call.parsed.operands.split_last() else { return };
    for source in sources {
        match (is_remote(source), is_remote(destination)) {
            (false, true) => placing.send_away(evaluator, &call.world, source),
            (false, false) => placing.place(evaluator, &call.world, &[source, destination], None),
            (true, false) => {
                let name = source.text.rsplit(['/', ':']).next().unwrap_or_default();
                let to = call
                    .world
                    .locate(&destination.text)
                    .map(|path| if evaluator.is_folder(&path) { path.join(name) } else { path });
                to.into_iter().for_each(|to| evaluator.touch_path(to, Effect::Write(None)));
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

pub fn remote_copy(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    copy_to_or_from_remote(
        evaluator,
        call,
        &Placing { selection: less_excluded(call), ..Placing::new(Way::Copy) },
    );
    Ok(())
}

pub fn rsync(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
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
    copy_to_or_from_remote(evaluator, call, &placing);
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
            evaluator,
            &call.world,
            &destination.part(&format!("{}/{name}", destination.text)),
            Role::RemoveTree,
        )?;
    }
    Ok(())
}

pub fn dd(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    evaluator.print(Stream::unknown());
    call.args.iter().try_for_each(|arg| match arg.text.split_once('=') {
        Some(("if", file)) => apply_role(evaluator, &call.world, &arg.part(file), Role::Read),
        Some(("of", file)) => apply_role(evaluator, &call.world, &arg.part(file), Role::Write),
        _ => Ok(()),
    })
}

/// `diff` on folders prints their files.
pub fn compare(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    evaluator.print(Stream::unknown());
    let parsed = &call.parsed;
    let [Some(left), Some(right)] =
        [0, 1].map(|at| call.world.locate(&parsed.operands.get(at)?.text))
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
        match (evaluator.is_folder(one), other.file_name()) {
            (true, Some(name)) if other.is_file() => {
                evaluator.touch_path(one.join(name), Effect::Read)
            }
            (true, _) if !parsed.has("-q --brief") => {
                evaluator.note(Access::Tree(one.clone(), selection.clone()))
            }
            _ => {}
        }
    }
    Ok(())
}
