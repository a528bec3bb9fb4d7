//! grep, ripgrep and their kin.

use std::rc::Rc;

use super::access::{Access, Operand, Search, Searcher, Unknown};
use super::call::Call;
use super::context::Context;
use super::listing::{lines, roots, selected};
use super::regex::{self, Syntax};
use super::selection::{Globs, Selection};
use crate::host::read_text;
use crate::policy::{Entry, Kind, Operation, Section, Verdict, is_bulk_folder};
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::Result;
use crate::shell::marks;
use crate::shell::stream::Stream;

const PATTERN_OPTIONS: &str = "-e --regexp -f --file";
/// To learn whether `grep -l` would list a file, it is searched up to this size.
const LARGEST_SEARCHED: u64 = 16 << 20;

pub fn grep(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    let follows_links = parsed.has_abbreviated("-R --dereference-recursive");
    let is_recursive = follows_links
        || call.name == "rgrep"
        || parsed.has_abbreviated("-r --recursive")
        || parsed.value("-d --directories").is_some_and(|action| action.text.starts_with("rec"));
    let names = parsed.flags.iter().filter(|flag| flag.is("--include --exclude"));
    let selection = Selection {
        follows_links,
        file_names: names
            .map(|flag| {
                (
                    if flag.is("--include") { known_or_all(flag.text()) } else { flag.text() }
                        .to_owned(),
                    flag.is("--include"),
                )
            })
            .collect(),
        skipped_folders: parsed
            .values("--exclude-dir")
            .map(|pattern| pattern.text.clone())
            .collect(),
        ..Selection::default()
    };
    let is_extended = call.name == "egrep" || parsed.has("-E --extended-regexp -P --perl-regexp");
    let syntax = if call.name == "fgrep" {
        Syntax::Fixed
    } else if is_extended {
        Syntax::Extended
    } else {
        Syntax::Basic
    };
    search(context, call, Searcher::Grep, is_recursive, selection, syntax);
    Ok(())
}

fn known_or_all(pattern: &str) -> &str {
    if marks::has_marks(pattern) { "*" } else { pattern }
}

pub fn ripgrep(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    if parsed.has("--type-list -V --version -h --help") {
        return Ok(());
    }
    let unrestricted = parsed.flags.iter().filter(|flag| flag.is("-u --unrestricted")).count();
    // A configuration file may switch any filter off.
    let is_configured =
        call.state.value("RIPGREP_CONFIG_PATH").is_some_and(|path| !path.is_empty());
    let obeys_none = is_configured
        || unrestricted > 0
        || parsed
            .flags
            .iter()
            .any(|flag| flag.name.starts_with("--no-ignore") || flag.is("--ignore-file"));
    let globs: Vec<_> = parsed
        .values("-g --glob")
        .chain(parsed.values("--iglob"))
        .map(|glob| known_or_all(&glob.text).to_owned())
        .collect();
    let ignores_case = parsed.has("--iglob --glob-case-insensitive");
    let mut selection = Selection {
        follows_links: parsed.has("-L --follow"),
        deepest: parsed
            .value("-d --max-depth --maxdepth")
            .and_then(|depth| depth.text.parse().ok()),
        skips_hidden: !(is_configured || unrestricted > 1 || parsed.has("--hidden -.")),
        globs: call.state.cwd.as_deref().and_then(|cwd| {
            Globs::new(&globs, context.policy.spellings(cwd, true).resolved(), ignores_case)
        }),
        ..Selection::of_ripgrep()
    };
    selection.ignore_files.retain(|_| !obeys_none);
    parsed.values("-t --type").for_each(|name| {
        selection.add_type(if parsed.has("--type-add") { "all" } else { &name.text })
    });
    if parsed.has("--files") {
        let (roots, ends_in_nul) =
            (roots(&call.state, parsed.operands.iter().copied()), parsed.has("-0 --null"));
        context.print_later(move |policy| {
            Ok(lines(
                selected(policy, &roots, &selection, &|entry| entry.kind == Kind::File)?,
                ends_in_nul,
            ))
        });
        return Ok(());
    }
    let searcher = Searcher::Ripgrep(if parsed.has("--iglob") { "--iglob" } else { "--glob" });
    search(context, call, searcher, true, selection, Syntax::Extended);
    Ok(())
}

/// `ag` and `ack` have no exclusions that we can rely on.
pub fn other(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let files = call.parsed.operands.get(1..).unwrap_or_default();
    if files.is_empty() && (context.input.is_some() || call.parsed.operands.is_empty()) {
        return Ok(());
    }
    let is_filtered = call.name == "ag"
        && !call.parsed.has("-u --unrestricted -U --skip-vcs-ignores --hidden -a");
    let skipped_paths =
        call.parsed.values("--ignore --ignore-dir").map(|pattern| pattern.text.clone()).collect();
    let selection = Rc::new(Selection {
        skipped_paths,
        ..if is_filtered { Selection::of_ripgrep() } else { Selection::default() }
    });
    for root in roots(&call.state, files.iter().copied()).into_iter().filter_map(|(_, root)| root) {
        context.note(Access::Tree(root, selection.clone()));
    }
    Ok(())
}

fn search(
    context: &mut Context,
    call: &Call,
    searcher: Searcher,
    is_recursive: bool,
    selection: Selection,
    syntax: Syntax,
) {
    let parsed = &call.parsed;
    let (pattern, files) = parsed
        .operands
        .split_at(usize::from(!parsed.has(PATTERN_OPTIONS)).min(parsed.operands.len()));
    if pattern.is_empty() && !parsed.has(PATTERN_OPTIONS) {
        return;
    }
    let filter =
        Filter::new(call, pattern.iter().copied().chain(parsed.values("-e --regexp")), syntax);
    let reads_input = !is_recursive || searcher != Searcher::Grep && context.input.is_some();
    if files.iter().all(|file| file.text == "-") && (reads_input || !files.is_empty()) {
        return context.print(context.input_stream().map(move |text| filter.lines_of(text)));
    }
    let selection = Rc::new(selection);
    if context.is_captured() {
        let printed = output(context, call, files, &selection, filter, is_recursive);
        context.print(printed);
    }
    // A word that also gives an option or the pattern, as an array may, cannot be replaced.
    let other_words: Vec<_> = pattern
        .iter()
        .map(|pattern| pattern.word)
        .chain(parsed.flags.iter().map(|flag| call.args[flag.position].word))
        .chain([call.program.word])
        .collect();
    let operand = |file: &&Arg| Operand {
        text: file.text.clone(),
        is_swept_up: file.form >= Form::Globbed
            || file.form == Form::Expanded && context.is_repeated,
        word: file.word.filter(|_| {
            file.form < Form::Listed && !context.is_repeated && !other_words.contains(&file.word)
        }),
    };
    let implied = Operand { text: String::new(), is_swept_up: false, word: None };
    // An unset variable gives no operand at all.
    let may_be_none = is_recursive
        && files
            .iter()
            .all(|file| file.text.chars().all(|c| c == marks::UNSET) && !file.text.is_empty());
    let operands = if may_be_none { vec![implied] } else { files.iter().map(operand).collect() };
    if files.iter().any(|file| call.state.locate(&file.text).is_none()) {
        context.note_unknown(Unknown::FileRead);
    }
    let is_locatable = |operand: &Operand| {
        call.state.locate(if operand.text.is_empty() { "." } else { &operand.text }).is_some()
    };
    // A word can be replaced only if all that it gives is known.
    let unknown_words: Vec<_> = operands
        .iter()
        .filter(|operand| !is_locatable(operand))
        .map(|operand| operand.word)
        .collect();
    let operands = operands.into_iter().filter(is_locatable).map(|operand| Operand {
        text: marks::known(&operand.text).unwrap_or_default().into_owned(),
        word: operand.word.filter(|_| !unknown_words.contains(&operand.word)),
        ..operand
    });
    context.note(Access::Search(Search {
        searcher,
        cwd: call.state.cwd.as_deref().unwrap_or("/".as_ref()).to_owned(),
        operands: operands.collect(),
        is_recursive,
        selection,
        options_after: parsed.end_of_options(
            call.program,
            call.args,
            call.state.value("POSIXLY_CORRECT").is_none(),
        ),
        follows_changes: context.has_changed_tree,
        is_repeated: context.is_repeated || may_be_none && !files.is_empty(),
    }));
}

/// With `-l`, only the files that some rule covers matter to what follows, so only they are
/// searched. `[read]` files are not among them: the search is narrowed or refused.
fn output(
    context: &mut Context,
    call: &Call,
    files: &[&Arg],
    selection: &Rc<Selection>,
    filter: Filter,
    is_recursive: bool,
) -> Stream {
    if !call.parsed.has("-l --files-with-matches -L --files-without-match") {
        return match files {
            [file] if !is_recursive => {
                context.file_stream(&call.state, &file.text).map(move |text| filter.lines_of(text))
            }
            _ => Stream::unknown(),
        };
    }
    let (roots, selection, state) =
        (roots(&call.state, files.iter().copied()), selection.clone(), call.state.clone());
    let wants_match = call.parsed.has("-l --files-with-matches");
    let ends_in_nul = call.parsed.has("-Z -0 --null");
    context.later(move |policy| {
        let may_matter = |entry: &Entry| {
            let mut names =
                entry.path.iter().rev().take(entry.depth).map(|name| name.as_encoded_bytes());
            let is_git_object =
                entry.path.ancestors().any(|folder| folder.ends_with(".git/objects"));
            // The guard's own files lie near the top, under a dot.
            let may_be_ours = entry.depth <= 3
                && names.clone().any(|name| name.starts_with(b"."))
                && !names.any(is_bulk_folder);
            entry.kind == Kind::File
                && !is_git_object
                && (entry.protection.has(Section::Edit)
                    || entry.protection.has(Section::Delete)
                    || may_be_ours)
        };
        let (mut listed, regex) =
            (vec![marks::unknown()], filter.regex().filter(|_| !filter.is_inverted));
        for name in selected(policy, &roots, &selection, &may_matter)? {
            let Some(path) =
                state.locate(&name).filter(|path| path.metadata().is_ok_and(|file| file.is_file()))
            else {
                continue;
            };
            if matches!(policy.judge(&path, Operation::Read)?, Verdict::Forbidden(_)) {
                continue;
            }
            let matches = |(regex, text): (&regex_lite::Regex, String)| {
                filter
                    .literal
                    .as_ref()
                    .map_or_else(|| regex.is_match(&text), |literal| text.contains(literal))
            };
            let text = path
                .metadata()
                .is_ok_and(|file| file.len() <= LARGEST_SEARCHED)
                .then(|| read_text(&path).ok())
                .flatten();
            listed.extend(
                regex
                    .as_ref()
                    .zip(text)
                    .map(matches)
                    .is_none_or(|matches| matches == wants_match)
                    .then_some(name),
            );
        }
        Ok(lines(listed, ends_in_nul))
    })
}

/// A search's patterns, compiled only if its output is needed.
struct Filter {
    /// `None` where we cannot follow it, and so keep every line.
    pattern: Option<String>,
    /// The pattern, if it is plain text, which is found far faster.
    literal: Option<String>,
    ignores_case: bool,
    is_inverted: bool,
    only_matching: bool,
    separator: char,
}

impl Filter {
    fn new<'a>(call: &Call, patterns: impl Iterator<Item = &'a Arg>, syntax: Syntax) -> Self {
        let parsed = &call.parsed;
        let syntax = if parsed.has("-F --fixed-strings") { Syntax::Fixed } else { syntax };
        let choices: Option<Vec<_>> = patterns
            .map(|pattern| {
                pattern
                    .is_known()
                    .then(|| regex::translate(&pattern.text, syntax).replace('\n', "|"))
            })
            .collect();
        let edges = if parsed.has("-x --line-regexp") {
            ("^", "$")
        } else if parsed.has("-w --word-regexp") {
            (r"(?:^|\W)", r"(?:\W|$)")
        } else {
            ("", "")
        };
        let is_plain =
            |choice: &&String| choice.chars().all(|c| c.is_alphanumeric() || " _-/".contains(c));
        let literal = choices.as_ref().filter(|choices| {
            choices.len() == 1
                && !parsed.has("-i --ignore-case -S --smart-case")
                && edges.0.is_empty()
        });
        Self {
            literal: literal.and_then(|choices| choices.first().filter(is_plain)).cloned(),
            pattern: choices
                .filter(|_| !parsed.has("-f --file -A -B -C"))
                .map(|choices| format!("{}(?:{}){}", edges.0, choices.join("|"), edges.1)),
            ignores_case: parsed.has("-i --ignore-case -S --smart-case"),
            is_inverted: parsed.has("-v --invert-match"),
            only_matching: parsed.has("-o --only-matching"),
            separator: if parsed.has("-z --null-data") { '\0' } else { '\n' },
        }
    }

    fn regex(&self) -> Option<regex_lite::Regex> {
        regex::compile(self.pattern.as_ref()?, self.ignores_case)
    }

    fn lines_of(&self, text: &str) -> String {
        let Some(regex) = self.regex() else { return text.to_owned() };
        let kept =
            text.split_terminator(self.separator).flat_map(|line| match marks::has_marks(line) {
                false if self.only_matching => {
                    regex.find_iter(line).map(|found| found.as_str()).collect()
                }
                false if regex.is_match(line) == self.is_inverted => Vec::new(),
                _ => vec![line],
            });
        lines(kept.map(str::to_owned), self.separator == '\0')
    }
}
