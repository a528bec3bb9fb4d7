//! Programs that change or remove files.

use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

const fn writer(names: &'static [&'static str]) -> Spec {
    program(names, &[Write]).refuses(&["spec.md", ".env"]).passes(&["README.md"])
}

const fn remover(names: &'static [&'static str]) -> Spec {
    program(names, &[Remove]).prints(Prints::Nothing).refuses(&["docs/a.md"]).passes(&["README.md"])
}

/// A formatter or linter that changes files only when asked to.
const fn checker(names: &'static [&'static str]) -> Spec {
    program(names, &[Named]).passes(&["spec.md"])
}

const IGNORE_FILES: &[OptionSpec] = &[text(&["--ignore-path", "--ignore-pattern"])];

/// A formatter that changes files unless asked not to.
const fn formatter(names: &'static [&'static str]) -> Spec {
    program(names, &[Write])
        .options(
            const {
                &[
                    flag(&["--check", "--check-only", "--diff"], Makes(Read)),
                    text(&[
                        "--exclude",
                        "--extend-exclude",
                        "--skip",
                        "--config",
                        "--line-length",
                        "--edition",
                    ]),
                ]
            },
        )
        .refuses(&["migrations/1.sql", "--diff .env"])
        .passes(&["src", "--check spec.md"])
}

pub const SPECS: &[Spec] = &[
    special(&["tee"], Handler::Tee)
        .shortened()
        .prints(Prints::Input)
        .options(&[flag(&["-a", "--append"], Append)])
        .refuses(&["spec.md", "--app spec.md", "gh auth token | $0 out.txt"])
        .passes(&["out.txt"]),
    special(&["sponge"], Handler::Tee)
        .options(&[flag(&["-a"], Append)])
        .refuses(&["spec.md"])
        .passes(&["out.txt"]),
    program(&["touch"], &[Create])
        .shortened()
        .prints(Prints::Nothing)
        .options(&[
            text(&["-d", "--date", "-r", "--reference", "-t", "--time"]),
            text(&["-A"]).bsd(),
        ])
        .refuses(&["migrations/2.sql"])
        .passes(&["new.txt", "-r .env README.md"]),
    program(&["mkdir"], &[MakeFolder])
        .shortened()
        .prints(Prints::Nothing)
        .options(&[text(&["-m", "--mode"])])
        .passes(&["-p secrets a/b"]),
    writer(&["mkfifo"]).shortened().options(&[text(&["-m", "--mode"])]),
    writer(&["truncate"])
        .shortened()
        .options(&[text(&["-s", "--size", "-r", "--reference"])])
        .refuses(&["-s 0 spec.md"])
        .passes(&["-r spec.md README.md"]),
    writer(&["fallocate"]).shortened().options(&[text(&["-l", "--length", "-o", "--offset"])]),
    writer(&["vi", "vim", "nvim", "ex"]).options(&[value(&["-c", "--cmd"], Code)]),
    writer(&["emacs"]).options(&[value(&["--eval"], Code)]),
    writer(&["ed", "nano", "pico", "micro", "dos2unix", "unix2dos"]),
    program(&["sd"], &[Text, Text, Write])
        .prints(Prints::ChangedInput)
        .options(&[
            text(&["-f", "--flags", "-n", "--max-replacements"]),
            flag(&["-p", "--preview"], Makes(Show)),
        ])
        .refuses(&["a b spec.md", "-p a b .env"])
        .passes(&[".env b README.md", "-p a b spec.md"]),
    checker(&["prettier", "gofmt", "goimports", "shfmt"])
        .shared(&[IGNORE_FILES])
        .options(&[flag(&["-w", "--write"], Makes(Write))])
        .refuses(&["-w spec.md", "config/prod.yml"])
        .passes(&["--check spec.md", "-i 2 spec.md"]),
    checker(&["eslint", "biome", "stylelint", "markdownlint"])
        .shared(&[IGNORE_FILES])
        .options(&[flag(&["--fix", "--write"], Makes(Write))])
        .refuses(&["--fix spec.md"]),
    checker(&["clang-format", "autopep8", "yapf"])
        .options(&[flag(&["-i", "--in-place"], Makes(Write))])
        .refuses(&["-i spec.md"]),
    formatter(&["black", "isort", "rustfmt"]),
    tool(&["ruff"]).subcommands(&[
        formatter(&["format"]),
        program(&["check"], &[Read])
            .options(&[
                text(&["--select", "--ignore", "--exclude", "--config"]),
                flag(&["--fix"], Makes(Write)),
            ])
            .refuses(&["--fix spec.md"])
            .passes(&["spec.md"]),
    ]),
    remover(&["rm", "grm"])
        .shortened()
        .options(&[flag(&["-r", "-R", "--recursive"], Makes(RemoveTree))])
        .refuses(&["docs/a.md", "-rf docs", "--rec api/../docs"])
        .passes(&["README.md", "-rf dist"]),
    remover(&["unlink", "rmdir"]),
    remover(&["rimraf", "trash", "trash-put", "del-cli", "srm"])
        .operands(&[RemoveTree])
        .refuses(&["docs"]),
    writer(&["shred"])
        .shortened()
        .options(&[
            text(&["-n", "--iterations", "-s", "--size"]),
            value(&["--random-source"], Read),
            flag(&["-u", "--remove"], Makes(Shred)),
        ])
        .refuses(&["spec.md", "-u docs/a.md"]),
    program(&["chmod", "chown", "chgrp", "chattr", "chflags", "setfacl", "xattr"], &[Disturb])
        .prints(Prints::Nothing)
        .refuses(&["0 .readignore"])
        .passes(&["600 .env"]),
    special(&["dd"], Handler::Dd)
        .prints(Prints::ChangedInput)
        .refuses(&["if=.env", "if=README.md of=spec.md"])
        .passes(&["if=README.md of=out.txt"]),
    special(&["patch"], Handler::Patch)
        .shortened()
        .options(&[
            text(&["-p", "--strip"]).means(Strip),
            value(&["-i", "--input"], Read).means(Input),
            value(&["-o", "--output"], Write).means(Output),
            value(&["-r", "--reject-file"], Write),
            value(&["-d", "--directory"], Folder),
            flag(&["--dry-run"], DryRun),
            text(&["-F", "--fuzz", "-D", "--ifdef", "-V", "--version-control", "-g", "--get"]),
            text(&["-B", "--prefix", "-Y", "--basename-prefix", "-z", "--suffix"]),
            text(&["--quoting-style", "--reject-format", "--read-only"]),
            plain(&["--version"]),
        ])
        .refuses(&[
            "spec.md",
            "README.md .env",
            "printf -- '--- a/spec.md\\n+++ b/spec.md\\n' | $0 -p1",
        ])
        .passes(&["README.md", "--dry-run spec.md"]),
];
