//! Keyrings, password managers, secret stores and tools that decrypt.

use super::shared::{USUAL, injector};
use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

const CLIPBOARD: &[OptionSpec] = &[flag(&["-c", "--clip", "--clipboard"], Withholds)];
const OUTPUT_FILE: &[OptionSpec] = &[value(&["-o", "--output", "--out-file"], Write).means(Output)];

/// `pass NAME` shows an entry, and `pass` alone lists them.
const fn entry(names: &'static [&'static str]) -> Spec {
    credential(names)
        .operands(&[Text])
        .prints(Prints::Credential(When::Named))
        .shared(&[CLIPBOARD])
        .passes(&["", "-c db", "TOKEN=$($0 db) deploy"])
}

/// A program that prints plain text when it is asked to decrypt.
const fn decrypter(names: &'static [&'static str]) -> Spec {
    on_request(names)
        .operands(&[Named])
        .shared(&[OUTPUT_FILE, DECRYPT])
        .refuses(&["-d vars.enc", "$0 --decrypt vars.enc | grep KEY"])
        .passes(&[
            "-e README.md",
            "-d --output out.txt vars.enc",
            "$0 -d vars.enc | kubectl apply -f -",
        ])
}

const DECRYPT: &[OptionSpec] = &[flag(&["-d", "--decrypt"], Reveals)];

const ONE_PASSWORD_COMMANDS: &[Spec] = &[
    credential(&["read", "inject", "document get"])
        .shared(&[OUTPUT_FILE])
        .options(&[value(&["-i", "--in-file"], Read)]),
    credential(&[
        "item get",
        "get item",
        "signin",
        "service-account create",
        "connect token create",
    ]),
    injector(&["run"]).options(&[value(&["--env-file"], EnvFile)]),
];

const VAULT_COMMANDS: &[Spec] = &[
    credential(&[
        "read",
        "kv get",
        "unwrap",
        "print token",
        "token create",
        "token lookup",
        "operator init",
    ]),
    credential(&["login"]).options(&[flag(&["-no-print"], Withholds)]).style(OptionStyle::Words),
];

pub const SPECS: &[Spec] = &[
    tool(&["security"]).subcommands(&[
        on_request(&["find-generic-password", "find-internet-password"])
            .options(&[
                flag(&["-w", "-g"], Reveals),
                text(&[
                    "-a", "-s", "-l", "-c", "-C", "-D", "-G", "-j", "-r", "-P", "-p", "-d", "-t",
                ]),
            ])
            .refuses(&["-a dev -s mail -w", "-ws mail", "-ga dev"])
            .passes(&["-s mail", "TOKEN=$($0 -ws mail) deploy"]),
        on_request(&["dump-keychain"]).options(&[flag(&["-d"], Reveals)]).refuses(&["-d"]),
        credential(&["export"]).shared(&[OUTPUT_FILE]),
    ]),
    tool(&["secret-tool"]).subcommands(&[credential(&["lookup", "search"])]),
    tool(&["keyring"])
        .options(&[text(&["-b", "--keyring-backend", "--mode"])])
        .subcommands(&[credential(&["get"])]),
    tool(&["keyctl"]).subcommands(&[credential(&["print", "pipe", "read"])]),
    on_request(&["kwallet-query"])
        .options(&[text(&["-r", "--read-password"]).means(Reveals)])
        .refuses(&["-r db kdewallet"]),
    tool(&["systemd-creds"]).subcommands(&[credential(&["cat", "decrypt"])]),
    on_request(&["nmcli"])
        .options(&[flag(&["-s", "--show-secrets"], Reveals)])
        .refuses(&["-s connection show home"])
        .subcommands(&[credential(&["device wifi show-password", "dev wifi show-password"])]),
    tool(&["wg"]).subcommands(&[credential(&["showconf"])]),
    entry(&["pass", "gopass", "passage"]).subcommands(&[
        entry(&["show", "otp", "grep", "cat", "generate"]),
        harmless(&[
            "ls", "list", "find", "search", "init", "insert", "edit", "rm", "remove", "delete",
            "mv", "rename", "cp", "copy", "git", "sync", "help", "version",
        ]),
    ]),
    tool(&["op"])
        .shared(&[USUAL])
        .options(&[text(&["--account", "--vault", "--format", "--session"])])
        .subcommands(ONE_PASSWORD_COMMANDS)
        .passes(&["item list", "vault list"]),
    tool(&["bw"]).options(&[text(&["--session"])]).subcommands(&[
        credential(&["get", "list items", "unlock", "login"]),
        on_request(&["export"]).options(&[flag(&["--raw"], Reveals)]).refuses(&["--raw"]),
    ]),
    tool(&["bws"]).subcommands(&[
        credential(&["secret get", "secret list"]),
        injector(&["run"]).options(&[text(&["--project-id"])]),
    ]),
    tool(&["rbw"]).subcommands(&[credential(&["get", "code"]).shared(&[CLIPBOARD])]),
    tool(&["lpass"]).subcommands(&[credential(&["show", "export"]).shared(&[CLIPBOARD])]),
    tool(&["dcli"]).subcommands(&[credential(&["read", "password", "p", "note", "secret"])]),
    tool(&["keeper"]).subcommands(&[credential(&["get", "find-password"])]),
    tool(&["pass-cli"]).subcommands(&[credential(&["item view"])]),
    tool(&["ksm"]).subcommands(&[credential(&["secret get", "secret notation"])]),
    tool(&["keepassxc-cli"]).subcommands(&[
        on_request(&["show"])
            .options(&[
                flag(&["-s", "--show-protected", "-t", "--totp"], Reveals),
                text(&["-a", "--attributes"]).means(Reveals),
            ])
            .refuses(&["-s vault.kdbx db", "-a Password vault.kdbx db"]),
        credential(&["export"]),
    ]),
    tool(&["vault", "bao"])
        .style(OptionStyle::Words)
        .shared(&[USUAL])
        .subcommands(VAULT_COMMANDS)
        .passes(&["kv list secrets"]),
    tool(&["hcp"])
        .subcommands(&[credential(&["vault-secrets secrets open", "auth print-access-token"])]),
    tool(&["consul"])
        .subcommands(&[lookup(&["kv get"]), credential(&["acl token read", "acl bootstrap"])]),
    tool(&["nomad"]).subcommands(&[settings(&["var get", "job inspect"])]),
    tool(&["doppler"])
        .shared(&[USUAL])
        .options(&[text(&["-p", "--project", "-c", "--config", "-t", "--token"])])
        .subcommands(&[
            injector(&["run"])
                .options(&[text(&["--command"]).means(CommandWords), text(&["--mount"])]),
            lookup(&["configure get"]),
            credential(&["configs tokens create"]),
            credential(&["secrets"]).options(&[flag(&["--only-names"], Withholds)]).subcommands(&[
                lookup(&["get"]),
                on_request(&["download"])
                    .operands(&[Write])
                    .options(&[flag(&["--no-file"], Reveals), text(&["--format"])])
                    .refuses(&["--no-file --format env", ".env"]),
                settings(&["set", "delete", "upload"]),
            ]),
        ]),
    tool(&["infisical"])
        .shared(&[USUAL])
        .options(&[text(&["-e", "--env", "--path", "--projectId", "--token"])])
        .subcommands(&[
            injector(&["run"]).options(&[text(&["-c", "--command"]).means(CommandWords)]),
            credential(&["export", "user get token"])
                .options(&[value(&["--output-file"], Write).means(Output)]),
            credential(&["secrets"]).subcommands(&[
                lookup(&["get"]),
                harmless(&["set", "delete", "folders", "generate-example-env"]),
            ]),
        ]),
    tool(&["chamber"]).subcommands(&[
        credential(&["read", "env", "export"])
            .options(&[value(&["-o", "--output-file"], Write).means(Output)]),
        on_request(&["list"]).options(&[flag(&["-e", "--expand"], Reveals)]).refuses(&["-e app"]),
    ]),
    tool(&["credstash"]).subcommands(&[credential(&["get", "getall"])]),
    tool(&["berglas"]).subcommands(&[credential(&["access"])]),
    tool(&["conjur"]).subcommands(&[credential(&["variable get"])]),
    tool(&["akeyless"])
        .subcommands(&[credential(&["get-secret-value", "get-dynamic-secret-value"])]),
    tool(&["teller"]).subcommands(&[credential(&["env", "sh", "export"]), injector(&["run"])]),
    injector(&["envchain"])
        .after_operands(1)
        .refuses(&["aws printenv API_TOKEN"])
        .passes(&["aws npm test"])
        .masks(&["aws env"]),
    decrypter(&["sops"])
        .options(&[
            flag(&["-i", "--in-place"], Withholds),
            text(&["--extract", "--input-type", "--output-type", "--config", "--age", "-a"]),
        ])
        .subcommands(&[
            credential(&["decrypt"]),
            program(&["exec-env"], &[Named, Text])
                .then(Handler::Injector)
                .after_operands(1)
                .refuses(&["vars.enc 'echo $API_TOKEN'"])
                .passes(&["vars.enc 'npm test'"])
                .masks(&["vars.enc env"]),
        ]),
    decrypter(&["age", "rage"]).options(&[text(&[
        "-i",
        "--identity",
        "-r",
        "--recipient",
        "-R",
        "--recipients-file",
    ])]),
    decrypter(&["gpg"]).shortened().options(&[
        flag(&["--export-secret-keys", "--export-secret-subkeys"], Reveals),
        plain(&["--export"]),
        text(&[
            "-r",
            "--recipient",
            "-u",
            "--local-user",
            "--passphrase",
            "--passphrase-file",
            "--homedir",
        ]),
    ]),
    decrypter(&["agenix"]),
    tool(&["ejson", "eyaml"]).subcommands(&[credential(&["decrypt"])]),
    tool(&["git-secret"]).subcommands(&[credential(&["cat"])]),
    credential(&["blackbox_cat"]),
    tool(&["chezmoi"]).subcommands(&[credential(&["decrypt", "secret keyring get"])]),
];
