//! `readignore set` and `readignore unset`.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};

use crate::guard::Guard;
use crate::host::{Places, decode_text, files, paths, printable};
use crate::policy::Policy;
use crate::secrets::edit::{self, Author, Edit, NewValue};
use crate::{agents, install, sandbox};

/// Set one key of a dotenv, JSON, YAML, TOML, INI or .tfvars file, without showing the file
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true))]
pub struct SetArgs {
    /// It is created if it does not exist
    file: PathBuf,
    /// In a nested format, names joined by dots, as in database.port
    key: String,
    /// It cannot take the place of a secret
    #[arg(group = "source", allow_negative_numbers = true)]
    value: Option<String>,
    /// Use 32 random bytes in hex, which are not shown
    #[arg(long, group = "source")]
    generate: bool,
    /// Type the value, unseen. Only this replaces a secret
    #[arg(long, group = "source")]
    prompt: bool,
}

/// Remove one key that holds no secret from such a file
#[derive(clap::Args)]
pub struct UnsetArgs {
    file: PathBuf,
    key: String,
}

pub fn set(args: SetArgs) -> anyhow::Result<ExitCode> {
    let (value, author) = match args.value {
        Some(value) => (NewValue::Given(value), Author::Agent),
        None if args.generate => (NewValue::Generated, Author::Agent),
        None => (NewValue::Typed(ask_for_value(&args.key)?), Author::User),
    };
    change(&args.file, &Edit { key: args.key, value: Some(value), author })
}

pub fn unset(args: UnsetArgs) -> anyhow::Result<ExitCode> {
    change(&args.file, &Edit { key: args.key, value: None, author: Author::Agent })
}

fn ask_for_value(key: &str) -> anyhow::Result<String> {
    ensure!(io::stdin().is_terminal(), "--prompt is for the user, in a terminal of their own");
    let typed = rpassword::prompt_password(format!("Value for {}: ", printable(key)))?;
    ensure!(!typed.trim().is_empty(), "nothing was typed, so nothing was changed");
    Ok(typed.trim().to_owned())
}

fn change(file: &Path, edit: &Edit) -> anyhow::Result<ExitCode> {
    let (key, name) = (&edit.key, file.display());
    let verb = if edit.value.is_some() { "set" } else { "unset" };
    let has_changed =
        rewrite(file, edit).with_context(|| format!("cannot {verb} {key} in {name}"))?;
    let report = match edit.value {
        Some(_) => format!("{key} is set in {name}."),
        None if has_changed => format!("{key} is removed from {name}."),
        None => format!("{name} has no {key}."),
    };
    writeln!(io::stdout(), "{}", printable(&report))?;
    Ok(ExitCode::SUCCESS)
}

fn rewrite(file: &Path, edit: &Edit) -> anyhow::Result<bool> {
    if let Some(has_changed) = sandbox::set_outside(file, edit)? {
        return Ok(has_changed);
    }
    let cwd = std::env::current_dir()?;
    let path = cwd.join(file);
    let real_path = paths::resolve(&path, &cwd, true).path;
    // Agents make calls in parallel. The folder is locked, since the file itself gets replaced.
    let _turn = File::open(real_path.with_file_name("")).inspect(|folder| drop(folder.lock()));

    let old = files::read(&real_path, edit::LARGEST_FILE)?.unwrap_or_default();
    let new = edit::apply(&real_path, &old, edit)?;
    if edit.author == Author::Agent {
        let policy = Policy::open(&cwd, &Places::from_environment())?;
        let verdict =
            Guard::new(&policy, &agents::hook_files()).check_setting(&path, &decode_text(&new));
        verdict.map_err(|refusal| anyhow!(refusal.message(&cwd)))?;
    }
    if new != old {
        install::replace_contents(&real_path, &new)?;
    }
    Ok(new != old)
}
