//! What programs of several families have in common.

use crate::programs::spec::handler::{GitCommand, Handler};
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::option::{OptionSpec, text, value};
use crate::programs::spec::program::{Spec, program, special, wrapper};
use crate::programs::spec::role::Role::*;

/// Options that mean the same in nearly every program that has them.
pub const USUAL: &[OptionSpec] = &[
    value(&["--env-file", "--envfile", "--dotenv"], EnvFile),
    text(&["--message", "--title", "--body", "--description", "--comment", "--text", "--subject"]),
    text(&["--grep", "--exclude", "--exclude-dir", "--skip", "--omit"]),
    text(&["--ignore", "--ignore-pattern", "--ignore-glob"]),
];

/// A program that the tables lack, or a script.
pub static UNLISTED: Spec = program(&["some-tool"], &[Named, Word])
    .options(USUAL)
    .refuses(&[".env", "secrets", "-c.env", "--config=.env", "run key=@certs/a.key"])
    .passes(&["build secrets", "--env-file .env", "--message .env", "--field item.key ."]);

/// A command that writes a dotenv file, by default `file`.
pub const fn env_download(names: &'static [&'static str], file: &'static str) -> Spec {
    program(names, &[Write]).by_default(file, Write).refuses(&["", ".env"]).passes(&["fresh.txt"])
}

/// A command that copies files to or from another machine.
pub const fn remote_copy(names: &'static [&'static str]) -> Spec {
    special(names, Handler::RemoteCopy)
        .options(
            const {
                &[
                    text(&["--exclude"]).means(Meaning::Exclude),
                    text(&["--include", "--filter"]).means(Meaning::OtherFilter),
                    text(&["--acl"]),
                ]
            },
        )
        .refuses(&["config box:app", "box:app/spec.md ."])
        .passes(&["src box:app", "box:app/.env out.txt"])
}

/// A command that runs another in a container or on another machine, named by the first operand.
pub const fn remote_command(names: &'static [&'static str]) -> Spec {
    program(names, &[Word])
        .after_operands(1)
        .then(Handler::RemoteCommand)
        .refuses(&[
            "web printenv DB_PASSWORD",
            "web cat /run/secrets/db",
            "web sh -c 'echo $API_TOKEN'",
        ])
        .passes(&["web ls -l", "web env CI=1 npm test"])
        .masks(&["web env", "web printenv PORT", "web sh -c 'env | sort'", "web cat /app/.env"])
}

/// One of git's subcommands.
pub const fn git(names: &'static [&'static str], command: GitCommand) -> Spec {
    Spec { unlisted_values: Text, ..special(names, Handler::Git(command)).shortened() }
}

/// A command that runs another with secrets in its environment, which the mask does not know.
pub const fn injector(names: &'static [&'static str]) -> Spec {
    wrapper(names)
        .then(Handler::Injector)
        .refuses(&["-- cat .env", "-- printenv DB_PASSWORD", "-- sh -c 'echo $API_TOKEN'"])
        .passes(&["-- npm test"])
        .masks(&["-- env"])
}
