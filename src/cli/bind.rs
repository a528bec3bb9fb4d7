//! `readignore allow KEY`, which lets the broker give a secret to a server.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::question::confirm;
use crate::audit;
use crate::broker::{self, Endpoint, Protocol, bindings};
use crate::host::{Places, printable};
use crate::inventory::Inventory;
use crate::policy::{Policy, Section};

pub fn run(key: &str, host: Option<&str>) -> anyhow::Result<ExitCode> {
    let parse = |host| {
        Endpoint::parse(host, Protocol::Https)
            .context("--host takes a name, or an https, postgres, redis or rediss URL")
    };
    let server = host.map(parse).transpose()?;
    let places = Places::from_environment();
    let policy = Policy::open(&std::env::current_dir()?, &places)?;
    let protected = Inventory::new(&policy).complete(&mut |_| ()).protected;
    let usable = protected.iter().filter(|it| it.protection.masked_as() == Some(Section::Use));
    let paths: Vec<PathBuf> = usable.map(|it| it.real_path().to_owned()).collect();
    let as_text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    let variables: Vec<_> = std::env::vars_os().filter_map(as_text).collect();

    let proposed = broker::for_key(key, server.as_ref(), &paths, &variables);
    let cure = if host.is_none() { " with a server beside it. Name one with --host" } else { "" };
    ensure!(!proposed.is_empty(), "no [use] file or variable has a secret {key}{cure}");
    let mut status = ExitCode::FAILURE;
    for binding in proposed {
        if confirm(&printable(&format!("In the sandbox, {binding}. Allow that?")), false)? {
            bindings::confirm(&places, std::slice::from_ref(&binding))?;
            let record = audit::Record {
                agent: "broker",
                tool: &binding.endpoint.to_string(),
                outcome: audit::Outcome::Granted,
                path: binding.origin.file.as_deref(),
                rule: Some(key),
            };
            audit::record(&places, &record);
            writeln!(io::stdout(), "It holds from the next `readignore run` on.")?;
            status = ExitCode::SUCCESS;
        }
    }
    Ok(status)
}
