//! The issuers, with the shapes of their secret tokens. Keys that are made to be published, such
//! as Stripe's `pk_live_`, are left out. The shorter a prefix, the tighter its lengths must be.

use super::row::{Issuer, issuer, key, part};
use crate::secrets::alphabet::{
    ALNUM, ANY64, BASE64, DASH, DIGITS, DOTTED, HEX, LOWER, NOTHING, PERCENT, TILDE, UNDERSCORE,
    UNPADDED64, UPPER, URL64, UUID, WORD,
};

#[rustfmt::skip]
pub(super) static ISSUERS: &[Issuer] = &[
    // Language models and machine learning
    issuer("Anthropic", &["api.anthropic.com"], &[key("sk-ant-", URL64, 40, 300)])
        .read_from("ANTHROPIC_API_KEY"),
    issuer("OpenAI", &["api.openai.com"], &[
        key("sk-proj-", URL64, 40, 300), key("sk-svcacct-", URL64, 40, 300),
        key("sk-admin-", URL64, 40, 300), key("sk-None-", URL64, 40, 300),
        key("sk-", ALNUM, 48, 48),
    ]).read_from("OPENAI_API_KEY"),
    issuer("OpenRouter", &["openrouter.ai"], &[key("sk-or-v1-", HEX, 64, 64)])
        .read_from("OPENROUTER_API_KEY"),
    issuer("DeepSeek or DashScope", &[], &[key("sk-", HEX, 32, 32)]),
    issuer("Hugging Face", &["huggingface.co", "*.huggingface.co"], &[
        key("hf_", ALNUM, 34, 40), key("api_org_", ALNUM, 34, 34),
    ]).read_from("HF_TOKEN HUGGING_FACE_HUB_TOKEN"),
    issuer("Groq", &["api.groq.com"], &[key("gsk_", ALNUM, 48, 56)]).read_from("GROQ_API_KEY"),
    issuer("xAI", &["api.x.ai"], &[key("xai-", ALNUM, 70, 100)]).read_from("XAI_API_KEY"),
    issuer("Perplexity", &["api.perplexity.ai"], &[key("pplx-", ALNUM, 48, 56)]),
    issuer("Replicate", &["api.replicate.com"], &[key("r8_", URL64, 37, 40)])
        .read_from("REPLICATE_API_TOKEN"),
    issuer("Cerebras", &["api.cerebras.ai"], &[key("csk-", LOWER, 48, 48)]),
    issuer("Fireworks", &["api.fireworks.ai"], &[key("fw_", ALNUM, 22, 26)]),
    issuer("Together", &["api.together.xyz", "api.together.ai"], &[key("tgp_v1_", URL64, 43, 43)])
        .read_from("TOGETHER_API_KEY"),
    issuer("NVIDIA", &["*.api.nvidia.com"], &[key("nvapi-", URL64, 60, 80)]),
    issuer("Anyscale", &[], &[key("esecret_", LOWER, 26, 26)]),
    issuer("Pinecone", &["*.pinecone.io"], &[key("pcsk_", WORD, 50, 90)]),
    issuer("Voyage", &["api.voyageai.com"], &[key("pa-", URL64, 43, 43)])
        .read_from("VOYAGE_API_KEY"),
    issuer("Jina", &["*.jina.ai"], &[key("jina_", URL64, 60, 60)]),
    issuer("LangSmith", &["api.smith.langchain.com", "eu.api.smith.langchain.com"], &[
        key("lsv2_pt_", HEX, 32, 32).then(&[part("_", HEX, 10, 10)]),
        key("lsv2_sk_", HEX, 32, 32).then(&[part("_", HEX, 10, 10)]),
    ]),
    issuer("Langfuse", &["cloud.langfuse.com", "us.cloud.langfuse.com"], &[
        key("sk-lf-", UUID, 36, 36),
    ]),
    issuer("LlamaCloud", &["api.cloud.llamaindex.ai"], &[key("llx-", ALNUM, 48, 48)]),
    issuer("Helicone", &["*.helicone.ai"], &[key("sk-helicone-", URL64, 28, 48)]),
    issuer("Weights and Biases", &["api.wandb.ai"], &[key("wandb_v1_", WORD, 60, 90)])
        .read_from("WANDB_API_KEY"),
    issuer("Tavily", &["api.tavily.com"], &[key("tvly-", URL64, 32, 60)])
        .read_from("TAVILY_API_KEY"),
    issuer("Firecrawl", &["api.firecrawl.dev"], &[key("fc-", HEX, 32, 32)]),
    issuer("ElevenLabs", &["api.elevenlabs.io"], &[key("sk_", HEX, 48, 48)])
        .read_from("ELEVENLABS_API_KEY"),
    issuer("E2B", &["*.e2b.dev", "*.e2b.app"], &[key("e2b_", HEX, 40, 40)]),
    issuer("RunPod", &["*.runpod.io", "api.runpod.ai"], &[key("rpa_", ALNUM, 40, 50)]),
    issuer("Browserbase", &["*.browserbase.com"], &[key("bb_live_", URL64, 24, 40).live()]),
    issuer("Apify", &["api.apify.com"], &[key("apify_api_", ALNUM, 36, 36)]),
    issuer("Mistral", &["api.mistral.ai"], &[]).read_from("MISTRAL_API_KEY"),
    issuer("Cohere", &["api.cohere.com", "api.cohere.ai"], &[])
        .read_from("CO_API_KEY COHERE_API_KEY"),
    issuer("DeepSeek", &["api.deepseek.com"], &[]).read_from("DEEPSEEK_API_KEY"),

    // Clouds and hosting
    issuer("AWS", &["*.amazonaws.com"], &[
        key("AKIA", UPPER, 16, 16), key("ASIA", UPPER, 16, 16), key("ABIA", UPPER, 16, 16),
        key("ACCA", UPPER, 16, 16), key("A3T", UPPER, 17, 17),
    ]).read_from("AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN"),
    issuer("Amazon Bedrock", &["*.amazonaws.com"], &[
        key("ABSK", BASE64, 100, 300), key("bedrock-api-key-", BASE64, 28, 4000),
    ]),
    issuer("Amazon MWS", &[], &[key("amzn.mws.", UUID, 36, 36)]),
    issuer("Login with Amazon", &["api.amazon.com"], &[key("amzn1.oa2-cs.v1.", HEX, 64, 64)]),
    issuer("Google", &["*.googleapis.com"], &[key("AIza", URL64, 35, 35)])
        .read_from("GEMINI_API_KEY"),
    issuer("Google OAuth", &["*.googleapis.com", "accounts.google.com"], &[
        key("GOCSPX-", URL64, 28, 28), key("ya29.", DOTTED, 40, 2048), key("1//0", URL64, 40, 200),
    ]),
    issuer("Firebase Cloud Messaging", &["fcm.googleapis.com"], &[key("APA91b", URL64, 134, 134)]),
    issuer("Microsoft Entra", &["login.microsoftonline.com"], &[
        key("", DOTTED.and(TILDE), 3, 3)
            .then(&[part("", DIGITS, 1, 1), part("Q~", DOTTED.and(TILDE), 31, 34)]),
    ]),
    issuer("Azure", &[], &[key("", ALNUM, 52, 52).then(&[part("JQQJ99", ALNUM, 18, 26)])]),
    issuer("Alibaba Cloud", &["*.aliyuncs.com"], &[key("LTAI", ALNUM, 16, 20)]),
    issuer("Tencent Cloud", &["*.tencentcloudapi.com"], &[key("AKID", ALNUM, 32, 32)]),
    issuer("Yandex Cloud", &["*.api.cloud.yandex.net"], &[
        key("AQVN", URL64, 35, 38), key("YC", URL64, 38, 38),
        key("t1.", URL64, 20, 300).then(&[part(".", URL64, 86, 86)]), key("y0_", URL64, 50, 70),
    ]),
    issuer("DigitalOcean", &["api.digitalocean.com"], &[
        key("dop_v1_", HEX, 64, 64), key("doo_v1_", HEX, 64, 64), key("dor_v1_", HEX, 64, 64),
    ]).read_from("DIGITALOCEAN_TOKEN DIGITALOCEAN_ACCESS_TOKEN"),
    issuer("Cloudflare", &["api.cloudflare.com"], &[
        key("cfut_", ALNUM, 40, 56), key("cfat_", ALNUM, 40, 56), key("cfk_", ALNUM, 40, 56),
        key("v1.0-", HEX, 24, 24).then(&[part("-", HEX, 146, 146)]),
    ]).read_from("CLOUDFLARE_API_TOKEN CF_API_TOKEN"),
    issuer("Heroku", &["api.heroku.com"], &[key("HRKU-", URL64, 36, 64)])
        .read_from("HEROKU_API_KEY"),
    issuer("Fly.io", &["api.fly.io", "api.machines.dev"], &[
        key("fo1_", URL64, 43, 43), key("fm1a_", BASE64, 100, 4000),
        key("fm1r_", BASE64, 100, 4000), key("fm2_", BASE64, 100, 4000),
    ]),
    issuer("Vercel", &["api.vercel.com"], &[
        key("vcp_", ALNUM, 24, 70), key("vci_", ALNUM, 24, 70), key("vca_", ALNUM, 24, 70),
        key("vcr_", ALNUM, 24, 70),
    ]).read_from("VERCEL_TOKEN"),
    issuer("Vercel AI Gateway", &["ai-gateway.vercel.sh"], &[key("vck_", ALNUM, 24, 70)]),
    issuer("Vercel Blob", &["blob.vercel-storage.com", "vercel.com"], &[
        key("vercel_blob_rw_", WORD, 40, 60),
    ]),
    issuer("Netlify", &["api.netlify.com"], &[
        key("nfp_", ALNUM, 36, 36), key("nfc_", ALNUM, 36, 36), key("nfo_", ALNUM, 36, 36),
        key("nfu_", ALNUM, 36, 36),
    ]).read_from("NETLIFY_AUTH_TOKEN"),
    issuer("Render", &["api.render.com"], &[key("rnd_", ALNUM, 28, 28)]),
    issuer("Deno Deploy", &["api.deno.com"], &[
        key("ddp_", ALNUM, 36, 36), key("ddo_", ALNUM, 36, 36),
    ]),
    issuer("Scalingo", &["*.scalingo.com"], &[key("tk-us-", URL64, 48, 48)]),
    issuer("OpenShift", &[], &[key("sha256~", URL64, 43, 43)]),
    issuer("Rancher", &[], &[
        key("kubeconfig-u", URL64, 8, 30).then(&[part(":", LOWER, 54, 54)]),
        key("token-", LOWER, 5, 5).then(&[part(":", LOWER, 54, 54)]),
    ]),
    issuer("Tailscale", &["api.tailscale.com"], &[key("tskey-", URL64, 24, 100)]),
    issuer("Defined Networking", &["api.defined.net"], &[key("dnkey-", ANY64, 79, 79)]),
    issuer("Hetzner", &["api.hetzner.cloud"], &[]).read_from("HCLOUD_TOKEN"),

    // Source hosts, registries and builds
    issuer("GitHub", &[
        "github.com", "api.github.com", "uploads.github.com", "raw.githubusercontent.com",
        "ghcr.io", "*.pkg.github.com",
    ], &[
        key("ghp_", ALNUM, 36, 251), key("gho_", ALNUM, 36, 251), key("ghu_", ALNUM, 36, 251),
        key("ghs_", DOTTED, 36, 1000), key("ghr_", ALNUM, 36, 251),
        key("github_pat_", WORD, 60, 244),
    ]).read_from("GH_TOKEN GITHUB_TOKEN"),
    issuer("GitLab", &["gitlab.com", "registry.gitlab.com"], &[
        key("glpat-", DOTTED, 20, 320), key("gldt-", DOTTED, 20, 320),
        key("glrt-", DOTTED, 20, 320), key("glcbt-", DOTTED, 20, 1000),
        key("glptt-", DOTTED, 20, 320), key("glft-", DOTTED, 20, 320),
        key("glffct-", DOTTED, 20, 320), key("glimt-", DOTTED, 20, 320),
        key("glagent-", DOTTED, 20, 320), key("gloas-", DOTTED, 20, 320),
        key("glsoat-", DOTTED, 20, 320), key("GR1348941", URL64, 20, 20),
        key("_gitlab_session=", LOWER, 32, 32),
    ]),
    issuer("Atlassian", &[
        "*.atlassian.net", "api.atlassian.com", "api.bitbucket.org", "bitbucket.org",
    ], &[
        key("ATATT3", ANY64, 100, 300), key("ATCTT3", ANY64, 100, 300),
    ]),
    issuer("Bitbucket", &["api.bitbucket.org", "bitbucket.org"], &[
        key("ATBB", ALNUM, 28, 32), key("BBDC-", BASE64, 40, 50),
    ]),
    issuer("Sourcegraph", &["sourcegraph.com"], &[
        key("sgp_", WORD, 40, 60), key("sgd_", HEX, 64, 64), key("slk_", HEX, 64, 64),
    ]),
    issuer("npm", &["registry.npmjs.org"], &[key("npm_", ALNUM, 36, 36)]),
    issuer("PyPI", &["upload.pypi.org"], &[key("pypi-AgEIcHlwaS5vcmc", URL64, 50, 1000)]),
    issuer("TestPyPI", &["test.pypi.org"], &[key("pypi-AgENdGVzdC5weXBpLm9yZw", URL64, 50, 1000)]),
    issuer("RubyGems", &["rubygems.org"], &[key("rubygems_", HEX, 48, 48)]),
    issuer("crates.io", &["crates.io"], &[key("cio", ALNUM, 32, 32)]),
    issuer("NuGet", &["www.nuget.org", "api.nuget.org"], &[key("oy2", LOWER, 43, 43)]),
    issuer("Clojars", &["clojars.org", "repo.clojars.org"], &[key("CLOJARS_", ALNUM, 60, 60)]),
    issuer("Packagist", &["repo.packagist.com", "packagist.com"], &[
        key("packagist_", WORD, 60, 80),
    ]),
    issuer("Docker Hub", &["*.docker.io", "hub.docker.com"], &[
        key("dckr_pat_", URL64, 27, 36), key("dckr_oat_", URL64, 27, 36),
    ]),
    issuer("Docker Swarm", &[], &[
        key("SWMTKN-1-", LOWER, 48, 50).then(&[part("-", LOWER, 24, 25)]),
        key("SWMKEY-1-", BASE64, 43, 43),
    ]),
    issuer("JFrog", &["*.jfrog.io"], &[key("AKCp", ALNUM, 69, 69), key("cmVmd", ALNUM, 59, 59)]),
    issuer("Open VSX", &["open-vsx.org"], &[
        key("ovsxat_", UUID, 36, 36), key("ovsxp_", UUID, 36, 36),
    ]),
    issuer("CircleCI", &["circleci.com"], &[
        key("CCIPAT_", WORD, 60, 70), key("CCIPRJ_", WORD, 60, 70),
    ]),
    issuer("Buildkite", &["api.buildkite.com", "graphql.buildkite.com"], &[
        key("bkua_", ALNUM, 40, 60), key("bkaa_", DOTTED, 40, 120), key("bkct_", DOTTED, 40, 120),
    ]),
    issuer("Bitrise", &["api.bitrise.io"], &[key("bitpat_", URL64, 80, 110)]),
    issuer("Harness", &["app.harness.io"], &[
        key("pat.", URL64, 22, 22).then(&[part(".", ALNUM, 24, 24), part(".", ALNUM, 20, 20)]),
        key("sat.", URL64, 22, 22).then(&[part(".", ALNUM, 24, 24), part(".", ALNUM, 20, 20)]),
    ]),
    issuer("Octopus Deploy", &["*.octopus.app"], &[key("API-", UPPER, 26, 32)]),
    issuer("Chromatic", &["index.chromatic.com"], &[key("chpt_", HEX, 15, 15)]),
    issuer("SonarQube", &[], &[
        key("squ_", ALNUM, 40, 40), key("sqp_", ALNUM, 40, 40), key("sqa_", ALNUM, 40, 40),
    ]),
    issuer("Snyk", &["api.snyk.io"], &[
        key("snyk_uat.", DOTTED, 40, 600), key("snyk_sat.", DOTTED, 40, 600),
    ]).read_from("SNYK_TOKEN"),
    issuer("Socket", &["api.socket.dev"], &[key("sktsec_", URL64, 40, 60)]),
    issuer("Endor Labs", &["api.endorlabs.com"], &[key("endr+", URL64, 16, 16)]),
    issuer("Terraform Cloud", &["app.terraform.io"], &[
        key("", ALNUM, 14, 14).then(&[part(".atlasv1.", ANY64, 60, 90)]),
    ]),
    issuer("Pulumi", &["api.pulumi.com"], &[key("pul-", HEX, 40, 40)]),
    issuer("Infracost", &["*.api.infracost.io"], &[key("ico-", ALNUM, 32, 32)]),
    issuer("Prefect", &["api.prefect.cloud"], &[
        key("pnu_", ALNUM, 36, 36), key("pnb_", ALNUM, 36, 36),
    ]),
    issuer("Trigger.dev", &["api.trigger.dev"], &[
        key("tr_prod_", ALNUM, 20, 24).live(), key("tr_dev_", ALNUM, 20, 24).test(),
        key("tr_pat_", ALNUM, 40, 40),
    ]),
    issuer("Inngest", &["api.inngest.com"], &[
        key("signkey-prod-", HEX, 64, 64).live(), key("signkey-test-", HEX, 64, 64).test(),
    ]),
    issuer("Postman", &["api.getpostman.com", "api.postman.com"], &[
        key("PMAK-", HEX, 24, 24).then(&[part("-", HEX, 34, 34)]), key("PMAT-", UPPER, 26, 26),
    ]),
    issuer("ReadMe", &["dash.readme.com", "api.readme.com"], &[key("rdme_", LOWER, 70, 70)]),

    // Secret stores and identity
    issuer("HashiCorp Vault", &[], &[
        key("hvs.", URL64, 24, 300), key("hvb.", URL64, 100, 600), key("hvr.", URL64, 24, 300),
    ]),
    issuer("Doppler", &["api.doppler.com"], &[
        key("dp.pt.", ALNUM, 40, 44), key("dp.ct.", ALNUM, 40, 44), key("dp.sa.", ALNUM, 40, 44),
        key("dp.st.", DOTTED, 40, 80), key("dp.scim.", ALNUM, 40, 44),
        key("dp.audit.", ALNUM, 40, 44),
    ]),
    issuer("1Password", &[], &[
        key("ops_eyJ", ANY64, 200, 2000),
        key("A3-", UPPER, 6, 6).then(&[part("-", UPPER.and(DASH), 29, 30)]),
    ]),
    issuer("Infisical", &[], &[
        key("st.", UUID, 36, 36).then(&[part(".", HEX, 32, 32), part(".", HEX, 32, 32)]),
    ]),
    issuer("dotenv-vault", &[], &[key("dotenv://:key_", HEX, 64, 64)]),
    issuer("age", &[], &[key("AGE-SECRET-KEY-1", UPPER, 58, 58)]),
    issuer("Stytch", &["api.stytch.com", "test.stytch.com"], &[
        key("secret-live-", ANY64, 35, 37).live(), key("secret-test-", ANY64, 35, 37).test(),
    ]),
    issuer("Ory", &["*.oryapis.com"], &[
        key("ory_pat_", ALNUM, 32, 32), key("ory_wak_", ALNUM, 32, 32),
        key("ory_st_", ALNUM, 32, 32), key("ory_at_", DOTTED, 80, 90),
        key("ory_rt_", DOTTED, 80, 90),
    ]),
    issuer("Authress", &[], &[
        key("sc_", ALNUM, 5, 30).then(&[
            part(".", ALNUM, 4, 6), part(".acc", ANY64, 11, 33), part(".", ANY64, 30, 120),
        ]),
    ]),
    issuer("Unkey", &["api.unkey.com", "api.unkey.dev"], &[key("unkey_", ALNUM, 24, 40)]),
    issuer("Adobe", &["ims-na1.adobelogin.com"], &[key("p8e-", URL64, 32, 32)]),

    // Databases and data
    issuer("Supabase", &["*.supabase.co"], &[key("sb_secret_", URL64, 31, 40)]),
    issuer("Supabase Management", &["api.supabase.com"], &[key("sbp_", WORD, 40, 50)])
        .read_from("SUPABASE_ACCESS_TOKEN"),
    issuer("PlanetScale", &["api.planetscale.com", "*.psdb.cloud"], &[
        key("pscale_tkn_", DOTTED.and(ANY64), 32, 64), key("pscale_pw_", DOTTED.and(ANY64), 32, 64),
        key("pscale_oauth_", DOTTED.and(ANY64), 32, 64),
    ]),
    issuer("Neon", &["console.neon.tech"], &[key("napi_", LOWER, 64, 64)]),
    issuer("Neon Postgres", &["*.neon.tech"], &[key("npg_", ALNUM, 12, 16)]),
    issuer("Aiven", &["*.aivencloud.com"], &[key("AVNS_", URL64, 19, 19)]),
    issuer("MongoDB Atlas", &["cloud.mongodb.com"], &[key("mdb_sa_sk_", URL64, 40, 40)]),
    issuer("CockroachDB Cloud", &["cockroachlabs.cloud"], &[key("CCDB1_", WORD, 60, 66)]),
    issuer("ClickHouse Cloud", &["api.clickhouse.cloud"], &[key("4b1d", ALNUM, 38, 38)]),
    issuer("DataStax Astra", &["*.datastax.com"], &[
        key("AstraCS:", ALNUM, 24, 24).then(&[part(":", HEX, 64, 64)]),
    ]),
    issuer("Databricks", &["*.databricks.com", "*.azuredatabricks.net"], &[
        key("dapi", HEX, 32, 32), key("dose", HEX, 32, 32),
    ]),
    issuer("dbt Cloud", &["*.getdbt.com", "*.dbt.com"], &[
        key("dbtc_", URL64, 40, 60), key("dbtu_", URL64, 40, 60),
    ]),
    issuer("Confluent", &["*.confluent.cloud"], &[key("cflt", BASE64, 60, 60)]),
    issuer("Xata", &["*.xata.sh", "api.xata.io"], &[key("xau_", ALNUM, 32, 36)]),
    issuer("Fauna", &["db.fauna.com"], &[key("fnA", URL64, 37, 37)]),
    issuer("Airtable", &["api.airtable.com"], &[
        key("pat", ALNUM, 14, 14).then(&[part(".", HEX, 64, 64)]),
    ]),

    // Monitoring and flags
    issuer("Sentry", &["sentry.io", "*.sentry.io"], &[
        key("sntrys_", ANY64, 60, 400), key("sntryu_", HEX, 64, 64),
    ]).read_from("SENTRY_AUTH_TOKEN"),
    issuer("Grafana Cloud", &["grafana.com", "*.grafana.net"], &[key("glc_", BASE64, 32, 400)]),
    issuer("Grafana", &[], &[
        key("glsa_", ALNUM, 32, 32).then(&[part("_", HEX, 8, 8)]), key("eyJrIjoi", BASE64, 70, 400),
    ]),
    issuer("New Relic", &["*.newrelic.com"], &[
        key("NRAK-", ALNUM, 27, 27), key("NRII-", URL64, 32, 32), key("NRIQ-", URL64, 32, 32),
        key("NRAA-", HEX, 27, 27), key("NRRA-", HEX, 42, 42),
    ]),
    issuer("Dynatrace", &["*.dynatrace.com"], &[
        key("dt0c01.", ALNUM, 24, 24).then(&[part(".", ALNUM, 64, 64)]),
        key("dt0s16.", ALNUM, 8, 24).then(&[part(".", ALNUM, 64, 64)]),
    ]),
    issuer("Honeycomb", &["api.honeycomb.io", "api.eu1.honeycomb.io"], &[
        key("hcaik_", LOWER, 58, 58), key("hcxik_", LOWER, 58, 58),
    ]),
    issuer("Axiom", &["api.axiom.co"], &[key("xaat-", UUID, 36, 36), key("xapt-", UUID, 36, 36)]),
    issuer("Logfire", &["*.pydantic.dev"], &[key("pylf_v1_", WORD, 40, 60)]),
    issuer("PostHog", &["*.posthog.com"], &[key("phx_", ALNUM, 40, 52)]),
    issuer("LaunchDarkly", &["*.launchdarkly.com"], &[
        key("api-", UUID, 36, 36), key("sdk-", UUID, 36, 36),
    ]),
    issuer("Rootly", &["api.rootly.com"], &[key("rootly_", HEX, 64, 64)]),
    issuer("Datadog", &["*.datadoghq.com", "*.datadoghq.eu"], &[])
        .read_from("DD_API_KEY DD_APP_KEY"),

    // Payments and shops
    issuer("Stripe", &["api.stripe.com", "files.stripe.com", "connect.stripe.com"], &[
        key("sk_live_", ALNUM, 16, 247).live(), key("sk_test_", ALNUM, 16, 247).test(),
        key("rk_live_", ALNUM, 16, 247).live(), key("rk_test_", ALNUM, 16, 247).test(),
        key("sk_prod_", ALNUM, 16, 247).live(), key("rk_prod_", ALNUM, 16, 247).live(),
    ]),
    issuer("Webhook signing", &[], &[key("whsec_", BASE64, 24, 100)]),
    issuer("Square", &["connect.squareup.com", "connect.squareupsandbox.com"], &[
        key("sq0atp-", URL64, 22, 60), key("sq0csp-", URL64, 43, 43),
    ]),
    issuer("Square or Meta", &[], &[key("EAA", URL64, 60, 600)]),
    issuer("Braintree", &["*.braintreegateway.com"], &[
        key("access_token$production$", LOWER, 16, 16).then(&[part("$", HEX, 32, 32)]).live(),
        key("access_token$sandbox$", LOWER, 16, 16).then(&[part("$", HEX, 32, 32)]).test(),
    ]),
    issuer("Plaid", &["*.plaid.com"], &[
        key("access-production-", UUID, 36, 36).live(),
        key("access-development-", UUID, 36, 36).live(),
        key("access-sandbox-", UUID, 36, 36).test(),
    ]),
    issuer("Paddle", &["api.paddle.com", "sandbox-api.paddle.com"], &[
        key("pdl_live_apikey_", WORD, 50, 56).live(), key("pdl_sdbx_apikey_", WORD, 50, 56).test(),
        key("pdl_ntfset_", BASE64.and(UNDERSCORE), 50, 70),
    ]),
    issuer("Polar", &["api.polar.sh", "sandbox-api.polar.sh"], &[
        key("polar_oat_", URL64, 40, 50), key("polar_pat_", URL64, 40, 50),
    ]),
    issuer("Checkout.com", &["*.checkout.com"], &[key("sk_sbox_", LOWER, 26, 27).test()]),
    issuer("Flutterwave", &["api.flutterwave.com"], &[
        key("FLWSECK-", LOWER, 32, 50).then(&[part("-X", NOTHING, 0, 0)]).live(),
        key("FLWSECK_TEST-", ALNUM, 12, 32).test(), key("FLWSECK_TEST", ALNUM, 12, 12).test(),
    ]),
    issuer("Mercado Pago", &["api.mercadopago.com"], &[
        key("APP_USR-", DIGITS, 10, 20)
            .then(&[part("-", DIGITS, 6, 6), part("-", HEX, 32, 32), part("-", DIGITS, 6, 12)])
            .live(),
    ]),
    issuer("Xendit", &["api.xendit.co"], &[
        key("xnd_production_", ALNUM, 40, 80).live(), key("xnd_development_", ALNUM, 40, 80).test(),
    ]),
    issuer("Midtrans", &["*.midtrans.com"], &[
        key("Mid-server-", URL64, 24, 24).live(), key("SB-Mid-server-", URL64, 24, 24).test(),
    ]),
    issuer("Shopify", &["*.myshopify.com"], &[
        key("shpat_", HEX, 32, 32), key("shpca_", HEX, 32, 32), key("shppa_", HEX, 32, 32),
        key("shpss_", HEX, 32, 32), key("shptka_", HEX, 32, 32),
    ]),
    issuer("WooCommerce", &[], &[key("ck_", HEX, 40, 40), key("cs_", HEX, 40, 40)]),
    issuer("Shippo", &["api.goshippo.com"], &[
        key("shippo_live_", HEX, 40, 40).live(), key("shippo_test_", HEX, 40, 40).test(),
    ]),
    issuer("EasyPost", &["api.easypost.com"], &[
        key("EZAK", ALNUM, 54, 54).live(), key("EZTK", ALNUM, 54, 54).test(),
    ]),
    issuer("Duffel", &["api.duffel.com"], &[
        key("duffel_live_", ANY64, 43, 43).live(), key("duffel_test_", ANY64, 43, 43).test(),
    ]),
    issuer("SettleMint", &[], &[
        key("sm_pat_", ALNUM, 16, 16), key("sm_aat_", ALNUM, 16, 16), key("sm_sat_", ALNUM, 16, 16),
    ]),
    issuer("Bitcoin wallet", &[], &[
        key("xprv", ALNUM, 107, 108).live(), key("tprv", ALNUM, 107, 108).test(),
    ]),
    issuer("Nostr", &[], &[key("nsec1", LOWER, 58, 58)]),

    // Mail and messages
    issuer("Slack", &["slack.com", "*.slack.com"], &[
        key("xoxb-", URL64, 20, 250), key("xoxp-", URL64, 20, 250), key("xoxa-", URL64, 20, 250),
        key("xoxr-", URL64, 20, 250), key("xoxs-", URL64, 20, 250), key("xoxo-", URL64, 20, 250),
        key("xoxc-", URL64, 20, 250), key("xoxe-", URL64, 20, 250), key("xoxe.xox", URL64, 20, 250),
        key("xoxd-", ANY64.and(PERCENT), 40, 400), key("xapp-", URL64, 20, 250),
    ]).read_from("SLACK_BOT_TOKEN"),
    issuer("Slack webhook", &["hooks.slack.com"], &[
        key("hooks.slack.com/services/", UNPADDED64, 40, 90),
        key("hooks.slack.com/workflows/", UNPADDED64, 40, 90),
        key("hooks.slack.com/triggers/", UNPADDED64, 40, 90),
    ]),
    issuer("Discord", &["discord.com"], &[
        key("M", URL64, 23, 27).then(&[part(".", URL64, 6, 6), part(".", URL64, 27, 38)]),
        key("N", URL64, 23, 27).then(&[part(".", URL64, 6, 6), part(".", URL64, 27, 38)]),
        key("O", URL64, 23, 27).then(&[part(".", URL64, 6, 6), part(".", URL64, 27, 38)]),
    ]).read_from("DISCORD_TOKEN DISCORD_BOT_TOKEN"),
    issuer("Discord webhook", &["discord.com", "discordapp.com"], &[
        key("discord.com/api/webhooks/", DIGITS, 17, 20).then(&[part("/", URL64, 60, 80)]),
        key("discordapp.com/api/webhooks/", DIGITS, 17, 20).then(&[part("/", URL64, 60, 80)]),
    ]),
    issuer("Teams webhook", &["*.webhook.office.com"], &[
        key("IncomingWebhook/", HEX, 32, 32).then(&[part("/", UUID, 36, 36)]),
    ]),
    issuer("Telegram", &["api.telegram.org"], &[
        key("", DIGITS, 5, 16).then(&[part(":A", URL64, 34, 34)]),
        key("bot", DIGITS, 5, 16).then(&[part(":A", URL64, 34, 34)]),
    ]).read_from("TELEGRAM_BOT_TOKEN"),
    issuer("Matrix", &[], &[key("syt_", URL64, 30, 100)]),
    issuer("Twilio", &["*.twilio.com"], &[key("SK", HEX, 32, 32)]).read_from("TWILIO_AUTH_TOKEN"),
    issuer("Telnyx", &["api.telnyx.com"], &[
        key("KEY0", HEX, 31, 31).then(&[part("_", ALNUM, 22, 22)]),
    ]),
    issuer("SendGrid", &["api.sendgrid.com"], &[
        key("SG.", DOTTED.and(ANY64), 66, 66),
    ]).read_from("SENDGRID_API_KEY"),
    issuer("Mailgun", &["api.mailgun.net", "api.eu.mailgun.net"], &[
        key("key-", LOWER, 32, 32),
        key("", HEX, 32, 32).then(&[part("-", HEX, 8, 8), part("-", HEX, 8, 8)]),
    ]).read_from("MAILGUN_API_KEY"),
    issuer("Mailchimp", &["*.api.mailchimp.com"], &[
        key("", HEX, 32, 32).then(&[part("-us", DIGITS, 1, 2)]),
    ]),
    issuer("Brevo", &["api.brevo.com", "api.sendinblue.com"], &[
        key("xkeysib-", HEX, 64, 64).then(&[part("-", ALNUM, 16, 16)]),
        key("xsmtpsib-", HEX, 64, 64).then(&[part("-", ALNUM, 16, 16)]),
    ]),
    issuer("Resend", &["api.resend.com"], &[
        key("re_", ALNUM, 8, 8).then(&[part("_", ALNUM, 24, 24)]),
    ]).read_from("RESEND_API_KEY"),
    issuer("MailerSend", &["api.mailersend.com"], &[key("mlsn.", HEX, 64, 64)]),
    issuer("Klaviyo", &["a.klaviyo.com"], &[key("pk_", HEX, 34, 34)]),
    issuer("OneSignal", &["api.onesignal.com", "onesignal.com"], &[
        key("os_v2_app_", LOWER, 90, 120), key("os_v2_org_", LOWER, 90, 120),
    ]),
    issuer("Pushbullet", &["api.pushbullet.com"], &[key("o.", ALNUM, 32, 32)]),
    issuer("Postmark", &["api.postmarkapp.com"], &[])
        .read_from("POSTMARK_SERVER_TOKEN POSTMARK_API_TOKEN"),
    issuer("X", &["api.x.com", "api.twitter.com"], &[
        key("AAAAAAAAAAAAAAAAAAAAA", ALNUM, 5, 30).then(&[part("%", ALNUM.and(PERCENT), 60, 110)]),
    ]),
    issuer("Meta", &["graph.facebook.com"], &[
        key("", DIGITS, 15, 16).then(&[part("|", URL64, 27, 40)]),
    ]),
    issuer("Instagram", &["graph.instagram.com"], &[
        key("IGQV", URL64, 100, 300), key("IGAA", URL64, 100, 300),
    ]),

    // Work tools and content
    issuer("Notion", &["api.notion.com"], &[
        key("ntn_", ALNUM, 46, 46), key("secret_", ALNUM, 43, 43),
    ]).read_from("NOTION_TOKEN"),
    issuer("Linear", &["api.linear.app"], &[
        key("lin_api_", ALNUM, 40, 40), key("lin_oauth_", ALNUM, 40, 64),
    ]),
    issuer("Figma", &["api.figma.com"], &[
        key("figd_", URL64, 40, 44), key("figu_", URL64, 40, 44),
    ]),
    issuer("HubSpot", &["api.hubapi.com"], &[
        key("pat-na1-", UUID, 36, 36), key("pat-na2-", UUID, 36, 36), key("pat-eu1-", UUID, 36, 36),
    ]),
    issuer("Salesforce", &["*.salesforce.com"], &[
        key("00D", ALNUM, 12, 15).then(&[part("!", DOTTED, 90, 120)]),
        key("5Aep861", DOTTED.and(ANY64), 70, 100),
    ]),
    issuer("Trello", &["api.trello.com"], &[key("ATTA", HEX, 72, 72)]),
    issuer("ClickUp", &["api.clickup.com"], &[
        key("pk_", DIGITS, 6, 10).then(&[part("_", UPPER, 32, 32)]),
    ]),
    issuer("Dropbox", &["*.dropboxapi.com"], &[key("sl.", DOTTED, 130, 2000)]),
    issuer("Typeform", &["api.typeform.com"], &[key("tfp_", DOTTED, 58, 60)]),
    issuer("Frame.io", &["api.frame.io"], &[key("fio-u-", ANY64, 64, 64)]),
    issuer("Contentful", &["api.contentful.com"], &[key("CFPAT-", URL64, 43, 64)]),
    issuer("Canva", &["api.canva.com"], &[key("cnvca", URL64, 40, 60)]),
    issuer("Zoho", &["*.zoho.com", "*.zohoapis.com"], &[
        key("1000.", HEX, 32, 32).then(&[part(".", HEX, 32, 32)]),
    ]),
    issuer("Mapbox", &["api.mapbox.com"], &[
        key("sk.eyJ", URL64, 30, 300).then(&[part(".", URL64, 20, 24)]),
    ]),
    issuer("MaxMind", &["*.maxmind.com"], &[
        key("", ALNUM, 6, 6).then(&[part("_", ALNUM, 29, 29), part("_mmk", NOTHING, 0, 0)]),
    ]),
    issuer("Intra 42", &["api.intra.42.fr"], &[
        key("s-s4t2ud-", HEX, 64, 64), key("s-s4t2af-", HEX, 64, 64),
    ]),
];
