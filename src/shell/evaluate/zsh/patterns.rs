//! Zsh's patterns, written as bash's extended ones.

use super::reading::{take, take_character, take_while};

/// `is_extended` gives `^` and `#` their meaning. Where the two differ, the result matches more.
pub fn as_bash(pattern: &str, is_extended: bool) -> String {
    let (mut rest, mut written) = (pattern, String::new());
    // Where the latest character or group starts, and likewise for each open group.
    let (mut latest, mut groups) = (0, Vec::new());
    // How many groups were open at each `^` that still holds.
    let mut negations = Vec::new();
    while let Some(character) = take_character(&mut rest) {
        while "/|)".contains(character)
            && negations.pop_if(|depth| *depth == groups.len()).is_some()
        {
            written.push(')');
        }
        let mut start = written.len();
        match character {
            '\\' => written.extend(['\\'].into_iter().chain(take_character(&mut rest))),
            '[' if rest.contains(']') => {
                written.push('[');
                written.push_str(take_while(&mut rest, |c| c != ']'));
                written.extend(take_character(&mut rest));
            }
            '*' => {
                let is_repeated = !take_while(&mut rest, |c| c == '*').is_empty();
                written.push_str(if is_repeated && rest.starts_with('/') { "**" } else { "*" });
            }
            '(' if take(&mut rest, "*/)#") => written.push_str("**/"),
            '(' if rest.starts_with('#') => {
                take_while(&mut rest, |c| c != ')');
                take_character(&mut rest);
            }
            '(' => {
                groups.push(start);
                written.push_str("@(");
            }
            ')' => {
                start = groups.pop().unwrap_or(start);
                written.push(')');
            }
            '^' if is_extended => {
                negations.push(groups.len());
                written.push_str("!(");
            }
            '#' if is_extended && start > 0 => {
                written.insert_str(latest, if take(&mut rest, "#") { "+(" } else { "*(" });
                written.push(')');
                start = latest;
            }
            _ => written.push(character),
        }
        latest = start;
    }
    written + &")".repeat(negations.len())
}

#[cfg(test)]
mod tests {
    #[test]
    fn groups_negations_and_repeats_are_translated() {
        for (zsh, bash) in [
            ("*.(js|ts)", "*.@(js|ts)"),
            ("^*.md/x", "!(*.md)/x"),
            ("a[0-9]##(b|c)#", "a+([0-9])*(@(b|c))"),
            (r"***/a**\(", r"**/a*\("),
        ] {
            assert_eq!(super::as_bash(zsh, true), bash);
        }
    }
}
