//! The servers that the sandbox's broker may send secrets to, once the user has seen them.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::host::Places;

#[cfg(target_os = "linux")]
pub struct Hosts(Vec<crate::broker::bindings::Binding>);

#[cfg(target_os = "linux")]
impl Hosts {
    pub fn named_in(places: &Places, use_files: &[PathBuf]) -> io::Result<Self> {
        let real: Vec<_> =
            use_files.iter().filter_map(|path| dunce::canonicalize(path).ok()).collect();
        crate::broker::unconfirmed(places, &real).map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        if !self.is_empty() {
            writeln!(out, "Inside `readignore run`, each of these secrets will work at one host:")?;
        }
        let mut lines = self.0.iter().map(|binding| crate::host::printable(&binding.to_string()));
        lines.try_for_each(|line| writeln!(out, "  {line}"))
    }

    pub fn confirm(&self, places: &Places) -> io::Result<()> {
        if self.is_empty() { Ok(()) } else { crate::broker::bindings::confirm(places, &self.0) }
    }

    /// The file that holds what was confirmed.
    pub fn record(places: &Places) -> Option<PathBuf> {
        Some(crate::broker::bindings::path(places))
    }
}

/// Only Linux has a broker.
#[cfg(not(target_os = "linux"))]
pub struct Hosts;

#[cfg(not(target_os = "linux"))]
#[allow(clippy::unused_self, clippy::unnecessary_wraps, reason = "the same calls as on Linux")]
impl Hosts {
    pub fn named_in(_: &Places, _: &[PathBuf]) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn is_empty(&self) -> bool {
        true
    }

    pub fn print(&self, _: &mut impl Write) -> io::Result<()> {
        Ok(())
    }

    pub fn confirm(&self, _: &Places) -> io::Result<()> {
        Ok(())
    }

    pub fn record(_: &Places) -> Option<PathBuf> {
        None
    }
}
