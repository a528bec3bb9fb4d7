//! What the programs of one command have done so far, and what the one at hand is given.

mod accesses;
mod commands;
mod input;
mod output;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{Access, Effect, Unknown};
use super::exposure::Watch;
use super::git_state::{GitAnswers, RepositoryChange};
use super::loading::is_loading;
use super::name_listing::NameListing;
use super::notable_names::NotableNames;
use crate::host::files::LookupError;
use crate::policy::Policy;
use crate::shell::error::Result;
use crate::shell::invocation::{Destination, Invocation, Step};
use crate::shell::stream::{Input, Stream};

type Producer<'a> = dyn Fn(&Policy) -> Result<String> + 'a;

pub struct Context<'a> {
    pub policy: &'a Policy,
    /// In the order in which they would happen.
    pub accesses: Vec<Access>,
    pub listings: Vec<NameListing>,
    pub unknowns: Vec<Unknown>,
    /// The first file whose text was needed, and was too large or failed to be read.
    pub failed_read: OnceCell<LookupError>,
    /// The latest program that printed a credential.
    pub credential: Option<String>,
    pub shown_credentials: Vec<String>,
    /// Only where nothing masks the command's output.
    pub watch: Option<Watch>,
    pub repository_change: RepositoryChange,
    pub git_answers: GitAnswers,
    /// Whether something has run that may add or remove files.
    pub has_changed_tree: bool,
    /// What the command has made so far: folders, and files with their text.
    pub made: FxHashMap<PathBuf, Option<Stream>>,
    /// Files that a test has found to be there.
    pub found_present: Vec<PathBuf>,
    /// Files in which a test has found a key. That may have changed, so it excuses appends alone.
    pub found_with_key: Vec<PathBuf>,
    pub is_ruled_out: bool,
    /// By the folder that a long list of files lies in.
    pub notable_names: FxHashMap<PathBuf, Option<Rc<NotableNames>>>,
    noted: FxHashSet<(PathBuf, Effect)>,
    deferred: Vec<Box<Producer<'a>>>,

    /// The standard input of the program at hand. `None` is a terminal or nothing.
    pub input: Option<Input>,
    pub output: Destination,
    /// Whether its words are evaluated more than once, so that they cannot be replaced.
    pub is_repeated: bool,
    /// Whether it only passes its files' lines on to become variables.
    is_loading: bool,
    steps: Vec<Step>,
}

impl<'a> Context<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        Self {
            policy,
            accesses: Vec::new(),
            listings: Vec::new(),
            unknowns: Vec::new(),
            failed_read: OnceCell::new(),
            notable_names: FxHashMap::default(),
            credential: None,
            shown_credentials: Vec::new(),
            watch: None,
            repository_change: RepositoryChange::None,
            git_answers: GitAnswers::default(),
            has_changed_tree: false,
            made: FxHashMap::default(),
            found_present: Vec::new(),
            found_with_key: Vec::new(),
            is_ruled_out: false,
            noted: FxHashSet::default(),
            deferred: Vec::new(),
            input: None,
            output: Destination::Model,
            is_repeated: false,
            is_loading: false,
            steps: Vec::new(),
        }
    }

    /// Lets `describe` say what one program does, and gives the steps for the shell to follow.
    pub fn during(
        &mut self,
        invocation: &Invocation,
        describe: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<Step>> {
        self.input.clone_from(&invocation.input);
        self.output.clone_from(&invocation.output);
        self.is_repeated = invocation.is_repeated;
        self.is_loading = is_loading(invocation);
        let result = describe(self);
        self.is_loading = false;
        let steps = std::mem::take(&mut self.steps);
        result.map(|()| steps)
    }
}
