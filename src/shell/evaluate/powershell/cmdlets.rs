//! The cmdlets and cmd commands that are known, and what they do to files.

use super::binding::Bound;
use super::listing::has_name;
use super::objects::{self, Object, Objects, joined};
use super::session::{Session, Use};
use crate::shell::arguments::Arg;
use crate::shell::error::Result;
use crate::shell::evaluate::merging::merge;
use crate::shell::marks;
use crate::shell::state::ShellState;
use crate::shell::system::Writing;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cmdlet {
    Show,
    /// Reads files without printing their text.
    Digest,
    /// A program that prints its files, or else its input.
    Page,
    SelectString,
    Findstr,
    TestPath,
    SetItem,
    List,
    Item,
    Write(Writing),
    NewItem,
    MakeFolder,
    Remove,
    Copy,
    Move,
    Rename,
    Archive,
    Request,
    ChangeFolder,
    WorkingFolder,
    JoinPath,
    SplitPath,
    /// Passes its arguments on.
    Echo,
    /// Prints its arguments and input, and passes nothing on.
    WriteHost,
    /// Passes on some of its input, or a text about it.
    Pick,
    /// Turns its input into text.
    Format,
    /// Ends the block that it is in.
    Leave,
    /// Shows nothing of its input, and opens no file.
    Inspect,
}

impl Cmdlet {
    /// By its name or alias, in lower case.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "get-content"
            | "gc"
            | "cat"
            | "type"
            | "import-csv"
            | "ipcsv"
            | "import-clixml"
            | "format-hex"
            | "fhx"
            | "import-powershelldatafile" => Self::Show,
            "get-filehash" => Self::Digest,
            "more" | "more.com" | "sort.exe" | "fc.exe" => Self::Page,
            "select-string" | "sls" => Self::SelectString,
            "findstr" | "findstr.exe" | "find" | "find.exe" => Self::Findstr,
            "test-path" => Self::TestPath,
            "set-item" | "si" => Self::SetItem,
            "get-childitem" | "gci" | "ls" | "dir" => Self::List,
            "get-item" | "gi" | "resolve-path" | "rvpa" | "convert-path" => Self::Item,
            "set-content" | "sc" | "out-file" | "clear-content" | "clc" | "tee-object" | "tee"
            | "export-csv" | "export-clixml" => Self::Write(Writing::Replace),
            "add-content" | "ac" => Self::Write(Writing::Append),
            "new-item" | "ni" => Self::NewItem,
            "mkdir" | "md" => Self::MakeFolder,
            "remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" => Self::Remove,
            "copy-item" | "cpi" | "cp" | "copy" | "xcopy" | "xcopy.exe" | "robocopy"
            | "robocopy.exe" => Self::Copy,
            "move-item" | "mi" | "mv" | "move" => Self::Move,
            "rename-item" | "rni" | "ren" => Self::Rename,
            "compress-archive" => Self::Archive,
            "invoke-webrequest" | "iwr" | "invoke-restmethod" | "irm" => Self::Request,
            "set-location" | "sl" | "cd" | "chdir" | "push-location" | "pushd" | "pop-location"
            | "popd" => Self::ChangeFolder,
            "get-location" | "gl" | "pwd" => Self::WorkingFolder,
            "join-path" => Self::JoinPath,
            "split-path" => Self::SplitPath,
            "write-output" | "write" | "echo" => Self::Echo,
            "write-host" | "write-error" | "write-warning" | "write-verbose" | "out-host" => {
                Self::WriteHost
            }
            "select-object" | "select" | "sort-object" | "sort" | "get-unique" | "group-object"
            | "convertfrom-json" => Self::Pick,
            "format-table" | "ft" | "format-list" | "fl" | "format-wide" | "fw" | "out-string"
            | "convertto-json" | "convertto-csv" => Self::Format,
            "break" | "continue" | "return" => Self::Leave,
            "get-acl" | "get-itemproperty" | "gp" | "get-member" | "gm" | "unblock-file"
            | "attrib" | "icacls" | "where.exe" | "measure-object" | "measure" | "out-null"
            | "rem" | "exit" => Self::Inspect,
            _ => return None,
        })
    }

    /// Its switches whose names other cmdlets give a value.
    pub fn switches(self) -> &'static [&'static str] {
        match self {
            Self::List => &["name"],
            Self::SplitPath => &["leaf"],
            _ => &[],
        }
    }
}

impl Session<'_, '_> {
    pub fn cmdlet(
        &mut self,
        cmdlet: Cmdlet,
        mut bound: Bound,
        piped: Objects,
        output: Use,
    ) -> Result<Objects> {
        let piped = [piped, bound.named("inputobject")].concat();
        let target = bound.peek("path");
        if matches!(cmdlet, Cmdlet::Show | Cmdlet::List | Cmdlet::Item)
            && let Some(values) = self.environment_at(&target)
        {
            return Ok(values);
        }
        match cmdlet {
            Cmdlet::Show if output == Use::Loaded => {
                let files = self.files(&mut bound, piped)?;
                return self.load(files);
            }
            Cmdlet::Page => {
                let files = self.files(&mut bound, Vec::new())?;
                return Ok([self.run_on("cat", files, output)?, objects::as_texts(&piped)].concat());
            }
            Cmdlet::Show | Cmdlet::Digest => {
                let files = self.files(&mut bound, piped)?;
                return self.run_on(
                    if cmdlet == Cmdlet::Show { "cat" } else { "cksum" },
                    files,
                    output,
                );
            }
            Cmdlet::SelectString => return self.select_string(bound, piped),
            Cmdlet::Findstr => return self.findstr(bound, piped),
            Cmdlet::TestPath => return Ok(objects::boolean(self.test_path(&bound))),
            Cmdlet::SetItem => {
                bound.take("path");
                self.set_environment_at(&target, &bound.take("value"))?;
            }
            Cmdlet::Leave => self.has_left = true,
            Cmdlet::Format => return Ok(objects::as_texts(&piped)),
            Cmdlet::List if matches!(output, Use::Printed | Use::Searched) => {
                return Ok(objects::unknown());
            }
            Cmdlet::List => return self.child_items(bound, piped),
            Cmdlet::Item => return self.items(&[bound.take_all("path"), piped].concat()),
            Cmdlet::Write(writing) => {
                let files = self.paths(&bound.take("path"))?;
                let text = objects::lines(&[bound.take_all("value"), piped].concat());
                let text = if bound.has("nonewline") { text.trim_end_matches('\n') } else { &text };
                self.write(
                    &files,
                    text,
                    if bound.has("append") { Writing::Append } else { writing },
                )?;
            }
            Cmdlet::NewItem => self.new_item(bound)?,
            Cmdlet::MakeFolder | Cmdlet::Remove if bound.has("whatif") => {}
            Cmdlet::Remove
                if bound.has("recurse") && (bound.has("include") || bound.has("filter")) =>
            {
                let matching = self.child_items(bound, piped)?;
                self.run_on("rm -r", matching.iter().map(Object::path).collect(), Use::Searched)?;
            }
            Cmdlet::MakeFolder | Cmdlet::Remove => {
                let files = self.files(&mut bound, piped)?;
                self.run_on(
                    if cmdlet == Cmdlet::Remove { "rm -r" } else { "mkdir" },
                    files,
                    Use::Searched,
                )?;
            }
            Cmdlet::Copy | Cmdlet::Move | Cmdlet::Rename | Cmdlet::Archive => {
                self.place(cmdlet, bound, piped)?
            }
            Cmdlet::Request => {
                let (sent, saved) =
                    (self.paths(&bound.named("infile"))?, self.paths(&bound.named("outfile"))?);
                self.run_on("cksum", sent, Use::Searched)?;
                self.write(&saved, marks::UNKNOWN_TEXT, Writing::Replace)?;
                return Ok(objects::unknown());
            }
            Cmdlet::ChangeFolder => self.change_folder(&bound.take("path"))?,
            Cmdlet::WorkingFolder => return Ok(self.variable("pwd")),
            Cmdlet::JoinPath => {
                let mut path = [bound.take("path"), piped].concat();
                path = joined(&path, "/", &bound.take("childpath"))?;
                while bound.positional_count() > 0 {
                    path = joined(&path, "/", &bound.take("additionalchildpath"))?;
                }
                return Ok(path);
            }
            Cmdlet::SplitPath => {
                let items = self.items(&[bound.take_all("path"), piped].concat())?;
                return Ok(
                    self.property(&items, if bound.has("leaf") { "name" } else { "directoryname" })
                );
            }
            Cmdlet::Echo => return Ok([bound.take_all("value"), piped].concat()),
            Cmdlet::WriteHost => self.print(&[bound.take_all("value"), piped].concat()),
            Cmdlet::Pick => {
                return Ok(match bound.named("expandproperty").first() {
                    Some(name) => self.property(&piped, &name.text().to_lowercase()),
                    None => piped,
                });
            }
            Cmdlet::Inspect => return Ok(objects::unknown()),
        }
        Ok(Vec::new())
    }

    /// The paths that a cmdlet is given or piped, less those that it is told to leave out.
    pub fn files(&mut self, bound: &mut Bound, piped: Objects) -> Result<Vec<Arg>> {
        let mut paths = self.paths(&[bound.take_all("path"), piped].concat())?;
        let (included, excluded) =
            ([bound.named("include"), bound.named("filter")].concat(), bound.named("exclude"));
        paths.retain(|path| {
            let item = Object::Item(path.text.clone());
            let is_folder = || {
                self.states
                    .iter()
                    .filter_map(|state| state.locate(&path.text))
                    .any(|path| self.evaluator.system.is_folder(&path))
            };
            !has_name(&item, &excluded)
                && (included.is_empty()
                    || objects::is_unknown(&included)
                    || has_name(&item, &included)
                    || is_folder())
        });
        Ok(paths)
    }

    /// Known only for one file that is there.
    fn test_path(&mut self, bound: &Bound) -> Option<bool> {
        let asks_more = ["pathtype", "include", "exclude", "filter"].iter().any(|it| bound.has(it));
        let paths = bound.peek("path");
        let ([path], [state]) = (&paths[..], &self.states[..]) else { return None };
        if asks_more || bound.positional_count() > usize::from(!bound.has("path")) {
            return None;
        }
        self.evaluator.system.test_file(&state.locate(&path.path().text)?)
    }

    fn new_item(&mut self, mut bound: Bound) -> Result<()> {
        let paths = self.paths(&joined(&bound.take("path"), "/", &bound.named("name"))?)?;
        let (kind, value) =
            (objects::lines(&bound.named("itemtype")).to_lowercase(), bound.named("value"));
        if kind.starts_with('d') {
            self.run_on("mkdir", paths, Use::Searched).map(drop)
        } else if kind.contains("link") || kind.starts_with('j') {
            let links: Objects = paths.into_iter().map(|path| Object::Text(path.text)).collect();
            let targets = self.paths(&value)?;
            self.transfer("ln", targets, &links)
        } else if value.is_empty() && !bound.has("force") {
            self.run_on("touch", paths, Use::Searched).map(drop)
        } else {
            self.write(&paths, objects::lines(&value).trim_end_matches('\n'), Writing::Replace)
        }
    }

    fn place(&mut self, cmdlet: Cmdlet, mut bound: Bound, piped: Objects) -> Result<()> {
        let has_source = bound.has("path") || !piped.is_empty() || bound.positional_count() > 1;
        let destination = if has_source || bound.has("destination") {
            bound.take_last("destination")
        } else {
            objects::text(".")
        };
        let sources = self.files(&mut bound, piped)?;
        match cmdlet {
            _ if bound.has("whatif") => Ok(()),
            Cmdlet::Archive => {
                self.run_on("tar -c", sources, Use::Searched)?;
                let archives = self.paths(&destination)?;
                self.write(&archives, marks::UNKNOWN_TEXT, Writing::Replace)
            }
            Cmdlet::Rename => sources.into_iter().try_for_each(|source| {
                let folder = source.text.rsplit_once('/').map_or(".", |(folder, _)| folder);
                let renamed = joined(&objects::text(folder), "/", &destination)?;
                self.transfer("mv", vec![source], &renamed)
            }),
            _ => self.transfer(
                if cmdlet == Cmdlet::Copy { "cp -r" } else { "mv" },
                sources,
                &destination,
            ),
        }
    }

    /// Runs `cp`, `mv` or `ln` for each destination that there may be.
    pub fn transfer(
        &mut self,
        command: &str,
        sources: Vec<Arg>,
        destinations: &[Object],
    ) -> Result<()> {
        for destination in self.paths(destinations)? {
            self.run_on(command, [&sources[..], &[destination]].concat(), Use::Searched)?;
        }
        Ok(())
    }

    /// With no target, it may go back to any earlier folder.
    fn change_folder(&mut self, targets: &[Object]) -> Result<()> {
        let (targets, mut states) = (self.paths(targets)?, Vec::new());
        for mut state in std::mem::take(&mut self.states) {
            for target in &targets {
                let mut moved = state.in_folder(&target.text);
                moved.folder_stack.push(state.cwd.clone());
                // The change may fail.
                if !moved.cwd.as_deref().is_some_and(|cwd| self.evaluator.system.is_folder(cwd)) {
                    states.push(state.clone());
                }
                states.push(moved);
            }
            if targets.is_empty() {
                // It may be `Pop-Location`, which goes back past any `Set-Location`.
                for cwd in std::mem::take(&mut state.folder_stack) {
                    states.push(ShellState { cwd, ..state.clone() });
                }
                states.push(state);
            }
        }
        self.states = merge(states)?;
        Ok(())
    }
}
