//! Finds the best back end that works on this machine.

use std::env::split_paths;
use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use rustix::process::{PidfdFlags, PidfdGetfdFlags};

use super::{bubblewrap, landlock};
use crate::{Backend, Choice, Detected, trusted_path};

/// Tries bubblewrap, found on `path`, and then Landlock. A cap of 0 turns Landlock off.
pub fn detect(choice: Choice, max_landlock_abi: Option<u8>, path: &OsStr) -> Detected {
    let mut notes = Vec::new();
    let mut note = |attempt: Result<Backend, String>| attempt.map_err(|reason| notes.push(reason)).ok();
    let backend = match (check_broker(), choice) {
        (Err(reason), _) => note(Err(reason)),
        (Ok(()), Choice::Auto) => note(try_bubblewrap(path)).or_else(|| note(try_landlock(max_landlock_abi))),
        (Ok(()), Choice::Bubblewrap) => note(try_bubblewrap(path)),
        (Ok(()), Choice::Landlock) => note(try_landlock(max_landlock_abi)),
    };
    if backend.is_none() && choice != Choice::Auto {
        notes.push("The `sandbox` setting rules out the other kind.".into());
    }
    Detected { backend: backend.unwrap_or(Backend::None), notes }
}

/// Both back ends have to look into a run's processes to make calls for them.
fn check_broker() -> Result<(), String> {
    if setting("kernel/yama/ptrace_scope").is_some_and(|scope| scope > 1) {
        return Err("The sandbox can't check a run's connections while kernel.yama.ptrace_scope is above 1. \
                    Set it to 1."
            .into());
    }
    let copied = rustix::process::pidfd_open(rustix::process::getpid(), PidfdFlags::empty()).and_then(|own| {
        rustix::process::pidfd_getfd(&own, std::os::fd::AsRawFd::as_raw_fd(&own), PidfdGetfdFlags::empty())
    });
    copied.map(drop).map_err(|error| {
        format!("The sandbox needs pidfd_getfd ({error}). Use Linux 5.6 or later, and give a container SYS_PTRACE.")
    })
}

fn try_bubblewrap(path: &OsStr) -> Result<Backend, String> {
    let is_program = |file: &PathBuf| file.is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok();
    let path = trusted_path(path);
    let mut candidates = split_paths(&path).map(|folder| folder.join("bwrap"));
    let program = candidates
        .find(is_program)
        .ok_or("bubblewrap is not installed. Install the bubblewrap package, and run `palfrey restart`.")?;
    // bubblewrap itself is the one program known to be there.
    let mut probe = Command::new(&program);
    probe.args(bubblewrap::ISOLATION).arg("--").arg(&program).arg("--version").env_clear().stdin(Stdio::null());
    let complaint = match probe.output() {
        Ok(output) if output.status.success() => return Ok(Backend::Bubblewrap { program }),
        Ok(output) if output.stderr.is_empty() => output.status.to_string(),
        Ok(output) => String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().to_owned(),
        Err(error) => error.to_string(),
    };
    let fix = if setting("kernel/apparmor_restrict_unprivileged_userns") == Some(1) {
        "AppArmor restricts user namespaces here. To allow them for bwrap, put the line `profile bwrap /usr/bin/bwrap \
         flags=(unconfined) { userns, }` below `abi <abi/4.0>,` in /etc/apparmor.d/bwrap, and run `sudo systemctl reload apparmor`."
    } else {
        "It needs user namespaces: allow them in the kernel's or the container's settings."
    };
    Err(format!("bubblewrap doesn't work ({complaint}). {fix}"))
}

fn try_landlock(cap: Option<u8>) -> Result<Backend, String> {
    let kernel = landlock::kernel_abi();
    match kernel.min(cap.unwrap_or(u8::MAX)) {
        abi if abi >= landlock::MIN_ABI => Ok(Backend::Landlock { abi }),
        0 if kernel > 0 => Err("Landlock is turned off in Palfrey's settings.".into()),
        0 => Err("Landlock is not enabled in this kernel. Add it to the lsm= boot parameter.".into()),
        abi => Err(format!("Landlock ABI {abi} can't stop a run from emptying files. It takes ABI 3 (Linux 6.2).")),
    }
}

fn setting(name: &str) -> Option<u32> {
    fs::read_to_string(format!("/proc/sys/{name}")).ok()?.trim().parse().ok()
}
