//! `:h`, `:t`, `:r` and the other modifiers of parameters and globs.

use super::reading::{take, take_character, take_while};
use crate::host::paths::normalize;
use crate::shell::marks;
use crate::shell::state::ShellState;

pub enum Modifier {
    /// Keeps this many leading components. With 0, drops the last one.
    Head(usize),
    /// Keeps this many trailing components, and at least one.
    Tail(usize),
    Root,
    Extension,
    Absolute,
    Lower,
    Upper,
    Substitute {
        old: String,
        new: String,
        is_global: bool,
    },
    /// Quoting, which does not change the file that a word names.
    Same,
}

/// Takes each modifier off the front. Counts are read only `in_braces`.
pub fn take_modifiers(rest: &mut &str, in_braces: bool) -> Vec<Modifier> {
    std::iter::from_fn(|| {
        let mut after = *rest;
        let modifier = take_modifier(&mut after, in_braces)?;
        *rest = after;
        Some(modifier)
    })
    .collect()
}

fn take_modifier(rest: &mut &str, in_braces: bool) -> Option<Modifier> {
    if !take(rest, ":") {
        return None;
    }
    let is_global = take(rest, "g");
    let count = |rest: &mut &str| {
        take_while(rest, |c| in_braces && c.is_ascii_digit()).parse().unwrap_or(0)
    };
    Some(match take_character(rest)? {
        'h' => Modifier::Head(count(rest)),
        't' => Modifier::Tail(count(rest)),
        'r' => Modifier::Root,
        'e' => Modifier::Extension,
        'a' | 'A' | 'P' => Modifier::Absolute,
        'l' => Modifier::Lower,
        'u' => Modifier::Upper,
        'q' | 'Q' | 'c' => Modifier::Same,
        's' => {
            let delimiter = take_character(rest)?;
            let [old, new] = [(); 2].map(|()| {
                let part = take_while(rest, |c| c != delimiter && c != '"').to_owned();
                *rest = rest.strip_prefix(delimiter).unwrap_or(rest);
                part
            });
            Modifier::Substitute { old, new, is_global }
        }
        _ => return None,
    })
}

pub fn modified(text: &str, modifiers: &[Modifier], state: &ShellState) -> String {
    if marks::has_marks(text) {
        return text.to_owned();
    }
    modifiers.iter().fold(text.to_owned(), |text, modifier| modifier.apply(&text, state))
}

impl Modifier {
    fn apply(&self, text: &str, state: &ShellState) -> String {
        let path = if text.len() > 1 { text.trim_end_matches('/') } else { text };
        let extension = text.rsplit_once('.').filter(|(_, after)| !after.contains('/'));
        match self {
            Self::Head(0) => match path.rsplit_once('/') {
                Some(("", _)) => "/".to_owned(),
                Some((head, _)) => head.to_owned(),
                None => ".".to_owned(),
            },
            Self::Head(count) => path.split('/').take(*count).collect::<Vec<_>>().join("/"),
            Self::Tail(count) => {
                let parts: Vec<_> = path.split('/').collect();
                parts[parts.len().saturating_sub((*count).max(1))..].join("/")
            }
            Self::Root => extension.map_or(text, |(root, _)| root).to_owned(),
            Self::Extension => extension.map_or("", |(_, extension)| extension).to_owned(),
            Self::Absolute => match state.locate(text) {
                Some(path) => normalize(&path).to_string_lossy().into_owned(),
                None => marks::unknown(),
            },
            Self::Lower => text.to_lowercase(),
            Self::Upper => text.to_uppercase(),
            Self::Substitute { old, new, is_global } if !old.is_empty() => {
                let most = if *is_global { usize::MAX } else { 1 };
                text.replacen(old, &new.replace('&', old), most)
            }
            Self::Substitute { .. } | Self::Same => text.to_owned(),
        }
    }
}
