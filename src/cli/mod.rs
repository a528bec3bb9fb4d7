//! Arguments and printing, with a file per command.

mod adapters;
mod allow;
#[cfg(target_os = "linux")]
mod bind;
mod check;
mod completion;
mod doctor;
mod exec;
mod explain;
mod generate;
mod hook;
mod index;
mod init;
mod install;
mod log;
mod ls;
mod man;
mod matches;
pub mod output;
mod peek;
mod question;
mod run;
mod scan;
mod set;
mod setup;
mod uninstall;
mod update;
mod update_notice;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::error::ErrorKind;
use clap::{ArgAction, CommandFactory, Parser, Subcommand};

use crate::host::printable;
use crate::sandbox;

/// One gitignore-style file says what AI coding agents may not read, edit or delete
#[derive(Parser)]
#[command(name = "readignore", version, disable_version_flag = true)]
#[command(after_help = "Start with `readignore setup` in a repository.")]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    folder: Option<PathBuf>,
    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long, action = ArgAction::Version)]
    version: (),
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Setup(setup::Args),
    Init(init::Args),
    Install(install::Args),
    Update(update::Args),
    Uninstall(uninstall::Args),
    Generate(generate::Args),
    Adapters(adapters::Args),
    Check(check::Args),
    Doctor(doctor::Args),
    Match(matches::Args),
    Explain(explain::Args),
    Ls(ls::Args),
    Index(index::Args),
    Peek(peek::Args),
    Set(set::SetArgs),
    Unset(set::UnsetArgs),
    Scan(scan::Args),
    Exec(exec::Args),
    Run(run::Args),
    Allow(allow::Args),
    Log(log::Args),
    Hook(hook::Args),
    Completion(completion::Args),
    Man(man::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    crate::host::background::allow();
    let arguments: Vec<OsString> = std::env::args_os().collect();
    if let Some(status) = hook::intercept(arguments.get(1..).unwrap_or_default()) {
        return status;
    }
    if arguments.get(1).is_some_and(|word| word == sandbox::HELPER_ARGUMENT) {
        return sandbox::helper(&arguments[2..]);
    }
    let outcome = match Cli::try_parse_from(&arguments) {
        Ok(cli) => dispatch(cli),
        Err(error) => return report_usage(&error, &arguments),
    };
    outcome.unwrap_or_else(|error| {
        let reader_left = error
            .downcast_ref::<io::Error>()
            .is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe);
        if !reader_left {
            eprintln!("readignore: {}", printable(&format!("{error:#}")));
        }
        ExitCode::FAILURE
    })
}

/// Exits as the Go tool does: 1 for a usage error, and 0 for help on any topic.
fn report_usage(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    if error.kind() == ErrorKind::InvalidSubcommand
        && arguments.get(1).is_some_and(|word| word == "help")
    {
        let _ = Cli::command().print_help();
    } else if error.use_stderr() {
        let message = error.render().to_string();
        eprint!("readignore: {}", message.strip_prefix("error: ").unwrap_or(&message));
        return ExitCode::FAILURE;
    } else {
        let _ = error.print();
    }
    ExitCode::SUCCESS
}

fn dispatch(cli: Cli) -> anyhow::Result<ExitCode> {
    if let Some(folder) = &cli.folder {
        std::env::set_current_dir(folder)
            .with_context(|| format!("cannot enter {}", folder.display()))?;
    }
    let Some(command) = cli.command else {
        Cli::command().print_help()?;
        return Ok(ExitCode::SUCCESS);
    };
    let is_quiet = matches!(
        command,
        Command::Hook(_)
            | Command::Index(_)
            | Command::Match(_)
            | Command::Run(_)
            | Command::Exec(_)
            | Command::Update(_)
    );
    let outcome = match command {
        Command::Setup(args) => setup::run(args),
        Command::Init(args) => init::run(args),
        Command::Install(args) => install::run(args),
        Command::Update(args) => update::run(args),
        Command::Uninstall(args) => uninstall::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Adapters(args) => adapters::run(args),
        Command::Check(args) => check::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Match(args) => matches::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Ls(args) => ls::run(args),
        Command::Index(args) => index::run(args),
        Command::Peek(args) => peek::run(args),
        Command::Set(args) => set::set(args),
        Command::Unset(args) => set::unset(args),
        Command::Scan(args) => scan::run(args),
        Command::Exec(args) => exec::run(args),
        Command::Run(args) => run::run(args),
        Command::Allow(args) => allow::run(args),
        Command::Log(args) => log::run(args),
        Command::Hook(args) => hook::run(args),
        Command::Completion(args) => completion::run(args, Cli::command()),
        Command::Man(args) => man::run(args, Cli::command()),
    };
    if !is_quiet {
        update_notice::show();
    }
    outcome
}
