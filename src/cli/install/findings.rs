//! Prints what `check` and `doctor` found, as a compiler would.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::report::short;
use crate::agents::plan::Target;
use crate::host::printable;
use crate::install::health::Finding;

const ITEMS_SHOWN: usize = 10;

/// Errors first, and each finding once.
pub fn arrange(findings: Vec<Finding>) -> Vec<Finding> {
    let mut arranged: Vec<Finding> = findings;
    arranged.sort_by_key(|finding| finding.severity);
    let mut seen = std::collections::HashSet::new();
    arranged
        .retain(|finding| seen.insert((finding.file.clone(), finding.line, finding.cause.clone())));
    arranged
}

pub fn print(out: &mut impl Write, findings: &[Finding], target: &Target) -> io::Result<()> {
    let bold = Style::new().bold();
    for finding in findings {
        let (severity, colour) = if finding.is_error() {
            ("error", AnsiColor::Red)
        } else {
            ("warning", AnsiColor::Yellow)
        };
        let style = colour.on_default().bold();
        let place = short(&finding.file, target)
            + &finding.line.map(|line| format!(":{line}")).unwrap_or_default();
        writeln!(
            out,
            "\n{bold}{place}:{bold:#} {style}{severity}:{style:#} {}",
            printable(&finding.cause)
        )?;
        writeln!(out, "  cure: {}", printable(&finding.cure))?;
        finding
            .items
            .iter()
            .take(ITEMS_SHOWN)
            .try_for_each(|item| writeln!(out, "    {}", printable(item)))?;
        if let Some(more @ 1..) = finding.items.len().checked_sub(ITEMS_SHOWN) {
            writeln!(out, "    and {more} more, which --json lists")?;
        }
    }
    Ok(())
}

/// A tick or a cross.
pub fn mark(is_good: bool) -> String {
    let (sign, colour) = if is_good { ('✓', AnsiColor::Green) } else { ('✗', AnsiColor::Red) };
    let style = colour.on_default();
    format!("{style}{sign}{style:#}")
}

/// Between a tick and a cross.
pub fn caution() -> String {
    let style = AnsiColor::Yellow.on_default();
    format!("{style}!{style:#}")
}

/// As in "1 error" and "2 errors".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few of a list, on one line.
pub fn some_of(items: &[String], limit: usize) -> String {
    let more = items.len().saturating_sub(limit);
    let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
    printable(&items[..items.len() - more].join(", ")) + &rest
}
