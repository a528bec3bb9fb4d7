//! The many shapes in which Cline's three runtimes take a tool's input.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::agents::actions::{self, SYSTEM_SHELL, decoded};
use crate::agents::failure::Failure;
use crate::agents::patch;
use crate::agents::payload::Fields;
use crate::guard::{Action, Change, Rewrite, Search};

const HARMLESS_TOOLS: [&str; 16] = [
    "skills",
    "use_skill",
    "use_subagents",
    "condense",
    "submit_and_exit",
    "ask_question",
    "spawn_agent",
    "list_files",
    "ask_followup_question",
    "attempt_completion",
    "plan_mode_respond",
    "act_mode_respond",
    "new_task",
    "focus_chain",
    "web_search",
    "summarize_task",
];

/// A tool's actions, with all that they may mean in the payload's workspace.
pub fn actions_in_workspace(
    payload: &Value,
    tool: &str,
    input: &Value,
    cwd: &Path,
) -> Result<Vec<Action>, Failure> {
    let roots: Vec<_> = payload.strings("workspaceRoots")?.into_iter().map(PathBuf::from).collect();
    let mut actions = actions(tool, input)?;
    add_other_roots(&mut actions, cwd, &roots);
    Ok(actions)
}

/// The files that the extension put into a prompt in place of their mentions.
pub fn inlined_files(prompt: &str) -> Vec<Action> {
    let paths =
        prompt.split("<file_content path=\"").skip(1).filter_map(|rest| rest.split_once('"'));
    // A mention such as `@/src/a.c` starts from the workspace.
    let readings = paths.flat_map(|(path, _)| [path, path.trim_start_matches('/')]);
    readings.map(|path| Action::Read(path.to_owned())).collect()
}

/// The extension sends no parameters for a list or a bare text, yet runs the tool, so a file tool
/// that names nothing is refused.
fn actions(tool: &str, input: &Value) -> Result<Vec<Action>, Failure> {
    let written = |change: Change| -> Result<Vec<Action>, Failure> {
        let paths = [input.strings("path")?, input.strings("absolutePath")?].concat();
        at_least_one(
            "path",
            paths.into_iter().map(|path| Action::Write { path, change: change.clone() }).collect(),
        )
    };
    let text = |key| input.filled(key).map(Option::unwrap_or_default);
    match tool {
        "read_files" => at_least_one("files", paths(input).into_iter().map(Action::Read).collect()),
        "run_commands" => at_least_one("commands", commands(input)?),
        "editor" if input.has("old_text") || input.has("insert_line") => {
            written(actions::replacements([input], ["old_text", "new_text"])?)
        }
        "editor" => written(Change::Content(text("new_text")?)),
        "apply_patch" => patch::actions(input.as_str().map_or_else(|| input.text("input"), Ok)?),
        "search_codebase" => Ok(searches(paths(input))),
        // The rest are the legacy extension's.
        "read_file" => Ok(vec![actions::read(input, "path")?]),
        "write_to_file" | "new_rule" => written(Change::Content(text("content")?)),
        "replace_in_file" => written(Change::Insert(text("diff")?)),
        "execute_command" => Ok(vec![actions::shell(input, SYSTEM_SHELL, None)?]),
        "search_files" => {
            let mut search = actions::search(input, "path", "file_pattern")?;
            // It passes `--glob *` by default, which brings git-ignored files back.
            search.obeys_gitignore = false;
            search.patterns = input.strings("regex")?;
            Ok(vec![Action::Search(search)])
        }
        "list_code_definition_names" => Ok(vec![actions::read(input, "path")?]),
        _ if HARMLESS_TOOLS.contains(&tool) => Ok(Vec::new()),
        _ => Ok(vec![Action::Unknown(with_fields_decoded(input))]),
    }
}

/// Ripgrep's search, and the one that follows if that is missing, fails or finds nothing. The
/// second takes hidden and ignored files too, if their names have no ending or one that it lists.
fn searches(patterns: Vec<String>) -> Vec<Action> {
    const ENDINGS: &str = "ts,tsx,js,jsx,mjs,cjs,json,md,mdx,txt,yaml,yml,toml,py,rb,php,phtml,inc,\
        go,rs,java,kt,swift,c,cpp,h,hpp,css,scss,less,html,vue,svelte,twig,sql,sh,bash,zsh,fish,\
        ps1,env,gitignore,dockerignore,editorconfig";
    const SKIPPED: &str = "node_modules,vendor,dist,build,.next,coverage,__pycache__,.venv,venv,\
        .cache,.turbo,.output,out,target,bin,obj";
    let globs = ["*", "!*.*", &format!("?*.{{{ENDINGS}}}"), "*/", &format!("!{{{SKIPPED}}}/")];
    let search = Search { patterns, ..Search::default() };
    let searches = [
        Search { skips_hidden: true, obeys_gitignore: true, ..search.clone() },
        Search { globs: globs.map(str::to_owned).into(), ignores_glob_case: true, ..search },
    ];
    searches.map(Action::Search).into()
}

fn at_least_one(key: &'static str, actions: Vec<Action>) -> Result<Vec<Action>, Failure> {
    if actions.is_empty() { Err(Failure::Missing(key)) } else { Ok(actions) }
}

fn with_fields_decoded(input: &Value) -> Value {
    let Value::Object(fields) = input else { return input.clone() };
    Value::Object(
        fields.iter().map(|(key, value)| (key.clone(), decoded(value).into_owned())).collect(),
    )
}

/// Every text under every key, since which key wins when there are several is Cline's business.
fn paths(input: &Value) -> Vec<String> {
    match &*decoded(input) {
        Value::String(path) => vec![path.clone()],
        Value::Array(items) => items.iter().flat_map(paths).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| !key.ends_with("_line"))
            .flat_map(|(_, value)| paths(value))
            .collect(),
        _ => Vec::new(),
    }
}

fn commands(input: &Value) -> Result<Vec<Action>, Failure> {
    let each = |values: &mut dyn Iterator<Item = &Value>| {
        values.map(commands).collect::<Result<Vec<_>, _>>().map(|lists| lists.concat())
    };
    let input = decoded(input);
    match &*input {
        Value::String(command) => {
            Ok(vec![Action::Shell { command: command.clone(), dialect: SYSTEM_SHELL, cwd: None }])
        }
        Value::Array(items) => each(&mut items.iter()),
        Value::Object(fields) => {
            let is_program = input.has("args");
            let holds_commands = |key: &str| {
                matches!(key, "commands" | "cmd")
                    || (key == "command" && !is_program)
                    || key.parse::<usize>().is_ok()
            };
            let mut found = each(
                &mut fields.iter().filter(|(key, _)| holds_commands(key)).map(|(_, value)| value),
            )?;
            if is_program {
                let arguments = with_fields_decoded(&input).strings("args")?;
                found.push(program(input.string("command")?, arguments));
            }
            Ok(found)
        }
        Value::Null => Ok(Vec::new()),
        _ => Err(Failure::Missing("commands")),
    }
}

/// With an empty list of arguments, `command` may still be a whole line.
fn program(command: String, arguments: Vec<String>) -> Action {
    if arguments.is_empty() {
        return Action::Shell { command, dialect: SYSTEM_SHELL, cwd: None };
    }
    Action::Program([command].into_iter().chain(arguments).collect())
}

/// Rewrites one command, and leaves the input in its plainest shape: a list under `commands`.
pub fn rewrite(input: &mut Value, index: usize, rewrite: &Rewrite) -> bool {
    let argv = |words: &[String]| json!({ "command": words.first(), "args": words.get(1..) });
    let replacement = match rewrite {
        Rewrite::Command(command) => json!(command),
        Rewrite::Program(words) => argv(words),
        Rewrite::Exclude(_) => return false,
    };
    let entries = commands(input).unwrap_or_default().into_iter().map(|action| match action {
        Action::Shell { command, .. } => json!(command),
        Action::Program(words) => argv(&words),
        _ => Value::Null,
    });
    let mut entries: Vec<Value> = entries.collect();
    let Some(entry) = entries.get_mut(index) else { return false };
    *entry = replacement;
    *input = json!({ "commands": entries });
    true
}

/// Adds what the file actions may also mean in a workspace with these roots: `@ROOT:PATH`, or a
/// relative path that exists below one of them.
fn add_other_roots(actions: &mut Vec<Action>, cwd: &Path, roots: &[PathBuf]) {
    let readings = |typed: &str| -> Vec<String> {
        let named = typed.strip_prefix('@').and_then(|rest| rest.split_once(':'));
        let paths = roots.iter().filter_map(|root| match named {
            Some((name, path)) => root.ends_with(name).then(|| root.join(path)),
            None => Some(root.join(typed)).filter(|path| *path != cwd.join(typed) && path.exists()),
        });
        paths.map(|path| path.to_string_lossy().into_owned()).collect()
    };
    let others = actions.iter().flat_map(|action| -> Vec<Action> {
        match action {
            Action::Read(path) => readings(path).into_iter().map(Action::Read).collect(),
            Action::Delete(path) => readings(path).into_iter().map(Action::Delete).collect(),
            Action::Write { path, change } => readings(path)
                .into_iter()
                .map(|path| Action::Write { path, change: change.clone() })
                .collect(),
            Action::Search(search) => {
                let roots: Vec<_> = search.roots.iter().flat_map(|root| readings(root)).collect();
                if roots.is_empty() {
                    return Vec::new();
                }
                vec![Action::Search(Search { roots, ..search.clone() })]
            }
            // The legacy extension runs `@ROOT:COMMAND` in that root.
            Action::Shell { command, dialect, .. } => {
                let Some((name, command)) =
                    command.strip_prefix('@').and_then(|rest| rest.split_once(':'))
                else {
                    return Vec::new();
                };
                let cwd = readings(&format!("@{name}:")).pop();
                vec![Action::Shell { command: command.to_owned(), dialect: *dialect, cwd }]
            }
            _ => Vec::new(),
        }
    });
    let others: Vec<_> = others.collect();
    actions.extend(others);
}
