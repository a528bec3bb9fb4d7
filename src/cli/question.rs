//! Asks the user for a yes or a no.

use std::io::{self, IsTerminal, Write};

use anyhow::ensure;

/// `usual` is what the Enter key alone means. The question goes to standard error.
pub fn confirm(question: &str, usual: bool) -> anyhow::Result<bool> {
    let (mut out, mut answer) = (io::stderr(), String::new());
    write!(out, "{question} {} ", if usual { "[Y/n]" } else { "[y/N]" })?;
    let is_answered = io::stdin().read_line(&mut answer)? > 0;
    if !is_answered || !io::stdin().is_terminal() {
        writeln!(out)?;
    }
    ensure!(is_answered, "nothing was changed, since no answer came. --yes does not ask");
    Ok(match answer.trim().to_lowercase().as_str() {
        "" => usual,
        answer => answer == "y" || answer == "yes",
    })
}
