//! What the call around a value does with it, going by the names that languages share.

use super::tokens::Token::{self, Mark, Name, Text};
use crate::programs::spec::role::Role;

const RUNNERS: &[&str] = &[
    "system",
    "exec",
    "execSync",
    "execFile",
    "execFileSync",
    "spawn",
    "spawnSync",
    "popen",
    "Popen",
    "run",
    "call",
    "check_call",
    "check_output",
    "getoutput",
    "getstatusoutput",
    "shell_exec",
    "passthru",
    "capture2",
    "capture3",
    "execvp",
    "execlp",
];
const LOOKERS: &[&str] = &[
    "print",
    "puts",
    "log",
    "error",
    "warn",
    "info",
    "write",
    "say",
    "echo",
    "printf",
    "exists",
    "existsSync",
    "isfile",
    "isdir",
    "is_file",
    "is_dir",
    "exist",
    "stat",
    "statSync",
    "lstat",
    "lstatSync",
    "getsize",
    "getmtime",
    "access",
    "accessSync",
    "file_exists",
    "listdir",
    "readdir",
    "readdirSync",
    "basename",
    "dirname",
    "startswith",
    "endswith",
    "startsWith",
    "endsWith",
    "includes",
    "indexOf",
    "count",
    "find",
    "findall",
    "split",
    "strip",
    "replace",
    "sub",
    "match",
    "search",
    "test",
    "compile",
    "chmod",
    "chmodSync",
    "makedirs",
    "mkdir",
    "mkdirSync",
    "name",
    "suffix",
    "stem",
    "parent",
    "add_argument",
    "load_dotenv",
    "config",
    "loadEnvFile",
    "len",
];
const WRITERS: &[&str] = &[
    "writeFile",
    "writeFileSync",
    "appendFile",
    "appendFileSync",
    "createWriteStream",
    "writeTextFile",
    "writeTextFileSync",
    "write_text",
    "write_bytes",
    "file_put_contents",
    "truncate",
    "truncateSync",
    "touch",
    "to_csv",
    "to_json",
    "outputFileSync",
    "writeJsonSync",
];
const READERS: &[&str] = &[
    "open",
    "fopen",
    "openSync",
    "readFile",
    "readFileSync",
    "createReadStream",
    "readTextFile",
    "readTextFileSync",
    "read",
    "read_text",
    "read_bytes",
    "readlines",
    "file_get_contents",
    "readfile",
    "slurp",
    "input",
];
const REMOVERS: &[&str] = &[
    "unlink",
    "unlinkSync",
    "rmdir",
    "rmdirSync",
    "rm",
    "rmSync",
    "rmtree",
    "rm_rf",
    "rm_r",
    "rm_f",
    "removeSync",
    "removedirs",
    "remove_tree",
];
const COPIERS: &[&str] = &[
    "copy",
    "copy2",
    "copyfile",
    "copytree",
    "copyFile",
    "copyFileSync",
    "cp",
    "cpSync",
    "cp_r",
    "copySync",
    "symlink",
    "symlinkSync",
    "link",
    "linkSync",
];
const MOVERS: &[&str] = &["rename", "renameSync", "move", "mv", "moveSync"];
/// Calls that give back what they are given, or the paths that it matches.
const PASSERS: &[&str] = &[
    "sorted",
    "list",
    "set",
    "tuple",
    "enumerate",
    "append",
    "push",
    "add",
    "glob",
    "iglob",
    "globSync",
    "rglob",
    "iterdir",
];

/// A bracket that is open around a value.
#[derive(Clone, Copy, Default)]
pub struct Frame<'a> {
    /// Empty for a list or a block.
    pub function: &'a str,
    /// The name before the dot, as `File` in `File.write`.
    receiver: &'a str,
    /// Whether it is a method of a path, as in `path.write_text(...)`.
    is_on_value: bool,
    pub argument: usize,
}

impl<'a> Frame<'a> {
    /// The call that these tokens end by naming, if any.
    pub fn after(before: &[Token<'a>]) -> Self {
        match *before {
            [.., Name(receiver), Mark('.'), Name(function)] => {
                Self { function, receiver, ..Self::default() }
            }
            [.., Text(_), Mark('.'), Name(function)] => {
                Self { function, is_on_value: true, ..Self::default() }
            }
            [.., Name(function)]
                if ![
                    "in", "of", "return", "and", "or", "not", "if", "else", "for", "while",
                    "await", "const", "let", "var", "my", "as", "with",
                ]
                .contains(&function) =>
            {
                Self { function, ..Self::default() }
            }
            _ => Self::default(),
        }
    }

    pub fn runs_command(&self) -> bool {
        RUNNERS.contains(&self.function)
    }
}

/// The value of `name=` or `name:` further on in the call.
pub fn keyword<'t, 'a>(after: &'t [Token<'a>], name: &str) -> Option<&'t Token<'a>> {
    let mut depth = 0_usize;
    for window in after.windows(3) {
        match window {
            [Mark('('), ..] => depth += 1,
            [Mark(')'), ..] => depth = depth.checked_sub(1)?,
            [Name(key), Mark('=' | ':'), value] if depth == 0 && *key == name => {
                return Some(value);
            }
            _ => {}
        }
    }
    None
}

/// `None` where the value is only handed on, as in a list or an assignment.
pub fn role_of(frame: Frame, before: &[Token], after: &[Token]) -> Option<Role> {
    let is_write_mode = |mode: &str| {
        mode.len() <= 3
            && mode.contains(['w', 'a', 'x', '+'])
            && mode.chars().all(|c| "rwaxbt+".contains(c))
    };
    let opens_to_write = || {
        let mut rest = after.iter().take(7).take_while(|token| **token != Mark(')'));
        rest.any(|token| matches!(token, Text(mode) if is_write_mode(mode)))
            || matches!(keyword(after, "mode"), Some(Text(mode)) if is_write_mode(mode))
            || keyword(after, "inplace").is_some()
    };
    // A method of the path itself says more than the call around it.
    let frame = match *after {
        [Mark('.'), Name(function), ..]
            if [LOOKERS, WRITERS, READERS, REMOVERS, MOVERS, PASSERS]
                .iter()
                .any(|list| list.contains(&function)) =>
        {
            Frame { function, ..Frame::default() }
        }
        _ => frame,
    };
    let (function, is_first) = (frame.function, frame.argument == 0 && !frame.is_on_value);
    let is_of_files =
        ["os", "fs", "File", "FileUtils", "Deno", "IO", "Bun"].contains(&frame.receiver);
    let first_or = |first, other| if is_first { first } else { other };
    let statement =
        || before.iter().rev().take_while(|token| !matches!(token, Mark('\n' | ';' | '{')));
    Some(match before {
        // awk's `print > file` and `getline < file`, and Perl's modes and file tests.
        [.., Mark('>')]
            if statement().any(|token| matches!(token, Name("print" | "printf")))
                && function != "print" =>
        {
            Role::Write
        }
        [.., Mark('<')] if statement().any(|token| *token == Name("getline")) => Role::Read,
        [.., Text(mode), Mark(',')] if function == "open" => {
            if mode.starts_with(['>', '+']) {
                Role::Write
            } else {
                Role::Read
            }
        }
        [.., Mark('-'), Name(test)] if test.len() == 1 => Role::Text,
        [.., Mark('=' | '!'), Mark('=')] => Role::Text,
        [.., Name("open"), Name(_), Mark(',')]
        | [.., Name("open"), Mark('('), Name(_), Mark(',')] => Role::Read,
        [.., Mark('=')] if statement().any(|token| *token == Name("ARGV")) => Role::Read,
        _ if matches!(after, [Name("in" | "not"), ..] | [Mark('=' | '!'), Mark('='), ..]) => {
            Role::Text
        }
        _ if READERS.contains(&function) => {
            first_or(if opens_to_write() { Role::Write } else { Role::Read }, Role::Text)
        }
        _ if WRITERS.contains(&function)
            && !frame.receiver.is_empty()
            && function.starts_with("write_") =>
        {
            Role::Text
        }
        _ if WRITERS.contains(&function) || is_of_files && function == "write" => {
            first_or(Role::Write, Role::Text)
        }
        _ if REMOVERS.contains(&function)
            || is_of_files && ["remove", "delete"].contains(&function) =>
        {
            Role::RemoveTree
        }
        _ if COPIERS.contains(&function) => first_or(Role::Tree, Role::Write),
        _ if MOVERS.contains(&function) || is_of_files && function == "replace" => {
            first_or(Role::Convert, Role::Write)
        }
        _ if LOOKERS.contains(&function)
            || function == "remove"
            || function == "join" && frame.is_on_value =>
        {
            Role::Text
        }
        _ if function.is_empty() || PASSERS.contains(&function) => return None,
        _ => Role::Word,
    })
}
