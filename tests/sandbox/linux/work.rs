//! Ordinary work behaves as it does outside.

use super::rig::each_user;

#[test]
fn files_move_and_link_between_any_folders() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        // Unlike `mv`, these do not fall back to copying.
        inside.ok("ln src/app.js config/a && ln config/dev.yml ~/tmp/b && ln ~/tmp/b api/c");
        inside.ok(
            r#"perl -e 'rename("config/a", "docs/a") && rename("src", "config/src") or die $!'"#,
        );
        inside.ok("sed -i s/plain/new/ config/dev.yml && echo x >notes/new && rm -r docs notes");
    });
}

#[test]
fn an_editor_can_save_a_file_that_an_exception_allows() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        inside.ok("echo new >.env.example.tmp.7.1 && cp .env.example .env.example~");
        rig.outside("put .env.example.local $SECRET");
        inside.soon_cannot_read(".env.example.local");
        inside.ok("mv .env.example.tmp.7.1 .env.example && rm .env.example~ && cat .env.example");
    });
}

#[test]
fn build_and_dependency_folders_can_be_removed() {
    each_user(|rig| {
        rig.outside("git init -q; put build/app/.env $SECRET; put node_modules/a/test/key.pem $SECRET
                     put node_modules/a/secrets/x $SECRET; put node_modules/a/.clineignore x
                     put build/migrations/1.js x; put node_modules/b/lock.json x; put node_modules/b/cacert.pem x");
        let mut inside = rig.enter("");
        for file in ["build/app/.env", "node_modules/a/test/key.pem", "node_modules/a/secrets/x"] {
            inside.cannot_read(file);
        }
        inside.ok(
            "cat node_modules/b/cacert.pem && put build/migrations/2.js x && put node_modules/b/lock.json y",
        );
        inside.ok("put node_modules/c/late.pem x");
        inside.soon_cannot_read("node_modules/c/late.pem");
        inside.ok("unlink $PWD/build/app/.env && rm -r build node_modules");
        inside.fails("rm .env");
        rig.outside("! test -e build && ! test -e node_modules && test -e .env");
    });
}

#[test]
fn packages_installed_inside_can_be_removed() {
    each_user(|rig| {
        rig.outside("put package.json {}");
        let mut inside = rig.enter("");
        inside.ok("put node_modules/a/key.pem x");
        inside.soon_cannot_read("node_modules/a/key.pem");
        inside.ok("rm -r node_modules");
    });
}

#[test]
fn a_source_folder_named_like_build_output_is_protected_in_full() {
    each_user(|rig| {
        rig.outside("git init -q; put src/out/lock.json x");
        rig.enter("").fails("echo y >src/out/lock.json");
    });
}

#[test]
fn a_branch_may_be_named_like_a_secret() {
    each_user(|rig| {
        rig.outside(
            "git init -q; git commit -q --allow-empty -m first; git branch secrets/rotate.pem",
        );
        rig.enter("")
            .ok("git checkout -q secrets/rotate.pem && git commit -q --allow-empty -m second");
    });
}

#[test]
fn hooks_answer_and_log() {
    each_user(|rig| {
        let hook = |event: &str, command: &str| {
            let call = format!(
                r#"{{"hook_event_name":"{event}","cwd":"%s","tool_name":"Bash","tool_input":{{"command":"{command}"}},"tool_response":{{"stdout":"some ordinary output of a program","stderr":""}}}}"#
            );
            format!("printf '{call}' \"$PWD\" | readignore hook claude-code")
        };
        let mut inside = rig.enter("");
        assert!(inside.run(&hook("PreToolUse", "cat .env")).1.contains(".readignore:1"));
        assert_eq!(inside.ok(&hook("PreToolUse", "cat src/app.js")), "");
        assert_eq!(inside.ok(&hook("PostToolUse", "cat src/app.js")), "");
        assert!(rig.outside("readignore log").contains(".env"));
    });
}

#[test]
fn sandboxes_nest() {
    each_user(|rig| {
        let mut inside = rig.enter("");
        let mut wrappers =
            vec!["readignore run --", "unshare --map-root-user --mount --pid --fork --mount-proc"];
        if inside.run("command -v bwrap").0 {
            wrappers
                .push("bwrap --unshare-all --ro-bind / / --bind $PWD $PWD --dev /dev --proc /proc");
        }
        for wrapper in wrappers {
            assert_eq!(inside.ok(&format!("{wrapper} cat src/app.js")), "plain\n");
            inside.run(&format!("{wrapper} cat .env secrets/db.txt"));
        }
    });
}

#[test]
fn the_network_is_the_same() {
    each_user(|rig| {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        rig.enter("")
            .ok(&format!("echo >/dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port()));
        server.accept().unwrap();
    });
}
