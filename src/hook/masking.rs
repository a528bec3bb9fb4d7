//! Chooses the secrets that one call's output is searched for.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::guard::Action;
use crate::host::trace;
use crate::policy::Policy;
use crate::programs::footprint;
use crate::secrets::{self, Collector, Mask, OutputKind};
use crate::shell::{self, Dialect};

/// What a call shows about its output.
#[derive(Debug, Default)]
pub struct Touched {
    /// Their projects' secrets may be in it.
    pub paths: Vec<PathBuf>,
    pub kind: OutputKind,
}

impl Touched {
    pub fn of(actions: &[Action], cwd: &Path) -> Self {
        let mut touched = Self::default();
        actions.iter().for_each(|action| touched.add(action, cwd));
        if touched.kind == OutputKind::Text {
            touched.kind = OutputKind::of_files(&touched.paths);
        }
        touched
    }

    pub fn mask<'a>(
        &self,
        policy: &'a Policy,
        payload: &Value,
    ) -> Result<Mask<'a>, secrets::Error> {
        trace!("masking as {:?}, for {} paths", self.kind, self.paths.len());
        let mut collector = Collector::new(policy);
        collector.add_projects(&self.paths)?;
        // An agent may repeat the payload's fields as variables. Those are not the user's.
        collector.add_environment_without(|name, value| payload[name] == value);
        Ok(Mask::from(collector).for_output(self.kind.max(OutputKind::of_files(&self.paths))))
    }

    fn add(&mut self, action: &Action, cwd: &Path) {
        match action {
            Action::Read(path)
            | Action::ReadTree(path)
            | Action::Write { path, .. }
            | Action::WriteFoundByName { path, .. } => self.paths.push(cwd.join(path)),
            Action::Search(search) => self.paths.extend(search.roots.iter().map(|it| cwd.join(it))),
            Action::Shell { command, dialect, cwd: folder } => {
                self.add_command(command, *dialect, &cwd.join(folder.as_deref().unwrap_or("")));
            }
            Action::Program(words) => self.add_command(&shell::join(words), Dialect::Posix, cwd),
            Action::Unknown(arguments) => self.add_arguments(arguments, cwd),
            Action::Delete(_) | Action::Move { .. } | Action::Mentions(_) => {}
        }
    }

    fn add_command(&mut self, command: &str, dialect: Dialect, cwd: &Path) {
        self.paths.push(cwd.to_owned());
        match footprint(command, dialect, cwd) {
            Ok(footprint) => {
                if footprint.prints_settings {
                    self.kind = OutputKind::Settings;
                }
                self.paths.extend(footprint.paths);
            }
            // The guard refuses such a command, so only the user can have run it.
            Err(_) => trace!("the command does not parse, so only its folder counts"),
        }
    }

    /// An unknown tool's arguments that are paths out of the working folder.
    fn add_arguments(&mut self, arguments: &Value, cwd: &Path) {
        let leads_out = |text: &str| Path::new(text).is_absolute() || text.starts_with("..");
        match arguments {
            Value::String(text) if !text.contains('\n') && leads_out(text) => {
                self.paths.push(cwd.join(text));
            }
            Value::Array(items) => items.iter().for_each(|item| self.add_arguments(item, cwd)),
            Value::Object(fields) => fields.values().for_each(|it| self.add_arguments(it, cwd)),
            _ => {}
        }
    }
}

/// An output without text needs no secrets read.
pub fn is_blank(output: &Value) -> bool {
    match output {
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(fields) => fields.values().all(is_blank),
        _ => true,
    }
}
