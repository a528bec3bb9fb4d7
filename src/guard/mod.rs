//! Decides whether a tool call may run.

mod call;
mod command;
mod decision;
mod exclusions;
mod files;
mod hook_file;
mod mentions;
mod messages;
mod own_files;
mod pathspecs;
mod permissions;
mod reach;
mod search_plan;
mod searches;
mod settings_change;
mod spellings;
mod transfers;
mod unknown_tool;

use std::path::Path;

pub use call::{Action, Change, Dialect, Masking, Search, ToolCall};
pub use decision::{Decision, Finding, Narrowing, Refusal, Rewrite, refusal_message};
pub use hook_file::{HookFile, HookFileKind};

use crate::policy::{Hit, Kind, Operation, Policy, Step, Verdict};
use crate::secrets::MARKER_PREFIX;
use crate::shell::{self, Effect, Selection, Transfer, Way};

/// An error is a refusal, so that whatever goes wrong, nothing passes.
type Judged<T = ()> = Result<T, Finding>;

pub struct Guard<'a> {
    policy: &'a Policy,
    hook_files: &'a [HookFile],
}

/// What narrowing one action takes.
#[derive(Default)]
struct LeftOut {
    rewrite: Option<Rewrite>,
    hits: Vec<Hit>,
    /// False if all of it is `[hide]` noise.
    is_required: bool,
}

impl LeftOut {
    fn add(&mut self, hit: &Hit, is_required: bool) {
        self.hits.push(hit.clone());
        self.is_required |= is_required;
    }

    fn append(&mut self, other: Self) {
        self.hits.extend(other.hits);
        self.is_required |= other.is_required;
    }
}

impl<'a> Guard<'a> {
    /// `hook_files` are the agents' files that keep the guard switched on.
    pub fn new(policy: &'a Policy, hook_files: &'a [HookFile]) -> Self {
        Self { policy, hook_files }
    }

    pub fn decide(&self, call: &ToolCall) -> Decision {
        let (mut rewrites, mut all) = (Vec::new(), LeftOut::default());
        for (index, action) in call.actions.iter().enumerate() {
            match self.judge(call, action) {
                Err(finding) => return Decision::Refuse(finding),
                Ok(LeftOut { rewrite: None, .. }) => {}
                Ok(mut left_out) => {
                    rewrites.extend(left_out.rewrite.take().map(|rewrite| (index, rewrite)));
                    all.append(left_out);
                }
            }
        }
        if !rewrites.is_empty() {
            return Decision::Narrow(Narrowing {
                rewrites,
                finding: self.left_out(all.hits),
                required: all.is_required,
            });
        }
        if self.is_approved(call) { Decision::Approve } else { Decision::Pass }
    }

    /// Whether a file must be dropped from a search's result.
    pub fn withholds(&self, path: &Path) -> bool {
        self.policy.judge(path, Operation::Read) != Ok(Verdict::Allowed)
    }

    fn judge(&self, call: &ToolCall, action: &Action) -> Judged<LeftOut> {
        let each_spelling = |path: &str, check: &dyn Fn(&Path) -> Judged| {
            self.spellings(&call.cwd, path)?.iter().try_for_each(|path| check(path))
        };
        match action {
            Action::Read(path) => each_spelling(path, &|path| self.check(path, &Effect::Show))?,
            Action::ReadTree(path) => {
                each_spelling(path, &|path| self.check_tree(path, &Selection::default()))?
            }
            Action::Write { path, change } => {
                each_spelling(path, &|path| self.check_write(path, Some(change)))?
            }
            Action::WriteFoundByName { path, change } => {
                each_spelling(path, &|path| self.check_write(path, Some(change)))?;
                self.check_found_by_name(&call.cwd, path, change)?;
            }
            Action::Delete(path) => {
                each_spelling(path, &|path| self.check(path, &Effect::RemoveTree))?
            }
            Action::Move { from, to } => each_spelling(from, &|from| {
                each_spelling(to, &|to| {
                    let transfer = Transfer {
                        from: from.into(),
                        to: to.into(),
                        way: Way::Move,
                        selection: Default::default(),
                    };
                    self.check_transfer(&transfer).map(drop)
                })
            })?,
            Action::Search(search) => return self.narrow_tool_search(&call.cwd, search),
            Action::Shell { command, dialect, cwd } => {
                let cwd = cwd
                    .as_deref()
                    .filter(|cwd| !cwd.is_empty())
                    .map_or(Ok(vec![call.cwd.clone()]), |cwd| self.spellings(&call.cwd, cwd))?;
                return self.judge_command(
                    command,
                    *dialect,
                    cwd.iter().find(|folder| folder.is_dir()).unwrap_or(&cwd[0]),
                );
            }
            Action::Program(words) => {
                let mut left_out =
                    self.judge_command(&shell::join(words), Dialect::Posix, &call.cwd)?;
                if let Some(Rewrite::Command(command)) = &left_out.rewrite {
                    let words = shlex::split(command)
                        .ok_or_else(|| Finding::failure("its arguments could not be narrowed."))?;
                    left_out.rewrite = Some(Rewrite::Program(words));
                }
                return Ok(left_out);
            }
            Action::Mentions(prompt) => self.check_mentions(&call.cwd, prompt)?,
            Action::Unknown(arguments) => self.check_unknown_tool(call, arguments)?,
        }
        Ok(LeftOut::default())
    }

    fn check_found_by_name(&self, cwd: &Path, name: &str, change: &Change) -> Judged {
        if cwd.join(name).exists() {
            return Ok(());
        }
        let (mut found, name) = (Vec::new(), name.replace('\\', "/"));
        self.policy.walk(cwd, &mut |entry| {
            found.extend(
                (entry.kind != Kind::Folder && entry.path.to_string_lossy().ends_with(&name))
                    .then(|| entry.path.to_owned()),
            );
            if entry.is_noise() { Step::Skip } else { Step::Enter }
        })?;
        found.iter().try_for_each(|path| self.check_write(path, Some(change)))
    }
}

/// Writing a marker back would replace a real value with it.
fn check_no_marker(text: &str) -> Judged {
    let finder = memchr::memmem::Finder::new(MARKER_PREFIX);
    let has_marker =
        |line: &str| finder.find(line.as_bytes()).is_some_and(|at| line[at..].contains(']'));
    if finder.find(text.as_bytes()).is_some() && text.lines().any(has_marker) {
        return Err(Finding::failure(
            "it would write a readignore marker in place of a masked secret. Change only the lines that hold no marker.",
        ));
    }
    Ok(())
}
