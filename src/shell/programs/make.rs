//! A makefile that the call itself shows. One on disk is a program like any other.

use super::{Call, Role, apply_role};
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::Result;
use crate::shell::evaluate::Evaluator;
use crate::shell::stream::Stream;

pub fn run(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    evaluator.print(Stream::unknown());
    let made = call
        .parsed
        .value("-f --file --makefile")
        .and_then(|file| evaluator.made_file(&call.world, &file.text))
        .map(|file| file.text(evaluator.policy))
        .transpose()?;
    let given = call.parsed.values("-E --eval").map(|text| text.text.replacen(';', "\n\t", 1));
    for text in given.chain(made.map(|text| text.to_string())) {
        for line in text.lines() {
            let (text, role) = match (
                line.strip_prefix('\t'),
                line.trim_start_matches('-').strip_prefix("include "),
            ) {
                (Some(recipe), _) if !recipe.contains('$') && !recipe.ends_with('\\') => {
                    (recipe.trim_start_matches([' ', '@', '-']), Role::Shell)
                }
                (_, Some(file)) => (file.trim(), Role::Read),
                _ => continue,
            };
            apply_role(evaluator, &call.world, &Arg::new(text, Form::Listed), role)?;
        }
    }
    Ok(())
}
