//! Built-in tools whose text merely names a file.

use serde_json::json;

use crate::{before, hook, is_silent, project, with};

const TOOLS: [(&str, &str); 5] = [
    ("claude-code", "Skill StructuredOutput ReportFindings TaskCreate ScheduleWakeup Agent"),
    ("copilot", "skill task ask_user task_complete store_memory write_agent web_search"),
    ("cursor", "Task List ReadLints TodoWrite"),
    ("vscode", "file_search runSubagent manage_todo_list memory get_errors"),
    ("windsurf", "skill run_subagent todo_write find_file_by_name"),
];

#[test]
fn they_pass() {
    let project = project();
    let input = json!({ "args": ".env", "findings": [{ "file": ".env" }], "path": "ROOT/.env" });
    for (agent, tools) in TOOLS {
        for tool in tools.split(' ') {
            let payload = match agent {
                "copilot" => json!({ "toolName": tool, "toolArgs": input }),
                _ => before(tool, input.clone()),
            };
            let ran = hook(&project, agent, &with(payload, json!({ "cwd": "ROOT" })));
            assert!(is_silent(&ran), "{agent} {tool}: {ran:?}");
        }
    }
}
