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
