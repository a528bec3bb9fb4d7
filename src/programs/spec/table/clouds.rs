//! Cloud providers' tools, and infrastructure as code.

use super::shared::{USUAL, remote_command, remote_copy};
use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

const AWS_COMMANDS: &[Spec] = &[
    remote_copy(&["s3 cp", "s3 sync", "s3 mv"]),
    lookup(&["configure get"]),
    credential(&[
        "configure export-credentials",
        "secretsmanager get-secret-value",
        "secretsmanager batch-get-secret-value",
        "kms decrypt",
        "kms generate-data-key",
    ]),
    credential(&[
        "sts get-session-token",
        "sts get-federation-token",
        "sts assume-role",
        "sts assume-role-with-web-identity",
        "sts assume-role-with-saml",
        "sso get-role-credentials",
    ]),
    credential(&[
        "ecr get-login-password",
        "ecr get-login",
        "ecr get-authorization-token",
        "ecr-public get-login-password",
        "codeartifact get-authorization-token",
        "eks get-token",
    ]),
    credential(&[
        "rds generate-db-auth-token",
        "redshift get-cluster-credentials",
        "ec2 get-password-data",
        "ec2 create-key-pair",
    ]),
    credential(&[
        "iam create-access-key",
        "iam create-service-specific-credential",
        "cognito-idp initiate-auth",
        "cognito-idp admin-initiate-auth",
    ]),
    on_request(&[
        "ssm get-parameter",
        "ssm get-parameters",
        "ssm get-parameters-by-path",
        "ssm get-parameter-history",
    ])
    .options(&[flag(&["--with-decryption"], Reveals), text(&["--name", "--path"])])
    .refuses(&["--name /app/db --with-decryption"]),
    on_request(&["apigateway get-api-key", "apigateway get-api-keys"])
        .options(&[flag(&["--include-value", "--include-values"], Reveals)])
        .refuses(&["--include-value"]),
    settings(&[
        "lambda get-function",
        "lambda get-function-configuration",
        "lambda list-functions",
        "lambda update-function-configuration",
        "lambda update-function-code",
    ]),
    settings(&[
        "ecs describe-task-definition",
        "elasticbeanstalk describe-configuration-settings",
        "apprunner describe-service",
        "amplify get-app",
        "codebuild batch-get-projects",
        "cloudformation describe-stacks",
        "cognito-idp describe-user-pool-client",
    ]),
];

const GCLOUD_COMMANDS: &[Spec] = &[
    credential(&[
        "auth print-access-token",
        "auth print-identity-token",
        "auth print-refresh-token",
        "auth application-default print-access-token",
        "config config-helper",
        "sql generate-login-token",
        "services api-keys get-key-string",
    ]),
    credential(&["secrets versions access"])
        .options(&[value(&["--out-file"], Write).means(Withholds)]),
    settings(&[
        "run services describe",
        "run jobs describe",
        "run revisions describe",
        "functions describe",
        "app versions describe",
        "compute instances describe",
        "compute project-info describe",
        "builds describe",
    ]),
    remote_command(&["compute ssh"])
        .options(&[text(&["--command"]).means(CommandWords), text(&["--zone"])]),
    remote_copy(&["storage cp", "storage rsync", "compute scp"]),
];

const AZURE_COMMANDS: &[Spec] = &[
    credential(&[
        "account get-access-token",
        "keyvault secret show",
        "keyvault secret set",
        "ad sp create-for-rbac",
        "ad sp credential reset",
        "ad app credential reset",
        "acr credential show",
    ]),
    credential(&[
        "storage account keys list",
        "storage account show-connection-string",
        "storage account generate-sas",
        "cosmosdb keys list",
        "redis list-keys",
        "cognitiveservices account keys list",
        "search admin-key show",
        "functionapp keys list",
        "staticwebapp secrets list",
        "containerapp secret show",
    ]),
    credential(&[
        "servicebus namespace authorization-rule keys list",
        "eventhubs namespace authorization-rule keys list",
        "webapp deployment list-publishing-credentials",
        "webapp deployment list-publishing-profiles",
        "webapp config connection-string list",
    ]),
    on_request(&["acr login", "containerapp secret list"])
        .options(&[flag(&["-t", "--expose-token", "--show-values"], Reveals)])
        .refuses(&["--expose-token"]),
    settings(&[
        "aks get-credentials",
        "webapp config appsettings",
        "functionapp config appsettings",
        "staticwebapp appsettings",
        "containerapp show",
        "container show",
        "appconfig kv",
        "pipelines variable",
        "pipelines variable-group",
    ]),
];

const TERRAFORM_COMMANDS: &[Spec] = &[
    program(&["output"], &[Text])
        .style(OptionStyle::Words)
        .then(Handler::TerraformOutput)
        .options(&[flag(&["-json"], Reveals), text(&["-state"])])
        .refuses(&["-json", "-raw db_password", "api_token"])
        .passes(&["PGPASSWORD=$($0 -raw db_password) psql"])
        .masks(&["", "-raw instance_ip"]),
    settings(&["show", "state show", "state pull", "console"]).style(OptionStyle::Words),
];

pub const SPECS: &[Spec] = &[
    tool(&["aws"])
        .shared(&[USUAL])
        .subcommands(AWS_COMMANDS)
        .options(&[text(&[
            "--profile",
            "--region",
            "--output",
            "--query",
            "--endpoint-url",
            "--color",
            "--ca-bundle",
        ])])
        .refuses(&[
            "--profile prod secretsmanager get-secret-value --secret-id db",
            "lambda invoke --payload file://$PWD/.env",
        ])
        .passes(&["secretsmanager list-secrets", "sts get-caller-identity"]),
    tool(&["aws-vault"]).subcommands(&[
        credential(&["export"]),
        special(&["exec"], Handler::AfterSeparator)
            .prints(Prints::Credential(When::Asked))
            .options(&[flag(&["-j", "--json"], Reveals)])
            .refuses(&["prod --json", "prod -- cat .env"])
            .passes(&["prod -- aws s3 ls"]),
    ]),
    tool(&["gcloud"])
        .shared(&[USUAL])
        .more_subcommands(&[GCLOUD_COMMANDS])
        .subcommands(&[tool(&["alpha", "beta"]).subcommands(GCLOUD_COMMANDS)])
        .options(&[text(&[
            "--project",
            "--account",
            "--configuration",
            "--format",
            "--region",
            "--key-file",
            "--impersonate-service-account",
        ])]),
    tool(&["gsutil"])
        .shared(&[USUAL])
        .options(&[text(&["-h", "-o", "-u"])])
        .subcommands(&[remote_copy(&["cp", "rsync", "mv"])]),
    tool(&["rclone"]).shared(&[USUAL]).options(&[text(&["--config"])]).subcommands(&[
        remote_copy(&["copy", "sync", "move", "copyto"]),
        settings(&["config show", "config dump"]),
        credential(&["reveal"]),
    ]),
    tool(&["az"]).shared(&[USUAL]).subcommands(AZURE_COMMANDS).options(&[text(&[
        "-n",
        "--name",
        "-g",
        "--resource-group",
        "--subscription",
        "-o",
        "--output",
        "--query",
    ])]),
    tool(&["azd"]).subcommands(&[
        credential(&["auth token"]),
        lookup(&["env get-value"]),
        settings(&["env get-values"]),
    ]),
    tool(&["doctl"]).shared(&[USUAL]).subcommands(&[
        credential(&[
            "auth token",
            "registry docker-config",
            "kubernetes cluster kubeconfig show",
            "databases connection",
            "databases user list",
            "databases user get",
        ]),
        settings(&["apps spec get"]),
    ]),
    tool(&["oci"]).subcommands(&[credential(&["secrets secret-bundle"])]),
    tool(&["scw"]).subcommands(&[lookup(&["config get"]), credential(&["secret version access"])]),
    tool(&["linode-cli"])
        .subcommands(&[credential(&["profile token-create", "lke kubeconfig-view"])]),
    tool(&["ibmcloud"]).subcommands(&[credential(&["iam oauth-tokens", "iam api-key-create"])]),
    tool(&["openstack"]).subcommands(&[credential(&["token issue", "secret get"])]),
    tool(&["databricks"]).subcommands(&[
        credential(&["auth token", "secrets get-secret", "tokens create"]),
        settings(&["auth env"]),
    ]),
    tool(&["terraform", "tofu", "terragrunt"])
        .style(OptionStyle::Words)
        .shared(&[USUAL])
        .subcommands(TERRAFORM_COMMANDS)
        .options(&[
            value(&["-chdir"], Folder),
            text(&["-var-file", "-backend-config", "-var", "-target"]),
        ])
        .passes(&["plan -var-file=config/prod.yml", "apply -var-file config/prod.yml"]),
    tool(&["pulumi"])
        .shared(&[USUAL])
        .options(&[
            value(&["-C", "--cwd"], Folder),
            text(&["-s", "--stack"]),
            flag(&["--show-secrets"], Reveals),
        ])
        .subcommands(&[
            lookup(&["config get"]),
            on_request(&[
                "config list",
                "stack output",
                "stack export",
                "env get",
                "up",
                "preview",
            ])
            .refuses(&["--show-secrets"]),
            credential(&["env open"]),
        ])
        .prints(Prints::Credential(When::Asked))
        .refuses(&["config --show-secrets"]),
    tool(&["ansible-vault"])
        .options(&[text(&[
            "--vault-password-file",
            "--vault-pass-file",
            "--vault-id",
            "--new-vault-password-file",
            "-n",
            "--name",
        ])])
        .subcommands(&[
            credential(&["view", "edit"]),
            program(&["decrypt"], &[Named])
                .prints(Prints::Credential(When::ToOutput))
                .options(&[value(&["--output"], Write).means(Output)])
                .refuses(&["--output - vars.yml", "--output=/dev/stdout vars.yml"])
                .passes(&["--output out.txt vars.yml"]),
        ])
        .passes(&["encrypt --vault-password-file certs/a.key vars.yml"]),
    settings(&["ansible-inventory"]),
    tool(&["serverless", "sls"]).shared(&[USUAL]).subcommands(&[settings(&["print"])]),
    tool(&["sst"])
        .shared(&[USUAL])
        .subcommands(&[settings(&["secret list", "secrets list"]), credential(&["secrets get"])]),
];
