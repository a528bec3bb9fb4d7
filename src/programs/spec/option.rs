//! The options of a program.

use super::meaning::Meaning;
use super::role::Role;

/// The name that stands for `-5`, `-20` and so on. The number is the option's value.
pub const NUMERIC: &str = "-NUM";

/// One option with its other names, or several that agree in all else.
#[derive(Debug, Clone, Copy)]
pub struct OptionSpec {
    /// With their dashes.
    pub names: &'static [&'static str],
    pub arity: Arity,
    /// What the program does with the value.
    pub role: Role,
    pub meaning: Option<Meaning>,
    /// Set where only one implementation reads the option this way.
    pub flavor: Option<Flavor>,
    /// Whether all that follows belongs to another program, as after `python -m MODULE`.
    pub is_last: bool,
}

/// How many values an option takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    Zero,
    /// At most one, in the same word: `-i.bak`, `--color=never`.
    Attached,
    One,
    /// A name and then the value: `jq --arg NAME VALUE`.
    Pair,
    /// Every word up to the next option: `zip -x a b`.
    Many,
}

/// Which implementation of a standard program is installed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    Gnu,
    Bsd,
}

impl Flavor {
    /// Those that a command may meet here. On macOS, many people put GNU's programs first.
    pub const POSSIBLE: &[Self] = if cfg!(any(target_os = "linux", windows)) {
        &[Self::Gnu]
    } else {
        &[Self::Bsd, Self::Gnu]
    };
}

/// Options that take one value.
pub const fn value(names: &'static [&'static str], role: Role) -> OptionSpec {
    OptionSpec { names, arity: Arity::One, role, meaning: None, flavor: None, is_last: false }
}

/// Options whose value is plain text.
pub const fn text(names: &'static [&'static str]) -> OptionSpec {
    value(names, Role::Text)
}

/// Options whose text, if any, is in the same word.
pub const fn attached(names: &'static [&'static str]) -> OptionSpec {
    text(names).takes(Arity::Attached)
}

/// Options with no value that change nothing for us. They are listed only where they would be
/// taken for another: the start of a longer name, or a parent command's option.
pub const fn plain(names: &'static [&'static str]) -> OptionSpec {
    text(names).takes(Arity::Zero)
}

/// Options with no value.
pub const fn flag(names: &'static [&'static str], meaning: Meaning) -> OptionSpec {
    plain(names).means(meaning)
}

impl OptionSpec {
    pub const fn takes(self, arity: Arity) -> Self {
        Self { arity, ..self }
    }

    pub const fn means(self, meaning: Meaning) -> Self {
        Self { meaning: Some(meaning), ..self }
    }

    pub const fn gnu(self) -> Self {
        Self { flavor: Some(Flavor::Gnu), ..self }
    }

    pub const fn bsd(self) -> Self {
        Self { flavor: Some(Flavor::Bsd), ..self }
    }

    pub const fn last(self) -> Self {
        Self { is_last: true, ..self }
    }
}
