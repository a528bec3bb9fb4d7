//! Tells the commands that only pass a file's lines on to become variables.

use crate::secrets::formats::Format;
use crate::secrets::is_variable;
use crate::shell::Arg;
use crate::shell::invocation::{Destination, Invocation};

/// Programs that pick and tidy a dotenv file's lines on their way into variables.
const LINE_FILTERS: [&str; 13] = [
    "cat", "grep", "egrep", "rg", "sed", "xargs", "tr", "cut", "awk", "sort", "envsubst", "head",
    "tail",
];

/// Whether a program only passes its files' lines on to become variables.
pub fn is_loading(invocation: &Invocation) -> bool {
    is_load(&invocation.output)
        && invocation.args.first().is_some_and(|program| is_line_filter(&program.text))
        || takes_one_value(invocation)
}

/// Whether text that goes here only becomes variables, or a program's stored secret.
pub fn is_load(destination: &Destination) -> bool {
    matches!(destination.end(), Destination::Environment | Destination::SecretStore)
        && destination.stages().all(|program| program.is_some_and(is_line_filter))
}

/// Whether a command takes one value out of a file for a variable or an argument, as
/// `$(grep ^DB_URL= .env | cut -d= -f2-)` and `$(cat token)` do.
fn takes_one_value(Invocation { args, output, .. }: &Invocation) -> bool {
    let [program, arguments @ ..] = &args[..] else { return false };
    let names_key = |arg: &Arg| {
        let mut words = arg.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        words.any(|word| word.len() > 2 && is_variable(word))
    };
    let is_inverted = |arg: &Arg| arg.text.starts_with('-') && arg.text.contains('v');
    let is_dotenv = |arg: &Arg| Format::by_name(arg.text.as_ref()) == Some(Format::Dotenv);
    matches!(output.end(), Destination::Variable | Destination::Argument)
        && output.stages().all(|stage| stage.is_some_and(is_line_filter))
        && match program.text.as_str() {
            "cat" => !arguments.iter().any(is_dotenv),
            "grep" | "egrep" | "rg" | "sed" | "awk" => {
                arguments.iter().any(names_key) && !arguments.iter().any(is_inverted)
            }
            _ => false,
        }
}

fn is_line_filter(program: &str) -> bool {
    LINE_FILTERS.contains(&program.rsplit('/').next().unwrap_or(program))
}
