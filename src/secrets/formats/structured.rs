//! JSON, YAML and TOML, through their libraries. An error is a line number and nothing else,
//! because the libraries' messages quote the file.

use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;
use toml_edit::{Item, TableLike, Value as Toml};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::document::{Content, Document, Scalar};
use super::syntax::unquoted;

/// As deep as the JSON parser goes.
const MOST_DEPTH: usize = 512;

type Parsed = Result<(), usize>;

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

pub(super) fn json(text: &str, document: &mut Document) -> Parsed {
    // With these allowed, a stray word of a broken value could be taken for a key.
    let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &options)
        .map_err(|error| line_at(text, error.range().start))?;
    if let Some(value) = &parsed.value {
        add_json(text, value, None, None, document);
    }
    Ok(())
}

fn add_json(
    text: &str,
    value: &Json,
    parent: Option<usize>,
    name: Option<&str>,
    document: &mut Document,
) {
    let scalar = match value {
        Json::Object(object) => {
            let table = Some(document.add(parent, name, Content::Table));
            for property in &object.properties {
                add_json(text, &property.value, table, Some(property.name.as_str()), document);
            }
            return;
        }
        Json::Array(array) => {
            let list = Some(document.add(parent, name, Content::List));
            return array
                .elements
                .iter()
                .for_each(|item| add_json(text, item, list, None, document));
        }
        Json::StringLit(string) => Scalar::spelled(&*string.value, unquoted(string.text(text))),
        Json::NullKeyword(_) => Scalar::default(),
        _ => Scalar::new(value.text(text)),
    };
    document.add(parent, name, Content::Scalar(scalar));
    document.locate(value.start()..value.end(), value.start()..value.end());
}

/// Works on the parser's events, so that aliases are never expanded.
pub(super) fn yaml(text: &str, document: &mut Document) -> Parsed {
    let mut parser = Parser::new_from_str(text);
    let mut open: Vec<usize> = Vec::new();
    let mut key: Option<String> = None;
    loop {
        let (event, place) = parser.next_token().map_err(|error| error.marker().line())?;
        let content = match event {
            Event::StreamEnd => return Ok(()),
            Event::MappingStart(..) => Content::Table,
            Event::SequenceStart(..) => Content::List,
            Event::Scalar(text, TScalarStyle::Plain, ..) if text == "~" || text == "null" => {
                Content::Scalar(Scalar::default())
            }
            Event::Scalar(text, ..) => Content::Scalar(Scalar::new(text)),
            Event::Alias(_) => Content::Scalar(Scalar::new("*")),
            Event::MappingEnd | Event::SequenceEnd => {
                open.pop();
                continue;
            }
            _ => continue,
        };
        let parent = open.last().copied();
        let wants_key =
            key.is_none() && parent.is_some_and(|at| document.nodes[at].content == Content::Table);
        match content {
            Content::Scalar(scalar) if wants_key => key = Some(scalar.text),
            Content::Scalar(_) => _ = document.add(parent, key.take().as_deref(), content),
            // A table as a key is a template's `{{ placeholder }}`.
            _ if wants_key || open.len() == MOST_DEPTH => return Err(place.line()),
            _ => open.push(document.add(parent, key.take().as_deref(), content)),
        }
    }
}

pub(super) fn toml(text: &str, document: &mut Document) -> Parsed {
    let parsed = toml_edit::Document::parse(text)
        .map_err(|error| line_at(text, error.span().map_or(0, |span| span.start)))?;
    add_toml_table(text, parsed.as_table(), None, None, document);
    Ok(())
}

fn add_toml_table(
    text: &str,
    table: &dyn TableLike,
    parent: Option<usize>,
    name: Option<&str>,
    document: &mut Document,
) {
    let parent = Some(document.add(parent, name, Content::Table));
    for (name, item) in table.iter() {
        match item {
            Item::Value(value) => add_toml_value(text, value, parent, Some(name), document),
            Item::Table(table) => add_toml_table(text, table, parent, Some(name), document),
            Item::ArrayOfTables(tables) => {
                let list = Some(document.add(parent, Some(name), Content::List));
                tables.iter().for_each(|table| add_toml_table(text, table, list, None, document));
            }
            Item::None => {}
        }
    }
}

fn add_toml_value(
    text: &str,
    value: &Toml,
    parent: Option<usize>,
    name: Option<&str>,
    document: &mut Document,
) {
    let written = value.span().and_then(|span| text.get(span)).unwrap_or_default();
    let scalar = match value {
        Toml::InlineTable(table) => return add_toml_table(text, table, parent, name, document),
        Toml::Array(items) => {
            let list = Some(document.add(parent, name, Content::List));
            return items.iter().for_each(|item| add_toml_value(text, item, list, None, document));
        }
        Toml::String(string) => Scalar::spelled(string.value(), written.trim_matches(['"', '\''])),
        _ => Scalar::new(written),
    };
    document.add(parent, name, Content::Scalar(scalar));
    if let Some(span) = value.span() {
        document.locate(span.clone(), span);
    }
}
