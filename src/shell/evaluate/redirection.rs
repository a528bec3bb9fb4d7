//! Redirections: the files that they open, and the text that flows through them.

use std::rc::Rc;

use brush_parser::ast::{
    IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect, Word,
};

use super::evaluator::Evaluator;
use super::merging::Endings;
use crate::shell::arguments::Arg;
use crate::shell::dialect::Dialect;
use crate::shell::error::{Error, Result};
use crate::shell::invocation::Destination;
use crate::shell::marks::LOADED;
use crate::shell::state::ShellState;
use crate::shell::stream::{Input, Stream};
use crate::shell::syntax::{Lifted, Script, lifted_in};
use crate::shell::system::Writing;

/// What takes a redirection's input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reader<'a> {
    Program(&'a str),
    /// A loop that makes a variable of each line.
    Exports,
    /// A program that keeps its input as a secret.
    SecretStore,
    Group,
}

/// What a command's redirections come to.
#[derive(Default)]
struct Streams {
    /// The inner `None` is `/dev/null`.
    input: Option<Option<Input>>,
    read: Vec<Arg>,
    /// `None` leaves standard output as it is.
    destination: Option<Destination>,
    /// The files that get standard output.
    written: Vec<(Arg, Writing)>,
}

impl Evaluator<'_> {
    /// Runs a command under its redirections.
    pub(super) fn redirected(
        &mut self,
        script: &Rc<Script>,
        redirections: &[&IoRedirect],
        reader: Reader,
        mut state: ShellState,
        run: impl FnOnce(&mut Self, ShellState) -> Result<Endings>,
    ) -> Result<Endings> {
        if redirections.is_empty() {
            return run(self, state);
        }
        self.summary.has_redirection = true;
        let mut streams = Streams::default();
        for redirection in redirections {
            self.substituting(Destination::Argument, |this| {
                this.open(script, redirection, reader, &mut state, &mut streams)
            })?;
        }
        // In zsh, a pipe gets the output as well as the files do.
        let is_also_piped = state.dialect == Dialect::Zsh
            && matches!(self.output.destination, Destination::Pipe(_));
        let destination = streams.destination.as_ref().unwrap_or(&self.output.destination);
        let into = match reader {
            Reader::Program(name) => Destination::pipe(Some(name.to_owned()), destination.clone()),
            Reader::Exports => Destination::Environment,
            Reader::SecretStore => Destination::SecretStore,
            Reader::Group => Destination::pipe(None, destination.clone()),
        };
        for file in &streams.read {
            if !self.system.read(&state, file, &into) {
                continue;
            }
            if reader == Reader::Exports {
                state.paths(file).into_iter().for_each(|path| state.load(path));
                streams.input = Some(Some(Stream::known(format!("{LOADED}\n")).into()));
            } else {
                self.output.loaded.extend(state.paths(file));
            }
        }
        let (before, offset) = (state.clone(), state.input_offset);
        let run = |this: &mut Self| match streams.input {
            None => run(this, state),
            Some(input) => {
                let mut endings = this
                    .with_input(input, |this| run(this, ShellState { input_offset: 0, ..state }))?;
                endings.change(|state| state.input_offset = offset);
                Ok(endings)
            }
        };
        let Some(destination) = streams.destination else { return run(self) };
        let (endings, output) = self.capture(destination, run)?;
        let printed = output.stream();
        for (file, writing) in &streams.written {
            self.system.write(&before, file, &printed, *writing)?;
        }
        if is_also_piped {
            self.print(printed);
        }
        Ok(endings)
    }

    fn open(
        &mut self,
        script: &Rc<Script>,
        redirection: &IoRedirect,
        reader: Reader,
        state: &mut ShellState,
        streams: &mut Streams,
    ) -> Result<()> {
        let (descriptor, kind, word) = match redirection {
            IoRedirect::File(
                descriptor,
                kind,
                Target::Filename(word) | Target::Duplicate(word),
            ) => (*descriptor, kind, word),
            IoRedirect::OutputAndError(word, appends) => {
                (None, if *appends { &Kind::Append } else { &Kind::Write }, word)
            }
            IoRedirect::HereString(_, word) => {
                let text = self.document(script, word, state)?;
                let is_loaded = text.known_text().is_some_and(|text| text.contains(LOADED));
                if is_loaded && reader != Reader::SecretStore {
                    self.system.show_loaded(state);
                }
                streams.input = Some(Some(text.into()));
                return Ok(());
            }
            IoRedirect::File(_, _, Target::Fd(_)) => return Ok(()),
            IoRedirect::File(_, _, Target::ProcessSubstitution(..))
            | IoRedirect::HereDocument(..) => {
                return Err(Error::Syntax("a redirection is out of place"));
            }
        };
        let mut files = Vec::new();
        self.expand_word(script, word, state, &mut files)?;
        let writing = if matches!(kind, Kind::Append) { Writing::Append } else { Writing::Replace };
        let is_duplicate = matches!(kind, Kind::DuplicateOutput);
        let destination = destination_of(files.first().map_or("", |file| &file.text), is_duplicate);
        if destination != Some(Destination::File) && !matches!(kind, Kind::Read) {
            files.clear();
        }
        match kind {
            Kind::DuplicateInput => {}
            Kind::Read | Kind::ReadAndWrite => {
                if matches!(kind, Kind::ReadAndWrite) {
                    self.write_unknown(state, &files, writing)?;
                }
                // Another descriptor is taken for standard input too, since `read -u` may use it.
                let file = files.first().filter(|file| file.text != "/dev/null");
                let mut parts: Vec<_> =
                    file.map(|file| self.file_stream(state, &file.text)).into_iter().collect();
                // Zsh reads each file in turn.
                if state.dialect == Dialect::Zsh {
                    let earlier = streams.input.take().flatten().map(|input| input.stream);
                    let others =
                        files.iter().skip(1).map(|file| self.file_stream(state, &file.text));
                    parts = earlier.into_iter().chain(parts).chain(others).collect();
                }
                streams.input = Some(if parts.is_empty() {
                    None
                } else {
                    Some(Stream::concatenate(parts).into())
                });
                streams.read.extend(files);
            }
            _ if descriptor.is_some_and(|number| number != 1) => {
                self.write_unknown(state, &files, writing)?
            }
            _ if destination.is_none() => {}
            _ => {
                streams.destination = destination;
                // Zsh writes to each file, and bash only opens those before the last.
                streams.written.extend(files.into_iter().map(|file| (file, writing)));
            }
        }
        Ok(())
    }

    fn write_unknown(&mut self, state: &ShellState, files: &[Arg], writing: Writing) -> Result<()> {
        files
            .iter()
            .try_for_each(|file| self.system.write(state, file, &Stream::unknown(), writing))
    }

    /// The text of a heredoc or a here-string.
    fn document(
        &mut self,
        script: &Rc<Script>,
        word: &Word,
        state: &mut ShellState,
    ) -> Result<Stream> {
        let text = match lifted_in(&word.value).next().and_then(|number| script.lifted.get(number))
        {
            Some(Lifted::Document { text, expands, body })
                if !expands || !text.contains(['$', '\\']) =>
            {
                self.document = match self.editable_span(script, body.clone()) {
                    Some(span) if text.len() == body.len() => Some((text.clone(), span)),
                    _ => None,
                };
                return Ok(Stream::Known(text.clone()));
            }
            Some(Lifted::Document { text, .. }) => self.expand_document(script, text, state)?,
            _ => self.expand_text(script, &word.value, state)?.text + "\n",
        };
        Ok(Stream::known(text))
    }
}

/// Where `> target` leads, or `>& target` if `is_duplicate`. `None` is where it led before.
pub(super) fn destination_of(target: &str, is_duplicate: bool) -> Option<Destination> {
    let is_descriptor =
        is_duplicate && target.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    match target {
        "/dev/stdout" | "/dev/fd/1" => None,
        "1" if is_descriptor => None,
        "/dev/null" => Some(Destination::Nowhere),
        "-" if is_descriptor => Some(Destination::Nowhere),
        "/dev/stderr" | "/dev/fd/2" | "/dev/tty" => Some(Destination::Model),
        // Another descriptor may be a copy of the first two.
        _ if is_descriptor => Some(Destination::Model),
        _ => Some(Destination::File),
    }
}
