//! `readignore peek`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::output::print_json;
use crate::host::printable;
use crate::secrets::Outline;

const MOST_MEBIBYTES: u64 = 16;

/// Show a protected file's keys and shape, without values or comments
#[derive(clap::Args)]
pub struct Args {
    /// A dotenv, JSON, YAML, TOML, INI, .netrc or PEM file
    file: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let name = args.file.display();
    let metadata = fs::metadata(&args.file).with_context(|| format!("cannot read {name}"))?;
    ensure!(metadata.is_file(), "{name} is not a file; `readignore ls` lists the protected files");
    ensure!(
        metadata.len() <= MOST_MEBIBYTES << 20,
        "{name} is larger than {MOST_MEBIBYTES} MiB, peek's limit"
    );
    let bytes = fs::read(&args.file).with_context(|| cannot_read(&args.file))?;
    // A link's own name could pass a file off as another format, in which its values read as keys.
    let outline = Outline::new(&dunce::canonicalize(&args.file)?, &bytes);
    if args.json {
        print_json(&outline)?;
    } else {
        print_outline(&printable(&name.to_string()), &outline)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The context for a failed read, with the cure where the sandbox may be the cause.
pub(super) fn cannot_read(file: &Path) -> String {
    let is_sandboxed = std::env::var_os("READIGNORE_SANDBOX").is_some() && file.exists();
    let cure = if is_sandboxed {
        " inside the sandbox, unless it is started with --allow-read"
    } else {
        ""
    };
    format!("cannot read {}{cure}", file.display())
}

fn print_outline(file: &str, outline: &Outline) -> anyhow::Result<()> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    let format = serde_json::to_value(outline.format)?;
    let lines = match outline.lines {
        0 => String::new(),
        1 => ", 1 line".to_owned(),
        count => format!(", {count} lines"),
    };
    writeln!(out, "{file}: {}{lines}; values are not shown", format.as_str().unwrap_or_default())?;
    let width = outline.keys.iter().map(|key| key.name.len()).max().unwrap_or(0).min(60);
    for key in &outline.keys {
        let state = if key.set { format!("set    {}", key.kind) } else { "empty".to_owned() };
        writeln!(out, "{}", format!("{:width$}  {state}", key.name).trim_start())?;
    }
    if outline.keys.is_empty() && !outline.format.has_keys() {
        writeln!(
            out,
            "a file of this kind has no keys to list; ask the user for what you need from it"
        )?;
    } else if outline.truncated {
        writeln!(out, "keys are left out: there are too many, or they could be parts of a value")?;
    }
    for problem in &outline.problems {
        writeln!(out, "line {}: {}", problem.line, problem.cause)?;
    }
    Ok(out.flush()?)
}
