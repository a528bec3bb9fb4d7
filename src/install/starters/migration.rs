//! Moves an older starter's lines to the sections of today's, and keeps the user's own.

use crate::policy::Section;

/// A line that is neither blank nor a header, with the header that it stands under.
#[derive(Clone, PartialEq)]
struct PolicyLine<'a> {
    header: Option<String>,
    text: &'a str,
}

impl PolicyLine<'_> {
    fn is_rule(&self) -> bool {
        !self.text.starts_with('#')
    }

    fn is_exception(&self) -> bool {
        self.text.starts_with('!') && !self.text.starts_with("!include")
    }
}

/// What a policy holds beside an older starter.
pub struct Leftovers {
    /// The older starter's rules that the user has taken out.
    pub removed: Vec<String>,
    /// The user's lines before any header.
    pub first_lines: String,
    /// The user's other lines, with their headers.
    pub sections: String,
}

/// `None` unless most rules of `older` still stand in `text`. `is_added` knows the lines that
/// `setup` wrote beside them.
pub fn leftovers(text: &str, older: &str, is_added: &dyn Fn(&str) -> bool) -> Option<Leftovers> {
    let (present, older) = (lines(text), lines(older));
    let (kept, removed): (Vec<_>, Vec<_>) =
        older.iter().filter(|line| line.is_rule()).partition(|line| present.contains(line));
    if kept.len() <= removed.len() {
        return None;
    }
    let own: Vec<_> =
        present.iter().filter(|line| !older.contains(line) && !is_added(line.text)).collect();

    // An exception that was made to [read] must follow its rule to the new sections.
    let (mut for_use, mut for_delete) = (String::new(), String::new());
    for line in own.iter().filter(|line| line.is_exception()) {
        match line.header.as_deref() {
            Some("[read]") => for_use.extend([line.text, "\n"]),
            // Of the rules before any header, only those for JSON files have moved.
            None if line.text.ends_with(".json") => for_use.extend([line.text, "\n"]),
            None => for_delete.extend([line.text, "\n"]),
            Some(_) => {}
        }
    }
    let (mut first_lines, mut sections, mut header) = (String::new(), String::new(), None);
    for (name, exceptions) in [("[use, delete]", for_use), ("[delete]", for_delete)] {
        if !exceptions.is_empty() {
            sections += &format!("\n{name}  # your exceptions\n{exceptions}");
        }
    }
    for line in own {
        let Some(name) = &line.header else {
            first_lines.extend([line.text, "\n"]);
            continue;
        };
        if header.replace(name) != Some(name) {
            sections += &format!("\n{name}\n");
        }
        sections.extend([line.text, "\n"]);
    }
    let removed = removed.iter().map(|line| line.text.to_owned()).collect();
    Some(Leftovers { removed, first_lines, sections })
}

fn lines(text: &str) -> Vec<PolicyLine<'_>> {
    let (mut found, mut header) = (Vec::new(), None);
    for text in text.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}')) {
        // A backslash keeps the space after it.
        let text = if text.ends_with("\\ ") { text.trim_start() } else { text.trim() };
        if let Some(names) = sections_in(text) {
            header = Some(format!("[{}]", names.join(", ")));
        } else if !text.is_empty() {
            found.push(PolicyLine { header: header.clone(), text });
        }
    }
    found
}

/// The sections that a header names, in lower case. `None` for any other line.
fn sections_in(line: &str) -> Option<Vec<&'static str>> {
    let (names, after) = line.strip_prefix('[')?.split_once(']')?;
    let known = |name: &str| {
        Section::ALL.into_iter().map(Section::name).find(|it| name.eq_ignore_ascii_case(it))
    };
    let names = names.split([',', ' ', '\t']).filter(|name| !name.is_empty());
    let stands_alone = after.is_empty() || after.trim_start().starts_with('#');
    if stands_alone { names.map(known).collect() } else { None }
}
