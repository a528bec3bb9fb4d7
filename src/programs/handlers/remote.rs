//! Programs that reach containers and other machines.

use crate::host::paths::from_file_url;
use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::disclosure::{self, Shown};
use crate::programs::env_files::with_default_env_file;
use crate::programs::roles::apply_role;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::role::Role;
use crate::shell::error::Result;
use crate::shell::stream::Stream;
use crate::shell::{Arg, Form, glob};

/// A container may be given secrets, but not just to print them.
pub fn command(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let line = disclosure::inner_line(call);
    if disclosure::of_environment(&line) != Shown::Nothing {
        context.reveal_environment(&call.state);
    }
    for word in call.parsed.rest {
        apply_role(context, &call.state, word, call.spec().operands[0])?;
    }
    // A path inside a mounted folder is the file outside.
    for mount in call.parsed.values(Meaning::Mount) {
        let mut sides = mount.text.split(':');
        let (Some(outside), Some(inside)) = (sides.next(), sides.next()) else { continue };
        for path in line.split(' ').filter_map(|word| word.strip_prefix(inside)) {
            let file = Arg::new(format!("{outside}{path}"), Form::Expanded);
            apply_role(context, &call.state, &file, Role::Named)?;
        }
    }
    Ok(())
}

pub fn compose_config(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    if !call.parsed.has(Meaning::NamesOnly) {
        context.reveal_environment(&with_default_env_file(&call.state));
    }
    Ok(())
}

/// Curl reads `file:` URLs, and files named after `@` or `<`.
pub fn curl(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let (parsed, state) = (&call.parsed, &call.state);
    for url in parsed.operands.iter().copied().chain(parsed.values(Meaning::Url)) {
        if let Some(path) = from_file_url(&url.text) {
            for path in glob::expand_braces(path)? {
                apply_role(context, state, &url.part(&path), Role::Show)?;
            }
        } else if parsed.has(Meaning::RemoteName)
            && let Some((_, name)) = url.text.rsplit_once('/')
        {
            apply_role(context, state, &url.part(name), Role::Write)?;
        }
    }
    let is_field = |name: &str| {
        name.trim_end_matches('=').chars().all(|c| c.is_alphanumeric() || "_-[]".contains(c))
    };
    for data in parsed.values(Meaning::Data) {
        if let Some((name, file)) = data.text.split_once(['@', '<'])
            && is_field(name)
        {
            let file = file.split_once(';').map_or(file, |(file, _type)| file);
            apply_role(context, state, &data.part(file), Role::Read)?;
        }
    }
    Ok(())
}

/// It writes the key that `-f` names or else the user's own, unless it only signs with it or prints
/// its public part.
pub fn ssh_keygen(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let parsed = &call.parsed;
    let default_key = || {
        let kind = parsed.value(Meaning::FileType).map_or("ed25519", |kind| &kind.text);
        let home = call.state.value("HOME")?;
        Some(Arg::new(format!("{home}/.ssh/id_{}", kind.replace('-', "_")), Form::Expanded))
    };
    match parsed.value(Meaning::Key).cloned().or_else(default_key) {
        Some(key) if !parsed.has(Meaning::NamesOnly) => {
            apply_role(context, &call.state, &key, Role::Write)
        }
        _ => Ok(()),
    }
}
