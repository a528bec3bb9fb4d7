//! Programs that copy, move and link files.

use super::shared::remote_copy;
use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

const DESTINATION: &[OptionSpec] = &[
    attached(&["--update"]).means(Update),
    flag(&["-f", "--force", "-i", "--interactive"], Force),
    text(&["-t", "--target-directory"]).means(TargetFolder),
    flag(&["-T", "--no-target-directory"], NoTargetFolder),
    text(&["-S", "--suffix"]).gnu(),
];

const fn copier(names: &'static [&'static str], handler: Handler) -> Spec {
    special(names, handler)
        .shortened()
        .shared(&[DESTINATION])
        .refuses(&[".env out.txt", "README.md spec.md", "--target=src config/prod.yml"])
        .passes(&["README.md out.txt", "-t src README.md"])
}

pub const SPECS: &[Spec] = &[
    copier(&["cp", "gcp"], Handler::Copy).options(&[
        flag(&["-r", "-R", "--recursive", "-a", "--archive"], Recursive),
        flag(&["-n", "--no-clobber"], NoClobber),
        flag(&["--parents"], KeepParents),
        flag(&["-l", "--link"], Link),
        flag(&["-s", "--symbolic-link"], Link),
        text(&["--no-preserve", "--sparse"]),
    ]),
    copier(&["install"], Handler::Copy).options(&[
        flag(&["-d", "--directory"], MakesFolder),
        text(&["-m", "--mode", "-o", "--owner", "-g", "--group", "--strip-program"]),
        plain(&["--strip"]),
    ]),
    special(&["ditto"], Handler::RemoteCopy).refuses(&["config out"]).passes(&["src out"]),
    copier(&["mv", "gmv"], Handler::Move).options(&[flag(&["-n", "--no-clobber"], NoClobber)]),
    copier(&["ln", "link"], Handler::Link)
        .options(&[flag(&["-s", "--symbolic"], Symbolic), flag(&["-r", "--relative"], Relative)]),
    special(&["rename"], Handler::RenameByPattern)
        .refuses(&["s/env/txt/ .env"])
        .passes(&["s/md/txt/ README.md"]),
    special(&["rsync"], Handler::Rsync)
        .options(&[
            flag(&["-n", "--dry-run", "--list-only"], DryRun),
            flag(&["-R", "--relative"], KeepParents),
            flag(&["--remove-source-files"], RemovesSources),
            flag(
                &[
                    "--del",
                    "--delete",
                    "--delete-before",
                    "--delete-during",
                    "--delete-delay",
                    "--delete-after",
                    "--delete-excluded",
                    "--delete-missing-args",
                ],
                RemovesExtra,
            ),
            text(&["--exclude"]).means(Exclude),
            value(&["--exclude-from"], Read).means(ExcludeFrom),
            text(&["--include", "--include-from", "-f", "--filter"]).means(OtherFilter),
            value(&["--files-from"], Read).means(FileList),
            value(&["--log-file"], Write),
            text(&[
                "-e",
                "--rsh",
                "--rsync-path",
                "--password-file",
                "--port",
                "--timeout",
                "--bwlimit",
                "-M",
            ]),
            text(&[
                "--chmod",
                "--chown",
                "--max-size",
                "--min-size",
                "--suffix",
                "--out-format",
                "--info",
            ]),
            text(&["--backup-dir", "--link-dest", "--compare-dest", "-T", "--temp-dir", "-B"]),
        ])
        .refuses(&[
            "-a config/ out",
            "-a --delete src/ docs/",
            "echo prod.yml | $0 --files-from=- config out",
        ])
        .passes(&[
            "-a --exclude prod.yml config/ out",
            "-an . out",
            "-a --exclude-from=.gitignore certs out",
        ]),
    remote_copy(&["scp"])
        .options(&[text(&["-i", "-P", "-o", "-F", "-J", "-c", "-l", "-S", "-D", "-X"])])
        .passes(&["-i certs/a.key README.md host:app"]),
];
