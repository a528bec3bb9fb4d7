//! Whether two patterns can match the same path. In doubt they can.

use crate::policy::matches_glob;

/// One step of a pattern for a name.
#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    Character(char),
    /// `?`, or a class with its brackets.
    OneOf(String),
    Star,
}

/// One step of a pattern for a path.
#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Name(Vec<Piece>),
    /// `**`: any number of names.
    Names,
}

/// A pattern in git's syntax.
pub struct PathGlob(pub Vec<Part>);

impl PathGlob {
    pub fn new(glob: &str) -> Self {
        let is_double_star = |part: &str| part.len() > 1 && part.bytes().all(|byte| byte == b'*');
        let part = |part| if is_double_star(part) { Part::Names } else { Part::Name(pieces(part)) };
        Self(glob.split('/').map(part).collect())
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let names_meet = |one: &Part, other: &Part| match (one, other) {
            (Part::Name(one), Part::Name(other)) => names_overlap(one, other),
            _ => true,
        };
        let ends_meet =
            self.0.last().zip(other.0.last()).is_none_or(|(one, other)| names_meet(one, other));
        ends_meet && sequences_meet(&self.0, &other.0, &Part::Names, names_meet)
    }
}

/// Letter case is ignored, as some agents and file systems ignore it.
pub fn names_overlap(one: &[Piece], other: &[Piece]) -> bool {
    sequences_meet(one, other, &Piece::Star, |one, other| match (one, other) {
        (Piece::Character(one), Piece::Character(other)) => {
            one.to_lowercase().eq(other.to_lowercase())
        }
        (Piece::OneOf(class), Piece::Character(character))
        | (Piece::Character(character), Piece::OneOf(class)) => {
            let holds =
                |ignore_case| matches_glob(class.as_bytes(), &[*character as u8], ignore_case);
            !character.is_ascii() || holds(false) || holds(true)
        }
        _ => true,
    })
}

pub fn pieces(name: &str) -> Vec<Piece> {
    let (mut pieces, mut rest) = (Vec::new(), name.chars());
    while let Some(character) = rest.next() {
        pieces.push(match character {
            '*' => Piece::Star,
            '?' => Piece::OneOf("?".into()),
            '\\' => Piece::Character(rest.next().unwrap_or('\\')),
            '[' => match rest.as_str().split_once(']') {
                Some((class, after))
                    if !matches!(class, "" | "!" | "^") && !class.contains(['[', '\\']) =>
                {
                    rest = after.chars();
                    Piece::OneOf(format!("[{class}]"))
                }
                // The end of a rarer class is not sought: the rest of the name may be anything.
                _ => return [pieces, vec![Piece::OneOf("?".into()), Piece::Star]].concat(),
            },
            other => Piece::Character(other),
        });
    }
    pieces
}

/// Whether one sequence fits both patterns, in which `star` stands for any number of steps.
fn sequences_meet<T: PartialEq>(
    one: &[T],
    other: &[T],
    star: &T,
    meet: impl Fn(&T, &T) -> bool,
) -> bool {
    // Whether a start exists that takes the patterns to this row and each column.
    let mut reached = vec![false; other.len() + 1];
    reached[0] = true;
    for row in 0..=one.len() {
        let mut next = vec![false; other.len() + 1];
        for column in 0..=other.len() {
            let (step, other_step) = (one.get(row), other.get(column));
            if !reached[column] {
                continue;
            }
            if step == Some(star) || other_step == Some(star) {
                next[column] = true;
                reached.get_mut(column + 1).into_iter().for_each(|right| *right = true);
            } else if step.zip(other_step).is_some_and(|(step, other_step)| meet(step, other_step))
            {
                next[column + 1] = true;
            }
        }
        if row < one.len() {
            reached = next;
        }
    }
    reached[other.len()]
}

#[cfg(test)]
mod tests {
    use super::PathGlob;

    #[test]
    fn patterns_overlap_only_if_one_path_fits_both() {
        for (one, other, expected) in [
            ("**/.env.*", "**/.env.example", true),
            ("**/.env", "**/.env.example", false),
            ("**/.env", "**/sample.env", false),
            ("**/*.key", "**/*.pub", false),
            ("**/id_*", "**/*.pub", true),
            ("**/*.pem", "**/node_modules/**", true),
            ("keys/*", "docs/**", false),
            ("a/*/c", "a/b/b/c", false),
            ("[a-c].txt", "B.txt", true),
            ("[a-c].txt", "d.txt", false),
            (r"\*.txt", "a.txt", false),
        ] {
            let (first, second) = (PathGlob::new(one), PathGlob::new(other));
            assert_eq!(
                (first.overlaps(&second), second.overlaps(&first)),
                (expected, expected),
                "{one} {other}"
            );
        }
    }
}
