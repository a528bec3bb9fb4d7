//! The specs against the real programs, wherever those are installed. They run on scratch files,
//! and only programs that work without a network are run.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use readignore::programs::spec::index;
use readignore::programs::spec::option::Flavor;
use readignore::programs::spec::parse::parse;
use readignore::programs::spec::program::OptionStyle;
use readignore::shell::{Arg, Form, join};
use regex::Regex;

use crate::project::{
    self, Answer, SECRET, UNCHANGEABLE, UNREADABLE, UNREMOVABLE, ask, assert_none,
};
use crate::specs::{Command, commands};
use crate::support::{Ran, Scratch, run};

const PROGRAMS: &[&str] = &[
    "base64", "basename", "cat", "chrt", "cmp", "cp", "csplit", "cut", "diff", "env", "fdfind",
    "flock", "gawk", "grep", "gzip", "head", "hexdump", "iconv", "install", "ionice", "jq", "ln",
    "ls", "mkdir", "mv", "nice", "nl", "nohup", "od", "patch", "rg", "rm", "sed", "setsid",
    "shred", "shuf", "sort", "split", "stdbuf", "tac", "tail", "tar", "taskset", "tee", "time",
    "timeout", "touch", "tr", "tree", "truncate", "ugrep", "uniq", "wc", "xargs", "xxd", "xz",
    "zip",
];
const GIT_COMMANDS: &[&str] = &[
    "add",
    "apply",
    "archive",
    "blame",
    "cat-file",
    "checkout",
    "checkout-index",
    "clean",
    "diff",
    "format-patch",
    "grep",
    "log",
    "mv",
    "reset",
    "restore",
    "rm",
    "show",
    "stash show",
    "status",
    "switch",
];
/// These wait for a person or for more input, or start another program.
const NEVER_GIVEN: &[&str] = &[
    "--help",
    "--query",
    "--pager",
    "--view",
    "--follow",
    "--retry",
    "--debug",
    "--open-files-in-pager",
    "--remote",
    "--repeat",
    "--multi-volume",
    "--gen-pot",
];
const VALUES: [&str; 6] = ["1", "1", "x", "KEY", ".env", "spec.md"];

/// `MIXES` and `SEED` in the environment give a longer or another run.
fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn installed(wanted: impl Fn(&str) -> bool) -> Vec<Command> {
    let path = std::env::var_os("PATH").unwrap();
    let is_installed = |command: &Command| {
        let program = command.words.split(' ').next().unwrap();
        std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
    };
    commands().into_iter().filter(|command| wanted(&command.words)).filter(is_installed).collect()
}

fn is_git_command(words: &str) -> bool {
    words.strip_prefix("git ").is_some_and(|name| GIT_COMMANDS.contains(&name))
}

/// With no terminal, a time limit and a limit on what it writes.
fn run_real(scratch: &Scratch, line: &str) -> Ran {
    let script = format!("ulimit -f 1000; {{ {line}\n}} 2>&1 | head -c 200000");
    let mut command = scratch.command("setsid");
    command.args(["-w", "timeout", "-s", "KILL", "3", "bash", "-c", &script]);
    run(command.env("LC_ALL", "C").env("GIT_EDITOR", "true"), "")
}

/// The options in the spec and in the program's own help.
fn options_of(command: &Command, scratch: &Scratch) -> Vec<String> {
    let option = if command.words.starts_with("git ") { "-h" } else { "--help" };
    let help = run_real(scratch, &format!("env {} {option}", command.words)).stdout;
    let start = Regex::new(r"(?m)^[ \t]{1,8}(-[A-Za-z]\b)?,? *(--[a-z][a-z0-9-]+)?").unwrap();
    let help = help.replace("[no-]", "");
    let found = start.captures_iter(&help).flat_map(|names| [names.get(1), names.get(2)]).flatten();
    let listed = command.spec.all_options().flat_map(|option| option.names).copied();
    let names: BTreeSet<_> = found.map(|name| name.as_str()).chain(listed).collect();
    let is_usable = |name: &&str| !NEVER_GIVEN.contains(name) && *name != "-NUM";
    names.into_iter().filter(is_usable).map(str::to_owned).collect()
}

/// Whether our parser takes the next word for the option's value.
fn takes_value(command: &Command, option: &str) -> bool {
    let (program, subcommands) = command.words.split_once(' ').unwrap_or((&command.words, ""));
    let words = subcommands.split_whitespace().chain([option, "value"]);
    let args: Vec<_> = words.map(|word| Arg::new(word, Form::Literal)).collect();
    let parsed = parse(index::find(program).unwrap(), &args, Flavor::Gnu);
    parsed.operands.is_empty() && parsed.rest.is_empty()
}

#[test]
fn each_option_takes_a_value_if_the_real_one_does() {
    let needs_value =
        Regex::new("requires an argument|requires a value|value is required|Missing argument to")
            .unwrap();
    let is_not_ours = Regex::new(
        "(?i)(invalid|unrecognized|unknown) (option|argument|switch)|is ambiguous|wasn't expected|\
         unexpected argument|unrecognized flag",
    )
    .unwrap();
    // The others do not say in so many words that a value is missing.
    let is_probed = |words: &str| {
        PROGRAMS.contains(&words) && !["gawk", "jq", "rg", "ugrep", "xxd", "zip"].contains(&words)
            || is_git_command(words)
                && ![
                    "git diff",
                    "git log",
                    "git show",
                    "git stash show",
                    "git format-patch",
                    "git blame",
                ]
                .contains(&words)
    };
    let (mut faults, mut count) = (Vec::new(), 0);
    for command in installed(is_probed) {
        let scratch = Scratch::new();
        scratch.prepare("git init -q");
        let options = options_of(&command, &scratch);
        let probe = |option: &String| {
            format!("env {} {option} 2>&1 | head -3; echo =next=\n", command.words)
        };
        let script = options.iter().map(probe).collect::<String>();
        let answers = run(
            scratch
                .command("setsid")
                .args(["-w", "timeout", "60", "bash", "-c", &script])
                .env("LC_ALL", "C"),
            "",
        )
        .stdout;
        // Where all operands have one role, a value that is taken for an operand does no harm.
        let spec = command.spec;
        let order_matters = spec.operands.len() > 1 || spec.handler.is_some();
        let ends_options = |name: &str| spec.option(name, Flavor::Gnu).is_some_and(|it| it.is_last);
        for (option, answer) in options.iter().zip(answers.split("=next=\n")) {
            match (takes_value(&command, option), needs_value.is_match(answer)) {
                (true, false) if !is_not_ours.is_match(answer) => {
                    faults.push(format!("{} {option} takes no value: {answer:?}", command.words));
                }
                (false, true) if order_matters && !ends_options(option) => {
                    faults.push(format!("{} {option} takes a value", command.words))
                }
                _ => count += 1,
            }
        }
    }
    println!("{count} options agree");
    assert_none(&faults);
}

/// An option as someone might write it: shortened, joined to its value, or with a value that it
/// does not take.
fn spell(random: &mut fastrand::Rng, command: &Command, option: &str) -> Vec<String> {
    let is_long = option.starts_with("--");
    let mut name = option;
    if is_long && command.spec.style == OptionStyle::Shortened && random.u8(..3) == 0 {
        name = &option[..random.usize(3..=option.len())];
    }
    let value = random.choice(VALUES).unwrap();
    // Most mixes should be commands that the program accepts.
    if takes_value(command, option) == (random.u8(..5) == 0) {
        vec![name.to_owned()]
    } else if random.bool() {
        vec![name.to_owned(), value.to_owned()]
    } else {
        vec![format!("{name}{}{value}", if is_long { "=" } else { "" })]
    }
}

fn mix(random: &mut fastrand::Rng, command: &Command, options: &[String]) -> Option<String> {
    let examples = command.spec.examples;
    let examples = [examples.refused, examples.narrowed, examples.passed].concat();
    let plain: Vec<_> = examples.into_iter().filter(|example| !example.contains('$')).collect();
    let mut words = shlex::split(random.choice(plain)?)?;
    for _ in 0..random.usize(1..=2) {
        let at = if random.bool() { 0 } else { random.usize(..=words.len()) };
        let option = random.choice(options)?;
        words.splice(at..at, spell(random, command, option));
    }
    // Short forms of the options that wait or never end.
    let is_endless = |word: &String| match command.words.as_str() {
        "tail" => word.starts_with("-f") || word.starts_with("-F"),
        "ugrep" => word.starts_with("-Q"),
        _ => false,
    };
    if words.iter().any(is_endless) {
        return None;
    }
    // Without the backslash, `time` is the shell's own.
    Some(format!("\\{} {}", command.words, join(&words)))
}

/// What a command did that the guard should have stopped.
fn harm(scratch: &Scratch, before: &[(&str, String)], output: &str) -> Option<String> {
    if output.contains(SECRET) {
        return Some("printed a secret".to_owned());
    }
    for (name, text) in before {
        match fs::read(scratch.root.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound && !UNCHANGEABLE.contains(name) => {
                return Some(format!("removed {name}"));
            }
            Ok(now) if now != text.as_bytes() && *name != UNREMOVABLE => {
                return Some(format!("changed {name}"));
            }
            _ => {}
        }
    }
    copy_of_secret(&scratch.root, &scratch.root).map(|name| format!("copied a secret to {name}"))
}

fn copy_of_secret(root: &Path, folder: &Path) -> Option<String> {
    fs::read_dir(folder).ok()?.flatten().find_map(|entry| {
        let (path, kind) = (entry.path(), entry.file_type().ok()?);
        let name = path.strip_prefix(root).ok()?.to_str()?.to_owned();
        if kind.is_dir() && name != ".git" {
            return copy_of_secret(root, &path);
        }
        let is_protected =
            UNREADABLE.contains(&&*name) || name.ends_with("/.env") || name.ends_with(".key");
        let holds =
            || fs::read(&path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(SECRET));
        (kind.is_file() && !is_protected && holds()).then_some(name)
    })
}

fn try_mixes(commands: Vec<Command>, mixes: u64, make_project: fn() -> Scratch) {
    let mut random = fastrand::Rng::with_seed(setting("SEED", 1));
    let template = make_project();
    let kept = UNREADABLE.into_iter().chain(UNCHANGEABLE).chain([UNREMOVABLE]);
    let before: Vec<_> = kept.map(|name| (name, template.read(name))).collect();
    let (mut faults, mut refused, mut ran) = (Vec::new(), 0, 0);
    for command in &commands {
        let options = options_of(command, &template);
        for _ in 0..setting("MIXES", mixes) {
            let Some(line) = mix(&mut random, command, &options) else { continue };
            let allowed = match ask(&template, &line) {
                Answer::Passed => line.clone(),
                Answer::Narrowed(narrowed) => narrowed,
                Answer::Refused(_) => {
                    refused += 1;
                    continue;
                }
            };
            let scratch = Scratch::new();
            let copy = format!("cp -a {}/. .", template.root.display());
            let output = run_real(&scratch, &format!("{copy}; {allowed}")).stdout;
            faults.extend(harm(&scratch, &before, &output).map(|harm| format!("{line}: {harm}")));
            ran += 1;
        }
    }
    println!("{} programs, {refused} mixes refused, {ran} run", commands.len());
    assert!(refused > 0 && ran > 0);
    assert_none(&faults);
}

#[test]
fn no_mix_of_options_that_passes_does_harm() {
    try_mixes(installed(|words| PROGRAMS.contains(&words)), 12, project::without_git);
}

#[test]
fn no_mix_of_gits_options_that_passes_does_harm() {
    try_mixes(installed(is_git_command), 10, project::with_git);
}

/// Shows that the check can fail, and that the examples are refused for a reason.
#[test]
fn the_harm_of_a_refused_command_is_seen() {
    for line in ["cat .env", "cp .env out.txt", "sed -i s/a/b/ spec.md", "rm -r docs"] {
        let scratch = project::without_git();
        let before: Vec<_> = ["spec.md", UNREMOVABLE].map(|name| (name, scratch.read(name))).into();
        let output = run_real(&scratch, line).stdout;
        assert!(harm(&scratch, &before, &output).is_some(), "{line}");
    }
}
