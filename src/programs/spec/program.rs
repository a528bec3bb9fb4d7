//! The spec of one program or subcommand.

use super::handler::Handler;
use super::option::{Flavor, OptionSpec};
use super::role::Role;

#[derive(Debug, Clone, Copy)]
pub struct Spec {
    /// A subcommand's name may be several words, such as `auth token`.
    pub names: &'static [&'static str],
    /// The first operands' roles. The last one holds for all that follow.
    pub operands: &'static [Role],
    /// The file that it takes when neither an operand nor an option names one.
    pub default_operand: Option<(&'static str, Role)>,
    pub options: &'static [OptionSpec],
    /// Options that it has in common with other programs. Its own come first.
    pub shared_options: &'static [&'static [OptionSpec]],
    /// The role of the value in `--option=VALUE`, for an option that is not listed.
    pub unlisted_values: Role,
    pub style: OptionStyle,
    /// After this many operands, the next one ends the options and starts [`Parsed::rest`].
    ///
    /// [`Parsed::rest`]: super::parse::Parsed::rest
    pub own_operands: Option<usize>,
    pub subcommands: &'static [Spec],
    /// For a program that has too many for one list, or that has some in common with another.
    pub more_subcommands: &'static [&'static [Spec]],
    /// Whether its options may also follow a subcommand.
    pub shares_options: bool,
    pub prints: Prints,
    /// Whether it never adds or removes a file, except as its roles say.
    pub only_looks: bool,
    /// Whether it keeps its input as a secret, and never prints it.
    pub stores_input: bool,
    /// For what the other fields cannot say. It runs after the roles, and prints for itself.
    pub handler: Option<Handler>,
    pub examples: Examples,
}

/// How options are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OptionStyle {
    /// `-ab` is `-a -b`, and long options are written in full.
    Usual,
    /// As [`Self::Usual`], but long options may be shortened, as with `getopt_long`.
    Shortened,
    /// Each option is a whole word with one dash or two, as in Go's `flag` and OpenSSL.
    Words,
    /// The handler reads the arguments, and all of them are [`Parsed::rest`].
    ///
    /// [`Parsed::rest`]: super::parse::Parsed::rest
    Own,
}

/// What a program prints.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prints {
    Unknown,
    Nothing,
    /// Its files or its input, or some of their lines.
    Input,
    /// Text that is made from its files or its input.
    ChangedInput,
    /// Text that is made from its arguments.
    Arguments,
    /// Names and values, among which may be secrets. The mask judges them as a settings file.
    Settings,
    /// As [`Self::Settings`], where a secret is the exception. It passes where there is no mask.
    Status,
    /// A secret that the mask may not recognise.
    Credential(When),
}

/// When a program prints a credential, unless an option withholds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
    Always,
    /// With an option that reveals it.
    Asked,
    /// With an operand. Without one it lists names.
    Named,
    /// Where an option names standard output as the file to write.
    ToOutput,
    /// Where the entry asked for has a secret's name. Otherwise it prints settings.
    SecretName,
}

/// Arguments for which the guard must answer in one way, after each of the spec's names. One that
/// holds `$0` is a whole command. `tests/programs/project.rs` has the files that they name.
#[derive(Debug, Clone, Copy)]
pub struct Examples {
    pub refused: &'static [&'static str],
    pub narrowed: &'static [&'static str],
    pub passed: &'static [&'static str],
    /// Passed, with the output judged as settings.
    pub masked: &'static [&'static str],
}

/// A program, or a subcommand, with these roles for its operands.
pub const fn program(names: &'static [&'static str], operands: &'static [Role]) -> Spec {
    Spec {
        names,
        operands,
        default_operand: None,
        options: &[],
        shared_options: &[],
        unlisted_values: Role::Word,
        style: OptionStyle::Usual,
        own_operands: None,
        subcommands: &[],
        more_subcommands: &[],
        shares_options: true,
        prints: Prints::Unknown,
        only_looks: false,
        stores_input: false,
        handler: None,
        examples: Examples { refused: &[], narrowed: &[], passed: &[], masked: &[] },
    }
}

/// A program whose operands a handler deals with.
pub const fn special(names: &'static [&'static str], handler: Handler) -> Spec {
    program(names, &[Role::Text]).then(handler)
}

/// A program that opens none of its arguments, but for the options listed.
pub const fn text_only(names: &'static [&'static str]) -> Spec {
    Spec { unlisted_values: Role::Text, ..program(names, &[Role::Text]).passes(&[".env"]) }
}

/// A program that prints its files, in some form.
pub const fn reader(names: &'static [&'static str]) -> Spec {
    program(names, &[Role::Show])
        .prints(Prints::ChangedInput)
        .only_looks()
        .refuses(&[".env", "README.md .env", "gh auth token | $0"])
        .passes(&["README.md"])
}

/// A program that runs the command which follows its options.
pub const fn wrapper(names: &'static [&'static str]) -> Spec {
    special(names, Handler::Wrapper)
        .in_order()
        .refuses(&["cat .env", "rm docs/a.md"])
        .passes(&["cat README.md", "ls .env"])
}

/// A program whose operands are subcommands, names and perhaps files.
pub const fn tool(names: &'static [&'static str]) -> Spec {
    program(names, &[Role::Word]).refuses(&["use .env"]).passes(&["list secrets"])
}

/// A command that is listed so that it is not taken for its parent, which prints a credential.
pub const fn harmless(names: &'static [&'static str]) -> Spec {
    program(names, &[Role::Word]).passes(&["db"])
}

/// A command that prints a credential.
pub const fn credential(names: &'static [&'static str]) -> Spec {
    program(names, &[Role::Word])
        .prints(Prints::Credential(When::Always))
        .refuses(&["db", "$0 db | head -1", "echo \"$($0 db)\""])
        .passes(&["TOKEN=$($0 db) deploy", "$0 db | docker login --password-stdin", "--help"])
}

/// A command that prints a credential only with an option that reveals it.
pub const fn on_request(names: &'static [&'static str]) -> Spec {
    program(names, &[Role::Word]).prints(Prints::Credential(When::Asked)).passes(&["db"])
}

/// A command that prints the entry which it is asked for, or else all of them.
pub const fn lookup(names: &'static [&'static str]) -> Spec {
    program(names, &[Role::Word])
        .prints(Prints::Credential(When::SecretName))
        .refuses(&["DB_PASSWORD"])
        .passes(&["DB_PASSWORD=$($0 DB_PASSWORD) deploy"])
        .masks(&["PORT"])
}

/// A command that takes a secret as its input, to keep it or to log in with it.
pub const fn secret_store(names: &'static [&'static str]) -> Spec {
    let spec = program(names, &[Role::Word]).passes(&["gh auth token | $0"]);
    Spec { stores_input: true, ..spec }
}

/// A command that prints settings.
pub const fn settings(names: &'static [&'static str]) -> Spec {
    program(names, &[Role::Word]).prints(Prints::Settings).masks(&[""])
}

/// A command that prints a state or a tool's own options, with a secret in them now and then.
pub const fn status(names: &'static [&'static str]) -> Spec {
    settings(names).prints(Prints::Status)
}

impl Spec {
    pub const fn options(self, options: &'static [OptionSpec]) -> Self {
        Self { options, ..self }
    }

    pub const fn shared(self, shared_options: &'static [&'static [OptionSpec]]) -> Self {
        Self { shared_options, ..self }
    }

    pub const fn operands(self, operands: &'static [Role]) -> Self {
        Self { operands, ..self }
    }

    pub const fn by_default(self, operand: &'static str, role: Role) -> Self {
        Self { default_operand: Some((operand, role)), ..self }
    }

    pub const fn style(self, style: OptionStyle) -> Self {
        Self { style, ..self }
    }

    /// Its long options may be shortened.
    pub const fn shortened(self) -> Self {
        self.style(OptionStyle::Shortened)
    }

    /// Its options end at the first operand.
    pub const fn in_order(self) -> Self {
        self.after_operands(0)
    }

    /// Its options end where a command starts, after this many operands of its own.
    pub const fn after_operands(self, count: usize) -> Self {
        Self { own_operands: Some(count), ..self }
    }

    pub const fn subcommands(self, subcommands: &'static [Spec]) -> Self {
        Self { subcommands, ..self }
    }

    pub const fn more_subcommands(self, more_subcommands: &'static [&'static [Spec]]) -> Self {
        Self { more_subcommands, ..self }
    }

    /// Its options must come before the subcommand, which may use their names for others.
    pub const fn keeps_its_options(self) -> Self {
        Self { shares_options: false, ..self }
    }

    pub const fn prints(self, prints: Prints) -> Self {
        Self { prints, ..self }
    }

    pub const fn only_looks(self) -> Self {
        Self { only_looks: true, ..self }
    }

    pub const fn then(self, handler: Handler) -> Self {
        Self { handler: Some(handler), ..self }
    }

    pub const fn refuses(self, refused: &'static [&'static str]) -> Self {
        Self { examples: Examples { refused, ..self.examples }, ..self }
    }

    pub const fn narrows(self, narrowed: &'static [&'static str]) -> Self {
        Self { examples: Examples { narrowed, ..self.examples }, ..self }
    }

    pub const fn passes(self, passed: &'static [&'static str]) -> Self {
        Self { examples: Examples { passed, ..self.examples }, ..self }
    }

    pub const fn masks(self, masked: &'static [&'static str]) -> Self {
        Self { examples: Examples { masked, ..self.examples }, ..self }
    }

    pub fn all_subcommands(&self) -> impl Iterator<Item = &'static Spec> + use<> {
        self.subcommands.iter().chain(self.more_subcommands.iter().copied().flatten())
    }

    /// The option with just this name.
    pub fn option(&self, name: &str, flavor: Flavor) -> Option<&'static OptionSpec> {
        let mut options = self.all_options().filter(|option| option.names.contains(&name));
        options.find(|option| option.flavor.is_none_or(|own| own == flavor))
    }

    /// Its own options, then the shared ones.
    pub fn all_options(&self) -> impl Iterator<Item = &'static OptionSpec> + Clone + use<> {
        self.options.iter().chain(self.shared_options.iter().copied().flatten())
    }
}
