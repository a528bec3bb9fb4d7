//! Commands that concern readignore itself.

use super::access::Access;
use super::call::Call;
use super::context::Context;
use super::env_files::with_default_env_file;
use crate::shell::arguments::{Grammar, is_listed};
use crate::shell::error::Result;
use crate::shell::stream::Stream;

const READ_ONLY: &str =
    "adapters check completion doctor explain generate help hook hook-check log ls man match peek";

pub fn readignore(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let Some((verb, args)) = call.parsed.rest.split_first() else { return Ok(()) };
    let parsed = Grammar::up_to_operand(&["-C --env-file --allow-read --policy-ref"]).parse(args);
    let mut state = parsed
        .value("-C")
        .map_or_else(|| call.state.clone(), |folder| call.state.in_folder(&folder.text));
    match verb.text.as_str() {
        "exec" => {
            let files: Vec<_> =
                parsed.values("--env-file").filter_map(|file| state.locate(&file.text)).collect();
            state.loaded_files.extend(files);
            context.run_command(&with_default_env_file(&state), parsed.rest)
        }
        "run" => context.run_command(&state, parsed.rest),
        verb => {
            let only_shows =
                Grammar::valued(&["-C --policy-ref"]).parse(args).has("-h --help --dry-run");
            if !only_shows && !is_listed(READ_ONLY, verb) {
                context.note(Access::Tamper(
                    "that readignore command changes the guard's own set-up".to_owned(),
                ));
            }
            Ok(())
        }
    }
}

pub fn package_manager(context: &mut Context, call: &Call) -> Result<()> {
    let words = || [call.program].into_iter().chain(call.args).map(|arg| arg.text.as_str());
    if words().any(|word| is_listed("uninstall remove rm un unlink", word))
        && words().any(|word| word.rsplit('/').next() == Some("readignore"))
    {
        context.note(Access::Tamper("it would uninstall readignore".to_owned()));
    }
    context.print(Stream::unknown());
    Ok(())
}
