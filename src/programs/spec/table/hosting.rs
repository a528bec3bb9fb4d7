//! The tools of code hosts, application platforms and hosted services.

use super::shared::{USUAL, env_download, injector, remote_command};

use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

const fn service(names: &'static [&'static str]) -> Spec {
    tool(names).shared(&[USUAL])
}

const FORGE_OPTIONS: &[OptionSpec] = &[
    value(&["-F", "--body-file", "--notes-file", "--field", "--input", "--env-file"], Named),
    text(&[
        "-t",
        "-b",
        "-m",
        "-q",
        "--jq",
        "-n",
        "--notes",
        "-S",
        "--search",
        "-l",
        "--label",
        "-f",
        "--raw-field",
        "-d",
        "-R",
        "--repo",
    ]),
];

const AUTH_STATUS: Spec = on_request(&["auth status"])
    .options(&[flag(&["-t", "--show-token"], Reveals)])
    .refuses(&["-t", "--show-token"]);

pub const SPECS: &[Spec] = &[
    service(&["gh"])
        .options(FORGE_OPTIONS)
        .subcommands(&[
            credential(&["auth token", "auth git-credential get"]),
            AUTH_STATUS,
            lookup(&["config get", "variable get"]),
            settings(&["variable list"]),
            secret_store(&["secret set", "auth login"]),
        ])
        .refuses(&["gist create .env", "issue create --body-file .env"])
        .passes(&["issue create -t .env -b .env", "secret list"]),
    service(&["glab"]).options(FORGE_OPTIONS).subcommands(&[
        credential(&["auth git-credential get", "token create", "token rotate"]),
        AUTH_STATUS,
        lookup(&["config get", "variable get"]),
        settings(&["variable export", "variable list"]),
        secret_store(&["variable set", "variable update", "auth login"]),
    ]),
    service(&["heroku"]).options(&[text(&["-a", "--app", "-r", "--remote", "-m"])]).subcommands(&[
        settings(&["config", "releases:info", "ci:config"]),
        lookup(&["config:get", "ci:config:get"]),
        credential(&[
            "auth:token",
            "authorizations:create",
            "authorizations:info",
            "pg:credentials:url",
            "redis:credentials",
        ]),
        remote_command(&["run"])
            .in_order()
            .refuses(&["printenv DB_PASSWORD"])
            .passes(&["rake db:migrate"])
            .masks(&["env"]),
        env_download(&["config:pull"], ".env"),
    ]),
    service(&["vercel", "vc"])
        .options(&[
            value(&["--cwd"], Folder),
            text(&["-m", "-e", "--environment", "--git-branch", "-S", "--scope", "-t", "--token"]),
        ])
        .subcommands(&[
            env_download(&["env pull"], ".env.local"),
            secret_store(&["env add", "env update"]),
        ]),
    service(&["netlify", "ntl"])
        .options(&[text(&["-c", "--context", "-s", "--scope"])])
        .subcommands(&[lookup(&["env:get"]), settings(&["env:list"])]),
    service(&["eas"]).subcommands(&[
        env_download(&["env:pull"], ".env.local")
            .operands(&[Text])
            .options(&[value(&["--path"], Write).means(Output), text(&["--environment"])])
            .refuses(&["", "preview", "--path .env"])
            .passes(&["--path fresh.txt"]),
        settings(&["env:list", "env:get"]),
    ]),
    service(&["dotenv-vault"]).subcommands(&[
        env_download(&["pull"], ".env")
            .operands(&[Text, Write])
            .refuses(&["", "staging .env"])
            .passes(&["staging fresh.txt"]),
        credential(&["keys", "decrypt"]),
    ]),
    service(&["shopify"]).subcommands(&[
        env_download(&["app env pull", "hydrogen env pull"], ".env")
            .operands(&[Text])
            .options(&[value(&["--env-file"], Write).means(Output)])
            .refuses(&[""])
            .passes(&["--env-file fresh.txt"]),
        settings(&["app env show"]),
    ]),
    service(&["fly", "flyctl"]).options(&[text(&["-a", "--app", "-c", "--config"])]).subcommands(
        &[
            credential(&["auth token", "tokens create", "redis status"]),
            settings(&["config env", "config show"]),
            secret_store(&["secrets import", "secrets set"]),
            remote_command(&["ssh console"])
                .options(&[text(&["-C", "--command"]).means(CommandWords)])
                .refuses(&["-C 'printenv DB_PASSWORD'"])
                .passes(&["-C ls"])
                .masks(&["-C env"]),
        ],
    ),
    service(&["railway"])
        .options(&[text(&["-s", "--service", "-e", "--environment"])])
        .subcommands(&[settings(&["variables", "variable", "vars"]), injector(&["run"])]),
    service(&["wrangler"]).subcommands(&[
        credential(&["auth token"]),
        secret_store(&["secret put", "pages secret put"]),
        secret_store(&["secret bulk", "pages secret bulk"]).operands(&[EnvFile]).passes(&[".env"]),
    ]),
    service(&["firebase"]).options(&[text(&["-P", "--project"])]).subcommands(&[
        credential(&["functions:secrets:access", "apphosting:secrets:access", "login:ci"]),
        settings(&["functions:config:get", "login:list"]),
        secret_store(&["functions:secrets:set", "apphosting:secrets:set"]),
    ]),
    service(&["supabase"])
        .subcommands(&[credential(&["projects api-keys"]), settings(&["status"])]),
    service(&["convex"]).subcommands(&[lookup(&["env get"]), settings(&["env list"])]),
    service(&["neon", "neonctl"]).subcommands(&[settings(&["connection-string", "cs"])]),
    service(&["turso"]).subcommands(&[credential(&[
        "auth token",
        "db tokens create",
        "auth api-tokens mint",
    ])]),
    service(&["pscale"]).subcommands(&[credential(&["password create", "service-token create"])]),
    service(&["stripe"]).subcommands(&[
        settings(&["config"]),
        on_request(&["listen"])
            .options(&[flag(&["--print-secret"], Reveals)])
            .refuses(&["--print-secret"]),
    ]),
    service(&["cf"]).subcommands(&[
        credential(&["oauth-token", "ssh-code"]),
        settings(&["env", "service-key"]),
    ]),
    service(&["eb"]).subcommands(&[settings(&["printenv"])]),
    service(&["dokku"]).subcommands(&[
        lookup(&["config:get"]),
        settings(&["config", "config:show", "config:export"]),
    ]),
    service(&["sf", "sfdx"]).subcommands(&[settings(&["org display", "force:org:display"])]),
    service(&["hf", "huggingface-cli"]).subcommands(&[credential(&["auth token"])]),
    service(&["cloudflared"]).subcommands(&[credential(&["tunnel token", "access token"])]),
];
