//! The macOS sandbox: a Seatbelt profile made from the same rules. It has not yet run on macOS.
//!
//! It is built on every Unix, so that the profile can be tested against the matcher anywhere.

mod filter;
mod profile;
mod regex;

use std::convert::Infallible;
use std::fs;
use std::process::{Command, Stdio};

pub use self::filter::Filter;
pub use self::profile::Profile;
use super::environment;
use super::error::{Attempt, Error, Result};
use super::request::Request;
use crate::host::printable;
use crate::policy::Policy;
use crate::secrets::{Judging, judge_value};

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

/// Tests the profile, and becomes the command under it.
pub fn run(policy: &Policy, request: &Request) -> Result<Infallible> {
    let profile = Profile::new(policy, request)?;
    self_test(&profile)?;
    let mut command = under(&profile);
    command.arg(&request.program);
    withhold_secret_variables(&mut command, &request.real_variables(policy));
    std::process::exit(environment::execute(command, request, &policy.places().home))
}

/// With no broker a stand-in would only fail later, and less plainly.
fn withhold_secret_variables(command: &mut Command, real: &[String]) {
    let mut withheld = Vec::new();
    for (name, value) in std::env::vars_os() {
        let text = name.to_string_lossy().into_owned();
        let secrecy = judge_value(&text, &value.to_string_lossy(), Judging::NamesAndShapes);
        if secrecy.holds_secret() && !real.contains(&text) {
            command.env_remove(name);
            withheld.push(text);
        }
    }
    if !withheld.is_empty() {
        let names = withheld.join(", ");
        eprintln!("readignore: withheld {}. --allow-env NAME passes one on.", printable(&names));
    }
}

fn under(profile: &Profile) -> Command {
    let mut command = Command::new(SANDBOX_EXEC);
    command.arg("-p").arg(profile.to_string()).arg("--");
    command
}

/// Adds a made-up secret to the profile, and tries to read it and the plain file beside it.
fn self_test(profile: &Profile) -> Result<()> {
    let action = "prepare its self-test";
    let scratch = tempfile::tempdir().to(action)?;
    let folder = fs::canonicalize(scratch.path()).to(action)?;
    let mut profile = profile.clone();
    let secret = Filter::Regex(format!("^/{}$", regex::of_glob("**/readignore-*-secret", true)));
    profile.unreadable = Filter::any(profile.unreadable.into_iter().chain([secret]));
    let read = |name: &str| {
        fs::write(folder.join(name), "made-up").to(action)?;
        under(&profile)
            .arg("/bin/cat")
            .arg(folder.join(name))
            .stdin(Stdio::null())
            .output()
            .to("run sandbox-exec")
    };
    let plain = read("readignore-test-plain")?;
    if !plain.status.success() {
        return Err(Error::Unavailable {
            cause: String::from_utf8_lossy(&plain.stderr).trim().to_owned(),
            cure: "Seatbelt sandboxes do not nest: start readignore outside any other.",
        });
    }
    match read("readignore-test-secret")?.stdout.as_slice() {
        [] => Ok(()),
        _ => Err(Error::SelfTest("a made-up secret could be opened".to_owned())),
    }
}
