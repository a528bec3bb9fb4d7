//! Finds out why the kernel refused a namespace or a mount.

use std::path::Path;
use std::{fs, io};

use rustix::fs::{StatVfs, StatVfsMountFlags};

use crate::sandbox::error::Error;

/// A kernel setting, the value at which it forbids user namespaces, and the cure.
const SETTINGS: [(&str, &str, &str); 3] = [
    (
        "kernel.apparmor_restrict_unprivileged_userns",
        "1",
        "Give readignore an AppArmor profile that allows `userns` (see docs/sandbox.md), or run \
         `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.",
    ),
    (
        "kernel.unprivileged_userns_clone",
        "0",
        "Run `sudo sysctl kernel.unprivileged_userns_clone=1`.",
    ),
    ("user.max_user_namespaces", "0", "Run `sudo sysctl user.max_user_namespaces=15000`."),
];

const CONTAINER_CURE: &str = "Start the container with `--security-opt seccomp=unconfined \
    --security-opt apparmor=unconfined --security-opt systempaths=unconfined`, or keep the secrets \
    out of it.";
const NESTING_CURE: &str = "Start the agent itself with `readignore run`, from a terminal of your \
    own. The agent's sandbox then nests inside readignore's.";
const GENERAL_CURE: &str = "It needs unprivileged user namespaces: run it outside any chroot, \
    container or other sandbox that forbids them.";

/// Words a refusal to create `what` as a cause and a cure.
pub fn refused(what: &'static str) -> impl Fn(io::Error) -> Error {
    move |error| {
        let (reason, cure) = explain(Path::new("/"), &error);
        Error::Unavailable { cause: format!("the kernel refused {what}: {reason}"), cure }
    }
}

fn explain(root: &Path, error: &io::Error) -> (String, &'static str) {
    if error.raw_os_error() == Some(libc::ENOSYS) {
        return (
            error.to_string(),
            "It needs Linux 5.12 or later, with no filter on the mount calls.",
        );
    }
    if is_in_other_sandbox(root) {
        return (format!("{error}, inside another sandbox"), NESTING_CURE);
    }
    for (name, forbidding, cure) in SETTINGS {
        let value = fs::read_to_string(root.join("proc/sys").join(name.replace('.', "/")));
        if value.is_ok_and(|value| value.trim() == forbidding) {
            return (format!("{name} is {forbidding}"), cure);
        }
    }
    if [".dockerenv", "run/.containerenv"].iter().any(|marker| root.join(marker).exists()) {
        return (format!("{error}, in a container"), CONTAINER_CURE);
    }
    (error.to_string(), GENERAL_CURE)
}

/// Agents' sandboxes are built on bubblewrap, with a read-only root and no new privileges.
fn is_in_other_sandbox(root: &Path) -> bool {
    let read = |file| fs::read_to_string(root.join(file));
    let is_read_only = |mount: StatVfs| mount.f_flag.contains(StatVfsMountFlags::RDONLY);
    read("proc/1/comm").is_ok_and(|name| name.trim() == "bwrap")
        || rustix::fs::statvfs(root).is_ok_and(is_read_only)
            && read("proc/self/status").is_ok_and(|status| status.contains("NoNewPrivs:\t1"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explained_with(file: &str, value: &str) -> (String, &'static str) {
        let root = tempfile::tempdir().unwrap();
        let file = root.path().join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, value).unwrap();
        explain(root.path(), &io::Error::from_raw_os_error(libc::EPERM))
    }

    #[test]
    fn names_the_setting_or_container_at_fault() {
        let apparmor = "proc/sys/kernel/apparmor_restrict_unprivileged_userns";
        assert!(explained_with(apparmor, "1\n").1.contains("AppArmor profile"));
        assert_eq!(explained_with(apparmor, "0\n").1, GENERAL_CURE);
        assert_eq!(explained_with("proc/1/comm", "bwrap\n").1, NESTING_CURE);
        assert_eq!(explained_with(".dockerenv", "").1, CONTAINER_CURE);
    }
}
