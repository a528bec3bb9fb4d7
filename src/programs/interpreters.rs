//! Shells and interpreters: finds the code that they are given.

use base64::Engine;

use super::call::Call;
use super::context::Context;
use super::inline_code;
use super::roles::{Role, apply_role};
use crate::shell::Dialect;
use crate::shell::arguments::{Arg, Form, Grammar, is_listed};
use crate::shell::error::Result;
use crate::shell::invocation::Code;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;

fn texts(args: &[Arg]) -> Vec<String> {
    args.iter().map(|arg| arg.text.clone()).collect()
}

/// The code that comes from standard input, or from a file that this very command wrote. A script
/// that was already on disk is a program like any other: the mask and the sandbox cover it.
fn visible_code(
    context: &mut Context,
    state: &ShellState,
    script: Option<&Arg>,
) -> Result<Option<Arg>> {
    let stream = match script {
        Some(script) => {
            apply_role(context, state, script, Role::Word)?;
            context.made_file(state, &script.text)
        }
        None => context.input.as_ref().map(|input| input.stream.clone()),
    };
    stream.map(|stream| Ok(Arg::new(&*stream.text(context)?, Form::Listed))).transpose()
}

pub fn shell(context: &mut Context, call: &Call) -> Result<()> {
    let operands = call.parsed.rest;
    let dialect = Dialect::of_shell(call.name);
    if call.parsed.has("-c") {
        let Some((code, arguments)) = operands.split_first() else { return Ok(()) };
        return context.interpret(
            Code { text: code.clone(), dialect, must_parse: true },
            &call.state,
            texts(arguments),
        );
    }
    let reads_input = call.parsed.has("-s") || operands.is_empty();
    let arguments =
        [call.name.to_owned()].into_iter().filter(|_| reads_input).chain(texts(operands)).collect();
    match visible_code(context, &call.state, operands.first().filter(|_| !reads_input))? {
        Some(code) if !call.parsed.has("-n") => context.with_input(None, |context| {
            context.interpret(
                Code { text: code, dialect, must_parse: true },
                &call.state,
                arguments,
            )
        }),
        _ => {
            pass_arguments(context, &call.state, operands.get(1..).unwrap_or_default(), Role::Word)
        }
    }
}

/// Runs a file that this command wrote, by its first line.
pub fn made_executable(
    context: &mut Context,
    state: &ShellState,
    script: &Stream,
    command: &[Arg],
) -> Result<()> {
    let code = script.text(context)?;
    let interpreter = code.lines().next().and_then(|line| line.strip_prefix("#!"));
    if interpreter.is_none_or(|line| line.split_whitespace().any(|word| word.ends_with("sh"))) {
        let dialect = interpreter
            .and_then(|line| line.split_whitespace().find(|word| word.ends_with("sh")))
            .map_or(Dialect::Posix, Dialect::of_shell);
        let code = Code { text: Arg::new(&*code, Form::Listed), dialect, must_parse: true };
        return context.interpret(code, state, texts(command));
    }
    inline_code::run(context, state, &code, &command[1..])?;
    pass_arguments(context, state, &command[1..], Role::Word)
}

/// A script's own arguments are those of a program that we do not know.
fn pass_arguments(
    context: &mut Context,
    state: &ShellState,
    args: &[Arg],
    role: Role,
) -> Result<()> {
    context.print(Stream::unknown());
    let valued: Vec<_> = super::row::UNKNOWN.options.iter().map(|(_, options)| *options).collect();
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
        .try_for_each(|arg| apply_role(context, state, arg, role))
}

pub fn python(context: &mut Context, call: &Call) -> Result<()> {
    // `-c` and `-m` end Python's own options.
    let own = &call.args[..(call.args.len() - call.parsed.rest.len() + 1).min(call.args.len())];
    let parsed = Grammar::up_to_operand(&["-c -m -W -X"]).parse(own);
    match parsed.flags.iter().find(|flag| flag.is("-c -m")) {
        Some(flag) if flag.is("-c") => {
            inline_code::run(context, &call.state, flag.text(), &call.args[flag.position + 1..])?;
            pass_arguments(context, &call.state, &call.args[flag.position + 1..], Role::Word)
        }
        Some(flag)
            if is_listed("pytest pip black ruff isort dotenv uvicorn flask", flag.text()) =>
        {
            let module = [Arg::new(flag.text(), Form::Literal)];
            context.become_command(&call.state, [&module, &call.args[flag.position + 1..]].concat())
        }
        Some(flag) => {
            let role =
                if is_listed("tarfile zipfile", flag.text()) { Role::Tree } else { Role::Word };
            pass_arguments(context, &call.state, &call.args[flag.position + 1..], role)
        }
        None => script(context, call),
    }
}

/// Node, Perl, Ruby and the like. The table has dealt with code given in an option.
pub fn script(context: &mut Context, call: &Call) -> Result<()> {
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
            visible_code(context, &call.state, script)?
        };
        code.map_or(Ok(()), |code| inline_code::run(context, &call.state, &code.text, operands))?;
    }
    let takes_files = is_listed("perl ruby", call.name);
    let role = if takes_files && call.parsed.has("-i") {
        Role::Write
    } else if takes_files && call.parsed.has("-n -p") {
        Role::Show
    } else {
        Role::Word
    };
    pass_arguments(context, &call.state, operands, role)
}

pub fn windows_shell(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let arguments = texts(call.args);
    let after = |names: &str| {
        let at = arguments.iter().position(|word| is_listed(names, &word.to_lowercase()))?;
        Some(&arguments[at + 1..])
    };
    let decoded = after("-encodedcommand -enc -ec -e")
        .and_then(|rest| base64::engine::general_purpose::STANDARD.decode(rest.first()?).ok());
    let options = arguments.iter().take_while(|word| word.starts_with('-')).count();
    let line = match decoded {
        Some(bytes) => encoding_rs::UTF_16LE.decode(&bytes).0.into_owned(),
        None => after("-command -c /c /k //c").unwrap_or(&arguments[options..]).join(" "),
    };
    let code =
        Code { text: Arg::new(line, Form::Expanded), dialect: Dialect::Windows, must_parse: true };
    context.interpret(code, &call.state, Vec::new())
}
