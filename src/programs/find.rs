//! `find`: its expression is evaluated on the real tree to learn what it prints, runs and deletes.

use std::fs::Metadata;
use std::path::Path;
use std::time::SystemTime;

use super::access::Effect;
use super::call::Call;
use super::context::Context;
use super::listing::{Root, lines, roots, spelled};
use super::regex::{self, Syntax};
use super::runners;
use crate::policy::{Kind, Policy, Step};
use crate::shell::arguments::{Arg, Form, is_listed};
use crate::shell::error::{DEEPEST_NESTING, Error, MOST_WORDS, Result};
use crate::shell::stream::Stream;
use crate::shell::{glob, marks};

const OTHER_VALUED_TESTS: &str = "-perm -user -group -uid -gid -links -inum -samefile -lname -ilname -fstype -atime -amin -ctime \
    -cmin -anewer -cnewer -used -xtype -context -files0-from";

/// Gives `None` where it may go either way.
type Test = Box<dyn Fn(&Candidate) -> Option<bool>>;

enum Expression {
    All(Vec<Expression>),
    Any(Vec<Expression>),
    Not(Box<Expression>),
    Test(Test),
    Prune,
    /// The position in [`Search::actions`].
    Action(usize),
}

enum Action {
    Print { ends_in_nul: bool },
    Delete,
    Run { command: Vec<Arg>, in_batch: bool, in_its_folder: bool },
}

struct Candidate<'a> {
    spelled: &'a str,
    path: &'a Path,
    kind: Kind,
}

#[derive(Default)]
struct Search {
    actions: Vec<Action>,
    /// Files that `-fprint` and its kin write.
    outputs: Vec<Arg>,
    shallowest: usize,
    deepest: Option<usize>,
    follows_links: bool,
    has_extended_syntax: bool,
}

pub fn run(context: &mut Context, call: &Call) -> Result<()> {
    let options =
        call.args.iter().take_while(|arg| is_listed("-H -L -P -E -x -s", &arg.text)).count();
    let (options, args) = call.args.split_at(options);
    let (operands, mut rest) =
        args.split_at(args.iter().take_while(|arg| !arg.text.starts_with(['-', '(', '!'])).count());
    let has = |option: &str| options.iter().any(|arg| arg.text == option);
    let mut search =
        Search { follows_links: has("-L"), has_extended_syntax: has("-E"), ..Search::default() };
    let mut expression = search.parse_any(&mut rest, call, 0)?;
    if search.actions.is_empty() {
        search.actions.push(Action::Print { ends_in_nul: false });
        expression = Expression::All(vec![expression, Expression::Action(0)]);
    }
    search.outputs.iter().for_each(|file| context.touch(&call.state, file, Effect::Write(None)));
    let dot = [Arg::new(".", Form::Literal)];
    let roots = roots(&call.state, if operands.is_empty() { &dot } else { operands });
    if search.actions.iter().all(|action| matches!(action, Action::Print { .. })) {
        let ends_in_nul = matches!(search.actions[0], Action::Print { ends_in_nul: true });
        context.print_later(move |policy| {
            Ok(lines(search.matches(&expression, &roots, policy)?.concat(), ends_in_nul))
        });
        return Ok(());
    }
    let matches = search.matches(&expression, &roots, context.policy)?;
    search
        .actions
        .iter()
        .zip(matches)
        .try_for_each(|(action, paths)| action.take(context, call, paths))
}

impl Action {
    fn take(&self, context: &mut Context, call: &Call, mut paths: Vec<String>) -> Result<()> {
        match self {
            Self::Print { ends_in_nul } => context.print(Stream::known(lines(paths, *ends_in_nul))),
            Self::Delete => paths.into_iter().for_each(|path| {
                context.touch(&call.state, &Arg::new(path, Form::Listed), Effect::Remove)
            }),
            Self::Run { command, in_its_folder: true, .. } if !paths.is_empty() => {
                for path in paths {
                    let (folder, name) = path.rsplit_once('/').unwrap_or((".", &path));
                    runners::run_on_each(
                        context,
                        &call.state.in_folder(folder),
                        command,
                        "{}",
                        &[format!("./{name}")],
                    )?;
                }
            }
            Self::Run { command, in_batch: true, .. } => {
                paths.extend(paths.is_empty().then(marks::unknown));
                let own = command.iter().filter(|arg| arg.text != "{}").cloned();
                let command: Vec<_> =
                    own.chain(paths.into_iter().map(|path| Arg::new(path, Form::Listed))).collect();
                context.repeated(|context| context.run_command(&call.state, &command))?;
            }
            Self::Run { command, .. } => {
                runners::run_on_each(context, &call.state, command, "{}", &paths)?
            }
        }
        Ok(())
    }
}

impl Search {
    fn parse_any(&mut self, rest: &mut &[Arg], call: &Call, depth: usize) -> Result<Expression> {
        let (mut choices, mut terms) = (Vec::new(), Vec::new());
        while let Some(word) = rest.split_off_first() {
            match &*word.text {
                ")" if depth > 0 => break,
                "-o" | "-or" | "," => choices.push(Expression::All(std::mem::take(&mut terms))),
                "-a" | "-and" | ")" => {}
                _ => terms.push(self.parse_term(word, rest, call, depth)?),
            }
        }
        choices.push(Expression::All(terms));
        Ok(Expression::Any(choices))
    }

    fn parse_term(
        &mut self,
        word: &Arg,
        rest: &mut &[Arg],
        call: &Call,
        depth: usize,
    ) -> Result<Expression> {
        if depth > DEEPEST_NESTING {
            return Err(Error::TooDeep);
        }
        let mut value = || rest.split_off_first().cloned().unwrap_or_default();
        let action = match &*word.text {
            "(" => return self.parse_any(rest, call, depth + 1),
            "!" | "-not" => {
                return Ok(Expression::Not(Box::new(self.parse_term(
                    &value(),
                    rest,
                    call,
                    depth + 1,
                )?)));
            }
            "-prune" => return Ok(Expression::Prune),
            "-delete" => Action::Delete,
            "-print" | "-ls" => Action::Print { ends_in_nul: false },
            "-print0" => Action::Print { ends_in_nul: true },
            "-printf" => Action::Print { ends_in_nul: value().text.ends_with("\\0") },
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                self.outputs.push(value());
                Action::Print { ends_in_nul: false }
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let ends = |at: &usize| {
                    rest[*at].text == ";"
                        || rest[*at].text == "+" && *at > 0 && rest[at - 1].text == "{}"
                };
                let (command, after) =
                    rest.split_at((0..rest.len()).find(ends).unwrap_or(rest.len()));
                *rest = after;
                let in_batch = rest.split_off_first().is_some_and(|end| end.text == "+");
                Action::Run {
                    command: command.to_vec(),
                    in_batch,
                    in_its_folder: word.text.ends_with("dir"),
                }
            }
            name => return Ok(Expression::Test(self.parse_test(name, &mut value, call))),
        };
        let is_command = matches!(action, Action::Run { in_batch: false, .. });
        self.actions.push(action);
        let taken = Expression::Action(self.actions.len() - 1);
        // A command may fail, and so act as a test.
        Ok(if is_command {
            Expression::All(vec![taken, Expression::Test(Box::new(|_| None))])
        } else {
            taken
        })
    }

    fn parse_test(&mut self, name: &str, value: &mut dyn FnMut() -> Arg, call: &Call) -> Test {
        let ignores_case = name.starts_with("-i");
        match name {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                let (pattern, is_whole) = (value(), !is_listed("-name -iname", name));
                return Box::new(move |file| {
                    let text = if is_whole {
                        file.spelled
                    } else {
                        file.spelled.trim_end_matches('/').rsplit('/').next()?
                    };
                    Some(
                        pattern.is_known()
                            && gix_glob::wildmatch(
                                pattern.text.as_str().into(),
                                text.into(),
                                glob::mode(ignores_case),
                            ),
                    )
                });
            }
            "-regex" | "-iregex" => {
                let pattern = value().text;
                // The default syntax is Emacs's, which is basic but for `+` and `?`.
                let emacs = || {
                    regex::translate(
                        &pattern.replace('+', r"\+").replace('?', r"\?"),
                        Syntax::Basic,
                    )
                };
                let pattern = if self.has_extended_syntax {
                    regex::translate(&pattern, Syntax::Extended)
                } else {
                    emacs()
                };
                let regex = regex::compile(&format!("^(?:{pattern})$"), ignores_case);
                return Box::new(move |file| Some(regex.as_ref()?.is_match(file.spelled)));
            }
            "-type" => {
                let letters = value().text;
                let kinds = [('f', Kind::File), ('d', Kind::Folder), ('l', Kind::Link)];
                return Box::new(move |file| {
                    Some(letters.contains(kinds.iter().find(|(_, kind)| *kind == file.kind)?.0))
                });
            }
            "-empty" => {
                return Box::new(|file| {
                    Some(if file.kind == Kind::Folder {
                        file.path.read_dir().ok()?.next().is_none()
                    } else {
                        file.metadata()?.len() == 0
                    })
                });
            }
            "-size" => {
                let amount = value().text;
                let unit = [('c', 1), ('k', 1 << 10), ('M', 1 << 20), ('G', 1 << 30)]
                    .into_iter()
                    .find(|(unit, _)| amount.ends_with(*unit));
                return Box::new(move |file| {
                    compare(
                        &amount,
                        file.metadata()?.len().div_ceil(unit.map_or(512, |(_, bytes)| bytes)),
                    )
                });
            }
            "-mtime" | "-mmin" => {
                let (amount, unit) = (value().text, if name == "-mmin" { 60 } else { 86_400 });
                return Box::new(move |file| {
                    compare(
                        &amount,
                        file.modified()?.elapsed().unwrap_or_default().as_secs() / unit,
                    )
                });
            }
            "-newer" => {
                let reference = call
                    .state
                    .locate(&value().text)
                    .and_then(|path| path.metadata().ok()?.modified().ok());
                return Box::new(move |file| Some(file.modified()? > reference?));
            }
            "-maxdepth" => self.deepest = value().text.parse().ok(),
            "-mindepth" => self.shallowest = value().text.parse().unwrap_or(0),
            "-regextype" => {
                self.has_extended_syntax =
                    !is_listed("emacs posix-basic sed grep ed", &value().text)
            }
            "-follow" => self.follows_links = true,
            "-depth" | "-xdev" | "-mount" | "-true" | "-noleaf" | "-quit" => {}
            _ => {
                if name.starts_with("-newer") || is_listed(OTHER_VALUED_TESTS, name) {
                    value();
                }
                return Box::new(|_| None);
            }
        }
        Box::new(|_| Some(true))
    }

    /// For each action, the paths that it may be taken on.
    fn matches(
        &self,
        expression: &Expression,
        roots: &[Root],
        policy: &Policy,
    ) -> Result<Vec<Vec<String>>> {
        let mut matches = vec![Vec::new(); self.actions.len()];
        let mut followed = rustc_hash::FxHashSet::default();
        let mut visit = |file: &Candidate, depth: usize| {
            let mut visit = Visit { file, matches: &mut matches, is_pruned: false };
            let is_followed = self.follows_links && file.kind == Kind::Link;
            let target = is_followed
                .then(|| file.path.metadata().ok())
                .flatten()
                .map(|target| Candidate { kind: target.file_type().into(), ..*file });
            visit.file = target.as_ref().unwrap_or(file);
            if depth >= self.shallowest {
                visit.evaluate(expression, true);
            }
            match (
                visit.is_pruned || self.deepest.is_some_and(|deepest| depth >= deepest),
                is_followed,
            ) {
                _ if matches.iter().any(|paths| paths.len() > MOST_WORDS) => Step::Stop,
                (true, _) => Step::Skip,
                (_, true) if followed.insert(file.path.canonicalize().ok()) => Step::Follow,
                _ => Step::Enter,
            }
        };
        for (typed, root) in roots {
            let Some(root) = root.as_ref().map(|root| policy.spellings(root, true)) else {
                continue;
            };
            let (Some(metadata), path) = (&root.metadata, root.resolved()) else { continue };
            if visit(&Candidate { spelled: typed, path, kind: metadata.file_type().into() }, 0)
                == Step::Enter
                && metadata.is_dir()
            {
                policy.walk(path, &mut |entry| {
                    visit(
                        &Candidate {
                            spelled: &spelled(typed, path, entry.path),
                            path: entry.path,
                            kind: entry.kind,
                        },
                        entry.depth,
                    )
                })?;
            }
        }
        if matches.iter().any(|paths| paths.len() > MOST_WORDS) {
            Err(Error::TooMany("files"))
        } else {
            Ok(matches)
        }
    }
}

impl Candidate<'_> {
    fn metadata(&self) -> Option<Metadata> {
        self.path.symlink_metadata().ok()
    }

    fn modified(&self) -> Option<SystemTime> {
        self.metadata()?.modified().ok()
    }
}

/// `+n` is more than n, `-n` is less, and `n` is just that.
fn compare(amount: &str, actual: u64) -> Option<bool> {
    let number: u64 = amount.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok()?;
    Some(if amount.starts_with('+') {
        actual > number
    } else if amount.starts_with('-') {
        actual < number
    } else {
        actual == number
    })
}

struct Visit<'a> {
    file: &'a Candidate<'a>,
    matches: &'a mut [Vec<String>],
    is_pruned: bool,
}

impl Visit<'_> {
    /// `is_certain` says whether find is sure to get this far.
    fn evaluate(&mut self, expression: &Expression, mut is_certain: bool) -> Option<bool> {
        match expression {
            Expression::Test(test) => test(self.file),
            Expression::Not(inner) => self.evaluate(inner, is_certain).map(|holds| !holds),
            Expression::Prune => {
                self.is_pruned |= is_certain;
                Some(true)
            }
            Expression::Action(position) => {
                self.matches[*position].push(self.file.spelled.to_owned());
                Some(true)
            }
            Expression::All(terms) | Expression::Any(terms) => {
                let deciding = matches!(expression, Expression::Any(_));
                let mut result = Some(!deciding);
                for term in terms {
                    match self.evaluate(term, is_certain) {
                        Some(holds) if holds == deciding => return Some(deciding),
                        Some(_) => {}
                        None => (result, is_certain) = (None, false),
                    }
                }
                result
            }
        }
    }
}
