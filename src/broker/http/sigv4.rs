//! AWS Signature Version 4. The secret key is never sent, so the request is signed again.

use hmac::{Hmac, KeyInit, Mac};
use percent_encoding::{AsciiSet, percent_decode_str, percent_encode, utf8_percent_encode};
use sha2::{Digest, Sha256};

use super::head::Request;
use crate::broker::credential::Keyring;
use crate::broker::scrub::RESERVED;

const ALGORITHM: &str = "AWS4-HMAC-SHA256";
const RESERVED_IN_PATH: &AsciiSet = &RESERVED.remove(b'/');

/// What a request's `Authorization` field says.
pub struct Authorization {
    /// `DATE/REGION/SERVICE/aws4_request`.
    scope: String,
    signed_fields: String,
    signature: String,
}

impl Authorization {
    pub fn of(request: &Request) -> Option<Self> {
        let parameters = request.fields.single("authorization")?.strip_prefix(ALGORITHM)?;
        let parameter = |prefix: &str| {
            parameters.split(',').find_map(|parameter| parameter.trim().strip_prefix(prefix))
        };
        Some(Self {
            scope: parameter("Credential=")?.split_once('/')?.1.to_owned(),
            signed_fields: parameter("SignedHeaders=")?.to_owned(),
            signature: parameter("Signature=")?.to_owned(),
        })
    }

    /// The real key, if the request was signed with a stand-in. Call this before any swap.
    pub fn real_key(
        &self,
        request: &Request,
        body_hash: &str,
        keys: &mut Keyring,
    ) -> Option<String> {
        let mut stand_ins = keys.credentials().iter().map(|it| &it.stand_in);
        let used = stand_ins.find(|key| self.sign(request, body_hash, key) == self.signature)?;
        keys.real_for(used.clone().as_bytes())
    }

    pub fn sign_again(&self, request: &mut Request, body_hash: &str, key: &str) {
        let signature = self.sign(request, body_hash, key);
        if let Some(field) = request.fields.single("authorization") {
            request.fields.set("Authorization", field.replace(&self.signature, &signature));
        }
    }

    fn sign(&self, request: &Request, body_hash: &str, key: &str) -> String {
        let time = request.fields.single("x-amz-date").unwrap_or("");
        let digest = hash(self.canonical(request, body_hash).as_bytes());
        let to_sign = format!("{ALGORITHM}\n{time}\n{}\n{digest}", self.scope);
        let messages = self.scope.split('/').chain([to_sign.as_str()]);
        hex::encode(messages.fold(format!("AWS4{key}").into_bytes(), hmac))
    }

    fn canonical(&self, request: &Request, body_hash: &str) -> String {
        let (path, query) = request.path_and_query();
        // Every service but S3 escapes the path a second time.
        let path = if self.scope.split('/').nth(2).is_some_and(|it| it.starts_with("s3")) {
            path.to_owned()
        } else {
            utf8_percent_encode(path, RESERVED_IN_PATH).to_string()
        };
        let mut fields = String::new();
        for name in self.signed_fields.split(';') {
            let values: Vec<_> = request.fields.all(name).map(with_single_spaces).collect();
            fields += &format!("{name}:{}\n", values.join(","));
        }
        let query = canonical_query(query);
        [&request.method, &path, &query, &fields, &self.signed_fields, body_hash].join("\n")
    }
}

fn canonical_query(query: &str) -> String {
    let escaped =
        |text| percent_encode(&percent_decode_str(text).collect::<Vec<u8>>(), RESERVED).to_string();
    let pairs = query.split('&').filter(|pair| !pair.is_empty());
    let pairs = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let mut pairs: Vec<_> = pairs.map(|(name, value)| (escaped(name), escaped(value))).collect();
    pairs.sort();
    pairs.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("&")
}

fn with_single_spaces(value: &[u8]) -> String {
    String::from_utf8_lossy(value).split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn hmac(key: Vec<u8>, message: &str) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(&key).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes().to_vec()
}
