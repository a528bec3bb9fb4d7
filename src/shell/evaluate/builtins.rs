//! Builtins that change the shell's own state.

use std::rc::Rc;

use super::loops::Escape;
use super::world::{Outcome, Variable, World};
use super::{Evaluator, origin_of};
use crate::host::paths::{normalize, resolve};
use crate::shell::access::{Effect, SimpleCommand};
use crate::shell::arguments::{Arg, Form, Grammar};
use crate::shell::error::{Error, LONGEST_TEXT, Result};
use crate::shell::rewrite::Origin;
use crate::shell::{escapes, marks};

impl Evaluator<'_> {
    /// `None` if the command is not such a builtin.
    pub(super) fn builtin(&mut self, args: &[Arg], world: &World) -> Result<Option<Outcome>> {
        let Some((name, args)) = args.split_first() else { return Ok(None) };
        let mut world = world.clone();
        let first = args.first().map_or("", |arg| &arg.text);
        match name.text.as_str() {
            "cd" | "chdir" | "pushd" | "popd" => {
                return Ok(Some(self.change_folder(&name.text, args, &world)));
            }
            "test" | "[" => return Ok(Some(self.test(args, world))),
            "read" => return self.read_line(args, &world).map(Some),
            "exit" | "logout" => return Ok(Some(Outcome::default())),
            "break" | "continue" | "return" => {
                self.escaped.push((Escape::of(&name.text, first), world));
                return Ok(Some(Outcome::default()));
            }
            "eval" => return self.evaluate_words(args, world).map(Some),
            "source" | "." => return self.source(args, world).map(Some),
            "command" | "builtin" | "exec" | "noglob" | "nocorrect" => {
                let parsed = Grammar::up_to_operand(&["-a"]).parse(args);
                if !parsed.rest.is_empty() && !parsed.has("-v -V") {
                    self.note_command(|| SimpleCommand::of(parsed.rest));
                    return self
                        .nested(|this| this.builtin_or_program(parsed.rest, world))
                        .map(Some);
                }
                self.print_line(&marks::unknown());
            }
            "mapfile" | "readarray" => self.read_lines(args, &mut world)?,
            "printf" if first == "-v" && args.len() > 2 => {
                let values: Vec<_> = args[3..].iter().map(|arg| arg.text.as_str()).collect();
                let text = escapes::printf(&args[2].text, &values, LONGEST_TEXT)
                    .ok_or(Error::TooMany("bytes of output"))?;
                world.set_value(&args[1].text, text);
            }
            "set" if args.is_empty() => self.reveal_environment(&world),
            "set" => set_arguments(args, &mut world),
            "shift" => {
                let count = first.parse().unwrap_or(1_usize);
                world.positional = world.positional.map(|all| {
                    all.iter()
                        .take(1)
                        .chain(all.iter().skip(count.saturating_add(1)))
                        .cloned()
                        .collect()
                });
            }
            "unset" => args.iter().for_each(|name| {
                Rc::make_mut(&mut world.functions).retain(|function, _| *function != name.text);
                world.set(&name.text, Variable::default());
            }),
            "getopts" | "let" => args.iter().for_each(|arg| forget_names_in(&arg.text, &mut world)),
            "shopt" | "setopt" => {
                let turns_on = |names: [&str; 2]| {
                    first != "-u" && args.iter().any(|arg| names.contains(&arg.text.as_str()))
                };
                world.globbing.matches_dots |= turns_on(["dotglob", "globdots"]);
                world.globbing.ignores_case |= turns_on(["nocaseglob", "no_case_glob"]);
            }
            "alias" => self.aliases.extend(
                args.iter()
                    .filter_map(|arg| arg.text.split_once('='))
                    .map(|(name, text)| (name.to_owned(), text.to_owned())),
            ),
            "trap" => {
                // It may run at once or at the end, when the folder and variables are others.
                if let [code, _, ..] = Grammar::up_to_operand(&[]).parse(args).rest {
                    self.repeated(|this| {
                        this.subshell(vec![world.clone()], |this, worlds| {
                            this.run_text(code.text.as_str().into(), origin_of(code), worlds)
                        })
                    })?;
                    self.traps.push(code.clone());
                }
            }
            _ => return Ok(None),
        }
        Ok(Some(Outcome::either(vec![world])))
    }

    fn change_folder(&mut self, builtin: &str, args: &[Arg], world: &World) -> Outcome {
        let parsed = Grammar::default().parse(args);
        let mut moved = world.clone();
        moved.set_value("OLDPWD", world.value("PWD").unwrap_or_default());
        Rc::make_mut(&mut moved.variables).remove("PWD");
        let target = match (builtin, parsed.operands.first()) {
            ("popd", _) | ("pushd", None) => {
                // With nothing pushed here, the agent's shell may still have a stack.
                let Some(folder) = moved.folder_stack.pop() else {
                    return Outcome::either(vec![world.clone()]);
                };
                moved.folder_stack.extend((builtin == "pushd").then(|| world.cwd.clone()));
                return Outcome::success(World { cwd: folder, ..moved });
            }
            (_, Some(target)) if target.text != "-" => (*target).clone(),
            (_, target) => Arg::new(
                world.value(if target.is_some() { "OLDPWD" } else { "HOME" }).unwrap_or_default(),
                Form::Expanded,
            ),
        };
        moved.folder_stack.extend((builtin == "pushd").then(|| world.cwd.clone()));
        let mut candidates = self.paths(world, &target);
        if !target.text.starts_with(['/', '.']) {
            let search_path = world.value("CDPATH").unwrap_or_default();
            let found = search_path
                .split(':')
                .filter(|folder| !folder.is_empty())
                .filter_map(|folder| world.in_folder(folder).locate(&target.text));
            candidates.extend(found.filter(|folder| folder.is_dir()));
        }
        let mut outcome = Outcome::default();
        for path in &candidates {
            // Without -P, `..` is folded first, and links are followed only if that leads nowhere.
            let logical = normalize(path);
            let is_physical = parsed.has("-P") || !self.is_folder(&logical) && path.is_dir();
            let folder = if is_physical {
                resolve(path, world.cwd.as_deref().unwrap_or(path), true).path
            } else {
                logical
            };
            // One that is missing may have been made by an earlier program, or the `cd` may fail.
            outcome.failed.extend((!self.is_folder(&folder)).then(|| world.clone()));
            outcome.succeeded.push(World { cwd: Some(folder.into()), ..moved.clone() });
        }
        if candidates.is_empty() {
            outcome = Outcome {
                succeeded: vec![World { cwd: None, ..moved }],
                failed: vec![world.clone()],
            };
            // `cd ""` stays where it is.
            outcome.succeeded.extend(target.text.is_empty().then(|| world.clone()));
        }
        outcome
    }

    fn evaluate_words(&mut self, args: &[Arg], world: World) -> Result<Outcome> {
        let args = if args.first().is_some_and(|arg| arg.text == "--") { &args[1..] } else { args };
        let origin = if let [only] = args { origin_of(only) } else { Origin::Computed };
        let text = args.iter().map(|arg| arg.text.as_str()).collect::<Vec<_>>().join(" ");
        self.run_text(text.into(), origin, vec![world])
    }

    /// A script on disk is a program like any other. One that this command wrote is followed.
    fn source(&mut self, args: &[Arg], world: World) -> Result<Outcome> {
        let Some(file) = args.iter().find(|arg| arg.text != "--") else {
            return Ok(Outcome::either(vec![world]));
        };
        self.touch(&world, file, Effect::Source(None));
        match self.made_file(&world, &file.text) {
            Some(stream) => self.run_text(stream.text(self.policy)?, Origin::Computed, vec![world]),
            None => Ok(Outcome::either(vec![world])),
        }
    }
}

fn set_arguments(args: &[Arg], world: &mut World) {
    let mut rest = args;
    while let Some((option, after)) =
        rest.split_first().filter(|(arg, _)| arg.text.starts_with(['-', '+']))
    {
        rest = if option.text.ends_with('o') { after.get(1..).unwrap_or_default() } else { after };
        if option.text == "--" {
            break;
        }
        if rest.is_empty() {
            return;
        }
    }
    world.positional = Some(
        [marks::unknown()].into_iter().chain(rest.iter().map(|arg| arg.text.clone())).collect(),
    );
}

/// Arithmetic is not worked out, so whatever it may assign becomes unknown.
pub(super) fn forget_names_in(expression: &str, world: &mut World) {
    for name in expression
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|name| name.starts_with(char::is_alphabetic))
    {
        world.set_value(name, marks::unknown());
    }
}
