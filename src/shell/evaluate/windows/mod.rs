//! A conservative check of PowerShell and cmd: readers, writers, removers and redirections.
//!
//! There is no full grammar here. Each statement's command is looked up, and any other command is
//! a program from the table or one that reads what it names.

mod statements;

use self::statements::Statement;
use super::evaluator::Evaluator;
use super::merging::merge;
use crate::shell::arguments::{Arg, Form, is_listed};
use crate::shell::error::{Error, Result};
use crate::shell::invocation::Destination;
use crate::shell::state::{GlobOptions, ShellState};
use crate::shell::stream::Stream;
use crate::shell::summary::SimpleCommand;
use crate::shell::system::{FileKind, Writing};
use crate::shell::{glob, marks};

/// The POSIX command that does to files what a cmdlet does.
type Equivalent = &'static str;

impl Evaluator<'_> {
    pub(super) fn run_windows(&mut self, line: &str, state: ShellState) -> Result<()> {
        run(self, &state, line)
    }
}

fn run_as(
    evaluator: &mut Evaluator,
    state: &ShellState,
    command: Equivalent,
    files: Vec<Arg>,
) -> Result<()> {
    let words = command.split(' ').chain(["--"]).map(|word| Arg::new(word, Form::Literal));
    evaluator.run_program(&words.chain(files).collect::<Vec<_>>(), state)
}

/// Names are in lower case.
const COMMANDS: [(Equivalent, &str); 6] = [
    (
        "cat",
        "get-content gc cat type more import-csv import-clixml format-hex fhx readalltext readalllines readallbytes opentext",
    ),
    (
        "truncate",
        "set-content sc add-content ac out-file clear-content clc new-item ni tee-object tee export-csv writealltext \
        writealllines writeallbytes appendalltext",
    ),
    ("rm -r", "remove-item ri rm del erase rd rmdir delete"),
    ("tar -c", "compress-archive xcopy robocopy"),
    ("mkdir", "mkdir md"),
    (
        "true",
        "write-host write-output write echo test-path resolve-path split-path get-item gi get-location pwd get-acl rem \
        foreach-object foreach % where-object where ? select-object select sort-object format-table ft measure-object exists",
    ),
];
const LISTERS: &str = "get-childitem gci ls dir";
/// Parameters whose value is no path.
const TEXT_PARAMETERS: &str = "-value -encoding -pattern -totalcount -tail -head -first -last -itemtype -type -erroraction -ea -exclude \
    -inputobject -context -delimiter -depth";

/// Notes what a PowerShell or cmd line would touch.
fn run(evaluator: &mut Evaluator, state: &ShellState, line: &str) -> Result<()> {
    let (mut states, mut piped) = (vec![state.clone()], Vec::new());
    for statement in statements::split(line)? {
        evaluator.summary.has_redirection |=
            !statement.read.is_empty() || !statement.written.is_empty();
        piped.retain(|_| statement.is_piped);
        let incoming = std::mem::take(&mut piped);
        let mut after = Vec::new();
        for mut state in states {
            let before = state.clone();
            piped = evaluator
                .nested(|evaluator| run_statement(evaluator, &mut state, &statement, &incoming))?;
            // A change of folder that may fail leaves both folders possible.
            after.extend(
                (state.cwd != before.cwd
                    && !state.cwd.as_deref().is_some_and(|cwd| evaluator.system.is_folder(cwd)))
                .then_some(before),
            );
            after.push(state);
        }
        states = merge(after)?;
    }
    Ok(())
}

/// Gives the paths that the statement pipes on.
fn run_statement(
    evaluator: &mut Evaluator,
    state: &mut ShellState,
    statement: &Statement,
    piped: &[Arg],
) -> Result<Vec<Arg>> {
    for file in paths(evaluator, state, &statement.read)? {
        evaluator.system.read(state, &file, &Destination::Model);
    }
    for file in paths(evaluator, state, &statement.written)? {
        evaluator.system.write(state, &file, &Stream::unknown(), Writing::Replace)?;
    }
    let joined = statement.words.join("\0");
    let assignment = joined
        .strip_prefix('$')
        .or_else(|| joined.strip_prefix("set\0"))
        .and_then(|rest| rest.split_once('='));
    let words: Vec<_> = assignment
        .map_or(&*joined, |(_, value)| value)
        .split('\0')
        .filter(|word| !word.is_empty())
        .map(|word| expand(state, word))
        .collect();
    let Some((name, rest)) = words.split_first() else { return Ok(piped.to_vec()) };
    if let Some((variable, _)) = assignment.filter(|_| rest.is_empty()) {
        state.set_value(
            &variable.trim_matches('\0').trim_start_matches("env:").to_lowercase(),
            name,
        );
        return Ok(Vec::new());
    }
    let args: Vec<_> = words.iter().map(|word| Arg::new(word, Form::Expanded)).collect();
    evaluator.note_command(|| SimpleCommand::of(&args));
    let command = name.to_lowercase();
    let command = command.rsplit("::").next().unwrap_or_default().trim_end_matches(".exe");
    let has = |option: &str| rest.iter().any(|word| word.eq_ignore_ascii_case(option));
    let is_recursive = has("-recurse") || has("-r") || has("/s");
    let is_option = |word: &str| {
        word.starts_with('-') || word.len() <= 3 && word.starts_with('/') && word.len() > 1
    };
    let is_text_value =
        |at: usize| at > 0 && is_listed(TEXT_PARAMETERS, &rest[at - 1].to_lowercase());
    let operands: Vec<_> = rest
        .iter()
        .enumerate()
        .filter(|&(at, word)| !is_option(word) && !is_text_value(at))
        .map(|(_, word)| word)
        .collect();
    let files = |evaluator: &mut Evaluator, skipped: usize| {
        Ok::<_, Error>(
            [paths(evaluator, state, operands.iter().skip(skipped).copied())?, piped.to_vec()]
                .concat(),
        )
    };
    let (role, files) = match command {
        "cd" | "chdir" | "set-location" | "sl" | "pushd" | "push-location" => {
            *state = state.in_folder(
                &operands.first().map(|folder| folder.replace('\\', "/")).unwrap_or_default(),
            );
            return Ok(Vec::new());
        }
        "invoke-expression" | "iex" => {
            return run(evaluator, state, &rest.join(" ")).map(|()| Vec::new());
        }
        "copy-item" | "cpi" | "cp" | "copy" | "move-item" | "mi" | "mv" | "move"
        | "rename-item" | "ren" | "rni" => {
            let mut files =
                [piped.to_vec(), paths(evaluator, state, operands.iter().copied())?].concat();
            let destination = rest
                .iter()
                .position(|word| word.to_lowercase().starts_with("-dest"))
                .and_then(|at| rest.get(at + 1));
            files.sort_by_key(|file| {
                destination.is_some_and(|destination| file.text == destination.replace('\\', "/"))
            });
            run_as(evaluator, state, if command.starts_with('c') { "cp -r" } else { "mv" }, files)?;
            return Ok(Vec::new());
        }
        _ if is_listed(LISTERS, command) => {
            return listed(evaluator, state, &operands, is_recursive);
        }
        "select-string" | "sls" | "findstr" | "find" if is_recursive => {
            ("cmp", listed(evaluator, state, operands.get(1..).unwrap_or_default(), true)?)
        }
        "select-string" | "sls" | "findstr" | "find" => {
            ("cmp", files(evaluator, usize::from(!has("-pattern")))?)
        }

        _ => match COMMANDS.iter().find(|(_, names)| is_listed(names, command)) {
            Some(("true", _)) => {
                return Ok(if is_listed("get-item gi resolve-path", command) {
                    files(evaluator, 0)?
                } else {
                    piped.to_vec()
                });
            }
            // The second operand is the text to write.
            Some(("truncate", _)) => {
                ("truncate", paths(evaluator, state, operands.iter().take(1).copied())?)
            }
            Some((role, _)) => (*role, files(evaluator, 0)?),
            // A bare value, as in `'a' | Get-Content`.
            None if rest.is_empty()
                && state
                    .locate(name)
                    .is_some_and(|path| evaluator.system.kind(&path) == FileKind::File) =>
            {
                return paths(evaluator, state, [name]);
            }
            None => {
                let forward: Vec<_> =
                    args.iter().map(|arg| arg.part(&arg.text.replace('\\', "/"))).collect();
                return evaluator.run_program(&forward, state).map(|()| Vec::new());
            }
        },
    };
    run_as(evaluator, state, role, files)?;
    Ok(Vec::new())
}

/// Fills in `$name`, `$env:NAME`, `%NAME%` and `~`.
fn expand(state: &ShellState, word: &str) -> String {
    let value = |name: &str| {
        let name = if name.eq_ignore_ascii_case("userprofile") { "HOME" } else { name };
        state
            .value(&name.to_lowercase())
            .or_else(|| state.value(&name.to_uppercase()))
            .unwrap_or_else(marks::unknown)
    };
    let word = word
        .strip_prefix('~')
        .filter(|rest| rest.starts_with(['/', '\\']))
        .map_or_else(|| word.to_owned(), |rest| value("HOME") + rest);
    let word = if word.matches('%').count().is_multiple_of(2) {
        word.split('%')
            .enumerate()
            .map(|(at, part)| if at % 2 == 1 { value(part) } else { part.to_owned() })
            .collect()
    } else {
        word
    };
    let mut parts = word.split('$');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let part = part.strip_prefix("env:").unwrap_or(part);
        let (name, after) = part
            .split_at(part.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(part.len()));
        text + &value(name).chars().take(4096).collect::<String>() + after
    })
}

/// With forward slashes and with wildcards expanded, which match hidden files and either case.
fn paths<'a>(
    evaluator: &mut Evaluator,
    state: &ShellState,
    words: impl IntoIterator<Item = &'a String>,
) -> Result<Vec<Arg>> {
    let mut paths = Vec::new();
    for word in words {
        let path = expand(state, word).replace('\\', "/");
        let options = GlobOptions { matches_dots: true, ignores_case: true };
        match state.cwd.as_deref().filter(|_| path.contains(['*', '?'])) {
            Some(cwd) => paths.extend(
                glob::matching_paths(&path, cwd, options, evaluator.system)?
                    .into_iter()
                    .map(|path| Arg::new(path, Form::Globbed)),
            ),
            None => paths.push(Arg::new(path, Form::Expanded)),
        }
    }
    Ok(paths)
}

/// What `Get-ChildItem` lists: folders' contents, filtered by the operands that are wildcards.
fn listed(
    evaluator: &mut Evaluator,
    state: &ShellState,
    operands: &[&String],
    is_recursive: bool,
) -> Result<Vec<Arg>> {
    let is_folder = |word: &&&String| {
        state.locate(&word.replace('\\', "/")).is_some_and(|path| evaluator.system.is_folder(&path))
    };
    let (folders, names): (Vec<&&String>, Vec<_>) = operands.iter().partition(is_folder);
    let or_else = |words: Vec<&&String>, default: &str| {
        if words.is_empty() {
            vec![default.to_owned()]
        } else {
            words.into_iter().map(|word| (*word).clone()).collect()
        }
    };
    let (folders, names) = (or_else(folders, "."), or_else(names, "*"));
    let below = if is_recursive { "**/" } else { "" };
    paths(
        evaluator,
        state,
        &folders
            .iter()
            .flat_map(|folder| names.iter().map(move |name| format!("{folder}/{below}{name}")))
            .collect::<Vec<_>>(),
    )
}
