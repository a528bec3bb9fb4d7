//! Applies the table of programs to one command.

use super::access::Effect;
use super::call::Call;
use super::context::Context;
use super::env_files::with_default_env_file;
use super::roles::{Role, apply_role};
use super::row::{Prints, Program, UNKNOWN};
use super::{inline_code, interpreters, sed, table};
use crate::shell::arguments::{Arg, Grammar, is_listed};
use crate::shell::error::Result;
use crate::shell::marks::LOADED;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;

/// Notes what a program would touch and print.
pub fn run(context: &mut Context, state: &ShellState, command: &[Arg]) -> Result<()> {
    let Some((program, args)) = command.split_first() else { return Ok(()) };
    let file_name = program.text.rsplit(['/', '\\']).next().unwrap_or_default();
    let file_name = file_name.strip_suffix(".exe").unwrap_or(file_name);
    let unversioned = file_name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let found = [file_name, unversioned].into_iter().find_map(|name| Some((name, find_row(name)?)));
    if program.text.contains('/') {
        // A shell prints the lines of a file that it cannot make sense of.
        context.touch(state, program, Effect::Named);
        if let Some(script) = context.made_file(state, &program.text) {
            return interpreters::made_executable(context, state, &script, command);
        }
    }
    let (name, row) = found.unwrap_or((file_name, &UNKNOWN));
    apply(context, state, name, row, program, args)?;
    let only_looks = row.operands.contains(&Role::Show)
        || is_listed("echo printf pwd ls find grep rg wc true", name);
    context.has_changed_tree |= !only_looks && !context.is_wrapper();
    Ok(())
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
    context: &mut Context,
    state: &ShellState,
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
        state: state.clone(),
        inputs: Vec::new(),
    };
    apply_options(context, row, &mut call)?;
    if let Some((subcommand, rest)) = call.parsed.rest.split_first().filter(|_| row.has_subcommands)
    {
        let name = format!("{name}:{}", subcommand.text);
        if let Some(row) = find_row(&name) {
            return apply(context, &call.state, &name, row, subcommand, rest);
        }
        let general = Program {
            has_subcommands: false,
            stops_at_operand: false,
            options: UNKNOWN.options,
            ..*row
        };
        return apply(context, &call.state, &name, &general, subcommand, rest);
    }
    apply_operands(context, row, &mut call)?;
    match (row.handler, row.runs_after, row.prints) {
        (Some(handler), ..) => return handler(context, &call),
        (_, Some(own_operands), _) => return run_after(context, &call, own_operands),
        (.., Prints::Input) if context.is_captured() => context.print(call.input(context)),
        (.., Prints::Unknown) => context.print(Stream::unknown()),
        _ => {}
    }
    Ok(())
}

fn run_after(context: &mut Context, call: &Call, own_operands: usize) -> Result<()> {
    match call.parsed.rest.get(own_operands..).unwrap_or_default() {
        [option, code, ..] if option.text == "-c" => {
            context.run_in_new_shell(code, &call.state, Vec::new())
        }
        [separator, command @ ..] if separator.text == "--" => {
            context.run_command(&call.state, command)
        }
        command => context.run_command(&call.state, command),
    }
}

fn apply_options(context: &mut Context, row: &Program, call: &mut Call) -> Result<()> {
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
            (Role::Folder, Some(folder)) => call.state = call.state.in_folder(&folder.text),
            (_, Some(module)) if module.text == "dotenv/config" => {
                call.state = with_default_env_file(&call.state)
            }
            (Role::EnvFile, Some(file)) => {
                call.state.loaded_files.extend(call.state.locate(&file.text))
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
    roles
        .into_iter()
        .try_for_each(|(role, value)| apply_any_role(context, &call.state, value, role))
}

fn apply_operands<'a>(context: &mut Context, row: &Program, call: &mut Call<'a>) -> Result<()> {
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
            apply_role(context, &call.state, operand, Role::Named)?;
            continue;
        }
        call.inputs.extend(matches!(role, Role::Show | Role::Read).then_some(*operand));
        apply_any_role(context, &call.state, operand, role)?;
    }
    if row.operands.contains(&Role::Show) && call.args.iter().any(|arg| arg.text.contains(LOADED)) {
        context.reveal_environment(&call.state);
    }
    Ok(())
}

/// As [`apply_role`], but code is read too.
fn apply_any_role(context: &mut Context, state: &ShellState, arg: &Arg, role: Role) -> Result<()> {
    match role {
        Role::Code => inline_code::run(context, state, &arg.text, &[]),
        Role::SedScript => sed::note_files(context, state, &arg.text),
        _ => apply_role(context, state, arg, role),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_program_has_two_rows() {
        let mut names: Vec<_> =
            crate::programs::table::PROGRAMS.iter().flat_map(|row| row.names.split(' ')).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
