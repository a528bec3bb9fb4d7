//! What a sed script opens by itself, and its plain substitutions.

use super::regex::{self, Syntax};
use crate::programs::access::Effect;
use crate::programs::context::Context;
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::Result;
use crate::shell::state::ShellState;

#[derive(Debug, PartialEq, Eq)]
enum Instruction<'a> {
    Read(&'a str),
    Write(&'a str),
    Execute(&'a str),
    Substitute { pattern: &'a str, replacement: &'a str, flags: &'a str },
}

pub fn note_files(context: &mut Context, state: &ShellState, script: &str) -> Result<()> {
    for instruction in parse(script) {
        let arg = |text| Arg::new(text, Form::Expanded);
        match instruction {
            Instruction::Read(file) => context.touch(state, &arg(file), Effect::Read),
            Instruction::Write(file) => context.touch(state, &arg(file), Effect::Write(None)),
            Instruction::Execute(command) => {
                context.run_in_new_shell(&arg(command), state, Vec::new())?
            }
            Instruction::Substitute { .. } => {}
        }
    }
    Ok(())
}

/// Makes a script's substitutions on every line. Other commands only ever drop lines.
pub fn substitute(script: &str, syntax: Syntax, text: &str) -> String {
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    for instruction in parse(script) {
        let Instruction::Substitute { pattern, replacement, flags } = instruction else { continue };
        let Some(regex) =
            regex::compile(&regex::translate(pattern, syntax), flags.contains(['i', 'I']))
        else {
            continue;
        };
        let (mut template, mut characters) = (String::new(), replacement.chars());
        while let Some(character) = characters.next() {
            match (character, if character == '\\' { characters.next() } else { None }) {
                ('&', _) => template.push_str("${0}"),
                ('$', _) | (_, Some('$')) => template.push_str("$$"),
                (_, Some(group @ '0'..='9')) => template.extend(['$', '{', group, '}']),
                (plain, escaped) => template.push(escaped.unwrap_or(plain)),
            }
        }
        for line in lines.iter_mut().filter(|line| line.len() < 4096) {
            *line = regex.replacen(line, usize::from(!flags.contains('g')), &template).into_owned();
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

fn parse(script: &str) -> Vec<Instruction<'_>> {
    let (mut instructions, mut rest) = (Vec::new(), script);
    loop {
        let mut characters = rest
            .trim_start_matches(|c: char| {
                c.is_whitespace() || c.is_ascii_digit() || ";,$!~+{}".contains(c)
            })
            .chars();
        let Some(command) = characters.next() else { return instructions };
        rest = characters.as_str();
        let mut line = || {
            let (line, after) =
                characters.as_str().split_once('\n').unwrap_or((characters.as_str(), ""));
            rest = after;
            line.trim()
        };
        match command {
            'r' | 'R' => instructions.push(Instruction::Read(line())),
            'w' | 'W' => instructions.push(Instruction::Write(line())),
            'e' => instructions.push(Instruction::Execute(line())),
            '#' => drop(line()),
            'a' | 'i' | 'c' => rest = delimited(rest, '\n').1,
            ':' | 'b' | 't' | 'T' => {
                rest = rest.split_once([';', '\n']).map_or("", |(_, after)| after)
            }
            '/' => rest = delimited(rest, '/').1,
            '\\' | 's' | 'y' => {
                let Some(delimiter) = characters.next() else { return instructions };
                let pattern;
                (pattern, rest) = delimited(characters.as_str(), delimiter);
                if command != '\\' {
                    let (replacement, after) = delimited(rest, delimiter);
                    rest = after
                        .trim_start_matches(|c: char| c.is_ascii_digit() || "gpiIeMm".contains(c));
                    let flags = &after[..after.len() - rest.len()];
                    if command == 's' {
                        instructions.push(Instruction::Substitute { pattern, replacement, flags });
                    }
                    if flags.contains('e') {
                        instructions.push(Instruction::Execute(replacement));
                    }
                }
            }
            _ => {}
        }
    }
}

/// Splits at the first delimiter that is not escaped.
fn delimited(text: &str, delimiter: char) -> (&str, &str) {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == delimiter {
            return (&text[..at], characters.as_str());
        }
        if character == '\\' {
            characters.next();
        }
    }
    (text, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_told_from_text() {
        let found = parse("/r x/d; 2,$ {s|a\\|w|b|gw out\n}; $r in\n1i\\\nr text");
        assert_eq!(found[1..], [Instruction::Write("out"), Instruction::Read("in")]);
        assert_eq!(substitute(r"s|^\(.\)|$d/&\1|", Syntax::Basic, "ab\n"), "$d/aab\n");
    }
}
