//! Package managers, and the commands that run a program in a project's environment.

use super::shared::USUAL;
use crate::programs::spec::handler::Handler;

use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

const PROJECT_FOLDER: &[OptionSpec] =
    &[value(&["--prefix", "--dir", "--cwd", "--directory"], Folder)];

const UNINSTALL: &[Spec] = &[program(
    &["uninstall", "remove", "rm", "un", "unlink", "global remove", "tool uninstall"],
    &[Word],
)
.then(Handler::Uninstall)
.refuses(&["readignore", "-g acme/tap/readignore"])
.passes(&["left-pad"])];

const fn manager(names: &'static [&'static str]) -> Spec {
    tool(names)
        .shared(&[PROJECT_FOLDER, USUAL])
        .more_subcommands(&[UNINSTALL])
        .passes(&["install secrets"])
}

const fn node_runner(names: &'static [&'static str]) -> Spec {
    wrapper(names).options(const { &[text(&["-p", "--package"]), value(&["-c", "--call"], Shell)] })
}

const fn python_runner(names: &'static [&'static str]) -> Spec {
    wrapper(names).options(
        const {
            &[
                value(&["--env-file"], EnvFile),
                value(&["--directory"], Folder),
                text(&[
                    "--with",
                    "--with-editable",
                    "--with-requirements",
                    "--from",
                    "--spec",
                    "--index",
                ]),
                text(&[
                    "-p",
                    "--python",
                    "--project",
                    "--package",
                    "--extra",
                    "--group",
                    "--only-group",
                ]),
            ]
        },
    )
}

const NODE_OPTIONS: &[OptionSpec] =
    &[value(&["-C"], Folder), text(&["--filter", "-F", "--workspace", "--registry"])];

/// What npm, pnpm and Yarn print of their configuration, which holds registries' tokens.
const NODE_COMMANDS: &[Spec] = &[
    node_runner(&["exec", "x", "dlx"]),
    lookup(&["config get", "get"]),
    status(&["config list", "config ls"]),
    credential(&["token create"]),
];

pub const SPECS: &[Spec] = &[
    manager(&["npm"])
        .shared(&[NODE_OPTIONS, PROJECT_FOLDER, USUAL])
        .options(&[text(&["-w"])])
        .subcommands(NODE_COMMANDS),
    manager(&["pnpm", "yarn"]).options(NODE_OPTIONS).subcommands(NODE_COMMANDS),
    node_runner(&["npx", "bunx", "pnpx"]),
    python_runner(&["uvx"]),
    manager(&["uv", "pipx"])
        .subcommands(&[python_runner(&["run", "tool run"]), credential(&["auth token"])]),
    manager(&["poetry"])
        .options(&[value(&["-C"], Folder)])
        .subcommands(&[wrapper(&["run"]), status(&["config"])]),
    manager(&["pipenv", "pdm", "hatch", "rye"]).subcommands(&[python_runner(&["run"])]),
    manager(&["pixi"]).subcommands(&[wrapper(&["run"]).options(&[text(&[
        "-e",
        "--environment",
        "--manifest-path",
    ])])]),
    manager(&["conda", "mamba", "micromamba"])
        .options(&[text(&["-n", "--name", "-p", "--prefix"])])
        .subcommands(&[wrapper(&["run"]), settings(&["env config vars list"])]),
    manager(&["pip"])
        .subcommands(&[status(&["config list", "config debug"]), lookup(&["config get"])]),
    manager(&["bundle", "composer"]).subcommands(&[wrapper(&["exec"]), status(&["config"])]),
    manager(&["asdf"]).subcommands(&[wrapper(&["exec"])]),
    manager(&["mise"]).options(&[value(&["-C", "--cd"], Folder)]).subcommands(&[
        special(&["exec", "x"], Handler::AfterSeparator)
            .options(&[value(&["-c", "--command"], Shell)])
            .refuses(&["node@20 -- cat .env"])
            .passes(&["node@20 -- ls .env"]),
        status(&["env", "set"]),
    ]),
    manager(&["cargo"]).options(&[value(&["-C"], Folder)]),
    manager(&["brew", "apt", "apt-get"]),
];
