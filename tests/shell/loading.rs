//! Loading a dotenv file into variables, appending to it, and where output ends up.

use readignore::programs::{Access, Effect};
use readignore::shell::Dialect;
use readignore::shell::marks::is_mark;

use crate::{assert_no_faults, project, try_analysis};

/// What happens to `.env`, in order.
fn effects(dialect: Dialect, command: &str) -> Vec<String> {
    let describe = |access: &Access| match access {
        Access::Path(path, _) if !path.ends_with(".env") => None,
        Access::Path(_, Effect::Source(_)) => Some("load".to_owned()),
        Access::Path(_, Effect::Append(text)) => Some(format!("+{}", text.replace(is_mark, "?"))),
        Access::Path(_, Effect::Write(_)) => Some("write".to_owned()),
        _ => Some("read".to_owned()),
    };
    try_analysis(&project(), dialect, command)
        .unwrap()
        .accesses
        .iter()
        .filter_map(describe)
        .collect()
}

#[track_caller]
fn assert_each(commands: &[&str], holds: impl Fn(&[String]) -> bool) {
    for dialect in [Dialect::Posix, Dialect::Zsh] {
        assert_no_faults(commands, |command| {
            let effects = effects(dialect, command);
            (!holds(&effects)).then(|| format!("{dialect:?}: {effects:?}"))
        });
    }
}

#[test]
fn the_usual_ways_of_loading_only_load() {
    let commands = [
        "source .env && npm test",
        "set -a; . ./.env; set +a; sh test.sh",
        "[ -f .env ] && . ./.env; curl -H \"Authorization: $KEY\" localhost",
        "source .env && echo \"on $PORT\"",
        "export $(cat .env) && npm test",
        "export $(grep -v '^#' .env | xargs) && npm test",
        "export $(cat .env | sed 's/#.*//g' | tr -d '\\r' | xargs -d '\\n'); npm test",
        "export `egrep -v '^#' .env 2>/dev/null | xargs -0`",
        "export $(xargs < .env)",
        "export $(<.env)",
        "source .env; export $(cut -d= -f1 .env); npm test",
        "env $(cat .env | xargs) npm test; env",
        "sudo env -i A=1 $(grep -v '^#' .env) node app.js",
        "eval \"$(cat .env)\"; npm test",
        "eval $(sed 's/^/export /' .env); npm test",
        "set -a; source <(grep -v '^#' .env); set +a; npm test",
        "(source .env; npm test); echo $KEY",
        "while IFS= read -r line; do export \"$line\"; done < .env; npm test",
        "while IFS='=' read -r k v; do [[ $k == \\#* ]] && continue; export \"$k=$v\"; done < .env",
    ];
    assert_each(&commands, |effects| {
        !effects.is_empty() && effects.iter().all(|effect| effect == "load")
    });
}

#[test]
fn printing_or_transforming_is_a_read() {
    let commands = [
        "source .env; echo $KEY",
        "source .env; echo ${KEY:0:4}",
        "source .env; env | grep KEY",
        "source .env; set",
        "source .env; declare -p KEY",
        "source .env; cat <<< $KEY",
        "source .env; v=$KEY; printf %s \"$v\" | rev",
        "source .env; sh -c 'echo $KEY'",
        "source .env; echo ${KEY:-none}",
        "export $(cat .env | xargs); printenv KEY",
        "env $(cat .env | xargs)",
        "env $(cat .env | xargs) printenv",
        "echo $(cat .env | xargs)",
        "echo export $(cat .env)",
        "env cat $(cat .env)",
        "export ALL=$(cat .env)",
        "export $(cat .env | rev)",
        "export $(cat .env | tee out)",
        "export $(cat .env > out)",
        "export $(cat .env | sort > out)",
        "export $(cat .env >&2)",
        "export $(cat .env | xargs some-tool)",
        "export $(cat .env | xargs >&2)",
        "while read -r line; do echo $line; done < .env",
        "while read -r line; do export $line; echo $line; done < .env",
        "while read -r line; do export $line; cat; done < .env",
        "while read -r line; do export $line; done < .env; echo $KEY",
    ];
    assert_each(&commands, |effects| effects.iter().any(|effect| effect == "read"));
}

#[test]
fn an_append_has_its_text() {
    for (command, effect) in [
        ("echo B=2 >> .env", "+B=2\n"),
        ("echo \"K=$(openssl rand -hex 32)\" >> .env", "+K=?\n"),
        ("printf '\\n%s=%s\\n' B 2 >> .env", "+\nB=2\n"),
        ("cat >> .env <<E\nB=2\nC=$(date)\nE", "+B=2\nC=?\n"),
        ("{ echo B=2; echo C=3; } >> .env", "+B=2\nC=3\n"),
        ("echo B=2 | tee -a .env > /dev/null", "+B=2\n"),
        ("grep README list >> .env", "+README.md\n"),
        ("some-tool >> .env", "+?\n"),
        ("some-tool 2>> .env", "+?\n"),
        ("echo B=2 > .env", "write"),
    ] {
        assert_each(&[command], |effects| effects.last().is_some_and(|last| last == effect));
    }
}
