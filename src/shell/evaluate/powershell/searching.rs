//! `Select-String` and `findstr`.

use super::binding::Bound;
use super::objects::{self, Object, Objects, unknown_from};
use super::session::{Session, Use};
use crate::host::paths::slashed;
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::Result;
use crate::shell::glob;

impl Session<'_, '_> {
    /// Piped text is searched as it is, and a piped file is opened.
    pub fn select_string(&mut self, mut bound: Bound, piped: Objects) -> Result<Objects> {
        let pattern = objects::lines(&bound.take("pattern"));
        let (items, texts): (Objects, Objects) =
            piped.into_iter().partition(|object| matches!(object, Object::Item(_)));
        let mut files = self.paths(&[bound.take_all("path"), items].concat())?;
        let (included, excluded) = (bound.named("include"), bound.named("exclude"));
        files.retain(|file| {
            // Unlike other cmdlets it matches whole paths, so `-Exclude .env` leaves out nothing.
            let has_path = |patterns: &[Object]| {
                let matches = |path: &String| {
                    patterns.iter().any(|pattern| glob::matches(&pattern.path().text, path, true))
                };
                self.located(&file.text).iter().any(matches)
            };
            !has_path(&excluded)
                && (included.is_empty() || objects::is_unknown(&included) || has_path(&included))
        });
        if files.is_empty() {
            return Ok(texts);
        }
        // A parameter cannot be given twice.
        let Some(end) = bound.end.filter(|_| !bound.has("exclude")) else {
            self.run_on("cksum", files, Use::Searched)?;
            return Ok(unknown_from(&texts));
        };
        self.evaluator.summary.sources.note_select_string(end);
        // As grep, so that it is narrowed as that is.
        let option = Arg::new(if bound.has("quiet") { "-q" } else { "-s" }, Form::Literal);
        let mut grep = vec![
            Arg::new("egrep", Form::Literal),
            Arg { word: Some(end), ..option },
            Arg::new("--", Form::Literal),
            Arg::new(pattern.trim_end(), Form::Literal),
        ];
        grep.extend(files.into_iter().map(|file| self.relative(file)));
        self.run(&grep, None, Use::Searched)?;
        Ok(unknown_from(&texts))
    }

    /// The shell may know its working folder under another name, so exclusions leave that out.
    fn relative(&self, file: Arg) -> Arg {
        let [state] = &self.states[..] else { return file };
        let Some(cwd) = &state.cwd else { return file };
        let start = format!("{}/", String::from_utf8_lossy(&slashed(cwd)));
        match file.text.strip_prefix(&start) {
            Some(inside) if inside != "-" => file.part(inside),
            _ => file,
        }
    }

    /// A program, to which a piped file is a line of text.
    pub fn findstr(&mut self, mut bound: Bound, piped: Objects) -> Result<Objects> {
        bound.take("pattern");
        let mut items = Vec::new();
        if bound.has("recurse") {
            items = self.children(&bound.take_all("path"), true)?;
        }
        let files = self.files(&mut bound, items)?;
        if files.is_empty() {
            return Ok(objects::as_texts(&piped));
        }
        self.run_on("cksum", files, Use::Searched)
    }
}
