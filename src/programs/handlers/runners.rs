//! Programs that run other programs, or that can show the environment.

use crate::programs::access::Effect;
use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::env_files::with_default_env_file;
use crate::programs::long_lists;
use crate::programs::roles::apply_role;
use crate::programs::spec::meaning::Meaning;
use crate::shell::error::Result;
use crate::shell::stream::Stream;
use crate::shell::{Arg, Form, ShellState, escapes, marks, quote};

pub fn wrapper(context: &mut Context, call: &Call) -> Result<()> {
    let rest = call.parsed.rest;
    match call.parsed.changed_role() {
        // `sudo -e` takes files in place of a command.
        Some(role) => rest.iter().try_for_each(|file| apply_role(context, &call.state, file, role)),
        None => context.run_command(&call.state, rest),
    }
}

pub fn after_separator(context: &mut Context, call: &Call) -> Result<()> {
    match call.args.iter().position(|arg| arg.text == "--") {
        Some(separator) => context.run_command(&call.state, &call.args[separator + 1..]),
        None => Ok(()),
    }
}

/// The command may also be one word, which goes to a shell.
pub fn injector(context: &mut Context, call: &Call) -> Result<()> {
    for line in call.parsed.values(Meaning::CommandWords) {
        context.run_in_new_shell(line, &call.state, Vec::new())?;
    }
    match call.parsed.rest {
        [line] if line.text.contains(' ') => {
            context.run_in_new_shell(line, &call.state, Vec::new())
        }
        command => context.run_command(&call.state, command),
    }
}

/// Runs a command once for each item, with `placeholder` replaced.
pub fn run_on_each(
    context: &mut Context,
    state: &ShellState,
    command: &[Arg],
    placeholder: &str,
    items: &[String],
) -> Result<()> {
    let unknown = [marks::unknown()];
    let items = if items.is_empty() { &unknown } else { items };
    context.repeated(|context| {
        for item in items {
            let fill = |arg: &Arg| {
                if arg.text.contains(placeholder) {
                    Arg::new(arg.text.replace(placeholder, item), Form::Listed)
                } else {
                    arg.clone()
                }
            };
            context.run_command(state, &command.iter().map(fill).collect::<Vec<_>>())?;
        }
        Ok(())
    })
}

/// Runs a command with these items after its own arguments.
pub fn run_on_all(
    context: &mut Context,
    state: &ShellState,
    command: &[Arg],
    items: &[String],
) -> Result<()> {
    let items = items.iter().map(|item| Arg::new(item, Form::Listed));
    let command: Vec<_> = command.iter().cloned().chain(items).collect();
    context.repeated(|context| context.run_command(state, &command))
}

pub fn xargs(context: &mut Context, call: &Call) -> Result<()> {
    let (parsed, state) = (&call.parsed, &call.state);
    let input = match parsed.value(Meaning::Input) {
        Some(file) => context.file_stream(state, &file.text).text(context)?,
        None => context.input_text()?,
    };
    let mut items = xargs_items(call, &input);
    long_lists::shorten(context, state, &mut items, |item| Some(item));
    let echo = [Arg::new("echo", Form::Literal)];
    let command = if parsed.rest.is_empty() { &echo } else { parsed.rest };
    context.with_input(None, |context| {
        if parsed.has(Meaning::Placeholder) {
            let given = parsed.value(Meaning::Placeholder).filter(|given| !given.text.is_empty());
            let placeholder = given.map_or("{}", |given| &given.text);
            return run_on_each(context, state, command, placeholder, &items);
        }
        if items.is_empty() {
            // With no input, GNU's xargs runs the command once as it stands.
            if parsed.has(Meaning::SkipIfEmpty) {
                items.push(marks::unknown());
            }
            return run_on_all(context, state, command, &items);
        }
        let size = parsed.number(Meaning::BatchSize).filter(|size| *size > 0);
        let mut batches = items.chunks(size.unwrap_or(usize::MAX));
        batches.try_for_each(|batch| run_on_all(context, state, command, batch))
    })
}

fn xargs_items(call: &Call, input: &str) -> Vec<String> {
    let parsed = &call.parsed;
    let words = |line: &str| {
        let plain = || line.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        if line.contains(['\'', '"', '\\']) {
            shlex::split(&line.replace('#', "\\#")).unwrap_or_else(plain)
        } else {
            plain()
        }
    };
    if let Some(separator) = parsed.value(Meaning::Separator) {
        input.split_terminator(&escapes::unescape(&separator.text)).map(str::to_owned).collect()
    } else if parsed.has(Meaning::NullInput) {
        input.split_terminator('\0').map(str::to_owned).collect()
    } else if parsed.has(Meaning::Placeholder) {
        input.lines().map(|line| words(line).join(" ")).collect()
    } else {
        input.lines().flat_map(words).collect()
    }
}

fn joined(words: &[Arg]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

pub fn parallel(context: &mut Context, call: &Call) -> Result<()> {
    let mut parts = call.parsed.rest.split(|arg| arg.text == ":::");
    let mut command = parts.next().map_or_else(String::new, joined);
    if !command.contains("{}") {
        command.push_str(" {}");
    }
    let mut items: Vec<_> = parts.flatten().map(|arg| arg.text.clone()).collect();
    if items.is_empty() {
        items = context.input_text()?.split_terminator(['\n', '\0']).map(str::to_owned).collect();
    }
    long_lists::shorten(context, &call.state, &mut items, |item| Some(item));
    items.iter().try_for_each(|item| {
        let line = Arg::new(command.replace("{}", &quote(item)), Form::Listed);
        context.run_in_new_shell(&line, &call.state, Vec::new())
    })
}

/// `watch` joins its operands into a command line.
pub fn watch(context: &mut Context, call: &Call) -> Result<()> {
    let line = Arg::new(joined(call.parsed.rest), Form::Expanded);
    context.run_in_new_shell(&line, &call.state, Vec::new())
}

pub fn env(context: &mut Context, call: &Call) -> Result<()> {
    let lines = call.parsed.values(Meaning::CommandWords);
    let split = lines.filter_map(|line| shlex::split(&line.text)).flatten();
    let given = call.parsed.rest.iter().skip_while(|arg| arg.text == "-").cloned();
    let command: Vec<_> = split.map(|word| Arg::new(word, Form::Expanded)).chain(given).collect();
    if command.iter().all(|arg| arg.text.contains('=')) {
        if command.iter().any(|assignment| marks::holds_credential(&assignment.text)) {
            context.print(Stream::credential());
        }
        return print_environment(context, call);
    }
    if call.parsed.has(Meaning::EmptyEnvironment) {
        return context.run_command(&call.state.without_environment(), &command);
    }
    context.run_command(&call.state, &command)
}

/// `printenv` and `envsubst`.
pub fn print_environment(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let is_harmless = |name: &&Arg| {
        name.is_known()
            && !name.text.contains('$')
            && !call.state.value(&name.text).is_some_and(|value| marks::holds_credential(&value))
    };
    let names = &call.parsed.operands;
    if !names.is_empty() && names.iter().all(is_harmless) {
        context.reveal_environment(&call.state);
    } else {
        context.print_environment(&call.state);
    }
    Ok(())
}

/// The dotenv tools load `.env` unless told otherwise.
pub fn dotenv_run(context: &mut Context, call: &Call) -> Result<()> {
    if call.parsed.has(Meaning::Reveals) {
        return dotenv_print(context, call);
    }
    context.run_command(&with_default_env_file(&call.state), call.parsed.rest)
}

pub fn dotenv_print(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    context.reveal_environment(&with_default_env_file(&call.state));
    Ok(())
}

pub fn dotenv_change(context: &mut Context, call: &Call) -> Result<()> {
    for file in with_default_env_file(&call.state).loaded_files {
        context.touch_path(file, Effect::Write(None));
    }
    Ok(())
}
