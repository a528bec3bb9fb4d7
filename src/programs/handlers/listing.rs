//! Programs that print file names, which may flow on into a program that opens them.

use std::path::Path;

use super::regex::{self, Syntax};
use super::runners;
use super::walks::{StartingPoint, lines, selected, starting_points};
use crate::host::files::{self, Kind};
use crate::policy::Policy;
use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::long_lists;
use crate::programs::name_listing::{Lister, NameListing};
use crate::programs::selection::Selection;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::option::Flavor;
use crate::shell::error::Result;
use crate::shell::stream::Stream;
use crate::shell::{Arg, Form, glob, marks};

pub fn ls(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    let lists_itself = parsed.has(Meaning::FolderItself);
    // BSD's ls cannot leave names out.
    if parsed.has(Meaning::Recursive) && !lists_itself && Flavor::POSSIBLE == [Flavor::Gnu] {
        note_listing(context, call, Lister::Ls);
    }
    if !context.is_captured() {
        return Ok(());
    }
    let points = starting_points(&call.state, parsed.operands.iter().copied());
    let (shows_dots, marks_folders) =
        (parsed.has(Meaning::Hidden), parsed.has(Meaning::MarkFolders));
    context.print_later(move |_| {
        let mut names = Vec::new();
        for StartingPoint { typed, path } in &points {
            match path {
                Some(folder) if !lists_itself && files::is_folder(folder).unwrap_or(true) => {
                    let inside = names_in(folder, marks_folders).into_iter();
                    names.extend(inside.filter(|name| shows_dots || !name.starts_with('.')));
                }
                _ => names.push(typed.clone()),
            }
        }
        names.sort();
        Ok(lines(names, false))
    });
    Ok(())
}

fn names_in(folder: &Path, marks_folders: bool) -> Vec<String> {
    let Ok(entries) = files::list(folder) else { return vec![marks::unknown()] };
    let name = |entry: files::Listed| {
        let slash = if marks_folders && entry.kind == Kind::Folder { "/" } else { "" };
        format!("{}{slash}", entry.name.to_string_lossy())
    };
    entries.into_iter().map(name).collect()
}

pub fn tree(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    if call.parsed.changed_role().is_none() && call.output_file().is_none() {
        note_listing(context, call, Lister::Tree);
    }
    Ok(())
}

fn note_listing(context: &mut Context, call: &Call, lister: Lister) {
    let parsed = &call.parsed;
    let may_go_last = call.state.value("POSIXLY_CORRECT").is_none();
    if let Some(after) = parsed.end_of_options(call.program, call.args, may_go_last)
        && let Some(listing) = NameListing::new(lister, &call.state, &parsed.operands, after)
    {
        let deepest = parsed.number(Meaning::MaxDepth);
        context.note_listing(NameListing {
            deepest,
            skips_hidden: !parsed.has(Meaning::Hidden),
            ..listing
        });
    }
}

pub fn fd(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    let find = fd_search(call);
    if !parsed.has(Meaning::Execute) {
        let ends_in_nul = parsed.has(Meaning::NullOutput);
        context.print_later(move |policy| Ok(lines(find(policy)?, ends_in_nul)));
        return Ok(());
    }
    let given = parsed.rest.iter().take_while(|arg| arg.text != ";");
    let mut command: Vec<_> = given.cloned().collect();
    if !command.iter().any(|arg| arg.text.contains("{}")) {
        command.push(Arg::new("{}", Form::Literal));
    }
    let mut found = find(context.policy)?;
    long_lists::shorten(context, &call.state, &mut found, |path| Some(path));
    runners::run_on_each(context, &call.state, &command, "{}", &found)
}

fn fd_search(call: &Call) -> impl Fn(&Policy) -> Result<Vec<String>> + use<> {
    let parsed = &call.parsed;
    let mut selection = Selection {
        skips_hidden: !parsed.has_any(&[Meaning::Hidden, Meaning::Unrestricted]),
        follows_links: parsed.has(Meaning::FollowLinks),
        skipped_paths: parsed.texts(Meaning::Exclude),
        deepest: parsed.number(Meaning::MaxDepth),
        ..Selection::of_ripgrep()
    };
    if parsed.has_any(&[Meaning::NoIgnore, Meaning::Unrestricted]) {
        selection.ignore_files.clear();
    }
    let ending =
        |extension: &Arg| format!(".{}", extension.text.trim_start_matches('.').to_lowercase());
    let endings: Vec<_> = parsed.values(Meaning::Extension).map(ending).collect();
    let types = parsed.texts(Meaning::FileType);
    let pattern = match parsed.operands.first() {
        Some(pattern) if pattern.is_known() && !parsed.has(Meaning::FullPath) => {
            Some(pattern.text.clone())
        }
        _ => None,
    };
    let syntax = if parsed.has(Meaning::Fixed) { Syntax::Fixed } else { Syntax::Extended };
    let is_glob = parsed.has(Meaning::Glob);
    let roots = parsed.operands.iter().skip(1).copied().chain(parsed.values(Meaning::Root));
    let points = starting_points(&call.state, roots);
    move |policy| {
        let regex = pattern
            .as_ref()
            .and_then(|pattern| regex::compile(&regex::translate(pattern, syntax), true));
        selected(policy, &points, &selection, &|entry| {
            let name = entry.name().to_string_lossy();
            let is_of_type = |kind: &String| match kind.as_bytes().first() {
                Some(b'd') => entry.kind == Kind::Folder,
                Some(b'f') => entry.kind != Kind::Folder,
                _ => true,
            };
            let matches = match &pattern {
                Some(pattern) if is_glob => glob::matches(pattern, &name, true),
                _ => regex.as_ref().is_none_or(|regex| regex.is_match(&name)),
            };
            matches
                && (types.is_empty() || types.iter().any(is_of_type))
                && (endings.is_empty()
                    || endings.iter().any(|end| name.to_lowercase().ends_with(end)))
        })
    }
}
