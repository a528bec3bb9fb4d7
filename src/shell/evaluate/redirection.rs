//! Redirections: the files that they open, and the text that flows through them.

use std::rc::Rc;

use brush_parser::ast::{
    IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect, Word,
};

use super::world::{Outcome, World};
use super::{Evaluator, Input};
use crate::host::paths::normalize;
use crate::shell::access::Effect;
use crate::shell::arguments::Arg;
use crate::shell::error::{Error, Result};
use crate::shell::marks::{self, LOADED};
use crate::shell::rewrite::Span;
use crate::shell::stream::Stream;
use crate::shell::syntax::{Lifted, Script, lifted_in};

/// A written text matters only if it is an agent's settings, which are smaller than this.
const LARGEST_KEPT: usize = 256 << 10;

#[derive(Default)]
struct Streams {
    /// The inner `None` is `/dev/null`.
    input: Option<Option<Input>>,
    /// Files for standard output, and whether it is appended to them.
    output: Option<(Vec<Arg>, bool)>,
}

impl Evaluator<'_> {
    pub(super) fn redirected(
        &mut self,
        script: &Rc<Script>,
        redirections: &[&IoRedirect],
        mut world: World,
        run: impl FnOnce(&mut Self, World) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let mut streams = Streams::default();
        for redirection in redirections {
            self.analysis.has_redirection = true;
            self.open(script, redirection, &mut world, &mut streams)?;
        }
        let (before, offset) = (world.clone(), world.input_offset);
        let run = |this: &mut Self| match streams.input {
            None => run(this, world),
            Some(input) => {
                let mut outcome =
                    this.with_input(input, |this| run(this, World { input_offset: 0, ..world }))?;
                outcome.change(|world| world.input_offset = offset);
                Ok(outcome)
            }
        };
        let Some((files, appends)) = streams.output else { return run(self) };
        let (outcome, printed) = self.consumed(run)?;
        for file in &files {
            self.write_stream(&before, file, &printed, appends);
        }
        Ok(outcome)
    }

    /// Notes a write, and remembers its text in case the command goes on to run or read the file.
    pub fn write_stream(&mut self, world: &World, file: &Arg, text: &Stream, appends: bool) {
        let whole = text
            .known_text()
            .filter(|text| !appends && text.len() <= LARGEST_KEPT && !marks::has_marks(text));
        self.touch(world, file, Effect::Write(whole.map(Rc::from)));
        if let Some(path) = world.locate(&file.text).filter(|path| !path.starts_with("/dev")) {
            let earlier = appends.then(|| self.made_file(world, &file.text)).flatten();
            let text = Stream::concatenate(earlier.into_iter().chain([text.clone()]).collect());
            self.made.insert(normalize(&path), Some(text));
        }
    }

    fn open(
        &mut self,
        script: &Rc<Script>,
        redirection: &IoRedirect,
        world: &mut World,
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
                streams.input = Some(Some(self.document(script, word, world)?.into()));
                return Ok(());
            }
            IoRedirect::File(_, _, Target::Fd(_)) => return Ok(()),
            IoRedirect::File(_, _, Target::ProcessSubstitution(..))
            | IoRedirect::HereDocument(..) => {
                return Err(Error::Syntax("a redirection is out of place"));
            }
        };
        let mut files = Vec::new();
        self.expand_word(script, word, world, &mut files)?;
        if matches!(kind, Kind::DuplicateInput | Kind::DuplicateOutput) {
            files.retain(|file| {
                !file.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
            });
        }
        match kind {
            Kind::DuplicateInput => {}
            Kind::Read | Kind::ReadAndWrite => {
                let effect =
                    if matches!(kind, Kind::Read) { Effect::Read } else { Effect::Write(None) };
                files.iter().for_each(|file| self.touch(world, file, effect.clone()));
                // Another descriptor is taken for standard input too, since `read -u` may use it.
                let file = files.first().filter(|file| file.text != "/dev/null");
                streams.input = Some(file.map(|file| self.file_stream(world, &file.text).into()));
            }
            _ if descriptor.is_some_and(|number| number != 1) => {
                files.iter().for_each(|file| self.touch(world, file, Effect::Write(None)))
            }
            _ => {
                if let Some((replaced, _)) =
                    streams.output.replace((files, matches!(kind, Kind::Append)))
                {
                    replaced.iter().for_each(|file| self.touch(world, file, Effect::Write(None)));
                }
            }
        }
        Ok(())
    }

    /// The text of a heredoc or a here-string.
    fn document(&mut self, script: &Rc<Script>, word: &Word, world: &mut World) -> Result<Stream> {
        let text = match lifted_in(&word.value).next().and_then(|number| script.lifted.get(number))
        {
            Some(Lifted::Document { text, expands, body })
                if !expands || !text.contains(['$', '\\']) =>
            {
                let is_editable =
                    self.analysis.sources.is_editable(script.source) && text.len() == body.len();
                self.document = is_editable.then(|| {
                    (text.clone(), Span { source: script.source, start: body.start, end: body.end })
                });
                return Ok(Stream::Known(text.clone()));
            }
            Some(Lifted::Document { text, .. }) => self.expand_document(script, text, world)?,
            _ => self.expand_text(script, &word.value, world)?.text + "\n",
        };
        if text.contains(LOADED) {
            self.reveal_environment(world);
        }
        Ok(Stream::known(text))
    }
}
