//! Applies the table of programs to one command.

mod archives;
mod copying;
mod find;
mod inline_code;
mod interpreters;
mod listing;
mod make;
mod own;
mod patches;
mod regex;
mod row;
mod runners;
mod searching;
mod sed;
mod table;
mod text;

use std::rc::Rc;

pub use copying::Placing;
pub use patches::apply_diff;
pub use row::Role;
use row::{Prints, Program};

use super::access::{Access, Effect, SimpleCommand};
use super::arguments::{Arg, Form, Grammar, Parsed, is_listed};
use super::error::Result;
use super::evaluate::{Evaluator, World};
use super::marks::LOADED;
use super::stream::Stream;

/// A program with its arguments sorted out.
pub struct Call<'a> {
    /// Its row's name for it, such as `python` for `/usr/bin/python3.11`.
    pub name: &'a str,
    pub program: &'a Arg,
    pub args: &'a [Arg],
    pub parsed: Parsed<'a>,
    /// With the working folder and environment that its options ask for.
    pub world: World,
    /// The operands that it prints or reads.
    pub inputs: Vec<&'a Arg>,
}

impl Call<'_> {
    /// The text of its files, or else of its standard input.
    fn input(&self, evaluator: &Evaluator) -> Stream {
        if self.inputs.is_empty() {
            return evaluator.input_stream();
        }
        Stream::concatenate(
            self.inputs.iter().map(|file| evaluator.file_stream(&self.world, &file.text)).collect(),
        )
    }
}

/// Notes what a program would touch and print.
pub fn run(evaluator: &mut Evaluator, world: &World, command: &[Arg]) -> Result<()> {
    let Some((program, args)) = command.split_first() else { return Ok(()) };
    let file_name = program.text.rsplit(['/', '\\']).next().unwrap_or_default();
    let file_name = file_name.strip_suffix(".exe").unwrap_or(file_name);
    let unversioned = file_name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let found = [file_name, unversioned].into_iter().find_map(|name| Some((name, find_row(name)?)));
    if program.text.contains('/') {
        // A shell prints the lines of a file that it cannot make sense of.
        evaluator.touch(world, program, Effect::Named);
        if let Some(script) = evaluator.made_file(world, &program.text) {
            return interpreters::made_executable(evaluator, world, &script, command);
        }
    }
    let (name, row) = found.unwrap_or((file_name, &table::UNKNOWN));
    apply(evaluator, world, name, row, program, args)?;
    let only_looks = row.operands.contains(&Role::Show)
        || is_listed("echo printf pwd ls find grep rg wc true", name);
    evaluator.has_changed_tree |= !only_looks;
    Ok(())
}

/// Runs a command on behalf of another program.
pub fn run_inner(evaluator: &mut Evaluator, world: &World, command: &[Arg]) -> Result<()> {
    let mut world = world.clone();
    let count = command
        .iter()
        .take_while(|arg| arg.text.split_once('=').is_some_and(|(name, _)| !name.contains('/')))
        .count();
    for (name, value) in command[..count].iter().filter_map(|arg| arg.text.split_once('=')) {
        world.export(name, value);
    }
    let command = &command[count..];
    if !command.is_empty() {
        evaluator.note_command(|| SimpleCommand::of(command));
    }
    evaluator.nested(|evaluator| run(evaluator, &world, command))
}

fn find_row(name: &str) -> Option<&'static Program> {
    let finder = memchr::memmem::Finder::new(name);
    table::PROGRAMS.iter().find(|row| {
        !name.is_empty()
            && finder.find(row.names.as_bytes()).is_some()
            && is_listed(row.names, name)
    })
}

fn apply(
    evaluator: &mut Evaluator,
    world: &World,
    name: &str,
    row: &Program,
    program: &Arg,
    args: &[Arg],
) -> Result<()> {
    let valued: Vec<_> = row.options.iter().map(|(_, options)| *options).collect();
    let grammar = Grammar {
        valued: &valued,
        attached: row.attached,
        paired: row.paired,
        stops_at_operand: row.stops_at_operand,
    };
    let mut call = Call {
        name,
        program,
        args,
        parsed: grammar.parse(args),
        world: world.clone(),
        inputs: Vec::new(),
    };
    apply_options(evaluator, row, &mut call)?;
    if let Some((subcommand, rest)) = call.parsed.rest.split_first().filter(|_| row.has_subcommands)
    {
        let name = format!("{name}:{}", subcommand.text);
        if let Some(row) = find_row(&name) {
            return apply(evaluator, &call.world, &name, row, subcommand, rest);
        }
        let general = Program {
            has_subcommands: false,
            stops_at_operand: false,
            options: table::UNKNOWN.options,
            ..*row
        };
        return apply(evaluator, &call.world, &name, &general, subcommand, rest);
    }
    apply_operands(evaluator, row, &mut call)?;
    match (row.handler, row.runs_after, row.prints) {
        (Some(handler), ..) => return handler(evaluator, &call),
        (_, Some(own_operands), _) => return run_after(evaluator, &call, own_operands),
        (.., Prints::Input) if evaluator.is_captured() => evaluator.print(call.input(evaluator)),
        (.., Prints::Unknown) => evaluator.print(Stream::unknown()),
        _ => {}
    }
    Ok(())
}

fn run_after(evaluator: &mut Evaluator, call: &Call, own_operands: usize) -> Result<()> {
    match call.parsed.rest.get(own_operands..).unwrap_or_default() {
        [option, code, ..] if option.text == "-c" => {
            evaluator.run_in_new_shell(code, &call.world, Vec::new())
        }
        [separator, command @ ..] if separator.text == "--" => {
            run_inner(evaluator, &call.world, command)
        }
        command => run_inner(evaluator, &call.world, command),
    }
}

fn apply_options(evaluator: &mut Evaluator, row: &Program, call: &mut Call) -> Result<()> {
    let is_plain_text = row.operands == [Role::Text] && row.handler.is_none()
        || is_listed("echo print printf", call.name);
    let mut roles = Vec::new();
    for flag in &call.parsed.flags {
        let listed = row
            .options
            .iter()
            .find(|(_, names)| flag.is(names))
            .or_else(|| row.options.iter().find(|(_, names)| flag.abbreviates(names)));
        let unlisted = if is_plain_text || flag.is(row.attached) { Role::Text } else { Role::Word };
        match (listed.map_or(unlisted, |(role, _)| *role), &flag.value) {
            (Role::Folder, Some(folder)) => call.world = call.world.in_folder(&folder.text),
            (_, Some(module)) if module.text == "dotenv/config" => {
                call.world = runners::with_default_env_file(&call.world)
            }
            (Role::EnvFile, Some(file)) => {
                call.world.loaded_files.extend(call.world.locate(&file.text))
            }
            (role, Some(value)) => roles.push((role, value)),
            (_, None) => {}
        }
    }
    // An option that we do not know may have a file attached, as in `-f.env`.
    let is_attached = |arg: &&Arg| {
        row.operands[0] == Role::Named && arg.text.starts_with('-') && !arg.text.starts_with("--")
    };
    let attached: Vec<_> = call
        .args
        .iter()
        .filter(is_attached)
        .filter_map(|arg| Some(arg.part(arg.text.get(2..)?)))
        .collect();
    roles.extend(attached.iter().map(|value| (Role::Word, value)));
    roles.into_iter().try_for_each(|(role, value)| apply_role(evaluator, &call.world, value, role))
}

fn apply_operands<'a>(evaluator: &mut Evaluator, row: &Program, call: &mut Call<'a>) -> Result<()> {
    let mode = row
        .modes
        .iter()
        .find(|(_, options)| call.parsed.has_abbreviated(options))
        .map(|(role, _)| *role);
    let skipped = usize::from(call.parsed.has(row.instead_of_first));
    // BSD's `sed -i ''` gives an empty suffix.
    let operands = call
        .parsed
        .operands
        .iter()
        .filter(|operand| !operand.text.is_empty() || row.operands[0] != Role::SedScript);
    for (position, operand) in operands.enumerate() {
        let position = (position + skipped).min(row.operands.len() - 1);
        let role =
            mode.filter(|_| position + 1 == row.operands.len()).unwrap_or(row.operands[position]);
        if call.name.ends_with("awk")
            && role == Role::Show
            && operand.text.split_once('=').is_some_and(|(name, _)| !name.contains('/'))
        {
            // awk takes `name=value` among its files.
            apply_role(evaluator, &call.world, operand, Role::Named)?;
            continue;
        }
        call.inputs.extend(matches!(role, Role::Show | Role::Read).then_some(*operand));
        apply_role(evaluator, &call.world, operand, role)?;
    }
    if row.operands.contains(&Role::Show) && call.args.iter().any(|arg| arg.text.contains(LOADED)) {
        evaluator.reveal_environment(&call.world);
    }
    Ok(())
}

/// Notes what a role does to one argument.
pub fn apply_role(evaluator: &mut Evaluator, world: &World, arg: &Arg, role: Role) -> Result<()> {
    if arg.text == "-" && role != Role::List {
        return Ok(());
    }
    let effects: &[Effect] = match role {
        Role::Text | Role::Folder | Role::EnvFile => &[],
        // Noise among many files is not what the agent asked to see, and a log that it has just written is its own.
        Role::Show
            if arg.form < Form::Globbed
                && !evaluator.is_consumed
                && evaluator.made_file(world, &arg.text).is_none() =>
        {
            &[Effect::Show]
        }
        Role::Count if arg.form >= Form::Globbed => &[],
        Role::Show | Role::Read | Role::Count => &[Effect::Read],
        Role::Write => &[Effect::Write(None)],
        Role::Create if world.locate(&arg.text).is_some_and(|path| path.exists()) => &[],
        Role::Create => &[Effect::Write(Some("".into()))],
        Role::Remove => &[Effect::Remove],
        Role::RemoveTree => &[Effect::RemoveTree],
        Role::Shred => &[Effect::Write(None), Effect::Remove],
        Role::Disturb => &[Effect::Disturb],
        Role::Tree | Role::Convert => {
            for path in evaluator.paths(world, arg) {
                evaluator.note(Access::Tree(path, Rc::default()));
            }
            if role == Role::Convert { &[Effect::RemoveTree] } else { &[] }
        }
        Role::MakeFolder => {
            evaluator.paths(world, arg).iter().for_each(|folder| evaluator.make_folder(folder));
            &[]
        }
        Role::Named | Role::Word => {
            for name in names_in(&arg.text) {
                let is_subcommand = role == Role::Word
                    && !name.contains(['/', '.'])
                    && world.locate(&name).is_none_or(|path| !path.is_file());
                if !is_subcommand {
                    evaluator.touch(world, &arg.part(&name), Effect::Named);
                }
            }
            &[]
        }
        Role::List => {
            evaluator.touch(world, arg, Effect::Read);
            let list = evaluator.file_stream(world, &arg.text).text(evaluator.policy)?;
            return list.split(['\n', '\0']).try_for_each(|name| {
                apply_role(evaluator, world, &Arg::new(name, Form::Listed), Role::Tree)
            });
        }
        Role::Shell => return evaluator.run_in_new_shell(arg, world, Vec::new()),
        Role::Code => return inline_code::run(evaluator, world, &arg.text, &[]),
        Role::SedScript => return sed::note_files(evaluator, world, &arg.text),
    };
    effects.iter().for_each(|effect| evaluator.touch(world, arg, effect.clone()));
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

#[cfg(test)]
mod tests {
    #[test]
    fn no_program_has_two_rows() {
        let mut names: Vec<_> =
            super::table::PROGRAMS.iter().flat_map(|row| row.names.split(' ')).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
