//! Sends each action of a call to its check, and joins the answers.

use std::path::Path;

use super::call::{Action, Change, Dialect, Masking, ToolCall};
use super::context::Guard;
use super::decision::{Decision, LeftOut, Narrowing, Rewrite};
use super::refusal::{Judged, Limit, Refusal};
use crate::host::files::Kind;
use crate::host::trace;
use crate::policy::{Operation, Step, Verdict};
use crate::programs::{Effect, Selection, Transfer, Way};
use crate::shell;

impl Guard<'_> {
    pub fn decide(&self, call: &ToolCall) -> Decision {
        let guard = self.with_masking(call.masking);
        let (mut rewrites, mut all) = (Vec::new(), LeftOut::default());
        for (index, action) in call.actions.iter().enumerate() {
            trace!("{} action {index}: {}, masking {:?}", call.tool, action.name(), call.masking);
            match guard.judge(call, action) {
                Err(refusal) => {
                    trace!("refused: path {:?}, rule {:?}", refusal.path(), refusal.rule());
                    return Decision::Refuse(refusal);
                }
                Ok(LeftOut { rewrite: None, .. }) => {}
                Ok(mut left_out) => {
                    rewrites.extend(left_out.rewrite.take().map(|rewrite| (index, rewrite)));
                    all.append(left_out);
                }
            }
        }
        if !rewrites.is_empty() {
            trace!("narrowed: {} paths left out, required: {}", all.hits.len(), all.is_required);
            return Decision::Narrow(Narrowing::new(rewrites, all));
        }
        trace!("passed");
        if self.is_approved(call) { Decision::Approve } else { Decision::Pass }
    }

    /// Whether the call could run as it is but for rules that the user may overrule: those that are
    /// neither the system's nor a policy ref's, nor protect the guard itself.
    pub fn is_users_to_allow(&self, call: &ToolCall) -> bool {
        self.policy.mandatory().is_ok_and(|rules| {
            let mut guard = Guard::new(&rules, self.hook_files);
            guard.command_variable = self.command_variable;
            guard.decide(call).runs_as_it_is()
        })
    }

    /// Whether a file must be dropped from a search's result.
    pub fn withholds(&self, path: &Path) -> bool {
        self.inventory.judge(path, Operation::Read) != Ok(Verdict::Allowed)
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
                    self.check_transfer(&transfer, &[]).map(drop)
                })
            })?,
            Action::Search(search) => return self.narrow_tool_search(&call.cwd, search),
            Action::Shell { command, dialect, cwd } => {
                let folders = match cwd.as_deref() {
                    None | Some("") => vec![call.cwd.clone()],
                    Some(cwd) => self.spellings(&call.cwd, cwd)?,
                };
                let cwd = folders.iter().find(|folder| folder.is_dir()).unwrap_or(&folders[0]);
                return self.judge_in_each_shell(call, command, *dialect, cwd);
            }
            Action::Program(words) => {
                let mut left_out =
                    self.judge_command(&shell::join(words), Dialect::Posix, &call.cwd)?;
                if let Some(Rewrite::Command(command)) = &left_out.rewrite {
                    let words = shlex::split(command).ok_or(Refusal::Limit(Limit::Arguments))?;
                    left_out.rewrite = Some(Rewrite::Program(words));
                }
                return Ok(left_out);
            }
            // No hook sees what the agent puts in a mention's place.
            Action::Mentions(prompt) => {
                self.with_masking(Masking::Off).check_mentions(&call.cwd, prompt)?
            }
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
            if entry.kind != Kind::Folder && entry.path.to_string_lossy().ends_with(&name) {
                found.push(entry.path.to_owned());
            }
            if entry.is_noise() { Step::Skip } else { Step::Enter }
        })?;
        found.iter().try_for_each(|path| self.check_write(path, Some(change)))
    }
}
