//! The secrets of variables.

use readignore::host::Places;
use readignore::policy::Policy;
use readignore::secrets::{Collector, Mask};

use crate::support::Scratch;
use crate::{TOKEN, assert_all, masked, pem};

fn with_variable(name: &str, value: &str, output: &str) -> String {
    let project = Scratch::new();
    let policy = Policy::open(&project.root, &Places::under_home(&project.home)).unwrap();
    let mut collector = Collector::new(&policy);
    collector.add_variable(name, value);
    masked(&Mask::from(collector), output)
}

#[test]
fn a_variable_is_judged_by_name_and_shape() {
    let variables = [
        ("TRACKER_API_TOKEN", TOKEN),
        ("CHAT_TOKEN", "0b9c4f1e-7d2a-4c58-9e36-f1a8b7c2d4e5"),
        ("PGPASSWORD", "Juniper4821"),
        ("TF_VAR_db_password", "/Xq7-Juniper4821"),
        ("WEATHER", TOKEN),
    ];
    assert_all(variables, |(name, value)| {
        with_variable(name, value, &format!("got {value}"))
            == format!("got [readignore:masked {name} in the environment]")
    });
    let nested =
        [("COMPOSER_AUTH", r#"{"github-oauth": {"github.com": "§"}}"#), ("COOKIE", "sid=§")];
    assert_all(nested, |(name, value)| {
        !with_variable(name, &value.replace('§', TOKEN), TOKEN).contains(TOKEN)
    });
    let output = with_variable("CACHE", "redis://:swordfish@cache", "AUTH swordfish to cache");
    assert_eq!(output, "AUTH [readignore:masked CACHE in the environment] to cache");
}

#[test]
fn each_line_of_a_value_is_masked() {
    let (key, lines) = pem("PRIVATE KEY", 15);
    for (name, value, line) in [
        ("DEPLOY", key.as_str(), lines[2].as_str()),
        ("RECOVERY_SECRET", "first-7x1-part\nsecond-7x2-part", "second-7x2-part"),
        ("ACCOUNT", "{\n  \"user\": \"ada\",\n  \"password\": \"Juniper4821\"\n}", "Juniper4821"),
    ] {
        assert_eq!(
            with_variable(name, value, line),
            format!("[readignore:masked {name} in the environment]")
        );
    }
}

#[test]
fn ordinary_variables_stay() {
    let variables = [
        ("AWS_REGION", "eu-north-1"),
        ("SSH_AUTH_SOCK", "/tmp/ssh-Xk29vLqPw8Zr/agent.4121"),
        ("BUILD_SHA", "1be0d54c28a6f1b7e93d02c4851d2e6f709f3c7a"),
        ("LAST_GOOD", "1be0d54c28a6f1b7e93d02c4851d2e6f709f3c7a"),
        ("TERM_SESSION_ID", "w0t0p0:0B9C4F1E-7D2A-4C58-9E36-F1A8B7C2D4E5"),
        ("AGENT_SESSION_ID", "0b9c4f1e-7d2a-4c58-9e36-f1a8b7c2d4e5"),
        ("PWD", "/Xk29vLqPw8Zr"),
        ("OLDPWD", "/work"),
        ("XAUTHORITY", "/run/user/1000/.mutter-Xwaylandauth.8QK2V2"),
        ("DBUS_SESSION_BUS_ADDRESS", "unix:path=/run/user/1000/bus"),
        ("XDG_SESSION_DESKTOP", "ubuntu-wayland"),
        ("MAX_OUTPUT_TOKENS", "64000"),
        ("GIT_CONFIG_KEY_0", "safe.directory"),
        ("HOSTNAME", "9f86d081884c"),
        ("RELEASE_NAME", "Summer24"),
    ];
    assert_all(variables, |(name, value)| {
        let line = format!("{name}={value}");
        with_variable(name, value, &line) == line
    });
}
