//! Every agent's payload decoder. An input is an agent's id, a line break and a payload.
#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use readignore::agents::plan::{self, Scope, Target, Trial};
use readignore::agents::{self, Agent, Reply, payload};
use readignore::hook;
use readignore::host::Places;
use readignore::secrets::MARKER_PREFIX;
use readignore_fuzz::{BROKEN_PROJECT, PROJECT, SECRET};
use serde_json::Value;

/// What `readignore hook` answers in a project.
fn answer(agent: &'static Agent, root: &Path, bytes: &[u8]) -> Reply {
    std::env::set_current_dir(root).unwrap();
    let reply = match payload::read(bytes) {
        Ok(payload) => hook::answer(agents::sender(agent, &payload), &payload),
        Err(failure) => hook::fail(agent, &Value::Null, &failure),
    };
    assert!(
        !reply.stdout.contains(SECRET) && !reply.stderr.contains(SECRET),
        "a reply holds the secret"
    );
    assert!(
        reply.stdout.is_empty() || serde_json::from_str::<Value>(&reply.stdout).is_ok(),
        "{reply:?}"
    );
    reply
}

fn as_agent_sees(reply: Reply) -> plan::Reply {
    let json = serde_json::from_str(&reply.stdout).unwrap_or_default();
    plan::Reply { status: Some(reply.status.into()), json, stderr: reply.stderr }
}

/// The calls with which `doctor` proves this agent's hook.
fn trials(agent: &Agent) -> impl Iterator<Item = Trial> {
    let (root, places) = (PROJECT.clone(), Places::from_environment());
    let binary = "/bin/readignore".into();
    let target = Target {
        scope: Scope::User,
        root,
        git_root: None,
        places,
        binary,
        rules: Default::default(),
    };
    (agent.plan)(&target).probes.into_iter().map(|probe| probe.trial)
}

/// Gives every object a field that a later version of the agent might add.
fn graft(value: &mut Value, extra: &Value) {
    if let Value::Object(fields) = value {
        fields.values_mut().for_each(|field| graft(field, extra));
        fields.insert("added_later".to_owned(), extra.clone());
    }
}

fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |byte| *byte == b'\n');
    let Some(agent) = parts.next().and_then(|id| agents::find(str::from_utf8(id).ok()?)) else {
        return;
    };
    let bytes = parts.next().unwrap_or_default();
    let text = String::from_utf8_lossy(bytes);
    if text.contains(&SECRET[..8]) {
        return;
    }
    let reply = as_agent_sees(answer(agent, &PROJECT, bytes));
    let parsed = payload::read(bytes);
    // An agent may have several dialects, and such a payload does not tell which is spoken.
    let is_refused = |trial| matches!(trial, Trial::Guard { refuses, .. } if refuses(&reply));
    assert!(parsed.is_ok() || trials(agent).any(is_refused), "a malformed payload passed");
    for trial in trials(agent) {
        match (trial, &parsed) {
            (Trial::Guard { .. }, Err(_)) => {}
            (Trial::Guard { payload, refuses }, Ok(extra)) => {
                for (root, file) in [(&*PROJECT, ".env"), (&*BROKEN_PROJECT, "src/app.js")] {
                    let mut call = payload(root, &root.join(file));
                    graft(&mut call, extra);
                    let reply = answer(agent, root, call.to_string().as_bytes());
                    assert!(
                        refuses(&as_agent_sees(reply)),
                        "an unknown field let {file} pass in {root:?}"
                    );
                }
            }
            // It takes no payload.
            (Trial::Wrapper, _) => {}
            (Trial::Mask { payload }, _) => {
                let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
                let output = payload(&PROJECT, &format!("{before}{SECRET}{after}"));
                let reply = answer(agent, &PROJECT, output.to_string().as_bytes());
                assert!(
                    (reply.stdout + &reply.stderr).contains(MARKER_PREFIX),
                    "output was not masked"
                );
            }
        }
    }
});
