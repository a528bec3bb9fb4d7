//! Writes words so that a shell reads them back unchanged.

// PowerShell takes typographic quotes for plain ones.
pub(super) const SINGLE_QUOTES: [char; 5] = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'];
pub(super) const DOUBLE_QUOTES: [char; 4] = ['"', '\u{201c}', '\u{201d}', '\u{201e}'];

/// Quotes one word for a POSIX shell, unless it needs none.
pub fn quote(word: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"+,-./:@_".contains(&byte);
    if !word.is_empty() && word.bytes().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Quotes each word and joins them into a command line.
pub fn join(words: &[String]) -> String {
    words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
}

/// The words of a POSIX command line, quoted for PowerShell.
pub(super) fn for_powershell(line: &str) -> String {
    shlex::Shlex::new(line).map(|word| powershell_string(&word)).collect::<Vec<_>>().join(" ")
}

/// Grep's `--exclude` options, as `Select-String` takes them. It matches a file's whole path.
pub(super) fn for_select_string(line: &str) -> String {
    let pattern = |option: String| {
        let glob = option.split_once('=').map_or(&*option, |(_, glob)| glob);
        let names = glob.split('/').filter(|name| !matches!(*name, "" | "." | ".."));
        // Its escape is a backtick, and a name's own special characters are rare enough for `?`.
        let mut pattern = String::from("*");
        for name in names.skip_while(|name| name.ends_with(':')) {
            pattern += r"[\/]";
            let mut characters = name.chars();
            while let Some(character) = characters.next() {
                let is_special =
                    character == '`' || character == '\\' && characters.next().is_some();
                pattern.push(if is_special { '?' } else { character });
            }
        }
        powershell_string(&pattern)
    };
    format!("-Exclude {}", shlex::Shlex::new(line).map(pattern).collect::<Vec<_>>().join(","))
}

/// In double quotes where they do, since cmd reads those too.
fn powershell_string(word: &str) -> String {
    if !word.contains(DOUBLE_QUOTES) && !word.contains(['$', '`', '%']) {
        return format!("\"{word}\"");
    }
    powershell_quote(word)
}

/// Quotes one word for PowerShell.
pub fn powershell_quote(word: &str) -> String {
    let mut quoted = String::from("'");
    for character in word.chars() {
        quoted.push(character);
        if SINGLE_QUOTES.contains(&character) {
            quoted.push(character);
        }
    }
    quoted + "'"
}
