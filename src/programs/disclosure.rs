//! Whether a command prints secrets that lie in no protected file. This looks at no file.

use super::call::Call;
use super::spec::handler::Handler;
use super::spec::meaning::Meaning;
use super::spec::program::{Prints, When};
use crate::secrets::{Judging, judge_value};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shown {
    Nothing,
    /// As [`Self::Settings`], where a secret is the exception.
    Status,
    /// Names and values, which the mask can tell apart.
    Settings,
    /// A secret with no name beside it.
    Credential,
}

/// Files on another machine that hold settings, by how their names end.
const REMOTE_SETTINGS: [&str; 9] =
    [".env", "/environ", ".yml", ".yaml", ".json", ".toml", ".ini", ".conf", ".properties"];
/// Where container runtimes put secrets, one to a file.
const SECRET_MOUNTS: [&str; 2] = ["/run/secrets/", "/vault/secrets/"];

fn is_secret_name(name: &str) -> bool {
    judge_value(name, "tulip-Harbor", Judging::NamesAndShapes).holds_secret()
}

pub fn of(call: &Call) -> Shown {
    let parsed = &call.parsed;
    if parsed.has(Meaning::Withholds) || parsed.flags.iter().any(|flag| flag.name == "--help") {
        return Shown::Nothing;
    }
    let credential_if = |is_printed, otherwise| {
        if is_printed { Shown::Credential } else { otherwise }
    };
    let names_secret = || parsed.operands.iter().any(|name| is_secret_name(&name.text));
    match (call.spec().prints, call.spec().handler) {
        (Prints::Status, _) => Shown::Status,
        (Prints::Settings, _) => Shown::Settings,
        (Prints::Credential(when), _) => match when {
            When::Always => Shown::Credential,
            When::Asked => credential_if(parsed.has(Meaning::Reveals), Shown::Nothing),
            When::Named => credential_if(!parsed.operands.is_empty(), Shown::Nothing),
            When::ToOutput => credential_if(parsed.has(Meaning::Output), Shown::Nothing),
            When::SecretName if parsed.operands.is_empty() => Shown::Settings,
            When::SecretName => credential_if(names_secret(), Shown::Status),
        },
        // Without a name or `-json`, Terraform itself hides the outputs that are sensitive.
        (_, Some(Handler::TerraformOutput)) => {
            let prints_all = parsed.has(Meaning::Reveals) && parsed.operands.is_empty();
            credential_if(prints_all || names_secret(), Shown::Status)
        }
        (_, Some(Handler::KubectlGet)) => of_kubectl_get(call),
        (_, Some(Handler::ComposeConfig)) if !parsed.has(Meaning::NamesOnly) => Shown::Settings,
        (_, Some(Handler::RemoteCommand | Handler::Injector)) => {
            let line = inner_line(call);
            let of_files = if call.spec().handler == Some(Handler::RemoteCommand) {
                pipelines(&line).map(of_remote_files).max()
            } else {
                None
            };
            of_environment(&line).max(of_files.unwrap_or(Shown::Nothing))
        }
        _ => Shown::Nothing,
    }
}

/// A Secret's values are in base64, under names that say nothing, so no mask can be trusted.
fn of_kubectl_get(call: &Call) -> Shown {
    let parsed = &call.parsed;
    let shows_contents = parsed.has(Meaning::Url)
        || parsed.values(Meaning::OutputFormat).any(|format| {
            // An annotation holds the whole object as it was last applied.
            let fields = [".metadata.name", ".metadata.labels", ".metadata.creation", ".type"];
            let only_metadata = fields.iter().any(|field| format.text.contains(field))
                && ![".data", ".annotations"].iter().any(|field| format.text.contains(field));
            !only_metadata && !matches!(format.text.trim_start_matches('='), "name" | "wide")
        });
    // The first operand lists kinds. Later ones are names, unless they are `KIND/NAME`.
    let with_kind = parsed.operands.iter().skip(1).filter(|operand| operand.text.contains('/'));
    let resources = parsed.operands.iter().take(1).chain(with_kind).copied();
    let mut kinds = resources
        .chain(parsed.values(Meaning::Url))
        .flat_map(|resource| resource.text.split([',', '/', '.', '?']));
    let is_secret =
        |kind: &str| kind.eq_ignore_ascii_case("secret") || kind.eq_ignore_ascii_case("secrets");
    if !shows_contents {
        Shown::Nothing
    } else if kinds.any(is_secret) {
        Shown::Credential
    } else {
        Shown::Status
    }
}

/// The command that runs in a container, on another machine, or with injected variables.
pub fn inner_line(call: &Call) -> String {
    let words = call.parsed.values(Meaning::CommandWords).chain(call.parsed.rest);
    words.map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

fn pipelines(line: &str) -> impl Iterator<Item = &str> {
    line.split([';', '&', '\n']).flat_map(|list| list.split("||"))
}

/// The words of a pipeline's first command, and whether its output goes somewhere else.
fn first_command(pipeline: &str) -> (Vec<&str>, bool) {
    let first = pipeline.split(['|', '>']).next().unwrap_or(pipeline);
    let words = first.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    (words.collect(), first.len() < pipeline.len())
}

/// What a command line shows of variables that we cannot see. It is judged by its words alone.
pub fn of_environment(line: &str) -> Shown {
    let of_pipeline = |pipeline| {
        let (words, is_handed_on) = first_command(pipeline);
        let after = |program: &str| {
            let at = words.iter().position(|word| word.rsplit('/').next() == Some(program))?;
            Some(&words[at + 1..])
        };
        let expands_secret =
            |word: &&str| word.split('$').skip(1).map(variable_name).any(is_secret_name);
        let prints_one = after("printenv")
            .is_some_and(|names| names.iter().any(|name| is_secret_name(name)))
            || after("echo")
                .or(after("printf"))
                .is_some_and(|texts| texts.iter().any(expands_secret));
        let prints_all = after("printenv").is_some()
            || after("env").is_some_and(|rest| rest.iter().all(|word| word.starts_with('-')))
            || matches!(words[..], [.., "-c", "set" | "export"] | ["set" | "export"]);
        if prints_one && !is_handed_on {
            Shown::Credential
        } else if prints_all {
            Shown::Settings
        } else {
            Shown::Nothing
        }
    };
    pipelines(line).map(of_pipeline).max().unwrap_or(Shown::Nothing)
}

/// The name at the start of what follows a `$`. None where only its length or presence is asked.
fn variable_name(text: &str) -> &str {
    let text = text.strip_prefix('{').unwrap_or(text);
    let after = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    if after.starts_with(":+") { "" } else { &text[..text.len() - after.len()] }
}

fn of_remote_files(pipeline: &str) -> Shown {
    let (words, is_handed_on) = first_command(pipeline);
    let is_printer = |word: &&str| {
        matches!(*word, "cat" | "head" | "tail" | "grep" | "sed" | "strings" | "base64")
    };
    let files = words.iter().copied().skip_while(|word| !is_printer(word));
    let of_file = |file: &str| {
        if !is_handed_on && SECRET_MOUNTS.iter().any(|mount| file.contains(mount)) {
            Shown::Credential
        } else if file.contains(".env.") || REMOTE_SETTINGS.iter().any(|end| file.ends_with(end)) {
            Shown::Settings
        } else {
            Shown::Nothing
        }
    };
    files.map(of_file).max().unwrap_or(Shown::Nothing)
}

/// Whether a `jq` or `yq` filter ends by listing keys or counting, and so prints no value.
pub fn lists_only_keys(call: &Call) -> bool {
    let Some(filter) = call.parsed.operands.first() else { return false };
    let last_stage = filter.text.rsplit('|').next().unwrap_or(&filter.text).trim();
    call.spec().handler == Some(Handler::Jq)
        && !filter.text.contains(',')
        && matches!(last_stage, "keys" | "keys[]" | "keys_unsorted" | "length" | "type")
}
