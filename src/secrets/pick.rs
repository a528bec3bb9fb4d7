//! Picks the secrets out of a file, and leaves its ordinary values alone.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::context::Context;
use super::finder::Finder;
use super::formats::{Document, Format, commands, loose, pem};
use super::looks;
use super::names::{self, Hint};
use super::secret::{Judging, LEAST_BYTES, Reach, Secret};
use super::words::listed;

/// The secrets in one variable.
pub fn find_in_value(name: &str, value: &str, judging: Judging) -> Vec<Secret> {
    // Many variables are settled without a look at their names.
    if value.len() < LEAST_BYTES || looks::is_path(value) || matches!(name, "PWD" | "LS_COLORS") {
        return Vec::new();
    }
    find_by_hint(value, names::hint(name).weighed(name, judging), judging)
}

fn find_by_hint(value: &str, hint: Hint, judging: Judging) -> Vec<Secret> {
    let mut finder = Finder::new(judging);
    finder.judge(value, hint, 0);
    finder.found
}

/// The secrets in one value, those that only a shape gives away included.
pub fn find_with_shapes(value: &str, hint: Hint, judging: Judging) -> Vec<Secret> {
    let mut finder = Finder::new(judging);
    finder.judge(value, hint, 0);
    finder.add_shapes(value);
    finder.found
}

/// Every secret of a file, each once.
pub fn find(path: &Path, text: &str, document: &Document, judging: Judging) -> Vec<Secret> {
    let (mut finder, mut context) = (Finder::new(judging), Context::new(path, document));
    let ending = path.extension().unwrap_or_default().to_string_lossy();
    finder.is_manual =
        listed(" adoc html md mdx rst ", &ending) && context.file_hint != Hint::Secret;
    let names = judge_keyed_values(&mut finder, &mut context, document);
    let is_free_text = !document.format.is_all_keys() || !document.flaws.is_empty();
    if is_free_text {
        finder.add_blocks(text);
    }
    match judging {
        Judging::DoubtIsSecret => sweep(&mut finder, text, document, context.file_hint),
        Judging::NamesAndShapes => {
            let lines = pem::surroundings(text).flat_map(str::lines);
            let has_no_grammar = is_free_text || document.format == Format::Token;
            for line in lines.filter(|line| has_no_grammar || is_comment(line.trim_start())) {
                judge_named(&mut finder, line, document.format.is_code());
            }
        }
    }
    finder.add_shapes(text);
    // A password that is also the user's or the database's name would mask that name everywhere.
    for secret in &mut finder.found {
        if names.contains(secret.value.as_slice()) && !matches!(secret.reach, Reach::Pieces(_)) {
            secret.reach = Reach::Labelled;
        }
    }
    finder.found
}

/// The values that names give away in a text that is too large to parse.
pub fn skim(text: &str) -> Vec<Secret> {
    let mut finder = Finder::new(Judging::NamesAndShapes);
    let mut last_name = "";
    for pair in text.lines().flat_map(loose::pairs) {
        let name = if pair.name == "value" { last_name } else { pair.name };
        if pair.name == "name" {
            last_name = pair.value;
        } else if pair.value.len() >= LEAST_BYTES && names::may_name_secret(name) {
            finder.judge(pair.value, names::hint(name).weighed(name, finder.judging), 0);
        }
    }
    finder.add_blocks(text);
    finder.found
}

/// The values that names give away in a program's output: JSON, YAML, variables, a table or a
/// shell's history, whole or in part.
pub fn find_in_output(text: &str) -> Vec<Secret> {
    let mut finder = Finder::new(Judging::NamesAndShapes);
    let is_json = text.trim_start().starts_with(['{', '[']);
    let path = Path::new(if is_json { "output.json" } else { "output.yaml" });
    let document = Document::parse(path, text);
    judge_keyed_values(&mut finder, &mut Context::new(path, &document), &document);
    if !is_json || !document.flaws.is_empty() {
        text.lines().for_each(|line| judge_named(&mut finder, line, false));
    }
    finder.found
}

/// Returns the values that name a user, a host or the like.
fn judge_keyed_values<'a>(
    finder: &mut Finder,
    context: &mut Context<'a>,
    document: &'a Document,
) -> FxHashSet<&'a [u8]> {
    let mut names = FxHashSet::default();
    for (index, scalar) in document
        .scalars()
        .filter(|(_, scalar)| scalar.text.len() >= LEAST_BYTES || !scalar.other_readings.is_empty())
    {
        let (said, hint) = context.hints_at(index, finder.judging);
        if said <= Hint::Name || document.nodes[index].name.as_ref() == Some(&scalar.text) {
            names.insert(scalar.text.as_bytes());
        }
        finder.node = Some(index);
        let first = finder.found.len();
        finder.judge(&scalar.text, hint, 0);
        // Where a reference is filled in, its own name is no secret.
        let has_secret = finder.found.len() > first
            || said == Hint::Secret && !looks::is_placeholder(&scalar.text);
        if let Some(written) = scalar
            .written
            .as_ref()
            .filter(|written| !written.contains("${") || said == Hint::Secret)
        {
            finder.judge(written, if has_secret { hint } else { hint.min(Hint::Silent) }, 0);
        }
        if has_secret && document.format == Format::Dotenv {
            finder.add_fragments(first);
            scalar.other_readings.iter().for_each(|reading| finder.judge(reading, hint, 0));
        }
    }
    finder.node = None;
    names
}

fn is_comment(line: &str) -> bool {
    line.starts_with(['#', ';']) || line.starts_with("// ")
}

/// Judges what a line of no known grammar gives a name to.
fn judge_named(finder: &mut Finder, line: &str, is_code: bool) {
    let pairs = loose::pairs(line).filter(|pair| pair.is_quoted || !is_code);
    let spaced = commands::pairs(line).into_iter().filter(|pair| pair.is_delimited || !is_code);
    for pair in pairs.chain(spaced).filter(|pair| pair.value.len() >= LEAST_BYTES) {
        let hint = names::hint(pair.name).weighed(pair.name, Judging::NamesAndShapes);
        let is_assigned = pair.is_quoted
            || names::is_variable(pair.name)
            || pair.is_delimited && !is_comment(line);
        finder.judge(pair.value, if is_assigned { hint } else { hint.min(Hint::Possible) }, 1);
    }
}

/// Searches what the format's reader passed over: comments, stray lines, keys and prose.
fn sweep(finder: &mut Finder, text: &str, document: &Document, file_hint: Hint) {
    let is_free_text =
        matches!(document.format, Format::Text | Format::Pem) || !document.flaws.is_empty();
    let values = document
        .scalars()
        .flat_map(|(_, scalar)| std::iter::once(&scalar.text).chain(&scalar.written));
    let long_values = values.filter(|value| value.len() >= looks::LEAST_TOKEN_BYTES);
    let mut judged: FxHashSet<&str> = long_values.flat_map(|value| looks::tokens(value)).collect();
    for line in pem::surroundings(text).flat_map(str::lines).map(str::trim) {
        let is_prose = is_comment(line) || is_free_text;
        let mut has_pair = false;
        if is_prose || !document.format.is_all_keys() {
            for pair in loose::pairs(line).filter(|pair| is_prose || pair.is_quoted) {
                let hint = names::hint(pair.name);
                let is_assigned = pair.is_quoted || pair.is_delimited && line.contains('=');
                let hint = match is_assigned {
                    true if names::is_variable(pair.name) => {
                        hint.weighed(pair.name, finder.judging)
                    }
                    true => hint,
                    false => hint.min(Hint::Possible),
                };
                finder.judge(pair.value, hint, 1);
                has_pair |= looks::tokens(pair.value).next().is_some();
                judged.extend(looks::tokens(pair.value));
            }
        }
        if is_prose {
            for pair in commands::pairs(line) {
                finder.judge(pair.value, names::hint(pair.name).min(Hint::Possible), 1);
            }
            for (_, address) in line.split_whitespace().filter_map(|word| word.split_once("://")) {
                if !is_comment(line) || address.contains('@') {
                    finder.judge_url(address, Hint::Silent, 1);
                }
            }
            if !is_comment(line)
                && !line.contains([' ', '\t'])
                && !line.contains("://")
                && !has_pair
            {
                let hint = if file_hint >= Hint::Possible { Hint::Possible } else { Hint::Silent };
                finder.judge(line, hint, 1);
            }
        }
        for token in looks::tokens(line).filter(|token| !judged.contains(token)) {
            if !looks::is_identifier(token) && !token.starts_with("//") && !line.starts_with("ssh-")
            {
                finder.judge(token, Hint::Silent, 1);
            }
        }
    }
}
