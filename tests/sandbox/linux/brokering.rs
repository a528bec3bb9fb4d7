//! The way from a program to the broker, against servers in a private network namespace.

use super::memory;
use super::rig::{Inside, Rig, User, each_user};

const MACHINE: &str = r#"
mkdir -p ~/tls ~/etc/ssl/certs; cd ~/tls
new="openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
$new -subj /CN=root -keyout root -out ~/etc/ssl/certs/ca-certificates.crt 2>/dev/null
$new -subj /CN=api -CA ~/etc/ssl/certs/ca-certificates.crt -CAkey root -keyout api -out api.crt \
    -addext basicConstraints=CA:FALSE \
    -addext subjectAltName=DNS:api.stripe.com,DNS:api.github.com,DNS:elsewhere.test 2>/dev/null
cp -a --no-preserve=ownership /etc/{alternatives,ld.so.cache,passwd} ~/etc
put ~/etc/hosts '127.0.0.1 localhost api.stripe.com elsewhere.test'
put ~/etc/resolv.conf 'nameserver 127.0.0.1'
put ~/app/.env "STRIPE_KEY=sk_"live_"${SECRET}a1B2c3D4e5F6g7H8i9J0"
"#;
const AWS_KEYS: &str = r#"printf '%s\n' "AWS_ACCESS_KEY_ID=AK"IAQ3ZV7TLM2XW5RB4N \
    "AWS_SECRET_ACCESS_KEY=${SECRET}a1B2c3D4e5F6g7H8i9J0k1L2m3N4""#;
const CURL: &str = r#"curl -sS -H "Authorization: Bearer $STRIPE_KEY""#;

/// Runs a test for the users who can have a network of their own.
fn with_servers(test: impl Fn(&Rig)) {
    each_user(|rig| {
        if rig.user != User::Ordinary {
            rig.use_dotenv();
            rig.outside(MACHINE);
            std::fs::write(rig.scratch.home.join("server.py"), include_str!("server.py")).unwrap();
            test(rig);
        }
    });
}

fn start(rig: &Rig, options: &str) -> Inside {
    rig.enter_by(&format!(
        "SECRET=$SECRET exec unshare --net --mount sh -c 'PATH=$PATH:/usr/sbin; ip link set lo up
        mount --bind ~/etc /etc; exec python3 ~/server.py readignore run {options} -- bash'"
    ))
}

fn enter(rig: &Rig, options: &str) -> Inside {
    let mut inside = start(rig, options);
    inside.ok("set -a; . ./.env");
    inside
}

#[test]
fn clients_reach_the_broker_with_no_setting() {
    with_servers(|rig| {
        let mut inside = enter(rig, "");
        let python = r#"python3 -c 'import os, urllib.request as u
print(u.urlopen(u.Request("https://api.stripe.com",
    headers={"Authorization": "Bearer " + os.environ["STRIPE_KEY"]})).read().decode(), end="")'"#;
        let curl = format!("{CURL} https://api.stripe.com");
        for client in
            [python, &curl, &format!("env -i {curl}"), &format!("readignore run -- {curl}")]
        {
            assert!(inside.ok(client).ends_with("accepted\n"), "{client}");
        }
        for elsewhere in ["https://elsewhere.test", "http://api.stripe.com:8080"] {
            assert_eq!(inside.ok(&format!("{CURL} {elsewhere}")), "rejected\n");
        }
        inside.leave();
    });
}

#[test]
fn no_process_inside_holds_a_value_that_was_used_and_quoted_back() {
    with_servers(|rig| {
        let mut inside = enter(rig, "");
        let client = r#"import os, time, urllib.request as u
fields = {"Authorization": "Bearer " + os.environ["STRIPE_KEY"]}
replies = [u.urlopen(u.Request("https://api.stripe.com" + p, headers=fields)).read() for p in ("", "/echo")]
print(replies, flush=True); time.sleep(1000)"#;
        inside.ok(&format!("python3 -c '{client}' >~/replies 2>&1 &"));
        inside.until("grep -q 'accepted.*Bearer sk_' ~/replies");
        assert!(memory::search(&mut inside) >= 3);
        inside.run("kill %1; wait");
        inside.leave();
    });
}

#[test]
fn a_key_that_is_added_during_the_run_is_brokered() {
    with_servers(|rig| {
        let mut inside = enter(rig, "");
        rig.outside(r#"echo "GITHUB_TOKEN=gh"p_"${SECRET}a1B2c3D4e5F6g7H8i9J0k1L2" >>.env"#);
        inside.until("grep -q api.github.com /etc/hosts");
        let request = ". ./.env; curl -sS -u dev:$GITHUB_TOKEN https://api.github.com";
        assert_eq!(inside.ok(request), "accepted\n");
        inside.leave();
    });
}

#[test]
fn so_is_the_first_file_of_secrets() {
    with_servers(|rig| {
        rig.outside("mv .env ~/later");
        let mut inside = start(rig, "");
        rig.outside(&format!("{AWS_KEYS} >>~/later; mv ~/later .env"));
        inside.until("grep -q 127.173 /etc/hosts && grep -q 127.173 /etc/resolv.conf");
        assert_eq!(inside.ok(&format!(". ./.env; {CURL} https://api.stripe.com")), "accepted\n");
        assert!(inside.ok("getent ahosts shop.s3.amazonaws.com").starts_with("127.173."));
        inside.leave();
    });
}

#[test]
fn every_name_in_a_brokered_domain_gets_an_alias() {
    with_servers(|rig| {
        rig.outside(&format!("{AWS_KEYS} >>.env"));
        let mut inside = enter(rig, "");
        assert!(inside.ok("getent ahosts shop.s3.amazonaws.com").starts_with("127.173."));
        assert!(inside.ok("getent ahosts other.test").starts_with("127.0.0.1 "));
        assert_eq!(inside.ok("curl -sS http://shop.s3.amazonaws.com:8080"), "rejected\n");
        inside.leave();
    });
}

#[test]
fn nothing_is_brokered_for_an_untrusted_checkout() {
    with_servers(|rig| {
        let mut inside = enter(rig, "--untrusted");
        assert_eq!(inside.ok(&format!("{CURL} https://api.stripe.com")), "rejected\n");
        inside.leave();
    });
}

#[test]
fn only_stand_ins_go_out_once_the_broker_has_died() {
    with_servers(|rig| {
        let mut inside = enter(rig, "");
        // The command has the launcher's id, whose first child holds the broker.
        let launcher = inside.ok("echo $$").trim().to_owned();
        rig.scratch
            .prepare(&format!("kill -KILL $(cut -d' ' -f1 /proc/{launcher}/task/*/children)"));
        inside.until("! grep -q 127.173 /etc/hosts");
        assert_eq!(inside.ok(&format!("{CURL} https://api.stripe.com")), "rejected\n");
        inside.leave();
    });
}
