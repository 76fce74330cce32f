//! Waiting for a time of day.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::time::{TimerfdClockId, TimerfdFlags, timerfd_create};
use tokio::io::unix::AsyncFd;

/// The kernel rings it by the wall clock, straight after a suspend that passed its time, and when the clock is set.
pub struct Alarm(AsyncFd<OwnedFd>);

impl Alarm {
    pub fn new() -> io::Result<Self> {
        let timer = timerfd_create(TimerfdClockId::Realtime, TimerfdFlags::NONBLOCK | TimerfdFlags::CLOEXEC)?;
        // SAFETY: an `OwnedFd` stays open, and the same, until it is dropped.
        Ok(Self(unsafe { AsyncFd::register(timer) }?))
    }

    /// Returns at that time, or when the clock is set.
    pub async fn ring_at(&self, time: Option<SystemTime>) {
        let since = time.map(|time| time.duration_since(UNIX_EPOCH).unwrap_or_default());
        // A time of zero switches it off.
        let (tv_sec, tv_nsec) =
            since.map_or((0, 0), |it| (it.as_secs().max(1).cast_signed(), it.subsec_nanos().into()));
        let never = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        let once = libc::itimerspec { it_interval: never, it_value: libc::timespec { tv_sec, tv_nsec } };
        let flags = libc::TFD_TIMER_ABSTIME | libc::TFD_TIMER_CANCEL_ON_SET;
        // Through libc, as the time is read, so that whatever shifts the one shifts the other. This and the read fail
        // only if the clock was set.
        // SAFETY: the descriptor is open, `once` outlives the call, and the last argument may be null.
        if unsafe { libc::timerfd_settime(self.0.as_raw_fd(), flags, &once, std::ptr::null_mut()) } == 0 {
            let read = |timer: &OwnedFd| Ok(rustix::io::read(timer, &mut [0; 8])?);
            let _ = self.0.async_io(tokio::io::Interest::READABLE, read).await;
        }
    }
}
