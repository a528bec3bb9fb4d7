//! Makes a hook that hangs or crashes still answer with a refusal.
//!
//! Most agents run the tool when their hook dies. A stack overflow or failed allocation cannot be
//! caught as a panic, and a watchdog thread would add a tenth to a call's time, so on Unix signal
//! handlers write a reply that was prepared in advance.

use std::io::Write;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::Duration;

const TOO_SLOW: &str = "it could not be judged before the deadline. Split it into smaller calls, or name a smaller folder.";
const CRASHED: &str =
    "the guard failed while judging it. Write the call more simply, and report this fault.";

/// What the process writes, and the status that it exits with.
#[derive(Debug, Clone, Default)]
pub struct LastReply {
    pub stdout: String,
    pub stderr: String,
    pub status: i32,
}

struct Replies {
    too_slow: LastReply,
    crashed: LastReply,
}

static REPLIES: AtomicPtr<Replies> = AtomicPtr::new(std::ptr::null_mut());

/// From now on a panic, an abort, a stack overflow or the passing of `deadline` ends the process
/// with `reply(cause)`. Arming again replaces the replies and keeps the first deadline.
pub fn arm(deadline: Duration, reply: impl Fn(&str) -> LastReply) {
    let replies = Box::new(Replies { too_slow: reply(TOO_SLOW), crashed: reply(CRASHED) });
    // Earlier replies are leaked, since a handler may be reading them.
    if REPLIES.swap(Box::into_raw(replies), Ordering::SeqCst).is_null() {
        std::panic::set_hook(Box::new(|_| finish(|replies| &replies.crashed)));
        watch(deadline);
    }
}

fn prepared(choose: fn(&Replies) -> &LastReply) -> &'static LastReply {
    // SAFETY: only handlers installed after the pointer was set call this, and it is never freed.
    choose(unsafe { &*REPLIES.load(Ordering::SeqCst) })
}

fn finish(choose: fn(&Replies) -> &LastReply) -> ! {
    let reply = prepared(choose);
    let _ = std::io::stdout().write_all(reply.stdout.as_bytes());
    let _ = std::io::stderr().write_all(reply.stderr.as_bytes());
    std::process::exit(reply.status)
}

#[cfg(unix)]
fn watch(deadline: Duration) {
    extern "C" fn on_signal(signal: libc::c_int) {
        let reply = match signal {
            libc::SIGALRM => prepared(|replies| &replies.too_slow),
            _ => prepared(|replies| &replies.crashed),
        };
        // SAFETY: write and _exit are async-signal-safe, and the buffers live for ever.
        unsafe {
            libc::write(1, reply.stdout.as_ptr().cast(), reply.stdout.len());
            libc::write(2, reply.stderr.as_ptr().cast(), reply.stderr.len());
            libc::_exit(reply.status);
        }
    }

    // The handler has a stack of its own, so that it survives an overflow. Untouched, that costs nothing.
    const STACK_BYTES: usize = 64 << 10;
    static mut STACK: [u8; STACK_BYTES] = [0; STACK_BYTES];

    // SAFETY: all-zero `sigaction` and `sigset_t` values are valid, and the handler is signal-safe.
    // Nothing else uses the stack.
    unsafe {
        let stack =
            libc::stack_t { ss_sp: (&raw mut STACK).cast(), ss_flags: 0, ss_size: STACK_BYTES };
        libc::sigaltstack(&stack, std::ptr::null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as *const () as libc::sighandler_t;
        action.sa_flags = libc::SA_ONSTACK;
        let mut signals: libc::sigset_t = std::mem::zeroed();
        for signal in [libc::SIGALRM, libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT] {
            libc::sigaction(signal, &action, std::ptr::null_mut());
            libc::sigaddset(&mut signals, signal);
        }
        // The agent's own signal mask is inherited.
        libc::sigprocmask(libc::SIG_UNBLOCK, &signals, std::ptr::null_mut());
        libc::alarm(deadline.as_secs().max(1) as libc::c_uint);
    }
}

#[cfg(not(unix))]
fn watch(deadline: Duration) {
    std::thread::spawn(move || {
        std::thread::sleep(deadline);
        finish(|replies| &replies.too_slow)
    });
}
