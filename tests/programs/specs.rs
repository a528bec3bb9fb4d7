//! Every spec, under each command line that reaches it.

use readignore::programs::spec::program::Spec;
use readignore::programs::spec::table::FAMILIES;
use readignore::programs::spec::table::shared::UNLISTED;

pub struct Command {
    /// The program and its subcommands, such as `gh auth token`.
    pub words: String,
    pub spec: &'static Spec,
}

pub fn commands() -> Vec<Command> {
    let mut commands = Vec::new();
    for spec in FAMILIES.iter().copied().flatten().chain([&UNLISTED]) {
        add(&mut commands, "", spec);
    }
    commands
}

fn add(commands: &mut Vec<Command>, parent: &str, spec: &'static Spec) {
    for name in spec.names {
        let words = format!("{parent}{name}");
        for subcommand in spec.all_subcommands() {
            add(commands, &format!("{words} "), subcommand);
        }
        commands.push(Command { words, spec });
    }
}

impl Command {
    /// An example as a whole command.
    pub fn line(&self, example: &str) -> String {
        if example.contains("$0") {
            example.replace("$0", &self.words)
        } else {
            format!("{} {example}", self.words)
        }
    }
}
