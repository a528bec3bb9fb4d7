//! Notes what a program does to files.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Context;
use crate::host::files::{self, Kind};
use crate::host::paths::normalize;
use crate::programs::access::{Access, Effect, Unknown};
use crate::programs::name_listing::NameListing;
use crate::shell::error::Result;
use crate::shell::invocation::{Destination, Step};
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;
use crate::shell::system::Writing;
use crate::shell::{Arg, marks};

/// A written text matters only if it is an agent's settings, which are smaller than this.
const LARGEST_KEPT: usize = 256 << 10;

impl Context<'_> {
    pub fn note_unknown(&mut self, unknown: Unknown) {
        if !self.unknowns.contains(&unknown) {
            self.unknowns.push(unknown);
        }
    }

    /// The paths that an argument may be. One that cannot be told is noted as that.
    pub fn paths(&mut self, state: &ShellState, arg: &Arg, effect: &Effect) -> Vec<PathBuf> {
        let paths = state.paths(arg);
        let is_lost = paths.is_empty() && state.cwd.is_none() && !arg.text.is_empty();
        if is_lost || marks::known(&arg.text).is_none() {
            self.note_unknown(Unknown::of(effect));
        }
        paths
    }

    pub fn touch(&mut self, state: &ShellState, arg: &Arg, effect: Effect) {
        if arg.text.starts_with("/proc/") && arg.text.ends_with("/environ") {
            self.reveal_environment(state);
        }
        for path in self.paths(state, arg, &effect) {
            self.touch_path(path, effect.clone());
        }
    }

    pub fn touch_path(&mut self, path: PathBuf, mut effect: Effect) {
        let devices = ["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"];
        let writes = effect.writes();
        let is_needless_append = self.is_ruled_out
            && matches!(effect, Effect::Append(_))
            && self.found_with_key.contains(&normalize(&path));
        if path.to_str().is_some_and(|path| devices.contains(&path))
            || writes && self.is_spared(&path)
            || is_needless_append
        {
            return;
        }
        if self.is_loading && matches!(effect, Effect::Show | Effect::Read) && self.is_secret(&path)
        {
            self.steps.push(Step::Load(path.clone()));
            effect = Effect::Source(None);
        }
        self.has_changed_tree |= writes || matches!(effect, Effect::Remove | Effect::RemoveTree);
        if self.noted.insert((path.clone(), effect.clone())) {
            self.accesses.push(Access::Path(path, effect));
        }
    }

    /// `[ -f .env ] || cp .env.example .env` writes nothing where the file is there.
    fn is_spared(&self, path: &Path) -> bool {
        self.is_ruled_out && self.found_present.contains(&normalize(path))
    }

    /// Notes an access that is more than one path and one effect.
    pub fn note(&mut self, access: Access) {
        match &access {
            Access::Transfer(transfer) if self.is_spared(&transfer.to) => return,
            // A path may now mean something new.
            Access::Transfer(_) => self.noted.clear(),
            Access::Search(search) if self.is_loading => {
                let paths = search.operands.iter().map(|operand| search.cwd.join(&operand.text));
                if paths.clone().all(|path| matches!(files::kind(&path), Ok(Some(Kind::File)))) {
                    return paths.for_each(|path| self.touch_path(path, Effect::Read));
                }
            }
            _ => {}
        }
        self.accesses.push(access);
    }

    /// Notes a recursive listing, if the model would get it as it is.
    pub fn note_listing(&mut self, listing: NameListing) {
        let only_shortens = |program| matches!(program, Some("head" | "tail" | "sort" | "cat"));
        if *self.output.end() == Destination::Model
            && self.output.stages().all(only_shortens)
            && !self.is_repeated
        {
            self.listings.push(listing);
        }
    }

    /// Notes a write, and remembers its text in case the command goes on to run or read the file.
    pub fn write_stream(
        &mut self,
        state: &ShellState,
        file: &Arg,
        text: &Stream,
        writing: Writing,
    ) -> Result<()> {
        let path = state.locate(&file.text).filter(|path| !path.starts_with("/dev"));
        let effect = match (writing, text.known_text()) {
            (_, Some(known)) if known.len() > LARGEST_KEPT && writing == Writing::Replace => {
                Effect::Write(None)
            }
            (Writing::Replace, known) => {
                Effect::Write(known.filter(|text| !marks::has_marks(text)).map(Rc::from))
            }
            (Writing::Append, Some(known)) => Effect::Append(known.into()),
            // Only in a secret file does it matter enough to work it out.
            (Writing::Append, None) if path.as_ref().is_some_and(|path| self.is_secret(path)) => {
                Effect::Append(text.text(self)?)
            }
            (Writing::Append, None) => Effect::Append(marks::unknown().into()),
        };
        self.touch(state, file, effect);
        if let Some(path) = path {
            let text = match self.written_text(&path) {
                Some(earlier) if writing == Writing::Append => {
                    Stream::concatenate(vec![earlier, text.clone()])
                }
                _ => text.clone(),
            };
            self.made.insert(normalize(&path), Some(text));
        }
        Ok(())
    }

    pub fn make_folder(&mut self, path: &Path) {
        for folder in normalize(path).ancestors() {
            self.made.entry(folder.to_owned()).or_insert(None);
        }
    }

    /// The command would print what its env files put into the environment.
    pub fn reveal_environment(&mut self, state: &ShellState) {
        let was_loading = std::mem::take(&mut self.is_loading);
        for file in &state.loaded_files {
            self.touch_path(file.clone(), Effect::Read);
        }
        self.is_loading = was_loading;
    }
}
