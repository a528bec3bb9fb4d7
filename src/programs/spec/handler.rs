//! The code that a spec can ask for, where roles cannot say what a program does.

/// `programs::handlers` has the function for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Handler {
    Echo,
    Printf,
    Pwd,
    Basename,
    Dirname,
    Realpath,
    Mktemp,
    Tee,
    Sed,
    Awk,
    Rev,
    Base64,
    Cut,
    Tr,
    Jq,

    Ls,
    ListTree,
    Find,
    Fd,
    Grep,
    Ripgrep,
    /// `ag`, `ack` and their kin.
    OtherSearch,

    Copy,
    Move,
    Link,
    RenameByPattern,
    RemoteCopy,
    Rsync,
    Dd,
    Diff,
    Patch,
    Tar,
    Zip,
    Unzip,
    Cpio,

    /// Runs the command that follows its own operands.
    Wrapper,
    /// Runs the command that follows `--`.
    AfterSeparator,
    Env,
    PrintEnvironment,
    /// Runs a command with secrets from elsewhere in its environment.
    Injector,
    Watch,
    Xargs,
    Parallel,
    /// Runs a command with `.env` loaded.
    DotenvRun,
    DotenvPrint,
    DotenvChange,

    PosixShell,
    WindowsShell,
    Python,
    /// Node, Perl, Ruby and the like.
    Interpreter,
    Make,

    Curl,
    SshKeygen,

    /// Runs a command in a container or on another machine.
    RemoteCommand,
    ComposeConfig,
    KubectlGet,
    TerraformOutput,

    Uninstall,
    /// A readignore command that only the user may run.
    OwnSetup,
    /// A readignore command that the agent may run, but for some options.
    OwnTool,
    OwnExec,
    OwnWrap,
    Git(GitCommand),
}

/// Git's subcommands, as far as they differ for us.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GitCommand {
    Diff,
    /// `diff-files` and `diff-index`.
    DiffIndex,
    DiffTree,
    Show,
    Log,
    Reflog,
    FormatPatch,
    RangeDiff,
    Grep,
    CatFile,
    Blame,
    Archive,
    /// `bundle create` and `fast-export`.
    Export,
    Status,
    Commit,
    Add,
    Remove,
    Move,
    Clean,
    Checkout,
    CheckoutIndex,
    Switch,
    Restore,
    Reset,
    Revert,
    Stash,
    StashSave,
    StashShow,
    StashList,
    Apply,
    Am,
    Clone,
    WorktreeAdd,
    WorktreeRemove,
    LsFiles,
    LsTree,
    CheckIgnore,
    RevParse,
    /// `merge-base` and `describe`, which print one revision.
    NameRevision,
    Branch,
    UpdateRef,
    Fetch,
    Push,
    /// Any other that leaves the repository as it is.
    OtherLook,
    /// Any other that changes only the index or the working tree.
    OtherStaging,
    /// Any other that may bring other commits to hand.
    OtherMove,
    /// An alias, or a program of its own.
    Unlisted,
}
