//! Code given to an interpreter. A string that is a protected path counts, by the call that it
//! reaches, and so does a string that is run as a command. Prose that mentions a path does not.

mod calls;
mod folding;
mod tokens;
mod variables;

use self::calls::{Frame, keyword, role_of};
use self::tokens::Token::{self, Backquoted, Mark, Name, Text};
use self::tokens::hole;
use self::variables::{Bindings, TOO_MANY};
use crate::programs::context::Context;
use crate::programs::env_files::with_default_env_file;
use crate::programs::roles::apply_role;
use crate::programs::spec::role::Role;
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::{Error, LONGEST_PATH, Result};
use crate::shell::invocation::Code;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;
use crate::shell::{Dialect, marks};

const PRINTERS: &[&str] = &[
    "print",
    "puts",
    "p",
    "pp",
    "log",
    "error",
    "say",
    "echo",
    "printf",
    "write",
    "pprint",
    "var_dump",
    "print_r",
    "dumps",
    "stringify",
];

/// `arguments` are the script's own.
pub fn run(context: &mut Context, state: &ShellState, code: &str, arguments: &[Arg]) -> Result<()> {
    let words: rustc_hash::FxHashSet<_> =
        code.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let has_word = |names: &[&str]| names.iter().any(|name| words.contains(name));
    let is_expression = !code.contains(['(', '\n', ';', '{']);
    if has_word(&["env", "environ", "getenv", "ENV", "ENVIRON", "_ENV", "dotenv_values"])
        && (is_expression || has_word(PRINTERS))
    {
        let loads = has_word(&["dotenv", "loadEnvFile"]);
        let mut state = if loads { with_default_env_file(state) } else { state.clone() };
        if let Some(watch) = context.watch.as_ref().filter(|watch| !watch.is_point_of(code)) {
            watch.enter_mask(&mut state);
        }
        context.print_environment(&state);
    }
    let is_given_credential = marks::holds_credential(code)
        || context.input_stream().holds_credential()
            && has_word(&["stdin", "STDIN", "input", "ARGF", "readFileSync"]);
    if is_given_credential && has_word(PRINTERS) {
        context.print(Stream::credential());
    }
    let tokens = folding::folded_tokens(code, state);
    let mut reading = CodeReader {
        context,
        state: state.clone(),
        frames: Vec::new(),
        variables: Bindings::with_arguments(arguments),
        is_javascript: has_word(&["const", "let", "console", "fs", "process"]),
        unresolved: Vec::new(),
    };
    for (at, token) in tokens.iter().enumerate() {
        reading.step(token, &tokens[..at], &tokens[at + 1..])?;
    }
    // A function's body and a comprehension come before their variables get values.
    std::mem::take(&mut reading.unresolved).into_iter().try_for_each(|(text, role)| {
        reading.variables.ever(&text).iter().try_for_each(|path| reading.touch(path, role))
    })
}

struct CodeReader<'a, 'e, 'p> {
    context: &'e mut Context<'p>,
    state: ShellState,
    frames: Vec<Frame<'a>>,
    variables: Bindings<'a>,
    is_javascript: bool,
    unresolved: Vec<(String, Role)>,
}

impl<'a> CodeReader<'a, '_, '_> {
    fn step(&mut self, token: &Token<'a>, before: &[Token<'a>], after: &[Token<'a>]) -> Result<()> {
        let in_call = self.frames.last().is_some_and(|frame| !frame.function.is_empty());
        if self.variables.bind(token, before, after, self.frames.len(), in_call) {
            return Ok(());
        }
        match token {
            Mark('[') => self
                .frames
                .push(self.frames.last().copied().filter(Frame::runs_command).unwrap_or_default()),
            Mark('{') => self.frames.push(Frame::default()),
            Mark('(') => self.frames.push(Frame::after(before)),
            Mark(')' | ']' | '}') => drop(self.frames.pop()),
            Mark(',') => self.frames.last_mut().into_iter().for_each(|frame| frame.argument += 1),
            Text(text) | Backquoted(text) => {
                self.value(text, matches!(token, Backquoted(_)), before, after)?
            }
            Name(name)
                if *name == "argv"
                    || before.last() != Some(&Mark('.')) && after.first() != Some(&Mark('(')) =>
            {
                self.value(&hole(name), false, before, after)?;
            }
            Mark(_) | Name(_) => {}
        }
        Ok(())
    }

    fn value(
        &mut self,
        text: &str,
        is_backquoted: bool,
        before: &[Token<'a>],
        after: &[Token<'a>],
    ) -> Result<()> {
        // Perl and Ruby call without parentheses.
        let frame = Some(Frame::after(before))
            .filter(|frame| !frame.function.is_empty())
            .or(self.frames.last().copied())
            .unwrap_or_default();
        let is_piped = matches!(after, [Mark('|'), Name("getline"), ..])
            || before.last() == Some(&Mark('|')) && !self.is_javascript;
        if frame.runs_command() {
            return if frame.argument == 0 { self.run_command(text, after) } else { Ok(()) };
        }
        if is_piped || is_backquoted && !self.is_javascript {
            return self.run_command(text, &[]);
        }
        if frame.function == "chdir" {
            self.state = self.state.in_folder(
                &self
                    .variables
                    .now(text)
                    .and_then(|mut values| values.pop())
                    .unwrap_or_else(marks::unknown),
            );
            return Ok(());
        }
        let role = role_of(frame, before, after);
        if role.is_none_or(|role| role == Role::Word) && self.variables.hand_on(text, frame, after)
        {
            return Ok(());
        }
        let Some(role) = role.filter(|role| *role != Role::Text) else { return Ok(()) };
        match self.variables.now(text) {
            Some(paths) => paths.iter().try_for_each(|path| self.touch(path, role))?,
            None => self.unresolved.push((text.to_owned(), role)),
        }
        if frame.function == "require" { self.touch(&format!("{text}.json"), role) } else { Ok(()) }
    }

    fn touch(&mut self, text: &str, role: Role) -> Result<()> {
        // Long data may go to any call, but not to one that is known to open it.
        if text == TOO_MANY && role != Role::Word {
            return Err(Error::TooMany("paths in its code"));
        }
        if text.is_empty() || text.len() >= LONGEST_PATH || text.contains('\n') {
            return Ok(());
        }
        // Perl's `open` takes its mode in front of the name.
        let role = if text.starts_with('>') && role == Role::Read { Role::Write } else { role };
        let name = text.trim_start_matches(['<', '>', ' ']);
        let in_home = name
            .strip_prefix("~/")
            .and_then(|rest| Some(format!("{}/{rest}", self.state.value("HOME")?)));
        apply_role(
            self.context,
            &self.state,
            &Arg::new(in_home.as_deref().unwrap_or(name), Form::Expanded),
            role,
        )
    }

    /// A lone string is a command line, and one followed by more strings is a program's name.
    fn run_command(&mut self, first: &str, after: &[Token]) -> Result<()> {
        let listed = after
            .split(|token| !matches!(token, Text(_) | Name(_) | Mark(',' | '[' | '\n')))
            .next()
            .unwrap_or_default();
        // The last name may be a keyword's, as in `shell=True`.
        let is_keyword = |at: usize| after.get(at + 1) == Some(&Mark('='));
        let arguments = listed.iter().enumerate().filter_map(|(at, token)| match token {
            Text(text) => Some(text.clone()),
            Name(name) if !is_keyword(at) => Some(hole(name)),
            _ => None,
        });
        let filled = |text: String| Arg::new(self.variables.last(&text), Form::Expanded);
        let command: Vec<_> = [first.to_owned()].into_iter().chain(arguments).map(filled).collect();
        let state = match self.frames.last().and_then(|_| keyword(after, "cwd")) {
            Some(Text(folder)) => self.state.in_folder(&self.variables.last(folder)),
            Some(Name(name)) => self.state.in_folder(&self.variables.last(&hole(name))),
            _ => self.state.clone(),
        };
        self.context.has_changed_tree = true;
        match command.as_slice() {
            [line, ..] if command.len() == 1 || line.text.contains(' ') => {
                // A function called `run` or `exec` may take text that is no command at all.
                let code = Code { text: line.clone(), dialect: Dialect::Posix, must_parse: false };
                self.context.interpret(code, &state, Vec::new())
            }
            _ => self.context.run_command(&state, &command),
        }
    }
}
