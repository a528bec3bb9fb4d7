//! Kimi Code: Claude-style hooks in TOML, which see only the start of an output, and cannot touch
//! a failed call's.

mod whole_output;

use serde_json::{Value, json};

use super::agent::Agent;
use super::alias::{self, Alias};
use super::claude_style::{self, ClaudeStyle, Mentions, Refusal};
use super::failure::Failure;
use super::payload::Fields;
use super::plan::{Condition, Plan, Scope, Target, Trial, key};
use super::profile::{
    Capabilities, Detection, Folder, Launch, Store, StoreKind, SystemFolder, variables,
};
use super::protocol::{Answer, Event, Protocol, Reply, Request};
use super::search_results::{self, Filtering};
use super::shells::Shell;
use super::tools::Tool;
use super::{actions, hook_line, hook_tables, registration};
use crate::guard::{Action, Change, HookFile, HookFileKind, Search};
use crate::host::Places;

const USER_FOLDER: Folder = Folder::Movable { variable: "KIMI_CODE_HOME", default: ".kimi-code" };
const SYSTEM_FOLDER: SystemFolder = SystemFolder {
    linux: "/etc/kimi/code",
    macos: "Kimi/Code",
    windows: r"C:\Program Files\Kimi\Code",
};

pub static AGENT: Agent = Agent {
    id: "kimi",
    name: "Kimi Code",
    detection: Detection {
        project: &[".kimi-code"],
        home: &[".kimi-code"],
        variables: &["KIMI_CODE_SESSION_ID"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["user", "system"],
        tools: "all, MCP and subagents included",
        mentions: "not expanded by the agent",
        narrowing: "shell and Grep rewritten, results filtered",
        mask: Some(
            "calls that succeed, but only the start of an MCP result; failed commands if started \
             through our alias",
        ),
        on_failure: "refused",
        needs_sandbox: None,
        tested_with: Some("2.11.1"),
    },
    launch: Launch {
        programs: &["kimi"],
        environment: &[],
        logins: &[".kimi-code/credentials/kimi-code.json"],
        checkout_paths: &[".kimi-code"],
        daemon: None,
        key_variables: |_| variables("KIMI_API_KEY KIMI_MODEL_API_KEY MOONSHOT_API_KEY"),
    },
    hook_files: &[
        HookFile { path: ".kimi-code/config.toml", kind: HookFileKind::Toml(&["hooks"]) },
        HookFile { path: ".kimi-code/readignore/", kind: HookFileKind::Ours },
        HookFile { path: "/etc/kimi/code/", kind: HookFileKind::Ours },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, USER_FOLDER, "sessions"),
        Store::new(StoreKind::History, USER_FOLDER, "user-history"),
        Store::new(StoreKind::Log, USER_FOLDER, "logs"),
        Store::new(StoreKind::Database, USER_FOLDER, "database"),
    ],
    plan,
    protocol: &Kimi,
};

static STYLE: ClaudeStyle = ClaudeStyle {
    tools: &[
        ("Bash", Tool::Shell { shell: Shell::Bash, cwd: Some("cwd") }),
        ("Read|ReadMediaFile", Tool::Read("path")),
        ("Write", Tool::Other(|input, _| Ok(vec![write(input)?]))),
        ("Edit", Tool::Edit { path: "path", texts: ["old_string", "new_string"] }),
        ("Grep", Tool::Other(|input, _| Ok(vec![grep(input)?]))),
        ("Glob|WebSearch|TodoList|AskUserQuestion|EnterPlanMode|ExitPlanMode", Tool::Harmless),
        ("Agent|AgentSwarm|TaskList|TaskOutput|TaskStop|CronCreate", Tool::Harmless),
        ("CreateGoal|GetGoal|UpdateGoal", Tool::Harmless),
        (
            "Skill",
            Tool::Other(|input, _| {
                Ok(input.filled("path")?.map(Action::Read).into_iter().collect())
            }),
        ),
    ],
    rewrite: |input, _, rewrite| actions::rewrite_command_or_glob(input, rewrite, "glob"),
    refusal: Refusal::Status,
    output_at: "/tool_output",
    filtering: Some(Filtering {
        tool: "Grep",
        drop_files: search_results::by_line,
        add_note: None,
    }),
    mentions: Mentions::Plain,
    masks_commands: |_| alias::is_in_force(),
    ..ClaudeStyle::USUAL
};

fn write(input: &Value) -> Result<Action, Failure> {
    if input["mode"] != "append" {
        return actions::write(input, "path", "content");
    }
    let change = Change::Append(input.string("content")?);
    Ok(Action::Write { path: input.string("path")?, change })
}

fn grep(input: &Value) -> Result<Action, Failure> {
    Ok(Action::Search(Search {
        file_type: input.filled("type")?,
        obeys_gitignore: input["include_ignored"] != true,
        ..actions::search(input, "path", "glob")?
    }))
}

#[derive(Debug)]
struct Kimi;

impl Protocol for Kimi {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        let mut request = STYLE.read(payload, places)?;
        if let Event::Output(output) = &mut request.event
            && let Some(whole) =
                whole_output::of(payload, &request.cwd, &USER_FOLDER.locate(places))
        {
            output.value = whole.into();
        }
        Ok(request)
    }

    fn reply(&self, payload: &Value, answer: Answer) -> Reply {
        STYLE.reply(payload, answer)
    }
}

fn plan(target: &Target) -> Plan {
    let user = USER_FOLDER.locate(&target.places);
    let file = match target.scope {
        Scope::Project => return Plan::default(),
        Scope::User => user.join("config.toml"),
        Scope::System => SYSTEM_FOLDER.locate().join("config.d/readignore.toml"),
    };
    let tables = ["PreToolUse", "PostToolUse", "UserPromptSubmit"].map(|event| {
        let command = hook_line::for_system_shell(&AGENT, target);
        json!({ "event": event, "command": command, "timeout": registration::TIMEOUT_SECONDS })
    });
    let trials = [
        registration::reading(|cwd, file| STYLE.reading(cwd, file), claude_style::is_denial),
        Trial::Mask { payload: |cwd, output| STYLE.printing(cwd, output) },
    ];
    let mut plan = hook_tables::plan(file, tables, trials);
    if target.scope == Scope::User {
        let policy = SYSTEM_FOLDER.locate().join("policy.toml");
        let problem = "lets only managed hooks run";
        let is_managed = Condition::Is(key(&["hooks", "allow_managed_only"]), true.into());
        plan.hazards.push(registration::disabled_by(
            policy,
            is_managed,
            problem,
            "install with --system",
        ));
    }
    let alias = Alias {
        folder: USER_FOLDER,
        needed_for: "commands that fail",
        hook_variable: None,
        is_unused: Condition::Other(|_, it| !alias::is_in_profile(USER_FOLDER, &it.places)),
    };
    alias::add_to(&mut plan, &AGENT, target, alias);
    plan
}
