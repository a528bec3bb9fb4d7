//! Starts the program without Rust's own preamble, which reads `/proc/self/maps` to word a stack
//! overflow and so adds a tenth to a hook call. With glibc, `std::env::args` works without it.

use std::process::ExitCode;

/// Defines C's `main`, in a crate that has `no_main`.
#[macro_export]
macro_rules! c_main {
    ($main:path) => {
        #[unsafe(no_mangle)]
        extern "C" fn main() -> ! {
            $crate::host::short_entry::run($main)
        }
    };
}

/// Does the two things of that preamble that the program relies on, and exits as `main` says.
pub fn run(main: fn() -> ExitCode) -> ! {
    // SAFETY: these calls touch no memory but the path, and there is no other thread yet.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        for stream in 0..3 {
            // A file that took a closed stream's number would get our output.
            if libc::fcntl(stream, libc::F_GETFD) < 0
                && libc::open(c"/dev/null".as_ptr(), libc::O_RDWR) != stream
            {
                libc::abort();
            }
        }
    }
    let outcome = main();
    // An `ExitCode` does not tell its number.
    std::process::exit(
        (0..=u8::MAX).find(|&status| ExitCode::from(status) == outcome).unwrap_or(1).into(),
    )
}

/// Maps the heap pages that a hook call is about to use. One system call is cheaper than a fault
/// for each, and a refusal, as by an older kernel, changes nothing.
pub fn prefault_heap() {
    const USUAL_HEAP_BYTES: usize = 64 << 10;
    const PAGE_BYTES: usize = 4096;
    let room = Vec::<u8>::with_capacity(USUAL_HEAP_BYTES);
    let start = room.as_ptr().wrapping_add(room.as_ptr().align_offset(PAGE_BYTES));
    // SAFETY: this advice changes no contents, and the range lies in `room`.
    unsafe {
        libc::madvise(
            start.cast_mut().cast(),
            USUAL_HEAP_BYTES - PAGE_BYTES,
            libc::MADV_POPULATE_WRITE,
        )
    };
}
