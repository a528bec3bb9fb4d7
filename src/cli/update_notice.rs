//! Tells the user of a newer release.
//!
//! No command waits for the network: one starts `git ls-remote` in the background, and a later one
//! reads the answer.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use semver::Version;

use crate::host::{Git, Places, background};

/// Empty unless the package names one.
const REPOSITORY: &str = env!("CARGO_PKG_REPOSITORY");
const OFF_SWITCH: &str = "READIGNORE_NO_UPDATE_CHECK";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Holds git's answer until it has been shown. Its age is that of the last question or notice.
const ANSWER_FILE: &str = "release-tags";

/// Git may use the network for this, but must neither ask for a password nor linger on a stall.
const NETWORK_SETTINGS: [&str; 6] = [
    "protocol.https.allow=always",
    "protocol.file.allow=always",
    "credential.helper=",
    "core.askPass=",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=30",
];

/// Called after every command that may show the notice.
pub fn show() {
    let switched_off = std::env::var_os(OFF_SWITCH).is_some_and(|value| !value.is_empty());
    if REPOSITORY.is_empty() || switched_off || !io::stderr().is_terminal() {
        return;
    }
    let Ok(current) = Version::parse(env!("CARGO_PKG_VERSION")) else { return };
    let cache = Places::from_environment().cache;
    if let Some(newer) = take_newer_release(&cache, &current) {
        let notice = format!("readignore {newer} is out (this is {current}): {REPOSITORY}");
        let _ = writeln!(io::stderr(), "\n{notice}\nSet {OFF_SWITCH}=1 to turn this notice off.");
    } else if is_due(&cache) {
        let _ = ask_for_tags(REPOSITORY, &cache);
    }
}

/// The newest release in the last answer, if it is newer than `current`. Gives it only once.
fn take_newer_release(cache: &Path, current: &Version) -> Option<Version> {
    let path = cache.join(ANSWER_FILE);
    let newest = fs::read_to_string(&path)
        .ok()?
        .split_inclusive('\n')
        // Git may still be writing, and a line cut short could read as another version.
        .filter_map(|line| line.strip_suffix('\n')?.split_once("\trefs/tags/"))
        .filter_map(|(_, tag)| Version::parse(tag.strip_prefix('v').unwrap_or(tag)).ok())
        .filter(|version| version.pre.is_empty() && version.cmp_precedence(current).is_gt())
        .max()?;
    File::create(&path).ok()?;
    Some(newest)
}

fn is_due(cache: &Path) -> bool {
    let modified = fs::metadata(cache.join(ANSWER_FILE)).and_then(|file| file.modified());
    // A time ahead of the clock counts by its distance, so that it cannot silence us for good.
    modified.map_or(true, |time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()) >= DAY)
}

fn ask_for_tags(repository: &str, cache: &Path) -> io::Result<Child> {
    fs::create_dir_all(cache)?;
    // Started outside the project, whose git settings could redirect the question.
    let git = Git::new(cache, "ls-remote")
        .options(NETWORK_SETTINGS.into_iter().flat_map(|setting| ["-c", setting]))
        .args(["--tags", "--refs", "--", repository]);
    let mut command = git.command().map_err(io::Error::other)?;
    command.env_remove("SSH_ASKPASS");
    background::detach(&mut command);
    command.stdout(File::create(cache.join(ANSWER_FILE))?).stderr(Stdio::null()).spawn()
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use tempfile::{TempDir, tempdir};

    use super::*;

    const CURRENT: Version = Version::new(1, 2, 0);

    /// A cache that holds the answer of a local repository with these tags.
    fn cache_after_asking(tags: &[&str]) -> TempDir {
        let (repository, cache) = (tempdir().unwrap(), tempdir().unwrap());
        let run = |arguments: &[&str]| {
            let mut command = std::process::Command::new("git");
            command.current_dir(repository.path()).env_remove("GIT_DIR");
            command.env("HOME", cache.path()).args([
                "-c",
                "user.name=dev",
                "-c",
                "user.email=dev@example.com",
            ]);
            assert!(command.args(arguments).output().unwrap().status.success(), "{arguments:?}");
        };
        run(&["init"]);
        run(&["commit", "--allow-empty", "--message", "Start"]);
        for tag in tags {
            run(&["tag", "--message", "Release", tag]);
        }
        let mut question = ask_for_tags(repository.path().to_str().unwrap(), cache.path()).unwrap();
        assert!(question.wait().unwrap().success());
        cache
    }

    fn set_answer_time(cache: &Path, time: SystemTime) {
        File::options()
            .write(true)
            .open(cache.join(ANSWER_FILE))
            .unwrap()
            .set_modified(time)
            .unwrap();
    }

    #[test]
    fn names_the_newest_release() {
        let cache = cache_after_asking(&["v1.2.0", "v1.9.0", "1.10.0", "v2.0.0-rc.1", "nightly"]);
        assert_eq!(take_newer_release(cache.path(), &CURRENT), Some(Version::new(1, 10, 0)));
    }

    #[test]
    fn is_silent_when_up_to_date() {
        let cache = cache_after_asking(&["v1.1.0", "v1.2.0", "v1.2.0+rebuilt"]);
        assert_eq!(take_newer_release(cache.path(), &CURRENT), None);
    }

    #[test]
    fn a_notice_starts_a_quiet_day() {
        let cache = cache_after_asking(&["v2.0.0"]);
        set_answer_time(cache.path(), SystemTime::now() - 3 * DAY);
        assert!(take_newer_release(cache.path(), &CURRENT).is_some());
        assert_eq!(take_newer_release(cache.path(), &CURRENT), None);
        assert!(!is_due(cache.path()));
    }

    #[test]
    fn asks_once_a_day_even_without_an_answer() {
        let cache = tempdir().unwrap();
        assert!(is_due(cache.path()));
        assert!(
            !ask_for_tags("no-such-repository", cache.path()).unwrap().wait().unwrap().success()
        );
        assert!(!is_due(cache.path()));
        for time in [SystemTime::now() - DAY, SystemTime::now() + 2 * DAY] {
            set_answer_time(cache.path(), time);
            assert!(is_due(cache.path()));
        }
    }

    #[test]
    fn ignores_a_line_that_is_still_being_written() {
        let cache = tempdir().unwrap();
        fs::write(cache.path().join(ANSWER_FILE), "0000\trefs/tags/v2.0.0").unwrap();
        assert_eq!(take_newer_release(cache.path(), &CURRENT), None);
    }
}
