//! Programs that pack and unpack files.

use std::rc::Rc;

use super::walks::patterns_from_files;
use crate::programs::access::{Access, Effect};
use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::long_lists;
use crate::programs::roles::apply_role;
use crate::programs::selection::Selection;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::option::Arity;
use crate::programs::spec::parse::{Parsed, parse};
use crate::programs::spec::role::Role;
use crate::shell::error::Result;
use crate::shell::stream::Stream;
use crate::shell::{Arg, Form, ShellState, glob};

/// Puts a file or a folder into an archive.
fn pack(
    context: &mut Context,
    state: &ShellState,
    parsed: &Parsed,
    member: &Arg,
    selection: &Rc<Selection>,
) -> Result<()> {
    if selection.skipped_paths.iter().any(|pattern| glob::matches(pattern, &member.text, false)) {
        return Ok(());
    }
    for path in context.paths(state, member, &Effect::Read) {
        context.note(Access::Tree(path, selection.clone()));
    }
    if parsed.has(Meaning::RemovesSources) {
        apply_role(context, state, member, Role::RemoveTree)?;
    }
    Ok(())
}

pub fn tar(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let args = with_dashes(call);
    let parsed = parse(call.spec(), &args, call.flavor);
    let packs = parsed.has(Meaning::Packs);
    for archive in parsed.values(Meaning::Archive) {
        apply_role(context, &call.state, archive, if packs { Role::Write } else { Role::Read })?;
    }
    for patterns in parsed.values(Meaning::ExcludeFrom) {
        apply_role(context, &call.state, patterns, Role::Read)?;
    }
    // Each -C and each exclusion holds for the members that follow it.
    let mut state = call.state.clone();
    let mut skipped_paths = Vec::new();
    let (mut flags, mut operands) =
        (parsed.flags.iter().peekable(), parsed.operands.iter().peekable());
    for (position, arg) in args.iter().enumerate() {
        let mut members = Vec::new();
        while let Some(flag) = flags.next_if(|flag| flag.position == position) {
            match (flag.meaning(), &flag.value) {
                (Some(Meaning::ChangeFolder), Some(folder)) => {
                    state = state.in_folder(&folder.text)
                }
                (Some(Meaning::Root), Some(member)) => members.push(member.clone()),
                (Some(Meaning::FileList), Some(list)) => {
                    apply_role(context, &call.state, list, Role::Read)?;
                    members.extend(listed(
                        &context.file_stream(&call.state, &list.text).text(context)?,
                    ));
                }
                (Some(Meaning::Exclude), Some(pattern)) => skipped_paths.push(pattern.text.clone()),
                (Some(Meaning::ExcludeVcs), _) => skipped_paths.push(".git".to_owned()),
                (Some(Meaning::ExcludeFrom), Some(file)) => {
                    skipped_paths.extend(patterns_from_files(context, &call.state, [file])?);
                }
                _ => {}
            }
        }
        if operands.next_if(|operand| std::ptr::eq(**operand, arg)).is_some() {
            members.push(arg.clone());
        }
        long_lists::shorten(context, &state, &mut members, |member| Some(&member.text));
        for member in &members {
            if packs {
                let selection = tar_selection(&parsed, &skipped_paths, &member.text);
                pack(context, &state, &parsed, member, &Rc::new(selection))?;
            } else if parsed.has(Meaning::ToOutput) {
                apply_role(context, &state, member, Role::Read)?;
            } else if !parsed.has(Meaning::NamesOnly) {
                apply_role(context, &state, member, Role::Write)?;
            }
        }
    }
    Ok(())
}

/// Tar matches a pattern against each name as the archive has it, which starts with the member as
/// it is typed and never ends in a slash.
fn tar_selection(parsed: &Parsed, patterns: &[String], member: &str) -> Selection {
    let mut selection =
        Selection { follows_links: parsed.has(Meaning::FollowLinks), ..Selection::default() };
    if parsed.has(Meaning::OtherFilter) {
        return selection;
    }
    for pattern in patterns.iter().filter(|pattern| !pattern.ends_with('/')) {
        if let Some(inside) = pattern.strip_prefix(member.trim_end_matches('/'))
            && inside.starts_with('/')
        {
            selection.skipped_paths.push(inside.to_owned());
        } else if !pattern.starts_with("./") && !pattern.starts_with('/') || pattern == member {
            selection.skipped_paths.push(pattern.clone());
        }
    }
    selection
}

/// `tar cfC a b` means `tar -c -f a -C b`.
fn with_dashes(call: &Call) -> Vec<Arg> {
    let mut rest = call.args;
    let mut spelled = Vec::new();
    if rest.first().is_some_and(|first| !first.text.starts_with('-'))
        && let Some(letters) = rest.split_off_first()
    {
        for letter in letters.text.chars() {
            let name = format!("-{letter}");
            spelled.push(letters.part(&name));
            if call
                .spec()
                .option(&name, call.flavor)
                .is_some_and(|option| option.arity == Arity::One)
            {
                spelled.extend(rest.split_off_first().cloned());
            }
        }
    }
    spelled.extend_from_slice(rest);
    spelled
}

fn listed(names: &str) -> Vec<Arg> {
    names.split_terminator(['\n', '\0']).map(|name| Arg::new(name, Form::Listed)).collect()
}

pub fn zip(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    let Some((archive, members)) = parsed.operands.split_first() else { return Ok(()) };
    apply_role(context, &call.state, archive, Role::Write)?;
    if parsed.has(Meaning::Delete) {
        return Ok(());
    }
    let selection = Rc::new(Selection {
        skipped_paths: parsed.texts(Meaning::Exclude),
        deepest: if parsed.has(Meaning::Recursive) { None } else { Some(0) },
        follows_links: true,
        ..Selection::default()
    });
    for member in members {
        pack(context, &call.state, parsed, member, &selection)?;
    }
    read_listed(context, call)
}

/// The archive lies in the working folder, and its members go where `-d` says.
pub fn unzip(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let Some((_archive, members)) = call.parsed.operands.split_first() else { return Ok(()) };
    let folder = call.parsed.value(Meaning::ChangeFolder).map_or("", |folder| &folder.text);
    let state = call.state.in_folder(folder);
    let role = if call.parsed.has(Meaning::ToOutput) {
        Role::Read
    } else if call.parsed.has(Meaning::NamesOnly) {
        Role::Text
    } else {
        Role::Write
    };
    members.iter().try_for_each(|member| apply_role(context, &state, member, role))
}

pub fn cpio(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    read_listed(context, call)
}

fn read_listed(context: &mut Context, call: &Call) -> Result<()> {
    if !call.parsed.has(Meaning::ListOnInput) {
        return Ok(());
    }
    let mut files = listed(&context.input_text()?);
    long_lists::shorten(context, &call.state, &mut files, |file| Some(&file.text));
    files.iter().try_for_each(|file| apply_role(context, &call.state, file, Role::Read))
}
