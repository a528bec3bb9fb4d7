//! Uninstall gives back what install found, whatever that was.

use std::fs;

use serde_json::json;

use crate::support::Scratch;
use crate::{CLAUDE, assert_has, assert_lacks, project, project_agent_ids, snapshot};

const SETTINGS_FILES: [&str; 8] = [
    CLAUDE,
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".cursor/hooks.json",
    ".gemini/settings.json",
    ".windsurf/hooks.json",
    "kilo.json",
    "opencode.jsonc",
];

const LAYOUTS: [&str; 6] = [
    "",
    "{}",
    r#"{"model":"x","hooks":{},"permissions":{"deny":[]},"permission":"allow"}"#,
    "\u{feff}{\r\n\t// mine\r\n\t\"permissions\": { \"deny\": [\"Read(**/.env)\"] },\r\n}\r\n",
    "{\n    \"version\": 1,\
     \n    \"permission\": {\n        \"read\": { \".env\": \"deny\" },\
     \n        \"edit\": \"ask\"\n    }\n}\n",
    "{\"hooks\":{\"PreToolUse\":[{\"hooks\":\
     [{\"command\":\"readignore check && ./readignore-hook.sh\"}]}]}}\n",
];

fn with_settings(layout: &str) -> Scratch {
    project(&SETTINGS_FILES.map(|file| (file, layout)))
}

fn install_everything(scratch: &Scratch, flags: &str) {
    project_agent_ids().for_each(|id| drop(scratch.ok(&format!("install {id}{flags}"))));
}

#[test]
fn install_is_idempotent_and_uninstall_restores_every_byte() {
    for scratch in LAYOUTS.map(with_settings).into_iter().chain([project(&[])]) {
        let before = snapshot(&scratch.home);
        install_everything(&scratch, "");
        let installed = snapshot(&scratch.home);
        let report = scratch.ok("check");
        project_agent_ids()
            .for_each(|id| assert_lacks(&report, &format!("{id:<14} not installed")));
        install_everything(&scratch, " --force");
        scratch.ok("update");
        assert_eq!(snapshot(&scratch.home), installed);
        scratch.ok("uninstall --all");
        assert_eq!(snapshot(&scratch.home), before);
    }
}

#[test]
fn a_teammates_clone_is_restored_too_and_holds_no_path_of_ours() {
    for layout in LAYOUTS {
        let author = with_settings(layout);
        fs::remove_file(author.root.join(".claude/settings.local.json")).unwrap();
        author.prepare("git init -q && git add -A && git commit -qm before && git tag before");
        install_everything(&author, "");
        author.prepare("git add -A && git commit -qm after");
        assert_eq!(author.bash("git grep -l -F \"$HOME\"").stdout, "");

        let teammate = Scratch::new();
        teammate.clone_repository(&author);
        teammate.ok("update");
        assert_eq!(teammate.bash("git status --porcelain").stdout, "");
        teammate.ok("uninstall --all");
        assert_eq!(teammate.bash("git add -Af && git diff --cached before").stdout, "");
    }
}

#[test]
fn rules_that_the_user_wrote_outlast_updates_and_uninstall() {
    const LOCAL: &str = ".claude/settings.local.json";
    let scratch = project(&[(LOCAL, r#"{"claudeMdExcludes":["mine"]}"#), (".env", ""), ("b", "")]);
    scratch.ok("install claude-code");
    scratch.edit(LOCAL, |it| it["claudeMdExcludes"].as_array_mut().unwrap().push(json!("later")));
    scratch.write(".readignore", "b\n");
    scratch.ok("update");
    let listed = &scratch.settings(LOCAL)["claudeMdExcludes"];
    assert_eq!(listed.as_array().unwrap()[..2], ["mine", "later"]);
    assert!(listed[2].as_str().unwrap().ends_with("/b") && listed[3].is_null(), "{listed}");
    fs::remove_file(scratch.root.join(".readignore")).unwrap();
    scratch.ok("uninstall claude-code");
    assert_eq!(scratch.settings(LOCAL), json!({ "claudeMdExcludes": ["mine", "later"] }));
}

#[test]
fn without_a_record_the_hook_goes_and_the_rules_stay() {
    let scratch = project(&[(".env", "")]);
    install_everything(&scratch, "");
    scratch.prepare("rm .readignore.installed*");
    assert_has(&scratch.ok("uninstall --all"), "keeps its native rules");
    let local = scratch.settings(".claude/settings.local.json");
    assert_eq!(local.as_object().unwrap().keys().collect::<Vec<_>>(), ["claudeMdExcludes"]);
    assert!(!scratch.has(CLAUDE) && !scratch.has(".cursor") && !scratch.has(".github"));
}

#[test]
fn a_record_from_a_later_release_is_left_alone() {
    let scratch = project(&[(".readignore.installed", r#"{"version":2,"installs":[]}"#)]);
    assert_has(&scratch.expect(1, "install pi").stderr, "later readignore");
}

#[test]
fn a_version_1_record_opens() {
    let record = r#"{"version":1,"installs":{"claude-code":{".claude/settings.json":{
        "added":{"/permissions/deny":["Read(x)"]},"blanks":{"/permissions/deny":" "}}}}}"#;
    let scratch = project(&[
        (".readignore.installed", record),
        (CLAUDE, r#"{"permissions":{"deny":["Read(x)"]}}"#),
    ]);
    scratch.ok("uninstall claude-code");
    assert_eq!(scratch.read(CLAUDE), r#"{"permissions":{"deny":[ ]}}"#);
}

#[test]
fn a_checkouts_record_cannot_reach_outside_it() {
    let record = r#"{"version":1,"installs":{"pi":{"../mine.json":{"added":{"/deny":["x"]}}}}}"#;
    let scratch =
        project(&[(".readignore.installed", record), ("../mine.json", r#"{"deny":["x"]}"#)]);
    scratch.ok("uninstall pi");
    assert_eq!(scratch.read("../mine.json"), r#"{"deny":["x"]}"#);
}

#[test]
fn empty_folders_and_ignore_files_come_back_as_they_were() {
    for gitignore in ["", "dist", "dist\r\n"] {
        let scratch = project(&[(".gitignore", gitignore)]);
        fs::create_dir(scratch.root.join(".claude")).unwrap();
        let before = snapshot(&scratch.home);
        scratch.ok("install --all");
        assert_has(&scratch.read(".gitignore"), "\n/.claude/settings.local.json");
        scratch.ok("uninstall --all");
        assert_eq!(snapshot(&scratch.home), before);
    }
}

#[test]
fn a_moved_project_sheds_its_old_paths() {
    let mut scratch = project(&[(".env", "")]);
    scratch.ok("install claude-code");
    let moved = scratch.home.join("moved");
    fs::rename(&scratch.root, &moved).unwrap();
    scratch.root = moved;
    scratch.ok("update");
    assert_lacks(&scratch.read(".claude/settings.local.json"), "/home/app/");
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    let scratch = project(&[
        ("../dotfiles/claude.json", "{\"model\": 1}\n"),
        ("../dotfiles/gemini/keep", ""),
    ]);
    scratch.prepare("chmod 600 ../dotfiles/claude.json; mkdir .claude");
    scratch.prepare("ln -s ../../dotfiles/claude.json .claude/settings.json");
    scratch.prepare("ln -s ../dotfiles/gemini .gemini");
    let before = snapshot(&scratch.home);
    scratch.ok("install --all");
    assert_has(&scratch.read("../dotfiles/claude.json"), "readignore hook");
    assert_has(&scratch.read("../dotfiles/gemini/settings.json"), "readignore hook");
    assert_has(&scratch.bash("ls -l ../dotfiles/claude.json").stdout, "-rw-------");
    scratch.ok("uninstall --all");
    assert_eq!(snapshot(&scratch.home), before);
}

#[cfg(unix)]
#[test]
fn the_users_own_cline_hook_still_runs_and_comes_back() {
    let hook = ".clinerules/hooks/PreToolUse";
    for make in
        ["cp mine .clinerules/hooks/PreToolUse", "ln -s ../../mine .clinerules/hooks/PreToolUse"]
    {
        let scratch = project(&[("mine", "#!/bin/sh\ntouch ran; echo '{}'\n"), ("a.txt", "")]);
        scratch.prepare(&format!("chmod 750 mine; mkdir -p .clinerules/hooks; {make}"));
        let before = snapshot(&scratch.root);
        scratch.ok("install cline");
        scratch.ok("update");
        let payload = json!({ "hookName": "PreToolUse", "workspaceRoots": [scratch.root],
            "preToolUse": { "toolName": "read_file", "parameters": { "path": "a.txt" } } });
        scratch.prepare(&format!("echo '{payload}' | {hook} && rm ran"));
        scratch.ok("uninstall cline");
        assert_eq!(snapshot(&scratch.root), before);
    }
}
