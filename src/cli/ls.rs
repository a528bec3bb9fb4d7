//! `readignore ls`.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::output::{Progress, print_json};
use crate::host::files::{self, Kind};
use crate::host::paths::{normalize, relative, slashed};
use crate::host::printable;
use crate::inventory::Inventory;
use crate::policy::{Policy, Rule, Section, Step, Unjudged};

/// List every protected file, with the rule that matches it
#[derive(clap::Args)]
pub struct Args {
    /// Where to look [default: the whole project]
    // The global `-C` is called `folder`.
    #[arg(id = "FOLDER")]
    folder: Option<PathBuf>,
    /// List [hide] noise too, and look inside dependency and cache folders
    #[arg(short, long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Row {
    path: String,
    rules: Vec<Rule>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let policy = Policy::here()?;
    let root = match &args.folder {
        Some(folder) => normalize(&policy.cwd().join(folder)),
        None => policy.project_root(),
    };
    anyhow::ensure!(files::is_folder(&root)?, "{} is not a folder", root.display());
    let (rows, unjudged) = Lister::new(&policy, args.all).list(&root);
    if args.json {
        print_json(&rows)?;
    } else {
        print_table(&rows, policy.cwd())?;
    }
    for folder in &unjudged {
        eprintln!("readignore: {}", printable(&folder.error.to_string()));
    }
    let is_whole = unjudged.iter().all(|folder| folder.is_denied);
    Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print_table(rows: &[Row], cwd: &Path) -> std::io::Result<()> {
    let width = rows.iter().map(|row| row.path.chars().count()).max().unwrap_or(0).min(48);
    let mut out = BufWriter::new(std::io::stdout().lock());
    for row in rows {
        // One line under `[use, delete]` is a rule in each section.
        let lines = row.rules.chunk_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
        let rules: Vec<_> = lines.map(|line| describe(line, cwd)).collect();
        writeln!(out, "{:width$}  {}", printable(&row.path), printable(&rules.join(", ")))?;
    }
    if rows.is_empty() {
        eprintln!("No file here is protected.");
    }
    out.flush()
}

fn describe(same_line: &[Rule], cwd: &Path) -> String {
    let sections: Vec<_> = same_line.iter().map(|rule| rule.section.name()).collect();
    let Rule { text, file, line, .. } = &same_line[0];
    format!("`{text}` ([{}], {}:{line})", sections.join(", "), relative(file, cwd).display())
}

struct Lister<'a> {
    policy: &'a Policy,
    lists_noise: bool,
    progress: Progress,
    rows: BTreeMap<String, Vec<Rule>>,
    unjudged: Vec<Unjudged>,
}

impl<'a> Lister<'a> {
    fn new(policy: &'a Policy, lists_noise: bool) -> Self {
        let (progress, rows) = (Progress::new("Looking"), BTreeMap::new());
        Self { policy, lists_noise, progress, rows, unjudged: Vec::new() }
    }

    fn list(mut self, root: &Path) -> (Vec<Row>, Vec<Unjudged>) {
        let inherited = self.policy.scope_in(root).inherited();
        if self.lists_noise || inherited.has(Section::Edit) || inherited.has(Section::Delete) {
            self.add_all_below(root);
        } else {
            self.add_indexed(root);
        }
        self.unjudged.sort_by(|a, b| a.folder.cmp(&b.folder));
        self.unjudged.dedup();
        let rows = self.rows.into_iter().map(|(path, rules)| Row { path, rules });
        (rows.collect(), self.unjudged)
    }

    fn add_indexed(&mut self, root: &Path) {
        let mut listing =
            Inventory::new(self.policy).in_project(root, &mut |_| self.progress.tick());
        self.unjudged.append(&mut listing.unjudged);
        for entry in listing.protected {
            let is_folder = entry.kind == Kind::Folder;
            let is_entered = is_folder && entry.target.is_none() && !entry.path.ends_with(".git");
            if !is_entered {
                let scope = self.policy.scope_in(entry.path.parent().unwrap_or(root));
                let rule = |section| scope.rule(&slashed(&entry.path), is_folder, &[section]);
                self.add(&entry.path, is_folder, entry.protection.sections().filter_map(rule));
            } else if entry.protection.masked_as().is_none()
                && !entry.protection.without_noise().is_empty()
            {
                // The index has this folder in place of its files.
                self.add_all_below(&entry.path);
            }
        }
    }

    fn add_all_below(&mut self, folder: &Path) {
        let mut unjudged = self.policy.walk_past_faults(folder, &mut |entry| {
            self.progress.tick();
            // A folder of noise is one row, however much it holds.
            let is_whole = entry.name() == ".git" || entry.is_noise() && !self.lists_noise;
            let is_folder = entry.kind == Kind::Folder;
            if !is_folder || is_whole {
                let rules = entry.protection.sections().filter_map(|section| entry.rule(section));
                self.add(entry.path, is_folder, rules);
            }
            if is_whole { Step::Skip } else { Step::Enter }
        });
        self.unjudged.append(&mut unjudged);
    }

    fn add(&mut self, path: &Path, is_folder: bool, rules: impl Iterator<Item = Rule>) {
        let rules: Vec<_> =
            rules.filter(|it| self.lists_noise || it.section != Section::Hide).collect();
        if !rules.is_empty() {
            let slash = if is_folder { "/" } else { "" };
            self.rows
                .insert(format!("{}{slash}", relative(path, self.policy.cwd()).display()), rules);
        }
    }
}
