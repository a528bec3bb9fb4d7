//! What an option asks for, whichever way a program spells it.

use super::role::Role;

/// Handlers ask for these, and never for an option's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    // Any program
    /// The operands that have the last role get this one. The option listed first wins.
    Makes(Role),
    DryRun,
    Force,
    Help,
    /// Prints names, counts or nothing, and no contents.
    NamesOnly,
    /// Sends the result to standard output, and leaves files as they are.
    ToOutput,
    /// A file that is read in place of standard input.
    Input,
    /// A file that is written in place of standard output.
    Output,
    Append,

    // Secrets
    /// Prints a secret that would be left out.
    Reveals,
    /// Sends the secret elsewhere, such as to the clipboard.
    Withholds,
    /// The name of the one entry to print.
    Key,
    OutputFormat,

    // Which files are taken
    Recursive,
    /// grep's `-R`.
    RecursiveWithLinks,
    /// grep's `-d`.
    FolderAction,
    FollowLinks,
    MaxDepth,
    /// grep's `-NUM`: lines of context, but a depth to ugrep.
    ContextOrDepth,
    Hidden,
    NoIgnore,
    /// Once for [`Self::NoIgnore`], twice for [`Self::Hidden`] too.
    Unrestricted,
    Include,
    Exclude,
    ExcludeFolder,
    /// A file of patterns to leave out.
    ExcludeFrom,
    ExcludeVcs,
    /// A rule that we do not follow, and that may take in what the others leave out.
    OtherFilter,
    Glob,
    CaselessGlob,
    /// Makes every glob caseless.
    CaselessGlobs,
    FileType,
    NewFileType,
    Extension,
    FullPath,
    /// A file that names the files to take.
    FileList,
    /// Standard input names the files to take.
    ListOnInput,
    /// A folder to start from, as an operand would give.
    Root,

    // Searching
    Pattern,
    PatternFile,
    Extended,
    Fixed,
    IgnoreCase,
    Invert,
    WholeLine,
    WholeWord,
    OnlyMatching,
    Context,
    ListMatching,
    ListNotMatching,
    /// Lists the files that would be searched.
    ListFiles,

    // Text
    /// Items of input end in NUL.
    NullInput,
    /// Printed names end in NUL.
    NullOutput,
    Separator,
    Fields,
    Characters,
    Complement,
    Delete,
    Decode,
    Suffix,
    /// Every operand is a path.
    AllOperands,
    FolderItself,
    MarkFolders,

    // Copies and archives
    TargetFolder,
    NoTargetFolder,
    MakesFolder,
    NoClobber,
    /// `--update=none` is the same as [`Self::NoClobber`].
    Update,
    KeepParents,
    Link,
    Symbolic,
    Relative,
    RemovesSources,
    /// Removes from the destination what the source lacks.
    RemovesExtra,
    Archive,
    Packs,
    /// Holds for the operands that follow it.
    ChangeFolder,
    /// Leading folders to cut off the names in a patch.
    Strip,

    // Code and other commands
    /// Code that stands in for the first operand.
    Script,
    /// A file of code that stands in for the first operand.
    ScriptFile,
    /// The first operand is code.
    OperandIsScript,
    /// The code comes from standard input.
    ScriptOnInput,
    Module,
    /// Code that is loaded first.
    Library,
    Assign,
    /// A command and its arguments, in one word.
    CommandWords,
    /// What follows is a command to run on each file.
    Execute,
    Placeholder,
    BatchSize,
    SkipIfEmpty,
    EmptyEnvironment,
    Mount,
    Url,
    /// Saves under the URL's last part.
    RemoteName,
    /// Data to send, which may come from `@FILE`.
    Data,

    // Git
    GitFolder,
    WorkTree,
    /// `git -c NAME=VALUE`.
    Setting,
    Patch,
    /// Prints patches of merges.
    MergePatch,
    /// Chooses what is compared, and is safe to pass on to git.
    Selects,
    /// As [`Self::Selects`], and compares the index.
    Staged,
    /// As [`Self::Selects`], and takes in the first commit.
    FromRoot,
    /// As [`Self::Selects`], and follows one file through renames.
    FollowRenames,
    /// As [`Self::Selects`], and prints other files than the pathspecs match.
    FullDiff,
    /// Prints the changes of commits that the operands do not name.
    OtherCommits,
    /// A number of commits to show or skip.
    CommitCount,
    /// Known to leave the choice of commits alone.
    Cosmetic,
    /// Lists the changed files, one a line.
    ChangedNames,
    /// Changes what git lists, and is safe to pass on to it.
    Forwarded,
    LineRange,
    NoIndex,
    Untracked,
    /// Untracked files, ignored ones included.
    Ignored,
    OnlyIgnored,
    /// Leaves out what git ignores.
    ObeyIgnore,
    All,
    OnlyTracked,
    Verbose,
    Short,
    Source,
    /// Changes the working tree as well as the index.
    Worktree,
    /// Changes the working tree, but keeps uncommitted work.
    KeepChanges,
    /// Takes one side of a conflict.
    Side,
    Prefix,
    TopLevel,
    CurrentBranch,

    // readignore
    /// Something that only the user may ask for.
    UserOnly,
}

impl Meaning {
    /// Whether the option gives what the first operand would, as `-e` does for sed.
    pub fn replaces_first_operand(self) -> bool {
        matches!(self, Self::Script | Self::ScriptFile | Self::Pattern | Self::PatternFile)
    }
}
