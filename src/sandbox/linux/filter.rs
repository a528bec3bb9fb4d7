//! The seccomp filter: which system calls are withheld, and which are reported to the watcher.
//!
//! No rule concerns opening, reading or writing, and the kernel caches the answer for other calls.

use libc::{c_long, sock_filter};

/// The same number on every architecture, from Linux 6.15.
const OPEN_TREE_ATTR: c_long = libc::SYS_open_tree + 39;
/// Newer architectures have only `unlinkat`.
#[cfg(any(target_arch = "x86_64", target_arch = "x86", target_arch = "arm"))]
const UNLINK: c_long = libc::SYS_unlink;
#[cfg(not(any(target_arch = "x86_64", target_arch = "x86", target_arch = "arm")))]
const UNLINK: c_long = libc::SYS_unlinkat;

/// The calls that are older than the common numbering.
struct Numbers {
    clone: c_long,
    unshare: c_long,
    /// `mount`, each kind of `umount`, and `pivot_root`.
    mounting: &'static [c_long],
}

const NATIVE: Numbers = Numbers {
    clone: libc::SYS_clone,
    unshare: libc::SYS_unshare,
    mounting: &[libc::SYS_mount, libc::SYS_umount2, libc::SYS_pivot_root],
};
/// Those of 32-bit programs.
const FOREIGN: Numbers = if cfg!(target_arch = "x86_64") {
    Numbers { clone: 120, unshare: 310, mounting: &[21, 22, 52, 217] }
} else if cfg!(target_arch = "aarch64") {
    Numbers { clone: 120, unshare: 337, mounting: &[21, 52, 218] }
} else {
    NATIVE
};
const NEWER_MOUNTING: [c_long; 5] =
    [libc::SYS_move_mount, libc::SYS_fsopen, libc::SYS_fsconfig, libc::SYS_fspick, libc::SYS_mount_setattr];

// Linux 7 has flags that make a mount namespace without our mounts, so only older ones pass.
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
const FSMOUNT_FLAGS: i32 = rustix::mount::FsMountFlags::FSMOUNT_CLOEXEC.bits() as i32;

const PASS: u32 = libc::SECCOMP_RET_ALLOW;
/// As on an older kernel, so that programs fall back.
const WITHHOLD: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;

/// What the watcher is told of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reports {
    Nothing,
    Mounts,
    MountsAndRemovals,
}

/// What a reported call is for.
pub enum Purpose {
    Removal,
    /// A copy of the caller's mount namespace, with these `CLONE_*` flags.
    Namespace(u64),
    Mount,
}

impl Purpose {
    pub fn of(call: &libc::seccomp_data) -> Self {
        match c_long::from(call.nr) {
            number if number == UNLINK || number == libc::SYS_unlinkat => Self::Removal,
            libc::SYS_clone | libc::SYS_unshare => Self::Namespace(call.args[0]),
            _ => Self::Mount,
        }
    }
}

pub fn program(reports: Reports) -> Vec<sock_filter> {
    const ARCHITECTURE: u32 = 4;
    const IS_64_BIT: u32 = 1 << 31;
    let report = if reports == Reports::Nothing { PASS } else { libc::SECCOMP_RET_USER_NOTIF };
    let removals = if reports == Reports::MountsAndRemovals { report } else { PASS };
    let native = rules(&NATIVE, report, &[(libc::SYS_unlinkat, removals), (UNLINK, removals)]);
    // The watcher knows one numbering, and no sandbox is a 32-bit program.
    let foreign = rules(&FOREIGN, WITHHOLD, &[]);
    let (wide, narrow) =
        if cfg!(target_pointer_width = "64") { (native, foreign) } else { (foreign, native) };
    [vec![load(ARCHITECTURE)], when(libc::BPF_JSET, IS_64_BIT, wide), narrow].concat()
}

fn rules(numbers: &Numbers, report: u32, others: &[(c_long, u32)]) -> Vec<sock_filter> {
    const NUMBER: u32 = 0;
    const X32_BIT: u32 = 1 << 30;
    let on_flags = |argument: u32, flags: i32, action| {
        let low_half = 16 + 8 * argument + 4 * u32::from(cfg!(target_endian = "big"));
        [vec![load(low_half)], when(libc::BPF_JSET, flags as u32, vec![end(action)])].concat()
    };
    let new_namespace = || on_flags(0, libc::CLONE_NEWNS, report);
    let mut calls = vec![
        // Its flags are in memory, which a filter cannot see.
        (libc::SYS_clone3, Vec::new(), WITHHOLD),
        (numbers.clone, new_namespace(), PASS),
        (numbers.unshare, [on_flags(0, !UNSHARE_FLAGS, WITHHOLD), new_namespace()].concat(), PASS),
        (libc::SYS_open_tree, on_flags(2, !OPEN_TREE_FLAGS, WITHHOLD), report),
        (OPEN_TREE_ATTR, on_flags(2, !OPEN_TREE_FLAGS, WITHHOLD), report),
        (libc::SYS_fsmount, on_flags(1, !FSMOUNT_FLAGS, WITHHOLD), report),
    ];
    let mounting = numbers.mounting.iter().chain(&NEWER_MOUNTING).map(|&call| (call, report));
    calls.extend(mounting.chain(others.iter().copied()).map(|(call, action)| (call, Vec::new(), action)));

    let mut steps = vec![load(NUMBER), step(libc::BPF_ALU | libc::BPF_AND, !X32_BIT)];
    for (call, tests, otherwise) in calls {
        steps.extend(when(libc::BPF_JEQ, call as u32, [tests, vec![end(otherwise)]].concat()));
    }
    steps.push(end(PASS));
    steps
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
