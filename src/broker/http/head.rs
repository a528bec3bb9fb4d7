//! The start line and header fields of an HTTP/1.1 message.

use std::io::{self, BufRead};

use crate::broker::net::channel::{invalid, read_line};

pub const LARGEST_HEAD: usize = 128 << 10;
const MOST_FIELDS: usize = 256;

#[derive(Default)]
pub struct Fields(pub Vec<(String, Vec<u8>)>);

impl Fields {
    fn of(parsed: &[httparse::Header]) -> Self {
        Self(parsed.iter().map(|field| (field.name.to_owned(), field.value.to_vec())).collect())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a [u8]> {
        let named = self.0.iter().filter(move |(own, _)| own.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.as_slice())
    }

    /// The value, if the field stands exactly once and is text.
    pub fn single<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        let mut values = self.all(name);
        match (values.next(), values.next()) {
            (Some(value), None) => str::from_utf8(value).ok(),
            _ => None,
        }
    }

    /// Whether a field that is a list, such as `Connection`, holds this item.
    pub fn lists(&self, name: &str, item: &str) -> bool {
        let mut items = self.all(name).flat_map(|value| value.split(|&byte| byte == b','));
        items.any(|own| own.trim_ascii().eq_ignore_ascii_case(item.as_bytes()))
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(own, _)| !own.eq_ignore_ascii_case(name));
    }

    pub fn set(&mut self, name: &str, value: impl Into<Vec<u8>>) {
        self.remove(name);
        self.0.push((name.to_owned(), value.into()));
    }

    fn after(&self, start_line: &str) -> Vec<u8> {
        let mut head = [start_line.as_bytes(), b"\r\n"].concat();
        for (name, value) in &self.0 {
            head.extend([name.as_bytes(), b": ", value, b"\r\n"].concat());
        }
        head.extend(b"\r\n");
        head
    }
}

pub struct Request {
    pub method: String,
    /// The path and query.
    pub target: String,
    pub minor_version: u8,
    pub fields: Fields,
}

impl Request {
    /// None if the client has closed the connection.
    pub fn read(reader: &mut impl BufRead) -> io::Result<Option<Self>> {
        let Some(head) = read_head(reader)? else { return Ok(None) };
        let mut fields = [httparse::EMPTY_HEADER; MOST_FIELDS];
        let mut parsed = httparse::Request::new(&mut fields);
        let is_complete = parsed.parse(&head).is_ok_and(|status| status.is_complete());
        match (parsed.method, parsed.path, parsed.version) {
            (Some(method), Some(target), Some(minor_version)) if is_complete => Ok(Some(Self {
                method: method.to_owned(),
                target: target.to_owned(),
                minor_version,
                fields: Fields::of(parsed.headers),
            })),
            _ => Err(invalid("the request is not HTTP/1.1, or has too many fields")),
        }
    }

    pub fn path_and_query(&self) -> (&str, &str) {
        self.target.split_once('?').unwrap_or((&self.target, ""))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.fields.after(&format!("{} {} HTTP/1.{}", self.method, self.target, self.minor_version))
    }
}

pub struct Response {
    pub status: u16,
    pub reason: String,
    pub minor_version: u8,
    pub fields: Fields,
}

impl Response {
    pub fn read(reader: &mut impl BufRead) -> io::Result<Self> {
        let head = read_head(reader)?.ok_or_else(|| invalid("the server closed the connection"))?;
        let mut fields = [httparse::EMPTY_HEADER; MOST_FIELDS];
        let mut parsed = httparse::Response::new(&mut fields);
        let is_complete = parsed.parse(&head).is_ok_and(|status| status.is_complete());
        match (parsed.code, parsed.reason, parsed.version) {
            (Some(status), Some(reason), Some(minor_version)) if is_complete => Ok(Self {
                status,
                reason: reason.to_owned(),
                minor_version,
                fields: Fields::of(parsed.headers),
            }),
            _ => Err(invalid("the reply is not HTTP/1.1, or has too many fields")),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.fields.after(&format!("HTTP/1.{} {} {}", self.minor_version, self.status, self.reason))
    }
}

/// Reads through the first empty line.
pub fn read_head(reader: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut head = Vec::new();
    loop {
        let line = read_line(reader, LARGEST_HEAD - head.len())?;
        if line.is_empty() {
            return if head.is_empty() { Ok(None) } else { Err(invalid("a message was cut off")) };
        }
        head.extend(&line);
        if line == b"\r\n" || line == b"\n" {
            return Ok(Some(head));
        }
    }
}
