//! Builtins that change the shell's own state.

use std::rc::Rc;

use super::arithmetic::forget_names_in;
use super::evaluator::{Evaluator, origin_of};
use super::frames::Escape;
use super::merging::Endings;
use super::options::BuiltinArguments;
use crate::host::paths::normalize;
use crate::shell::arguments::{Arg, Form};
use crate::shell::dialect::Dialect;
use crate::shell::error::{Error, LONGEST_TEXT, Result};
use crate::shell::rewrite::Origin;
use crate::shell::state::{ShellState, Variable};
use crate::shell::summary::SimpleCommand;
use crate::shell::system::FileKind;
use crate::shell::{escapes, marks};

impl Evaluator<'_> {
    /// `None` if the command is not such a builtin.
    pub(super) fn builtin(&mut self, args: &[Arg], state: &ShellState) -> Result<Option<Endings>> {
        let Some((name, args)) = args.split_first() else { return Ok(None) };
        if state.dialect == Dialect::Zsh
            && let Some(endings) = self.zsh_builtin(name, args, state)?
        {
            return Ok(Some(endings));
        }
        let mut state = state.clone();
        let first = args.first().map_or("", |arg| &arg.text);
        match name.text.as_str() {
            "cd" | "chdir" | "pushd" | "popd" => {
                return Ok(Some(self.change_folder(&name.text, args, &state)));
            }
            "test" | "[" => return Ok(Some(self.test(args, state))),
            "read" => return self.read_line(args, &state).map(Some),
            "exit" | "logout" => return Ok(Some(Endings::default())),
            "break" | "continue" | "return" => {
                self.escaped.push((Escape::of(&name.text, first), state));
                return Ok(Some(Endings::default()));
            }
            "eval" => return self.evaluate_words(args, state).map(Some),
            "source" | "." => return self.source(args, state).map(Some),
            "command" | "builtin" | "exec" | "noglob" | "nocorrect" => {
                let parsed = BuiltinArguments::parse(args, &['a']);
                if !parsed.operands.is_empty() && !parsed.has_any(&['v', 'V']) {
                    self.note_command(|| SimpleCommand::of(parsed.operands));
                    return self
                        .nested(|this| this.builtin_or_program(parsed.operands, state))
                        .map(Some);
                }
                self.print_line(&marks::unknown());
            }
            "mapfile" | "readarray" => self.read_lines(args, &mut state)?,
            "printf" if first == "-v" && args.len() > 2 => {
                let values: Vec<_> = args[3..].iter().map(|arg| arg.text.as_str()).collect();
                let text = escapes::printf(&args[2].text, &values, LONGEST_TEXT)
                    .ok_or(Error::TooMany("bytes of output"))?;
                state.set_value(&args[1].text, text);
            }
            "set" if args.is_empty() => self.print_variables(&state),
            "set" => set_arguments(args, &mut state),
            "shift" => {
                let count = first.parse().unwrap_or(1_usize);
                state.positional = state.positional.map(|all| {
                    all.iter()
                        .take(1)
                        .chain(all.iter().skip(count.saturating_add(1)))
                        .cloned()
                        .collect()
                });
            }
            "unset" => args.iter().for_each(|name| {
                Rc::make_mut(&mut state.functions).retain(|function, _| *function != name.text);
                state.set(&name.text, Variable::default());
            }),
            "getopts" => args
                .iter()
                .skip(1)
                .take(1)
                .for_each(|name| state.set_value(&name.text, marks::unknown())),
            "let" => args.iter().for_each(|arg| forget_names_in(&arg.text, &mut state)),
            "shopt" | "setopt" if first != "-u" => {
                args.iter().for_each(|name| state.options.turn_on(&name.text))
            }
            "shopt" => {}
            "alias" => self.aliases.extend(
                args.iter()
                    .filter_map(|arg| arg.text.split_once('='))
                    .map(|(name, text)| (name.to_owned(), text.to_owned())),
            ),
            "trap" => {
                // It may run at once or at the end, when the folder and variables are others.
                if let [code, _, ..] = BuiltinArguments::parse(args, &[]).operands {
                    self.repeated(|this| {
                        this.subshell(vec![state.clone()], |this, states| {
                            this.run_text(code.text.as_str().into(), origin_of(code), states)
                        })
                    })?;
                    self.traps.push(code.clone());
                }
            }
            _ => return Ok(None),
        }
        Ok(Some(Endings::either(vec![state])))
    }

    pub(super) fn change_folder(
        &mut self,
        builtin: &str,
        args: &[Arg],
        state: &ShellState,
    ) -> Endings {
        let parsed = BuiltinArguments::parse(args, &[]);
        let mut moved = state.clone();
        moved.set_value("OLDPWD", state.value("PWD").unwrap_or_default());
        Rc::make_mut(&mut moved.variables).remove("PWD");
        let target = match (builtin, parsed.operands.first()) {
            ("popd", _) | ("pushd", None) => {
                // With nothing pushed here, the agent's shell may still have a stack.
                let Some(folder) = moved.folder_stack.pop() else {
                    return Endings::either(vec![state.clone()]);
                };
                if builtin == "pushd" {
                    moved.folder_stack.push(state.cwd.clone());
                }
                return Endings::success(ShellState { cwd: folder, ..moved });
            }
            (_, Some(target)) if target.text != "-" => target.clone(),
            (_, target) => Arg::new(
                state.value(if target.is_some() { "OLDPWD" } else { "HOME" }).unwrap_or_default(),
                Form::Expanded,
            ),
        };
        if builtin == "pushd" {
            moved.folder_stack.push(state.cwd.clone());
        }
        let mut candidates = state.paths(&target);
        if !target.text.starts_with(['/', '.']) {
            let search_path = state.value("CDPATH").unwrap_or_default();
            let found = search_path
                .split(':')
                .filter(|folder| !folder.is_empty())
                .filter_map(|folder| state.in_folder(folder).locate(&target.text));
            candidates.extend(found.filter(|folder| self.system.kind(folder) == FileKind::Folder));
        }
        let mut endings = Endings::default();
        for path in &candidates {
            // Without -P, `..` is folded first, and links are followed only if that leads nowhere.
            let logical = normalize(path);
            let is_physical = parsed.has('P')
                || !self.system.is_folder(&logical) && self.system.kind(path) == FileKind::Folder;
            let folder = if is_physical { self.system.physical(path) } else { logical };
            // One that is missing may have been made by an earlier program, or the `cd` may fail.
            if !self.system.is_folder(&folder) {
                endings.failed.push(state.clone());
            }
            endings.succeeded.push(ShellState { cwd: Some(folder.into()), ..moved.clone() });
        }
        if candidates.is_empty() {
            endings = Endings {
                succeeded: vec![ShellState { cwd: None, ..moved }],
                failed: vec![state.clone()],
            };
            // `cd ""` stays where it is.
            if target.text.is_empty() {
                endings.succeeded.push(state.clone());
            }
        }
        endings
    }

    pub(super) fn evaluate_words(&mut self, args: &[Arg], state: ShellState) -> Result<Endings> {
        let args = if args.first().is_some_and(|arg| arg.text == "--") { &args[1..] } else { args };
        let origin = if let [only] = args { origin_of(only) } else { Origin::Computed };
        let text = args.iter().map(|arg| arg.text.as_str()).collect::<Vec<_>>().join(" ");
        self.run_text(text.into(), origin, vec![state])
    }

    /// Notes that the shell runs a file, and so may hold its secrets.
    pub(super) fn load_file(&mut self, file: &Arg, state: &mut ShellState) {
        if self.system.source(state, file) {
            state.paths(file).into_iter().for_each(|path| state.load(path));
        }
    }

    /// A script on disk is a program like any other. One that this command wrote is followed.
    fn source(&mut self, args: &[Arg], mut state: ShellState) -> Result<Endings> {
        let Some(file) = args.iter().find(|arg| arg.text != "--") else {
            return Ok(Endings::either(vec![state]));
        };
        self.load_file(file, &mut state);
        match self.made_file(&state, &file.text) {
            Some(stream) => self.run_text(stream.text(self.system)?, Origin::Computed, vec![state]),
            None => Ok(Endings::either(vec![state])),
        }
    }
}

fn set_arguments(args: &[Arg], state: &mut ShellState) {
    let mut rest = args;
    while let Some((option, after)) =
        rest.split_first().filter(|(arg, _)| arg.text.starts_with(['-', '+']))
    {
        if let Some(name) = after.first()
            && option.text == "-o"
        {
            state.options.turn_on(&name.text);
        }
        rest = if option.text.ends_with('o') { after.get(1..).unwrap_or_default() } else { after };
        if option.text == "--" {
            break;
        }
        if rest.is_empty() {
            return;
        }
    }
    state.positional = Some(
        [marks::unknown()].into_iter().chain(rest.iter().map(|arg| arg.text.clone())).collect(),
    );
}
