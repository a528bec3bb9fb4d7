//! Properties, methods, subscripts and .NET's file classes.

use super::objects::{self, Object, Objects, boolean, joined, only_known, unknown_from};
use super::session::{Session, Use};
use crate::shell::error::Result;
use crate::shell::marks;
use crate::shell::syntax::powershell::tree::{Accessor, Expression};
use crate::shell::system::Writing;

impl Session<'_, '_> {
    pub fn accessed(&mut self, value: &Expression, mut accessors: &[Accessor]) -> Result<Objects> {
        let mut objects = match (value, accessors) {
            (Expression::Type(class), [Accessor::Method(name, arguments), rest @ ..]) => {
                accessors = rest;
                let arguments = self.values(arguments)?;
                self.static_method(class, name, &arguments)?
            }
            (Expression::Variable(_), [Accessor::Method(name, added)])
                if name == "add" || name == "addrange" =>
            {
                let added = self.values(added)?.concat();
                return self.assign(value, added, true).map(|()| Vec::new());
            }
            _ => self.value(value)?,
        };
        for accessor in accessors {
            objects = match accessor {
                Accessor::Property(name) => self.property(&objects, name),
                Accessor::Method(name, arguments) => {
                    let arguments = self.values(arguments)?;
                    self.method(objects, name, &arguments)?
                }
                // The objects may be those of several branches, so a position may pick any.
                Accessor::Index(index) => match (&objects[..], only_known(&self.value(index)?)) {
                    ([Object::Table(_)], Some(key)) => self.property(&objects, &key.to_lowercase()),
                    ([Object::Table(_)], None) => self.property(&objects, "values"),
                    _ => objects,
                },
            };
        }
        Ok(objects)
    }

    pub fn property(&self, objects: &[Object], name: &str) -> Objects {
        if matches!(name, "count" | "length") {
            return objects::unknown();
        }
        objects.iter().flat_map(|object| self.property_of(object, name)).collect()
    }

    fn property_of(&self, object: &Object, name: &str) -> Objects {
        let path = match object {
            Object::Table(entries) => {
                let found = entries.iter().filter(|(key, _)| key == name || name == "values");
                return found.flat_map(|(_, value)| value.clone()).collect();
            }
            Object::Text(_) if matches!(name, "path" | "fullname") => return vec![object.clone()],
            Object::Item(path) if !marks::has_marks(path) => path,
            _ => return unknown_from(std::slice::from_ref(object)),
        };
        let (folder, file) = path.rsplit_once('/').unwrap_or((".", path));
        let (stem, extension) = file.split_at(file.rfind('.').unwrap_or(file.len()));
        match name {
            "fullname" | "path" | "pspath" | "providerpath" => objects::text(path),
            "name" | "pschildname" => objects::text(file),
            "basename" => objects::text(stem),
            "extension" => objects::text(extension),
            "directoryname" => objects::text(folder),
            "group" => vec![object.clone()],
            "directory" | "parent" => vec![Object::Item(folder.to_owned())],
            "psiscontainer" => boolean(Some(self.evaluator.system.is_folder(path.as_ref()))),
            _ => objects::unknown(),
        }
    }

    fn method(&mut self, objects: Objects, name: &str, arguments: &[Objects]) -> Result<Objects> {
        let argument = |at: usize| arguments.get(at).and_then(|argument| only_known(argument));
        let changed = |change: &dyn Fn(&str) -> Objects| {
            objects.iter().flat_map(|object| change(object.text())).collect()
        };
        let test = |holds: fn(&str, &str) -> bool| {
            // A path here has forward slashes, and a second argument may ignore case.
            let texts = only_known(&objects).zip(argument(0)).filter(|_| arguments.len() == 1);
            boolean(
                texts.map(|(text, part)| holds(&text.replace('\\', "/"), &part.replace('\\', "/"))),
            )
        };
        Ok(match (name, argument(0), argument(1)) {
            ("foreach", ..) => self.for_each(&arguments.concat(), objects, Use::Kept)?,
            ("where", ..) => self.filtered(&arguments.concat(), objects)?,
            ("invoke", ..) => self.for_each(&objects, arguments.concat(), Use::Kept)?,
            ("opentext" | "openread" | "open" | "delete" | "copyto" | "moveto", ..)
                if matches!(objects.first(), Some(Object::Item(_))) =>
            {
                let arguments = [&[objects], arguments].concat();
                self.static_method("file", name.trim_end_matches("to"), &arguments)?
            }
            ("tostring" | "toarray" | "getenumerator", ..) => objects,
            ("trim", None, _) => changed(&|text| objects::text(text.trim())),
            ("tolower", ..) => changed(&|text| objects::text(text.to_lowercase())),
            ("replace", Some(old), Some(new)) if !old.is_empty() => {
                changed(&|text| objects::text(text.replace(old, new)))
            }
            ("substring", ..) => {
                substring(&objects, arguments).unwrap_or_else(|| unknown_from(&objects))
            }
            ("split", Some(separator), _) => {
                changed(&|text| text.split(separator).flat_map(objects::text).collect())
            }
            ("startswith", ..) => test(|text, part| text.starts_with(part)),
            // An array of one would ask for equality, so only "no" is sure.
            ("contains", ..) => match test(|text, part| text.contains(part)) {
                no if objects::truth(&no) == Some(false) => no,
                _ => objects::unknown(),
            },
            ("endswith", ..) => test(|text, part| text.ends_with(part)),
            _ => unknown_from(&objects),
        })
    }

    pub fn static_method(
        &mut self,
        class: &str,
        name: &str,
        arguments: &[Objects],
    ) -> Result<Objects> {
        let Some((first, others)) = arguments.split_first() else { return Ok(objects::unknown()) };
        let paths: Vec<_> = first.iter().map(Object::path).collect();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        match (class, name) {
            ("path", "combine" | "join") => {
                return others
                    .iter()
                    .try_fold(first.clone(), |path, part| joined(&path, "/", part));
            }
            ("environment", "setenvironmentvariable") => {
                let value = others.first().map_or(&[][..], Vec::as_slice);
                first.iter().try_for_each(|name| self.set_environment(name.text(), value))?;
                return Ok(Vec::new());
            }
            ("environment", "getenvironmentvariable") if !objects::is_unknown(first) => {
                let name = objects::lines(first).trim_end().to_lowercase();
                return Ok(self.variable(&format!("env:{name}")));
            }
            ("path", "getfullpath") => return Ok(first.clone()),
            ("fileinfo" | "directoryinfo", "new") => return self.items(first),
            ("directory", "getfiles" | "enumeratefiles") => return self.files_below(first, others),
            ("file" | "directory", "delete") => {
                self.run_on("rm -r", paths, Use::Searched).map(drop)?
            }
            ("file" | "directory", "copy" | "move") => {
                let destination = others.first().map_or(&[][..], Vec::as_slice);
                self.transfer(if name == "copy" { "cp -r" } else { "mv" }, paths, destination)?;
            }
            ("file" | "streamwriter", _)
                if class != "file" || starts(&["write", "append", "create", "openwrite"]) =>
            {
                let text = match others.first() {
                    Some(text) if name.ends_with("text") => {
                        objects::lines(text).trim_end_matches('\n').to_owned()
                    }
                    Some(lines) if name.ends_with("lines") => objects::lines(lines),
                    _ => marks::unknown(),
                };
                self.write(
                    &paths,
                    &text,
                    if starts(&["append"]) { Writing::Append } else { Writing::Replace },
                )?;
            }
            ("file", _) if starts(&["read", "open"]) => {
                return self.run_on("cat", paths, Use::Kept);
            }
            ("streamreader" | "filestream", "new") => {
                return self.run_on("cat", paths, Use::Searched);
            }
            _ => {}
        }
        Ok(unknown_from(&arguments.concat()))
    }
}

/// `None` unless the texts and the positions are known.
fn substring(objects: &[Object], arguments: &[Objects]) -> Option<Objects> {
    let number = |argument: &Objects| only_known(argument)?.parse().ok();
    let start = number(arguments.first()?)?;
    let length = arguments.get(1).map_or(Some(usize::MAX), number)?;
    let part = |object: &Object| {
        let text = Some(object.text()).filter(|text| !marks::has_marks(text))?;
        Some(Object::Text(text.chars().skip(start).take(length).collect()))
    };
    objects.iter().map(part).collect()
}
