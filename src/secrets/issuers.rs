//! Who issues a token, and which hosts take it.

use std::fmt;

use serde::Serialize;

/// Whether a key works on real data.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum KeyMode {
    Live,
    Test,
}

/// What a token's shape says of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Issued {
    pub name: &'static str,
    /// How every such token starts, which is no secret.
    pub prefix: &'static str,
    /// None where the shape does not tell.
    pub mode: Option<KeyMode>,
    /// The hosts that take it. `*.` stands for one or more labels.
    #[serde(skip)]
    pub hosts: &'static [&'static str],
}

impl fmt::Display for Issued {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.mode {
            Some(KeyMode::Live) => write!(formatter, "{} live key", self.name),
            Some(KeyMode::Test) => write!(formatter, "{} test key", self.name),
            None => write!(formatter, "{} key", self.name),
        }
    }
}

const STRIPE: &[&str] = &["api.stripe.com"];
const AWS: &[&str] = &["*.amazonaws.com"];
const ISSUERS: [Issued; 6] = [
    Issued { name: "Stripe", prefix: "sk_live_", mode: Some(KeyMode::Live), hosts: STRIPE },
    Issued { name: "Stripe", prefix: "sk_test_", mode: Some(KeyMode::Test), hosts: STRIPE },
    Issued { name: "GitHub", prefix: "ghp_", mode: None, hosts: &["github.com", "api.github.com"] },
    Issued { name: "OpenAI", prefix: "sk-proj-", mode: None, hosts: &["api.openai.com"] },
    Issued { name: "Anthropic", prefix: "sk-ant-", mode: None, hosts: &["api.anthropic.com"] },
    Issued { name: "AWS", prefix: "AKIA", mode: None, hosts: AWS },
];

/// The issuer of a whole value, by its shape.
pub fn issuer_of(value: &str) -> Option<Issued> {
    let fits =
        |issued: &Issued| value.strip_prefix(issued.prefix).is_some_and(|rest| rest.len() >= 16);
    ISSUERS.into_iter().find(fits)
}

/// The issuer that a well-known variable belongs to, for secrets that have no shape of their own.
pub fn issuer_of_variable(name: &str) -> Option<Issued> {
    let is_aws = matches!(name, "AWS_SECRET_ACCESS_KEY" | "AWS_SESSION_TOKEN");
    is_aws.then_some(Issued { name: "AWS", prefix: "", mode: None, hosts: AWS })
}
