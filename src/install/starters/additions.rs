//! The lines that `setup` adds to a policy, from what the files hold.

use std::collections::{BTreeMap, BTreeSet};

use crate::host::glob;
use crate::install::contents::{Examined, Holding, Placement};
use crate::policy::{Rule, Section};

/// From this many exceptions in one folder with one ending, a wildcard stands for them.
const FEWEST_FOR_WILDCARD: usize = 3;

/// What is to be done about one file.
pub struct Addition<'a> {
    pub file: &'a Examined,
    pub advice: Placement,
    /// For [`Placement::Open`], the starter's rule that closes it.
    pub closed_by: Option<Rule>,
}

/// The policy with the additions at its end. `start` is what its paths start with, and `closed`
/// are the files that must stay unreadable.
pub fn added_to(text: &str, additions: &[Addition], start: &str, closed: &[&Examined]) -> String {
    let mut text = text.to_owned();
    let mut blocks = BTreeMap::<(usize, &str), BTreeSet<String>>::new();
    let mut add = |order, header, line| blocks.entry((order, header)).or_default().insert(line);
    for Addition { file, advice, closed_by } in additions {
        let rule = format!("{start}{}", pattern_for(&file.name));
        match (advice, closed_by) {
            (Placement::List(Section::Read), _) => add(3, "[read, delete]", rule),
            (Placement::List(Section::Use), _) => add(4, "[use, delete]", rule),
            (Placement::List(_), _) => add(2, "[mask]", rule),
            (Placement::Open, None) => continue,
            (Placement::Open, Some(closer)) => {
                let header = match closer.section {
                    Section::Read => "[read, delete]  # committed, and not secret",
                    _ => "[use, delete]  # committed settings",
                };
                if closer.folders_only {
                    text = with_folder_opened(&text, closer);
                    for (end, _) in file.name.match_indices('/').skip(1) {
                        add(0, header, format!("!{start}{}/", pattern_for(&file.name[..end])));
                    }
                }
                if file.body == Holding::Settings
                    || !file.secrets.is_empty() && !file.is_for_tests()
                {
                    add(2, "[mask]", rule.clone());
                }
                let wildcard = wildcard_for(file, additions, closed);
                add(0, header, format!("!{}", wildcard.map_or(rule, |it| format!("{start}{it}"))))
            }
        };
    }
    if blocks.is_empty() {
        return text;
    }
    if !text.is_empty() {
        text += if text.ends_with('\n') { "\n" } else { "\n\n" };
    }
    text += "# From `readignore setup`, by what these files hold.\n";
    for ((_, header), lines) in blocks {
        text.extend([header, "\n"]);
        text.extend(lines.iter().flat_map(|line| [line, "\n"]));
    }
    text
}

/// Nothing is re-allowed below an excluded folder, so the rule is made to name what it holds.
fn with_folder_opened(text: &str, rule: &Rule) -> String {
    let depth = if rule.anchored { "" } else { "**/" };
    let line = |line: &str| match line.trim_end() == rule.text {
        true => format!("{depth}{}**\n", rule.text),
        false => line.to_owned(),
    };
    text.split_inclusive('\n').map(line).collect()
}

fn wildcard_for(file: &Examined, additions: &[Addition], closed: &[&Examined]) -> Option<String> {
    fn group(file: &Examined) -> Option<(&str, &str)> {
        let (folder, name) = file.name.rsplit_once('/')?;
        Some((folder, name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty())?.1))
    }
    let (folder, ending) = group(file)?;
    let is_beside = |other: &Examined| group(other) == Some((folder, ending));
    let opened = additions.iter().filter(|it| it.advice == Placement::Open && is_beside(it.file));
    let is_group = opened.take(FEWEST_FOR_WILDCARD).count() == FEWEST_FOR_WILDCARD;
    (is_group && file.is_for_tests() && !closed.iter().any(|other| is_beside(other)))
        .then(|| format!("{}/*.{}", pattern_for(folder), pattern_for(ending)))
}

/// A pattern for one path. `?` stands for each byte that a policy's line cannot hold plainly.
pub fn pattern_for(name: &str) -> String {
    let mut pattern = String::new();
    for character in glob::escape(&name.replace('\\', "\0")).chars() {
        match character {
            char::REPLACEMENT_CHARACTER => pattern.push('*'),
            _ if character == '#' || character.is_control() || is_odd_space(character) => {
                pattern += &"?".repeat(character.len_utf8());
            }
            _ => pattern.push(character),
        }
    }
    if pattern.ends_with(' ') {
        pattern.replace_range(pattern.len() - 1.., "?");
    }
    pattern
}

fn is_odd_space(character: char) -> bool {
    character != ' ' && character.is_whitespace()
}
