//! What a program does with one argument.

/// The role of an operand, or of an option's value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Plain text, a name that is only looked at, or a key that is used and not shown.
    Text,
    /// Printed.
    Show,
    Read,
    /// Only measured. That is a read where the agent names the file, but not in a long list.
    Count,
    /// Read, with everything below it.
    Tree,
    /// Anything. It counts as read if it names a protected file, alone or after `=`, `@` or `:`.
    Named,
    /// As [`Self::Named`], but a bare word such as `secrets` is a subcommand and not a folder.
    Word,
    Write,
    /// Written if it does not exist.
    Create,
    MakeFolder,
    Remove,
    RemoveTree,
    /// Written and then removed.
    Shred,
    /// Read, and replaced by a compressed or expanded copy.
    Convert,
    /// Its mode or owner changes.
    Disturb,
    /// The folder that the program works in.
    Folder,
    /// A file that lists files to read.
    List,
    /// Variables for a program's environment.
    EnvFile,
    /// A command line.
    Shell,
    /// Code in some other language.
    Code,
    SedScript,
}
