//! The seccomp filter. Having one slows every system call a little, so most runs have none.

use std::io;

use libc::{c_long, sock_filter};
use rustix::fs::CWD;
use rustix::io::Errno;
use rustix::mount::{FsMountFlags, OpenTreeFlags};

use super::sys::checked;

/// The same number on every architecture, from Linux 6.15.
const OPEN_TREE_ATTR: c_long = libc::SYS_open_tree + 39;
/// In a 32-bit program. The other calls that are withheld have the same number there.
const NARROW_UNSHARE: c_long = if cfg!(target_arch = "x86_64") {
    310
} else if cfg!(target_arch = "aarch64") {
    337
} else {
    libc::SYS_unshare
};

// The flags that are known to be harmless.
const UNSHARE_FLAGS: i32 = libc::CLONE_NEWNS
    | libc::CLONE_NEWUSER
    | libc::CLONE_NEWPID
    | libc::CLONE_NEWNET
    | libc::CLONE_NEWIPC
    | libc::CLONE_NEWUTS
    | libc::CLONE_NEWCGROUP
    | libc::CLONE_NEWTIME
    | libc::CLONE_FS
    | libc::CLONE_FILES
    | libc::CLONE_SYSVSEM
    | libc::CLONE_THREAD
    | libc::CLONE_SIGHAND
    | libc::CLONE_VM;
const OPEN_TREE_FLAGS: i32 = (libc::OPEN_TREE_CLONE | libc::OPEN_TREE_CLOEXEC) as i32
    | libc::AT_EMPTY_PATH
    | libc::AT_RECURSIVE
    | libc::AT_NO_AUTOMOUNT
    | libc::AT_SYMLINK_NOFOLLOW;
const FSMOUNT_FLAGS: i32 = FsMountFlags::FSMOUNT_CLOEXEC.bits() as i32;

const ARCHITECTURE: u32 = 4;
const IS_64_BIT: u32 = 1 << 31;
const PASS: u32 = libc::SECCOMP_RET_ALLOW;
/// As on an older kernel, so that programs fall back.
const WITHHOLD: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;

/// Some kernels can make a mount namespace that inherits nothing, from which an overmounted file
/// could be removed. There the calling process and its descendants lose the flags that ask for one.
pub fn withhold_bare_namespaces() -> io::Result<()> {
    // This flag came first. With no path, only a kernel that lacks it blames the flags.
    let probe = rustix::mount::open_tree(
        CWD,
        "",
        OpenTreeFlags::from_bits_retain(libc::OPEN_TREE_NAMESPACE),
    );
    if probe.err() == Some(Errno::INVAL) { Ok(()) } else { install(&withholding(), 0).map(drop) }
}

/// Reports these calls to a listener. It ignores the numbering of 32-bit programs.
pub fn reporting(calls: impl Iterator<Item = c_long>) -> Vec<sock_filter> {
    let report = by_call(calls.map(|call| (call, vec![end(libc::SECCOMP_RET_USER_NOTIF)])));
    [vec![load(ARCHITECTURE)], when(libc::BPF_JSET, IS_64_BIT, report), vec![end(PASS)]].concat()
}

pub fn install(steps: &[sock_filter], flags: libc::c_ulong) -> io::Result<i64> {
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_ptr().cast_mut() };
    let flags = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW | flags;
    // SAFETY: the program outlives the call, which only reads it.
    checked(unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
    })
}

fn withholding() -> Vec<sock_filter> {
    let only = |argument: u32, flags: i32| {
        let low_half = 16 + 8 * argument + 4 * u32::from(cfg!(target_endian = "big"));
        [
            vec![load(low_half)],
            when(libc::BPF_JSET, !flags as u32, vec![end(WITHHOLD)]),
            vec![end(PASS)],
        ]
        .concat()
    };
    let rules = |unshare| {
        by_call([
            // Its flags are in memory, which a filter cannot see.
            (libc::SYS_clone3, vec![end(WITHHOLD)]),
            (unshare, only(0, UNSHARE_FLAGS)),
            (libc::SYS_open_tree, only(2, OPEN_TREE_FLAGS)),
            (OPEN_TREE_ATTR, only(2, OPEN_TREE_FLAGS)),
            (libc::SYS_fsmount, only(1, FSMOUNT_FLAGS)),
        ])
    };
    [
        vec![load(ARCHITECTURE)],
        when(libc::BPF_JSET, IS_64_BIT, rules(libc::SYS_unshare)),
        rules(NARROW_UNSHARE),
    ]
    .concat()
}

/// Runs the steps of the call at hand. Any other call passes.
fn by_call(calls: impl IntoIterator<Item = (c_long, Vec<sock_filter>)>) -> Vec<sock_filter> {
    const NUMBER: u32 = 0;
    const X32_BIT: u32 = 1 << 30;
    let start = [load(NUMBER), step(libc::BPF_ALU | libc::BPF_AND, !X32_BIT)];
    let tests = calls.into_iter().flat_map(|(call, steps)| when(libc::BPF_JEQ, call as u32, steps));
    start.into_iter().chain(tests).chain([end(PASS)]).collect()
}

/// Runs `steps`, which must end the program, if the loaded value passes a test.
fn when(test: u32, value: u32, steps: Vec<sock_filter>) -> Vec<sock_filter> {
    let jf = u8::try_from(steps.len()).expect("the rules are few");
    [vec![sock_filter { jf, ..step(libc::BPF_JMP | test, value) }], steps].concat()
}

/// Loads the word at this offset in `seccomp_data`.
fn load(offset: u32) -> sock_filter {
    step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset)
}

fn end(action: u32) -> sock_filter {
    step(libc::BPF_RET, action)
}

fn step(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Few kernels have the flags, so the filter is tried by itself, on one thread.
    #[test]
    fn only_unknown_flags_are_withheld() {
        let is_withheld = |call: c_long, arguments: [c_long; 3]| {
            // SAFETY: each call has a null pointer or a bad descriptor, or asks for nothing.
            let outcome =
                checked(unsafe { libc::syscall(call, arguments[0], arguments[1], arguments[2]) });
            outcome.is_err_and(|error| error.raw_os_error() == Some(libc::ENOSYS))
        };
        let thread = std::thread::spawn(move || {
            rustix::thread::set_no_new_privs(true).unwrap();
            install(&withholding(), 0).unwrap();
            for (call, usual, bare) in [
                (libc::SYS_unshare, [0, 0, 0], [0x10_0000, 0, 0]),
                (libc::SYS_open_tree, [-1, 0, 0x8001], [-1, 0, 2]),
                (libc::SYS_fsmount, [-1, 1, 0], [-1, 2, 0]),
            ] {
                assert!(!is_withheld(call, usual) && is_withheld(call, bare), "{call}");
            }
            assert!(is_withheld(libc::SYS_clone3, [0; 3]));
            assert!(std::process::Command::new("true").status().unwrap().success());
        });
        thread.join().unwrap();
    }
}
