//! A program's arguments, and the usual way of telling its options from its operands.

use super::marks;
use super::rewrite::Span;

/// One argument, after expansion.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Arg {
    pub text: String,
    /// The word that gave it, if that stands in text which can be edited.
    pub word: Option<Span>,
    pub form: Form,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// The word has only quoting.
    #[default]
    Literal,
    /// It has variables or braces.
    Expanded,
    /// It is one match of a glob.
    Globbed,
    /// It came from another command's output.
    Listed,
}

impl Arg {
    pub fn new(text: impl Into<String>, form: Form) -> Self {
        Self { text: text.into(), word: None, form }
    }

    /// A part of this argument, such as an option's value.
    pub fn part(&self, text: &str) -> Self {
        Self::new(text, self.form)
    }

    pub fn is_known(&self) -> bool {
        !marks::has_marks(&self.text)
    }
}

/// Whether a space-separated list holds this name.
pub fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// How a program reads its options. Each field is a space-separated list.
#[derive(Debug, Clone, Copy, Default)]
pub struct Grammar<'a> {
    /// Options that take a value. Several lists save joining them.
    pub valued: &'a [&'a str],
    /// Short options whose value, if any, is attached, as in `-i.bak`.
    pub attached: &'a str,
    /// Options that take a name and then their value.
    pub paired: &'a str,
    /// Whether the first operand ends the options, as for programs that run another.
    pub stops_at_operand: bool,
}

#[derive(Debug)]
pub struct Flag {
    /// With its dashes.
    pub name: String,
    pub value: Option<Arg>,
    /// The position of the last argument that it takes up.
    pub position: usize,
}

#[derive(Debug, Default)]
pub struct Parsed<'a> {
    pub flags: Vec<Flag>,
    pub operands: Vec<&'a Arg>,
    /// How many operands came before `--`, if it was given.
    pub before_separator: Option<usize>,
    /// With `stops_at_operand`, the first operand and all that follows it.
    pub rest: &'a [Arg],
    /// Whether the last option lacks its value, and so would take the next word for it.
    is_cut_short: bool,
}

impl<'a> Grammar<'a> {
    pub const fn valued(valued: &'a [&'a str]) -> Self {
        Self { valued, attached: "", paired: "", stops_at_operand: false }
    }

    pub const fn up_to_operand(valued: &'a [&'a str]) -> Self {
        Self { stops_at_operand: true, ..Self::valued(valued) }
    }

    pub fn parse<'b>(&self, args: &'b [Arg]) -> Parsed<'b> {
        let mut parsed = Parsed::default();
        let mut position = 0;
        while let Some(arg) = args.get(position) {
            let is_option = parsed.before_separator.is_none()
                && arg.text.len() > 1
                && arg.text.starts_with('-');
            if is_option && arg.text == "--" {
                parsed.before_separator = Some(parsed.operands.len());
            } else if is_option {
                position = self.read_option(args, position, &mut parsed.flags);
            } else if self.stops_at_operand {
                parsed.rest = &args[position..];
                parsed.operands.extend(parsed.rest);
                break;
            } else {
                parsed.operands.push(arg);
            }
            position += 1;
        }
        parsed.is_cut_short = position > args.len();
        parsed
    }

    fn takes_value(&self, name: &str) -> bool {
        self.valued.iter().any(|list| is_listed(list, name))
    }

    /// Gives the position of the last argument used.
    fn read_option(&self, args: &[Arg], at: usize, flags: &mut Vec<Flag>) -> usize {
        let arg = &args[at];
        let mut push = |name: &str, value: Option<Arg>, position: usize| {
            flags.push(Flag {
                name: name.to_owned(),
                value,
                position: position.min(args.len() - 1),
            });
            position
        };
        let (name, inline) = arg
            .text
            .split_once('=')
            .map_or((&*arg.text, None), |(name, value)| (name, Some(value)));
        if is_listed(self.paired, &arg.text) {
            return push(name, args.get(at + 2).cloned(), at + 2);
        }
        if name.starts_with("--") || name.len() > 2 && self.takes_value(name) {
            return match inline {
                None if self.takes_value(name) => push(name, args.get(at + 1).cloned(), at + 1),
                _ => push(name, inline.map(|value| arg.part(value)), at),
            };
        }
        for (offset, letter) in arg.text.char_indices().skip(1) {
            let (name, rest) = (format!("-{letter}"), &arg.text[offset + letter.len_utf8()..]);
            match self.takes_value(&name) {
                true if rest.is_empty() => return push(&name, args.get(at + 1).cloned(), at + 1),
                true => return push(&name, Some(arg.part(rest)), at),
                false if is_listed(self.attached, &name) => {
                    return push(&name, (!rest.is_empty()).then(|| arg.part(rest)), at);
                }
                false => drop(push(&name, None, at)),
            }
        }
        at
    }
}

impl Flag {
    pub fn is(&self, names: &str) -> bool {
        is_listed(names, &self.name)
    }

    /// Also true for a long option cut short, as GNU programs allow. Use it only where taking one
    /// option for another errs on the safe side.
    pub fn abbreviates(&self, names: &str) -> bool {
        self.is(names)
            || self.name.len() > 4 && names.split(' ').any(|name| name.starts_with(&self.name))
    }

    pub fn text(&self) -> &str {
        self.value.as_ref().map_or("", |value| &value.text)
    }
}

impl Parsed<'_> {
    pub fn has(&self, names: &str) -> bool {
        self.flags.iter().any(|flag| flag.is(names))
    }

    pub fn has_abbreviated(&self, names: &str) -> bool {
        self.flags.iter().any(|flag| flag.abbreviates(names))
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &Arg> {
        self.flags.iter().filter(move |flag| flag.is(names)).filter_map(|flag| flag.value.as_ref())
    }

    pub fn value(&self, names: &str) -> Option<&Arg> {
        self.values(names).last()
    }

    /// The word that more options can follow. The very end keeps the user's permission rules,
    /// which match on how a command starts, and gives our options the last say.
    pub fn end_of_options(
        &self,
        program: &Arg,
        args: &[Arg],
        may_follow_operands: bool,
    ) -> Option<Span> {
        let last = args.last().filter(|_| {
            may_follow_operands
                && self.before_separator.is_none()
                && args.iter().all(|arg| arg.word.is_some())
        });
        let position = if last.is_some() {
            Some(args.len() - 1)
        } else {
            self.flags.last().map(|flag| flag.position)
        };
        let word = position.map_or(program.word, |position| args[position].word);
        // Options cannot go into the middle of a word that gives several arguments.
        word.filter(|_| !self.is_cut_short).filter(|_| {
            args.get(position.map_or(0, |position| position + 1))
                .is_none_or(|next| next.word != word)
        })
    }
}
