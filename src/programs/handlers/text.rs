//! Programs whose output may well become a file name.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::regex::Syntax;
use super::{inline_code, sed};
use crate::host::paths::resolve;
use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::long_lists;
use crate::programs::roles::apply_role;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::program::Prints;
use crate::programs::spec::role::Role;
use crate::shell::error::{Error, LONGEST_TEXT, Result};
use crate::shell::marks;
use crate::shell::stream::Stream;
use crate::shell::system::Writing;
use crate::shell::{Arg, Form, escapes};

fn texts<'a>(call: &'a Call) -> Vec<&'a str> {
    call.args.iter().map(|arg| arg.text.as_str()).collect()
}

pub fn echo(context: &mut Context, call: &Call) -> Result<()> {
    let words = texts(call);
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
    let words = texts(call);
    if let Some((format, values)) = words.strip_prefix(&["--"]).unwrap_or(&words).split_first() {
        context.print(Stream::known(
            escapes::printf(format, values, LONGEST_TEXT)
                .ok_or(Error::TooMany("bytes of output"))?,
        ));
    }
    Ok(())
}

pub fn working_folder(context: &mut Context, call: &Call) -> Result<()> {
    context.print_line(&call.state.value("PWD").unwrap_or_else(marks::unknown));
    Ok(())
}

/// Prints a part of each path, or else that it is unknown.
fn print_parts(context: &mut Context, paths: &[&Arg], part_of: impl Fn(&Path) -> Option<String>) {
    for path in paths {
        let part = if path.is_known() { part_of(Path::new(&path.text)) } else { None };
        context.print_line(&part.unwrap_or_else(marks::unknown));
    }
}

pub fn basename(context: &mut Context, call: &Call) -> Result<()> {
    let words: Vec<_> = call.parsed.rest.iter().collect();
    let (paths, suffix) = match &words[..] {
        [_, suffix] if !call.parsed.has_any(&[Meaning::AllOperands, Meaning::Suffix]) => {
            (&words[..1], Some(*suffix))
        }
        paths => (paths, call.parsed.value(Meaning::Suffix)),
    };
    print_parts(context, paths, |path| {
        let name = path.file_name()?.to_str()?;
        Some(suffix.and_then(|suffix| name.strip_suffix(&suffix.text)).unwrap_or(name).to_owned())
    });
    Ok(())
}

pub fn dirname(context: &mut Context, call: &Call) -> Result<()> {
    print_parts(context, &call.parsed.operands, |path| match path.parent()?.to_str()? {
        "" => Some(".".to_owned()),
        folder => Some(folder.to_owned()),
    });
    Ok(())
}

/// `realpath` and `readlink`.
pub fn realpath(context: &mut Context, call: &Call) -> Result<()> {
    let cwd = context.policy.cwd();
    print_parts(context, &call.parsed.operands, |path| {
        let path = call.state.locate(path.to_str()?)?;
        Some(resolve(&path, cwd, true).path.to_string_lossy().into_owned())
    });
    Ok(())
}

/// A name that stands for the one that `mktemp` will choose.
pub fn temporary_path(context: &mut Context, call: &Call) -> Result<()> {
    let template =
        if call.parsed.has(Meaning::TargetFolder) { None } else { call.parsed.operands.first() };
    let folder = call
        .parsed
        .value(Meaning::TargetFolder)
        .map(|folder| folder.text.clone())
        .or_else(|| call.state.value("TMPDIR"));
    let start = template.map_or_else(
        || format!("{}/tmp.", folder.as_deref().unwrap_or("/tmp")),
        |template| template.text.clone(),
    );
    let name = format!("{start}XXXXXX{}", context.made.len());
    match call.state.locate(&name) {
        Some(path) if call.parsed.has(Meaning::MakesFolder) => context.make_folder(&path),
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
            if call.parsed.has(Meaning::Append) { Writing::Append } else { Writing::Replace };
        context.write_stream(&call.state, file, &input, writing)?;
    }
    if call.spec().prints == Prints::Input {
        context.print(input);
    }
    Ok(())
}

fn print_changed(
    context: &mut Context,
    call: &Call,
    change: impl Fn(&str) -> String + 'static,
) -> Result<()> {
    if context.is_captured() {
        context.print(context.input_of(call).map(change));
    }
    Ok(())
}

pub fn sed(context: &mut Context, call: &Call) -> Result<()> {
    let given: Vec<_> =
        call.parsed.values(Meaning::Script).map(|script| script.text.as_str()).collect();
    let script = if given.is_empty() {
        call.parsed.operands.first().map_or_else(String::new, |script| script.text.clone())
    } else {
        given.join("\n")
    };
    let syntax = if call.parsed.has(Meaning::Extended) { Syntax::Extended } else { Syntax::Basic };
    // With `-i` it prints nothing.
    if call.parsed.changed_role().is_some() {
        return Ok(());
    }
    print_changed(context, call, move |text| sed::substitute(&script, syntax, text))
}

/// `jq` and `yq` can print the environment. The roles have dealt with the files of `yq`.
pub fn jq(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let parsed = &call.parsed;
    let Some((filter, files)) = parsed.operands.split_first() else { return Ok(()) };
    let mut words = filter.text.split(|c: char| !c.is_alphanumeric() && c != '.');
    if words.any(|word| matches!(word.split('.').next(), Some("env" | "ENV" | "strenv"))) {
        context.print_environment(&call.state);
    }
    if call.spec().operands != [Role::Text] {
        return Ok(());
    }
    if parsed.has(Meaning::OperandIsScript) {
        apply_role(context, &call.state, filter, Role::Read)?;
    }
    // The operands after `--args` are texts.
    let texts_from = parsed.flags.iter().find(|flag| flag.means(Meaning::AllOperands));
    let texts = texts_from.map_or(&[][..], |flag| &call.args[flag.position..]).as_ptr_range();
    let mut files: Vec<_> =
        files.iter().copied().filter(|file| !texts.contains(&std::ptr::from_ref(*file))).collect();
    long_lists::shorten(context, &call.state, &mut files, |file| {
        long_lists::name_if(file, Form::Globbed)
    });
    files.iter().try_for_each(|file| apply_role(context, &call.state, file, Role::Show))
}

pub fn awk(context: &mut Context, call: &Call) -> Result<()> {
    let (parsed, state) = (&call.parsed, &call.state);
    let mut operands = parsed.rest;
    let mut program = parsed.texts(Meaning::Script).join("\n");
    if !parsed.lacks_first_operand()
        && let Some(first) = operands.split_off_first()
    {
        program.clone_from(&first.text);
    }
    let is_assignment =
        |arg: &&Arg| arg.text.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
    let (assignments, mut files): (Vec<_>, Vec<_>) = operands.iter().partition(is_assignment);
    for assignment in assignments {
        apply_role(context, state, assignment, Role::Named)?;
    }
    let edits = parsed
        .values(Meaning::Library)
        .any(|name| matches!(&*name.text, "inplace" | "inplace.awk"));
    long_lists::shorten(context, state, &mut files, |file| {
        long_lists::name_if(file, Form::Globbed)
    });
    for file in &files {
        apply_role(context, state, file, if edits { Role::Write } else { Role::Show })?;
    }
    let given = parsed.values(Meaning::Assign).filter_map(|given| given.text.split_once('='));
    let start: String = given.map(|(name, value)| format!("{name}={value:?};")).collect();
    inline_code::run(context, state, &(start + &program), &[])?;
    if context.is_captured() {
        let separator =
            parsed.value(Meaning::Separator).map(|given| escapes::unescape(&given.text));
        let input = context.text_of_files(state, files.into_iter());
        context.print(input.map(move |text| awk_output(&program, separator.as_deref(), text)));
    }
    Ok(())
}

/// Only `{ print $N }` is followed. Any other program is taken to pick among the lines.
fn awk_output(program: &str, separator: Option<&str>, text: &str) -> String {
    let program = program.replace(' ', "");
    let field = program.rsplit_once("{print$").and_then(|(_, rest)| rest.strip_suffix('}'));
    let pick = |line: &str| {
        let fields: Vec<_> = match separator {
            Some(separator) => line.split(separator).collect(),
            None => line.split_whitespace().collect(),
        };
        let number = if field? == "NF" { fields.len() } else { field?.parse().ok()? };
        Some((*fields.get(number.checked_sub(1)?)?).to_owned())
    };
    text.lines().map(|line| pick(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}

pub fn reverse(context: &mut Context, call: &Call) -> Result<()> {
    print_changed(context, call, |text| {
        text.lines().flat_map(|line| line.chars().rev().chain(['\n'])).collect()
    })
}

pub fn base64(context: &mut Context, call: &Call) -> Result<()> {
    let decodes = call.parsed.has(Meaning::Decode);
    print_changed(context, call, move |text| {
        match STANDARD.decode(text.replace(char::is_whitespace, "")) {
            Ok(bytes) if decodes => String::from_utf8(bytes).unwrap_or_else(|_| marks::unknown()),
            _ => marks::unknown(),
        }
    })
}

/// Follows one range of fields or characters.
pub fn cut(context: &mut Context, call: &Call) -> Result<()> {
    let parsed = &call.parsed;
    let given = parsed.value(Meaning::Fields).or(parsed.value(Meaning::Characters));
    let range = given.map_or("", |range| &range.text);
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let range = first.parse().unwrap_or(1)..=last.parse().unwrap_or(usize::MAX);
    let is_complement = parsed.has(Meaning::Complement);
    let is_kept = move |position: &usize| range.contains(position) != is_complement;
    let by_fields = parsed.has(Meaning::Fields);
    let delimiter = parsed.value(Meaning::Separator).map_or("\t", |given| &given.text).to_owned();
    print_changed(context, call, move |text| {
        let cut = |line: &str| {
            if marks::has_marks(line) || by_fields && !line.contains(&delimiter) {
                line.to_owned()
            } else if by_fields {
                let fields = (1..).zip(line.split(&delimiter)).filter(|(at, _)| is_kept(at));
                fields.map(|(_, field)| field).collect::<Vec<_>>().join(&delimiter)
            } else {
                (1..).zip(line.chars()).filter(|(at, _)| is_kept(at)).map(|(_, c)| c).collect()
            }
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
        (call.parsed.has(Meaning::Delete), call.parsed.has(Meaning::Complement));
    print_changed(context, call, move |text| {
        let translate = |character| match from.iter().position(|&listed| listed == character) {
            Some(_) if deletes => None,
            Some(at) => to.get(at).or(to.last()).copied().or(Some(character)),
            None => Some(character),
        };
        if is_complement { marks::unknown() } else { text.chars().filter_map(translate).collect() }
    })
}
