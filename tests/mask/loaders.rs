//! The real loaders are the oracles for what a dotenv file means. `tests/mask/loaders/install.sh`
//! installs those that no system has.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::support::{Scratch, run};
use crate::{assert_all, mask_of, masked, protecting};

type Variables = BTreeMap<String, String>;

/// In each, `§` stands for a long password of its own and `¶` for a short piece.
const VALUES: [&str; 30] = [
    "§",
    " § ",
    "§#x",
    "§#¶",
    "§ # note",
    "¶#§",
    "§$¶",
    "¶$§",
    "§$$¶",
    "§$1¶",
    "§${NONE}¶",
    "§${NONE:-or}¶",
    "${BASE}§",
    "$BASE-§",
    r"§\$¶",
    r"§\n¶",
    r"§\\¶",
    "¶&§",
    "¶;§",
    "§ ¶",
    "'§#¶'",
    "'§$¶'",
    r"'§\\¶'",
    "'§${BASE}'",
    r#""§#¶" # note"#,
    r#""§$¶""#,
    r#""§\"¶""#,
    r#""§\t¶""#,
    r#""§\n¶""#,
    "\"§\n¶\"",
];

fn piece(index: usize) -> String {
    format!("Zr{index}Tn")
}

fn password(index: usize) -> String {
    format!("Juniper48{index:02}")
}

fn project() -> Scratch {
    let line = |(index, value): (usize, &&str)| {
        let value = value.replace('§', &password(index)).replace('¶', &piece(index));
        format!("PASSWORD_{index}={value}\n")
    };
    let lines: String = VALUES.iter().enumerate().map(line).collect();
    protecting(".env", format!("BASE=shop\n{lines}"))
}

fn installed() -> PathBuf {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mask/loaders/install.sh");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loaders");
    let ran = run(std::process::Command::new(script).arg(&folder), "");
    assert_eq!(ran.status, 0, "{ran:?}");
    folder
}

/// What each loader makes of the file, and what the shell complains of.
fn readings(project: &Scratch) -> (BTreeMap<&'static str, Variables>, String) {
    let print = "node -p 'JSON.stringify(process.env)'";
    let modules = installed();
    let expand = "require('dotenv-expand').expand({ parsed, processEnv: {} }).parsed";
    let npm = |result: &str| {
        format!(
            "NODE_PATH='{}/node_modules' node -p \"parsed = \
             require('dotenv').parse(fs.readFileSync('.env')); \
             JSON.stringify({result})\"",
            modules.display()
        )
    };
    let python = format!(
        "PYTHONPATH='{}/python' python3 -c 'import dotenv, json; \
         print(json.dumps(dotenv.dotenv_values(\".env\")))'",
        modules.display()
    );
    let mut scripts = vec![
        ("npm dotenv", npm("parsed")),
        ("dotenv-expand", npm(expand)),
        ("python-dotenv", python),
        ("bash", format!("set -a; . ./.env; wait; {print}")),
    ];
    if project.bash("node --env-file=/dev/null -e 0").status == 0 {
        scripts.push(("node", print.replace("node", "node --env-file=.env")));
    }
    if project.bash("docker-compose version --short | grep -qv '^1'").status == 0 {
        project.write("compose.yml", "services:\n  app:\n    image: none\n    env_file: .env\n");
        // `config` doubles each dollar sign, so that its output can be read again.
        let pick = "jq .services.app.environment | sed 's/[$][$]/$/g'";
        scripts.push(("Compose", format!("docker-compose config --format json | {pick}")));
    }
    let (mut readings, mut complaints) = (BTreeMap::new(), String::new());
    for (loader, script) in scripts {
        let ran = project.bash(&script);
        let variables =
            serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{loader}: {ran:?}"));
        readings.insert(loader, variables);
        complaints.push_str(&ran.stderr);
    }
    (readings, complaints)
}

#[test]
fn every_loaders_reading_is_masked_and_exec_gives_one_of_them() {
    let project = project();
    let (mask, (readings, complaints)) = (mask_of(&project), readings(&project));
    let values = readings.iter().flat_map(|(loader, variables)| {
        let value = move |index| {
            Some((loader, VALUES[index], variables.get(&format!("PASSWORD_{index}"))?))
        };
        (0..VALUES.len()).filter_map(value)
    });
    assert_all(values, |(loader, written, value)| {
        let output = masked(&mask, &format!("<{value}>"));
        let is_whole = output.starts_with("<[readignore:") && output.ends_with(".env]>");
        // The shell puts its process id in the place of `$$`.
        value.len() < 4
            || is_whole
            || **loader == "bash" && written.contains("$$") && !output.contains("Juniper")
    });
    assert!(complaints.contains("Juniper") && !masked(&mask, &complaints).contains("Juniper"));

    project
        .write("dump.js", "require('fs').writeFileSync('given.json', JSON.stringify(process.env))");
    assert_eq!(project.readignore(&["exec", "--", "node", "dump.js"]).status, 0);
    let given: Variables = serde_json::from_str(&project.read("given.json")).unwrap();
    assert_all(VALUES.iter().enumerate(), |(index, _)| {
        let name = format!("PASSWORD_{index}");
        readings.values().any(|variables| variables.get(&name) == given.get(&name))
    });
}
