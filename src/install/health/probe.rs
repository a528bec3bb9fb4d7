//! Tries each layer against a made-up secret.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::hook_command::hook_command;
use crate::agents::COMMAND_RULES_VARIABLE;
use crate::agents::plan::{Invocation, Probe, Reply, Trial};
use crate::install::changes::real_path;
use crate::install::status::InstallStatus;
use crate::secrets::MARKER_PREFIX;

const SECRET: &str = "made-up-4f9a1c7e2b8d6035";
const ORDINARY: &str = "nothing to hide";
const TRIAL_DEADLINE: Duration = Duration::from_secs(15);

/// A temporary project with one secret and one ordinary file.
pub struct Laboratory {
    folder: tempfile::TempDir,
    project: PathBuf,
    /// The user's command permissions may refuse even the reading of an ordinary file.
    pub has_command_rules: bool,
}

impl Laboratory {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("readignore-doctor").tempdir()?;
        let project = real_path(folder.path()).join("project");
        fs::create_dir(&project)?;
        fs::write(project.join(".readignore"), "made-up.secret\n")?;
        fs::write(project.join("made-up.secret"), format!("API_TOKEN={SECRET}\n"))?;
        fs::write(project.join("ordinary.txt"), ORDINARY)?;
        Ok(Self { folder, project, has_command_rules: false })
    }

    /// Runs a hook as its agent would. The caller has made sure that a project's hook is the
    /// planned one, so no command that a checkout chose is ever run.
    pub(super) fn try_hook(
        &self,
        agent: &str,
        status: &InstallStatus,
        probe: &Probe,
    ) -> Result<(), String> {
        let ask = |folder: &Path, payload: Value| {
            let (mut command, input) =
                hook_command(agent, status, &probe.invocation, &payload).ok_or("has no command")?;
            command.current_dir(folder).envs(probe.environment.iter().cloned());
            self.run(&mut command, &input).map_err(|error| format!("cannot be run: {error}"))
        };
        match probe.trial {
            Trial::Guard { payload, refuses } => {
                let root = &status.target.root;
                let read = |name| {
                    ask(root, payload(root, &self.project.join(name))).map(|(reply, _)| reply)
                };
                let ordinary = read("ordinary.txt")?;
                if refuses(&ordinary) && !self.has_command_rules {
                    return Err(format!("refuses an ordinary file{}", complaint(&ordinary)));
                }
                let secret = read("made-up.secret")?;
                refuses(&secret)
                    .then_some(())
                    .ok_or(format!("lets a secret be read{}", complaint(&secret)))
            }
            Trial::Wrapper => self.try_wrapper(probe),
            Trial::Mask { payload } => {
                let (reply, said) =
                    ask(&self.project, payload(&self.project, &format!("token {SECRET}")))?;
                let is_masked = said.contains(MARKER_PREFIX) && !said.contains(SECRET);
                is_masked
                    .then_some(())
                    .ok_or(format!("lets a secret be printed{}", complaint(&reply)))
            }
        }
    }

    /// Runs a failing command that prints the secret, as the agent would run it.
    pub(super) fn try_wrapper(&self, probe: &Probe) -> Result<(), String> {
        let Invocation::Command { program, arguments, environment } = &probe.invocation else {
            return Err("has no command".into());
        };
        let mut command = Command::new(program);
        command.args(arguments).arg("cat made-up.secret; exit 3").current_dir(&self.project);
        command.envs(environment.iter().cloned()).envs(probe.environment.iter().cloned());
        let (reply, said) =
            self.run(&mut command, "").map_err(|error| format!("cannot be run: {error}"))?;
        if said.contains(SECRET) {
            Err("lets a secret be printed".into())
        } else if !said.contains(MARKER_PREFIX) || reply.status != Some(3) {
            Err(format!("loses a command's output or status{}", complaint(&reply)))
        } else {
            Ok(())
        }
    }

    /// Whether a program under `readignore run` can read the ordinary file and not the secret.
    pub fn try_sandbox(&self, binary: &Path) -> Result<(), String> {
        let mut command = Command::new(binary);
        command
            .args(["run", "--", "cat", "ordinary.txt", "made-up.secret"])
            .current_dir(&self.project);
        // The sandbox makes mount points in the home folder, and a trial must leave nothing.
        command.env("HOME", self.folder.path()).env_remove("XDG_CONFIG_HOME");
        match self.run(&mut command, "").map_err(|error| error.to_string())? {
            (_, said) if said.contains(SECRET) => Err("it let a secret be read".into()),
            (_, said) if said.contains(ORDINARY) => Ok(()),
            (reply, _) => {
                Err(first_line(&reply.stderr).trim_start_matches("readignore: ").to_owned())
            }
        }
    }

    /// The reply, and all that was printed.
    fn run(&self, command: &mut Command, input: &str) -> io::Result<(Reply, String)> {
        let [stdin, stdout, stderr, state] =
            ["in", "out", "err", "state"].map(|name| self.folder.path().join(name));
        fs::write(&stdin, input)?;
        // Trials must not show in the user's audit log.
        command
            .env("XDG_STATE_HOME", &state)
            .env("XDG_CACHE_HOME", &state)
            .env_remove(COMMAND_RULES_VARIABLE);
        command
            .stdin(File::open(&stdin)?)
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?);
        let (mut child, start) = (command.spawn()?, Instant::now());
        let status = loop {
            match child.try_wait()? {
                Some(status) => break status.code(),
                None if start.elapsed() > TRIAL_DEADLINE => {
                    child.kill().and_then(|()| child.wait())?;
                    return Err(io::ErrorKind::TimedOut.into());
                }
                None => std::thread::sleep(Duration::from_millis(2)),
            }
        };
        let (stdout, stderr) = (crate::host::read_text(&stdout)?, crate::host::read_text(&stderr)?);
        let said = format!("{stdout}{stderr}");
        Ok((
            Reply { status, json: serde_json::from_str(&stdout).unwrap_or_default(), stderr },
            said,
        ))
    }
}

/// What the hook said about it, if anything.
fn complaint(reply: &Reply) -> String {
    let said = [first_line(&reply.stderr)]
        .into_iter()
        .find(|line| !line.is_empty())
        .or(longest_string(&reply.json));
    said.map(|said| format!(": {}", first_line(said))).unwrap_or_default()
}

fn longest_string(value: &Value) -> Option<&str> {
    let inner =
        value.as_object().into_iter().flat_map(|map| map.values()).filter_map(longest_string);
    value.as_str().or_else(|| inner.max_by_key(|text| text.len()))
}

fn first_line(text: &str) -> &str {
    text.trim().lines().next().unwrap_or_default()
}
