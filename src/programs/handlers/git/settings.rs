//! `git remote` and `git config`, which print the token in a remote's URL or in a header.

use super::command::GitCall;
use super::repository::required;
use crate::programs::access::Exposure;
use crate::programs::exposure::is_secret;
use crate::shell::error::Result;

impl GitCall<'_, '_> {
    pub fn expose_settings(&mut self) -> Result<()> {
        let Some(repository) = &self.repository else { return Ok(()) };
        let has = |words: &[&str]| self.args().iter().any(|arg| words.contains(&&*arg.text));
        let is_printed = |key: &str| match self.parsed.subcommands[..] {
            ["remote"] => {
                key.starts_with("remote.") && has(&["-v", "--verbose", "get-url", "show"])
            }
            // A value after the key sets it.
            _ => {
                has(&["-l", "--list", "list", "--get-regexp", "--get-urlmatch"])
                    || self.args().last().is_some_and(|arg| arg.text == key)
                        && !has(&["--unset", "unset"])
            }
        };
        if !self.context.is_exposed(self.state)
            || !matches!(self.parsed.subcommands[..], ["remote" | "config"])
        {
            return Ok(());
        }
        let settings = required(repository.ask("config", &["--list", "-z"], &[]))?;
        let mut entries = settings.iter().filter_map(|entry| entry.split_once('\n'));
        if entries.any(|(key, value)| is_printed(key) && is_secret(key, value)) {
            self.context.expose(Exposure::GitSetting);
        }
        Ok(())
    }
}
