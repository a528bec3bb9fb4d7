//! `readignore exec`.

#[cfg_attr(unix, path = "exec/unix.rs")]
#[cfg_attr(not(unix), path = "exec/windows.rs")]
mod platform;
mod relay;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, PipeReader};
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, thread};

use anyhow::{Context, bail, ensure};

use crate::host::{Places, printable, read_text};
use crate::policy::Policy;
use crate::secrets::formats::dotenv;
use crate::secrets::{Collector, Masker};
use relay::{Ending, Target};

/// Give a program the variables of a dotenv file, and mask secrets in its output
#[derive(clap::Args)]
pub struct Args {
    /// A file of NAME=value lines; repeat it for several, and the last wins
    #[arg(long, value_name = "FILE", default_value = ".env")]
    env_file: Vec<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (variables, masker) = load(&args.env_file)?;
    let mut command = Command::new(platform::program(&args.command[0]));
    command.args(&args.command[1..]).envs(variables);
    let pipes = connect(&mut command)?;
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => {
            eprintln!(
                "readignore: cannot run {}: {error}",
                printable(&args.command[0].to_string_lossy())
            );
            return Ok(ExitCode::from(if error.kind() == io::ErrorKind::NotFound {
                127
            } else {
                126
            }));
        }
    };
    // It holds the pipes' writing ends.
    drop(command);
    let signals = platform::Signals::catch()?;
    // A file that cannot be read twice, such as `<(...)`, rules out a successor.
    let may_leave = args.env_file.iter().all(|file| file.is_file());
    let (running, still_running) = io::pipe()?;
    let status = thread::scope(|scope| {
        let relay = |(pipe, target): (PipeReader, Target)| {
            let (masker, running, files) = (&masker, may_leave.then_some(&running), &args.env_file);
            scope.spawn(move || match relay::copy(&pipe, target, masker, running)? {
                Ending::Closed => Ok(()),
                Ending::StillOpen => start_successor(pipe, target, files),
            })
        };
        let relays: Vec<_> = pipes.into_iter().map(relay).collect();
        let status = signals.forward_until_exit(&mut child);
        drop(still_running);
        for relay in relays {
            match relay.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                // The program has met the closed pipe too, and its status tells.
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error),
                _ => {}
            }
        }
        status
    });
    Ok(platform::exit_like(status.context("cannot pass on the program's output")?))
}

/// The files' variables, and a mask of their secrets and the project's.
fn load(files: &[PathBuf]) -> anyhow::Result<(BTreeMap<String, String>, Masker)> {
    let policy = Policy::open(&env::current_dir()?, &Places::from_environment())?;
    let mut collector = Collector::new(&policy);
    let mut variables = BTreeMap::new();
    for file in files {
        let text = read_text(file).with_context(|| super::peek::cannot_read(file))?;

        let document = dotenv::parse(&text, &|name| {
            variables.get(name).cloned().or_else(|| env::var(name).ok())
        });
        if let Some(flaw) = document.flaws.first() {
            bail!(
                "{}:{}: {}; mend the line, or start it with #",
                file.display(),
                flaw.line,
                flaw.cause
            );
        }

        for (index, value) in document.scalars() {
            ensure!(
                !value.text.contains(['\0', '\u{fffd}']),
                "{} is not UTF-8; save it as that",
                file.display()
            );
            variables
                .extend(document.names(index).map(|name| (name.to_owned(), value.text.clone())));
        }
        collector.add_document(&std::path::absolute(file)?, &text, document);
    }
    collector.add_protected_files()?;
    Ok((variables, collector.finish()))
}

/// Gives the program a pipe for each stream, or one for both where they go to the same place,
/// which keeps their order.
fn connect(command: &mut Command) -> io::Result<Vec<(PipeReader, Target)>> {
    let (output, writer) = platform::pipe()?;
    let mut pipes = vec![(output, Target::Stdout)];
    if platform::streams_are_joined() {
        command.stderr(writer.try_clone()?);
    } else {
        let (errors, writer) = platform::pipe()?;
        pipes.push((errors, Target::Stderr));
        command.stderr(writer);
    }
    command.stdout(writer);
    Ok(pipes)
}

/// The program left a process in the background. We return as the program did, and another
/// `exec` masks what that process writes from now on.
fn start_successor(pipe: PipeReader, target: Target, files: &[PathBuf]) -> io::Result<()> {
    let mut successor = Command::new(env::current_exe()?);
    successor.arg("exec").stdin(pipe).stdout(target.open()?).stderr(target.open()?);
    for file in files {
        successor.arg("--env-file").arg(std::path::absolute(file)?);
    }
    successor.args(["--", "/bin/sh", "-c", "command -p cat"]).spawn().map(drop)
}
