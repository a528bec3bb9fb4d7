//! Shells and interpreters: finds the code that they are given.

use super::{Call, Role, apply_role, inline_code};
use crate::shell::arguments::{Arg, Form, Grammar, is_listed};
use crate::shell::error::Result;
use crate::shell::evaluate::{Evaluator, World};
use crate::shell::stream::Stream;
use crate::shell::windows;

fn texts(args: &[Arg]) -> Vec<String> {
    args.iter().map(|arg| arg.text.clone()).collect()
}

/// The code that comes from standard input, or from a file that this very command wrote. A script
/// that was already on disk is a program like any other: the mask and the sandbox cover it.
fn visible_code(
    evaluator: &mut Evaluator,
    world: &World,
    script: Option<&Arg>,
) -> Result<Option<Arg>> {
    let stream = match script {
        Some(script) => {
            apply_role(evaluator, world, script, Role::Word)?;
            evaluator.made_file(world, &script.text)
        }
        None => evaluator.input.as_ref().map(|input| input.stream.clone()),
    };
    stream.map(|stream| Ok(Arg::new(&*stream.text(evaluator.policy)?, Form::Listed))).transpose()
}

pub fn shell(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    let operands = call.parsed.rest;
    if call.parsed.has("-c") {
        let Some((code, arguments)) = operands.split_first() else { return Ok(()) };
        return evaluator.run_in_new_shell(code, &call.world, texts(arguments));
    }
    let reads_input = call.parsed.has("-s") || operands.is_empty();
    let arguments =
        [call.name.to_owned()].into_iter().filter(|_| reads_input).chain(texts(operands)).collect();
    match visible_code(evaluator, &call.world, operands.first().filter(|_| !reads_input))? {
        Some(code) if !call.parsed.has("-n") => evaluator.with_input(None, |evaluator| {
            evaluator.run_in_new_shell(&code, &call.world, arguments)
        }),
        _ => pass_arguments(
            evaluator,
            &call.world,
            operands.get(1..).unwrap_or_default(),
            Role::Word,
        ),
    }
}

/// Runs a file that this command wrote, by its first line.
pub fn made_executable(
    evaluator: &mut Evaluator,
    world: &World,
    script: &Stream,
    command: &[Arg],
) -> Result<()> {
    let code = script.text(evaluator.policy)?;
    let interpreter = code.lines().next().and_then(|line| line.strip_prefix("#!"));
    if interpreter.is_none_or(|line| line.split_whitespace().any(|word| word.ends_with("sh"))) {
        return evaluator.run_in_new_shell(&Arg::new(&*code, Form::Listed), world, texts(command));
    }
    inline_code::run(evaluator, world, &code, &command[1..])?;
    pass_arguments(evaluator, world, &command[1..], Role::Word)
}

/// A script's own arguments are those of a program that we do not know.
fn pass_arguments(
    evaluator: &mut Evaluator,
    world: &World,
    args: &[Arg],
    role: Role,
) -> Result<()> {
    evaluator.print(Stream::unknown());
    let valued: Vec<_> =
        super::table::UNKNOWN.options.iter().map(|(_, options)| *options).collect();
    let parsed = Grammar::valued(&valued).parse(args);
    let unlisted = parsed
        .flags
        .iter()
        .filter(|flag| !valued.iter().any(|options| flag.is(options)))
        .filter_map(|flag| flag.value.as_ref());
    parsed
        .operands
        .iter()
        .copied()
        .chain(unlisted)
        .try_for_each(|arg| apply_role(evaluator, world, arg, role))
}

pub fn python(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    // `-c` and `-m` end Python's own options.
    let own = &call.args[..(call.args.len() - call.parsed.rest.len() + 1).min(call.args.len())];
    let parsed = Grammar::up_to_operand(&["-c -m -W -X"]).parse(own);
    match parsed.flags.iter().find(|flag| flag.is("-c -m")) {
        Some(flag) if flag.is("-c") => {
            inline_code::run(evaluator, &call.world, flag.text(), &call.args[flag.position + 1..])?;
            pass_arguments(evaluator, &call.world, &call.args[flag.position + 1..], Role::Word)
        }
        Some(flag)
            if is_listed("pytest pip black ruff isort dotenv uvicorn flask", flag.text()) =>
        {
            let module = [Arg::new(flag.text(), Form::Literal)];
            super::run(evaluator, &call.world, &[&module, &call.args[flag.position + 1..]].concat())
        }
        Some(flag) => {
            let role =
                if is_listed("tarfile zipfile", flag.text()) { Role::Tree } else { Role::Word };
            pass_arguments(evaluator, &call.world, &call.args[flag.position + 1..], role)
        }
        None => script(evaluator, call),
    }
}

/// Node, Perl, Ruby and the like. The table has dealt with code given in an option.
pub fn script(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    let mut operands = call.parsed.rest;
    let has_code = call.parsed.flags.iter().any(|flag| {
        flag.value.is_some()
            && (flag.is("-e -E --eval -p --print -pe") || call.name == "php" && flag.is("-r"))
    });
    // In `node -p -e CODE`, the code has been taken for an operand.
    let is_code_next =
        call.parsed.value("-p --print").is_some_and(|value| is_listed("-e --eval", &value.text));
    if is_code_next || !has_code {
        let script = operands.split_off_first();
        let code = if is_code_next {
            script.cloned()
        } else {
            visible_code(evaluator, &call.world, script)?
        };
        code.map_or(Ok(()), |code| inline_code::run(evaluator, &call.world, &code.text, operands))?;
    }
    let takes_files = is_listed("perl ruby", call.name);
    let role = if takes_files && call.parsed.has("-i") {
        Role::Write
    } else if takes_files && call.parsed.has("-n -p") {
        Role::Show
    } else {
        Role::Word
    };
    pass_arguments(evaluator, &call.world, operands, role)
}

pub fn windows_shell(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    evaluator.print(Stream::unknown());
    windows::run_shell_arguments(evaluator, &call.world, &texts(call.args))
}
