//! Tells a command's subcommands, options and operands apart, by its spec.

use super::meaning::Meaning;
use super::option::{Arity, Flavor, NUMERIC, OptionSpec};
use super::program::{OptionStyle, Spec};
use super::role::Role;
use crate::shell::{Arg, Span};

/// No subcommand's name has more words.
const LONGEST_SUBCOMMAND: usize = 6;

/// An option as it was given.
#[derive(Debug)]
pub struct Flag {
    /// With its dashes, and in full if the spec lists it.
    pub name: String,
    pub spec: Option<&'static OptionSpec>,
    pub value: Option<Arg>,
    /// The position of the last argument that it takes up.
    pub position: usize,
}

#[derive(Debug)]
pub struct Parsed<'a> {
    /// That of the innermost subcommand, or else the program's.
    pub spec: &'static Spec,
    /// The position of the first argument after the outermost subcommand's name.
    pub after_subcommand: usize,
    /// Their names, outermost first.
    pub subcommands: Vec<&'static str>,
    pub flags: Vec<Flag>,
    pub operands: Vec<&'a Arg>,
    /// How many operands came before `--`, if it was given.
    pub before_separator: Option<usize>,
    /// What follows the end of the program's own arguments, such as the command that it runs.
    pub rest: &'a [Arg],
    /// Whether GNU's and BSD's programs would read the arguments differently.
    pub depends_on_flavor: bool,
    /// Whether the last option lacks its value, and so would take the next word for it.
    is_cut_short: bool,
}

pub fn parse<'a>(spec: &'static Spec, args: &'a [Arg], flavor: Flavor) -> Parsed<'a> {
    let parsed = Parsed {
        spec,
        after_subcommand: 0,
        subcommands: Vec::new(),
        flags: Vec::new(),
        operands: Vec::new(),
        before_separator: None,
        rest: &[],
        depends_on_flavor: false,
        is_cut_short: false,
    };
    let mut parser = Parser { args, next: 0, flavor, parents: Vec::new(), parsed };
    parser.run();
    parser.parsed
}

struct Parser<'a> {
    args: &'a [Arg],
    next: usize,
    flavor: Flavor,
    /// The commands around the subcommand at hand whose options still hold, outermost first.
    parents: Vec<&'static Spec>,
    parsed: Parsed<'a>,
}

fn looks_like_option(arg: &Arg) -> bool {
    arg.text.len() > 1 && arg.text.starts_with('-')
}

impl<'a> Parser<'a> {
    fn run(&mut self) {
        if self.parsed.spec.style == OptionStyle::Own {
            return self.leave_rest();
        }
        while let Some(arg) = self.take() {
            if self.parsed.before_separator.is_some() || !looks_like_option(arg) {
                self.read_operand(arg);
            } else if arg.text == "--" {
                self.parsed.before_separator = Some(self.parsed.operands.len());
            } else {
                self.read_option(arg);
            }
        }
    }

    fn take(&mut self) -> Option<&'a Arg> {
        let arg = self.args.get(self.next)?;
        self.next += 1;
        Some(arg)
    }

    fn leave_rest(&mut self) {
        self.parsed.rest = &self.args[self.next..];
        self.next = self.args.len();
    }

    fn read_operand(&mut self, arg: &'a Arg) {
        let spec = self.parsed.spec;
        self.parsed.operands.push(arg);
        if let Some((name, subcommand)) = self.named_subcommand() {
            self.parsed.subcommands.push(name);
            if spec.shares_options {
                self.parents.push(spec);
            }
            if self.parsed.after_subcommand == 0 {
                self.parsed.after_subcommand = self.next;
            }
            self.parsed.spec = subcommand;
            self.parsed.operands.clear();
        } else if spec.own_operands.is_some_and(|count| self.parsed.operands.len() > count) {
            self.parsed.operands.pop();
            self.next -= 1;
            self.leave_rest();
        }
    }

    /// The subcommand whose name is the operands so far.
    fn named_subcommand(&self) -> Option<(&'static str, &'static Spec)> {
        let Parsed { spec, operands, before_separator, .. } = &self.parsed;
        if before_separator.is_some() || operands.len() > LONGEST_SUBCOMMAND {
            return None;
        }
        let is_given =
            |name: &&str| name.split(' ').eq(operands.iter().map(|word| word.text.as_str()));
        spec.all_subcommands()
            .find_map(|spec| Some((spec.names.iter().copied().find(is_given)?, spec)))
    }

    fn read_option(&mut self, arg: &Arg) {
        let (name, inline) = match arg.text.split_once('=') {
            Some((name, inline)) => (name, Some(arg.part(inline))),
            None => (arg.text.as_str(), None),
        };
        let style = self.parsed.spec.style;
        let is_long = name.starts_with("--");
        let mut found = None;
        if is_long || name.len() > 2 || style == OptionStyle::Words {
            found = self.find(|listed| listed == name);
        }
        if found.is_none() && is_long {
            found = match style {
                OptionStyle::Shortened => self.find(|listed| listed.starts_with(name)),
                OptionStyle::Words => self.find(|listed| listed == &name[1..]),
                OptionStyle::Usual | OptionStyle::Own => None,
            };
        }
        match found {
            Some((name, option)) => self.read_values(name, option, inline),
            None if is_long || style == OptionStyle::Words => self.push(name, None, inline),
            None => self.read_letters(arg),
        }
    }

    /// Reads a word such as `-rnA3`.
    fn read_letters(&mut self, arg: &Arg) {
        let mut rest = &arg.text[1..];
        while let Some(letter) = rest.chars().next() {
            if letter.is_ascii_digit()
                && let Some((name, option)) = self.find(|listed| listed == NUMERIC)
            {
                let after = rest.trim_start_matches(|digit: char| digit.is_ascii_digit());
                self.push(name, Some(option), Some(arg.part(&rest[..rest.len() - after.len()])));
                rest = after;
                continue;
            }
            let name = format!("-{letter}");
            rest = &rest[letter.len_utf8()..];
            match self.find(|listed| listed == name) {
                Some((name, option)) if option.arity == Arity::Zero => {
                    self.read_values(name, option, None);
                }
                Some((name, option)) => {
                    let inline = if rest.is_empty() { None } else { Some(arg.part(rest)) };
                    return self.read_values(name, option, inline);
                }
                None => self.push(&name, None, None),
            }
        }
    }

    /// `inline` is the value that stands in the option's own word.
    fn read_values(&mut self, name: &str, option: &'static OptionSpec, inline: Option<Arg>) {
        match option.arity {
            Arity::Zero | Arity::Attached => self.push(name, Some(option), inline),
            Arity::One => {
                let value = inline.or_else(|| self.take_value());
                self.push(name, Some(option), value);
            }
            Arity::Pair => {
                let value = self.take_value().and_then(|_name| self.take_value());
                self.push(name, Some(option), value);
            }
            Arity::Many if inline.is_some() => self.push(name, Some(option), inline),
            Arity::Many => {
                self.push(name, Some(option), None);
                while self.args.get(self.next).is_some_and(|arg| !looks_like_option(arg)) {
                    let value = self.take_value();
                    self.push(name, Some(option), value);
                }
            }
        }
        if option.is_last && self.next < self.args.len() {
            self.leave_rest();
        }
    }

    fn take_value(&mut self) -> Option<Arg> {
        let value = self.take().cloned();
        self.parsed.is_cut_short = value.is_none();
        value
    }

    fn push(&mut self, name: &str, spec: Option<&'static OptionSpec>, value: Option<Arg>) {
        let flag = Flag { name: name.to_owned(), spec, value, position: self.next - 1 };
        self.parsed.flags.push(flag);
    }

    /// The first option of this flavor with such a name, and that name.
    fn find(
        &mut self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Option<(&'static str, &'static OptionSpec)> {
        let commands = [self.parsed.spec].into_iter().chain(self.parents.iter().rev().copied());
        for option in commands.flat_map(Spec::all_options) {
            let Some(name) = option.names.iter().find(|name| is_wanted(name)) else { continue };
            self.parsed.depends_on_flavor |= option.flavor.is_some();
            if option.flavor.is_none_or(|flavor| flavor == self.flavor) {
                return Some((name, option));
            }
        }
        None
    }
}

impl Flag {
    pub fn meaning(&self) -> Option<Meaning> {
        self.spec?.meaning
    }

    pub fn means(&self, meaning: Meaning) -> bool {
        self.meaning() == Some(meaning)
    }

    pub fn text(&self) -> &str {
        self.value.as_ref().map_or("", |value| &value.text)
    }

    /// The option as one word, to hand on to the program.
    pub fn spelled(&self) -> String {
        match &self.value {
            None => self.name.clone(),
            Some(number) if self.name == NUMERIC => format!("-{}", number.text),
            Some(value) if self.name.starts_with("--") => format!("{}={}", self.name, value.text),
            Some(value) => format!("{}{}", self.name, value.text),
        }
    }
}

impl Parsed<'_> {
    pub fn has(&self, meaning: Meaning) -> bool {
        self.count(meaning) > 0
    }

    pub fn has_any(&self, meanings: &[Meaning]) -> bool {
        meanings.iter().any(|meaning| self.has(*meaning))
    }

    pub fn count(&self, meaning: Meaning) -> usize {
        self.flags.iter().filter(|flag| flag.means(meaning)).count()
    }

    pub fn values(&self, meaning: Meaning) -> impl Iterator<Item = &Arg> {
        let given = self.flags.iter().filter(move |flag| flag.means(meaning));
        given.filter_map(|flag| flag.value.as_ref())
    }

    pub fn values_with_role(&self, role: Role) -> impl Iterator<Item = &Arg> {
        let has_role = move |flag: &&Flag| flag.spec.is_some_and(|option| option.role == role);
        self.flags.iter().filter(has_role).filter_map(|flag| flag.value.as_ref())
    }

    /// The options that follow the subcommand's name.
    pub fn own_flags(&self) -> impl Iterator<Item = &Flag> {
        self.flags.iter().filter(|flag| flag.position >= self.after_subcommand)
    }

    pub fn texts(&self, meaning: Meaning) -> Vec<String> {
        self.values(meaning).map(|value| value.text.clone()).collect()
    }

    /// The last one given.
    pub fn value(&self, meaning: Meaning) -> Option<&Arg> {
        self.values(meaning).last()
    }

    pub fn number(&self, meaning: Meaning) -> Option<usize> {
        self.value(meaning)?.text.parse().ok()
    }

    /// Whether an option gives what the first operand would.
    pub fn lacks_first_operand(&self) -> bool {
        self.flags.iter().filter_map(Flag::meaning).any(Meaning::replaces_first_operand)
    }

    /// The role that an option gives to the last operands.
    pub fn changed_role(&self) -> Option<Role> {
        self.spec.all_options().find_map(|option| match option.meaning? {
            meaning @ Meaning::Makes(role) if self.has(meaning) => Some(role),
            _ => None,
        })
    }

    /// The word that more options can follow. The very end keeps the user's permission rules,
    /// which match on how a command starts, and gives our options the last say.
    pub fn end_of_options(
        &self,
        program: &Arg,
        args: &[Arg],
        may_follow_operands: bool,
    ) -> Option<Span> {
        if self.is_cut_short {
            return None;
        }
        let may_go_last = may_follow_operands
            && self.before_separator.is_none()
            && args.iter().all(|arg| arg.word.is_some());
        let count = if may_go_last {
            args.len()
        } else {
            self.flags.last().map_or(0, |flag| flag.position + 1)
        };
        let word = args[..count].last().unwrap_or(program).word;
        // Options cannot go into the middle of a word that gives several arguments.
        if args.get(count).is_some_and(|next| next.word == word) { None } else { word }
    }
}
