//! This process, and those that it starts.

use std::fs::File;
use std::io;
use std::os::windows::io::IntoRawHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tokio::signal::windows::{ctrl_c, ctrl_close};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{
    GetStdHandle, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};
use windows_sys::Win32::System::Power::{ES_CONTINUOUS, ES_SYSTEM_REQUIRED, SetThreadExecutionState};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

use crate::Starting;

#[rustfmt::skip]
pub const SYSTEM_VARIABLES: &[&str] = &[
    "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP", "OS", "USERNAME", "USERDOMAIN",
    "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES",
    "PROGRAMFILES(X86)", "PROGRAMW6432", "PSMODULEPATH", "PROCESSOR_ARCHITECTURE", "NUMBER_OF_PROCESSORS",
];

impl Starting for Command {
    fn bare(&mut self) -> &mut Self {
        self.env_clear().envs(SYSTEM_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
    }

    fn apart(&mut self) -> &mut Self {
        self.creation_flags(CREATE_NEW_PROCESS_GROUP)
    }

    /// It gets a console of its own with no window, which its children share. With none, each would open one.
    fn detaching(&mut self) -> &mut Self {
        self.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW)
    }
}

/// Every child would inherit this process's own pipes, so a daemon would keep its starter's reader waiting for ever.
pub fn begin() {
    for which in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
        // SAFETY: a handle that is missing only makes the call fail.
        unsafe { SetHandleInformation(GetStdHandle(which), HANDLE_FLAG_INHERIT, 0) };
    }
}

pub fn detached() -> io::Result<()> {
    Ok(())
}

pub fn own_program() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn shell_on(line: &str, file: &Path) -> Command {
    let mut command = Command::new("cmd.exe");
    command.raw_arg(format!("/d /s /c \"{line} \"{}\"\"", file.display()));
    command
}

pub fn tie(_: &mut Command) {}

pub fn redirect_errors(file: &File) -> io::Result<()> {
    // SAFETY: the copy of the handle is never closed.
    let done = unsafe { SetStdHandle(STD_ERROR_HANDLE, file.try_clone()?.into_raw_handle()) };
    if done == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub fn allow_many_files() -> io::Result<()> {
    Ok(())
}

pub fn host_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_default()
}

/// Windows has no such number.
pub fn user_id() -> u32 {
    0
}

pub fn told_to_stop(_: bool) -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut close) = (ctrl_c()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = close.recv() => {}
        }
    })
}

/// It holds until the same thread takes it back.
pub fn keep_awake(is_wanted: bool) {
    // SAFETY: it takes only flags.
    unsafe { SetThreadExecutionState(ES_CONTINUOUS | if is_wanted { ES_SYSTEM_REQUIRED } else { 0 }) };
}

pub fn shed_memory() {}

/// A sandbox here is a job, which ends only its own processes.
pub fn spawn_unrelated(command: &mut Command) -> io::Result<std::process::Child> {
    command.spawn()
}
