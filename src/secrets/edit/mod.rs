//! Changes one key of a settings file, and keeps every other byte.
//!
//! Each format's file proposes a new text. It is parsed again, and stands only if the one key has
//! the value that was asked for and every other is as it was.

mod hcl;
mod json;
mod lines;
mod request;
mod target;
mod toml;
mod yaml;

use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

pub use self::lines::dotenv_value;
pub use self::request::{Author, Edit, Error, NewValue};
use self::target::{Literal, Target};
use super::formats::{Content, Document, Format};
use super::judge::JudgedFile;
use super::secret::Judging;
use super::source::MARKER_PREFIX;

pub const LARGEST_FILE: usize = 16 << 20;
const GENERATED_BYTES: usize = 32;

/// The file's new contents. `path` tells the format, and is not opened.
pub fn apply(path: &Path, old: &[u8], edit: &Edit) -> Result<Vec<u8>, Error> {
    if old.len() > LARGEST_FILE {
        return Err(Error::TooLarge(LARGEST_FILE >> 20));
    }
    let (encoding, mark_length) = Encoding::for_bom(old).unwrap_or((UTF_8, 0));
    let (mark, body) = old.split_at(mark_length);
    let text = encoding.decode_without_bom_handling_and_without_replacement(body);
    let text = text.ok_or(Error::NotText)?;
    let new = if text.contains('\r') && !text.contains('\n') {
        edit_text(path, &text.replace('\r', "\n"), edit)?.replace('\n', "\r")
    } else {
        edit_text(path, &text, edit)?
    };
    let body = match encoding {
        _ if encoding == UTF_8 => new.into_bytes(),
        _ if encoding == UTF_16LE => new.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => new.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    };
    Ok([mark, &body].concat())
}

fn edit_text(path: &Path, text: &str, edit: &Edit) -> Result<String, Error> {
    let file = JudgedFile::new(path, text, Judging::DoubtIsSecret);
    let document = &file.document;
    // An empty file with no telling name becomes a dotenv file.
    let format = match Format::by_name(path) {
        None if text.trim().is_empty() => Format::Dotenv,
        _ => document.format,
    };
    let is_structured = matches!(format, Format::Json | Format::Yaml | Format::Toml | Format::Hcl);
    // After an unclosed quote, what looks like an entry may be part of a value.
    let is_unsure = is_structured || document.sure_nodes() < document.nodes.len();
    if is_unsure && let Some(flaw) = document.flaws.first() {
        return Err(Error::Flawed(*flaw));
    }
    let target = Target::find(document, format, &edit.key)?;
    if edit.author == Author::Agent
        && target.nodes.iter().any(|&it| file.secrecy(it).holds_secret())
    {
        return Err(Error::HoldsSecret);
    }
    if edit.value.is_none() && target.nodes.is_empty() {
        return Ok(text.to_owned());
    }
    let value =
        edit.value.as_ref().map(|value| literal(value, text, document, &target)).transpose()?;
    let value = value.as_ref();
    let proposed = match format {
        Format::Dotenv | Format::Ini => lines::edit(text, document, format, &target, value),
        Format::Json => json::edit(text, document, &target, value),
        Format::Toml => toml::edit(text, document, &target, value),
        Format::Hcl => hcl::edit(text, document, &target, value),
        Format::Yaml => yaml::edit(text, &target, value),
        _ => return Err(Error::UnknownFormat),
    };
    let proposed = proposed.ok_or(Error::CannotBeWritten)?;
    let after = match format {
        Format::Dotenv => super::formats::dotenv::parse(&proposed, &|_| None),
        _ => Document::parse(path, &proposed),
    };
    let expected = value.map(|value| value.text.as_str());
    if after.flaws.len() > document.flaws.len()
        || !target.is_only_change(document, &after, expected)
    {
        return Err(Error::CannotBeWritten);
    }
    Ok(proposed)
}

fn literal(
    value: &NewValue,
    text: &str,
    document: &Document,
    target: &Target,
) -> Result<Literal, Error> {
    let given = match value {
        NewValue::Given(given) if given.contains(MARKER_PREFIX) => return Err(Error::Marker),
        NewValue::Given(given) => given.clone(),
        NewValue::Typed(typed) => return Ok(Literal { text: typed.clone(), is_string: true }),
        NewValue::Generated => {
            let mut random = [0; GENERATED_BYTES];
            getrandom::fill(&mut random).map_err(Error::NoRandomness)?;
            return Ok(Literal { text: hex::encode(random), is_string: true });
        }
    };
    let was_string = target.nodes.iter().map(|&node| &document.nodes[node]).any(|node| {
        let written = node.extent.as_ref().map(|extent| &text[extent.value.clone()]);
        matches!(node.content, Content::Scalar(_))
            && written.is_some_and(|it| it.starts_with(['"', '\'']))
    });
    let is_bare = matches!(
        serde_json::from_str(&given),
        Ok(serde_json::Value::Bool(_) | serde_json::Value::Number(_))
    );
    Ok(Literal { is_string: was_string || !is_bare || given.trim() != given, text: given })
}
