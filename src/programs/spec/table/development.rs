//! Build tools, test runners, servers and web frameworks.

use super::shared::USUAL;

use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

const RAILS_COMMANDS: &[Spec] = &[
    credential(&[
        "credentials:show",
        "credentials:diff",
        "encrypted:show",
        "secrets:show",
        "credentials:fetch",
    ]),
    // With `EDITOR=cat`, or an editor with no terminal, the plain text is printed.
    credential(&["credentials:edit", "encrypted:edit", "secrets:edit"]),
];

const DJANGO_COMMANDS: &[Spec] = &[settings(&["diffsettings", "print_settings"])];

pub const SPECS: &[Spec] = &[
    tool(&["go", "mvn", "gradle", "gradlew"]).shared(&[USUAL]).subcommands(&[status(&[
        "env",
        "properties",
        "help:effective-settings",
        "help:system",
    ])]),
    tool(&["dotnet"])
        .shared(&[USUAL])
        .options(&[text(&["-p", "--project", "--id"])])
        .subcommands(&[credential(&["user-secrets list"])]),
    tool(&["systemctl"]).subcommands(&[status(&["show", "cat", "show-environment"])]),
    status(&["crontab"]),
    tool(&["foreman", "honcho", "nf", "overmind", "hivemind"])
        .options(&[value(&["-e", "--env"], EnvFile)])
        .passes(&["start -e .env"]),
    tool(&["launchctl"]).subcommands(&[lookup(&["getenv"]), status(&["print", "export"])]),
    tool(&["pm2"]).subcommands(&[settings(&["env", "jlist", "prettylist"])]),
    tool(&["tmux"]).subcommands(&[settings(&["show-environment", "showenv"])]),
    tool(&["atuin"]).subcommands(&[status(&["history", "search"]), credential(&["key"])]),
    tool(&["pytest", "jest", "vitest", "mocha"])
        .shared(&[USUAL])
        .options(&[text(&["-k", "-m", "-t", "-g", "--testNamePattern", "--deselect"])])
        .passes(&["secrets", "-k .env", "--env-file .env"]),
    tool(&["uvicorn", "gunicorn", "hypercorn", "daphne", "flask", "http-server", "serve", "vite"])
        .options(&[
            value(&["-e", "--env-file"], EnvFile),
            text(&[
                "--ssl-keyfile",
                "--ssl-certfile",
                "--keyfile",
                "--certfile",
                "--key",
                "--cert",
                "--ssl-key",
                "--ssl-cert",
                "-K",
                "-C",
            ]),
        ])
        .passes(&["app:app --ssl-keyfile certs/a.key", "--env-file .env run"]),
    tool(&["rails", "rake"])
        .shared(&[USUAL])
        .options(&[text(&["-e", "--environment", "-m"])])
        .subcommands(RAILS_COMMANDS),
    tool(&["django-admin", "manage.py"]).shared(&[USUAL]).subcommands(DJANGO_COMMANDS),
    tool(&["artisan"]).shared(&[USUAL]).subcommands(&[
        lookup(&["config:show"]),
        on_request(&["key:generate"]).options(&[flag(&["--show"], Reveals)]).refuses(&["--show"]),
    ]),
    tool(&["console", "symfony"]).shared(&[USUAL]).subcommands(&[
        on_request(&["secrets:list", "console secrets:list"])
            .options(&[flag(&["-r", "--reveal"], Reveals)])
            .refuses(&["--reveal"]),
        credential(&["secrets:reveal", "console secrets:reveal"]),
        settings(&["debug:dotenv", "debug:container", "debug:config", "var:export"]),
    ]),
    tool(&["wp"])
        .shared(&[USUAL])
        .subcommands(&[lookup(&["config get"]), status(&["config list"])]),
    tool(&["kamal"]).shared(&[USUAL]).subcommands(&[
        status(&["config"]),
        credential(&["secrets print", "secrets fetch", "secrets extract"]),
    ]),
];
