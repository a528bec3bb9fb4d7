//! Shells and interpreters: finds the code that they are given.

use base64::Engine;

use super::inline_code;
use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::env_files::with_default_env_file;
use crate::programs::long_lists;
use crate::programs::roles::apply_role;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::option::Flavor;
use crate::programs::spec::parse::parse;
use crate::programs::spec::role::Role;
use crate::programs::spec::table::shared::UNLISTED;
use crate::shell::Dialect;
use crate::shell::error::Result;
use crate::shell::invocation::Code;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;
use crate::shell::{Arg, Form};

fn texts(args: &[Arg]) -> Vec<String> {
    args.iter().map(|arg| arg.text.clone()).collect()
}

/// The code that comes from standard input, or from a file that this very command wrote. A script
/// that was already on disk is a program like any other: the mask and the sandbox deal with it.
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
    if call.parsed.has(Meaning::OperandIsScript) {
        let Some((code, arguments)) = operands.split_first() else { return Ok(()) };
        return context.interpret(
            Code { text: code.clone(), dialect, must_parse: true },
            &call.state,
            texts(arguments),
        );
    }
    let reads_input = call.parsed.has(Meaning::ScriptOnInput) || operands.is_empty();
    let (mut arguments, mut script) = (texts(operands), operands.first());
    if reads_input {
        arguments.insert(0, call.name.to_owned());
        script = None;
    }
    match visible_code(context, &call.state, script)? {
        Some(code) if !call.parsed.has(Meaning::DryRun) => context.with_input(None, |context| {
            context.interpret(
                Code { text: code, dialect, must_parse: true },
                &call.state,
                arguments,
            )
        }),
        _ => pass_arguments(context, &call.state, &operands[operands.len().min(1)..], Role::Word),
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
    let parsed = parse(&UNLISTED, args, Flavor::Gnu);
    let unlisted = parsed.flags.iter().filter(|flag| flag.spec.is_none());
    let values = unlisted.filter_map(|flag| flag.value.as_ref());
    let mut words: Vec<_> = parsed.operands.iter().copied().chain(values).collect();
    long_lists::shorten(context, state, &mut words, |word| {
        long_lists::name_if(word, Form::Globbed)
    });
    words.into_iter().try_for_each(|word| apply_role(context, state, word, role))
}

pub fn python(context: &mut Context, call: &Call) -> Result<()> {
    let (state, arguments) = (&call.state, call.parsed.rest);
    if let Some(code) = call.parsed.value(Meaning::Script) {
        inline_code::run(context, state, &code.text, arguments)?;
        return pass_arguments(context, state, arguments, Role::Word);
    }
    let Some(module) = call.parsed.value(Meaning::Module) else { return script(context, call) };
    let become_program = |context: &mut Context, name: &str| {
        context.become_command(state, [&[Arg::new(name, Form::Literal)], arguments].concat())
    };
    match module.text.as_str() {
        name @ ("pytest" | "pip" | "black" | "ruff" | "isort" | "dotenv" | "uvicorn" | "flask"
        | "keyring" | "base64") => become_program(context, name),
        "django" => become_program(context, "django-admin"),
        "tarfile" | "zipfile" => pass_arguments(context, state, arguments, Role::Tree),
        name => {
            if name == "json.tool" {
                repeat_input(context);
            }
            pass_arguments(context, state, arguments, Role::Word)
        }
    }
}

fn repeat_input(context: &mut Context) {
    if context.input_stream().holds_credential() {
        context.print(Stream::credential());
    }
}

/// Node, Perl, Ruby and the like.
pub fn script(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    let mut state = call.state.clone();
    if parsed.values(Meaning::Library).any(|module| module.text == "dotenv/config") {
        state = with_default_env_file(&state);
    }
    let mut operands = parsed.rest;
    let mut code: Vec<_> = parsed.values(Meaning::Script).cloned().collect();
    if code.is_empty() {
        let first = operands.split_off_first();
        if parsed.has(Meaning::OperandIsScript) {
            code.extend(first.cloned());
        } else {
            code.extend(visible_code(context, &state, first)?);
        }
    }
    if code.is_empty()
        && let Some(command) = call.known_script()
    {
        return context.become_command(&state, command.to_vec());
    }
    for part in &code {
        inline_code::run(context, &state, &part.text, operands)?;
    }
    if parsed.changed_role() == Some(Role::Show) {
        repeat_input(context);
    }
    pass_arguments(context, &state, operands, parsed.changed_role().unwrap_or(Role::Word))
}

pub fn windows_shell(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let (dialect, arguments) = (Dialect::of_shell(call.name), texts(call.args));
    let mut state = call.state.clone();
    let line = if dialect == Dialect::Cmd {
        cmd_line(&arguments)
    } else {
        powershell_line(&arguments, &mut state)
    };
    let text = match line {
        Some(line) if line != "-" => line,
        _ => context.input_text()?.to_string(),
    };
    let code = Code { text: Arg::new(text, Form::Expanded), dialect, must_parse: true };
    context.interpret(code, &state, Vec::new())
}

/// What follows `/c`, which Git Bash needs as `//c`.
fn cmd_line(arguments: &[String]) -> Option<String> {
    let is_start = |word: &String| matches!(&*word.to_lowercase(), "/c" | "/k" | "//c");
    let quoted =
        |word: &String| if word.contains(' ') { format!("\"{word}\"") } else { word.clone() };
    Some(match &arguments[arguments.iter().position(is_start)? + 1..] {
        [line] => line.clone(),
        words => words.iter().map(quoted).collect::<Vec<_>>().join(" "),
    })
}

/// What follows the options, each of which may be cut short.
fn powershell_line(mut arguments: &[String], state: &mut ShellState) -> Option<String> {
    const VALUED: [&str; 6] =
        ["executionpolicy", "ep", "inputformat", "outputformat", "windowstyle", "version"];
    while let [option, rest @ ..] = arguments
        && let Some(typed) = option.strip_prefix('-').filter(|typed| !typed.is_empty())
    {
        let is = |name: &str| name.starts_with(&typed.to_lowercase());
        arguments = rest;
        if is("command") || is("file") {
            break;
        } else if is("encodedcommand") || is("ec") {
            let bytes = base64::engine::general_purpose::STANDARD.decode(rest.first()?).ok()?;
            return Some(encoding_rs::UTF_16LE.decode(&bytes).0.into_owned());
        } else if VALUED.into_iter().any(is) {
            arguments = rest.get(1..)?;
        } else if is("workingdirectory") || is("wd") {
            *state = state.in_folder(rest.first()?);
            arguments = &rest[1..];
        }
    }
    (!arguments.is_empty()).then(|| arguments.join(" "))
}
