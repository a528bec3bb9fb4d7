//! Wildcards and `Get-ChildItem`. Both match hidden files, and either case, as on Windows.

use super::binding::Bound;
use super::environment::is_file_path;
use super::objects::{self, Object, Objects};
use super::session::Session;
use crate::host::paths::{normalize, slashed};
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::Result;
use crate::shell::glob;
use crate::shell::state::GlobOptions;

const AS_ON_WINDOWS: GlobOptions = GlobOptions { matches_dots: true, ignores_case: true };

impl Session<'_, '_> {
    /// With `~` and wildcards expanded.
    pub fn paths(&mut self, objects: &[Object]) -> Result<Vec<Arg>> {
        let mut paths = Vec::new();
        for mut path in objects.iter().map(Object::path).filter(|path| is_file_path(&path.text)) {
            if path.text == "~" || path.text.starts_with("~/") {
                path.text.replace_range(..1, self.variable("home")[0].text());
            }
            let count = paths.len();
            if path.form != Form::Listed && path.text.contains(['*', '?', '[']) {
                paths.extend(
                    self.matching(&path.text)?
                        .into_iter()
                        .map(|text| Arg::new(text, Form::Globbed)),
                );
            }
            if paths.len() == count {
                paths.push(path);
            }
        }
        Ok(paths)
    }

    fn matching(&mut self, pattern: &str) -> Result<Vec<String>> {
        let (pattern, mut found) = (pattern.replace('(', r"\("), Vec::new());
        for state in &self.states {
            found.extend(self.evaluator.matching_paths(&pattern, AS_ON_WINDOWS, state)?);
        }
        Ok(found)
    }

    /// As `Get-Item` gives them.
    pub fn items(&mut self, objects: &[Object]) -> Result<Objects> {
        let paths = self.paths(objects)?;
        Ok(paths.iter().flat_map(|path| self.located(&path.text)).map(Object::Item).collect())
    }

    pub fn located(&self, path: &str) -> Vec<String> {
        let whole = self.states.iter().map(|state| match state.locate(path) {
            Some(whole) => String::from_utf8_lossy(&slashed(&normalize(&whole))).into_owned(),
            None => path.to_owned(),
        });
        whole.collect()
    }

    /// `[IO.Directory]::GetFiles(folder, filter, option)`.
    pub fn files_below(&mut self, folders: &[Object], options: &[Objects]) -> Result<Objects> {
        let mut found = self.children(folders, options.len() > 1)?;
        found.retain(|item| options.first().is_none_or(|filters| has_name(item, filters)));
        Ok(found)
    }

    pub fn child_items(&mut self, mut bound: Bound, piped: Objects) -> Result<Objects> {
        let mut roots = [bound.take("path"), piped].concat();
        if roots.is_empty() {
            roots = objects::text(".");
        }
        let wanted = [bound.take("filter"), bound.named("include")];
        let mut found = self.children(&roots, bound.has("recurse") || bound.has("depth"))?;
        let excluded = bound.named("exclude");
        found.retain(|item| {
            let is_folder = || self.evaluator.system.is_folder(item.text().as_ref());
            wanted.iter().all(|patterns| {
                patterns.is_empty() || has_name(item, patterns) || objects::is_unknown(patterns)
            }) && !has_name(item, &excluded)
                && !(bound.has("file") && is_folder() || bound.has("directory") && !is_folder())
        });
        if bound.has("name") {
            // Relative to the folder that is listed.
            let starts: Vec<_> =
                self.items(&roots)?.iter().map(|it| format!("{}/", it.text())).collect();
            let name = |item: &Object| {
                let inside = starts.iter().find_map(|start| item.text().strip_prefix(start));
                Object::Text(inside.or(item.text().rsplit('/').next()).unwrap_or("").to_owned())
            };
            return Ok(found.iter().map(name).collect());
        }
        Ok(found)
    }

    /// What folders hold. Any other path stands for itself, or for its namesakes below.
    pub fn children(&mut self, roots: &[Object], is_recursive: bool) -> Result<Objects> {
        let (below, mut found) = (if is_recursive { "**/" } else { "" }, Vec::new());
        for root in roots {
            let mut typed = root.path().text;
            if typed == "~" || typed.starts_with("~/") {
                typed.replace_range(..1, self.variable("home")[0].text());
            }
            for path in self.located(&typed) {
                let (folder, name) = path.rsplit_once('/').unwrap_or((".", &path));
                let patterns = match self.evaluator.system.is_folder(path.as_ref()) {
                    true => vec![format!("{}/{below}*", path.replace('[', r"\["))],
                    false if is_recursive => {
                        vec![format!("{folder}/**/{name}"), format!("{path}/**/*")]
                    }
                    false => vec![path.clone()],
                };
                for pattern in patterns {
                    found.extend(self.matching(&pattern)?);
                }
            }
        }
        found.sort();
        found.dedup();
        let mut found = found.into_iter().map(|path| Arg::new(path, Form::Globbed)).collect();
        if let [state] = &self.states[..] {
            self.evaluator.system.shorten(state, &mut found);
        }
        Ok(found.into_iter().map(|path| Object::Item(path.text)).collect())
    }
}

/// Whether one of the patterns matches the last part of a path.
pub fn has_name(item: &Object, patterns: &[Object]) -> bool {
    let name = item.text().rsplit('/').next().unwrap_or("");
    patterns.iter().any(|pattern| glob::matches(pattern.text(), name, true))
}
