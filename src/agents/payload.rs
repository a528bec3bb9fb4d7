//! Reads the JSON that an agent sends.

use std::io::{self, BufRead, Read};

use serde_json::Value;

use super::failure::{Failure, PAYLOAD_LIMIT};

/// Reads one JSON object.
pub fn read(input: impl Read) -> Result<Value, Failure> {
    let mut bytes = Vec::with_capacity(8 << 10);
    let mut input = input.take(PAYLOAD_LIMIT as u64 + 1);
    input.read_to_end(&mut bytes).map_err(|error| Failure::Malformed(error.to_string()))?;
    if bytes.len() > PAYLOAD_LIMIT {
        // Some agents take a closed pipe for a hook that failed, and run the tool.
        let _ = io::copy(&mut input.into_inner(), &mut io::sink());
        return Err(Failure::TooLarge);
    }
    parse(&bytes)
}

/// Reads the object on the next line; `None` at the end of the input.
pub fn read_line(input: &mut impl BufRead) -> io::Result<Option<Result<Value, Failure>>> {
    let mut line = Vec::new();
    input.take(PAYLOAD_LIMIT as u64).read_until(b'\n', &mut line)?;
    if line.len() == PAYLOAD_LIMIT && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some(Err(Failure::TooLarge)));
    }
    Ok((!line.is_empty()).then(|| parse(&line)))
}

fn parse(bytes: &[u8]) -> Result<Value, Failure> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    match serde_json::from_slice(bytes).or_else(|_| serde_json::from_slice(&repaired(bytes))) {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err(Failure::Malformed("it is not a JSON object".to_owned())),
        Err(error) => Err(Failure::Malformed(error.to_string())),
    }
}

/// Repairs two things in strings: half a surrogate pair, which JavaScript writes when it cuts
/// output in an emoji, and raw line breaks, which the Go tool accepts.
fn repaired(json: &[u8]) -> Vec<u8> {
    let surrogate = |bytes: &[u8]| match bytes {
        [b'\\', b'u', b'd' | b'D', digit, _, _, ..] => {
            char::from(*digit).to_digit(16).filter(|d| *d >= 8)
        }
        _ => None,
    };
    let mut fixed = Vec::with_capacity(json.len());
    let (mut rest, mut in_string) = (json, false);
    while let [byte, ..] = rest {
        let (length, replacement): (usize, Option<&[u8]>) = match (byte, surrogate(rest)) {
            (_, Some(8..12)) if matches!(surrogate(&rest[6..]), Some(12..)) => (12, None),
            (_, Some(_)) => (6, Some(br"\ufffd")),
            (b'\\', _) => (rest.len().min(2), None),
            (b'\n', _) if in_string => (1, Some(br"\n")),
            (b'\r', _) if in_string => (1, Some(br"\r")),
            _ => (1, None),
        };
        in_string ^= *byte == b'"';
        fixed.extend_from_slice(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    fixed
}

/// An object's fields, where a missing or mistyped one is a reason to refuse.
pub trait Fields {
    fn field(&self, key: &'static str) -> Result<&Value, Failure>;

    fn optional(&self, key: &'static str) -> Result<Option<&str>, Failure>;

    fn text(&self, key: &'static str) -> Result<&str, Failure> {
        self.optional(key)?.ok_or(Failure::Missing(key))
    }

    fn string(&self, key: &'static str) -> Result<String, Failure> {
        self.text(key).map(str::to_owned)
    }

    /// A text that models often send empty when they mean to leave it out.
    fn filled(&self, key: &'static str) -> Result<Option<String>, Failure> {
        Ok(self.optional(key)?.filter(|text| !text.is_empty()).map(str::to_owned))
    }

    /// A field that holds nothing, a text or a list of texts.
    fn strings(&self, key: &'static str) -> Result<Vec<String>, Failure> {
        match self.field(key) {
            Ok(Value::Array(items)) => items
                .iter()
                .map(|item| item.as_str().map(str::to_owned).ok_or(Failure::Missing(key)))
                .collect(),
            _ => Ok(self.filled(key)?.into_iter().collect()),
        }
    }

    /// The items of a list that may be left out.
    fn items(&self, key: &'static str) -> &[Value] {
        self.field(key).ok().and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    fn has(&self, key: &'static str) -> bool {
        self.field(key).is_ok()
    }
}

impl Fields for Value {
    fn field(&self, key: &'static str) -> Result<&Value, Failure> {
        self.get(key).filter(|value| !value.is_null()).ok_or(Failure::Missing(key))
    }

    fn optional(&self, key: &'static str) -> Result<Option<&str>, Failure> {
        self.field(key).ok().map(|value| value.as_str().ok_or(Failure::Missing(key))).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repairs_only_what_is_broken() {
        let payload =
            read(&b"{\n\"a\":\"x\\ud83d\",\"b\":\"\\ud83d\\ude00\\ude00\\\\ud83d\\\"\n\"}"[..])
                .unwrap();
        assert_eq!(payload["a"], "x\u{fffd}");
        assert_eq!(payload["b"], "\u{1f600}\u{fffd}\\ud83d\"\n");
    }

    #[test]
    fn refuses_a_payload_past_the_limit() {
        let endless = io::repeat(b' ').take(PAYLOAD_LIMIT as u64 + 2);
        assert!(matches!(read(endless), Err(Failure::TooLarge)));
    }
}
