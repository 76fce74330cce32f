//! The console on standard input.

use std::io;
use std::os::windows::io::AsRawHandle;

use windows_sys::Win32::System::Console::{CONSOLE_MODE, FlushConsoleInputBuffer, GetConsoleMode, SetConsoleMode};

pub struct Modes(CONSOLE_MODE);

impl Modes {
    pub fn now() -> Option<Self> {
        let mut mode = 0;
        // SAFETY: a handle that is no console only makes the call fail.
        (unsafe { GetConsoleMode(io::stdin().as_raw_handle(), &mut mode) } != 0).then_some(Self(mode))
    }

    pub fn mask(&self) -> io::Result<()> {
        use windows_sys::Win32::System::Console::{ENABLE_ECHO_INPUT, ENABLE_LINE_INPUT, ENABLE_PROCESSED_INPUT};
        Self(self.0 & !(ENABLE_ECHO_INPUT | ENABLE_LINE_INPUT | ENABLE_PROCESSED_INPUT)).restore()
    }

    pub fn restore(&self) -> io::Result<()> {
        // SAFETY: as in `now`.
        let done = unsafe { SetConsoleMode(io::stdin().as_raw_handle(), self.0) };
        if done == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}

pub fn discard_typed() {
    // SAFETY: as in `Modes::now`.
    unsafe { FlushConsoleInputBuffer(io::stdin().as_raw_handle()) };
}
