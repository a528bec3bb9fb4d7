//! What Claude Code acts on in a Markdown file.

/// The paths that `@path` and `@"a path"` may stand for, with and without the signs around them.
pub fn mentions(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (at, _) in text.match_indices('@') {
        if text[..at].ends_with(|before: char| !before.is_whitespace() && !"*_[>~".contains(before))
        {
            continue;
        }
        let rest = &text[at + 1..];
        let ends_word = |&(at, character): &(usize, char)| {
            character.is_whitespace() && !rest[..at].ends_with('\\') || at > LONGEST_MENTION
        };
        let word = &rest[..rest.char_indices().find(ends_word).map_or(rest.len(), |(at, _)| at)];
        let quoted = rest.strip_prefix('"').and_then(|rest| rest.split(['"', '\n']).next());
        let word = quoted.unwrap_or(word).replace("\\ ", " ");
        let path = word.split('#').next().unwrap_or(&word);
        let bare = path.split(['*', ']', '<']).next().unwrap_or(path);
        let bare = bare.trim_end_matches(|last: char| !last.is_alphanumeric());
        found.extend([path, bare].into_iter().filter(|path| !path.is_empty()).map(str::to_owned));
    }
    found.dedup();
    found
}

const LONGEST_MENTION: usize = 4096;

/// The text without its fenced blocks and code spans, in which nothing is imported.
pub fn without_code(text: &str) -> String {
    let (mut prose, mut open_fence) = (String::new(), None);
    for line in text.lines() {
        let start = line.trim_start();
        let is_fence =
            |fence: &&str| start.starts_with(fence) && !start.trim_start_matches('`').contains('`');
        match (open_fence, ["```", "~~~"].into_iter().find(is_fence)) {
            (None, None) => {
                let parts: Vec<_> = line.split('`').collect();
                for (index, part) in parts.iter().enumerate() {
                    // A last backtick that nothing closes starts no span.
                    if index % 2 == 0 || index + 1 == parts.len() {
                        prose.extend([part, " "]);
                    }
                }
            }
            (None, fence) => open_fence = fence,
            (open, fence) if open == fence => open_fence = None,
            _ => {}
        }
    }
    prose
}

/// The commands of `` !`command` `` and of blocks that open with three backticks and `!`.
pub fn inline_commands(text: &str) -> Vec<&str> {
    let after = |at: usize, opener: &str, closer: &str| {
        text[at + opener.len()..].split_once(closer).map(|(command, _)| command.trim())
    };
    let blocks = text.match_indices("```!").filter_map(|(at, opener)| after(at, opener, "```"));
    let spans = text
        .match_indices("!`")
        .filter(|&(at, _)| at == 0 || text[..at].ends_with(char::is_whitespace))
        .filter_map(|(at, opener)| after(at, opener, "`"));
    blocks.chain(spans).filter(|command| !command.is_empty()).collect()
}

/// The words of a field in the front matter, be it a string or a list.
pub fn field<'a>(text: &'a str, name: &str) -> Vec<&'a str> {
    let mut lines = text.lines().skip(1).take_while(|line| line.trim_end() != "---");
    let value = |line: &'a str| line.strip_prefix(name)?.trim_start().strip_prefix(':');
    let Some(first) = lines.find_map(value) else { return Vec::new() };
    let more = lines.take_while(|line| line.starts_with([' ', '\t', '-']));
    let words = [first].into_iter().chain(more).flat_map(|line| {
        line.split(|character: char| character.is_whitespace() || ",[]\"'".contains(character))
    });
    words.filter(|word| !["", "-"].contains(word)).collect()
}
