//! Kimi Code shows a hook the start of an output, and sends the model all of it. So a long output
//! is fetched again from where it came. It takes the original's place only if it must be changed.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::agents::payload::Fields;
use crate::host::decode_text;
use crate::host::environment::{home_folder, programs_named};
use crate::host::files::open_without_waiting;

/// What a hook is shown, in UTF-16 units.
const SHOWN: usize = 2000;
/// More than Kimi Code sends of any output.
const MOST_BYTES: u64 = 16 << 20;
/// The characters that `Read` sends unless it is asked for more.
const DEFAULT_READ: u64 = 100_000;
const REST_IS_LEFT_OUT: &str = "[readignore could not check the rest of this output, so it is left \
                                out. Ask for less, or use the shell.]";

/// `None` if the hook has been shown all of it. `home` is Kimi Code's own folder.
pub fn of(payload: &Value, cwd: &Path, home: &Path) -> Option<String> {
    let start = payload["tool_output"].as_str()?;
    if start.encode_utf16().count() < SHOWN {
        return None;
    }
    let input = &payload["tool_input"];
    let whole = match payload["tool_name"].as_str()? {
        "Read" => numbered_lines(input, start, cwd),
        "Grep" => search_again(input, cwd, home),
        "Bash" => task_log(payload, home, |_, log| has_start(log, start)),
        "TaskOutput" => task_log(payload, home, |task, _| input["task_id"] == task),
        _ => None,
    };
    Some(whole.unwrap_or_else(|| format!("{start}\n{REST_IS_LEFT_OUT}")))
}

fn text_of(source: impl Read) -> Option<String> {
    let mut bytes = Vec::new();
    source.take(MOST_BYTES).read_to_end(&mut bytes).ok()?;
    Some(decode_text(&bytes).to_string())
}

/// The lines that `Read` was asked for, from the first that it showed.
fn numbered_lines(input: &Value, start: &str, cwd: &Path) -> Option<String> {
    let path = Path::new(input["path"].as_str()?);
    let file = match path.strip_prefix("~") {
        Ok(rest) => home_folder()?.join(rest),
        Err(_) => cwd.join(path),
    };
    let first: usize = start.split_once('\t')?.0.trim().parse().ok()?;
    let count = input["n_lines"].as_u64().map_or(usize::MAX, |count| count as usize);
    let mut room = input["max_chars"].as_u64().unwrap_or(0).max(DEFAULT_READ) as usize;
    let text = text_of(open_without_waiting(&file).ok()?)?;
    let mut numbered = String::new();
    for (number, line) in (1..).zip(text.lines()).skip(first.checked_sub(1)?).take(count) {
        if room == 0 {
            numbered += &format!("[More follows. Go on with line_offset={number}.]");
            break;
        }
        room = room.saturating_sub(line.chars().count() + 1);
        numbered += &format!("{number}\t{line}\n");
    }
    Some(numbered).filter(|lines| !lines.is_empty())
}

/// Every match, since ripgrep's order differs from run to run.
fn search_again(input: &Value, cwd: &Path, home: &Path) -> Option<String> {
    let program = programs_named("rg").into_iter().next().unwrap_or_else(|| home.join("bin/rg"));
    let mut search = Command::new(program);
    search.args(["--no-config", "--hidden", "--with-filename"]);
    search.arg(match input["output_mode"].as_str() {
        Some("content") => "--line-number",
        Some("count_matches") => "--count-matches",
        _ => "--files-with-matches",
    });
    for (name, options) in [
        ("-i", &["-i"][..]),
        ("multiline", &["--multiline", "--multiline-dotall"]),
        ("include_ignored", &["--no-ignore"]),
    ] {
        if input[name] == true {
            search.args(options);
        }
    }
    for name in ["-A", "-B", "-C"] {
        search.args(input[name].as_u64().map(|lines| format!("{name}{lines}")));
    }
    for name in ["glob", "type"] {
        search.args(input.filled(name).ok()?.map(|value| format!("--{name}={value}")));
    }
    // Kimi Code leaves these out by itself.
    search.arg("--glob=!{.git,.svn,.hg,.jj,.env,id_rsa,id_ecdsa,id_ed25519}");
    search.args(["--", input["pattern"].as_str()?]).args(input.filled("path").ok()?);
    search.current_dir(cwd).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut running = search.spawn().ok()?;
    // The pipe closes with the reading, which ends a search that prints too much.
    let result = text_of(running.stdout.take()?);
    running.wait().ok()?;
    result.filter(|result| !result.is_empty())
}

/// The newest output file of this agent's commands that `is_sought`, by its task's id and its text.
fn task_log(
    payload: &Value,
    home: &Path,
    is_sought: impl Fn(&str, &Path) -> bool,
) -> Option<String> {
    let (session, agent) = (payload["session_id"].as_str()?, payload["agent_id"].as_str()?);
    let children = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let tasks = children(home.join("sessions")).flat_map(|project| {
        children(project.path().join(session).join("agents").join(agent).join("tasks"))
    });
    let logs = tasks
        .map(|task| (task.file_name(), task.path().join("output.log")))
        .filter(|(task, log)| is_sought(&task.to_string_lossy(), log));
    let (_, log) = logs.max_by_key(|(_, log)| log.metadata().and_then(|it| it.modified()).ok())?;
    text_of(File::open(log).ok()?)
}

/// Whether a file starts with this text, whose last character may have been cut in two.
fn has_start(file: &Path, start: &str) -> bool {
    let start = start.trim_end_matches(char::REPLACEMENT_CHARACTER);
    let beginning = File::open(file).ok().and_then(|file| text_of(file.take(start.len() as u64)));
    beginning.is_some_and(|beginning| beginning == start)
}
