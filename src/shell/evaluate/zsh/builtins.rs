//! Zsh's own builtins, and those that it runs differently.

use crate::shell::arguments::{Arg, Form};
use crate::shell::dialect::Dialect;
use crate::shell::error::Result;
use crate::shell::escapes::unescape;
use crate::shell::evaluate::evaluator::Evaluator;
use crate::shell::evaluate::merging::Endings;
use crate::shell::evaluate::options::BuiltinArguments;
use crate::shell::marks;
use crate::shell::state::{Shape, ShellState, Variable};

impl Evaluator<'_> {
    /// `None` if bash's builtin, or the program of that name, does the same.
    pub fn zsh_builtin(
        &mut self,
        name: &Arg,
        args: &[Arg],
        state: &ShellState,
    ) -> Result<Option<Endings>> {
        let mut state = state.clone();
        match (name.text.as_str(), args) {
            ("print", _) => self.print_words(args, &mut state)?,
            ("echo", [first, ..])
                if first.text != "-E" && args.iter().any(|arg| arg.text.contains('\\')) =>
            {
                let command = [name.clone(), Arg::new("-e", Form::Literal)];
                self.run_program(&[&command, args].concat(), &state)?;
            }
            ("set", [option, name, values @ ..]) if matches!(&*option.text, "-A" | "+A") => {
                state.set(
                    &name.text,
                    Variable::array(values.iter().map(|value| value.text.clone())),
                );
            }
            ("shift", _) if args.iter().any(|arg| array(&state, arg).is_some()) => {
                shift_arrays(args, &mut state)
            }
            ("emulate", _) => {
                if args.iter().any(|arg| matches!(&*arg.text, "sh" | "ksh" | "bash")) {
                    state.dialect = Dialect::Posix;
                }
                if let Some(code) = args.iter().skip_while(|arg| arg.text != "-c").nth(1) {
                    let mut endings = self.evaluate_words(std::slice::from_ref(code), state)?;
                    endings.change(|after| after.dialect = Dialect::Zsh);
                    return Ok(Some(endings));
                }
            }
            // `cd old new` replaces a part of the working folder's path.
            ("cd", [old, new]) if !old.text.starts_with('-') => {
                let folder = state.value("PWD").unwrap_or_else(marks::unknown);
                let target = Arg::new(folder.replacen(&old.text, &new.text, 1), Form::Expanded);
                return Ok(Some(self.change_folder("cd", &[target], &state)));
            }
            _ => return Ok(None),
        }
        Ok(Some(Endings::either(vec![state])))
    }

    /// `print`, as the `printf` that does the same.
    fn print_words(&mut self, args: &[Arg], state: &mut ShellState) -> Result<()> {
        let parsed = BuiltinArguments::parse(args, &['f', 'u', 'v', 'C', 'x', 'X']);
        let mut words = parsed.operands.to_vec();
        if words.first().is_some_and(|word| word.text == "-") {
            words.remove(0);
        }
        if !parsed.has_any(&['r', 'R', 'f']) {
            words.iter_mut().for_each(|word| word.text = unescape(&word.text));
        }
        let line = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        if let Some(name) = parsed.value('v') {
            state.set_value(name, line);
            return Ok(());
        }
        let format = match parsed.value('f') {
            Some(format) => format,
            None if parsed.has('N') => r"%s\0",
            None if parsed.has_any(&['l', 'C', 'c']) => r"%s\n",
            None => {
                words = vec![Arg::new(line, Form::Expanded)];
                if parsed.has('n') { "%s" } else { r"%s\n" }
            }
        };
        let command = ["printf", "--", format].map(|word| Arg::new(word, Form::Literal));
        self.run_program(&[&command[..], &words].concat(), state).map(drop)
    }
}

fn array(state: &ShellState, name: &Arg) -> Option<Vec<String>> {
    let variable = state.variable(&name.text).filter(|it| it.shape == Shape::Array)?;
    Some(variable.items.iter().map(|(_, value)| value.clone()).collect())
}

/// `shift [-p] [COUNT] NAME...`, where `-p` takes from the end.
fn shift_arrays(args: &[Arg], state: &mut ShellState) {
    let count = args.iter().find_map(|arg| arg.text.parse().ok()).unwrap_or(1);
    let skipped = if args[0].text == "-p" { 0 } else { count };
    for name in args {
        if let Some(values) = array(state, name) {
            let left = values.len().saturating_sub(count);
            state.set(&name.text, Variable::array(values.into_iter().skip(skipped).take(left)));
        }
    }
}
