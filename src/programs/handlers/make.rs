//! A makefile that the call itself shows. One on disk is a program like any other.

use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::roles::apply_role;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::role::Role;
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::Result;
use crate::shell::stream::Stream;

pub fn run(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let made = call
        .parsed
        .value(Meaning::ScriptFile)
        .and_then(|file| context.made_file(&call.state, &file.text))
        .map(|file| file.text(context))
        .transpose()?;
    let given = call.parsed.values(Meaning::Script).map(|text| text.text.replacen(';', "\n\t", 1));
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
            apply_role(context, &call.state, &Arg::new(text, Form::Listed), role)?;
        }
    }
    Ok(())
}
