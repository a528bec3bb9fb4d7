//! What a program does with one argument.

use std::path::Path;
use std::rc::Rc;

use super::access::{Access, Effect};
use super::context::Context;
use super::long_lists;
use super::spec::role::Role;
use crate::host::files::{self, Kind};
use crate::shell::error::{LONGEST_PATH, Result};
use crate::shell::state::ShellState;
use crate::shell::{Arg, Form};

/// Notes what a role does to one argument. Code and sed scripts are left to the caller.
pub fn apply_role(context: &mut Context, state: &ShellState, arg: &Arg, role: Role) -> Result<()> {
    if arg.text == "-" && role != Role::List {
        return Ok(());
    }
    let effects: &[Effect] = match role {
        Role::Text | Role::Folder | Role::EnvFile | Role::Code | Role::SedScript => &[],
        // Noise among many files is not what the agent asked to see, and a log that it has just
        // written is its own.
        Role::Show
            if arg.form < Form::Globbed
                && !context.is_consumed()
                && context.made_file(state, &arg.text).is_none() =>
        {
            &[Effect::Show]
        }
        Role::Count if arg.form >= Form::Globbed => &[],
        Role::Show | Role::Read | Role::Count => &[Effect::Read],
        Role::Write => &[Effect::Write(None)],
        Role::Create
            if state
                .locate(&arg.text)
                .is_some_and(|path| matches!(files::exists(&path), Ok(true))) =>
        {
            &[]
        }
        Role::Create => &[Effect::Write(Some("".into()))],
        Role::Remove => &[Effect::Remove],
        Role::RemoveTree => &[Effect::RemoveTree],
        Role::Shred => &[Effect::Write(None), Effect::Remove],
        Role::Disturb => &[Effect::Disturb],
        Role::Tree | Role::Convert => {
            for path in context.paths(state, arg, &Effect::Read) {
                context.note(Access::Tree(path, Rc::default()));
            }
            if role == Role::Convert { &[Effect::RemoveTree] } else { &[] }
        }
        Role::MakeFolder => {
            state.paths(arg).iter().for_each(|folder| context.make_folder(folder));
            &[]
        }
        Role::Named | Role::Word => {
            for name in names_in(&arg.text) {
                let is_subcommand = role == Role::Word
                    && !name.contains(['/', '.'])
                    && state.locate(&name).is_none_or(|path| !may_be_file(&path));
                if !is_subcommand {
                    context.touch(state, &arg.part(&name), Effect::Named);
                }
            }
            &[]
        }
        Role::List => {
            context.touch(state, arg, Effect::Read);
            let list = context.file_stream(state, &arg.text).text(context)?;
            let mut names: Vec<_> = list.split(['\n', '\0']).collect();
            long_lists::shorten(context, state, &mut names, |name| Some(name));
            return names.into_iter().try_for_each(|name| {
                apply_role(context, state, &Arg::new(name, Form::Listed), Role::Tree)
            });
        }
        Role::Shell => return context.run_in_new_shell(arg, state, Vec::new()),
    };
    effects.iter().for_each(|effect| context.touch(state, arg, effect.clone()));
    Ok(())
}

fn may_be_file(path: &Path) -> bool {
    files::kind(path).map_or(true, |kind| kind.is_some_and(|kind| kind != Kind::Folder))
}

/// The text, and each part of it that a program might take for a path: `key=a`, `@a`, `a:/mount`,
/// `a,b` and `file:///a`. Prose has no such parts.
pub fn names_in(text: &str) -> Vec<String> {
    if text.len() >= LONGEST_PATH {
        return Vec::new();
    }
    let mut names = vec![text.to_owned()];
    if let Some(path) = crate::host::paths::from_file_url(text) {
        names.push(path);
    } else if !text.contains("://")
        && !text.contains(char::is_whitespace)
        && text.contains(['=', '@', ':', ','])
    {
        names.extend(
            text.split(['=', '@', ':', ',', ';'])
                .filter(|part| !part.is_empty())
                .map(str::to_owned),
        );
    } else if let Some((key, value)) = text.split_once('=')
        && !key.contains(char::is_whitespace)
        && !key.contains("://")
    {
        names.push(value.to_owned());
    }
    names
}
