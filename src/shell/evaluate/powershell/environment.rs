//! The `env:` drive, and dotenv files that are loaded into it.

use super::objects::{self, Object, Objects};
use super::session::{Session, Use};
use crate::shell::arguments::Arg;
use crate::shell::error::Result;
use crate::shell::invocation::Destination;
use crate::shell::marks;

/// What cmdlets reach as they do files, apart from `env:`.
const OTHER_DRIVES: [&str; 6] = ["alias", "cert", "function", "hkcu", "hklm", "variable"];

/// The name in a path such as `env:PATH`.
fn variable_name(path: &str) -> Option<&str> {
    let (drive, name) = path.split_once(':')?;
    drive.eq_ignore_ascii_case("env").then(|| name.trim_start_matches(['/', '\\']))
}

pub fn is_file_path(path: &str) -> bool {
    let is_other = |drive: &str| OTHER_DRIVES.iter().any(|other| drive.eq_ignore_ascii_case(other));
    variable_name(path).is_none() && !path.split_once(':').is_some_and(|(drive, _)| is_other(drive))
}

impl Session<'_, '_> {
    /// The values that these paths give, if they are on the `env:` drive.
    pub fn environment_at(&self, paths: &[Object]) -> Option<Objects> {
        let name = variable_name(paths.first()?.text())?;
        if !name.is_empty() && !name.contains('*') {
            return Some(self.variable(&format!("env:{}", name.to_lowercase())));
        }
        let holds_credential = self.states.iter().any(|state| state.holds_credential(true));
        Some(if holds_credential {
            objects::text(marks::CREDENTIAL)
        } else {
            self.perhaps_loaded()
        })
    }

    /// Sets the variables among these paths.
    pub fn set_environment_at(&mut self, paths: &[Object], value: &[Object]) -> Result<()> {
        for name in paths.iter().filter_map(|path| variable_name(path.text())) {
            self.set_environment(name, value)?;
        }
        Ok(())
    }

    /// A name that is not known sets nothing that could be looked up.
    pub fn set_environment(&mut self, name: &str, value: &[Object]) -> Result<()> {
        if marks::has_marks(name) {
            return Ok(());
        }
        self.set(&format!("env:{}", name.to_lowercase()), value.to_vec())
    }

    /// The lines of files, on their way into variables. A secret file's are a mark.
    pub fn load(&mut self, files: Vec<Arg>) -> Result<Objects> {
        let mut lines = Vec::new();
        for file in files {
            let mut is_secret = false;
            for state in &mut self.states {
                if self.evaluator.system.read(state, &file, &Destination::Environment) {
                    is_secret = true;
                    state.paths(&file).into_iter().for_each(|path| state.load(path));
                }
            }
            lines.extend(if is_secret {
                objects::text(marks::LOADED)
            } else {
                self.run_on("cat", vec![file], Use::Kept)?
            });
        }
        Ok(lines)
    }

    /// Unknown text, which may come from a file that has been loaded.
    pub fn perhaps_loaded(&self) -> Objects {
        let has_loaded = self.states.iter().any(|state| !state.loaded_files.is_empty());
        objects::text(if has_loaded { marks::LOADED } else { marks::UNKNOWN })
    }

    /// To print or store what was loaded is to read its file.
    pub fn reveal(&mut self, text: &str) {
        if text.contains(marks::LOADED) {
            self.states.iter().for_each(|state| self.evaluator.system.show_loaded(state));
        }
    }
}
