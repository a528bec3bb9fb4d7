//! Takes the parts of a zsh word off its front.

/// Takes `prefix` off if it is there.
pub fn take(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

pub fn take_character(rest: &mut &str) -> Option<char> {
    let first = rest.chars().next()?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

pub fn take_while<'a>(rest: &mut &'a str, belongs: impl Fn(char) -> bool) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

/// The text before the first `closing` that is neither escaped, quoted nor inside a `${...}` or
/// a pair of the same brackets. The `closing` is taken off too.
pub fn take_until<'a>(rest: &mut &'a str, closing: char) -> &'a str {
    let (whole, mut open) = (*rest, Vec::new());
    while let Some(character) = take_character(rest) {
        match (character, open.last().copied()) {
            (_, None) if character == closing => {
                return &whole[..whole.len() - rest.len() - closing.len_utf8()];
            }
            (_, Some(inner)) if character == inner => drop(open.pop()),
            (_, Some('\'')) => {}
            ('\\', _) => drop(take_character(rest)),
            ('$', _) if take(rest, "{") => open.push('}'),
            (_, Some('"')) => {}
            ('\'', _) if closing == '"' || !rest.contains('\'') => {}
            ('\'' | '"', _) => open.push(character),
            ('{', inner) if inner.unwrap_or(closing) == '}' => open.push('}'),
            ('[', _) if closing == ']' => open.push(']'),
            _ => {}
        }
    }
    whole
}

/// The argument of a flag or a qualifier, between any character and its like, as in `s:,:`.
pub fn take_delimited<'a>(rest: &mut &'a str) -> &'a str {
    let closing = match take_character(rest) {
        Some('(') => ')',
        Some('[') => ']',
        Some('{') => '}',
        Some('<') => '>',
        Some(other) => other,
        None => return "",
    };
    let argument = take_while(rest, |character| character != closing);
    take_character(rest);
    argument
}
