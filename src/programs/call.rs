//! A command with its program identified and its arguments sorted out.

use super::spec::index;
use super::spec::meaning::Meaning;
use super::spec::option::Flavor;
use super::spec::parse::{Parsed, parse};
use super::spec::program::Spec;
use super::spec::role::Role;
use super::spec::table::shared::UNLISTED;
use crate::shell::{Arg, ShellState};

pub struct Call<'a> {
    /// The spec's name for the program, such as `python` for `/usr/bin/python3.11`.
    pub name: &'a str,
    pub program: &'a Arg,
    pub args: &'a [Arg],
    pub flavor: Flavor,
    pub parsed: Parsed<'a>,
    /// With the working folder and env files that its options ask for.
    pub state: ShellState,
}

/// The spec for a program as it is typed, and the spec's name for it.
pub fn identify(program: &str) -> Option<(&str, &'static Spec)> {
    let file_name = program.rsplit(['/', '\\']).next()?;
    let file_name = file_name.strip_suffix(".exe").unwrap_or(file_name);
    // As in `npx vercel@latest`.
    let name = file_name.split('@').next()?;
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    [name, unversioned].into_iter().find_map(|name| Some((name, index::find(name)?)))
}

/// Whether a command keeps its input as a secret, and never prints it.
pub fn stores_input(command: &[Arg]) -> bool {
    let is_launcher = |word: &&Arg| matches!(&*word.text, "npx" | "bunx" | "pnpx" | "-y" | "--yes");
    let [program, args @ ..] = &command[command.iter().take_while(is_launcher).count()..] else {
        return false;
    };
    identify(&program.text).is_some_and(|(_, spec)| {
        !spec.subcommands.is_empty() && parse(spec, args, Flavor::POSSIBLE[0]).spec.stores_input
    })
}

impl<'a> Call<'a> {
    pub fn new(program: &'a Arg, args: &'a [Arg], state: &ShellState, flavor: Flavor) -> Self {
        let (name, spec) = identify(&program.text).unwrap_or((&program.text, &UNLISTED));
        let parsed = parse(spec, args, flavor);
        let mut state = state.clone();
        for folder in parsed.values_with_role(Role::Folder) {
            state = state.in_folder(&folder.text);
        }
        for file in parsed.values_with_role(Role::EnvFile) {
            if let Some(file) = state.locate(&file.text) {
                state.load(file);
            }
        }
        Self { name, program, args, flavor, parsed, state }
    }

    pub fn spec(&self) -> &'static Spec {
        self.parsed.spec
    }

    /// The program and its subcommands, as in `gh auth token`.
    pub fn title(&self) -> String {
        [&[self.name], &self.parsed.subcommands[..]].concat().join(" ")
    }

    /// Each operand with its role.
    pub fn operands(&self) -> impl Iterator<Item = (&'a Arg, Role)> {
        let roles = self.spec().operands;
        let (last, changed) = (roles.len() - 1, self.parsed.changed_role());
        let first = usize::from(self.parsed.lacks_first_operand());
        // BSD's `sed -i ''` is often typed where GNU's sed runs.
        let is_given =
            move |operand: &&Arg| !operand.text.is_empty() || roles[0] != Role::SedScript;
        let operands = self.parsed.operands.iter().copied().filter(is_given);
        operands.zip(first..).map(move |(operand, position)| {
            let role =
                if position < last { roles[position] } else { changed.unwrap_or(roles[last]) };
            (operand, role)
        })
    }

    /// The file that an option sends the output to, unless that is the output anyway.
    pub fn output_file(&self) -> Option<&Arg> {
        let is_file = |file: &&Arg| {
            !matches!(&*file.text, "-" | "/dev/stdout" | "/dev/stderr" | "/dev/tty" | "/dev/fd/1")
        };
        self.parsed.value(Meaning::Output).filter(is_file)
    }

    /// The command that an interpreter runs, where the script has a spec, as `manage.py` does.
    pub fn known_script(&self) -> Option<&'a [Arg]> {
        let (_, spec) = identify(&self.parsed.rest.first()?.text)?;
        let is_script = !self.parsed.has_any(&[Meaning::Script, Meaning::Module]);
        (is_script && !spec.subcommands.is_empty()).then_some(self.parsed.rest)
    }
}
