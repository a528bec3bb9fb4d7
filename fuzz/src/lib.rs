//! The project in which the targets judge their inputs.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use readignore::host::Places;
use readignore::policy::Policy;

/// Made up, and in no seed: it can reach a reply only from a protected file.
pub const SECRET: &str = "q8Zt3LmX0vRb7NcK2wYs9HdF4gJp";

const POLICY: &str =
    ".env\n*.pem\nsecrets/\n[edit]\nmigrations/\n[delete]\ndocs/\n[hide]\nbuild/\n";

/// A project with a sound policy.
pub static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| create("app", POLICY));
/// The same files under a policy that does not parse.
pub static BROKEN_PROJECT: LazyLock<PathBuf> = LazyLock::new(|| create("broken", "[raed]\n.env\n"));

fn create(name: &str, policy: &str) -> PathBuf {
    // Hooks write a log in the home folder, and payloads name paths at random.
    assert!(env::var_os("READIGNORE_FUZZ_SCRATCH").is_some(), "start the targets with fuzz/run.sh");
    let root = Places::from_environment().home.join(name);
    let variables = format!("API_KEY={SECRET}\nPORT=3000\n");
    let protected =
        [".env", "certs/server.pem", "secrets/db.txt"].map(|file| (file, variables.as_str()));
    let ordinary = ["src/app.js", "docs/guide.md", "migrations/1.sql", "build/out.js"]
        .map(|file| (file, "text\n"));
    for (file, text) in protected.into_iter().chain(ordinary).chain([(".readignore", policy)]) {
        let path = root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

pub fn policy_at(root: &Path) -> Policy {
    Policy::open(root, &Places::from_environment()).unwrap()
}
