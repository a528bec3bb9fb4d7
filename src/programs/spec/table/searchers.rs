//! Programs that search the contents of files.

use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

/// What grep and ripgrep spell alike.
const MATCHING: &[OptionSpec] = &[
    text(&["-e", "--regexp"]).means(Pattern),
    value(&["-f", "--file"], Read).means(PatternFile),
    flag(&["-F", "--fixed-strings"], Fixed),
    flag(&["-i", "--ignore-case"], IgnoreCase),
    flag(&["-v", "--invert-match"], Invert),
    flag(&["-x", "--line-regexp"], WholeLine),
    flag(&["-w", "--word-regexp"], WholeWord),
    flag(&["-o", "--only-matching"], OnlyMatching),
    flag(&["-l", "--files-with-matches"], ListMatching),
    flag(&["--files-without-match"], ListNotMatching),
    flag(&["-q", "--quiet", "-c", "--count"], NamesOnly),
    flag(&["--null"], NullOutput),
    flag(&["--null-data"], NullInput),
    flag(&["-V", "--version", "--help"], Help),
    text(&["-A", "--after-context", "-B", "--before-context", "-C", "--context"]).means(Context),
    text(&["-m", "--max-count"]),
];

const GREP: &[OptionSpec] = &[
    flag(&["-r", "--recursive"], Recursive),
    flag(&["-R", "--dereference-recursive"], RecursiveWithLinks),
    text(&["-d", "--directories"]).means(FolderAction),
    text(&["--include"]).means(Include),
    text(&["--exclude"]).means(Exclude),
    text(&["--exclude-dir"]).means(ExcludeFolder),
    value(&["--exclude-from"], Read),
    flag(&["-E", "--extended-regexp", "-P", "--perl-regexp"], Extended),
    flag(&["-L"], ListNotMatching),
    flag(&["-Z"], NullOutput),
    flag(&["-z"], NullInput),
    flag(&["-S"], FollowLinks),
    attached(&[NUMERIC]).means(ContextOrDepth),
    attached(&["--color", "--colour"]),
    plain(&["--binary"]),
    text(&["-D", "--devices", "--label", "--binary-files", "--group-separator"]),
];

/// Claude Code runs ugrep where a command says `grep`. These are options that no other grep has.
const UGREP: &[OptionSpec] = &[
    text(&["--depth"]).means(ContextOrDepth),
    text(&["-g", "--glob", "--iglob", "-t", "--file-type", "--file-extension", "--include-dir"])
        .means(OtherFilter),
    text(&["-O"]).means(OtherFilter).gnu(),
    value(&["--include-from"], Read).means(OtherFilter),
    text(&[
        "-N",
        "--neg-regexp",
        "--and",
        "--andnot",
        "--not",
        "-K",
        "--range",
        "--format",
        "--replace",
    ]),
];

const fn grep(names: &'static [&'static str]) -> Spec {
    special(names, Handler::Grep)
        .shortened()
        .prints(Prints::ChangedInput)
        .only_looks()
        .shared(&[MATCHING, GREP, UGREP])
        .refuses(&[
            "KEY .env",
            "--reg=KEY .env",
            "-2 KEY .env",
            "-q ^KEY=a .env",
            "^KEY= .env",
            "-f .env README.md",
            "gh auth token | $0 .",
        ])
        .narrows(&["-r KEY .", "--recur KEY", "-d recurse KEY config", "--max-count 1 -r KEY"])
        .passes(&[
            ".env README.md",
            "-r KEY src",
            "-r --include='*.js' KEY config",
            "gh auth token | $0 -q . -",
            "-q ^PORT= .env",
        ])
}

pub const SPECS: &[Spec] = &[
    grep(&["grep", "ugrep", "ug"]).narrows(&[
        "-r KEY .",
        "KEY config",
        "-2 KEY .",
        "--recur KEY",
        "--max-c 1 -r KEY",
    ]),
    grep(&["egrep", "fgrep", "rgrep", "ggrep", "zgrep"]),
    special(&["rg"], Handler::Ripgrep)
        .prints(Prints::ChangedInput)
        .only_looks()
        .shared(&[MATCHING])
        .options(&[
            flag(&["-u", "--unrestricted"], Unrestricted),
            flag(&["-.", "--hidden"], Hidden),
            flag(
                &[
                    "--no-ignore",
                    "--no-ignore-dot",
                    "--no-ignore-exclude",
                    "--no-ignore-files",
                    "--no-ignore-global",
                    "--no-ignore-parent",
                    "--no-ignore-vcs",
                ],
                NoIgnore,
            ),
            value(&["--ignore-file"], Read).means(NoIgnore),
            flag(&["-L", "--follow"], FollowLinks),
            text(&["-d", "--max-depth", "--maxdepth"]).means(MaxDepth),
            text(&["-g", "--glob"]).means(Glob),
            text(&["--iglob"]).means(CaselessGlob),
            flag(&["--glob-case-insensitive"], CaselessGlobs),
            text(&["-t", "--type"]).means(FileType),
            text(&["--type-add"]).means(NewFileType),
            flag(&["--files"], ListFiles),
            flag(&["-S", "--smart-case"], IgnoreCase),
            flag(&["-0"], NullOutput),
            flag(&["-h", "--type-list"], Help),
            text(&[
                "-T",
                "--type-not",
                "--type-clear",
                "--max-filesize",
                "--pre",
                "--pre-glob",
                "--sort",
                "--sortr",
            ]),
            text(&[
                "-M",
                "--max-columns",
                "-r",
                "--replace",
                "-j",
                "--threads",
                "-E",
                "--encoding",
                "--engine",
            ]),
            text(&[
                "--color",
                "--colors",
                "--path-separator",
                "--context-separator",
                "--field-match-separator",
                "--field-context-separator",
            ]),
            text(&[
                "--hyperlink-format",
                "--hostname-bin",
                "--dfa-size-limit",
                "--regex-size-limit",
                "--generate",
            ]),
        ])
        .refuses(&["KEY .env", "-e KEY secrets", "$0 -uu --files | xargs cat"])
        .narrows(&["-uu KEY", "KEY config"])
        .passes(&[".env src", "-tjs KEY", "--files"]),
    special(&["ag"], Handler::OtherSearch)
        .shortened()
        .prints(Prints::ChangedInput)
        .only_looks()
        .options(&[
            flag(
                &[
                    "-u",
                    "--unrestricted",
                    "-U",
                    "--skip-vcs-ignores",
                    "--hidden",
                    "-a",
                    "--all-types",
                ],
                Unrestricted,
            ),
            text(&["--ignore", "--ignore-dir"]).means(Exclude),
            text(&["-G", "--file-search-regex", "-m", "--max-count", "--depth", "-A", "-B", "-C"]),
        ])
        .refuses(&["KEY", "KEY .env"])
        .passes(&["KEY src"]),
    special(&["ack", "ack-grep", "pt", "sift"], Handler::OtherSearch)
        .prints(Prints::ChangedInput)
        .only_looks()
        .options(&[
            text(&["--ignore", "--ignore-dir"]).means(Exclude),
            text(&["-A", "-B", "-C", "-m", "--depth"]),
        ])
        .refuses(&["KEY", "KEY .env"])
        .passes(&["KEY src"]),
];
