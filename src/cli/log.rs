//! `readignore log`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::Context;
use serde::Serialize;

use super::install::findings::counted;
use super::install::selection::agent_ids;
use super::output::print_json;
use crate::audit::{self, Line};
use crate::host::{Places, paths, printable};

const RECORDS_SHOWN: usize = 20;
const PATHS_SHOWN: usize = 10;

/// Show what was refused, narrowed, masked or let through
#[derive(clap::Args)]
pub struct Args {
    /// Only this agent's calls
    #[arg(long, value_parser = agent_ids())]
    agent: Option<String>,
    /// Only this outcome
    #[arg(long, value_parser = audit::Outcome::ALL.map(audit::Outcome::name))]
    decision: Option<String>,
    /// Only calls of this tool
    #[arg(long)]
    tool: Option<String>,
    /// Only this file, or what lies in this folder
    #[arg(long)]
    path: Option<PathBuf>,
    /// Only since a time ago (90m, 2days) or a date in UTC (2027-01-31)
    #[arg(long, value_name = "WHEN", value_parser = parse_time)]
    since: Option<SystemTime>,
    /// Only the last N records [default: 20, and all with --json or --summary]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Count the records by outcome, agent and path
    #[arg(long)]
    summary: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Summary<'a> {
    records: usize,
    decisions: BTreeMap<&'a str, usize>,
    agents: BTreeMap<&'a str, usize>,
    paths: BTreeMap<&'a str, usize>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (places, cwd) = (Places::from_environment(), std::env::current_dir()?);
    let mut lines = audit::read(&places)
        .with_context(|| format!("cannot read {}", audit::path(&places).display()))?;
    let is_log_empty = lines.is_empty();
    lines.retain(|line| args.selects(line, &cwd));
    let limit =
        args.limit.unwrap_or(if args.json || args.summary { usize::MAX } else { RECORDS_SHOWN });
    let shown = &lines[lines.len().saturating_sub(limit)..];

    let mut out = std::io::stdout().lock();
    match (args.json, args.summary) {
        (true, true) => print_json(&Summary::of(shown))?,
        (true, false) => print_json(&shown)?,
        _ if is_log_empty => writeln!(out, "Nothing has been refused, narrowed or masked yet.")?,
        _ if lines.is_empty() => writeln!(out, "No record matches.")?,
        (false, true) => Summary::of(shown).print(&mut out, &cwd)?,
        (false, false) => {
            shown.iter().try_for_each(|line| print_line(&mut out, line, &cwd))?;
            let cut = if shown.len() < lines.len() {
                format!(" The last {} are shown.", shown.len())
            } else {
                String::new()
            };
            writeln!(out, "{}{cut}", Summary::of(&lines).headline())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn selects(&self, line: &Line, cwd: &Path) -> bool {
        let is = |wanted: &Option<String>, value: &str| {
            wanted.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(value))
        };
        let is_below = |wanted: &PathBuf| {
            line.path.as_deref().is_some_and(|path| {
                Path::new(path).starts_with(paths::normalize(&cwd.join(wanted)))
            })
        };
        is(&self.agent, &line.agent)
            && is(&self.decision, &line.decision)
            && is(&self.tool, &line.tool)
            && self.path.as_ref().is_none_or(is_below)
            && self.since.is_none_or(|since| {
                humantime::parse_rfc3339(&line.time).is_ok_and(|time| time >= since)
            })
    }
}

fn parse_time(text: &str) -> Result<SystemTime, &'static str> {
    let ago = humantime::parse_duration(text).ok();
    let ago = ago.map(|ago| SystemTime::now().checked_sub(ago).unwrap_or(SystemTime::UNIX_EPOCH));
    let date = || {
        [text, &format!("{text} 00:00:00")]
            .into_iter()
            .find_map(|it| humantime::parse_rfc3339_weak(it).ok())
    };
    ago.or_else(date).ok_or("write a time ago, such as 2h, or a date, such as 2027-01-31")
}

fn print_line(out: &mut impl Write, line: &Line, cwd: &Path) -> std::io::Result<()> {
    let time =
        line.time.split_once('.').map_or(line.time.clone(), |(seconds, _)| format!("{seconds}Z"));
    let path = line.path.as_deref().map_or("-".into(), |path| paths::relative(path.as_ref(), cwd));
    let (Line { decision, agent, tool, .. }, rule) =
        (line, line.rule.as_deref().unwrap_or_default());
    let rule = rule.replace(&format!(" {}{}", cwd.display(), std::path::MAIN_SEPARATOR), " ");
    let text = format!("{time}  {decision:<8}  {agent:<11}  {tool:<8}  {}  {rule}", path.display());
    writeln!(out, "{}", printable(text.trim_end()))
}

impl<'a> Summary<'a> {
    fn of(lines: &'a [Line]) -> Self {
        let mut summary = Self { records: lines.len(), ..Self::default() };
        for line in lines {
            *summary.decisions.entry(&line.decision).or_default() += 1;
            *summary.agents.entry(&line.agent).or_default() += 1;
            line.path.iter().for_each(|path| *summary.paths.entry(path).or_default() += 1);
        }
        summary
    }

    fn headline(&self) -> String {
        let decisions: Vec<_> =
            self.decisions.iter().map(|(name, count)| format!("{count} {name}")).collect();
        printable(&format!("{}: {}.", counted(self.records, "record"), decisions.join(", ")))
    }

    fn print(&self, out: &mut impl Write, cwd: &Path) -> std::io::Result<()> {
        writeln!(out, "{}", self.headline())?;
        for (heading, counts) in [("By agent", &self.agents), ("By path", &self.paths)] {
            let mut counts: Vec<_> = counts.iter().collect();
            counts.sort_by_key(|&(_, count)| Reverse(count));
            writeln!(out, "\n{heading}")?;
            for (name, count) in counts.into_iter().take(PATHS_SHOWN) {
                writeln!(
                    out,
                    "{count:>7}  {}",
                    printable(&paths::relative(name.as_ref(), cwd).to_string_lossy())
                )?;
            }
        }
        Ok(())
    }
}
