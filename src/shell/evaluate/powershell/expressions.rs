//! Values and operators. A comparison is worked out where both sides are known, so that a filter
//! which leaves a secret out is not taken to read it.

use regex_lite::{Regex, RegexBuilder};

use super::objects::{self, Object, Objects, boolean, joined, only_known, truth, unknown_from};
use super::session::{Session, Use};
use crate::shell::error::Result;
use crate::shell::syntax::powershell::tree::Expression;
use crate::shell::{glob, marks};

impl Session<'_, '_> {
    pub fn value(&mut self, expression: &Expression) -> Result<Objects> {
        Ok(match expression {
            Expression::Quoted(text) | Expression::Bare(text) => objects::text(text),
            Expression::Variable(name) => self.variable(name),
            Expression::Joined(parts) => {
                let mut texts = objects::text("");
                for part in parts {
                    texts = joined(&texts, "", &self.value(part)?)?;
                }
                texts
            }
            Expression::List(items) => self.values(items)?.concat(),
            Expression::Group(block) => self.block(block, Use::Kept)?,
            Expression::Script(block) => vec![Object::Script(block.clone())],
            Expression::Table(entries) => {
                let entry = |(key, value): &(String, _)| {
                    Ok((key.clone(), self.statement(value, Use::Kept)?))
                };
                vec![Object::Table(entries.iter().map(entry).collect::<Result<_>>()?)]
            }
            Expression::Type(_) => objects::unknown(),
            Expression::Not(operand) => boolean(truth(&self.value(operand)?).map(|holds| !holds)),
            Expression::Accessed(value, accessors) => self.accessed(value, accessors)?,
            Expression::Operated(first, others) => {
                let mut left = self.value(first)?;
                for (operator, right) in others {
                    left = operate(left, operator, self.value(right)?)?;
                }
                left
            }
        })
    }

    pub fn values(&mut self, expressions: &[Expression]) -> Result<Vec<Objects>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }
}

pub fn operate(left: Objects, operator: &str, right: Objects) -> Result<Objects> {
    let changed = |change: &dyn Fn(&str) -> Objects| {
        let each = |object: &Object| {
            if marks::has_marks(object.text()) {
                vec![object.clone()]
            } else {
                change(object.text())
            }
        };
        left.iter().flat_map(each).collect()
    };
    Ok(match operator {
        "-and" | "-or" => {
            let (deciding, sides) = (operator == "-or", [truth(&left), truth(&right)]);
            boolean(if sides.contains(&Some(deciding)) {
                Some(deciding)
            } else {
                sides[0].and(sides[1])
            })
        }
        "?" => right,
        ":" | "??" => [left, right].concat(),
        "-as" => left,
        "+" if left.iter().chain(&right).all(|object| object.text().parse::<i64>().is_ok()) => {
            objects::unknown()
        }
        "+" if left.len() == 1 => joined(&left, "", &right)?,
        // It may be an array, or the values that a string has in different branches.
        "+" => [joined(&left, "", &right[..right.len().min(1)])?, left, right].concat(),
        ".." => match [&left, &right]
            .map(|end| only_known(end).and_then(|end| end.parse::<i16>().ok()))
        {
            [Some(from), Some(to)] => (from.min(to)..=from.max(to))
                .map(|number| Object::Text(number.to_string()))
                .collect(),
            _ => objects::unknown(),
        },
        "-f" => changed(&|format| {
            let values = right.iter().enumerate();
            objects::text(values.fold(format.to_owned(), |text, (at, value)| {
                text.replace(&format!("{{{at}}}"), value.text())
            }))
        }),
        "-join" => {
            let texts: Vec<_> = left.iter().map(Object::text).collect();
            objects::text(texts.join(right.first().map_or("", Object::text)))
        }
        "-split" | "-replace" => match right.first().and_then(|pattern| regex(pattern.text())) {
            Some(regex) if operator == "-split" => {
                changed(&|text| regex.split(text).flat_map(objects::text).collect())
            }
            Some(regex) => changed(&|text| {
                objects::text(regex.replace_all(text, right.get(1).map_or("", Object::text)))
            }),
            None => unknown_from(&left),
        },
        "-contains" => boolean(compare(&right, "-in", &left)),
        "-notcontains" => boolean(compare(&right, "-notin", &left)),
        // Several booleans are those of several branches.
        _ if left.len() > 1 && left.chunks(1).any(|one| truth(one).is_some()) => objects::unknown(),
        // On an array, a comparison picks elements.
        _ if left.len() > 1 => left
            .into_iter()
            .filter(|one| compare(std::slice::from_ref(one), operator, &right) != Some(false))
            .collect(),
        _ => boolean(compare(&left, operator, &right)),
    })
}

fn compare(left: &[Object], operator: &str, right: &[Object]) -> Option<bool> {
    let left = only_known(left)?;
    let equals =
        |other: &Object| Some(only_known(std::slice::from_ref(other))?.eq_ignore_ascii_case(left));
    // `-ieq` is `-eq`, and `-ceq` minds the case.
    let minds_case = operator.starts_with("-c");
    let test = match &operator[1..] {
        "in" => "in",
        test => test.strip_prefix(['i', 'c']).unwrap_or(test),
    };
    let (is_negated, test) =
        test.strip_prefix("not").map_or((test == "ne", test), |test| (true, test));
    let holds = match (test, right) {
        ("eq" | "ne", [only]) => equals(only)?,
        ("in", _) => right.iter().map(equals).collect::<Option<Vec<_>>>()?.contains(&true),
        ("like", _) => glob::matches(&only_known(right)?.replace('\\', "/"), left, true),
        // A path here has forward slashes.
        ("match", _) => regex(&only_known(right)?.replace(r"\\", "/"))?.is_match(left),
        _ => return None,
    };
    if holds && minds_case { None } else { Some(holds != is_negated) }
}

fn regex(pattern: &str) -> Option<Regex> {
    if marks::has_marks(pattern) {
        return None;
    }
    RegexBuilder::new(pattern).case_insensitive(true).size_limit(1 << 20).build().ok()
}
