//! Git's subcommands that print files' contents.

use super::shared::git;
use crate::programs::spec::handler::GitCommand as Command;

use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

/// The options of every command that prints a diff. Git does not let them be shortened.
pub const DIFF: &[OptionSpec] = &[
    flag(
        &[
            "-p",
            "-u",
            "--patch",
            "--patch-with-stat",
            "--patch-with-raw",
            "--binary",
            "--check",
            "-W",
            "--function-context",
        ],
        Patch,
    ),
    attached(&["-U", "--unified", "--word-diff", "--color-words"]).means(Patch),
    flag(&["-c", "--cc", "--dd", "--remerge-diff"], MergePatch),
    text(&["--diff-merges"]).means(MergePatch),
    flag(&["--name-only"], ChangedNames),
    flag(
        &[
            "--stat",
            "--numstat",
            "--shortstat",
            "--dirstat",
            "--summary",
            "--compact-summary",
            "--name-status",
            "--raw",
        ],
        NamesOnly,
    ),
    flag(&["-s", "--no-patch", "-q", "--quiet"], NamesOnly),
    flag(&["-z"], NullOutput),
    flag(&["--cached", "--staged"], Staged),
    flag(&["--merge-base"], Selects),
    flag(&["--no-index"], NoIndex),
    flag(
        &[
            "-w",
            "-b",
            "--ignore-all-space",
            "--color",
            "--no-color",
            "--no-ext-diff",
            "-r",
            "--no-commit-id",
        ],
        Cosmetic,
    ),
    attached(&["-M", "--find-renames"]).means(Cosmetic),
    attached(&["-C", "-B", "-X"]),
    value(&["--output"], Write).means(Output),
    text(&[
        "-S",
        "-G",
        "-O",
        "-I",
        "-l",
        "--diff-filter",
        "--find-object",
        "--word-diff-regex",
        "--diff-algorithm",
        "--anchored",
    ]),
    text(&[
        "--src-prefix",
        "--dst-prefix",
        "--line-prefix",
        "--inter-hunk-context",
        "--skip-to",
        "--rotate-to",
    ]),
    text(&[
        "--ignore-matching-lines",
        "--stat-width",
        "--stat-count",
        "--ws-error-highlight",
        "--color-moved-ws",
    ]),
];

/// The options that choose commits and lay them out.
pub const REVISIONS: &[OptionSpec] = &[
    flag(
        &[
            "--all",
            "--branches",
            "--tags",
            "--remotes",
            "--reflog",
            "-g",
            "--walk-reflogs",
            "--alternate-refs",
        ],
        Selects,
    ),
    flag(
        &[
            "--first-parent",
            "--no-merges",
            "--merges",
            "-m",
            "--no-walk",
            "--do-walk",
            "--not",
            "--boundary",
        ],
        Selects,
    ),
    flag(
        &["--ancestry-path", "--full-history", "--sparse", "--topo-order", "--date-order"],
        Selects,
    ),
    flag(&["-i", "--regexp-ignore-case", "--all-match", "--invert-grep"], Selects),
    text(&[
        "--since",
        "--after",
        "--until",
        "--before",
        "--author",
        "--committer",
        "--grep",
        "--glob",
        "--exclude",
    ])
    .means(Selects),
    flag(&["--root"], FromRoot),
    flag(&["--follow"], FollowRenames),
    flag(&["--full-diff"], FullDiff),
    flag(&["--stdin"], ListOnInput),
    text(&["-n", "--max-count", "--skip"]).means(CommitCount),
    attached(&[NUMERIC]).means(CommitCount),
    text(&["-L"]).means(LineRange),
    flag(
        &["--oneline", "--graph", "--decorate", "--no-decorate", "--abbrev-commit", "--reverse"],
        Cosmetic,
    ),
    attached(&["--format", "--pretty"]).means(Cosmetic),
    text(&["--date"]).means(Cosmetic),
    text(&["--encoding", "--grep-reflog", "--decorate-refs", "--decorate-refs-exclude"]),
];

const fn diffing(names: &'static [&'static str], command: Command) -> Spec {
    git(names, command).style(OptionStyle::Usual).shared(&[DIFF, REVISIONS])
}

pub const SUBCOMMANDS: &[Spec] = &[
    diffing(&["diff", "difftool"], Command::Diff)
        .refuses(&["config/prod.yml", "--no-index .env README.md", "--output spec.md --stat"])
        .narrows(&["", "HEAD", "-U5 --stat HEAD"])
        .passes(&["--stat", "src", "--name-only -S KEY"]),
    diffing(&["diff-files"], Command::DiffIndex).narrows(&["-p"]).passes(&[""]),
    diffing(&["diff-index"], Command::DiffIndex).narrows(&["-p HEAD"]).passes(&["HEAD"]),
    diffing(&["diff-tree"], Command::DiffTree).narrows(&["-p HEAD"]).passes(&["-r HEAD"]),
    diffing(&["show"], Command::Show)
        .refuses(&["HEAD:config/prod.yml"])
        .narrows(&["", "HEAD"])
        .passes(&["-s", "--stat HEAD", "HEAD:README.md"]),
    diffing(&["log", "whatchanged"], Command::Log)
        .refuses(&["-L1,1:config/prod.yml", "-p config/prod.yml"])
        .narrows(&["-p", "-1p", "--word-diff"])
        .passes(&["--stat", "--oneline -- config/prod.yml", "-p --skip 1"]),
    diffing(&["reflog"], Command::Reflog).narrows(&["-p"]).passes(&[""]),
    diffing(&["format-patch"], Command::FormatPatch)
        .options(&[
            flag(
                &[
                    "-s",
                    "--signoff",
                    "-n",
                    "--numbered",
                    "-N",
                    "-k",
                    "-q",
                    "--quiet",
                    "--stdout",
                    "--cover-letter",
                ],
                Cosmetic,
            ),
            text(&[
                "-o",
                "--output-directory",
                "-v",
                "--reroll-count",
                "--subject-prefix",
                "--suffix",
                "--start-number",
            ])
            .means(Cosmetic),
            text(&["--to", "--cc", "--add-header", "--in-reply-to", "--signature", "--base"])
                .means(Cosmetic),
            value(&["--signature-file", "--description-file"], Read).means(Cosmetic),
            text(&["--interdiff", "--range-diff"]).means(OtherCommits),
            text(&["--filename-max-length", "--cover-from-description", "--creation-factor"]),
        ])
        .refuses(&["-s -1 --stdout", "-q -n HEAD~", "--stat -1"])
        .passes(&["HEAD --stdout"]),
    diffing(&["range-diff"], Command::RangeDiff)
        .refuses(&["HEAD~...HEAD"])
        .passes(&["-s HEAD~...HEAD"]),
    git(&["grep"], Command::Grep)
        .options(&[
            text(&["-e"]).means(Pattern),
            value(&["-f"], Read).means(PatternFile),
            flag(&["-l", "--files-with-matches", "--name-only"], ListMatching),
            flag(&["-z", "--null"], NullOutput),
            flag(&["--no-index"], NoIndex),
            flag(&["--untracked"], Untracked),
            flag(&["--exclude-standard"], ObeyIgnore),
            flag(&["--no-exclude-standard"], NoIgnore),
            flag(
                &[
                    "-i",
                    "--ignore-case",
                    "-w",
                    "--word-regexp",
                    "-E",
                    "--extended-regexp",
                    "-F",
                    "--fixed-strings",
                    "-P",
                    "--perl-regexp",
                ],
                Forwarded,
            ),
            text(&[
                "-m",
                "--max-count",
                "-A",
                "--after-context",
                "-B",
                "--before-context",
                "-C",
                "--context",
                "--max-depth",
                "--threads",
            ]),
            attached(&["-O"]),
        ])
        .refuses(&["KEY config/prod.yml"])
        .narrows(&["KEY", "--after-context 1 KEY", "--untr KEY HEAD"])
        .passes(&["KEY src"]),
    git(&["cat-file", "unpack-file"], Command::CatFile)
        .options(&[
            flag(&["-e", "-t", "-s"], NamesOnly),
            attached(&["--batch", "--batch-command"]).means(ListOnInput),
            attached(&["--batch-check"]).means(NamesOnly),
            flag(&["--batch-all-objects"], All),
            text(&["--path"]),
        ])
        .refuses(&["-p HEAD:config/prod.yml", "echo HEAD:config/prod.yml | $0 --batch"])
        .passes(&["-s HEAD:config/prod.yml"]),
    git(&["blame", "annotate"], Command::Blame)
        .operands(&[Word])
        .options(&[
            value(&["-S", "--contents", "--ignore-revs-file"], Read),
            text(&["-L", "--ignore-rev", "--since", "--date"]),
            attached(&["-C", "-M"]),
        ])
        .refuses(&["config/prod.yml", "--contents .env README.md"])
        .passes(&["-L 1,1 README.md"]),
    git(&["archive"], Command::Archive)
        .options(&[
            value(&["-o", "--output"], Write),
            value(&["--add-file"], Read),
            text(&["--format", "--prefix", "--remote", "--exec", "--mtime", "--add-virtual-file"]),
        ])
        .refuses(&["HEAD", "--add-f .env HEAD src"])
        .passes(&["-o out.tar HEAD src"]),
    git(&["bundle"], Command::OtherLook).passes(&["verify out.bundle"]).subcommands(&[git(
        &["create"],
        Command::Export,
    )
    .refuses(&["out.bundle --all"])]),
    git(&["fast-export"], Command::Export).refuses(&["--all"]),
];
