//! Printing that several commands share.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

/// Prints a report for `--json`.
pub fn print_json(report: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(report)?)?)
}

/// A count on a terminal's standard error, which appears only once a walk proves long.
pub struct Progress {
    label: &'static str,
    count: u64,
    next_update: Option<Instant>,
    shown: bool,
}

impl Progress {
    const INTERVAL: Duration = Duration::from_millis(250);

    pub fn new(label: &'static str) -> Self {
        let next_update = std::io::stderr().is_terminal().then(|| Instant::now() + Self::INTERVAL);
        Self { label, count: 0, next_update, shown: false }
    }

    /// Counts one more file.
    pub fn tick(&mut self) {
        self.count += 1;
        if self.count.is_multiple_of(256)
            && self.next_update.is_some_and(|due| due <= Instant::now())
        {
            eprint!("\r{}: {} files", self.label, self.count);
            self.next_update = Some(Instant::now() + Self::INTERVAL);
            self.shown = true;
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.shown {
            eprint!("\r\x1b[K");
        }
    }
}
