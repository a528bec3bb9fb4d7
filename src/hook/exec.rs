//! `readignore exec`: secrets for a program, and none in what the agent sees of its output.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, thread};

use super::masking::Touched;
use super::relay::{self, Job, Secrets};
use super::wrapper::WRAPPED_VARIABLE;
use crate::guard::Action;
use crate::host::{Places, environment, files, read_text, trace};
use crate::policy::{self, Policy};
use crate::secrets::formats::dotenv;
use crate::secrets::{self, Collector};

const DEFAULT_FILE: &str = ".env";

pub struct Exec {
    /// None means `.env`, if there is one.
    pub env_files: Vec<PathBuf>,
    /// The program gets this variable's value as its input, and no variables.
    pub stdin_key: Option<String>,
    pub program: OsString,
    pub arguments: Vec<OsString>,
}

/// No message holds a value.
#[derive(Debug, thiserror::Error)]
pub enum ExecError {
    #[error("cannot read {}: {cause}", file.display())]
    Read { file: PathBuf, cause: io::Error },
    #[error("{}:{line}: {cause}; fix the line, or start it with #", file.display())]
    Syntax { file: PathBuf, line: usize, cause: String },
    #[error("{} is not UTF-8; save it as that", .0.display())]
    Encoding(PathBuf),
    #[error("no variable is called {0}; `readignore peek FILE` lists a file's")]
    UnknownKey(String),
    #[error(transparent)]
    Policy(#[from] policy::Error),
    #[error(transparent)]
    Secrets(#[from] secrets::Error),
    #[error(transparent)]
    Lookup(#[from] files::LookupError),
    #[error(transparent)]
    Relay(#[from] relay::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl ExecError {
    pub fn status(&self) -> u8 {
        if let Self::Relay(error) = self { error.status() } else { 1 }
    }
}

impl Exec {
    /// Runs the program, and ends as it does.
    pub fn run(mut self) -> Result<ExitCode, ExecError> {
        let policy = Policy::open(&env::current_dir()?, &Places::from_environment())?;
        if self.env_files.is_empty() && files::exists(DEFAULT_FILE.as_ref())? {
            self.env_files.push(DEFAULT_FILE.into());
        }
        let words = [&self.program].into_iter().chain(&self.arguments);
        let words = words.map(|word| word.to_string_lossy().into_owned()).collect();
        let touched = Touched::of(&[Action::Program(words)], policy.cwd());
        let (mut collector, mut variables) = (Collector::new(&policy), BTreeMap::new());
        for file in &self.env_files {
            load(file, &mut variables, &mut collector)?;
        }
        collector.add_projects(&touched.paths)?;
        collector.add_environment();

        let mut command = Command::new(locate(&self.program));
        command.args(&self.arguments);
        match &self.stdin_key {
            Some(key) => command.stdin(pipe_with(value_of(key, variables)?)?),
            None => command.envs(variables),
        };
        let masks_stdout = !self.is_masked_later(&policy) && !is_stdout_a_data_file();
        trace!("standard output is masked here: {masks_stdout}");
        let relay = relay::start(Job { command, masks_stdout, keeps_terminal: false })?;
        Ok(relay::run(relay, Ok::<_, ExecError>(Secrets { collector, touched }))?)
    }

    /// Under the wrapper, a pipe or a file is the command's own business, and keeps real values.
    /// The wrapper knows only the values of listed files.
    fn is_masked_later(&self, policy: &Policy) -> bool {
        let is_listed = |file: &PathBuf| {
            policy.protection(file, false).is_ok_and(|protection| protection.masked_as().is_some())
        };
        env::var_os(WRAPPED_VARIABLE).is_some() && self.env_files.iter().all(is_listed)
    }
}

fn load(
    file: &Path,
    variables: &mut BTreeMap<String, String>,
    collector: &mut Collector,
) -> Result<(), ExecError> {
    let text = read_text(file).map_err(|cause| ExecError::Read { file: file.into(), cause })?;
    let document =
        dotenv::parse(&text, &|name| variables.get(name).cloned().or_else(|| env::var(name).ok()));
    if let Some(flaw) = document.flaws.first() {
        let (line, cause) = (flaw.line, flaw.cause.to_string());
        return Err(ExecError::Syntax { file: file.into(), line, cause });
    }
    for (index, value) in document.scalars() {
        if value.text.contains(['\0', '\u{fffd}']) {
            return Err(ExecError::Encoding(file.into()));
        }
        variables.extend(document.names(index).map(|name| (name.to_owned(), value.text.clone())));
    }
    collector.add_document(&std::path::absolute(file)?, &text, document);
    Ok(())
}

fn value_of(key: &str, mut variables: BTreeMap<String, String>) -> Result<String, ExecError> {
    let value = variables.remove(key).or_else(|| env::var(key).ok());
    value.ok_or_else(|| ExecError::UnknownKey(key.to_owned()))
}

/// No line break follows the value, since some programs would store it too.
fn pipe_with(value: String) -> io::Result<io::PipeReader> {
    let (reader, mut writer) = io::pipe()?;
    // A program that does not read its input closes the pipe, which is no fault of ours.
    thread::spawn(move || writer.write_all(value.as_bytes()));
    Ok(reader)
}

/// Finds `npm.cmd` for `npm` on Windows, as a shell would.
fn locate(program: &OsStr) -> PathBuf {
    if cfg!(windows)
        && let Some(found) = environment::programs_named(&program.to_string_lossy()).first()
    {
        return found.clone();
    }
    program.into()
}

/// Whether our output was redirected to a file of the user's, where a marker would replace a real
/// value. A file that takes our errors too is a log, unless the wrapper has the agent's end.
#[cfg(unix)]
fn is_stdout_a_data_file() -> bool {
    use rustix::fs::{FileType, fstat};
    use rustix::stdio::{stderr, stdout};

    use crate::agents;

    let (Ok(output), Ok(errors)) = (fstat(stdout()), fstat(stderr())) else { return false };
    if FileType::from_raw_mode(output.st_mode) != FileType::RegularFile {
        return false;
    }
    #[cfg(target_os = "macos")]
    let path = rustix::fs::getpath(stdout()).map(|path| PathBuf::from(&*path.to_string_lossy()));
    #[cfg(not(target_os = "macos"))]
    let path = Path::new("/proc/self/fd/1").read_link();
    let is_log = (output.st_dev, output.st_ino) == (errors.st_dev, errors.st_ino);
    let is_users = output.st_nlink > 0 && path.is_ok_and(|path| !agents::captures_output_in(&path));
    is_users && (!is_log || env::var_os(WRAPPED_VARIABLE).is_some())
}

/// Agents on Windows read their commands' output from pipes.
#[cfg(not(unix))]
fn is_stdout_a_data_file() -> bool {
    use std::os::windows::io::AsHandle;

    let output = io::stdout().as_handle().try_clone_to_owned().map(std::fs::File::from);
    // Only a file on a disk has a time of creation.
    output.and_then(|file| file.metadata()).is_ok_and(|file| {
        file.is_file() && std::os::windows::fs::MetadataExt::creation_time(&file) != 0
    })
}
