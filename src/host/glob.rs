//! Wildcard matching as git does it, and the text of patterns.

use gix_glob::wildmatch::Mode;

fn case_mode(ignore_case: bool) -> Mode {
    if ignore_case { Mode::IGNORE_CASE } else { Mode::empty() }
}

/// Matches a whole path: only `**` crosses a slash.
pub fn matches_path(glob: &[u8], path: &[u8], ignore_case: bool) -> bool {
    let mode = Mode::NO_MATCH_SLASH_LITERAL | case_mode(ignore_case);
    gix_glob::wildmatch(glob.into(), path.into(), mode)
}

/// Matches a whole text, in which a slash is like any other byte. `?` is one byte.
pub fn matches_text(glob: &[u8], text: &[u8], ignore_case: bool) -> bool {
    gix_glob::wildmatch(glob.into(), text.into(), case_mode(ignore_case))
}

/// Splits `a{b,c}d` at the first list to close: what comes before it, its items, and what follows.
pub fn brace_list(pattern: &str) -> Option<(&str, Vec<&str>, &str)> {
    memchr::memchr(b'{', pattern.as_bytes())?;
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut bytes = pattern.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'{' => open.push(vec![at]),
            b',' => open.last_mut().into_iter().for_each(|marks| marks.push(at)),
            b'}' => {
                if let Some(mut marks) = open.pop().filter(|marks| marks.len() > 1) {
                    marks.push(at);
                    let items =
                        marks.windows(2).map(|pair| &pattern[pair[0] + 1..pair[1]]).collect();
                    return Some((&pattern[..marks[0]], items, &pattern[at + 1..]));
                }
            }
            _ => {}
        }
    }
    None
}

/// Makes a name match only itself, in git's and ripgrep's patterns.
pub fn escape(name: &str) -> String {
    let mut escaped = String::with_capacity(name.len());
    for character in name.chars() {
        if r"\*?[]{}".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
