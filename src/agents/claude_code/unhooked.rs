//! Ties what Claude Code expands by itself to the prompt or tool call that asks for it.

use std::path::PathBuf;

use serde_json::Value;

use super::expansions::{self, ExpansionError, Expansions, Folders};
use super::settings::{USER_FOLDER, managed_settings};
use crate::agents::failure::Failure;
use crate::agents::payload::Fields;
use crate::agents::protocol::{Expander, Objection, Unhooked, UnhookedCheck};
use crate::policy::Policy;

pub fn of_tool(payload: &Value) -> Option<Expander<'_>> {
    let tool = payload["tool_name"].as_str()?;
    if !matches!(tool, "Skill" | "Agent" | "Task") {
        return None;
    }
    Some(Box::new(move |policy, check| {
        let input = &payload["tool_input"];
        objection(expansions::of_tool(policy, &folders(policy), tool, input), check)
    }))
}

pub fn of_prompt(payload: &Value) -> Result<Expander<'_>, Failure> {
    let (prompt, session) = (payload.text("prompt")?, payload.optional("session_id")?);
    Ok(Box::new(move |policy, check| {
        let folders = folders(policy);
        let instructions = expansions::of_instructions(policy, &folders, session.unwrap_or(""));
        match objection(instructions, check)? {
            None => objection(expansions::of_prompt(policy, &folders, prompt), check),
            reason => Ok(reason),
        }
    }))
}

fn folders(policy: &Policy) -> Folders {
    let launch = std::env::var_os("CLAUDE_PROJECT_DIR");
    Folders {
        launch: launch.map_or_else(|| policy.cwd().to_owned(), PathBuf::from),
        user: USER_FOLDER.locate(policy.places()),
        managed: managed_settings().with_file_name(""),
    }
}

fn objection(found: Result<Expansions, ExpansionError>, check: UnhookedCheck) -> Objection {
    match found {
        Ok(Expansions { refusal: None, commands, texts }) => check(Unhooked { commands, texts }),
        Ok(Expansions { refusal, .. }) => Ok(refusal),
        Err(ExpansionError::Policy(error)) => Err(error.into()),
        Err(ExpansionError::Lookup(error)) => Err(error.into()),
    }
}
