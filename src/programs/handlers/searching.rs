//! grep, ripgrep and their kin.

use std::path::Path;
use std::rc::Rc;

use super::line_filter::LineFilter;
use super::regex::Syntax;
use super::walks::{lines, selected, starting_points};
use crate::host::files::{self, Kind};
use crate::inventory::Inventory;
use crate::policy::{Entry, Operation, Section, Verdict, is_bulk_folder};
use crate::programs::access::{Access, Operand, Search, Searcher, Unknown};
use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::long_lists;
use crate::programs::selection::{Globs, Selection};
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::parse::Flag;
use crate::shell::error::Result;
use crate::shell::stream::Stream;
use crate::shell::system::Files;
use crate::shell::{Arg, Form, marks};

const LARGEST_DOTENV: usize = 2 << 20;
/// To learn whether `grep -l` would list a file, it is searched up to this size.
const LARGEST_MATCHED: usize = 16 << 20;

/// How a program goes about a search.
struct Method {
    searcher: Searcher,
    syntax: Syntax,
    folders: FolderOperands,
    selection: Selection,
}

/// What a search does with an operand that is a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FolderOperands {
    Skipped,
    /// ugrep searches the files in it, though GNU's and BSD's grep do not.
    PerhapsEntered,
    Entered,
}

pub fn grep(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    let action = parsed.value(Meaning::FolderAction).map(|action| action.text.as_str());
    let mut selection = Selection {
        follows_links: parsed.has_any(&[Meaning::RecursiveWithLinks, Meaning::FollowLinks]),
        skipped_folders: parsed.texts(Meaning::ExcludeFolder),
        ..Selection::default()
    };
    for flag in &parsed.flags {
        if flag.means(Meaning::Exclude) {
            selection.file_names.push((flag.text().to_owned(), false));
        } else if flag.means(Meaning::Include) && !parsed.has(Meaning::OtherFilter) {
            selection.file_names.push((known_or_all(flag.text()).to_owned(), true));
        }
    }
    // An agent's shell may define `grep` as ugrep, as Claude Code's does.
    let may_be_ugrep = call.program.text == "grep" || matches!(call.name, "ugrep" | "ug");
    let folders = if call.name == "rgrep"
        || parsed.has_any(&[Meaning::Recursive, Meaning::RecursiveWithLinks])
        || action.is_some_and(|action| action.starts_with("rec") || action.starts_with("der"))
    {
        FolderOperands::Entered
    } else if may_be_ugrep && action != Some("skip") {
        if parsed.has(Meaning::ContextOrDepth) {
            // `-2` is two levels, and `-2-3` a range.
            let depth = parsed.number(Meaning::ContextOrDepth);
            selection.deepest =
                if parsed.count(Meaning::ContextOrDepth) > 1 { None } else { depth };
        } else {
            selection.deepest = Some(1);
        }
        FolderOperands::PerhapsEntered
    } else {
        FolderOperands::Skipped
    };
    let syntax = if call.name == "fgrep" {
        Syntax::Fixed
    } else if matches!(call.name, "egrep" | "ugrep" | "ug") || parsed.has(Meaning::Extended) {
        Syntax::Extended
    } else {
        Syntax::Basic
    };
    search(context, call, Method { searcher: Searcher::Grep, syntax, folders, selection });
    Ok(())
}

fn known_or_all(pattern: &str) -> &str {
    if marks::has_marks(pattern) { "*" } else { pattern }
}

pub fn ripgrep(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    if parsed.has(Meaning::Help) {
        return Ok(());
    }
    let selection = ripgrep_selection(context, call);
    if parsed.has(Meaning::ListFiles) {
        let points = starting_points(&call.state, parsed.operands.iter().copied());
        let ends_in_nul = parsed.has(Meaning::NullOutput);
        context.print_later(move |policy| {
            let files = selected(policy, &points, &selection, &|entry| entry.kind == Kind::File)?;
            Ok(lines(files, ends_in_nul))
        });
        return Ok(());
    }
    let searcher =
        Searcher::Ripgrep(if parsed.has(Meaning::CaselessGlob) { "--iglob" } else { "--glob" });
    let folders = FolderOperands::Entered;
    search(context, call, Method { searcher, syntax: Syntax::Extended, folders, selection });
    Ok(())
}

fn ripgrep_selection(context: &Context, call: &Call) -> Selection {
    let parsed = &call.parsed;
    let unrestricted = parsed.count(Meaning::Unrestricted);
    // A configuration file may switch any filter off.
    let is_configured =
        call.state.value("RIPGREP_CONFIG_PATH").is_some_and(|path| !path.is_empty());
    let mut selection = Selection {
        follows_links: parsed.has(Meaning::FollowLinks),
        deepest: parsed.number(Meaning::MaxDepth),
        skips_hidden: !(is_configured || unrestricted > 1 || parsed.has(Meaning::Hidden)),
        ..Selection::of_ripgrep()
    };
    if is_configured || unrestricted > 0 || parsed.has(Meaning::NoIgnore) {
        selection.ignore_files.clear();
    }
    let given = parsed.values(Meaning::Glob).chain(parsed.values(Meaning::CaselessGlob));
    let globs: Vec<_> = given.map(|glob| known_or_all(&glob.text).to_owned()).collect();
    if let Some(cwd) = &call.state.cwd
        && !globs.is_empty()
    {
        let ignores_case = parsed.has_any(&[Meaning::CaselessGlob, Meaning::CaselessGlobs]);
        selection.globs =
            Globs::new(&globs, context.policy.spellings(cwd, true).resolved(), ignores_case);
    }
    for name in parsed.values(Meaning::FileType) {
        selection.add_type(if parsed.has(Meaning::NewFileType) { "all" } else { &name.text });
    }
    selection
}

/// `ag` and `ack` have no exclusions that we can rely on.
pub fn other(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let Some((_pattern, files)) = call.parsed.operands.split_first() else { return Ok(()) };
    if files.is_empty() && context.input.is_some() {
        return Ok(());
    }
    let is_filtered = call.name == "ag" && !call.parsed.has(Meaning::Unrestricted);
    let defaults = if is_filtered { Selection::of_ripgrep() } else { Selection::default() };
    let selection =
        Rc::new(Selection { skipped_paths: call.parsed.texts(Meaning::Exclude), ..defaults });
    for point in starting_points(&call.state, files.iter().copied()) {
        match point.path {
            Some(root) => context.note(Access::Tree(root, selection.clone())),
            None => context.note_unknown(Unknown::FileRead),
        }
    }
    Ok(())
}

fn search(context: &mut Context, call: &Call, method: Method) {
    let parsed = &call.parsed;
    let pattern_count = usize::from(!parsed.lacks_first_operand());
    let Some((pattern, files)) = parsed.operands.split_at_checked(pattern_count) else { return };
    let patterns = pattern.iter().copied().chain(parsed.values(Meaning::Pattern));
    let patterns: Vec<_> = patterns.collect();
    let filter = LineFilter::new(parsed, patterns.iter().copied(), method.syntax);
    if only_tests_for_key(call, &patterns, files) {
        if finds_key(context, call, &filter, files) == Some(true) {
            context.succeed();
        }
        return context.print(Stream::unknown());
    }
    let searches_here = match (method.folders, method.searcher) {
        (FolderOperands::Entered, Searcher::Grep) => true,
        (FolderOperands::Entered, Searcher::Ripgrep(_)) => context.input.is_none(),
        (FolderOperands::PerhapsEntered, _) => {
            parsed.has(Meaning::ContextOrDepth) && context.input.is_none()
        }
        (FolderOperands::Skipped, _) => false,
    };
    let reads_input =
        if files.is_empty() { !searches_here } else { files.iter().all(|file| file.text == "-") };
    if reads_input && parsed.has(Meaning::NamesOnly) {
        return context.print(Stream::unknown());
    } else if reads_input {
        return context.print(context.input_stream().map(move |text| filter.lines_of(text)));
    }
    let selection = Rc::new(method.selection);
    if parsed.has_any(&[Meaning::ListMatching, Meaning::ListNotMatching]) {
        print_matching_files(context, call, files, selection.clone(), filter);
    } else if let [file] = files
        && method.folders != FolderOperands::Entered
        && !parsed.has(Meaning::NamesOnly)
        && context.is_captured()
    {
        context.print(
            context.file_stream(&call.state, &file.text).map(move |text| filter.lines_of(text)),
        );
    } else {
        context.print(Stream::unknown());
    }
    // An unset variable gives no operand at all.
    let is_unset =
        |file: &&Arg| !file.text.is_empty() && file.text.chars().all(|c| c == marks::UNSET);
    let may_be_none = searches_here && files.iter().all(is_unset);
    if files.iter().any(|file| call.state.locate(&file.text).is_none()) {
        context.note_unknown(Unknown::FileRead);
    }
    let operands = if !may_be_none {
        known_operands(context, call, pattern, files)
    } else if call.state.cwd.is_some() {
        vec![Operand { text: String::new(), is_swept_up: false, word: None }]
    } else {
        Vec::new()
    };
    let may_go_last = call.state.value("POSIXLY_CORRECT").is_none();
    let is_folder = |operand: &Operand| {
        operand.text.is_empty()
            || call.state.locate(&operand.text).is_some_and(|path| context.is_folder(&path))
    };
    let may_enter =
        method.folders == FolderOperands::PerhapsEntered && operands.iter().any(is_folder);
    context.note(Access::Search(Search {
        searcher: method.searcher,
        cwd: call.state.cwd.as_deref().unwrap_or(Path::new("/")).to_owned(),
        operands,
        is_recursive: method.folders == FolderOperands::Entered || may_enter,
        selection,
        options_after: parsed.end_of_options(call.program, call.args, may_go_last),
        // Spelling a folder out would make either kind of grep search more than it was asked to.
        follows_changes: context.has_changed_tree || may_enter,
        is_repeated: context.is_repeated || may_be_none && !files.is_empty(),
    }));
}

/// `grep -q '^PORT=' .env` tells no more than `readignore peek` does.
fn only_tests_for_key(call: &Call, pattern: &[&Arg], files: &[&Arg]) -> bool {
    let is_key = |pattern: &Arg| {
        let line = pattern.text.trim_start_matches('^');
        let key = line.trim_start_matches("export ");
        let name = key.strip_suffix('=').unwrap_or(key);
        (name.len() < pattern.text.len() || name.len() > 2)
            && name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    };
    let is_dotenv =
        |file: &&Arg| file.text.rsplit('/').next().is_some_and(|name| name.starts_with(".env"));
    call.parsed.has(Meaning::NamesOnly)
        && matches!(pattern, [pattern] if is_key(pattern))
        && !files.is_empty()
        && files.iter().all(is_dotenv)
}

/// Lets `grep -q ^KEY= .env || echo KEY=1 >> .env` pass where it appends nothing.
fn finds_key(
    context: &mut Context,
    call: &Call,
    filter: &LineFilter,
    files: &[&Arg],
) -> Option<bool> {
    let ([file], Some(matches)) = (files, filter.text_matcher()) else { return None };
    let path = call.state.locate(&file.text)?;
    // Any of these may turn a line that matches into a failure.
    let may_fail = |flag: &Flag| {
        flag.value.is_some() && !flag.means(Meaning::Pattern)
            || flag.spec.is_none() && !matches!(&*flag.name, "-s" | "--no-messages")
    };
    if call.parsed.flags.iter().any(may_fail)
        || call.parsed.has_any(&[Meaning::ListNotMatching, Meaning::NullInput])
    {
        return None;
    }
    context.test_file(&path)?;
    context.found_with_key.extend(context.found_present.pop());
    let bytes = files::read(&path, LARGEST_DOTENV).ok()??;
    Some(String::from_utf8_lossy(&bytes).split('\n').any(matches))
}

/// The operands whose paths can be told.
fn known_operands(
    context: &mut Context,
    call: &Call,
    pattern: &[&Arg],
    files: &[&Arg],
) -> Vec<Operand> {
    let mut files = files.to_vec();
    long_lists::shorten(context, &call.state, &mut files, |file| {
        long_lists::name_if(file, Form::Listed)
    });
    let (known, unknown): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| call.state.locate(&file.text).is_some());
    // A word can be replaced only if all that it gives is a known file. An array may also give an
    // option or the pattern.
    let options = call.parsed.flags.iter().map(|flag| &call.args[flag.position]);
    let others = options.chain(pattern.iter().copied()).chain(unknown).chain([call.program]);
    let fixed_words: Vec<_> = others.map(|arg| arg.word).collect();
    let operand = |file: &Arg| {
        let is_fixed =
            file.form == Form::Listed || context.is_repeated || fixed_words.contains(&file.word);
        Some(Operand {
            text: marks::known(&file.text)?.into_owned(),
            is_swept_up: file.form >= Form::Globbed
                || file.form == Form::Expanded && context.is_repeated,
            word: if is_fixed { None } else { file.word },
        })
    };
    known.into_iter().filter_map(operand).collect()
}

/// With `-l`, only the files that some rule protects matter to what follows, so only they are
/// searched. `[read]` files are not among them: the search is narrowed or refused.
fn print_matching_files(
    context: &mut Context,
    call: &Call,
    files: &[&Arg],
    selection: Rc<Selection>,
    filter: LineFilter,
) {
    let (points, state) = (starting_points(&call.state, files.iter().copied()), call.state.clone());
    let wants_match = call.parsed.has(Meaning::ListMatching);
    let ends_in_nul = call.parsed.has(Meaning::NullOutput);
    context.print_later(move |policy| {
        let (inventory, matcher) = (Inventory::new(policy), filter.text_matcher());
        let mut listed = vec![marks::unknown()];
        for name in selected(policy, &points, &selection, &may_be_protected)? {
            let Some(path) = state.locate(&name) else { continue };
            if matches!(inventory.judge(&path, Operation::Read)?, Verdict::Forbidden(_)) {
                continue;
            }
            let is_listed = match (&matcher, files::read(&path, LARGEST_MATCHED)) {
                (_, Ok(None)) => false,
                (Some(matches), Ok(Some(bytes))) => {
                    matches(&String::from_utf8_lossy(&bytes)) == wants_match
                }
                _ => true,
            };
            if is_listed {
                listed.push(name);
            }
        }
        Ok(lines(listed, ends_in_nul))
    });
}

fn may_be_protected(entry: &Entry) -> bool {
    let mut names = entry.path.iter().rev().take(entry.depth).map(|name| name.as_encoded_bytes());
    // The guard's own files lie near the top, under a dot.
    let may_be_ours = entry.depth <= 3
        && names.clone().any(|name| name.starts_with(b"."))
        && !names.any(is_bulk_folder);
    let is_kept = entry.protection.has(Section::Edit) || entry.protection.has(Section::Delete);
    entry.kind == Kind::File
        && (is_kept || may_be_ours)
        && !entry.path.ancestors().any(|folder| folder.ends_with(".git/objects"))
}
