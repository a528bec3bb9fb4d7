//! Reads the arguments of `find`.

use super::expression::{FindAction, FindExpression, Predicate, Query};
use super::predicates;
use crate::programs::call::Call;
use crate::programs::spec::role::Role;
use crate::shell::Arg;
use crate::shell::error::{DEEPEST_NESTING, Error, Result};

struct QueryParser<'a> {
    call: &'a Call<'a>,
    rest: &'a [Arg],
    query: Query,
}

pub fn query(call: &Call) -> Result<Query> {
    let query = Query {
        roots: Vec::new(),
        expression: FindExpression::All(Vec::new()),
        actions: Vec::new(),
        files: Vec::new(),
        shallowest: 0,
        deepest: None,
        follows_links: false,
        has_extended_syntax: false,
        first_test: 0,
    };
    let mut parser = QueryParser { call, rest: call.args, query };
    parser.read_start();
    let mut terms = vec![parser.read_any(0)?];
    let mut query = parser.query;
    if query.actions.is_empty() {
        query.actions.push(FindAction::Print { ends_in_nul: false });
        terms.push(FindExpression::Take(0));
    }
    Ok(Query { expression: FindExpression::All(terms), ..query })
}

impl QueryParser<'_> {
    /// A missing value is empty. find itself would stop at that.
    fn value(&mut self) -> Arg {
        self.rest.split_off_first().cloned().unwrap_or_default()
    }

    /// Reads what comes before the first test.
    fn read_start(&mut self) {
        while let [word, after @ ..] = self.rest {
            let before = std::mem::replace(&mut self.rest, after);
            match word.text.as_str() {
                "-L" => self.query.follows_links = true,
                "-E" => self.query.has_extended_syntax = true,
                "-H" | "-P" | "-X" | "-x" | "-s" | "-O1" | "-O2" | "-O3" => {}
                root if !root.starts_with(['-', '(', '!']) => self.query.roots.push(word.clone()),
                name if self.read_option(name) => {}
                _ => {
                    self.rest = before;
                    break;
                }
            }
        }
        self.query.first_test = self.call.args.len() - self.rest.len();
    }

    /// Says whether this is an option, which holds for the whole search and is always true.
    fn read_option(&mut self, name: &str) -> bool {
        match name {
            "-maxdepth" => self.query.deepest = self.value().text.parse().ok(),
            "-mindepth" => self.query.shallowest = self.value().text.parse().unwrap_or(0),
            "-regextype" => {
                let is_basic =
                    matches!(&*self.value().text, "emacs" | "posix-basic" | "sed" | "grep" | "ed");
                self.query.has_extended_syntax = !is_basic;
            }
            "-follow" => self.query.follows_links = true,
            "-depth" | "-xdev" | "-mount" | "-noleaf" => {}
            _ => return false,
        }
        true
    }

    fn read_any(&mut self, depth: usize) -> Result<FindExpression> {
        let (mut choices, mut terms) = (Vec::new(), Vec::new());
        while let Some(word) = self.rest.split_off_first() {
            match word.text.as_str() {
                ")" if depth > 0 => break,
                "-o" | "-or" => choices.push(FindExpression::All(std::mem::take(&mut terms))),
                "," => {
                    // What follows a comma is evaluated whatever came before.
                    terms.push(FindExpression::Test(predicates::constant(Some(false))));
                    choices.push(FindExpression::All(std::mem::take(&mut terms)));
                }
                "-a" | "-and" | ")" => {}
                name => terms.push(self.read_term(name, depth)?),
            }
        }
        choices.push(FindExpression::All(terms));
        Ok(FindExpression::Any(choices))
    }

    fn read_term(&mut self, name: &str, depth: usize) -> Result<FindExpression> {
        if depth > DEEPEST_NESTING {
            return Err(Error::TooDeep);
        }
        let action = match name {
            "(" => return self.read_any(depth + 1),
            "!" | "-not" => {
                let negated = self.value();
                return Ok(FindExpression::Not(Box::new(
                    self.read_term(&negated.text, depth + 1)?,
                )));
            }
            "-prune" => return Ok(FindExpression::Prune),
            "-delete" => FindAction::Delete,
            "-print" | "-ls" => FindAction::Print { ends_in_nul: false },
            "-print0" => FindAction::Print { ends_in_nul: true },
            "-printf" => FindAction::Print { ends_in_nul: self.value().text.ends_with("\\0") },
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                let file = self.value();
                self.query.files.push((file, Role::Write));
                FindAction::Print { ends_in_nul: false }
            }
            "-exec" | "-ok" => self.read_command(false),
            "-execdir" | "-okdir" => self.read_command(true),
            _ => return Ok(FindExpression::Test(self.read_test(name))),
        };
        let mut terms = vec![FindExpression::Take(self.query.actions.len())];
        // A command may fail, and so act as a test.
        if matches!(action, FindAction::Run { in_batch: false, .. }) {
            terms.push(FindExpression::Test(predicates::constant(None)));
        }
        self.query.actions.push(action);
        Ok(FindExpression::All(terms))
    }

    fn read_command(&mut self, in_its_folder: bool) -> FindAction {
        let mut command = Vec::<Arg>::new();
        let mut in_batch = false;
        while let Some(word) = self.rest.split_off_first() {
            in_batch = word.text == "+" && command.last().is_some_and(|last| last.text == "{}");
            if in_batch || word.text == ";" {
                break;
            }
            command.push(word.clone());
        }
        FindAction::Run { command, in_batch, in_its_folder }
    }

    fn read_test(&mut self, name: &str) -> Predicate {
        let ignores_case = name.starts_with("-i");
        match name {
            "-name" | "-iname" => predicates::name(self.value(), ignores_case),
            "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                predicates::path(self.value(), ignores_case)
            }
            "-regex" | "-iregex" => {
                predicates::regex(&self.value().text, self.query.has_extended_syntax, ignores_case)
            }
            "-type" => predicates::kind(self.value().text),
            "-empty" => predicates::empty(),
            "-size" => predicates::size(self.value().text),
            "-mtime" => predicates::age(self.value().text, 86_400),
            "-mmin" => predicates::age(self.value().text, 60),
            "-newer" => predicates::newer(self.call.state.locate(&self.value().text)),
            "-false" => predicates::constant(Some(false)),
            "-true" | "-quit" => predicates::constant(Some(true)),
            _ if self.read_option(name) => predicates::constant(Some(true)),
            _ => {
                if let Some(option) = self.call.spec().option(name, self.call.flavor) {
                    let value = self.value();
                    if option.role != Role::Text {
                        self.query.files.push((value, option.role));
                    }
                } else if name.starts_with("-newer") {
                    self.value();
                }
                predicates::constant(None)
            }
        }
    }
}
