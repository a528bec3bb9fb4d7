//! The names that policy files go by.

/// Read in every folder above a path.
pub const POLICY_FILE_NAMES: [&str; 2] = [".readignore", ".clineignore"];

/// Other tools' ignore files, which count only when a policy includes them.
pub const FOREIGN_IGNORE_FILES: &[&str] = &[
    ".agentignore",
    ".agentsignore",
    ".aiderignore",
    ".aiexclude",
    ".aiignore",
    ".augmentignore",
    ".claudeignore",
    ".codeiumignore",
    ".codexignore",
    ".continueignore",
    ".copilotignore",
    ".cursorignore",
    ".geminiignore",
    ".kilocodeignore",
    ".llmignore",
    ".rooignore",
    ".windsurfignore",
];
