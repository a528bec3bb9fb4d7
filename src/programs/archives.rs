//! Programs that pack and unpack files.

use std::rc::Rc;

use super::access::{Access, Effect};
use super::call::Call;
use super::context::Context;
use super::roles::{Role, apply_role};
use super::selection::Selection;
use crate::shell::arguments::{Arg, Form, Grammar};
use crate::shell::error::Result;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;

pub const TAR_VALUED: &str = "-f --file -C --directory --exclude -X --exclude-from --strip-components --transform --xform --owner \
    --group --mode --mtime -I --use-compress-program -b --format -T --files-from";

fn pack(context: &mut Context, state: &ShellState, member: &Arg, selection: &Rc<Selection>) {
    let is_skipped = selection
        .skipped_paths
        .iter()
        .any(|pattern| crate::shell::glob::matches(pattern, &member.text, false));
    for path in context.paths(state, member, &Effect::Read).into_iter().filter(|_| !is_skipped) {
        context.note(Access::Tree(path, selection.clone()));
    }
}

pub fn tar(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let args = with_dashes(call.args);
    let parsed = Grammar::valued(&[TAR_VALUED]).parse(&args);
    let creates = parsed.has_abbreviated("-c -r -u --create --append --update");
    for archive in parsed.values("-f --file") {
        apply_role(context, &call.state, archive, if creates { Role::Write } else { Role::Read })?;
    }
    let mut skipped_paths: Vec<_> =
        parsed.values("--exclude").map(|pattern| pattern.text.clone()).collect();
    skipped_paths.extend(parsed.has("--exclude-vcs").then(|| ".git".to_owned()));
    let selection = Rc::new(Selection {
        skipped_paths,
        follows_links: parsed.has("-h --dereference"),
        ..Selection::default()
    });
    // Each -C holds for the members that follow it.
    let mut state = call.state.clone();
    for (position, arg) in args.iter().enumerate() {
        let flag =
            parsed.flags.iter().find(|flag| flag.position == position && flag.value.is_some());
        match flag {
            Some(flag) if flag.is("-C --directory") => state = state.in_folder(flag.text()),
            Some(flag) if flag.is("-T --files-from") => {
                apply_role(context, &state, &arg.part(flag.text()), Role::List)?
            }
            _ if !parsed.operands.iter().any(|operand| std::ptr::eq(*operand, arg))
                || parsed.has("-t --list") => {}
            _ if creates => {
                pack(context, &state, arg, &selection);
                apply_role(
                    context,
                    &state,
                    arg,
                    if parsed.has("--remove-files") { Role::RemoveTree } else { Role::Text },
                )?;
            }
            _ => apply_role(
                context,
                &state,
                arg,
                if parsed.has("-O --to-stdout") { Role::Read } else { Role::Write },
            )?,
        }
    }
    Ok(())
}

/// `tar cfC a b` means `tar -c -f a -C b`.
fn with_dashes(args: &[Arg]) -> Vec<Arg> {
    let Some((letters, mut rest)) =
        args.split_first().filter(|(first, _)| !first.text.starts_with('-'))
    else {
        return args.to_vec();
    };
    let mut spelled = Vec::new();
    for letter in letters.text.chars() {
        spelled.push(letters.part(&format!("-{letter}")));
        spelled
            .extend("fCTXbI".contains(letter).then(|| rest.split_off_first().cloned()).flatten());
    }
    spelled.extend_from_slice(rest);
    spelled
}

pub fn zip(context: &mut Context, call: &Call) -> Result<()> {
    let (own, excluded) = call
        .args
        .split_at(call.args.iter().position(|arg| arg.text == "-x").unwrap_or(call.args.len()));
    let parsed = Grammar::valued(&["-P -b -n -t"]).parse(own);
    let Some((archive, members)) = parsed.operands.split_first() else { return Ok(()) };
    apply_role(context, &call.state, archive, Role::Write)?;
    let skipped_paths = excluded.iter().skip(1).map(|pattern| pattern.text.clone()).collect();
    let deepest = (!parsed.has("-r -R --recurse-paths")).then_some(0);
    let selection =
        Rc::new(Selection { skipped_paths, deepest, follows_links: true, ..Selection::default() });
    for member in members.iter().filter(|_| !parsed.has("-d --delete")) {
        pack(context, &call.state, member, &selection);
        apply_role(
            context,
            &call.state,
            member,
            if parsed.has("-m --move") { Role::RemoveTree } else { Role::Text },
        )?;
    }
    if parsed.has("-@") { pack_listed(context, call) } else { Ok(()) }
}

pub fn unzip(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let role = if call.parsed.has("-p -c") {
        Role::Read
    } else if call.parsed.has("-l -t -v -Z") {
        Role::Text
    } else {
        Role::Write
    };
    let roles = [Role::Read].into_iter().chain(std::iter::repeat(role));
    call.parsed
        .operands
        .iter()
        .zip(roles)
        .try_for_each(|(operand, role)| apply_role(context, &call.state, operand, role))
}

/// An archive, then what goes into it.
pub fn archive_trees(context: &mut Context, call: &Call) -> Result<()> {
    let roles = [Role::Write].into_iter().chain(std::iter::repeat(Role::Tree));
    call.parsed
        .operands
        .iter()
        .zip(roles)
        .try_for_each(|(operand, role)| apply_role(context, &call.state, operand, role))
}

pub fn cpio(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    if call.parsed.has("-o -p -w --create --pass-through") {
        pack_listed(context, call)
    } else {
        Ok(())
    }
}

fn pack_listed(context: &mut Context, call: &Call) -> Result<()> {
    let list = context.input_text()?;
    list.split(['\n', '\0']).try_for_each(|name| {
        apply_role(context, &call.state, &Arg::new(name, Form::Listed), Role::Read)
    })
}
