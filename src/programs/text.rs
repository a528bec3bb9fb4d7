//! Programs whose output may well become a file name.

use std::path::Path;

use base64::Engine;

use super::call::Call;
use super::context::Context;
use super::regex::Syntax;
use super::{inline_code, sed};
use crate::host::paths::resolve;
use crate::shell::error::{Error, LONGEST_TEXT, Result};
use crate::shell::escapes;
use crate::shell::marks::{self, LOADED};
use crate::shell::stream::Stream;
use crate::shell::system::Writing;

fn texts<'a>(context: &mut Context, call: &'a Call) -> Vec<&'a str> {
    if call.args.iter().any(|arg| arg.text.contains(LOADED)) {
        context.reveal_environment(&call.state);
    }
    call.args.iter().map(|arg| arg.text.as_str()).collect()
}

pub fn echo(context: &mut Context, call: &Call) -> Result<()> {
    let words = texts(context, call);
    let is_option = |word: &&&str| {
        word.strip_prefix('-').is_some_and(|letters| {
            !letters.is_empty() && letters.chars().all(|c| "neE".contains(c))
        })
    };
    let (options, words) = words.split_at(words.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let line = if has('e') { escapes::unescape(&words.join(" ")) } else { words.join(" ") };
    context.print(Stream::known(if has('n') { line } else { line + "\n" }));
    Ok(())
}

pub fn printf(context: &mut Context, call: &Call) -> Result<()> {
    let words = texts(context, call);
    if let Some((format, values)) = words.strip_prefix(&["--"]).unwrap_or(&words).split_first() {
        context.print(Stream::known(
            escapes::printf(format, values, LONGEST_TEXT)
                .ok_or(Error::TooMany("bytes of output"))?,
        ));
    }
    Ok(())
}

pub fn working_folder(context: &mut Context, call: &Call) -> Result<()> {
    context.print_line(&call.state.value("PWD").unwrap_or_default());
    Ok(())
}

/// `basename`, `dirname`, `realpath` and `readlink`.
pub fn path_part(context: &mut Context, call: &Call) -> Result<()> {
    let operands = &call.parsed.operands;
    let has_suffix = call.name == "basename" && operands.len() == 2 && !call.parsed.has("-a");
    for operand in &operands[..operands.len() - usize::from(has_suffix)] {
        let path = Path::new(&operand.text);
        let part = match call.name {
            _ if !operand.is_known() => None,
            "basename" => path.file_name().map(Into::into),
            "dirname" => path.parent().map(|parent| {
                if parent.as_os_str().is_empty() { ".".into() } else { parent.to_owned() }
            }),
            _ => call
                .state
                .locate(&operand.text)
                .map(|path| resolve(&path, context.policy.cwd(), true).path),
        };
        let part = part.map_or_else(marks::unknown, |part| part.to_string_lossy().into_owned());
        context.print_line(
            part.strip_suffix(&operands[operands.len() - 1].text)
                .filter(|_| has_suffix)
                .unwrap_or(&part),
        );
    }
    Ok(())
}

/// A name that stands for the one that `mktemp` will choose.
pub fn temporary_path(context: &mut Context, call: &Call) -> Result<()> {
    let template = call.parsed.operands.first().filter(|_| !call.parsed.has("-t --tmpdir -p"));
    let folder = call
        .parsed
        .value("-p --tmpdir")
        .map(|folder| folder.text.clone())
        .or_else(|| call.state.value("TMPDIR"));
    let start = template.map_or_else(
        || format!("{}/tmp.", folder.as_deref().unwrap_or("/tmp")),
        |template| template.text.clone(),
    );
    let name = format!("{start}XXXXXX{}", context.made.len());
    match call.state.locate(&name) {
        Some(path) if call.parsed.has("-d --directory") => context.make_folder(&path),
        Some(path) => drop(context.made.insert(path, Some(Stream::known("")))),
        None => {}
    }
    context.print_line(&name);
    Ok(())
}

/// `tee` and `sponge`.
pub fn tee(context: &mut Context, call: &Call) -> Result<()> {
    let input = context.input_stream();
    for file in &call.parsed.operands {
        let writing =
            if call.parsed.has("-a --append") { Writing::Append } else { Writing::Replace };
        context.write_stream(&call.state, file, &input, writing)?;
    }
    context.print(input);
    Ok(())
}

fn print_changed(
    context: &mut Context,
    call: &Call,
    change: impl Fn(&str) -> String + 'static,
) -> Result<()> {
    if context.is_captured() {
        context.print(call.input(context).map(change));
    }
    Ok(())
}

pub fn sed(context: &mut Context, call: &Call) -> Result<()> {
    let given: Vec<_> =
        call.parsed.values("-e --expression").map(|script| script.text.as_str()).collect();
    let script = if given.is_empty() {
        call.parsed.operands.first().map(|script| script.text.clone()).unwrap_or_default()
    } else {
        given.join("\n")
    };
    let syntax =
        if call.parsed.has("-E -r --regexp-extended") { Syntax::Extended } else { Syntax::Basic };
    print_changed(context, call, move |text| sed::substitute(&script, syntax, text))
}

/// Of its output only `{ print $N }` is followed. Any other program is taken to pick among its lines.
pub fn awk(context: &mut Context, call: &Call) -> Result<()> {
    let program = call
        .parsed
        .operands
        .first()
        .filter(|_| !call.parsed.has("-f --file -e --source"))
        .map_or("", |program| &program.text);
    let given =
        call.parsed.values("-v --assign").filter_map(|assignment| assignment.text.split_once('='));
    let assignments: String = given.map(|(name, value)| format!("{name}={value:?};")).collect();
    inline_code::run(context, &call.state, &(assignments + program), &[])?;
    let program = program.replace(' ', "");
    let field = program
        .rsplit_once("{print$")
        .and_then(|(_, rest)| rest.strip_suffix('}'))
        .map(str::to_owned);
    let separator = call.parsed.value("-F").map(|separator| escapes::unescape(&separator.text));
    print_changed(context, call, move |text| {
        let pick = |line: &str| {
            let fields: Vec<_> = separator.as_ref().map_or_else(
                || line.split_whitespace().collect(),
                |separator| line.split(separator).collect(),
            );
            let number = field.as_ref().and_then(|field| {
                if field == "NF" { Some(fields.len()) } else { field.parse().ok() }
            });
            format!(
                "{}\n",
                number.and_then(|number| fields.get(number.checked_sub(1)?)).unwrap_or(&line)
            )
        };
        text.lines().map(pick).collect()
    })
}

pub fn reverse(context: &mut Context, call: &Call) -> Result<()> {
    print_changed(context, call, |text| {
        text.lines().flat_map(|line| line.chars().rev().chain(['\n'])).collect()
    })
}

pub fn base64(context: &mut Context, call: &Call) -> Result<()> {
    let decodes = call.parsed.has("-d -D --decode");
    print_changed(context, call, move |text| {
        let bytes = base64::engine::general_purpose::STANDARD
            .decode(text.replace(char::is_whitespace, ""))
            .ok()
            .filter(|_| decodes);
        bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_else(marks::unknown)
    })
}

/// Follows one range of fields or characters.
pub fn cut(context: &mut Context, call: &Call) -> Result<()> {
    let range =
        call.parsed.value("-f --fields -c --characters -b --bytes").map_or("", |range| &range.text);
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let skipped = first.parse().map_or(0, |first: usize| first.saturating_sub(1));
    let count = last.parse().map_or(usize::MAX, |last: usize| last.saturating_sub(skipped));
    let delimiter = call.parsed.has("-f --fields").then(|| {
        call.parsed.value("-d --delimiter").map_or("\t".to_owned(), |text| text.text.clone())
    });
    print_changed(context, call, move |text| {
        let cut = |line: &str| match &delimiter {
            _ if marks::has_marks(line) => line.to_owned(),
            Some(delimiter) if line.contains(delimiter) => {
                line.split(delimiter).skip(skipped).take(count).collect::<Vec<_>>().join(delimiter)
            }
            Some(_) => line.to_owned(),
            None => line.chars().skip(skipped).take(count).collect(),
        };
        text.lines().map(|line| cut(line) + "\n").collect()
    })
}

/// `tr`.
pub fn translate(context: &mut Context, call: &Call) -> Result<()> {
    let set = |position: usize| {
        let typed = call
            .parsed
            .operands
            .get(position)
            .map_or("", |set| &set.text)
            .replace("[:lower:]", "a-z")
            .replace("[:upper:]", "A-Z");
        let characters: Vec<_> =
            escapes::unescape(&typed.replace("[:space:]", " \t\n")).chars().collect();
        let (mut set, mut rest) = (Vec::new(), characters.as_slice());
        while let [first, after @ ..] = rest {
            let (last, after) =
                if let ['-', last, after @ ..] = after { (last, after) } else { (first, after) };
            set.extend((*first..=*last).take(256));
            rest = after;
        }
        set
    };
    let (from, to) = (set(0), set(1));
    let (deletes, is_complement) =
        (call.parsed.has("-d --delete"), call.parsed.has("-c -C --complement"));
    print_changed(context, call, move |text| {
        let translate = |character| match from.iter().position(|&listed| listed == character) {
            Some(_) if deletes => None,
            Some(at) => to.get(at).or(to.last()).copied().or(Some(character)),
            None => Some(character),
        };
        if is_complement { marks::unknown() } else { text.chars().filter_map(translate).collect() }
    })
}
