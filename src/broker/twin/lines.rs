//! Writes the twins of formats that have an entry to a line.

use crate::broker::endpoint::{Endpoint, Protocol};
use crate::broker::value::Value;
use crate::secrets::Judging;
use crate::secrets::edit::dotenv_value;
use crate::secrets::formats::{Content, Document, Format};

/// The lines of a file that holds only URLs, as `.git-credentials` does.
pub fn urls(text: &str) -> Option<Vec<Value>> {
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let is_url = |line: &&str| {
        let scheme = line.split_once("://").map(|(scheme, _)| scheme);
        scheme.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_lowercase()))
            && !line.contains(char::is_whitespace)
    };
    let judged = |line: &&str| Value::judged("url", line, Judging::DoubtIsSecret);
    (!lines.is_empty() && lines.iter().all(is_url)).then(|| lines.iter().map(judged).collect())
}

/// Dotenv and INI: each entry as it is written up to its value's end.
pub fn entries(text: &str, document: &Document, shown: &[String]) -> Option<String> {
    let (mut twin, mut shown) = (String::new(), shown.iter());
    for node in &document.nodes {
        let Content::Scalar(scalar) = &node.content else {
            twin += &format!("[{}]\n", node.name.as_ref()?);
            continue;
        };
        let (extent, shown) = (node.extent.as_ref()?, shown.next()?);
        let written = &text[extent.value.clone()];
        twin += &text[extent.entry.start..extent.value.start];
        if *shown == scalar.text {
            twin += written;
        } else if written.contains(&scalar.text) {
            twin += &written.replacen(&scalar.text, shown, 1);
        } else if document.format == Format::Dotenv {
            twin += &dotenv_value(shown)?;
        } else {
            twin += &shown.replace('\n', "\n  ");
        }
        twin.push('\n');
    }
    Some(twin)
}

pub fn netrc(values: &[Value], shown: &[String]) -> String {
    values.iter().zip(shown).map(|(value, shown)| format!("{} {shown}\n", value.name())).collect()
}

pub fn pgpass(values: &[Value], shown: &[String]) -> String {
    let field = |(value, shown): (&Value, &String)| {
        let end = if value.name() == "password" { '\n' } else { ':' };
        format!("{}{end}", shown.replace('\\', "\\\\").replace(':', "\\:"))
    };
    values.iter().zip(shown).map(field).collect()
}

/// The server of the `.netrc` or `.pgpass` entry that these values end in.
pub fn server_of_entry(format: Format, before: &[Value]) -> Option<Endpoint> {
    let last = |name| before.iter().rfind(|value| value.name() == name).map(|it| it.text.as_str());
    match format {
        Format::Netrc => Endpoint::parse(last("machine")?, Protocol::Https),
        Format::Pgpass => {
            let endpoint = Endpoint::parse(last("host")?, Protocol::Postgres)?;
            Some(Endpoint { port: last("port")?.parse().unwrap_or(endpoint.port), ..endpoint })
        }
        _ => None,
    }
}
