//! The manual says what the product does: its examples run, and its links and layers hold.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};

use support::Scratch;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let top =
        ["README.md", "ARCHITECTURE.md", "CHANGELOG.md"].map(|name| Path::new(PROJECT).join(name));
    let paths = top.into_iter().chain(files_below(&Path::new(PROJECT).join("docs")));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap().replace('\r', ""))).collect()
}

/// The fenced blocks in one language. There is at least one.
fn blocks(language: &str) -> Vec<String> {
    let in_page = |(_, text): (_, String)| -> Vec<String> {
        text.split("```")
            .skip(1)
            .step_by(2)
            .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
            .map(str::to_owned)
            .collect()
    };
    let blocks: Vec<_> = pages().into_iter().flat_map(in_page).collect();
    assert!(!blocks.is_empty(), "no {language} block");
    blocks
}

/// The project that the transcripts are of.
fn example() -> Scratch {
    let scratch = Scratch::with(&[
        (
            ".env",
            "# Payments\nSTRIPE_KEY=made-up-7Hq2Lm9Rt4Xv\nDATABASE_URL=postgres://app:Zk3Wb8Nc5@localhost/app\nPORT=3000\nSENTRY_DSN=\n",
        ),
        (".env.example", "STRIPE_KEY=\n"),
        ("src/start.sh", "echo \"charging with $STRIPE_KEY on port $PORT\"\n"),
    ]);
    assert_eq!(scratch.readignore(&["init"]).status, 0);
    scratch
}

#[test]
#[cfg(target_os = "linux")]
fn transcripts_are_real() {
    for block in blocks("console") {
        let scratch = example();
        let commands = block.lines().filter_map(|line| line.strip_prefix("$ "));
        let transcript: String = commands
            .map(|command| {
                format!("$ {command}\n{}", scratch.bash(&format!("{command} 2>&1")).stdout)
            })
            .collect();
        assert_eq!(transcript, block);
    }
}

#[test]
fn policies_and_settings_load() {
    for (language, file) in
        [("gitignore", ".readignore"), ("toml", "../.config/readignore/config.toml")]
    {
        for block in blocks(language) {
            let scratch = example();
            scratch.write(file, &block);
            let ran = scratch.readignore(&["match", "README.md"]);
            assert_eq!(ran.status, 0, "{block}{}", ran.stderr);
        }
    }
}

#[test]
fn commands_and_their_options_exist() {
    let scratch = Scratch::new();
    for block in blocks("sh") {
        for line in block.lines().filter_map(|line| line.strip_prefix("readignore ")) {
            let words: Vec<_> = line
                .split_whitespace()
                .take_while(|word| !["--", "#", "&&"].contains(word))
                .collect();
            let help = scratch.readignore(&[words[0], "--help"]);
            assert!(
                help.status == 0
                    && words
                        .iter()
                        .all(|word| !word.starts_with("--") || help.stdout.contains(word)),
                "{line}"
            );
        }
    }
}

#[test]
fn links_lead_somewhere() {
    for (page, text) in pages() {
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let slug = |heading: &str| {
                heading
                    .trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
            };
            let has_anchor = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(
                target.exists() && (anchor.is_empty() || has_anchor()),
                "{}: {link}",
                page.display()
            );
        }
    }
}

#[test]
fn the_readme_names_each_agent_with_the_version_that_was_tested() {
    let readme = &pages()[0].1;
    let agents: Vec<serde_json::Value> =
        serde_json::from_str(&Scratch::new().readignore(&["adapters", "--json"]).stdout).unwrap();
    for agent in agents {
        let row = readme
            .lines()
            .find(|line| line.starts_with(&format!("| {} |", agent["name"].as_str().unwrap())))
            .unwrap();
        assert!(row.contains(agent["tested_with"].as_str().unwrap_or("untested")), "{row}");
    }
}
