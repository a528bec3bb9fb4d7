//! Programs that print text of their own, or only look at names.

use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

pub const SPECS: &[Spec] = &[
    text_only(&["echo", "print"])
        .style(OptionStyle::Own)
        .prints(Prints::Arguments)
        .only_looks()
        .then(Handler::Echo)
        .refuses(&["cat $($0 .env)", "$0 $(gh auth token)"]),
    text_only(&["printf"])
        .style(OptionStyle::Own)
        .prints(Prints::Arguments)
        .only_looks()
        .then(Handler::Printf)
        .refuses(&["cat $($0 '%s' .env)", "$0 '%.8s' \"$(gh auth token)\""]),
    text_only(&[
        ":", "true", "false", "test", "[", "sleep", "wait", "kill", "umask", "ulimit", "hash",
        "sync", "clear", "disown",
    ])
    .prints(Prints::Nothing)
    .only_looks(),
    text_only(&[
        "stat",
        "df",
        "which",
        "whereis",
        "whoami",
        "id",
        "uname",
        "hostname",
        "pgrep",
        "pkill",
        "killall",
        "lsof",
        "fuser",
        "seq",
        "man",
        "help",
        "getfacl",
        "lsattr",
        "namei",
        "mountpoint",
        "nproc",
        "tput",
        "jobs",
    ])
    .only_looks(),
    text_only(&["ps"]).prints(Prints::Status).only_looks().passes(&[]).masks(&["aux"]),
    text_only(&["expr", "yes"]).prints(Prints::Arguments).only_looks(),
    text_only(&["history", "fc"])
        .prints(Prints::Status)
        .only_looks()
        .passes(&[])
        .masks(&["", "-l"]),
    text_only(&["logger"]).options(&[value(&["-f", "--file"], Read)]).refuses(&["-s -f .env"]),
    text_only(&["du"])
        .shortened()
        .only_looks()
        .options(&[value(&["--files0-from"], Read)])
        .refuses(&["--files0-from=.env"]),
    text_only(&["date"])
        .shortened()
        .only_looks()
        .options(&[
            value(&["-f", "--file"], Read).gnu(),
            text(&["-d", "--date", "-r", "--reference", "-s", "--set", "--rfc-3339"]),
            attached(&["-I"]),
        ])
        .refuses(&["-f .env", "--fi=.env"])
        .passes(&["-r .env"]),
    text_only(&["file"])
        .shortened()
        .only_looks()
        .options(&[
            value(&["-f", "--files-from", "-m", "--magic-file"], Read),
            text(&["-e", "--exclude", "--exclude-quiet", "-F", "--separator", "-P", "--parameter"]),
        ])
        .refuses(&["-f .env"]),
    text_only(&["pwd"]).only_looks().then(Handler::Pwd).refuses(&["cat $($0)/.env"]),
    text_only(&["basename"])
        .shortened()
        .in_order()
        .prints(Prints::Arguments)
        .only_looks()
        .then(Handler::Basename)
        .options(&[
            text(&["-s", "--suffix"]).means(Suffix),
            flag(&["-a", "--multiple"], AllOperands),
        ])
        .refuses(&[
            "cat $($0 /a/.env)",
            "cat $($0 /a/.env.x .x)",
            "cat $($0 -s .x /a/b /a/.env.x)",
        ]),
    text_only(&["dirname"])
        .prints(Prints::Arguments)
        .only_looks()
        .then(Handler::Dirname)
        .refuses(&["cat $($0 certs/b)/a.key"]),
    text_only(&["realpath", "readlink"])
        .shortened()
        .only_looks()
        .then(Handler::Realpath)
        .options(&[text(&["--relative-to", "--relative-base"])])
        .refuses(&["cat $($0 .env)"]),
    text_only(&["mktemp"])
        .shortened()
        .then(Handler::Mktemp)
        .options(&[
            text(&["-p"]).means(TargetFolder),
            attached(&["--tmpdir"]).means(TargetFolder),
            flag(&["-t"], TargetFolder).gnu(),
            text(&["-t"]).means(TargetFolder).bsd(),
            text(&["--suffix"]),
            flag(&["-d", "--directory"], MakesFolder),
        ])
        .refuses(&["f=$($0); echo .env > $f; cat $(cat $f)"])
        .passes(&["d=$($0 -d); cp README.md $d; rm -r $d"]),
    text_only(&["printenv"])
        .only_looks()
        .then(Handler::PrintEnvironment)
        .refuses(&["dotenv -- $0", "TOKEN=$(gh auth token) $0 TOKEN"])
        .passes(&[])
        .masks(&["", "HOME"]),
    text_only(&["envsubst"])
        .prints(Prints::ChangedInput)
        .only_looks()
        .then(Handler::PrintEnvironment)
        .refuses(&["dotenv -- $0 < README.md"]),
];
