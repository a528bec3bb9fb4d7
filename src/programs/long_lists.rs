//! Shortens a long list of files to those that can change a verdict, so that work on a whole tree
//! is judged by the inventory and not file by file.

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::context::Context;
use super::notable_names::NotableNames;
use crate::host::paths::normalize;
use crate::shell::{Arg, Form, ShellState, marks};

/// A list this long is judged whole. Of a longer one, this many ordinary files stay, which stand
/// for the rest where a command copies or moves them, and as many from each protected folder.
const JUDGED_IN_FULL: usize = 500;

/// The name, if the argument is of this form or a later one.
pub fn name_if(arg: &Arg, form: Form) -> Option<&str> {
    (arg.form >= form).then_some(&arg.text)
}

/// Drops most of the items that name ordinary files. One for which `name_of` gives `None` stays.
pub fn shorten<T>(
    context: &mut Context,
    state: &ShellState,
    items: &mut Vec<T>,
    name_of: impl Fn(&T) -> Option<&str>,
) {
    if items.len() <= 2 * JUDGED_IN_FULL {
        return;
    }
    let names = items.iter().filter_map(&name_of).filter(|name| !marks::has_marks(name));
    let Some((start, root)) = common_folder(names, state) else { return };
    let Some(notable) = notable_names(context, root) else { return };
    let mut kept: FxHashMap<Option<String>, usize> = FxHashMap::default();
    let before = items.len();
    items.retain(|item| {
        let Some(inside) = name_of(item).and_then(|name| name.strip_prefix(&start)) else {
            return true;
        };
        if notable.may_match(inside) {
            return true;
        }
        let count = kept.entry(notable.folder_around(inside).map(str::to_owned)).or_default();
        *count += 1;
        *count <= JUDGED_IN_FULL
    });
    crate::trace!("a list of {before} files is judged by {} of them", items.len());
}

/// The text that all the names start with, up to a slash, and the folder that it names.
fn common_folder<'a>(
    mut names: impl Iterator<Item = &'a str>,
    state: &ShellState,
) -> Option<(String, PathBuf)> {
    let mut start = folder_part(names.next()?);
    for name in names {
        while !name.starts_with(start) {
            start = folder_part(&start[..start.len() - 1]);
        }
    }
    let root = state.locate(if start.is_empty() { "." } else { start })?;
    // To list the whole machine would take longer than to judge each file.
    normalize(&root).parent()?;
    Some((start.to_owned(), root))
}

fn folder_part(name: &str) -> &str {
    &name[..name.rfind('/').map_or(0, |slash| slash + 1)]
}

fn notable_names(context: &mut Context, root: PathBuf) -> Option<Rc<NotableNames>> {
    let Context { policy, notable_names, .. } = context;
    let list = |root: &PathBuf| NotableNames::below(policy, root).map(Rc::new);
    notable_names.entry(root).or_insert_with_key(list).clone()
}
