//! Safe forms of the system calls that rustix leaves out or marks unsafe.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::mount::MountPropagationFlags;
use rustix::process::Pid;
use rustix::thread::UnshareFlags;

/// Turns a C return value into a result.
pub fn checked(value: impl Into<i64>) -> io::Result<i64> {
    match value.into() {
        ..0 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

/// Runs `child` in a copy of this process, which exits with the status that it returns.
/// The caller must have no other thread.
pub fn fork(child: impl FnOnce() -> i32) -> io::Result<Pid> {
    // SAFETY: with one thread no lock is held elsewhere, so the copy may run any code.
    match Pid::from_raw(checked(unsafe { libc::fork() })? as i32) {
        Some(pid) => Ok(pid),
        None => exit(catch_unwind(AssertUnwindSafe(child)).unwrap_or(1)),
    }
}

/// Ends the process at once. No destructor runs, as descriptors may have been closed under them.
pub fn exit(status: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status) }
}

pub fn unshare(namespace: UnshareFlags) -> io::Result<()> {
    // SAFETY: only unsharing the descriptor table is unsound, and that flag is removed.
    Ok(unsafe { rustix::thread::unshare_unsafe(namespace - UnshareFlags::FILES) }?)
}

/// Closes every descriptor but these. The process must then end through [`exit`].
pub fn close_all_except(kept: &[BorrowedFd]) {
    let mut kept: Vec<u32> =
        kept.iter().map(|descriptor| descriptor.as_raw_fd().unsigned_abs()).collect();
    kept.sort_unstable();
    let mut first = 0;
    for end in kept.into_iter().chain([u32::MAX]) {
        if first < end {
            // SAFETY: the owners of the closed descriptors are never used or dropped again.
            unsafe { libc::syscall(libc::SYS_close_range, first, end - 1, 0) };
        }
        first = end.saturating_add(1);
    }
}

/// The descriptor with this number, if it is open and would pass to a new program.
pub fn inherited(number: RawFd) -> Option<BorrowedFd<'static>> {
    // SAFETY: asking for any number's flags is harmless. Ours are all close-on-exec, so one that
    // is not has no owner in this program, and stays open.
    unsafe { (libc::fcntl(number, libc::F_GETFD) == 0).then(|| BorrowedFd::borrow_raw(number)) }
}

/// Makes an inherited descriptor refer to what `replacement` does.
pub fn replace(inherited: BorrowedFd, replacement: impl AsFd) -> io::Result<()> {
    // SAFETY: both are open, and the number stays open throughout.
    checked(unsafe { libc::dup2(replacement.as_fd().as_raw_fd(), inherited.as_raw_fd()) }).map(drop)
}

/// Sets `MOUNT_ATTR_*` flags and, unless it is 0, the propagation of a mount and all below it.
pub fn set_mount_attributes(mount: impl AsFd, attributes: u64, propagation: u64) -> io::Result<()> {
    change_mount(mount, libc::AT_RECURSIVE, attributes, propagation)
}

/// Sets the propagation of one mount.
pub fn set_propagation(mount: impl AsFd, propagation: MountPropagationFlags) -> io::Result<()> {
    change_mount(mount, 0, 0, propagation.bits().into())
}

fn change_mount(mount: impl AsFd, flags: i32, attributes: u64, propagation: u64) -> io::Result<()> {
    let request: [u64; 4] = [attributes, 0, propagation, 0];
    let (mount, flags) = (mount.as_fd().as_raw_fd(), libc::AT_EMPTY_PATH | flags);
    // SAFETY: the array has the layout of `struct mount_attr`, and outlives the call.
    checked(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            mount,
            c"".as_ptr(),
            flags,
            &request,
            size_of_val(&request),
        )
    })
    .map(drop)
}

/// Waits until one of up to `N` descriptors has input or has closed, and returns the state of each.
pub fn wait_for<'a, const N: usize>(
    sources: impl Iterator<Item = BorrowedFd<'a>>,
    timeout: Option<Duration>,
) -> io::Result<[PollFlags; N]> {
    let mut sources: Vec<_> =
        sources.map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN)).collect();
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    rustix::io::retry_on_intr(|| poll(&mut sources, timeout.as_ref()))?;
    Ok(std::array::from_fn(|index| sources.get(index).map_or(PollFlags::empty(), PollFd::revents)))
}

/// Asks for short turns on the processor, which lets a waking process go first from Linux 6.12.
pub fn prefer_quick_wakeups() {
    const SHORTEST_TURN_NANOSECONDS: u64 = 100_000;
    // SAFETY: all zeros is a valid `sched_attr`, which outlives both calls.
    unsafe {
        let mut attributes: libc::sched_attr = std::mem::zeroed();
        if libc::syscall(
            libc::SYS_sched_getattr,
            0,
            &mut attributes,
            size_of::<libc::sched_attr>(),
            0,
        ) == 0
        {
            attributes.sched_runtime = SHORTEST_TURN_NANOSECONDS;
            libc::syscall(libc::SYS_sched_setattr, 0, &attributes, 0);
        }
    }
}

/// A set of signals. It works with numbers, since real-time signals have no names.
#[derive(Clone, Copy)]
pub struct Signals(libc::sigset_t);

impl Signals {
    pub fn all() -> Self {
        let mut set = Self::of(&[]);
        // SAFETY: the set is initialised.
        unsafe { libc::sigfillset(&mut set.0) };
        set
    }

    pub fn of(signals: &[i32]) -> Self {
        // SAFETY: all zeros is the empty set, and a bad number is refused.
        unsafe {
            let mut set = std::mem::zeroed();
            for &signal in signals {
                libc::sigaddset(&mut set, signal);
            }
            Self(set)
        }
    }

    /// Blocks exactly these, and returns those that were blocked before.
    pub fn block(&self) -> Self {
        self.change_mask(libc::SIG_SETMASK)
    }

    fn change_mask(&self, how: i32) -> Self {
        let mut before = Self::of(&[]);
        // SAFETY: both sets are initialised.
        unsafe { libc::sigprocmask(how, &self.0, &mut before.0) };
        before
    }

    /// Waits for one of these blocked signals.
    pub fn wait(&self) -> Option<i32> {
        // SAFETY: the set is initialised, and the details may be left out.
        Some(unsafe { libc::sigwaitinfo(&self.0, std::ptr::null_mut()) })
            .filter(|&signal| signal > 0)
    }

    /// Discards one of these blocked signals, and says whether one was pending.
    pub fn take(&self) -> bool {
        // SAFETY: as in `wait`; an all-zero timeout is valid.
        unsafe { libc::sigtimedwait(&self.0, std::ptr::null_mut(), &std::mem::zeroed()) > 0 }
    }

    /// A descriptor that is readable while one of these is pending.
    pub fn descriptor(&self) -> io::Result<OwnedFd> {
        // SAFETY: the set is initialised, and the new descriptor has no other owner.
        unsafe {
            Ok(OwnedFd::from_raw_fd(
                checked(libc::signalfd(-1, &self.0, libc::SFD_CLOEXEC))? as RawFd
            ))
        }
    }
}

/// `None` if the group was made in an outer process namespace, which rustix takes to be impossible.
pub fn group_of(process: Pid) -> Option<Pid> {
    // SAFETY: `getpgid` touches no memory.
    Pid::from_raw(unsafe { libc::getpgid(process.as_raw_pid()) }.max(0))
}

/// Sends a signal to a process or, by a negative number, to a group.
pub fn send(signal: i32, to: i32) {
    // SAFETY: `kill` touches no memory.
    unsafe { libc::kill(to, signal) };
}

pub fn restore_default_action(signal: i32) {
    // SAFETY: the default action runs none of our code.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
}

/// Lets a blocked signal stop or end this process.
pub fn raise_by_default(signal: i32) {
    restore_default_action(signal);
    send(signal, std::process::id() as i32);
    Signals::of(&[signal]).change_mask(libc::SIG_UNBLOCK).block();
}
