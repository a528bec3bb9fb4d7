//! Reads a policy file and its includes into a [`PolicyFile`].

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{Error, Problem};
use super::file::{NOISE, Origin, PolicyFile, Source};
use super::noise;
use super::patterns::{Parts, Patterns};
use super::rule::{Protection, Section};
use super::syntax::{self, Fault, Line};
use crate::host::paths::{self, below, normalize, slashed};
use crate::host::{decode_text, files, unicode};

const LARGEST_POLICY: usize = 16 << 20;
const MOST_INCLUDES: usize = 256;
const MOST_PROBLEMS: usize = 50;

pub(super) type Reader<'a> = &'a dyn Fn(&Path) -> io::Result<Vec<u8>>;

/// Where a policy file stands, and how its includes are found.
pub(super) struct Context<'a> {
    pub path: &'a Path,
    pub base: &'a Path,
    pub home: &'a Path,
    pub ignore_case: bool,
    pub is_global: bool,
    pub read: Reader<'a>,
    /// Follows each file's name in messages.
    pub label: &'a str,
}

impl<'a> Context<'a> {
    pub fn on_disk(path: &'a Path, home: &'a Path) -> Self {
        let base = path.parent().unwrap_or(path);
        Self {
            path,
            base,
            home,
            ignore_case: paths::ignores_case(path),
            is_global: false,
            read: &read_file,
            label: "",
        }
    }

    pub fn load(&self) -> Result<PolicyFile, Error> {
        self.load_valid_lines().whole()
    }

    pub fn load_valid_lines(&self) -> Loaded {
        match (self.read)(self.path) {
            Ok(bytes) => self.parse(&decode_text(&bytes)),
            Err(cause) => {
                let cause = format_args!("cannot be read: {cause}");
                let error = Error::about(self.path, cause, "make it a readable file");
                Loaded { error: Some(error), ..self.parse("") }
            }
        }
    }

    pub fn parse(&self, text: &str) -> Loaded {
        let base: Arc<Path> = self.base.into();
        let file = PolicyFile {
            path: self.path.to_owned(),
            base: base.clone(),
            includes: Vec::new(),
            ignore_case: self.ignore_case,
            is_global: self.is_global,
            sources: Vec::new(),
            bases: vec![base],
            patterns: Patterns::new(self.ignore_case),
            tracked: None,
        };
        let mut loader =
            Loader { context: self, file, open: Vec::new(), size: 0, problems: Vec::new() };
        loader.splice(self.path, text, None);
        let Loader { file, problems, .. } = loader;
        Loaded { file, error: (!problems.is_empty()).then_some(Error { problems }) }
    }
}

/// The lines of a file that could be read, and what is wrong with the others.
pub(super) struct Loaded {
    pub file: PolicyFile,
    pub error: Option<Error>,
}

impl Loaded {
    fn whole(self) -> Result<PolicyFile, Error> {
        self.error.map_or(Ok(self.file), Err)
    }
}

impl PolicyFile {
    /// Loads a project's policy file, whose patterns are relative to its folder.
    pub fn load(path: &Path, home: &Path) -> Result<Self, Error> {
        Context::on_disk(path, home).load()
    }

    /// Loads the user's or the system's policy, whose patterns apply in every folder.
    pub fn load_global(path: &Path, home: &Path) -> Result<Self, Error> {
        let ignore_case = cfg!(any(windows, target_os = "macos"));
        Context {
            base: Path::new("/"),
            is_global: true,
            ignore_case,
            ..Context::on_disk(path, home)
        }
        .load()
    }

    /// Reads `text` as if it stood in the file `path`.
    pub fn parse(text: &str, path: &Path, base: &Path, home: &Path) -> Result<Self, Error> {
        Context { base, is_global: base.parent().is_none(), ..Context::on_disk(path, home) }
            .parse(text)
            .whole()
    }
}

pub(super) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let bytes = files::read(path, LARGEST_POLICY).map_err(|error| error.cause)?;
    bytes.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))
}

struct Loader<'a> {
    context: &'a Context<'a>,
    file: PolicyFile,
    /// The chain of includes being read.
    open: Vec<PathBuf>,
    size: usize,
    problems: Vec<Problem>,
}

impl Loader<'_> {
    /// `header` is `None` before any header. An include's headers end with the include.
    fn splice(&mut self, path: &Path, text: &str, mut header: Option<Protection>) {
        let source = self.file.sources.len() as u16;
        let mut name = path.as_os_str().to_owned();
        name.push(self.context.label);
        self.file.sources.push(Source { name: Path::new(&name).into(), text: text.into() });
        self.open.push(path.to_owned());
        self.size += text.len();
        for (line, typed) in syntax::lines(text) {
            let outcome = syntax::read_line(typed).and_then(|content| match content {
                Line::Blank => Ok(()),
                Line::Header(next) => {
                    header = Some(next);
                    Ok(())
                }
                Line::Include(name) => self.include(path, name, header),
                Line::Pattern(pattern) => {
                    let start = (pattern.as_ptr().addr() - text.as_ptr().addr()) as u32;
                    let origin = Origin {
                        list: 0,
                        base: 0,
                        source,
                        line,
                        text: start..start + pattern.len() as u32,
                    };
                    self.add_line(pattern, header, &origin)
                }
            });
            if let Err((cause, cure)) = outcome {
                self.problems.push(Problem {
                    file: name.clone().into(),
                    line: Some(line),
                    cause,
                    cure: cure.to_owned(),
                });
            }
            if self.problems.len() >= MOST_PROBLEMS {
                break;
            }
        }
        self.open.pop();
    }

    fn include(
        &mut self,
        from: &Path,
        name: &str,
        header: Option<Protection>,
    ) -> Result<(), Fault> {
        let name = name.replace('\\', "/");
        let path = normalize(&match name.strip_prefix("~/") {
            Some(rest) => self.context.home.join(rest),
            None => from.with_file_name("").join(&name),
        });
        if self.open.contains(&path) {
            return Err((format!("including {name} makes a cycle"), "remove this line"));
        }
        if self.file.includes.len() >= MOST_INCLUDES || self.size > LARGEST_POLICY {
            let cause = format!(
                "a policy may include {MOST_INCLUDES} files and {} MiB at most",
                LARGEST_POLICY >> 20
            );
            return Err((cause, "merge the files, and look for a cycle of links"));
        }
        let unreadable = |error| {
            (format!("cannot include {name}: {error}"), "correct the name, or remove this line")
        };
        let bytes = (self.context.read)(&path).map_err(unreadable)?;
        self.file.includes.push(path.clone());
        self.splice(&path, &decode_text(&bytes), header);
        Ok(())
    }

    fn add_line(
        &mut self,
        pattern: &str,
        header: Option<Protection>,
        origin: &Origin,
    ) -> Result<(), Fault> {
        if !syntax::has_other_readings(pattern) {
            self.add_reading(pattern, header, origin);
            return Ok(());
        }
        syntax::readings(pattern)?
            .iter()
            .for_each(|reading| self.add_reading(reading, header, origin));
        Ok(())
    }

    fn add_reading(&mut self, pattern: &str, header: Option<Protection>, origin: &Origin) {
        let parts = Parts::of(pattern);
        let Context { base, home, is_global, ignore_case, .. } = *self.context;
        let typed = pattern.strip_prefix('!').unwrap_or(pattern);
        let mut add = |base: &Path, glob: &str, anchored| {
            self.add(Parts { glob, anchored, ..parts }, base, header, origin);
            for glob in &unicode::other_spellings(glob, ignore_case) {
                self.add(Parts { glob, anchored, ..parts }, base, header, origin);
            }
        };
        if let Some(glob) = parts.glob.strip_prefix("~/").filter(|_| typed.starts_with('~')) {
            return add(home, glob, true);
        }
        if typed.starts_with('/') || cfg!(windows) && Path::new(typed).is_absolute() {
            // `/app/x` in the project `/app` may be absolute or git's anchored form, so it is both.
            let absolute = typed.trim_end_matches('/').as_bytes();
            let inside = |folder: &&Path| {
                folder.parent().is_some()
                    && below(absolute, &slashed(folder), ignore_case).is_some()
            };
            if let Some(folder) = [base, home].into_iter().find(inside).filter(|_| !is_global) {
                add(folder, &typed.trim_end_matches('/')[folder.as_os_str().len()..][1..], true);
            }
            return add(base, parts.glob, true);
        }
        let (mut folder, mut glob) = (base, parts.glob);
        while let Some((step @ ("." | ".."), rest)) = glob.split_once('/') {
            (folder, glob) =
                (if step == "." { folder } else { folder.parent().unwrap_or(folder) }, rest);
        }
        if is_global && parts.anchored && !glob.starts_with("**/") {
            // As in a global .gitignore, `config/prod.yml` is meant for every project.
            return add(base, &format!("**/{glob}"), true);
        }
        add(folder, glob, parts.anchored)
    }

    fn add(&mut self, parts: Parts, base: &Path, header: Option<Protection>, origin: &Origin) {
        if parts.glob.is_empty() {
            return;
        }
        let is_same = |known: &Arc<Path>| known.as_os_str() == base.as_os_str();
        let position = self.file.bases.iter().position(is_same).unwrap_or_else(|| {
            self.file.bases.push(base.into());
            self.file.bases.len() - 1
        });
        let mut push = |list: usize| {
            let origin = Origin { list: list as u8, base: position as u16, ..origin.clone() };
            self.file.patterns.push(parts, origin);
        };
        match header {
            Some(sections) => sections.sections().for_each(|section| push(section as usize)),
            None if !parts.negated && noise::is_noise(parts.glob, base) => push(NOISE),
            None => push(Section::Read as usize),
        }
    }
}
