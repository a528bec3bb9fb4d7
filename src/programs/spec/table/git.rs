//! Git, and its subcommands that change the repository or list names.

use super::git_history::{self, DIFF, REVISIONS};
use super::shared::git;
use crate::programs::spec::handler::GitCommand as Command;
use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

const PATHSPEC_FILE: &[OptionSpec] = &[value(&["--pathspec-from-file"], Read).means(FileList)];
const MESSAGE: &[OptionSpec] = &[
    text(&["-m", "--message", "--cleanup", "--trailer"]),
    value(&["-F", "--file"], Read),
    attached(&["-S"]),
];
const DRY_RUN: &[OptionSpec] = &[flag(&["-n", "--dry-run"], DryRun)];
const FORCE: &[OptionSpec] = &[flag(&["-f", "--force"], Force)];
const PATCH: &[OptionSpec] = &[flag(&["-p", "--patch"], Patch)];
const SIDES: &[OptionSpec] = &[flag(&["--ours", "--theirs"], Side), text(&["--conflict"])];
const APPLYING: &[OptionSpec] = &[
    text(&["-p"]).means(Strip),
    text(&["--directory"]).means(Prefix),
    text(&["-C", "--exclude", "--include", "--whitespace"]),
];
const STASHING: &[OptionSpec] = &[
    flag(&["-u", "--include-untracked"], Untracked),
    flag(&["-a", "--all"], Ignored),
    text(&["-m", "--message"]),
];

const fn stashing(names: &'static [&'static str], command: Command) -> Spec {
    git(names, command)
        .shared(&[STASHING, PATCH, PATHSPEC_FILE])
        .refuses(&["-a", "-p"])
        .passes(&["", "-m .env"])
}

const WORKING_TREE: &[Spec] = &[
    git(&["status"], Command::Status)
        .options(&[
            flag(&["-v", "--verbose"], Verbose),
            flag(&["-s", "--short", "--porcelain"], Short),
            flag(&["--ignored"], Forwarded),
            flag(&["-z"], NullOutput),
            attached(&["-u", "-M"]),
        ])
        .refuses(&["-vv"])
        .passes(&["", "-sb .env"]),
    git(&["commit"], Command::Commit)
        .shared(&[MESSAGE, PATCH, PATHSPEC_FILE])
        .options(&[
            flag(&["--dry-run"], DryRun),
            flag(&["-v", "--verbose"], Verbose),
            value(&["-t", "--template"], Read),
            text(&[
                "-C",
                "--reuse-message",
                "-c",
                "--reedit-message",
                "--author",
                "--date",
                "--fixup",
                "--squash",
            ]),
            attached(&["-u"]),
        ])
        .refuses(&["-aF .env", "-av --dry"])
        .passes(&["-am .env"]),
    git(&["tag"], Command::OtherMove)
        .shared(&[MESSAGE])
        .options(&[text(&["-u", "--local-user", "--sort", "--format"]), attached(&["-n"])])
        .refuses(&["-F .env v1"])
        .passes(&["-m .env v1"]),
    git(&["merge", "notes"], Command::OtherMove)
        .shared(&[MESSAGE])
        .options(&[text(&["-s", "--strategy", "-X", "--strategy-option", "--into-name"])])
        .refuses(&["-F .env main"])
        .passes(&["-m .env main"]),
    git(&["add", "stage"], Command::Add)
        .shared(&[PATCH, DRY_RUN, FORCE, PATHSPEC_FILE])
        .options(&[
            flag(&["-i", "--interactive", "-e", "--edit"], Patch),
            flag(&["-u", "--update"], OnlyTracked),
            flag(&["-A", "--all", "--no-ignore-removal"], All),
            text(&["--chmod"]),
        ])
        .refuses(&["-f .env", "-p"])
        .narrows(&["-f .", "--al --forc"])
        .passes(&["-u", "src"]),
    git(&["rm"], Command::Remove)
        .shared(&[DRY_RUN, PATHSPEC_FILE])
        .options(&[flag(&["--cached"], Staged)])
        .refuses(&["-r docs"])
        .passes(&["--cached docs/a.md", "README.md"]),
    git(&["mv"], Command::Move)
        .shared(&[DRY_RUN])
        .refuses(&["config/prod.yml out.txt"])
        .passes(&["README.md out.txt"]),
    git(&["clean"], Command::Clean)
        .shared(&[DRY_RUN, FORCE])
        .options(&[
            flag(&["-d"], Recursive),
            flag(&["-x"], Ignored),
            flag(&["-X"], OnlyIgnored),
            text(&["-e", "--exclude"]).means(Exclude),
        ])
        .refuses(&["-fdx", "-fX", "-fx --exclude x"])
        .passes(&["-fd", "-ndx", "-fdx src"]),
    git(&["checkout"], Command::Checkout)
        .shared(&[PATCH, FORCE, SIDES, PATHSPEC_FILE])
        .options(&[text(&["-b", "-B", "--orphan"])])
        .refuses(&["-- .", "--forc"])
        .passes(&["-b secrets", "-- src"]),
    git(&["checkout-index"], Command::CheckoutIndex)
        .shared(&[FORCE])
        .options(&[text(&["--prefix"]).means(Prefix), text(&["--stage"])])
        .refuses(&["-fa", "-a --prefix=out/"])
        .passes(&["-f README.md"]),
    git(&["switch"], Command::Switch)
        .shared(&[FORCE])
        .options(&[
            flag(&["--discard-changes"], Force),
            text(&["-c", "--create", "-C", "--force-create", "--orphan", "--conflict"]),
        ])
        .refuses(&["--discard main"])
        .passes(&["-c secrets", "--force-create a"]),
    git(&["restore"], Command::Restore)
        .shared(&[PATCH, SIDES, PATHSPEC_FILE])
        .options(&[
            text(&["-s", "--source"]).means(Source),
            flag(&["-S", "--staged"], Staged),
            flag(&["-W", "--worktree"], Worktree),
        ])
        .refuses(&[".", "-SW spec.md"])
        .passes(&["--staged .", "src"]),
    git(&["reset"], Command::Reset)
        .shared(&[PATCH, PATHSPEC_FILE])
        .options(&[flag(&["--hard"], Force), flag(&["--keep", "--merge"], KeepChanges)])
        .refuses(&["--hard", "--har"])
        .passes(&["", "--soft HEAD~"]),
    git(&["revert"], Command::Revert)
        .options(&[text(&[
            "-m",
            "--mainline",
            "--strategy",
            "-X",
            "--strategy-option",
            "--cleanup",
        ])])
        .passes(&["HEAD"]),
    stashing(&["stash"], Command::Stash).keeps_its_options().subcommands(&[
        stashing(&["push"], Command::Stash),
        stashing(&["save"], Command::StashSave),
        git(&["show"], Command::StashShow)
            .shared(&[DIFF])
            .options(&[flag(&["-u", "--include-untracked", "--only-untracked"], Untracked)])
            .refuses(&["-p", "-U1"])
            .passes(&["", "--stat"]),
        git(&["list"], Command::StashList)
            .shared(&[DIFF, REVISIONS])
            .refuses(&["-p"])
            .passes(&[""]),
        git(&["pop", "apply", "drop", "clear", "branch", "create", "store"], Command::OtherStaging)
            .passes(&[""]),
    ]),
    git(&["apply"], Command::Apply)
        .operands(&[Read])
        .shared(&[APPLYING])
        .options(&[
            flag(&["--check", "--stat", "--numstat", "--summary", "--cached"], DryRun),
            flag(&["--apply"], Force),
            value(&["--build-fake-ancestor"], Write),
        ])
        .refuses(&["spec.diff", "--stat --apply spec.diff"])
        .passes(&["--check spec.diff"]),
    git(&["am"], Command::Am)
        .operands(&[Read])
        .shared(&[APPLYING])
        .options(&[flag(&["--abort", "--skip", "--continue", "--quit"], DryRun), attached(&["-S"])])
        .refuses(&["spec.diff"])
        .passes(&["--abort"]),
    git(&["clone"], Command::Clone)
        .options(&[
            text(&[
                "-b",
                "--branch",
                "-o",
                "--origin",
                "-c",
                "--config",
                "-j",
                "--jobs",
                "-u",
                "--upload-pack",
            ]),
            text(&[
                "--depth",
                "--filter",
                "--template",
                "--reference",
                "--reference-if-able",
                "--separate-git-dir",
            ]),
            text(&[
                "--shallow-since",
                "--shallow-exclude",
                "--server-option",
                "--ref-format",
                "--bundle-uri",
            ]),
        ])
        .passes(&["--depth 1 https://a.test/secrets.git ../other"]),
    git(&["worktree"], Command::OtherLook).passes(&["list"]).subcommands(&[
        git(&["add"], Command::WorktreeAdd)
            .options(&[text(&["-b", "-B", "--reason"])])
            .passes(&["-b a ../fresh"]),
        git(&["remove"], Command::WorktreeRemove)
            .shared(&[FORCE])
            .refuses(&["../second", "--force second"])
            .passes(&["../gone"]),
        git(&["move"], Command::Move).passes(&["../gone ../fresh"]),
    ]),
];

const OTHERS: &[Spec] = &[
    git(&["ls-files"], Command::LsFiles)
        .options(&[
            flag(&["-z"], NullOutput),
            flag(
                &[
                    "-c",
                    "--cached",
                    "-o",
                    "--others",
                    "-i",
                    "--ignored",
                    "-m",
                    "--modified",
                    "-s",
                    "--stage",
                    "--exclude-standard",
                    "--full-name",
                    "--recurse-submodules",
                ],
                Forwarded,
            ),
            text(&["-x", "--exclude", "--with-tree"]).means(Forwarded),
            text(&["-X", "--exclude-from", "--exclude-per-directory", "--format"]),
        ])
        .refuses(&["$0 | xargs cat", "cat $($0 -oi -x .env)"])
        .passes(&[".env", "$0 src | xargs cat"]),
    git(&["ls-tree"], Command::LsTree)
        .options(&[
            flag(&["-z"], NullOutput),
            flag(&["-r", "--name-only", "--full-tree"], Forwarded),
        ])
        .refuses(&["$0 -r --name-only HEAD | xargs cat"])
        .passes(&["-r HEAD"]),
    git(&["check-ignore"], Command::CheckIgnore)
        .options(&[flag(&["--no-index"], Forwarded)])
        .refuses(&["cat $($0 .env)"])
        .passes(&["-v .env"]),
    git(&["rev-parse"], Command::RevParse)
        .style(OptionStyle::Usual)
        .options(&[
            flag(&["--show-toplevel"], TopLevel),
            flag(&["--short", "--abbrev-ref", "--verify", "--git-dir", "--show-cdup"], Forwarded),
        ])
        .refuses(&["cat $($0 --show-toplevel)/.env"])
        .passes(&["HEAD"]),
    git(&["merge-base", "describe"], Command::NameRevision)
        .options(&[flag(&["--tags"], Forwarded)])
        .passes(&["HEAD HEAD"]),
    git(&["branch"], Command::Branch)
        .options(&[flag(&["--show-current"], CurrentBranch)])
        .passes(&["secrets"]),
    git(&["update-ref", "symbolic-ref"], Command::UpdateRef).passes(&["refs/heads/a HEAD"]),
    git(&["fetch", "pull"], Command::Fetch).passes(&["origin secrets"]),
    git(&["push"], Command::Push).passes(&["origin secrets"]),
    git(&["config"], Command::OtherLook)
        .options(&[value(&["-f", "--file"], Read)])
        .refuses(&["-f .env -l"])
        .passes(&["-l"]),
    git(&["update-index"], Command::OtherStaging)
        .options(&[flag(&["--add"], Makes(Named))])
        .refuses(&["--add .env"])
        .passes(&["--skip-worktree config/prod.yml"]),
    git(&["hash-object", "merge-file", "stripspace", "interpret-trailers"], Command::OtherStaging)
        .operands(&[Named])
        .refuses(&[".env"])
        .passes(&["README.md"]),
    git(
        &[
            "rev-list",
            "check-attr",
            "name-rev",
            "show-ref",
            "for-each-ref",
            "shortlog",
            "remote",
            "version",
            "help",
            "count-objects",
            "ls-remote",
            "var",
            "fsck",
            "verify-pack",
            "verify-commit",
            "show-branch",
            "cherry",
        ],
        Command::OtherLook,
    )
    .passes(&["secrets"]),
    git(&["init"], Command::OtherStaging).passes(&[""]),
    git(
        &[
            "rebase",
            "cherry-pick",
            "gc",
            "prune",
            "maintenance",
            "submodule",
            "bisect",
            "sparse-checkout",
            "read-tree",
            "write-tree",
            "lfs",
        ],
        Command::OtherMove,
    )
    .passes(&["secrets"]),
    git(&["secret"], Command::OtherLook).passes(&["list"]).subcommands(&[credential(&["cat"])]),
    git(&["credential"], Command::OtherLook)
        .passes(&["approve"])
        .subcommands(&[credential(&["fill"])]),
    git(
        &[
            "credential-store",
            "credential-cache",
            "credential-osxkeychain",
            "credential-libsecret",
            "credential-manager",
            "credential-manager-core",
            "credential-wincred",
        ],
        Command::OtherLook,
    )
    .options(&[text(&["--file", "--socket", "--timeout"])])
    .passes(&["erase"])
    .subcommands(&[credential(&["get"])]),
];

pub const SPECS: &[Spec] = &[
    special(&["git"], Handler::Git(Command::Unlisted))
        .in_order()
        .keeps_its_options()
        .subcommands(WORKING_TREE)
        .more_subcommands(&[git_history::SUBCOMMANDS, OTHERS])
        .options(&[
            value(&["-C"], Folder),
            text(&["-c"]).means(Setting),
            text(&["--git-dir"]).means(GitFolder),
            text(&["--work-tree"]).means(WorkTree),
            text(&["--namespace", "--config-env", "--attr-source"]),
        ])
        .refuses(&["-C config show HEAD:./prod.yml", "-c alias.x='!cat .env' x", "some-tool .env"])
        .narrows(&["-c alias.d=diff d"])
        .passes(&["--version", "some-tool secrets"]),
    tool(&[
        "git-credential-osxkeychain",
        "git-credential-libsecret",
        "git-credential-manager",
        "git-credential-store",
    ])
    .subcommands(&[credential(&["get"])]),
];
