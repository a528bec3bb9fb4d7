//! Code given to an interpreter. A string that is a protected path counts, by the call that it is
//! passed to, and so does a string that is run as a command. Prose that mentions a path does not.

mod tokens;

use self::tokens::Token::{self, Backquoted, Mark, Name, Text};
use super::{Role, apply_role, run_inner};
use crate::shell::arguments::{Arg, Form, is_listed};
use crate::shell::error::{Error, Result};
use crate::shell::evaluate::{Evaluator, World};

const RUNNERS: &str = "system exec execSync execFile execFileSync spawn spawnSync popen Popen run call check_call check_output \
    getoutput getstatusoutput shell_exec passthru capture2 capture3 execvp execlp qx";
const NAMES_ONLY: &str = "print puts log error warn info write say echo printf exists existsSync isfile isdir is_file is_dir exist file \
    stat statSync lstat lstatSync getsize getmtime access accessSync file_exists listdir readdir readdirSync iterdir basename dirname \
    startswith endswith startsWith endsWith includes indexOf count find split strip append push add replace sub match search test \
    chmod chmodSync makedirs mkdir mkdirSync name suffix stem parent";
const WRITERS: &str = "writeFile writeFileSync appendFile appendFileSync createWriteStream writeTextFile writeTextFileSync write_text \
    write_bytes file_put_contents truncate truncateSync touch to_csv to_json outputFileSync writeJsonSync";
const READERS: &str = "open fopen openSync readFile readFileSync createReadStream readTextFile readTextFileSync read read_text \
    read_bytes readlines file_get_contents readfile slurp";
const REMOVERS: &str = "remove unlink unlinkSync rmdir rmdirSync rm rmSync rmtree rm_rf rm_r rm_f delete removeSync removedirs remove_tree";
const COPIERS: &str = "copy copy2 copyfile copytree copyFile copyFileSync cp cpSync cp_r copySync symlink symlinkSync link linkSync";
const MOVERS: &str = "rename renameSync move mv moveSync";
const PRINTERS: &str =
    "print puts p pp log error say echo printf write pprint var_dump print_r dumps stringify";

/// A bracket that is open around the token at hand.
#[derive(Clone, Copy, Default)]
struct Frame<'a> {
    function: &'a str,
    /// The name before the dot, as `File` in `File.write`.
    receiver: &'a str,
    argument: usize,
}

pub fn run(evaluator: &mut Evaluator, world: &World, code: &str) -> Result<()> {
    let tokens = tokens::tokenize(code);
    let has_name = |names| tokens.iter().any(|token| matches!(token, Name(name) if is_listed(names, name)));
    let is_javascript = has_name("const let console fs process");
    let is_expression = !code.contains(['(', '\n', ';', '{']);
    if has_name("env environ getenv ENV ENVIRON _ENV") && (is_expression || has_name(PRINTERS)) {
        evaluator.reveal_environment(world);
    }
    if has_name("load_dotenv dotenv_values") && has_name(PRINTERS) && has_name("environ getenv dotenv_values")
    {
        evaluator.reveal_environment(&super::runners::with_default_env_file(world));
    }
    let (mut world, mut frames) = (world.clone(), Vec::<Frame>::new());
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        match token {
            Mark('[') => frames.push(
                frames.last().copied().filter(|frame| is_listed(RUNNERS, frame.function)).unwrap_or_default(),
            ),
            Mark('(') => frames.push(call_before(before)),
            Mark(')' | ']') => drop(frames.pop()),
            Mark(',') => frames.last_mut().into_iter().for_each(|frame| frame.argument += 1),
            Text(text) | Backquoted(text) => {
                // Perl and Ruby call without parentheses.
                let bare = Some(call_before(before)).filter(|frame| !frame.function.is_empty());
                let frame = bare.or(frames.last().copied()).unwrap_or_default();
                let is_piped =
                    matches!(after.first(), Some(Mark('|'))) || matches!(before.last(), Some(Mark('|')));
                let is_run = is_listed(RUNNERS, frame.function) && frame.argument == 0;
                if is_run || is_piped || matches!(token, Backquoted(_)) && !is_javascript {
                    run_command(evaluator, &world, text, if is_run { after } else { &[] })?;
                }
                if frame.function == "chdir" {
                    world = world.in_folder(text);
                } else if !is_listed(RUNNERS, frame.function) {
                    touch(evaluator, &world, text, role_of(token, frame, before, after))?;
                }
            }
            Mark(_) | Name(_) => {}
        }
    }
    Ok(())
}

fn call_before<'a>(before: &[Token<'a>]) -> Frame<'a> {
    match *before {
        [.., Name(receiver), Mark('.'), Name(function)] => Frame { function, receiver, argument: 0 },
        [.., Name(function)] if !is_listed("in return and or not if else", function) => {
            Frame { function, ..Frame::default() }
        }
        _ => Frame::default(),
    }
}

fn role_of(token: &Token, frame: Frame, before: &[Token], after: &[Token]) -> Role {
    let is_write_mode = |mode: &str| {
        mode.len() <= 3 && mode.contains(['w', 'a', 'x', '+']) && mode.chars().all(|c| "rwaxbt+".contains(c))
    };
    let has_write_mode = || {
        after
            .iter()
            .take(5)
            .take_while(|token| !matches!(token, Mark(')')))
            .any(|token| matches!(token, Text(mode) if is_write_mode(mode)))
    };
    // A method of the path itself says more than the call around it.
    let (function, argument) = match after {
        [Mark('.'), Name(method), ..]
            if [NAMES_ONLY, WRITERS, READERS, REMOVERS, MOVERS]
                .iter()
                .any(|list| is_listed(list, method)) =>
        {
            (*method, 0)
        }
        _ => (frame.function, frame.argument),
    };
    let is_redirected = match before {
        [.., Mark('=' | '-'), Mark('>')] => false,
        [.., Mark('>')] => true,
        [.., Text(mode), Mark(',')] => mode.starts_with(['>', '+']),
        _ => false,
    };
    let is_passed_to_method = matches!(before, [.., Text(_), Mark('.'), Name(_), Mark('(')]);
    match function {
        _ if is_redirected => Role::Write,
        "open" | "fopen" | "openSync" | "new" if argument == 0 && has_write_mode() => Role::Write,
        "write" if argument == 0 && is_listed("File IO Bun", frame.receiver) => Role::Write,
        "replace" if frame.receiver == "os" => {
            if argument == 0 {
                Role::Convert
            } else {
                Role::Write
            }
        }
        "file" if frame.receiver != "File" => Role::Named,
        _ if is_listed(WRITERS, function) => {
            if argument == 0 && !is_passed_to_method {
                Role::Write
            } else {
                Role::Text
            }
        }
        _ if is_listed(REMOVERS, function) => Role::RemoveTree,
        _ if is_listed(COPIERS, function) => {
            if argument == 0 {
                Role::Tree
            } else {
                Role::Write
            }
        }
        _ if is_listed(MOVERS, function) => {
            if argument == 0 && !is_passed_to_method {
                Role::Convert
            } else {
                Role::Write
            }
        }
        _ if is_listed(READERS, function) && argument == 0 => Role::Read,
        "load_dotenv" | "config" => Role::Text,
        _ if is_listed(NAMES_ONLY, function) => Role::Text,
        // Its uses are judged.
        _ if matches!((before, after), ([.., Name(_), Mark('=')], [Mark('\n' | ';'), ..]))
            && after.iter().take(1000).any(|later| later == token) =>
        {
            Role::Text
        }
        // A key, or one side of a comparison.
        _ if matches!(after, [Mark(':') | Name("in" | "not"), ..] | [Mark('=' | '!'), Mark('='), ..])
            || matches!(before, [.., Mark('=' | '!'), Mark('=')]) =>
        {
            Role::Text
        }
        _ => Role::Word,
    }
}

fn touch(evaluator: &mut Evaluator, world: &World, text: &str, role: Role) -> Result<()> {
    if text.is_empty() || text.len() >= 4096 || text.contains('\n') || role == Role::Text {
        return Ok(());
    }
    // Perl's `open` takes its mode in front of the name.
    let role = if text.starts_with('>') && role != Role::RemoveTree { Role::Write } else { role };
    let name = text.trim_start_matches(['<', '>', ' ']);
    let in_home = name.strip_prefix("~/").and_then(|rest| Some(format!("{}/{rest}", world.value("HOME")?)));
    apply_role(evaluator, world, &Arg::new(in_home.as_deref().unwrap_or(name), Form::Expanded), role)
}

/// A lone string is a command line, and one followed by more strings is a program's name.
fn run_command(evaluator: &mut Evaluator, world: &World, first: &str, after: &[Token]) -> Result<()> {
    let listed = after.iter().take_while(|token| matches!(token, Text(_) | Mark(',' | '[' | '\n')));
    let arguments =
        listed.filter_map(|token| if let Text(text) = token { Some(text.as_str()) } else { None });
    let command: Vec<_> =
        [first].into_iter().chain(arguments).map(|word| Arg::new(word, Form::Expanded)).collect();
    let ran = match command.as_slice() {
        [line, ..] if command.len() == 1 || first.contains(' ') => {
            evaluator.run_in_new_shell(line, world, Vec::new())
        }
        _ => run_inner(evaluator, world, &command),
    };
    // A function called `run` or `exec` may take text that is no command at all.
    ran.or_else(|error| if matches!(error, Error::Syntax(_)) { Ok(()) } else { Err(error) })
}
