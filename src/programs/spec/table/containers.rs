//! Containers and clusters.

use super::shared::{USUAL, remote_command, remote_copy};
use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

const RUNNING: &[OptionSpec] = &[
    value(&["--env-file"], EnvFile),
    value(&["-v", "--volume", "--mount"], Named).means(Mount),
    text(&[
        "-e",
        "--env",
        "-w",
        "--workdir",
        "-u",
        "--user",
        "--name",
        "-l",
        "--label",
        "--entrypoint",
        "--index",
    ]),
    text(&[
        "-p",
        "--publish",
        "--network",
        "--net",
        "--add-host",
        "-h",
        "--hostname",
        "--platform",
        "--pull",
    ]),
    text(&[
        "-m",
        "--memory",
        "--cpus",
        "--gpus",
        "--restart",
        "--cap-add",
        "--tmpfs",
        "--shm-size",
        "--secret",
    ]),
];

const fn container_command(names: &'static [&'static str]) -> Spec {
    remote_command(names)
        .shared(&[RUNNING])
        .refuses(&[
            "--env-file .env web env",
            "-v $PWD/.env:/e web cat /e",
            "-v .:/a web cat /a/.env",
            "web printenv API_TOKEN",
        ])
        .passes(&["--rm --env-file .env -v $PWD:/app web"])
}

const fn compose(names: &'static [&'static str]) -> Spec {
    tool(names)
        .options(
            const {
                &[
                    value(&["--env-file"], EnvFile),
                    value(&["-f", "--file"], Read),
                    value(&["--project-directory"], Folder),
                    text(&["-p", "--project-name", "--profile", "--format"]),
                ]
            },
        )
        .subcommands(COMPOSE_COMMANDS)
        .passes(&["--env-file .env up -d", "logs -f secrets"])
}

const COMPOSE_COMMANDS: &[Spec] = &[
    special(&["config", "convert"], Handler::ComposeConfig)
        .options(&[flag(
            &[
                "-q",
                "--quiet",
                "--services",
                "--volumes",
                "--profiles",
                "--images",
                "--networks",
                "--hash",
            ],
            NamesOnly,
        )])
        .refuses(&["", "--env-file .env"])
        .passes(&["--services"])
        .masks(&["--env-file config/dev.yml"]),
    container_command(&["run", "exec"]),
    remote_copy(&["cp"]),
    harmless(&["logs", "rm"]).options(&[plain(&["-f"])]),
];

const DOCKER_COMMANDS: &[Spec] = &[
    container_command(&[
        "run",
        "create",
        "exec",
        "container run",
        "container create",
        "container exec",
    ]),
    program(&["build", "buildx", "image build"], &[Word])
        .options(&[
            value(&["-f", "--file"], Named),
            text(&[
                "-t",
                "--tag",
                "--secret",
                "--build-arg",
                "--ssh",
                "--label",
                "--platform",
                "--target",
            ]),
        ])
        .refuses(&["-f .env ."])
        .passes(&["-t secrets --secret id=a,src=.env ."]),
    remote_copy(&["cp", "container cp"]),
    compose(&["compose"]),
    secret_store(&["login", "secret create"]),
    settings(&[
        "inspect",
        "container inspect",
        "image inspect",
        "service inspect",
        "config inspect",
        "history",
        "image history",
        "stack config",
    ])
    .options(&[text(&["-f", "--format"])]),
    on_request(&["secret inspect"])
        .options(&[flag(&["--showsecret"], Reveals)])
        .refuses(&["--showsecret db"]),
    credential(&["swarm join-token", "swarm unlock-key"]),
];

const KUBECTL_COMMANDS: &[Spec] = &[
    program(&["get"], &[Word])
        .then(Handler::KubectlGet)
        .options(&[
            text(&["-o", "--output", "--template"]).means(OutputFormat),
            text(&["--raw"]).means(Url),
            text(&["-l", "--selector", "--field-selector", "--sort-by"]),
        ])
        .refuses(&[
            "secret db -o yaml",
            "secret/db -o jsonpath='{.data.password}'",
            "$0 -ojson cm,secrets | jq .items",
        ])
        .passes(&["secrets", "secret db -o name", "$0 secret db -o yaml | kubectl apply -n b -f -"])
        .masks(&["configmap app -o yaml", "pod web -o json"]),
    status(&["describe"]),
    settings(&["set env"]),
    status(&["create secret", "create configmap"])
        .options(&[value(&["--from-env-file"], EnvFile)])
        .masks(&["generic app --from-env-file=.env"]),
    on_request(&["extract"])
        .options(&[text(&["--to"]).means(Reveals)])
        .refuses(&["secret/db --to=-"]),
    remote_command(&["exec", "rsh", "debug", "run"]).options(&[text(&[
        "-c",
        "--container",
        "--image",
        "--env",
        "--restart",
        "--target",
    ])]),
    remote_copy(&["cp"]).shared(&[&[text(&["-c", "--container"])]]),
    on_request(&["config view"])
        .options(&[flag(&["--raw", "--flatten"], Reveals)])
        .refuses(&["--raw --minify"]),
    on_request(&["whoami"]).options(&[flag(&["-t", "--show-token"], Reveals)]).refuses(&["-t"]),
    credential(&["create token", "view-secret", "oidc-login get-token", "sa get-token"]),
];

pub const SPECS: &[Spec] = &[
    tool(&["docker", "podman", "nerdctl"])
        .shared(&[USUAL])
        .keeps_its_options()
        .subcommands(DOCKER_COMMANDS)
        .options(&[text(&["-H", "--host", "--context", "--config", "--log-level"])]),
    compose(&["docker-compose", "podman-compose"]),
    tool(&[
        "docker-credential-desktop",
        "docker-credential-osxkeychain",
        "docker-credential-secretservice",
        "docker-credential-pass",
        "docker-credential-acr-env",
        "docker-credential-wincred",
        "docker-credential-gcloud",
        "docker-credential-gcr",
        "docker-credential-ecr-login",
    ])
    .subcommands(&[credential(&["get"])]),
    tool(&["crane"]).subcommands(&[credential(&["auth get", "auth token"]), settings(&["config"])]),
    tool(&["kubectl", "oc"])
        .shared(&[USUAL])
        .subcommands(KUBECTL_COMMANDS)
        .options(&[text(&[
            "-n",
            "--namespace",
            "--context",
            "--cluster",
            "--user",
            "--kubeconfig",
            "--as",
            "-s",
            "--server",
            "--request-timeout",
        ])])
        .refuses(&[
            "create secret generic a --from-file=key=certs/a.key",
            "-n prod get secret db -o yaml",
        ]),
    tool(&["k3s", "k0s", "microk8s", "minikube"]).subcommands(&[
        tool(&["kubectl"]).options(&[text(&["-n", "--namespace"])]).subcommands(KUBECTL_COMMANDS),
        credential(&["token create", "kubeconfig admin"]),
    ]),
    on_request(&["kubeseal"])
        .options(&[flag(&["--recovery-unseal"], Reveals)])
        .refuses(&["--recovery-unseal"]),
    tool(&["helm"])
        .shared(&[USUAL])
        .options(&[text(&["-n", "--namespace", "--kube-context", "--kubeconfig", "--key-file"])])
        .subcommands(&[
            settings(&["get values", "get manifest", "get all"]),
            status(&["get hooks", "template"]),
            credential(&["secrets decrypt", "secrets view"]),
        ]),
    tool(&["kubeadm"]).subcommands(&[credential(&[
        "token create",
        "token list",
        "kubeconfig user",
    ])]),
    tool(&["kind"]).subcommands(&[credential(&["get kubeconfig"])]),
    tool(&["k3d"]).subcommands(&[credential(&["kubeconfig get"])]),
    tool(&["kubelogin"]).subcommands(&[credential(&["get-token"])]),
    tool(&["argocd"])
        .subcommands(&[credential(&["admin initial-password", "account generate-token"])]),
    tool(&["aws-iam-authenticator"]).subcommands(&[credential(&["token"])]),
    credential(&["gke-gcloud-auth-plugin"]),
];
