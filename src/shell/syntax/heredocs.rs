//! Lifts the bodies of heredocs out of a command line.

use super::lifted::Lifted;
use super::scanner::{PendingDocument, Scanner};
use crate::shell::error::{Error, Result};

impl Scanner<'_> {
    /// `<<END` becomes `<<<` and a lifted word, which gets its text at the end of the line.
    pub fn scan_document_start(&mut self, strips_tabs: bool, start: usize) -> Result<()> {
        self.push_operator("<<<", start);
        self.skip_blanks();
        let typed = self.word()?;
        if typed.is_empty() {
            return Err(Error::Syntax("a heredoc has no delimiter"));
        }
        let expands = !typed.contains(['\'', '"', '\\']);
        let delimiter =
            brush_parser::unquote_str(typed.strip_prefix("$'").map_or(&typed, |_| &typed[1..]));
        self.documents.push(PendingDocument {
            number: self.lifted.len(),
            delimiter,
            strips_tabs,
            expands,
        });
        let word = self.lift(Lifted::Document { text: "".into(), expands, body: 0..0 });
        self.push_word(word, start);
        self.starts_command = false;
        Ok(())
    }

    pub fn read_documents(&mut self) -> Result<()> {
        for document in std::mem::take(&mut self.documents) {
            let (start, whole) = (self.at, self.text);
            let (end, next) = self.find_delimiter(&document);
            self.text = &whole[..end];
            let mut text = if document.expands {
                self.expanding_text()?
            } else {
                whole[start..end].to_owned()
            };
            if document.strips_tabs {
                text =
                    text.split_inclusive('\n').map(|line| line.trim_start_matches('\t')).collect();
            }
            self.lifted[document.number] =
                Lifted::Document { text: text.into(), expands: document.expands, body: start..end };
            (self.text, self.at) = (whole, next);
        }
        Ok(())
    }

    /// Where the body ends and where the command goes on. Like bash, accepts the end of the input.
    fn find_delimiter(&self, document: &PendingDocument) -> (usize, usize) {
        let (mut start, mut joined) = (self.at, String::new());
        for line in self.rest().split_inclusive('\n') {
            let content = line.strip_suffix('\n').unwrap_or(line);
            let content = if document.strips_tabs && joined.is_empty() {
                content.trim_start_matches('\t')
            } else {
                content
            };
            let backslashes = content.len() - content.trim_end_matches('\\').len();
            if document.expands && backslashes % 2 == 1 {
                joined.push_str(&content[..content.len() - 1]);
            } else {
                match document
                    .delimiter
                    .strip_prefix(&joined)
                    .and_then(|rest| content.strip_prefix(rest))
                {
                    Some("") => return (start, start + line.len()),
                    Some(after) if self.in_substitution && after.trim_start().starts_with(')') => {
                        return (start, start + line.trim_end_matches('\n').len() - after.len());
                    }
                    _ => joined.clear(),
                }
            }
            start += line.len();
        }
        (start, start)
    }
}
