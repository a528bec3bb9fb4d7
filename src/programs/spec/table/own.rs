//! readignore's own commands.

use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

const fn agent_may_run(names: &'static [&'static str]) -> Spec {
    text_only(names).then(Handler::OwnTool)
}

pub const SPECS: &[Spec] = &[
    // A command that is not listed, such as `allow` or `uninstall`, is the user's alone.
    special(&["readignore"], Handler::OwnSetup)
        .options(&[
            value(&["-C"], Folder),
            flag(&["-h", "--help", "-V", "--version"], Help),
            flag(&["--dry-run"], DryRun),
            text(&["--policy-ref"]),
        ])
        .subcommands(&[
            agent_may_run(&[
                "adapters",
                "check",
                "completion",
                "doctor",
                "explain",
                "generate",
                "help",
                "hook",
                "hook-check",
                "index",
                "log",
                "ls",
                "man",
                "match",
                "peek",
            ]),
            // They keep secrets safe by themselves, but must not reach an agent's hook settings.
            agent_may_run(&["unset"])
                .operands(&[Disturb, Text])
                .refuses(&["~/.config/readignore/config.toml policy_ref"])
                .passes(&[".env PORT"]),
            agent_may_run(&["set"])
                .operands(&[Disturb, Text])
                .options(&[flag(&["--prompt"], UserOnly)])
                .refuses(&[".env KEY --prompt", "~/.config/readignore/config.toml log false"])
                .passes(&[".env PORT 4000", ".env KEY --generate"]),
            agent_may_run(&["scan"])
                .options(&[flag(&["--scrub"], UserOnly)])
                .refuses(&["--scrub --yes"])
                .passes(&["", "--json"]),
            wrapper(&["exec"])
                .then(Handler::OwnExec)
                .options(&[value(&["--env-file"], EnvFile), text(&["--stdin"]).means(Key)])
                .refuses(&[
                    "-- printenv",
                    "cat .env",
                    "--stdin KEY -- rev",
                    "--stdin KEY -- sh -c 'cut -c1-9'",
                ])
                .passes(&[
                    "--env-file .env -- npm test",
                    "--stdin KEY -- vercel env add KEY production",
                ]),
            wrapper(&["run"]).options(&[text(&["--allow-read"])]),
            wrapper(&["wrap"]).then(Handler::OwnWrap),
        ])
        .refuses(&["uninstall", "allow", "setup --yes", "-C src install"])
        .passes(&["", "--version", "uninstall --dry-run", "allow --help"]),
];
