//! Cline's extension, which can only cancel a search.

use serde_json::json;

use crate::{hook, project, reply};

#[test]
fn a_search_is_cancelled_if_it_would_match_even_a_file_that_git_ignores() {
    let project = project();
    for (query, shows) in
        [("handleLogin", false), ("API_KEY", false), ("password", true), ("signing", true)]
    {
        let parameters = json!({ "queries": json!([query]).to_string() });
        let call = json!({ "toolName": "search_codebase", "parameters": parameters });
        let payload =
            json!({ "hookName": "PreToolUse", "workspaceRoots": ["ROOT"], "preToolUse": call });
        assert_eq!(reply(&hook(&project, "cline", &payload))["cancel"] == true, shows, "{query}");
    }
}
