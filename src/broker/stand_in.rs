//! Makes a stand-in: text of a secret's shape and length, derived from its name alone.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use sha2::{Digest, Sha256};

use crate::secrets::issuer_of;

/// The narrowest one that holds a secret is used. Each starts with a character that the ones
/// before it lack, and so does each stand-in: the stand-in of a stand-in is itself.
const ALPHABETS: [&[u8]; 5] = [
    b"1234567890",
    b"abcdef0123456789",
    b"ABCDEF0123456789",
    b"SABCDEFGHIJKLMNOPQRTUVWXYZ234567",
    b"sabcdefghijklmnopqrtuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
];
const UUID_GROUPS: [usize; 5] = [8, 4, 4, 4, 12];

pub fn make(label: &[u8], real: &str) -> String {
    let mut dice = Dice { label, counter: 0 };
    let parts: Vec<&str> = real.split('.').collect();
    if let [header, claims, signature] = parts[..]
        && header.starts_with("eyJ")
    {
        let header = json_in_base64(r#"{"alg":"HS256"}"#, header.len());
        let claims = json_in_base64(r#"{"sub":"x"}"#, claims.len());
        return format!("{header}.{claims}.{}", dice.like(signature));
    }
    if real.starts_with("-----BEGIN ") {
        let is_armor = |line: &str| line.starts_with("-----") && line.trim_end().ends_with("-----");
        let line = |line: &str| if is_armor(line) { line.to_owned() } else { dice.like(line) };
        return real.split('\n').map(line).collect::<Vec<_>>().join("\n");
    }
    if real.split('-').map(str::len).eq(UUID_GROUPS) {
        let groups = UUID_GROUPS.map(|length| dice.draw(ALPHABETS[1], length));
        // Validators want the digits that mark version 4.
        let [first, second, third, fourth, fifth] = groups;
        return format!("{first}-{second}-4{}-a{}-{fifth}", &third[1..], &fourth[1..]);
    }
    // Laravel marks its keys so.
    let prefixes = [issuer_of(real).map_or("", |issued| issued.prefix), "base64:"];
    let prefix = prefixes.into_iter().find(|it| !it.is_empty() && real.starts_with(it));
    let (prefix, rest) = real.split_at(prefix.map_or(0, str::len));
    prefix.to_owned() + &dice.like(rest)
}

/// Libraries decode a token's first two parts to look at it.
fn json_in_base64(json: &str, length: usize) -> String {
    let padded = format!("{json:<width$}", width = length * 3 / 4 + 1);
    let mut encoded = BASE64_URL_SAFE_NO_PAD.encode(&padded[..length * 3 / 4]);
    encoded.extend(std::iter::repeat_n('A', length - encoded.len()));
    encoded
}

struct Dice<'a> {
    label: &'a [u8],
    counter: u64,
}

impl Dice<'_> {
    fn like(&mut self, real: &str) -> String {
        let body = real.trim_end_matches('=');
        let is_base64 =
            real.len().is_multiple_of(4) && (1..=2).contains(&(real.len() - body.len()));
        let widest = ALPHABETS[ALPHABETS.len() - 1];
        if is_base64 {
            // The bits that padding leaves over must be zero.
            return self.draw(widest, body.len() - 1) + "A" + &real[body.len()..];
        }
        let holds = |alphabet: &&[u8]| real.bytes().all(|byte| alphabet.contains(&byte));
        self.draw(ALPHABETS.into_iter().find(holds).unwrap_or(widest), real.len())
    }

    fn draw(&mut self, alphabet: &[u8], length: usize) -> String {
        let blocks = std::iter::repeat_with(|| {
            self.counter += 1;
            Sha256::new()
                .chain_update(self.counter.to_be_bytes())
                .chain_update(self.label)
                .finalize()
        });
        let drawn = blocks.flatten().map(|byte| alphabet[usize::from(byte) % alphabet.len()]);
        std::iter::once(alphabet[0]).chain(drawn).take(length).map(char::from).collect()
    }
}
