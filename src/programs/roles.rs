//! What a program does with one argument.

use std::rc::Rc;

use super::access::{Access, Effect};
use super::context::Context;
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::Result;
use crate::shell::state::ShellState;

/// What a program does with an operand, or with an option's value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Plain text, a name that is only looked at, or a key that is used and not shown.
    Text,
    /// Printed.
    Show,
    Read,
    /// Only measured. That is a read where the agent names the file, but not in a long list.
    Count,
    /// Read, with everything below it.
    Tree,
    /// Anything. It counts as read if it names a protected file, alone or after `=`, `@` or `:`.
    Named,
    /// As [`Self::Named`], but a bare word such as `secrets` is a subcommand and not a folder.
    Word,
    Write,
    /// Written if it does not exist.
    Create,
    MakeFolder,
    Remove,
    RemoveTree,
    /// Written and then removed.
    Shred,
    /// Read, and replaced by a compressed or expanded copy.
    Convert,
    Disturb,
    /// The folder that the program works in.
    Folder,
    /// A file that lists files to read.
    List,
    /// Variables for a program's environment.
    EnvFile,
    /// A command line.
    Shell,
    /// Code in some other language.
    Code,
    SedScript,
}

/// Notes what a role does to one argument. Code and sed scripts are left to the caller.
pub fn apply_role(context: &mut Context, state: &ShellState, arg: &Arg, role: Role) -> Result<()> {
    if arg.text == "-" && role != Role::List {
        return Ok(());
    }
    let effects: &[Effect] = match role {
        Role::Text | Role::Folder | Role::EnvFile | Role::Code | Role::SedScript => &[],
        // Noise among many files is not what the agent asked to see, and a log that it has just written is its own.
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
        Role::Create if state.locate(&arg.text).is_some_and(|path| path.exists()) => &[],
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
                    && state.locate(&name).is_none_or(|path| !path.is_file());
                if !is_subcommand {
                    context.touch(state, &arg.part(&name), Effect::Named);
                }
            }
            &[]
        }
        Role::List => {
            context.touch(state, arg, Effect::Read);
            let list = context.file_stream(state, &arg.text).text(context)?;
            return list.split(['\n', '\0']).try_for_each(|name| {
                apply_role(context, state, &Arg::new(name, Form::Listed), Role::Tree)
            });
        }
        Role::Shell => return context.run_in_new_shell(arg, state, Vec::new()),
    };
    effects.iter().for_each(|effect| context.touch(state, arg, effect.clone()));
    Ok(())
}

/// The text, and each part of it that a program might take for a path: `key=a`, `@a`, `a:/mount`,
/// `a,b` and `file:///a`. Prose has no such parts.
pub fn names_in(text: &str) -> Vec<String> {
    if text.len() >= 4096 {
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
    } else if let Some((key, value)) =
        text.split_once('=').filter(|(key, _)| !key.contains(char::is_whitespace))
    {
        names.extend((!key.contains("://")).then(|| value.to_owned()));
    }
    names
}
