//! Programs that print file names, which may flow on into a program that opens them.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::call::Call;
use super::context::Context;
use super::regex::{self, Syntax};
use super::runners;
use super::selection::Selection;
use crate::policy::{Entry, Kind, Policy, Step};
use crate::shell::arguments::{Arg, Form, Grammar};
use crate::shell::error::{Error, MOST_WORDS, Result};
use crate::shell::state::ShellState;
use crate::shell::{glob, marks};

/// A starting point as typed, and where it leads if that is known.
pub type Root = (String, Option<PathBuf>);

/// An empty text stands for the working folder where no operand is given.
pub fn roots<'a>(state: &ShellState, operands: impl IntoIterator<Item = &'a Arg>) -> Vec<Root> {
    let roots: Vec<_> =
        operands.into_iter().map(|root| (root.text.clone(), state.locate(&root.text))).collect();
    if roots.is_empty() { vec![(String::new(), state.locate("."))] } else { roots }
}

/// A path below `root` as a program that was given `typed` prints it.
pub fn spelled(typed: &str, root: &Path, path: &Path) -> String {
    let slash = if typed.is_empty() || typed.ends_with('/') { "" } else { "/" };
    let inside = path.strip_prefix(root).unwrap_or(path);
    format!("{typed}{slash}{}", String::from_utf8_lossy(&crate::host::paths::slashed(inside)))
}

/// The selected paths below some roots for which `keep` holds.
pub fn selected(
    policy: &Policy,
    roots: &[Root],
    selection: &Selection,
    keep: &dyn Fn(&Entry) -> bool,
) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for (typed, root) in roots {
        let Some(root) = root
            .as_deref()
            .map(|root| policy.spellings(root, true))
            .filter(|root| root.is_folder())
        else {
            found.push(if root.is_some() { typed.clone() } else { marks::unknown() });
            continue;
        };
        let mut selector = selection.below(root.resolved());
        policy.walk(root.resolved(), &mut |entry| {
            // A link is listed, though not followed.
            if !selector.takes(
                entry.path,
                if entry.kind == Kind::Link { Kind::File } else { entry.kind },
                entry.depth,
            ) {
                return Step::Skip;
            }
            found.extend(keep(entry).then(|| spelled(typed, root.resolved(), entry.path)));
            if found.len() > MOST_WORDS { Step::Stop } else { Step::Enter }
        })?;
    }
    if found.len() > MOST_WORDS { Err(Error::TooMany("files")) } else { Ok(found) }
}

pub fn lines(names: impl IntoIterator<Item = String>, ends_in_nul: bool) -> String {
    names.into_iter().map(|name| name + if ends_in_nul { "\0" } else { "\n" }).collect()
}

pub fn ls(context: &mut Context, call: &Call) -> Result<()> {
    if !context.is_captured() {
        return Ok(());
    }
    let roots = roots(&call.state, call.parsed.operands.iter().copied());
    let (shows_dots, lists_itself) =
        (call.parsed.has("-a -A --all --almost-all"), call.parsed.has("-d --directory"));
    let marks_folders = call.parsed.has("-p -F");
    context.print_later(move |_| {
        let mut names = Vec::new();
        for (typed, path) in &roots {
            match path.as_ref().map(fs::read_dir) {
                Some(Ok(entries)) if !lists_itself => {
                    let name = |entry: fs::DirEntry| {
                        let slash = if marks_folders && entry.path().is_dir() { "/" } else { "" };
                        format!("{}{slash}", entry.file_name().to_string_lossy())
                    };
                    names.extend(
                        entries
                            .flatten()
                            .map(name)
                            .filter(|name| shows_dots || !name.starts_with('.')),
                    );
                }
                _ => names.push(typed.clone()),
            }
        }
        names.sort();
        Ok(lines(names, false))
    });
    Ok(())
}

pub fn fd(context: &mut Context, call: &Call) -> Result<()> {
    let executes_at = call
        .args
        .iter()
        .position(|arg| matches!(&*arg.text, "-x" | "--exec" | "-X" | "--exec-batch"));
    let valued = [
        "-t --type -e --extension -E --exclude -d --max-depth -S --size -j --changed-within --color",
    ];
    let parsed =
        Grammar::valued(&valued).parse(&call.args[..executes_at.unwrap_or(call.args.len())]);
    let mut selection = Selection::of_ripgrep();
    selection.skips_hidden = !parsed.has("-H --hidden -u --unrestricted");
    selection
        .ignore_files
        .retain(|_| !parsed.has("-I --no-ignore --no-ignore-vcs -u --unrestricted"));
    selection.skipped_paths =
        parsed.values("-E --exclude").map(|pattern| pattern.text.clone()).collect();
    selection.deepest = parsed.value("-d --max-depth").and_then(|depth| depth.text.parse().ok());
    let endings: Vec<_> = parsed
        .values("-e --extension")
        .map(|ending| format!(".{}", ending.text.trim_start_matches('.')))
        .collect();
    let only_files = parsed.value("-t --type").map(|kind| !kind.text.starts_with('d'));
    let pattern = parsed
        .operands
        .first()
        .filter(|_| !parsed.has("-p --full-path"))
        .map(|pattern| pattern.text.clone())
        .unwrap_or_default();
    let (is_glob, ends_in_nul) = (parsed.has("-g --glob"), parsed.has("-0 --print0"));
    let roots = roots(&call.state, parsed.operands.iter().skip(1).copied());
    let find = Rc::new(move |policy: &Policy| {
        let regex = regex::compile(&regex::translate(&pattern, Syntax::Extended), true);
        selected(policy, &roots, &selection, &|entry| {
            let name = entry.name().to_string_lossy();
            only_files.is_none_or(|files| files != (entry.kind == Kind::Folder))
                && (endings.is_empty() || endings.iter().any(|ending| name.ends_with(ending)))
                && if is_glob {
                    glob::matches(&pattern, &name, true)
                } else {
                    regex.as_ref().is_none_or(|regex| regex.is_match(&name))
                }
        })
    });
    let Some(at) = executes_at else {
        context.print_later(move |policy| Ok(lines(find(policy)?, ends_in_nul)));
        return Ok(());
    };
    let mut command: Vec<_> =
        call.args[at + 1..].iter().take_while(|arg| arg.text != ";").cloned().collect();
    if !command.iter().any(|arg| arg.text.contains("{}")) {
        command.push(Arg::new("{}", Form::Literal));
    }
    runners::run_on_each(context, &call.state, &command, "{}", &find(context.policy)?)
}
