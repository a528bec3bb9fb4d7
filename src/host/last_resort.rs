//! Makes a hook that hangs or crashes still answer with a refusal.
//!
//! Most agents run the tool when their hook dies. A stack overflow or failed allocation cannot be
//! caught as a panic, so signal handlers write a reply that was prepared in advance. No handler
//! runs while a stalled mount holds the main thread, so a second thread keeps the deadline.

use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use std::time::Duration;

/// The Go tool registers its script with a timeout of 5 s, after which the call would run.
const DEADLINE: Duration = Duration::from_secs(4);
const TOO_SLOW: &str = "it could not be judged before the deadline. Split it into smaller calls, \
    or name a smaller folder.";
const CRASHED: &str =
    "the guard failed while judging it. Write the call more simply, and report this fault.";

/// What the process writes, and the status that it exits with.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct LastReply {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

struct Replies {
    too_slow: LastReply,
    crashed: LastReply,
}

static REPLIES: AtomicPtr<Replies> = AtomicPtr::new(std::ptr::null_mut());
static HAS_REPLIED: AtomicBool = AtomicBool::new(false);

/// From now on a panic, an abort, a stack overflow or the deadline ends the process with
/// `reply(cause)`. Arming again replaces the replies and keeps the first deadline.
pub fn arm(reply: impl Fn(&str) -> LastReply) {
    let replies = Box::new(Replies { too_slow: reply(TOO_SLOW), crashed: reply(CRASHED) });
    // Earlier replies are leaked, since a handler may be reading them.
    if REPLIES.swap(Box::into_raw(replies), Ordering::SeqCst).is_null() {
        std::panic::set_hook(Box::new(|_| finish(&prepared().crashed)));
        watch();
    }
}

fn prepared() -> &'static Replies {
    // SAFETY: only code that runs after the pointer was set calls this, and it is never freed.
    unsafe { &*REPLIES.load(Ordering::SeqCst) }
}

/// Writes the reply and ends the process, unless another thread is doing so. A signal handler may
/// call this.
pub fn finish(reply: &LastReply) -> ! {
    while HAS_REPLIED.swap(true, Ordering::SeqCst) {
        std::thread::sleep(DEADLINE);
    }
    // With the agent gone there is no one left to tell.
    #[cfg(unix)]
    {
        use std::mem::ManuallyDrop;
        use std::os::fd::FromRawFd;
        for (stream, text) in [(1, &reply.stdout), (2, &reply.stderr)] {
            // SAFETY: the standard streams are open, and are not closed here.
            let mut stream = ManuallyDrop::new(unsafe { std::fs::File::from_raw_fd(stream) });
            let _ = stream.write_all(text.as_bytes());
        }
        // SAFETY: this is async-signal-safe, and nothing is buffered.
        unsafe { libc::_exit(reply.status.into()) }
    }
    #[cfg(not(unix))]
    {
        let _ = std::io::stdout().write_all(reply.stdout.as_bytes());
        let _ = std::io::stdout().flush();
        let _ = std::io::stderr().write_all(reply.stderr.as_bytes());
        std::process::exit(reply.status.into())
    }
}

/// Does `work` in a process of its own. Some mounts hold a process so firmly that it cannot even
/// end, and an agent waits for the end. This one then still can, at the deadline.
#[cfg(unix)]
pub fn in_own_process(work: impl FnOnce() -> LastReply) -> LastReply {
    let started = std::io::pipe().and_then(|pipe| Ok((pipe, super::child::fork()?)));
    match started {
        Ok(((_, writer), true)) => {
            // SAFETY: neither call touches memory. Only a fatal signal ends a wait for a mount.
            unsafe {
                libc::signal(libc::SIGALRM, libc::SIG_DFL);
                libc::alarm(DEADLINE.as_secs() as libc::c_uint + 1);
            }
            if super::debug_trace::is_on() || super::child::close_standard_streams().is_ok() {
                let reply = serde_json::to_vec(&work()).map_err(std::io::Error::from);
                // The other process takes a reply that is cut short for a crash.
                let _ = reply.and_then(|reply| (&writer).write_all(&reply));
            }
            drop(writer);
            finish(&LastReply::default())
        }
        Ok(((reader, writer), false)) => {
            drop(writer);
            let text = std::io::read_to_string(reader).ok();
            let reply = text.and_then(|text| serde_json::from_str(&text).ok());
            reply.unwrap_or_else(|| prepared().crashed.clone())
        }
        Err(_) => work(),
    }
}

#[cfg(not(unix))]
pub fn in_own_process(work: impl FnOnce() -> LastReply) -> LastReply {
    work()
}

fn keep_deadline() -> ! {
    std::thread::sleep(DEADLINE);
    finish(&prepared().too_slow)
}

#[cfg(unix)]
fn watch() {
    extern "C" fn on_signal(signal: libc::c_int) {
        finish(if signal == libc::SIGALRM { &prepared().too_slow } else { &prepared().crashed })
    }
    extern "C" fn watchdog(_: *mut libc::c_void) -> *mut libc::c_void {
        keep_deadline()
    }

    // The handler has a stack of its own, so that it survives an overflow. Untouched, it is free.
    const STACK_BYTES: usize = 64 << 10;
    static mut STACK: [u8; STACK_BYTES] = [0; STACK_BYTES];

    // SAFETY: all-zero `sigaction`, `sigset_t` and `pthread_t` values are valid, and the handler is
    // signal-safe. Nothing else uses the stacks.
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
        // The standard library's threads allocate, which would cost each call a second heap.
        // A stack that is there already saves two system calls. If it is refused, one is mapped.
        let (mut thread, mut settings) = (std::mem::zeroed(), std::mem::zeroed());
        libc::pthread_attr_init(&mut settings);
        #[cfg(target_os = "linux")]
        {
            static mut THREAD_STACK: [u8; 2 * STACK_BYTES] = [0; 2 * STACK_BYTES];
            let stack = (&raw mut THREAD_STACK).cast();
            libc::pthread_attr_setstack(&mut settings, stack, 2 * STACK_BYTES);
        }
        if libc::pthread_create(&mut thread, &settings, watchdog, std::ptr::null_mut()) != 0 {
            libc::alarm(DEADLINE.as_secs() as libc::c_uint);
        }
    }
}

#[cfg(windows)]
fn watch() {
    extern "system" fn on_crash(_: *const std::ffi::c_void) -> i32 {
        finish(&prepared().crashed)
    }

    super::windows::on_crash(on_crash);
    std::thread::spawn(|| keep_deadline());
}
