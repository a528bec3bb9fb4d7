//! `find`: its expression is evaluated on the real tree to learn what it prints, runs and deletes.

mod expression;
mod parse;
mod predicates;
mod walk;

use self::expression::{FindAction, Query};
use super::runners;
use super::walks::{lines, starting_points};
use crate::programs::access::Effect;
use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::long_lists;
use crate::programs::name_listing::{Lister, NameListing};
use crate::programs::roles::apply_role;
use crate::shell::error::Result;
use crate::shell::stream::Stream;
use crate::shell::{Arg, Form, marks};

pub fn run(context: &mut Context, call: &Call) -> Result<()> {
    let query = parse::query(call)?;
    for (file, role) in &query.files {
        apply_role(context, &call.state, file, *role)?;
    }
    let dot = [Arg::new(".", Form::Literal)];
    let points =
        starting_points(&call.state, if query.roots.is_empty() { &dot[..] } else { &query.roots });
    if query.actions.iter().all(|action| matches!(action, FindAction::Print { .. })) {
        note_listing(context, call, &query);
        let ends_in_nul = matches!(query.actions[0], FindAction::Print { ends_in_nul: true });
        context.print_later(move |policy| {
            Ok(lines(walk::matches(&query, &points, policy)?.into_iter().flatten(), ends_in_nul))
        });
        return Ok(());
    }
    let matches = walk::matches(&query, &points, context.policy)?;
    query
        .actions
        .iter()
        .zip(matches)
        .try_for_each(|(action, paths)| take(action, context, call, paths))
}

fn note_listing(context: &mut Context, call: &Call, query: &Query) {
    let (before, expression) = call.args.split_at(query.first_test);
    let Some(after) = before.last().unwrap_or(call.program).word else { return };
    // What one word gives cannot be taken apart, and a file is no place for a narrowed list.
    if expression.first().is_some_and(|next| next.word == Some(after)) || !query.files.is_empty() {
        return;
    }
    let lister = Lister::Find { has_expression: !expression.is_empty() };
    let roots: Vec<_> = query.roots.iter().collect();
    if let Some(listing) = NameListing::new(lister, &call.state, &roots, after) {
        context.note_listing(NameListing { deepest: query.deepest, ..listing });
    }
}

fn take(
    action: &FindAction,
    context: &mut Context,
    call: &Call,
    mut paths: Vec<String>,
) -> Result<()> {
    let state = &call.state;
    if let FindAction::Print { ends_in_nul } = action {
        context.print(Stream::known(lines(paths, *ends_in_nul)));
        return Ok(());
    }
    long_lists::shorten(context, state, &mut paths, |path| Some(path));
    let FindAction::Run { command, in_batch, in_its_folder } = action else {
        for path in paths {
            context.touch(state, &Arg::new(path, Form::Listed), Effect::Remove);
        }
        return Ok(());
    };
    if paths.is_empty() {
        paths.push(marks::unknown());
    } else if *in_its_folder {
        return paths.iter().try_for_each(|path| {
            let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
            runners::run_on_each(
                context,
                &state.in_folder(folder),
                command,
                "{}",
                &[format!("./{name}")],
            )
        });
    }
    match command.split_last() {
        Some((_placeholder, own)) if *in_batch => runners::run_on_all(context, state, own, &paths),
        _ => runners::run_on_each(context, state, command, "{}", &paths),
    }
}
