//! The tracked files that a git command may write or remove, as git itself lists them beforehand.
//!
//! A question that fails, as for a misspelt branch, lists nothing: the real command then fails in
//! the same way, before it changes a file.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use crate::host::Git;

#[rustfmt::skip]
pub const SUBCOMMANDS: [&str; 14] = [
    "checkout", "switch", "restore", "reset", "merge", "rebase", "cherry-pick", "revert", "stash",
    "bisect", "apply", "am", "rm", "read-tree",
];
const NAMES: [&str; 3] = ["-z", "--name-only", "--no-renames"];
const STRATEGY_OPTIONS: [&str; 4] = ["-s", "--strategy", "-X", "--strategy-option"];

/// One command line of git's.
pub struct Call {
    /// Those before the subcommand.
    pub options: Vec<OsString>,
    pub subcommand: String,
    pub arguments: Vec<OsString>,
}

/// Relative to the work tree's root.
pub fn of(call: &Call) -> Vec<PathBuf> {
    if call.has(&["-h", "--help", "--abort", "--quit", "--continue", "--skip", "--edit-todo"]) {
        return Vec::new();
    }
    let first = || call.operands(&[]).into_iter().next();
    match call.subcommand.as_str() {
        "checkout" | "switch" => checkout(call),
        "restore" if call.has(&["-S", "--staged"]) && !call.has(&["-W", "--worktree"]) => {
            Vec::new()
        }
        "restore" => {
            let paths = [call.operands(&["-s", "--source"]), call.pathspecs()].concat();
            let staged = call.has(&["-S", "--staged", "-SW", "-WS"]).then(|| "HEAD".into());
            call.unlike(call.value(&["-s", "--source"]).or(staged), &paths)
        }
        "reset" if call.has(&["--hard", "--merge", "--keep"]) => {
            let commit = first().unwrap_or_else(|| "HEAD".into());
            if call.has(&["--hard"]) { call.unlike(Some(commit), &[]) } else { call.to(&commit) }
        }
        "read-tree" if call.has(&["-u"]) => {
            call.operands(&[]).last().map_or(Vec::new(), |tree| call.to(tree))
        }
        "merge" => merge(call),
        "rebase" => rebase(call),
        "cherry-pick" | "revert" => call
            .touched_by(call.operands(&[&STRATEGY_OPTIONS[1..], &["-m", "--mainline"]].concat())),
        "stash" => stash(call),
        "bisect" => bisect(call),
        "apply" if call.has(&["--check", "--cached", "--stat", "--numstat"]) => Vec::new(),
        "apply" | "am" => patched(call),
        "rm" if !call.has(&["--cached", "-n", "--dry-run"]) => {
            let options = ["-z", "--full-name", "--"].map(OsString::from);
            let paths = [call.operands(&[]), call.pathspecs()].concat();
            if paths.is_empty() {
                Vec::new()
            } else {
                call.paths("ls-files", [&options, &paths[..]].concat())
            }
        }
        _ => Vec::new(),
    }
}

fn checkout(call: &Call) -> Vec<PathBuf> {
    let is_switch = call.subcommand == "switch";
    if is_switch && call.has(&["--orphan"]) {
        return call.paths("ls-files", ["-z", "--full-name", ":/"]);
    }
    let naming = ["-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan", "--conflict"];
    let mut operands = call.operands(&naming);
    let commit = operands.first().and_then(|name| call.commit_or_remote_branch(name));
    if commit.is_some() {
        operands.remove(0);
    }
    let paths = [operands, call.pathspecs()].concat();
    if !paths.is_empty() {
        return if is_switch { Vec::new() } else { call.unlike(commit, &paths) };
    }
    let commit = commit.unwrap_or_else(|| "HEAD".into());
    let is_forced = call.has(&["-f", "--force", "--discard-changes", "-qf", "-fq"]);
    if is_forced { call.unlike(Some(commit), &[]) } else { call.to(&commit) }
}

fn merge(call: &Call) -> Vec<PathBuf> {
    let valued = [&STRATEGY_OPTIONS[..], &["-m", "-F", "--file", "--into-name"]].concat();
    let mut commits = call.operands(&valued);
    if commits.is_empty() {
        commits.push("@{upstream}".into());
    }
    let mut changed = Vec::new();
    for commit in &commits {
        // What they have changed, unless we have the same.
        let mut differing = call.to(commit);
        if let Some(base) = call.line("merge-base", ["HEAD".as_ref(), commit.as_os_str()]) {
            let theirs: std::collections::BTreeSet<_> =
                call.between(&base, commit).into_iter().collect();
            differing.retain(|file| theirs.contains(file));
            changed.append(&mut differing);
        }
    }
    changed
}

fn rebase(call: &Call) -> Vec<PathBuf> {
    let valued = [&STRATEGY_OPTIONS[..], &["--onto", "-x", "--exec", "-C"]].concat();
    let mut operands = call.operands(&valued).into_iter();
    if call.has(&["--root"]) {
        let branch = operands.next().unwrap_or_else(|| "HEAD".into());
        let options = ["-z", "--name-only", "--format="].map(OsString::from);
        return call.paths("log", options.into_iter().chain([branch]));
    }
    let upstream = operands.next().unwrap_or_else(|| "@{upstream}".into());
    let branch = operands.next().unwrap_or_else(|| "HEAD".into());
    let base = call.line("merge-base", [&upstream, &branch]);
    let onto = match call.value(&["--onto"]) {
        _ if call.has(&["--keep-base"]) => base.clone(),
        onto => call.commit(onto.as_ref().unwrap_or(&upstream)),
    };
    let mut changed = call.to(&branch);
    let rewrites = ["-i", "--interactive", "-f", "--force-rebase", "--no-ff", "-x", "--exec"];
    if onto != base || call.has(&rewrites) || call.has(&["--autosquash", "--signoff"]) {
        changed.extend(onto.iter().flat_map(|onto| call.to(onto)));
        changed.extend(call.touched_by(vec![[upstream, branch].join(OsStr::new(".."))]));
    }
    changed
}

fn stash(call: &Call) -> Vec<PathBuf> {
    let operands = call.operands(&["-m", "--message"]);
    let entry = |position: usize| match operands.get(position).and_then(|name| name.to_str()) {
        Some(name) if name.parse::<u16>().is_err() => name.to_owned(),
        number => format!("stash@{{{}}}", number.unwrap_or("0")),
    };
    let stashed = |entry: String| call.between(format!("{entry}^").as_ref(), entry.as_ref());
    let paths = match operands.first().and_then(|action| action.to_str()) {
        Some("pop" | "apply") => return stashed(entry(1)),
        Some("branch") => {
            return [call.to(format!("{}^", entry(2)).as_ref()), stashed(entry(2))].concat();
        }
        Some("push") => [&operands[1..], &call.pathspecs()].concat(),
        None | Some("save") => call.pathspecs(),
        Some(_) => return Vec::new(),
    };
    // Unlike `diff-index`, this looks at the contents, as `stash` does.
    let options = ["-z", "--numstat", "--no-renames", "--no-relative", "HEAD", "--"];
    without_counts(call.paths("diff", options.map(OsString::from).into_iter().chain(paths)))
}

fn bisect(call: &Call) -> Vec<PathBuf> {
    let operands = call.operands(&[]);
    let ends = |action: &OsString| ["reset", "log", "view", "terms"].iter().any(|it| action == it);
    if operands.first().is_none_or(ends) || call.has(&["--no-checkout"]) {
        return Vec::new();
    }
    operands[1..].iter().filter_map(|name| call.commit(name)).flat_map(|it| call.to(&it)).collect()
}

fn patched(call: &Call) -> Vec<PathBuf> {
    let Some(folder) = call.folder() else { return Vec::new() };
    let mut patches = call.operands(&[]);
    patches.retain(|patch| folder.join(patch).is_file());
    if patches.is_empty() {
        return Vec::new();
    }
    let options = ["--numstat", "-z"].map(OsString::from);
    without_counts(call.paths("apply", options.into_iter().chain(patches)))
}

/// The paths in `--numstat` records.
fn without_counts(records: Vec<PathBuf>) -> Vec<PathBuf> {
    let path_of = |record: &PathBuf| {
        let path = record.as_os_str().as_bytes().splitn(3, |&byte| byte == b'\t').last()?;
        Some(PathBuf::from(OsStr::from_bytes(path)))
    };
    records.iter().filter_map(path_of).collect()
}

impl Call {
    pub fn moves_repository(&self) -> bool {
        let names: [&[u8]; 3] = [b"--git-dir", b"--work-tree", b"--bare"];
        self.options.iter().any(|option| names.iter().any(|it| option.as_bytes().starts_with(it)))
    }

    pub fn takes_patch_from_input(&self) -> bool {
        #[rustfmt::skip]
        let without_changes = [
            "-h", "--help", "--abort", "--quit", "--continue", "--skip", "-r", "--resolved",
            "--retry", "--show-current-patch", "--allow-empty", "--check", "--cached",
        ];
        ["apply", "am"].contains(&self.subcommand.as_str())
            && !self.has(&without_changes)
            && (self.has(&["-"]) || self.operands(&["-p", "-C"]).is_empty())
            && self.pathspecs().is_empty()
    }

    pub fn git(&self, subcommand: &str) -> Git {
        Git::new(Path::new("."), subcommand).options(&self.options)
    }

    pub fn line(
        &self,
        subcommand: &str,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Option<OsString> {
        let mut output = self.git(subcommand).args(arguments).output().ok()?;
        output.pop_if(|last| *last == b'\n');
        Some(OsString::from_vec(output))
    }

    pub fn paths(
        &self,
        subcommand: &str,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Vec<PathBuf> {
        let Ok(output) = self.git(subcommand).args(arguments).output() else { return Vec::new() };
        let records = output.split(|&byte| byte == 0).filter(|record| !record.is_empty());
        records.map(|record| OsStr::from_bytes(record).into()).collect()
    }

    /// The folder that relative paths start from.
    pub fn folder(&self) -> Option<PathBuf> {
        let moves = self.options.windows(2).filter(|pair| pair[0] == "-C");
        Some(moves.fold(std::env::current_dir().ok()?, |folder, pair| folder.join(&pair[1])))
    }

    /// The words before any `--` that are no options, nor the values of `valued` ones.
    pub fn operands(&self, valued: &[&str]) -> Vec<OsString> {
        let (mut operands, mut words) = (Vec::new(), self.own_words());
        while let Some(word) = words.next() {
            match word.as_bytes() {
                b"-" => operands.push("@{-1}".into()),
                [b'-', ..] if takes_next_word(word, valued) => drop(words.next()),
                [b'-', ..] => {}
                _ => operands.push(word.clone()),
            }
        }
        operands
    }

    fn own_words(&self) -> impl Iterator<Item = &OsString> {
        self.arguments.iter().take_while(|word| *word != "--")
    }

    fn pathspecs(&self) -> Vec<OsString> {
        self.arguments.iter().skip_while(|word| *word != "--").skip(1).cloned().collect()
    }

    fn has(&self, options: &[&str]) -> bool {
        let name = |word: &OsString| Some(word.to_str()?.split('=').next()?.to_owned());
        self.own_words().filter_map(name).any(|name| options.contains(&name.as_str()))
    }

    fn value(&self, options: &[&str]) -> Option<OsString> {
        let mut words = self.own_words();
        loop {
            let word = words.next()?.to_string_lossy();
            match word.split_once('=') {
                Some((name, value)) if options.contains(&name) => return Some(value.into()),
                None if options.contains(&&*word) => return words.next().cloned(),
                _ => {}
            }
        }
    }

    fn commit(&self, name: &OsStr) -> Option<OsString> {
        let peeled = [name, "^{commit}".as_ref()].join(OsStr::new(""));
        self.line("rev-parse", ["--quiet".as_ref(), "--verify".as_ref(), peeled.as_os_str()])
    }

    fn commit_or_remote_branch(&self, name: &OsStr) -> Option<OsString> {
        self.commit(name).or_else(|| {
            let pattern = format!("refs/remotes/*/{}", name.to_str()?);
            let found = self.line("for-each-ref", ["--count=1", "--format=%(refname)", &pattern]);
            found.filter(|branch| !branch.is_empty())
        })
    }

    fn between(&self, one: &OsStr, other: &OsStr) -> Vec<PathBuf> {
        let options = NAMES.into_iter().chain(["-r"]).map(OsStr::new);
        self.paths("diff-tree", options.chain([one, other, "--".as_ref()]))
    }

    fn to(&self, commit: &OsStr) -> Vec<PathBuf> {
        if commit == "HEAD" { Vec::new() } else { self.between("HEAD".as_ref(), commit) }
    }

    /// The files that are not as in a commit, or in the index. Git goes by their size and time.
    fn unlike(&self, commit: Option<OsString>, pathspecs: &[OsString]) -> Vec<PathBuf> {
        let subcommand = if commit.is_some() { "diff-index" } else { "diff-files" };
        let settings = ["-c", "core.checkStat=minimal", "-c", "core.trustctime=false"];
        let options = self.options.iter().cloned().chain(settings.map(OsString::from)).collect();
        let trusting = Self { options, subcommand: String::new(), arguments: Vec::new() };
        let words = NAMES.map(OsString::from).into_iter().chain(commit).chain(["--".into()]);
        trusting.paths(subcommand, words.chain(pathspecs.iter().cloned()))
    }

    fn touched_by(&self, commits: Vec<OsString>) -> Vec<PathBuf> {
        let options = ["--no-walk", "--format=", "--diff-merges=first-parent", "--no-relative"];
        let options = NAMES.into_iter().chain(options).map(OsString::from);
        if commits.is_empty() { Vec::new() } else { self.paths("log", options.chain(commits)) }
    }
}

/// Short options may be run together, as in `-qb NAME`.
fn takes_next_word(option: &OsStr, valued: &[&str]) -> bool {
    let option = option.to_string_lossy();
    let is_last_of_group = |short: &str| {
        !option.starts_with("--") && option[1..].find(&short[1..]) == Some(option.len() - 2)
    };
    valued.iter().any(|name| option == *name || name.len() == 2 && is_last_of_group(name))
}
