//! Applies a program's spec to one command.

use super::access::{Effect, Exposure};
use super::call::Call;
use super::context::Context;
use super::disclosure::{self, Shown};
use super::handlers::{self, inline_code, interpreters, sed};
use super::long_lists;
use super::roles::apply_role;
use super::spec::meaning::Meaning;
use super::spec::option::Flavor;
use super::spec::program::Prints;
use super::spec::role::Role;
use crate::shell::error::Result;
use crate::shell::marks::{self, LOADED};
use crate::shell::stream::Stream;
use crate::shell::system::Writing;
use crate::shell::{Arg, Form, ShellState};

/// Notes what a program would touch and print.
pub fn run(context: &mut Context, state: &ShellState, command: &[Arg]) -> Result<()> {
    let Some((program, args)) = command.split_first() else { return Ok(()) };
    if program.text.contains('/') {
        // A shell prints the lines of a file that it cannot make sense of.
        context.touch(state, program, Effect::Named);
        if let Some(script) = context.made_file(state, &program.text) {
            return interpreters::made_executable(context, state, &script, command);
        }
    }
    for flavor in Flavor::POSSIBLE {
        let call = Call::new(program, args, state, *flavor);
        crate::trace!(
            "spec {} {:?}: {} options, {} operands",
            super::call::identify(&program.text).map_or("(none)", |(name, _)| name),
            call.parsed.subcommands,
            call.parsed.flags.len(),
            call.parsed.operands.len()
        );
        apply(context, &call)?;
        if !call.parsed.depends_on_flavor {
            break;
        }
    }
    Ok(())
}

fn apply(context: &mut Context, call: &Call) -> Result<()> {
    let spec = call.spec();
    apply_options(context, call)?;
    apply_operands(context, call)?;
    print_credentials(context, call)?;
    if repeats_arguments(call)
        && call.args.iter().any(|arg| arg.text.contains(LOADED))
        && !context.is_stored()
    {
        context.reveal_environment(&call.state);
    }
    match (spec.handler, spec.prints) {
        (Some(handler), _) => handlers::run(handler, context, call)?,
        (None, Prints::Nothing) => {}
        (None, Prints::Input) if context.is_captured() => context.print(context.input_of(call)),
        (None, _) => context.print(Stream::unknown()),
    }
    context.has_changed_tree |= !spec.only_looks && !context.is_wrapper();
    Ok(())
}

fn apply_options(context: &mut Context, call: &Call) -> Result<()> {
    for flag in &call.parsed.flags {
        if let Some(value) = &flag.value {
            let role = flag.spec.map_or(call.spec().unlisted_values, |option| option.role);
            apply_any_role(context, &call.state, value, role)?;
        }
    }
    // An option that we do not know may have a file attached, as in `-f.env`.
    if call.spec().operands[0] == Role::Named {
        for arg in call.args {
            if let Some(letters) = arg.text.strip_prefix('-')
                && let Some(name) = letters.strip_prefix(|letter| letter != '-')
            {
                apply_role(context, &call.state, &arg.part(name), Role::Word)?;
            }
        }
    }
    Ok(())
}

fn apply_operands(context: &mut Context, call: &Call) -> Result<()> {
    let spec = call.spec();
    let mut operands: Vec<_> = call.operands().filter(|(_, role)| *role != Role::Text).collect();
    if operands.is_empty()
        && !call.parsed.has_any(&[Meaning::Output, Meaning::Help])
        && let Some((default, role)) = spec.default_operand
    {
        apply_role(context, &call.state, &Arg::new(default, Form::Literal), role)?;
    }
    long_lists::shorten(context, &call.state, &mut operands, |(operand, _)| {
        long_lists::name_if(operand, Form::Globbed)
    });
    operands
        .into_iter()
        .try_for_each(|(operand, role)| apply_any_role(context, &call.state, operand, role))
}

/// As [`apply_role`], but code is read too.
fn apply_any_role(context: &mut Context, state: &ShellState, arg: &Arg, role: Role) -> Result<()> {
    match role {
        Role::Code => inline_code::run(context, state, &arg.text, &[]),
        Role::SedScript => sed::note_files(context, state, &arg.text),
        _ => apply_role(context, state, arg, role),
    }
}

/// Whether what it is given may come out again.
fn repeats_arguments(call: &Call) -> bool {
    matches!(call.spec().prints, Prints::Input | Prints::ChangedInput | Prints::Arguments)
        && !call.parsed.has_any(&[Meaning::NamesOnly, Meaning::Makes(Role::Write)])
}

/// Prints the credential that the program fetches, or one that it is given and repeats.
fn print_credentials(context: &mut Context, call: &Call) -> Result<()> {
    let shown = disclosure::of(call);
    if shown == Shown::Settings && context.is_exposed(&call.state) {
        context.expose(Exposure::Settings(call.title()));
    }
    if shown == Shown::Credential {
        context.credential = Some(call.title());
    } else if !context.has_credentials() || !repeats_credential(context, call) {
        return Ok(());
    }
    match call.output_file() {
        Some(file) => {
            context.write_stream(&call.state, file, &Stream::credential(), Writing::Replace)?
        }
        None => context.print(Stream::credential()),
    }
    Ok(())
}

fn repeats_credential(context: &Context, call: &Call) -> bool {
    if !repeats_arguments(call) || disclosure::lists_only_keys(call) {
        return false;
    }
    let is_in_file = |arg: &Arg| {
        context.made_file(&call.state, &arg.text).is_some_and(|text| text.holds_credential())
    };
    let is_in_input =
        || context.input_stream().holds_credential() || call.args.iter().any(is_in_file);
    call.args.iter().any(|arg| marks::holds_credential(&arg.text))
        || call.spec().prints != Prints::Arguments && is_in_input()
}
