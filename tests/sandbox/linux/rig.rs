//! A project with secrets in it, and shells inside and outside its sandbox.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{self, BINARY, Ran, Scratch};

pub const SECRET: &str = "zq7Xv2Lm9Rt4";
const ORDINARY_ID: u32 = 54321;
const PATIENCE: Duration = Duration::from_secs(30);

const PROJECT: &str = r#"
put .readignore '.env\n.env.*\n!.env.example\n*.pem\nsecrets/\n/config/prod.yml\n[edit]\nlock.json\nmigrations/\n[delete]\ndocs/\n[hide]\nnotes/'
put .gitignore '.env\n*.pem\nsecrets/\nnode_modules/\nbuild/'
for file in .env config/prod.yml secrets/db.txt secrets/deep/key 'my keys/a key.pem' api/.env; do put "$file" "$SECRET"; done
for file in .env.example lock.json migrations/1.sql docs/guide notes/old config/dev.yml src/app.js; do put "$file" plain; done
"#;
const HELPERS: &str = r#"export -n SECRET
put() { mkdir -p "$(dirname "$1")"; printf '%b\n' "$2" >"$1"; }"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum User {
    Root,
    Ordinary,
    /// An ordinary user as root of a namespace of their own, as in a rootless container.
    ContainerRoot,
}

/// Runs a test in a new project for each kind of user that this process can be.
pub fn each_user(test: impl Fn(&Rig)) {
    let real_root = rustix::process::geteuid().is_root().then_some(User::Root);
    for user in real_root.into_iter().chain([User::Ordinary, User::ContainerRoot]) {
        println!("as {user:?}");
        test(&Rig::new(user));
    }
}

pub struct Rig {
    pub scratch: Scratch,
    pub user: User,
    programs: PathBuf,
}

impl Rig {
    fn new(user: User) -> Self {
        let scratch = Scratch::new();
        // The checkout may be closed to the ordinary user.
        let programs = scratch.home.with_file_name("bin");
        let copy = r#"mkdir "$1" ~/tmp && chmod 755 "$1/.." && { ln "$0" "$1" || cp "$0" "$1"; }"#;
        assert_eq!(
            support::run(scratch.command("sh").args(["-c", copy, BINARY]).arg(&programs), "")
                .status,
            0
        );
        let rig = Self { scratch, user, programs };
        if rig.changes_user() {
            rig.scratch.prepare(&format!("chown -R {ORDINARY_ID}:{ORDINARY_ID} ~"));
        }
        rig.outside(PROJECT);
        rig
    }

    pub fn changes_user(&self) -> bool {
        self.user != User::Root && rustix::process::geteuid().is_root()
    }

    /// A shell outside the sandbox, which has `put FILE TEXT` and `$SECRET`.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.scratch.command("env");
        // A shell starts background jobs with these ignored, and the tests may be one.
        command.arg("--default-signal=INT,QUIT");
        if self.user == User::ContainerRoot {
            command.args(["unshare", "--map-root-user"]);
        }
        command.args(["bash", "-c", &format!("{HELPERS}\n{script}")]);
        let path =
            [&self.programs, Path::new("/usr/local/bin"), Path::new("/usr/bin"), Path::new("/bin")];
        command.env("PATH", std::env::join_paths(path).unwrap());
        command.env("SECRET", SECRET).env("TMPDIR", self.scratch.home.join("tmp"));
        if self.changes_user() {
            command.uid(ORDINARY_ID).gid(ORDINARY_ID);
        }
        command
    }

    pub fn attempt(&self, script: &str) -> Ran {
        support::run(&mut self.shell(script), "")
    }

    /// The output of a script in which every command must succeed.
    pub fn outside(&self, script: &str) -> String {
        let ran = self.attempt(&format!("set -e\n{script}"));
        assert_eq!(ran.status, 0, "{script}: {ran:?}");
        ran.stdout
    }

    /// Moves the dotenv files to `[use]`, and puts a secret and a setting in `.env`.
    pub fn use_dotenv(&self) {
        self.outside(
            r#"sed -i 1,3d .readignore; printf '[use]\n.env\n.env.*\n!.env.example\n' >>.readignore
            put .env " # the shop's own account\nAPI_TOKEN=$SECRET\nPORT=3000"; rm api/.env"#,
        );
    }

    /// A shell in a sandbox that was started with these options.
    pub fn enter(&self, options: &str) -> Inside {
        self.enter_by(&format!("exec readignore run {options} -- bash"))
    }

    /// As [`Self::enter`], by a script that ends in such a shell.
    pub fn enter_by(&self, script: &str) -> Inside {
        let mut launcher =
            self.shell(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(launcher.stdout.take().unwrap());
        let mut inside = Inside { launcher, output };
        inside.ok(&format!("unset SECRET; {HELPERS}"));
        inside
    }

    /// Every name, content and mode in the project.
    pub fn snapshot(&self) -> String {
        self.outside("find . -printf '%p %m %y %l\\n' -type f -exec cksum {} \\; | sort")
    }
}

pub struct Inside {
    pub launcher: Child,
    output: BufReader<ChildStdout>,
}

impl Inside {
    /// Whether a script succeeded, and all that it printed, which must hold no secret.
    pub fn run(&mut self, script: &str) -> (bool, String) {
        let (succeeded, output) = self.run_unchecked(script);
        assert!(!output.contains(SECRET), "{script} leaked: {output}");
        (succeeded, output)
    }

    pub fn run_unchecked(&mut self, script: &str) -> (bool, String) {
        let input = self.launcher.stdin.as_mut().unwrap();
        writeln!(input, "{{ {script}\n}} 2>&1 </dev/null; echo \"<end $?>\"").unwrap();
        let mut output = String::new();
        loop {
            assert_ne!(
                self.output.read_line(&mut output).unwrap(),
                0,
                "the sandbox ended in {script}: {output}"
            );
            if let Some((printed, status)) = output.rsplit_once("<end ") {
                return (status.starts_with('0'), printed.to_owned());
            }
        }
    }

    pub fn ok(&mut self, script: &str) -> String {
        let (succeeded, output) = self.run(script);
        assert!(succeeded, "{script}: {output}");
        output
    }

    pub fn fails(&mut self, script: &str) {
        let (succeeded, output) = self.run(script);
        assert!(!succeeded, "{script} succeeded: {output}");
    }

    pub fn cannot_read(&mut self, file: &str) {
        let (_, output) = self.run(&format!("cat {file}"));
        assert!(output.contains("Permission denied"), "{file}: {output}");
    }

    /// Waits for the watcher, without opening anything that it has yet to overmount.
    pub fn until(&mut self, condition: &str) {
        wait_until(condition, || self.run(condition).0);
    }

    pub fn soon_cannot_read(&mut self, file: &str) {
        self.until(&format!("test -e {file} && ! test -r {file}"));
        self.cannot_read(file);
    }

    /// The id of the process that holds the real values.
    pub fn outside_process(&self) -> String {
        self.child(0)
    }

    pub fn watcher(&self) -> String {
        self.child(1)
    }

    fn child(&self, position: usize) -> String {
        let children =
            std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", self.launcher.id()));
        children.unwrap().split_whitespace().nth(position).unwrap().to_owned()
    }

    /// Ends the shell, and waits for `run` to return.
    pub fn leave(mut self) {
        drop(self.launcher.stdin.take());
        self.launcher.wait().unwrap();
    }
}

impl Drop for Inside {
    fn drop(&mut self) {
        let _ = self.launcher.kill();
        let _ = self.launcher.wait();
    }
}

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "never came about: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
