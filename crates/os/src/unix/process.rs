//! This process, and those that it starts.

use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

use crate::Starting;

/// The variables that no program starts without.
pub const SYSTEM_VARIABLES: &[&str] = &[];

impl Starting for Command {
    fn bare(&mut self) -> &mut Self {
        self.env_clear()
    }

    fn apart(&mut self) -> &mut Self {
        self.process_group(0)
    }

    fn detaching(&mut self) -> &mut Self {
        self
    }
}

/// To be called before any other is started.
pub fn begin() {}

pub fn detached() -> io::Result<()> {
    Ok(rustix::process::setsid().map(drop)?)
}

/// Starts a process that is no descendant of this one, and so outlives the ending of a sandbox. It can't be waited for.
pub fn spawn_unrelated(command: &mut Command) -> io::Result<std::process::Child> {
    // SAFETY: `fork` and `_exit` may be called between a fork and an exec.
    unsafe {
        command.pre_exec(|| match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(()),
            _ => libc::_exit(0),
        });
    }
    // A sandbox's own init adopts its orphans, so none is lost in the moment for which this process adopts none.
    #[cfg(target_os = "linux")]
    let adopter =
        rustix::process::child_subreaper().and_then(|was| rustix::process::set_child_subreaper(None).and(Ok(was)))?;
    let started = command.spawn().and_then(|mut child| {
        // Waiting would close it.
        let input = child.stdin.take();
        child.wait()?;
        child.stdin = input;
        Ok(child)
    });
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(adopter)?;
    started
}

/// This very program, even if an update has taken its name.
pub fn own_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// A command line that the owner wrote, with a file as its last argument.
pub fn shell_on(line: &str, file: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("{line} \"$1\""), "sh"]).arg(file);
    command
}

/// Has the program killed when this thread ends, where the system can do that.
pub fn tie(command: &mut Command) {
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, and allocates nothing.
    unsafe {
        command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?));
    }
    command.apart();
}

pub fn redirect_errors(file: &File) -> io::Result<()> {
    Ok(rustix::stdio::dup2_stderr(file)?)
}

pub fn allow_many_files() -> io::Result<()> {
    let maximum = getrlimit(Resource::Nofile).maximum;
    // macOS gives no maximum, and refuses more than this.
    Ok(setrlimit(Resource::Nofile, Rlimit { current: maximum.or(Some(10_240)), maximum })?)
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

pub fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Ends when the process is told to stop or, if `by_hang_up`, loses its terminal.
pub fn told_to_stop(by_hang_up: bool) -> io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let mut hang_up = signal(if by_hang_up { SignalKind::hangup() } else { SignalKind::terminate() })?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hang_up.recv() => {}
        }
    })
}

/// Here that takes another program.
pub fn keep_awake(_: bool) {}

/// Gives back what the work just done needed: the free heap, and the pages of the binary, which Linux maps sixteen at a
/// time. Those that are still in use come back from the page cache as they are touched.
pub fn shed_memory() {
    #[cfg(target_os = "linux")]
    {
        unsafe extern "C" {
            static __executable_start: u8;
            static etext: u8;
        }
        let (start, end) = (&raw const __executable_start, &raw const etext);
        // The call rounds up, and the page after the code may be data. No page is larger than this.
        let length = (end.addr() - start.addr()) & !0xffff;
        // SAFETY: the linker puts only read-only segments between these symbols, so the file has all that is dropped.
        unsafe {
            #[cfg(target_env = "gnu")]
            libc::malloc_trim(0);
            libc::madvise(start.cast_mut().cast(), length, libc::MADV_DONTNEED);
        }
    }
}
