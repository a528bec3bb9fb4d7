//! `readignore ls`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::output::{Progress, print_json};
use crate::host::{paths, printable};
use crate::policy::{Kind, Policy, Rule, Section, Step};

/// List every protected file, with the rule that covers it
#[derive(clap::Args)]
pub struct Args {
    /// Where to look [default: the whole project]
    folder: Option<PathBuf>,
    /// List [hide] noise too, and look inside dependency and cache folders
    #[arg(short, long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Row {
    path: String,
    rules: Vec<Rule>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let policy = Policy::here()?;
    let rows = protected(&policy, &args)?;
    if args.json {
        print_json(&rows)?;
        return Ok(ExitCode::SUCCESS);
    }
    let width = rows.iter().map(|row| row.path.chars().count()).max().unwrap_or(0).min(48);
    let mut out = BufWriter::new(std::io::stdout().lock());
    for row in &rows {
        let rules: Vec<_> = row.rules.iter().map(|rule| rule.seen_from(policy.cwd())).collect();
        writeln!(out, "{:width$}  {}", printable(&row.path), printable(&rules.join(", ")))?;
    }
    out.flush()?;
    if rows.is_empty() {
        eprintln!("No file here is protected.");
    }
    Ok(ExitCode::SUCCESS)
}

fn protected(policy: &Policy, args: &Args) -> anyhow::Result<Vec<Row>> {
    let root = match &args.folder {
        Some(folder) => paths::normalize(&policy.cwd().join(folder)),
        None => policy.project_root(),
    };
    anyhow::ensure!(root.is_dir(), "{} is not a folder", root.display());
    let sections: Vec<_> =
        Section::ALL.into_iter().filter(|&section| args.all || section != Section::Hide).collect();
    let mut progress = Progress::new("Looking");
    let mut rows = Vec::new();
    policy.walk(&root, &mut |entry| {
        progress.tick();
        // A folder of noise is one row, however much it holds.
        let is_whole = entry.name() == ".git" || entry.is_noise() && !args.all;
        if entry.kind != Kind::Folder || is_whole {
            let covering = sections.iter().filter(|&&section| entry.protection.has(section));
            let rules: Vec<_> = covering.filter_map(|&section| entry.rule(section)).collect();
            if !rules.is_empty() {
                let slash = if entry.kind == Kind::Folder { "/" } else { "" };
                rows.push(Row {
                    path: format!("{}{slash}", paths::relative(entry.path, policy.cwd()).display()),
                    rules,
                });
            }
        }
        if is_whole { Step::Skip } else { Step::Enter }
    })?;
    rows.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(rows)
}
