//! Pipelines, and the commands in them: script blocks, functions, cmdlets and programs.

use super::binding::{Bound, Given};
use super::cmdlets::Cmdlet;
use super::expressions::operate;
use super::objects::{self, Object, Objects, truth};
use super::session::{Session, Use};
use super::statements::or_unknown;
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::Result;
use crate::shell::marks;
use crate::shell::rewrite::Span;
use crate::shell::summary::SimpleCommand;
use crate::shell::syntax::powershell::parse;
use crate::shell::syntax::powershell::tree::{Argument, Expression, Redirection, Stage, Statement};
use crate::shell::system::Writing;

const WHERE: [&str; 3] = ["where-object", "where", "?"];

impl Session<'_, '_> {
    pub fn pipeline(&mut self, stages: &[Stage], output: Use) -> Result<Objects> {
        let mut uses = vec![output];
        for reader in stages.iter().skip(1).rev() {
            uses.push(use_by(reader, uses[uses.len() - 1]));
        }
        let mut piped = None;
        for (stage, output) in stages.iter().zip(uses.into_iter().rev()) {
            piped = Some(self.redirected(stage, piped, output)?);
        }
        Ok(piped.unwrap_or_default())
    }

    fn redirected(
        &mut self,
        stage: &Stage,
        mut piped: Option<Objects>,
        output: Use,
    ) -> Result<Objects> {
        let mut written = Vec::new();
        for (kind, target) in &stage.redirections {
            self.evaluator.summary.has_redirection = true;
            let target = self.value(target)?;
            let files = self.paths(&target)?;
            match kind {
                Redirection::Read => piped = Some(self.run_on("cat", files, Use::Kept)?),
                Redirection::Other => self.write(&files, marks::UNKNOWN_TEXT, Writing::Replace)?,
                Redirection::Write => written.push((files, Writing::Replace)),
                Redirection::Append => written.push((files, Writing::Append)),
            }
        }
        let printed =
            self.stage(stage, piped, if written.is_empty() { output } else { Use::Kept })?;
        for (files, writing) in &written {
            self.write(files, &objects::lines(&printed), *writing)?;
        }
        Ok(if written.is_empty() { printed } else { Vec::new() })
    }

    fn stage(&mut self, stage: &Stage, piped: Option<Objects>, output: Use) -> Result<Objects> {
        let heads = match &stage.head {
            Expression::Group(block) if output == Use::Loaded => self.block(block, output)?,
            head => self.value(head)?,
        };
        let Some(arguments) = &stage.arguments else { return Ok(heads) };
        let mut printed = Vec::new();
        for head in heads {
            let given = self.given(arguments)?;
            printed.extend(match head {
                Object::Script(body) => self.call(&body, given, piped.clone(), output)?,
                name => self.command(name.text(), given, places(stage), piped.clone(), output)?,
            });
        }
        Ok(printed)
    }

    fn given(&mut self, arguments: &[Argument]) -> Result<Vec<Given>> {
        let mut given = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Parameter(name, value) => {
                    let value = value.as_ref().map(|value| self.value(value)).transpose()?;
                    given.push(Given::Parameter(name.clone(), value));
                }
                Argument::Value(value) => {
                    given.push(Given::Value {
                        objects: self.value(value)?,
                        is_bare: matches!(value, Expression::Bare(_)),
                    });
                }
                Argument::Splat(name) => {
                    for object in self.variable(name) {
                        match object {
                            Object::Table(entries) => {
                                given.extend(entries.iter().map(|(key, value)| {
                                    Given::Parameter(key.clone(), Some(value.clone()))
                                }))
                            }
                            other => {
                                given.push(Given::Value { objects: vec![other], is_bare: false })
                            }
                        }
                    }
                }
            }
        }
        Ok(given)
    }

    fn command(
        &mut self,
        typed: &str,
        given: Vec<Given>,
        places: &[Span],
        piped: Option<Objects>,
        output: Use,
    ) -> Result<Objects> {
        let lowered = typed.to_lowercase();
        let name = lowered.trim_start_matches(r"microsoft.powershell.management\");
        let words = self.words(typed, &given, places)?;
        self.evaluator.note_command(|| SimpleCommand::of(&words));
        if let Some(body) = self.functions.get(name).cloned() {
            // A call that is already running with the same arguments can bring nothing new.
            if self.running.contains(&words) {
                return Ok(objects::unknown());
            }
            self.running.push(words);
            let printed = self.call(&body, given, piped, output);
            self.running.pop();
            return printed;
        }
        if let Some(cmdlet) = Cmdlet::named(name) {
            let mut bound = Bound::new(given, cmdlet.switches());
            bound.end = places.last().copied();
            let (piped, tapped) = (piped.unwrap_or_default(), bound.named("outvariable"));
            // `Tee-Object -Variable` keeps what it is given.
            for name in bound.named("variable") {
                self.set(&name.text().to_lowercase(), piped.clone())?;
            }
            let output = if tapped.is_empty() { output } else { Use::Kept };
            let printed = self.cmdlet(cmdlet, bound, piped, output)?;
            for name in tapped {
                self.set(&name.text().trim_start_matches('+').to_lowercase(), printed.clone())?;
            }
            return Ok(printed);
        }
        let values = values_of(&given);
        match name {
            "foreach-object" | "foreach" | "%" => {
                self.for_each(&values, piped.unwrap_or_default(), output)
            }
            _ if WHERE.contains(&name) => self.where_object(&given, piped.unwrap_or_default()),
            "invoke-expression" | "iex" => {
                let code = objects::lines(&piped.unwrap_or(values));
                self.turn(&parse(&code, None)?, output)
            }
            "new-object" if !values.is_empty() => {
                let class = values[0].text().rsplit('.').next().unwrap_or("").to_lowercase();
                self.static_method(&class, "new", &[values[1..].to_vec()])
            }
            "start-process" | "saps" | "start" => {
                let mut bound = Bound::new(given, &[]);
                let line = [bound.take("path"), bound.take_all("argumentlist")].concat();
                let parts = line.iter().flat_map(|object| object.text().split_whitespace());
                self.run(
                    &parts
                        .map(|part| Arg::new(part.replace('\\', "/"), Form::Expanded))
                        .collect::<Vec<_>>(),
                    None,
                    Use::Printed,
                )
            }
            // As cmd has it.
            "set" if values.first().is_some_and(|first| first.text().contains('=')) => {
                let (name, value) = values[0].text().split_once('=').unwrap_or(("", ""));
                self.set_environment(name, &objects::text(value)).map(|()| Vec::new())
            }
            _ => self.program(words, &values, piped, output),
        }
    }

    /// A program, or a cmdlet that is not known. That may run a script block that it is given,
    /// and open a file that is piped to it.
    fn program(
        &mut self,
        mut words: Vec<Arg>,
        values: &[Object],
        piped: Option<Objects>,
        output: Use,
    ) -> Result<Objects> {
        let mut printed = Vec::new();
        for value in values {
            if let Object::Script(body) = value {
                printed.extend(self.perhaps(|this| this.block(body, output))?);
            }
        }
        if words[0].text.contains('-') {
            words.extend(
                piped
                    .iter()
                    .flatten()
                    .filter(|object| matches!(object, Object::Item(_)))
                    .map(Object::path),
            );
        }
        printed.extend(self.run(&words, piped.as_deref(), output)?);
        Ok(printed)
    }

    /// The command line that a program would get.
    fn words(&mut self, name: &str, given: &[Given], places: &[Span]) -> Result<Vec<Arg>> {
        // In prose and in options, a backslash is more likely an escape than part of a path.
        let word = |object: &Object| match object {
            Object::Text(text) if text.starts_with('-') || text.contains(char::is_whitespace) => {
                Arg::new(text, Form::Expanded)
            }
            _ => object.path(),
        };
        let mut words = vec![Arg::new(name.replace('\\', "/"), Form::Expanded)];
        let is_program = Cmdlet::named(&name.to_lowercase()).is_none() && !name.contains('-');
        words[0].word = places.first().copied();
        for (position, argument) in given.iter().enumerate() {
            let earlier = words.len();
            match argument {
                Given::Parameter(name, value) => {
                    words.push(Arg::new(format!("-{name}"), Form::Expanded));
                    words.extend(value.iter().flatten().map(word));
                }
                Given::Value { objects, is_bare: true } if is_program => {
                    words.extend(self.paths(objects)?)
                }
                Given::Value { objects, .. } => words.extend(objects.iter().map(word)),
            }
            words[earlier..]
                .iter_mut()
                .for_each(|arg| arg.word = places.get(position + 1).copied());
        }
        words.retain(|word| word.text != "--%");
        Ok(words)
    }

    /// Runs a function or a script block.
    fn call(
        &mut self,
        body: &[Statement],
        given: Vec<Given>,
        piped: Option<Objects>,
        output: Use,
    ) -> Result<Objects> {
        let (mut named, mut positional, mut pending) = (Vec::new(), Vec::new(), None);
        for argument in given {
            match (argument, pending.take()) {
                (Given::Parameter(name, None), _) => pending = Some(name),
                (Given::Parameter(name, Some(objects)), _)
                | (Given::Value { objects, .. }, Some(name)) => {
                    named.push((name.to_lowercase(), objects))
                }
                (Given::Value { objects, .. }, None) => positional.push(objects),
            }
        }
        // The caller's variables of the same names come back afterwards.
        self.perhaps(|this| {
            let mut positional = positional.into_iter();
            let declared = body.iter().filter_map(|statement| match statement {
                Statement::Parameters(parameters) => Some(parameters),
                _ => None,
            });
            for (name, default) in declared.flatten() {
                let by_name = named
                    .iter()
                    .find(|(typed, _)| name.starts_with(typed))
                    .map(|(_, value)| value.clone());
                let value = match (by_name.or_else(|| positional.next()), default) {
                    (Some(value), _) => value,
                    (None, Some(default)) => this.value(default)?,
                    (None, None) => piped.clone().unwrap_or_else(objects::unknown),
                };
                this.set(name, value)?;
            }
            this.set("args", positional.flatten().collect())?;
            let current = piped.unwrap_or_else(|| this.variable("_"));
            this.set("input", current.clone())?;
            this.with_current(current, |this| this.turn(body, output))
        })
    }

    /// `ForEach-Object`, with script blocks or with a property's name.
    pub fn for_each(
        &mut self,
        actions: &[Object],
        objects: Objects,
        output: Use,
    ) -> Result<Objects> {
        let mut printed = Vec::new();
        for object in or_unknown(objects) {
            for action in actions {
                let current = vec![object.clone()];
                printed.extend(match action {
                    Object::Script(body) => {
                        self.with_current(current, |this| this.turn(body, output))?
                    }
                    name => self.property(&current, &name.text().to_lowercase()),
                });
            }
        }
        Ok(printed)
    }

    /// The objects for which no script block is known to be false.
    pub fn filtered(&mut self, tests: &[Object], objects: Objects) -> Result<Objects> {
        let mut kept = Vec::new();
        for object in objects {
            if truth(&self.for_each(tests, vec![object.clone()], Use::Kept)?) != Some(false) {
                kept.push(object);
            }
        }
        Ok(kept)
    }

    /// With a script block, or as in `Where-Object Name -like '*.md'`.
    fn where_object(&mut self, given: &[Given], objects: Objects) -> Result<Objects> {
        let [
            ..,
            Given::Value { objects: property, .. },
            Given::Parameter(operator, None),
            Given::Value { objects: other, .. },
        ] = given
        else {
            let is_plain = given.len() == 1 || matches!(values_of(given)[..], [Object::Script(_)]);
            return if is_plain { self.filtered(&values_of(given), objects) } else { Ok(objects) };
        };
        let (operator, mut kept) = (format!("-{}", operator.to_lowercase()), Vec::new());
        for object in objects {
            let value = self.for_each(property, vec![object.clone()], Use::Kept)?;
            if truth(&operate(value, &operator, other.clone())?) != Some(false) {
                kept.push(object);
            }
        }
        Ok(kept)
    }
}

fn values_of(given: &[Given]) -> Objects {
    let values = given.iter().filter_map(|argument| match argument {
        Given::Parameter(_, value) => value.as_ref(),
        Given::Value { objects, .. } => Some(objects),
    });
    values.flatten().cloned().collect()
}

/// A splat gives any number of arguments, which then cannot be told apart by place.
fn places(stage: &Stage) -> &[Span] {
    let mut arguments = stage.arguments.iter().flatten();
    if arguments.any(|argument| matches!(argument, Argument::Splat(_))) {
        &[]
    } else {
        &stage.words
    }
}

/// What a stage does with its input, given what becomes of its own output.
fn use_by(stage: &Stage, output: Use) -> Use {
    let Expression::Bare(name) = &stage.head else { return Use::Kept };
    let name = name.to_lowercase();
    let runs_code = stage.arguments.iter().flatten().any(|argument| {
        matches!(argument, Argument::Value(Expression::Script(_) | Expression::Table(_)))
    });
    match Cmdlet::named(&name) {
        _ if !stage.redirections.is_empty() => Use::Kept,
        None if stage.sets_environment => Use::Loaded,
        None if output == Use::Loaded && runs_code => output,
        _ if runs_code => Use::Kept,
        Some(Cmdlet::Pick | Cmdlet::Format) => output,
        Some(Cmdlet::Inspect) => Use::Searched,
        None if WHERE.contains(&name.as_str()) => output,
        _ => Use::Kept,
    }
}
