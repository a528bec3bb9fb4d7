//! Chooses the reader for a file.

use std::path::Path;

use super::document::{Document, Flaw, Format};
use super::{assignments, dotenv, loose, pem, plain, structured};

impl Document {
    /// Reads any text. What does not follow its format is searched for pairs.
    pub fn parse(path: &Path, text: &str) -> Self {
        let promised = Format::by_name(path);
        let mut document = Self::new(promised.unwrap_or_else(|| Format::by_contents(text)));
        let parsed = match document.format {
            Format::Json => structured::json(text, &mut document),
            Format::Yaml => structured::yaml(text, &mut document),
            Format::Toml => structured::toml(text, &mut document),
            Format::Dotenv => return dotenv::parse(text, &|_| None),
            Format::Hcl | Format::Python | Format::Php => {
                assignments::read(text, &mut document);
                Ok(())
            }
            _ => {
                plain::read(text, &mut document);
                Ok(())
            }
        };
        if let Err(line) = parsed {
            document.nodes.clear();
            if promised.is_none() {
                document.format =
                    if text.trim().contains('\n') { Format::Text } else { Format::Token };
                plain::read(text, &mut document);
            } else {
                document.flaws.push(Flaw { line, cause: "the syntax is not valid" });
                document.unsure_from = Some(0);
                loose::read(text, &mut document);
            }
        }
        document
    }
}

impl Format {
    fn by_contents(text: &str) -> Self {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let is_one_line = lines.clone().nth(1).is_none();
        let first =
            lines.find(|line| is_one_line || !line.starts_with(['#', ';'])).unwrap_or_default();
        if first.starts_with(pem::BEGIN) {
            Self::Pem
        } else if !is_one_line && plain::section_name(first).is_some() {
            Self::Ini
        } else if first.starts_with(['{', '[']) {
            Self::Json
        } else if dotenv::is_likely(text) {
            Self::Dotenv
        } else if first.starts_with("machine ") {
            Self::Netrc
        } else if first == "---" || first.starts_with("apiVersion:") {
            Self::Yaml
        } else if is_one_line {
            Self::Token
        } else {
            Self::Text
        }
    }
}
