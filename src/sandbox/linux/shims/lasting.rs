//! Stops a command that would store a stand-in somewhere lasting, where it would pass for the
//! secret.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::MemfdFlags;

use crate::host::files;
use crate::sandbox::linux::mount_table::MountTable;
use crate::sandbox::linux::placeholders;
use crate::sandbox::linux::run_folder::{RunFolder, STAND_INS};

const LARGEST_INPUT: usize = 16 << 20;
/// They start the program that their first operand names.
const RUNNERS: [&str; 2] = ["npx", "bunx"];
#[rustfmt::skip]
const COMPOSE_FILES: [&str; 8] = [
    "compose.yaml", "compose.yml", "compose.override.yaml", "compose.override.yml",
    "docker-compose.yaml", "docker-compose.yml", "docker-compose.override.yaml",
    "docker-compose.override.yml",
];
/// With one of these, more than a Compose file's own text decides what is stored.
const FAR_REACHING_WORDS: [&str; 3] = ["build", "extends", "include"];

/// Where a command takes values from, beside its arguments and the files and variables that they
/// name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Arguments,
    /// Standard input.
    Input,
    /// The twins in its folder, and variables that start with `TF_VAR_`.
    Folder,
    /// As `Folder`, and what a Compose file names.
    Compose,
}

/// Programs, their subcommands that store values, and the source of those values.
#[rustfmt::skip]
const COMMANDS: &[(&[&str], &[&str], Source)] = &[
    (&["docker", "podman"], &["compose up", "compose run", "compose create", "stack deploy"],
        Source::Compose),
    (&["docker-compose", "podman-compose"], &["up", "run", "create"], Source::Compose),
    (&["docker", "podman"], &["login", "secret create"], Source::Input),
    (&["docker", "podman"], &["run", "create", "build"], Source::Arguments),
    (&["terraform", "tofu", "terragrunt"], &["apply", "import", "refresh"], Source::Folder),
    (&["pulumi"], &["up", "update"], Source::Folder),
    (&["pulumi"], &["config set"], Source::Input),
    (&["serverless", "sls", "cdk", "sam", "sst", "firebase"], &["deploy"], Source::Folder),
    (&["kubectl", "oc"], &["create", "apply", "replace", "patch", "set env"], Source::Input),
    (&["helm"], &["install", "upgrade"], Source::Input),
    (&["vercel"], &["env add", "env update"], Source::Input),
    (&["netlify"], &["env:set", "env:import"], Source::Arguments),
    (&["heroku"], &["config:set"], Source::Arguments),
    (&["railway"], &["variables"], Source::Arguments),
    (&["fly", "flyctl", "supabase"], &["secrets set", "secrets import"], Source::Input),
    (&["wrangler"], &["secret put", "secret bulk"], Source::Input),
    (&["firebase"], &["functions:secrets:set"], Source::Input),
    (&["gh", "glab"], &["secret set", "variable set"], Source::Input),
    (&["aws"], &["create-secret", "put-secret-value", "update-secret", "put-parameter"],
        Source::Arguments),
    (&["vault"], &["kv put", "kv patch", "write"], Source::Input),
];

pub fn programs<'a>() -> impl Iterator<Item = &'a str> {
    COMMANDS.iter().flat_map(|(programs, ..)| *programs).map(|program| &**program).chain(RUNNERS)
}

/// Fails with the cure if the command would store a stand-in. It may read standard input, and then
/// gives `command` a copy.
pub fn check(program: &str, arguments: &[OsString], command: &mut Command) -> io::Result<()> {
    let words: Vec<_> = arguments.iter().map(|word| word.to_string_lossy()).collect();
    let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
    let Some((subcommand, source)) = storing_subcommand(program, &words) else { return Ok(()) };
    let Some(folder) = RunFolder::find()? else { return Ok(()) };
    let stand_ins = StandIns(serde_json::from_slice(&fs::read(folder.join(STAND_INS))?)?);
    let mut found = stand_ins.in_named(&words.join("\n"), source)?;
    if found.is_none() && source == Source::Input && reads_input(program, &words) {
        found = stand_ins.in_input(command)?;
    }
    let Some(holder) = found else { return Ok(()) };
    Err(io::Error::other(format!(
        "`{program} {subcommand}` was not run: it would store a stand-in from {holder} in place of \
         the real secret. Ask the user to run it outside the sandbox, or to add \
         `run_outside = [\"{program} {subcommand} *\"]` under [sandbox] in \
         ~/.config/readignore/config.toml and start `readignore run` again."
    )))
}

fn storing_subcommand(program: &str, words: &[&str]) -> Option<(String, Source)> {
    let own_words = words.iter().take_while(|word| **word != "--");
    if own_words.clone().any(|word| *word == "--help" || word.starts_with("--dry-run")) {
        return None;
    }
    let operands: Vec<_> = own_words.copied().filter(|word| !word.starts_with('-')).collect();
    if RUNNERS.contains(&program) {
        let (package, rest) = operands.split_first()?;
        let (subcommand, source) = storing_subcommand(package.split('@').next()?, rest)?;
        return Some((format!("{package} {subcommand}"), source));
    }
    // The words may stand apart, since options' values are among the operands. What follows `exec`
    // is another program's.
    let is_given = |subcommand: &&&str| {
        let mut rest = operands.iter().take_while(|word| **word != "exec");
        subcommand.split(' ').all(|part| rest.any(|word| *word == part))
    };
    let mut rows = COMMANDS.iter().filter(|(programs, ..)| programs.contains(&program));
    rows.find_map(|(_, subcommands, source)| {
        Some((subcommands.iter().find(is_given)?.to_string(), *source))
    })
}

/// Reading input that is meant for a later command would take it away, or wait for ever.
fn reads_input(program: &str, words: &[&str]) -> bool {
    let names_input = |word: &&str| *word == "-" || word.ends_with("=-") || word.ends_with("stdin");
    let gives_value = |word: &&str| {
        word.contains('=') || ["-b", "--body", "-f", "--env-file", "--value"].contains(word)
    };
    let needs_flag = ["kubectl", "oc", "helm", "vault", "docker", "podman"].contains(&program);
    !io::stdin().is_terminal()
        && (words.iter().any(names_input) || !needs_flag && !words.iter().any(gives_value))
}

struct StandIns(Vec<String>);

impl StandIns {
    fn are_in(&self, bytes: &[u8]) -> bool {
        self.0.iter().any(|stand_in| memchr::memmem::find(bytes, stand_in.as_bytes()).is_some())
    }

    fn are_in_file(&self, file: &Path) -> bool {
        // What we cannot read, the command cannot store.
        text_of(file).is_some_and(|text| self.are_in(text.as_bytes()))
    }

    /// Whether a Compose file's text may take one from this dotenv file.
    fn are_taken_from(&self, file: &Path, compose: &str) -> bool {
        let text = text_of(file).unwrap_or_default();
        let is_named = |line: &str| {
            let entry = line.trim_start_matches("export ").split_once('=');
            entry.is_none_or(|(key, _)| compose.contains(key.trim()))
        };
        text.contains("COMPOSE_FILE")
            || text.lines().any(|line| self.are_in(line.as_bytes()) && is_named(line))
    }

    /// The first argument, file or variable of the command that holds one.
    fn in_named(&self, arguments: &str, source: Source) -> io::Result<Option<String>> {
        if self.are_in(arguments.as_bytes()) {
            return Ok(Some("its arguments".to_owned()));
        }
        let mut text = arguments.to_owned();
        if source == Source::Compose {
            let named =
                arguments.lines().filter(|it| it.ends_with(".yml") || it.ends_with(".yaml"));
            for settings in named.chain(COMPOSE_FILES).filter_map(|file| text_of(Path::new(file))) {
                text = text + "\n" + &settings;
            }
        }
        let names = || text.split(|it: char| it.is_whitespace() || "=,:@[]{}$\"'".contains(it));
        let mut files: Vec<_> = names().filter(|it| !it.is_empty()).map(PathBuf::from).collect();
        let loads_folder = matches!(source, Source::Folder | Source::Compose);
        if loads_folder {
            let chosen = arguments.lines().find_map(|word| word.strip_prefix("-chdir="));
            let folder = fs::canonicalize(chosen.unwrap_or("."))?;
            let table = MountTable::own()?;
            let twins = table.mounts_of(placeholders::SOURCE);
            let has_compose_file = text.len() > arguments.len();
            let takes_only_named = has_compose_file
                && !names().any(|word| FAR_REACHING_WORDS.contains(&word))
                && std::env::var_os("COMPOSE_FILE").is_none();
            let is_taken = |twin: &&Path| !takes_only_named || self.are_taken_from(twin, &text);
            let twins = twins.filter(|twin| twin.parent() == Some(&folder)).filter(is_taken);
            files.extend(twins.map(Path::to_owned));
        }
        if let Some(file) = files.iter().find(|file| self.are_in_file(file)) {
            return Ok(Some(file.display().to_string()));
        }
        let is_used = |name: &str| {
            loads_folder && name.starts_with("TF_VAR_") || names().any(|word| word == name)
        };
        let mut variables =
            std::env::vars_os().map(|(name, value)| (name.display().to_string(), value));
        let holder =
            variables.find(|(name, value)| self.are_in(value.as_encoded_bytes()) && is_used(name));
        Ok(holder.map(|(name, _)| format!("${name}")))
    }

    fn in_input(&self, command: &mut Command) -> io::Result<Option<String>> {
        let mut start = Vec::new();
        io::stdin().take(LARGEST_INPUT as u64).read_to_end(&mut start)?;
        if self.are_in(&start) {
            return Ok(Some("its input".to_owned()));
        }
        let mut copy = File::from(rustix::fs::memfd_create("input", MemfdFlags::CLOEXEC)?);
        copy.write_all(&start)?;
        io::copy(&mut io::stdin(), &mut copy)?;
        copy.rewind()?;
        command.stdin(copy);
        Ok(None)
    }
}

fn text_of(file: &Path) -> Option<String> {
    let bytes = files::read(file, LARGEST_INPUT).ok()??;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
