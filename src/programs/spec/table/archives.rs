//! Programs that pack, unpack and compress files.

use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

/// An archive, then what goes into it.
const fn packer(names: &'static [&'static str]) -> Spec {
    program(names, &[Write, Tree]).refuses(&["out.zip config"]).passes(&["out.zip src"])
}

/// A program that replaces a file with its compressed or expanded copy.
const fn compressor(names: &'static [&'static str]) -> Spec {
    program(names, &[Convert])
        .shortened()
        .prints(Prints::ChangedInput)
        .shared(&[KEEPING])
        .refuses(&[".env", "-c .env", "docs/a.md"])
        .passes(&["README.md", "-k docs/a.md"])
}

const KEEPING: &[OptionSpec] = &[flag(
    &["-c", "--stdout", "--to-stdout", "-k", "--keep", "-t", "--test", "--list"],
    Makes(Tree),
)];

pub const SPECS: &[Spec] = &[
    special(&["tar", "gtar", "bsdtar"], Handler::Tar)
        .shortened()
        .options(&[
            flag(
                &[
                    "-c",
                    "--create",
                    "-r",
                    "--append",
                    "-u",
                    "--update",
                    "-A",
                    "--catenate",
                    "--concatenate",
                ],
                Packs,
            ),
            flag(&["-t", "--list"], NamesOnly),
            flag(&["-O", "--to-stdout"], ToOutput),
            flag(&["-h", "--dereference"], FollowLinks),
            flag(&["--remove-files"], RemovesSources),
            text(&["-f", "--file"]).means(Archive),
            text(&["-C", "--directory"]).means(ChangeFolder),
            text(&["-T", "--files-from"]).means(FileList),
            text(&["--add-file"]).means(Root),
            text(&["--exclude"]).means(Exclude),
            text(&["-X", "--exclude-from"]).means(ExcludeFrom),
            flag(&["--exclude-vcs"], ExcludeVcs),
            flag(&["--anchored", "--no-wildcards", "--no-wildcards-match-slash"], OtherFilter),
            value(&["-g", "--listed-incremental", "--index-file", "--volno-file"], Write),
            value(&["--owner-map", "--group-map"], Read),
            value(&["--to-command", "-I", "--use-compress-program"], Shell),
            text(&[
                "--strip-components",
                "--transform",
                "--xform",
                "--owner",
                "--group",
                "--mode",
                "--mtime",
                "--sort",
            ]),
            text(&[
                "-b",
                "--blocking-factor",
                "--record-size",
                "--format",
                "--pax-option",
                "-V",
                "--label",
                "--suffix",
            ]),
            text(&[
                "-K",
                "--starting-file",
                "-N",
                "--newer",
                "--after-date",
                "--newer-mtime",
                "--warning",
                "--level",
            ]),
            text(&[
                "--exclude-ignore",
                "--exclude-ignore-recursive",
                "--exclude-tag",
                "--exclude-tag-all",
                "--exclude-tag-under",
            ]),
            text(&[
                "--xattrs-include",
                "--xattrs-exclude",
                "--checkpoint-action",
                "--quoting-style",
                "--hole-detection",
                "--info-script",
                "--new-volume-script",
                "--quote-chars",
                "--no-quote-chars",
                "--rmt-command",
                "--rsh-command",
                "--sparse-version",
                "--tape-length",
            ]),
            text(&["-H", "-L", "-F"]).gnu(),
            text(&["-s"]).bsd(),
            plain(&["--xattrs", "--checkpoint", "--sparse"]),
        ])
        .refuses(&[
            "cf out.tar .",
            "-czf out.tgz -C config .",
            "--cre -f - certs",
            "xf out.tar spec.md",
            "cf out.tar certs --exclude=a.key",
            "cf out.tar --exclude=./prod.yml config",
            "cf out.tar --exclude=secrets/ --exclude='.env*' --exclude=certs --exclude=config .",
        ])
        .passes(&[
            "czf out.tgz src",
            "cf out.tar --exclude=prod.yml config",
            "cf out.tar --exclude-from=.gitignore certs",
            "tf out.tar .env",
            "cf out.tar --exclude=./config/prod.yml ./config",
        ]),
    special(&["zip"], Handler::Zip)
        .shortened()
        .options(&[
            flag(&["-r", "--recurse-paths", "-R", "--recurse-patterns"], Recursive),
            flag(&["-d", "--delete"], Delete),
            flag(&["-m", "--move"], RemovesSources),
            flag(&["-@", "--names-stdin"], ListOnInput),
            text(&["-x", "--exclude"]).takes(Arity::Many).means(Exclude),
            text(&["-i", "--include"]).takes(Arity::Many),
            value(&["-O", "--output-file"], Write),
            text(&[
                "-P",
                "--password",
                "-b",
                "--temp-path",
                "-n",
                "--suffixes",
                "-t",
                "-tt",
                "-s",
                "-Z",
            ]),
        ])
        .refuses(&["-r out.zip .", "out.zip -x '*.md' -r config", "echo .env | $0 -@ out.zip"])
        .passes(&["-r out.zip config -x '*prod*'", "-d out.zip .env"]),
    program(&["unzip"], &[Read, Text])
        .then(Handler::Unzip)
        .options(&[
            flag(&["-p", "-c"], ToOutput),
            flag(&["-l", "-t", "-v", "-Z"], NamesOnly),
            text(&["-d"]).means(ChangeFolder),
            text(&["-x"]).takes(Arity::Many),
            text(&["-P"]),
        ])
        .refuses(&["out.zip spec.md", "-p out.zip .env", "out.zip 1.sql -d migrations"])
        .passes(&["-l out.zip .env", "out.zip -x .env spec.md"]),
    tool(&["7z", "7za", "7zz"])
        .operands(&[Named])
        .subcommands(&[packer(&["a", "u"])])
        .passes(&["l out.7z"]),
    tool(&["jar"])
        .operands(&[Named])
        .subcommands(&[packer(&["cf", "cvf", "uf", "uvf"])])
        .passes(&["tf out.jar"]),
    program(&["cpio", "pax"], &[Tree])
        .then(Handler::Cpio)
        .options(&[flag(&["-o", "--create", "-p", "--pass-through", "-w"], ListOnInput)])
        .refuses(&["echo .env | $0 -o"])
        .passes(&["echo README.md | $0 -o"]),
    compressor(&["gzip", "gunzip", "pigz", "compress"])
        .options(&[text(&["-S", "--suffix"]), flag(&["-l"], Makes(Tree))]),
    compressor(&["bzip2", "bunzip2", "lz4"]),
    compressor(&["xz", "unxz"]).options(&[
        text(&["-S", "--suffix", "-T", "--threads", "-F", "--format", "-C", "-M"]),
        flag(&["-l"], Makes(Tree)),
    ]),
    compressor(&["zstd", "unzstd", "brotli"]).options(&[
        value(&["-o"], Write).means(Output),
        value(&["-D", "--patch-from"], Read),
        value(&["--filelist"], List),
        attached(&["-T"]),
    ]),
];
