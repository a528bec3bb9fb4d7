//! What git prints that may become a file name or a revision further on.

use super::command::{Git, known_texts};
use super::repository::NAMES_ONLY;
use crate::shell::arguments::{Arg, Grammar};
use crate::shell::marks;
use crate::shell::stream::Stream;

impl Git<'_, '_> {
    pub(super) fn print_names(&mut self) {
        let output = self.context.is_captured().then(|| self.output()).flatten();
        self.context.print(output.unwrap_or_else(Stream::unknown));
    }

    fn output(&mut self) -> Option<Stream> {
        let repository = self.repository.clone()?;
        let parsed = Grammar::valued(&["-x --exclude -X"]).parse(self.args);
        let (operands, separator) =
            (known_texts(&parsed.operands), if parsed.has("-z") { "\0" } else { "\n" });
        let passed = |allowed: &str| {
            parsed
                .flags
                .iter()
                .filter(|flag| flag.is(allowed))
                .map(|flag| flag.name.clone())
                .collect::<Vec<_>>()
        };
        let verb = self.verb.text.as_str();
        let options = match verb {
            "rev-parse" if parsed.has("--show-toplevel") => {
                return Some(Stream::known(format!("{}\n", repository.root.display())));
            }
            // `HEAD:path` names its blob as well as the blob's id would.
            "rev-parse" if operands.iter().any(|operand| operand.contains(':')) => {
                return Some(Stream::known(operands.join("\n")));
            }
            "rev-parse" | "merge-base" | "branch" | "describe" => {
                let options =
                    passed("--short --abbrev-ref --verify --show-current --tags --git-dir --show-cdup");
                let is_understood =
                    options.len() == parsed.flags.len() && self.args.iter().all(Arg::is_known);
                (is_understood && !self.has_changed() && (verb != "branch" || options == ["--show-current"]))
                    .then_some(options)?
            }
            "ls-files" => [
                vec!["-z".to_owned()],
                passed("-c --cached -o --others -i --ignored --exclude-standard --full-name -m --modified -s --stage"),
            ]
            .concat(),
            "ls-tree" => {
                [vec!["-z".to_owned()], passed("--name-only -r --full-tree")].concat()
            }
            "diff" if parsed.has("--name-only") => NAMES_ONLY
                .iter()
                .map(|&option| option.to_owned())
                .chain(passed("--cached --staged"))
                .collect(),
            "check-ignore" => passed("--no-index"),
"status" if parsed.has("-s --short --porcelain") => [vec!["--ignore-submodules=dirty".to_owned()], passed("-s --short --porcelain --ignored")].concat(),
"grep" if parsed.has("-l --files-with-matches --name-only") && !parsed.has("-e -f") => {
    [vec!["-lz".to_owned()], passed("-i -w -E -F -P --untracked"), vec!["-e".to_owned()]].concat()
}
_ => return None, };
        let (verb, arguments) = (verb.to_owned(), [options, operands].concat());
        Some(self.context.later(move |policy| {
            let mut names = repository.ask_about_working_tree(&[&verb], &arguments)?;
            // The search itself is narrowed, and so will not list them.
            let is_listed = |name: &String| {
                verb != "grep"
                    || policy
                        .protection(&repository.cwd.join(name), false)
                        .is_ok_and(|covered| !covered.is_unreadable())
            };
            names.iter_mut().for_each(|names| names.retain(is_listed));
            Ok(names
                .unwrap_or_else(|| vec![marks::unknown()])
                .into_iter()
                .map(|name| name + separator)
                .collect())
        }))
    }
}
