//! The Windows calls that the standard library does not make.

use std::ffi::c_void;
use std::io;
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::Command;

const HANDLE_FLAG_INHERIT: u32 = 1;
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const BELOW_NORMAL_PRIORITY_CLASS: u32 = 0x4000;
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

type CrashHandler = extern "system" fn(exception: *const c_void) -> i32;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    safe fn SetUnhandledExceptionFilter(handler: CrashHandler) -> *const c_void;
}

/// Makes a command one that nobody waits for. It would otherwise inherit our standard streams,
/// whatever its own are, and the agent waits until those are closed.
pub fn detach(command: &mut Command) {
    let streams =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    for stream in streams {
        // SAFETY: this only changes a flag, and fails for a handle that is not open.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    command
        .creation_flags(CREATE_NEW_PROCESS_GROUP | BELOW_NORMAL_PRIORITY_CLASS | CREATE_NO_WINDOW);
}

/// A stack overflow is among the crashes.
pub fn on_crash(handler: CrashHandler) {
    SetUnhandledExceptionFilter(handler);
}
