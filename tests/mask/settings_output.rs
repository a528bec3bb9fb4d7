//! Output that is judged as a settings file.

use readignore::host::Places;
use readignore::policy::Policy;
use readignore::secrets::{Mask, OutputKind};

use crate::support::Scratch;
use crate::{assert_all, masked, shapes_only, streamed};

const PASSWORD: &str = "Juniper4821";
const MARKER: &str = "[readignore:masked a value in the output]";

#[test]
fn only_the_named_value_is_masked() {
    let (plain, mask) = (shapes_only(), shapes_only().for_output(OutputKind::Settings));
    let outputs = [
        "HOSTNAME=web-7d9f8b6c5-x2x4z\nDB_PASSWORD=§\nLOG_LEVEL=info\n",
        r#"[{"Id": "¶", "Image": "sha256:¶", "Config": {"Env": ["MODE=blue", "DB_PASSWORD=§"]}}]"#,
        "            \"Env\": [\n                \"ADMINPASS=§\",\n",
        "[PATH=/usr/bin DB_PASSWORD=§ MODE=blue]\n",
        concat!(
            r#"[{"name": "JWT_SECRET", "slotSetting": false, "value": "§"}, "#,
            r#"{"name": "MODE", "value": "blue2024"}]"#,
        ),
        "env:\n- name: MODE\n  value: blue2024\n- name: API_TOKEN\n  value: §\n",
        "apiVersion: v1\ndata:\n  db: §\nkind: Secret\nmetadata:\n  name: shop2024\n",
        "apiVersion: v1\ndata:\n  db: §\n",
        concat!(
            r#"{"items": [{"data": {"db": "§"}, "kind": "Secret"}, "#,
            r#"{"data": {"db": "blue2024"}, "kind": "ConfigMap"}]}"#,
        ),
        "=== shop Config Vars\nMODE:       blue\nJWT_SECRET: §\n",
        "│ NAME        │ VALUE │\n│ DB_PASSWORD │ § │\n│ LOG_LEVEL   │ debug │\n",
        "\x1b[34m\"password\"\x1b[0m: \x1b[32m\"§\"\x1b[0m\n",
        ": 1700000000:0;export STORE_PASSPHRASE=§\ngit checkout ¶\n",
        "mysql -u root -p§ shop\nmkdir -p build2024\n",
        "curl -u ada:§ https://shop.test\n",
        "║ SMTP_PASSWORD │ § ║\n║ LOG_LEVEL     │ debug ║\n",
        "VARIABLES\tDB_PASSWORD\t§\n",
        "Db:Password = §\nDb:Name = blue2024\n",
        "  password ........ §\n  token expired\n",
        "alter user ada password '§';\n",
        "deploy --token § --region north1\n",
    ];
    let hash = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08";
    assert_all(outputs.map(|output| output.replace('¶', hash)), |output| {
        let (text, expected) = (output.replace('§', PASSWORD), output.replace('§', MARKER));
        masked(&mask, &text) == expected
            && streamed(&mask, OutputKind::Settings, &text, 7) == expected
            && plain.apply(&text).is_none()
    });
}

#[test]
fn a_history_is_judged_when_it_is_printed_and_not_read_otherwise() {
    let history = format!("export DB_PASSWORD={PASSWORD}\n");
    let project = Scratch::with(&[
        (".readignore", "[mask]\n~/.zsh_history\n"),
        ("../.zsh_history", &history),
    ]);
    let policy = Policy::open(&project.root, &Places::under_home(&project.home)).unwrap();
    assert_eq!(Mask::for_call(&policy, &[]).unwrap().apply(&history), None);
    let mask = Mask::for_call(&policy, &[project.home.join(".zsh_history")]).unwrap();
    assert_eq!(masked(&mask, &history), history.replace(PASSWORD, MARKER));
}
