//! One way in which the shell's state may stand at some point of a command.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use brush_parser::ast::FunctionBody;

use super::arguments::{Arg, Form};
use super::dialect::Dialect;
use super::error::LONGEST_PATH;
use super::marks;
use super::syntax::Script;
use crate::host::paths::native;

/// The variables that the agent's shell starts with.
pub trait Variables {
    /// `None` if it is not known to be set.
    fn value(&self, name: &str) -> Option<String>;

    /// `None` if the user's home folder is not known.
    fn home_of(&self, user: &str) -> Option<String>;

    /// Whether a variable's name says that it holds no secret, as `PORT` does.
    fn names_setting(&self, _name: &str) -> bool {
        false
    }
}

/// The variables that no part of the command has set. There are none after `env -i`.
#[derive(Clone, Default)]
pub struct Inherited(pub Option<Rc<dyn Variables>>);

impl PartialEq for Inherited {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_some() == other.0.is_some()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct GlobOptions {
    pub matches_dots: bool,
    pub ignores_case: bool,
}

/// The options that change what words expand to. The last three are zsh's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ShellOptions {
    pub globbing: GlobOptions,
    /// Set for the words after `noglob`.
    pub skips_globs: bool,
    pub has_extended_globs: bool,
    pub splits_words: bool,
    pub globs_values: bool,
}

impl ShellOptions {
    /// Follows an option of either shell. One that is turned off again still counts, which can
    /// only add words.
    pub fn turn_on(&mut self, name: &str) {
        match name.to_ascii_lowercase().replace('_', "").as_str() {
            "dotglob" | "globdots" => self.globbing.matches_dots = true,
            "nocaseglob" => self.globbing.ignores_case = true,
            "extendedglob" => self.has_extended_globs = true,
            "shwordsplit" => self.splits_words = true,
            "globsubst" => self.globs_values = true,
            _ => {}
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct ShellState {
    /// `None` after a `cd` to somewhere unknown.
    pub cwd: Option<Rc<Path>>,
    pub folder_stack: Vec<Option<Rc<Path>>>,
    pub variables: Rc<BTreeMap<String, Rc<Variable>>>,
    /// `$0` and on. `None` where they are unknown.
    pub positional: Option<Rc<[String]>>,
    pub functions: Rc<BTreeMap<String, Function>>,
    pub options: ShellOptions,
    /// How much of standard input `read` has used.
    pub input_offset: usize,
    /// Whether states were dropped that held other combinations of the same values.
    pub lacks_combinations: bool,
    pub dialect: Dialect,
    pub inherited: Inherited,
    /// The files whose values the environment holds, by `--env-file` or `source`.
    pub loaded_files: Vec<PathBuf>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Variable {
    /// Subscripts and values. A scalar has one, and an unset variable none.
    pub items: Vec<(String, String)>,
    pub shape: Shape,
    pub is_exported: bool,
    /// Whether it took its value from a glob or a command's output.
    pub is_listed: bool,
    pub reads: Reads,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Scalar,
    Array,
    /// An associative array.
    Map,
}

/// How often a value has been looked at, which is no part of the value.
#[derive(Debug, Clone, Default, Eq)]
pub struct Reads(Cell<usize>);

impl Reads {
    pub fn count(&self) -> usize {
        self.0.get()
    }
}

impl PartialEq for Reads {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone)]
pub struct Function(pub(super) Rc<(FunctionBody, Rc<Script>)>);

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Variable {
    pub fn of(values: impl IntoIterator<Item = String>) -> Self {
        Self {
            items: values
                .into_iter()
                .enumerate()
                .map(|(at, value)| (at.to_string(), value))
                .collect(),
            ..Self::default()
        }
    }

    pub fn array(values: impl IntoIterator<Item = String>) -> Self {
        Self { shape: Shape::Array, ..Self::of(values) }
    }

    pub fn first(&self) -> Option<&str> {
        self.items.first().map(|(_, value)| value.as_str())
    }
}

impl ShellState {
    /// The state of the agent's shell before a command.
    pub fn new(dialect: Dialect, cwd: &Path, variables: Rc<dyn Variables>) -> Self {
        Self {
            cwd: Some(cwd.into()),
            dialect,
            inherited: Inherited(Some(variables)),
            ..Self::default()
        }
    }

    /// `None` if nothing here sets it, though the agent's shell may.
    pub fn variable(&self, name: &str) -> Option<Rc<Variable>> {
        if let Some(variable) = self.variables.get(name) {
            variable.reads.0.update(|count| count + 1);
            return Some(variable.clone());
        }
        let value = match name {
            "PWD" => self
                .cwd
                .as_ref()
                .map_or_else(marks::unknown, |cwd| cwd.to_string_lossy().into_owned()),
            "IFS" => " \t\n".to_owned(),
            "OLDPWD" | "RANDOM" | "SECONDS" | "LINENO" | "BASH_SOURCE" | "BASH_REMATCH"
            | "OPTARG" | "_" => marks::unknown(),
            _ if name.contains(['=', '\0']) || name.is_empty() => {
                return None;
            }
            _ => self.inherited.0.as_ref()?.value(name)?,
        };
        Some(Rc::new(Variable { is_exported: true, ..Variable::of([value]) }))
    }

    /// What a variable is that nothing here sets.
    pub fn absent_value(&self, name: &str) -> String {
        let mark = if self.loaded_files.is_empty() {
            marks::UNSET
        } else if self.inherited.0.as_ref().is_some_and(|it| it.names_setting(name)) {
            marks::UNKNOWN
        } else {
            marks::LOADED
        };
        mark.to_string()
    }

    pub fn value(&self, name: &str) -> Option<String> {
        self.variable(name)?.first().map(str::to_owned)
    }

    pub fn set(&mut self, name: &str, mut variable: Variable) {
        let old = self.variables.get(name).cloned().or_else(|| self.variable(name));
        variable.is_exported |= old.is_some_and(|old| old.is_exported);
        Rc::make_mut(&mut self.variables).insert(name.to_owned(), Rc::new(variable));
    }

    pub fn set_value(&mut self, name: &str, value: impl Into<String>) {
        self.set(name, Variable::of([value.into()]));
    }

    pub fn export(&mut self, name: &str, value: impl Into<String>) {
        self.set(name, Variable { is_exported: true, ..Variable::of([value.into()]) });
    }

    /// Puts a variable back as it is in `earlier`.
    pub fn restore(&mut self, name: &str, earlier: &Self) {
        let variables = Rc::make_mut(&mut self.variables);
        match earlier.variables.get(name) {
            Some(variable) => variables.insert(name.to_owned(), variable.clone()),
            None => variables.remove(name),
        };
    }

    /// With the values that the command gave its variables forgotten.
    pub fn vague(&self) -> Self {
        let mut vague = self.clone();
        let own = self
            .variables
            .iter()
            .filter(|(name, variable)| !variable.is_exported && *name != "IFS");
        own.for_each(|(name, _)| vague.set_value(name, marks::unknown()));
        vague
    }

    /// The state in which a new shell starts.
    pub fn child(&self, dialect: Dialect, positional: Vec<String>) -> Self {
        let exported = self.variables.iter().filter(|(_, variable)| variable.is_exported);
        let variables =
            Rc::new(exported.map(|(name, variable)| (name.clone(), variable.clone())).collect());
        Self {
            variables,
            dialect,
            positional: Some(positional.into()),
            folder_stack: Vec::new(),
            ..self.clone()
        }
    }

    /// Where a path given to a program leads, if that can be known.
    pub fn locate(&self, text: &str) -> Option<PathBuf> {
        let text = marks::known(text).filter(|text| !text.is_empty())?;
        let path = native(&text);
        // Git Bash has devices too, on no drive.
        if path.is_absolute() || text.starts_with("/dev/") {
            Some(path.into_owned())
        } else {
            Some(self.cwd.as_ref()?.join(path))
        }
    }

    pub fn in_folder(&self, text: &str) -> Self {
        if text.is_empty() {
            return self.clone();
        }
        Self { cwd: self.locate(text).map(|folder| folder.into()), ..self.clone() }
    }

    /// The paths that an argument may be. Where branches printed several lines, it may be any.
    pub fn paths(&self, arg: &Arg) -> Vec<PathBuf> {
        let is_list = arg.form == Form::Listed && arg.text.contains('\n');
        let lines = if is_list { arg.text.lines().collect() } else { vec![arg.text.as_str()] };
        let is_possible = |line: &&str| line.len() < LONGEST_PATH;
        lines.into_iter().filter(is_possible).filter_map(|line| self.locate(line)).collect()
    }

    /// As after `env -i`.
    pub fn without_environment(&self) -> Self {
        Self {
            inherited: Inherited(None),
            variables: Rc::default(),
            loaded_files: Vec::new(),
            ..self.clone()
        }
    }

    /// Whether a listing of the variables would show a credential that the command has fetched.
    pub fn holds_credential(&self, only_exported: bool) -> bool {
        let listed =
            self.variables.values().filter(|variable| variable.is_exported || !only_exported);
        listed.flat_map(|variable| &variable.items).any(|(_, value)| marks::holds_credential(value))
    }

    /// Notes that the environment holds a file's values.
    pub fn load(&mut self, file: PathBuf) {
        if !self.loaded_files.contains(&file) {
            self.loaded_files.push(file);
        }
    }
}
