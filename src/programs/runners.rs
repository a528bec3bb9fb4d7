//! Programs that run other programs, or that can show the environment.

use super::access::Effect;
use super::call::Call;
use super::context::Context;
use super::env_files::with_default_env_file;
use super::roles::{Role, apply_role};
use crate::host::paths::from_file_url;
use crate::shell::arguments::{Arg, Form, is_listed};
use crate::shell::error::Result;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;
use crate::shell::{glob, marks};

/// Runs a command once for each item, with `placeholder` replaced.
pub fn run_on_each(
    context: &mut Context,
    state: &ShellState,
    command: &[Arg],
    placeholder: &str,
    items: &[String],
) -> Result<()> {
    let unknown = [marks::unknown()];
    context.repeated(|context| {
        (if items.is_empty() { &unknown } else { items }).iter().try_for_each(|item| {
            let fill = |arg: &Arg| match arg.text.contains(placeholder) {
                true => Arg::new(arg.text.replace(placeholder, item), Form::Listed),
                false => arg.clone(),
            };
            context.run_command(state, &command.iter().map(fill).collect::<Vec<_>>())
        })
    })
}

pub fn xargs(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    let input = match parsed.value("-a --arg-file") {
        Some(file) => context.file_stream(&call.state, &file.text).text(context)?,
        None => context.input_text()?,
    };
    let placeholder = parsed
        .value("-I -J -i --replace")
        .map(|arg| arg.text.as_str())
        .or(parsed.has("-i --replace").then_some("{}"));
    let delimiter = parsed
        .value("-d --delimiter")
        .map(|delimiter| crate::shell::escapes::unescape(&delimiter.text));
    let words = |line: &str| {
        shlex::split(&line.replace('#', "\\#"))
            .unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect())
    };
    let items: Vec<String> = match delimiter
        .or_else(|| parsed.has("-0 --null").then(|| "\0".to_owned()))
    {
        Some(delimiter) => input.split_terminator(&delimiter).map(str::to_owned).collect(),
        None if placeholder.is_some() => input.lines().map(|line| words(line).join(" ")).collect(),
        None => input.lines().flat_map(words).collect(),
    };
    let echo = [Arg::new("echo", Form::Literal)];
    let command = if parsed.rest.is_empty() { &echo } else { parsed.rest };
    let batch = parsed
        .value("-n --max-args -L -l")
        .and_then(|count| count.text.parse().ok())
        .filter(|&count| count > 0);
    context.with_input(None, |context| match placeholder.filter(|text| !text.is_empty()) {
        Some(placeholder) => run_on_each(context, &call.state, command, placeholder, &items),
        None => {
            // With no input, GNU's xargs runs the command once as it stands.
            let unknown = [marks::unknown()];
            let for_none = items.is_empty().then_some(if parsed.has("-r --no-run-if-empty") {
                &unknown[..]
            } else {
                &[]
            });
            items.chunks(batch.unwrap_or(usize::MAX)).chain(for_none).try_for_each(|items| {
                let command: Vec<_> = command
                    .iter()
                    .cloned()
                    .chain(items.iter().map(|item| Arg::new(item, Form::Listed)))
                    .collect();
                context.repeated(|context| context.run_command(&call.state, &command))
            })
        }
    })
}

pub fn parallel(context: &mut Context, call: &Call) -> Result<()> {
    let mut parts = call.parsed.rest.split(|arg| arg.text == ":::");
    let command = parts
        .next()
        .unwrap_or_default()
        .iter()
        .map(|arg| arg.text.as_str())
        .collect::<Vec<_>>()
        .join(" ");
    let command = if command.contains("{}") { command } else { command + " {}" };
    let mut items: Vec<_> = parts.flatten().map(|arg| arg.text.clone()).collect();
    if items.is_empty() {
        items = context.input_text()?.split_terminator(['\n', '\0']).map(str::to_owned).collect();
    }
    items.iter().try_for_each(|item| {
        let line = Arg::new(command.replace("{}", &crate::shell::quote(item)), Form::Listed);
        context.run_in_new_shell(&line, &call.state, Vec::new())
    })
}

/// `watch` joins its operands into a command line.
pub fn watch(context: &mut Context, call: &Call) -> Result<()> {
    let line = call.parsed.rest.iter().map(|arg| arg.text.as_str()).collect::<Vec<_>>().join(" ");
    context.run_in_new_shell(&Arg::new(line, Form::Expanded), &call.state, Vec::new())
}

pub fn after_separator(context: &mut Context, call: &Call) -> Result<()> {
    context.run_command(
        &call.state,
        call.args.splitn(2, |arg| arg.text == "--").nth(1).unwrap_or_default(),
    )
}

pub fn env(context: &mut Context, call: &Call) -> Result<()> {
    let split = call
        .parsed
        .value("-S --split-string")
        .and_then(|line| shlex::split(&line.text))
        .unwrap_or_default();
    let given = call.parsed.rest.iter().skip_while(|arg| arg.text == "-").cloned();
    let command: Vec<_> =
        split.into_iter().map(|word| Arg::new(word, Form::Expanded)).chain(given).collect();
    if command.iter().all(|arg| arg.text.contains('=')) {
        return print_environment(context, call);
    }
    let mut state = call.state.clone();
    if call.parsed.has("-i --ignore-environment") {
        state = state.without_environment();
    }
    context.run_command(&state, &command)
}

pub fn print_environment(context: &mut Context, call: &Call) -> Result<()> {
    context.reveal_environment(&call.state);
    context.print(Stream::unknown());
    Ok(())
}

/// `jq` and `yq` can print the environment.
pub fn jq(context: &mut Context, call: &Call) -> Result<()> {
    let words = call
        .parsed
        .operands
        .iter()
        .take(1)
        .flat_map(|filter| filter.text.split(|c: char| !c.is_alphanumeric()));
    if words.into_iter().any(|word| word.eq_ignore_ascii_case("env")) {
        context.reveal_environment(&call.state);
    }
    context.print(Stream::unknown());
    Ok(())
}

/// The dotenv tools load `.env` unless told otherwise, and can print it.
pub fn dotenv(context: &mut Context, call: &Call) -> Result<()> {
    let state = with_default_env_file(&call.state);
    match call.parsed.rest.split_first() {
        _ if call.name == "dotenvx:get" => context.reveal_environment(&state),
        Some((verb, _)) if is_listed("list get", &verb.text) => context.reveal_environment(&state),
        Some((verb, _)) if is_listed("set unset", &verb.text) => {
            state
                .loaded_files
                .iter()
                .for_each(|file| context.touch_path(file.clone(), Effect::Write(None)));
        }
        Some(_) if !call.parsed.has("-p") => {
            let own = call
                .parsed
                .rest
                .iter()
                .take(2)
                .take_while(|arg| is_listed("run --", &arg.text))
                .count();
            return context.run_command(&state, &call.parsed.rest[own..]);
        }
        _ if call.parsed.has("-p") => context.reveal_environment(&state),
        _ => {}
    }
    Ok(())
}

/// A container may be given secrets, but not just to print them.
pub fn container(context: &mut Context, call: &Call) -> Result<()> {
    let prints =
        |arg: &&Arg| arg.text.split([' ', ';', '|']).any(|word| is_listed("env printenv", word));
    if call.parsed.operands.iter().any(prints) {
        context.reveal_environment(&call.state);
    }
    // A path inside a mounted folder is the file outside.
    for (outside, inside) in
        call.parsed.values("-v --volume").filter_map(|mount| mount.text.split_once(':'))
    {
        let inside = inside.split(':').next().unwrap_or(inside);
        let words = call.parsed.operands.iter().flat_map(|operand| operand.text.split(' '));
        for path in words.filter_map(|word| word.strip_prefix(inside)) {
            apply_role(
                context,
                &call.state,
                &Arg::new(format!("{outside}{path}"), Form::Expanded),
                Role::Named,
            )?;
        }
    }
    context.print(Stream::unknown());
    Ok(())
}

pub fn compose(context: &mut Context, call: &Call) -> Result<()> {
    let prints_configuration =
        call.parsed.operands.first().is_some_and(|verb| is_listed("config convert", &verb.text))
            && !call
                .parsed
                .has("-q --quiet --services --volumes --profiles --images --networks --hash");
    if prints_configuration {
        context.reveal_environment(&with_default_env_file(&call.state));
    }
    container(context, call)
}

/// Curl reads `file:` URLs, and files named after `@` or `<`.
pub fn curl(context: &mut Context, call: &Call) -> Result<()> {
    for url in call.parsed.operands.iter().copied().chain(call.parsed.values("--url")) {
        if let Some(path) = from_file_url(&url.text) {
            for path in glob::expand_braces(path)? {
                apply_role(context, &call.state, &url.part(&path), Role::Show)?;
            }
        } else if call.parsed.has("-O --remote-name") {
            apply_role(
                context,
                &call.state,
                &url.part(url.text.rsplit('/').next().unwrap_or_default()),
                Role::Write,
            )?;
        }
    }
    for data in call.parsed.values(
        "-d --data --data-binary --data-ascii --data-urlencode --json -F --form -H --header --variable",
    ) {
        let is_field = |name: &str| {
            name.trim_end_matches('=').chars().all(|c| c.is_alphanumeric() || "_-[]".contains(c))
        };
        if let Some((_, file)) = data.text.split_once(['@', '<']).filter(|(name, _)| is_field(name)) {
            apply_role(
                context,
                &call.state,
                &data.part(file.split(';').next().unwrap_or(file)),
                Role::Read,
            )?;
        }
    }
    context.print(Stream::unknown());
    Ok(())
}
