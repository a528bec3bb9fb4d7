//! Commands that concern readignore itself.

use super::runners::with_default_env_file;
use super::{Call, run_inner};
use crate::shell::access::Access;
use crate::shell::arguments::{Grammar, is_listed};
use crate::shell::error::Result;
use crate::shell::evaluate::Evaluator;
use crate::shell::stream::Stream;

const READ_ONLY: &str =
    "adapters check completion doctor explain generate help hook hook-check log ls man match peek";

pub fn readignore(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    evaluator.print(Stream::unknown());
    let Some((verb, args)) = call.parsed.rest.split_first() else { return Ok(()) };
    let parsed = Grammar::up_to_operand(&["-C --env-file --allow-read --policy-ref"]).parse(args);
    let mut world = parsed
        .value("-C")
        .map_or_else(|| call.world.clone(), |folder| call.world.in_folder(&folder.text));
    match verb.text.as_str() {
        "exec" => {
            let files: Vec<_> =
                parsed.values("--env-file").filter_map(|file| world.locate(&file.text)).collect();
            world.loaded_files.extend(files);
            run_inner(evaluator, &with_default_env_file(&world), parsed.rest)
        }
        "run" => run_inner(evaluator, &world, parsed.rest),
        verb => {
            let only_shows =
                Grammar::valued(&["-C --policy-ref"]).parse(args).has("-h --help --dry-run");
            if !only_shows && !is_listed(READ_ONLY, verb) {
                evaluator.note(Access::Tamper(
                    "that readignore command changes the guard's own set-up".to_owned(),
                ));
            }
            Ok(())
        }
    }
}

pub fn package_manager(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    let words = || [call.program].into_iter().chain(call.args).map(|arg| arg.text.as_str());
    if words().any(|word| is_listed("uninstall remove rm un unlink", word))
        && words().any(|word| word.rsplit('/').next() == Some("readignore"))
    {
        evaluator.note(Access::Tamper("it would uninstall readignore".to_owned()));
    }
    evaluator.print(Stream::unknown());
    Ok(())
}
