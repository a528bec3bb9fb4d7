//! What the trusted configuration lets through the sandbox.

use std::path::Path;

use super::finding::Finding;
use crate::policy::Policy;

pub fn sandbox_openings(policy: &Policy) -> Vec<Finding> {
    let settings = policy.settings();
    let openings = [
        (
            "run_outside",
            &settings.run_outside,
            "these commands run outside it, on the real files and with whatever the agent wrote \
             into their inputs",
        ),
        ("allow_read", &settings.allow_read, "any program inside may read these files"),
        ("allow_env", &settings.allow_env, "these variables keep their real values inside"),
    ];
    let open = openings.into_iter().filter(|(_, items, _)| !items.is_empty());
    open.map(|(key, items, effect)| {
        let cause = format!("`{key}` is an opening in the sandbox: {effect}: {}", items.join(", "));
        Finding::warning(Path::new("config.toml"), cause, "keep only what your work needs")
    })
    .collect()
}
