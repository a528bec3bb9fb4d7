//! One way in which the shell's state may stand at some point of a command.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use brush_parser::ast::FunctionBody;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::host::paths::native;
use crate::shell::error::{Error, Result};
use crate::shell::glob::GlobOptions;
use crate::shell::marks;
use crate::shell::syntax::Script;

/// Above this, worlds that add no new folder, word or input position are dropped.
pub const FEW_WORLDS: usize = 8;
/// A loop over every file may end at each of them.
const MOST_WORLDS: usize = 100_000;

#[derive(Clone, Default, PartialEq)]
pub struct World {
    /// `None` after a `cd` to somewhere unknown.
    pub cwd: Option<Rc<Path>>,
    pub folder_stack: Vec<Option<Rc<Path>>>,
    pub variables: Rc<BTreeMap<String, Rc<Variable>>>,
    /// `$0` and on. `None` where they are unknown.
    pub positional: Option<Rc<[String]>>,
    pub functions: Rc<BTreeMap<String, Function>>,
    pub globbing: GlobOptions,
    /// How much of standard input `read` has used.
    pub input_offset: usize,
    /// Set by `env -i`.
    pub lacks_environment: bool,
    /// The `--env-file` whose values the environment holds.
    pub loaded_files: Vec<PathBuf>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Variable {
    /// Subscripts and values. A scalar has one, and an unset variable none.
    pub items: Vec<(String, String)>,
    pub is_exported: bool,
    /// Whether it took its value from a glob or a command's output.
    pub is_listed: bool,
    pub reads: Reads,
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
pub struct Function(pub Rc<(FunctionBody, Rc<Script>)>);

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

    pub fn first(&self) -> Option<&str> {
        self.items.first().map(|(_, value)| value.as_str())
    }
}

impl World {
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
            _ if self.lacks_environment || name.contains(['=', '\0']) || name.is_empty() => {
                return None;
            }
            _ => std::env::var(name).ok()?,
        };
        Some(Rc::new(Variable { is_exported: true, ..Variable::of([value]) }))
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
            Some(variable) => drop(variables.insert(name.to_owned(), variable.clone())),
            None => drop(variables.remove(name)),
        }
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
    pub fn child(&self, positional: Vec<String>) -> Self {
        let exported = self.variables.iter().filter(|(_, variable)| variable.is_exported);
        let variables =
            Rc::new(exported.map(|(name, variable)| (name.clone(), variable.clone())).collect());
        Self {
            variables,
            positional: Some(positional.into()),
            folder_stack: Vec::new(),
            ..self.clone()
        }
    }

    /// Where a path given to a program leads, if that can be known.
    pub fn locate(&self, text: &str) -> Option<PathBuf> {
        let text = marks::known(text).filter(|text| !text.is_empty())?;
        let path = native(&text);
        if path.has_root() && !cfg!(windows) || path.is_absolute() {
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

    fn size(&self) -> usize {
        let values =
            self.variables.values().flat_map(|variable| &variable.items).map(|(_, value)| value);
        values
            .chain(self.positional.iter().flat_map(|all| all.iter()))
            .map(|value| value.len() + 1)
            .sum()
    }
}

/// The folders, functions, input positions and words of variables that some worlds hold between them.
#[derive(Default)]
pub struct Facts {
    hashes: FxHashSet<u64>,
    /// Worlds share most values, and one may be a long list. Holding a value keeps its address taken.
    variables: FxHashMap<usize, Rc<Variable>>,
}

impl Facts {
    /// Says whether the world has one that is new.
    pub fn add(&mut self, world: &World) -> bool {
        let variables = world.variables.iter().filter(|(_, variable)| {
            self.variables.insert(Rc::as_ptr(variable).addr(), Rc::clone(variable)).is_none()
        });
        let values = variables.flat_map(|(name, variable)| {
            variable.items.iter().map(move |(_, value)| (name.as_str(), value))
        });
        let arguments =
            world.positional.iter().flat_map(|all| all.iter()).map(|value| ("@", value));
        let words = values.chain(arguments).flat_map(|(name, value)| {
            value.split([' ', '\n']).map(move |word| (name, word.as_bytes(), 0))
        });
        let cwd = world.cwd.as_ref().map_or(&[][..], |cwd| cwd.as_os_str().as_encoded_bytes());
        let functions = world
            .functions
            .iter()
            .map(|(name, function)| (name.as_str(), &[][..], Rc::as_ptr(&function.0).addr()));
        let facts =
            words.chain(functions).chain([("/", cwd, 0), ("<", &[][..], world.input_offset)]);
        facts.filter(|fact| self.hashes.insert(FxBuildHasher.hash_one(fact))).count() > 0
    }
}

/// Drops repeats. Independent branches multiply, so past a few, only enough worlds are kept to
/// hold every folder and every word of every variable.
pub fn merge(worlds: impl IntoIterator<Item = World>) -> Result<Vec<World>> {
    let mut distinct: Vec<World> = Vec::new();
    for world in worlds {
        if distinct.len() > FEW_WORLDS || !distinct.contains(&world) {
            distinct.push(world);
        }
    }
    if distinct.len() <= FEW_WORLDS {
        return Ok(distinct);
    }
    distinct.sort_by_cached_key(|world| std::cmp::Reverse(world.size()));
    let mut facts = Facts::default();
    distinct.retain(|world| facts.add(world));
    if distinct.len() > MOST_WORLDS { Err(Error::TooMany("branches")) } else { Ok(distinct) }
}

/// The states after a command, by its exit status. Most commands may end either way.
#[derive(Clone, Default)]
pub struct Outcome {
    pub succeeded: Vec<World>,
    pub failed: Vec<World>,
}

impl Outcome {
    pub fn either(worlds: Vec<World>) -> Self {
        Self { succeeded: worlds.clone(), failed: worlds }
    }

    pub fn success(world: World) -> Self {
        Self { succeeded: vec![world], failed: Vec::new() }
    }

    /// `None` is either way.
    pub fn by_answer(answer: Option<bool>, world: World) -> Self {
        let unless =
            |ruled_out| (answer != Some(ruled_out)).then(|| world.clone()).into_iter().collect();
        Self { succeeded: unless(false), failed: unless(true) }
    }

    pub fn add(&mut self, other: Self) {
        self.succeeded.extend(other.succeeded);
        self.failed.extend(other.failed);
    }

    pub fn worlds(self) -> Result<Vec<World>> {
        merge(self.succeeded.into_iter().chain(self.failed))
    }

    pub fn change(&mut self, change: impl FnMut(&mut World)) {
        self.succeeded.iter_mut().chain(&mut self.failed).for_each(change);
    }
}
