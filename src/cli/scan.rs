//! `readignore scan`.

use std::io::{self, Write};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::output::print_json;
use super::question::confirm;
use crate::host::{Places, printable};
use crate::policy::Policy;
use crate::scan::{self, Activity, Records, Report, Scrubbed};

const MOST_SIGHTINGS_SHOWN: usize = 5;

/// Find the secrets that agents have already seen, in their transcripts and logs
#[derive(clap::Args)]
pub struct Args {
    /// Replace them in those files. They must still be rotated
    #[arg(long)]
    scrub: bool,
    /// Scrub without asking
    #[arg(long, short, requires = "scrub")]
    yes: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct FullReport {
    #[serde(flatten)]
    found: Report,
    scrubbed: Vec<String>,
    not_scrubbed: Vec<scan::Skipped>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let places = Places::from_environment();
    let policy = Policy::open(&std::env::current_dir()?, &places)?;
    let records = Records::find(&places);
    let found = search(&policy, &records)?;
    if !args.json {
        print_leaks(&found)?;
    }
    let mut report = FullReport { found, scrubbed: Vec::new(), not_scrubbed: Vec::new() };
    let count = report.found.replacements.len();
    let question = format!("Replace the secrets in {count} of these files, with no backup?");
    if args.scrub && count > 0 && (args.yes || confirm(&question, false)?) {
        scrub(&records, &Activity::now(&places), &mut report);
        if !args.json {
            print_scrubbed(&report)?;
        }
    } else if count > 0 && !args.json && !args.scrub {
        writeln!(io::stdout(), "`readignore scan --scrub` removes them from these files.")?;
    }
    if args.json {
        print_json(&report)?;
    }
    Ok(if count == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Shows a progress bar on a terminal.
pub fn search(policy: &Policy, records: &Records) -> anyhow::Result<Report> {
    let style = ProgressStyle::with_template("Searching {bar:30} {bytes}/{total_bytes}")?;
    let bar = ProgressBar::new(records.total_bytes()).with_style(style);
    let report = scan::search(records, &scan::mask_for(policy, records)?, &|bytes| bar.inc(bytes));
    bar.finish_and_clear();
    Ok(report)
}

fn scrub(records: &Records, activity: &Activity, report: &mut FullReport) {
    for (index, replacements) in &report.found.replacements {
        let record = &records.files[*index];
        let file = record.path.display().to_string();
        let cause = match scan::scrub(record, replacements, activity) {
            Ok(Scrubbed::Done) => {
                report.scrubbed.push(file);
                continue;
            }
            Ok(Scrubbed::InUse) => {
                format!("it is in use. Close {} and scrub again", record.agent.name)
            }
            Err(error) => error.to_string(),
        };
        report.not_scrubbed.push(scan::Skipped { file, cause });
    }
}

fn print_leaks(report: &Report) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for leak in &report.leaks {
        match leak.issuer.as_ref().filter(|issuer| **issuer != leak.secret) {
            Some(issuer) => writeln!(out, "{} ({issuer})", printable(&leak.secret))?,
            None => writeln!(out, "{}", printable(&leak.secret))?,
        }
        for seen in leak.sightings.iter().take(MOST_SIGHTINGS_SHOWN) {
            writeln!(out, "  {}  {}  {}", seen.date, seen.agent, printable(&seen.file))?;
        }
        if leak.sightings.len() > MOST_SIGHTINGS_SHOWN {
            let more = leak.sightings.len() - MOST_SIGHTINGS_SHOWN;
            writeln!(out, "  and {more} more, which --json lists")?;
        }
    }
    for skipped in &report.skipped {
        writeln!(out, "not searched: {}: {}", printable(&skipped.file), skipped.cause)?;
    }
    writeln!(out, "{}", report.summary())
}

fn print_scrubbed(report: &FullReport) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for left in &report.not_scrubbed {
        writeln!(out, "left as it is: {}: {}", printable(&left.file), left.cause)?;
    }
    let count = report.scrubbed.len();
    writeln!(out, "Files scrubbed: {count}. The model's provider has still seen these secrets.")
}
