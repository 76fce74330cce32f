//! Connections on which a hang fails the test, and a close doesn't.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use rustix::net::{self, AddressFamily, SocketType, sockopt};

/// It is under the daemon's wait for a body, so a whole request that is taken for half of one shows as a hang.
pub const PATIENCE: Duration = Duration::from_secs(25);

#[derive(Clone)]
pub enum Place {
    Port(u16),
    /// A port, called from another loopback address each time, as a relay is by a crowd. It limits each one's tries.
    Crowded(u16),
    Socket(PathBuf),
}

/// Either kind of socket. They differ in nothing that is used here.
pub struct Wire(UnixStream);

impl Place {
    pub fn dial(&self) -> Wire {
        static CALLERS: AtomicU32 = AtomicU32::new(0);
        let stream = match self {
            Self::Port(port) => tcp(Ipv4Addr::UNSPECIFIED, *port),
            Self::Crowded(port) => {
                let [_, _, high, low] = CALLERS.fetch_add(1, Ordering::Relaxed).to_be_bytes();
                tcp(Ipv4Addr::new(127, 1, high, low), *port)
            }
            Self::Socket(path) => palfrey_os::socket::connect(path).unwrap().expect("nothing listens"),
        };
        stream.set_read_timeout(Some(PATIENCE)).and(stream.set_write_timeout(Some(PATIENCE))).unwrap();
        Wire(stream)
    }
}

fn tcp(from: Ipv4Addr, port: u16) -> UnixStream {
    let socket = bound(from);
    net::connect(&socket, &SocketAddr::from((Ipv4Addr::LOCALHOST, port))).unwrap();
    // Closing then resets it, which leaves fewer of them in the kernel's table for a minute.
    sockopt::set_socket_linger(&socket, Some(Duration::ZERO)).and(sockopt::set_tcp_nodelay(&socket, true)).unwrap();
    socket.into()
}

fn bound(address: Ipv4Addr) -> OwnedFd {
    let socket = net::socket_with(AddressFamily::INET, SocketType::STREAM, net::SocketFlags::CLOEXEC, None).unwrap();
    if !address.is_unspecified() {
        net::bind(&socket, &SocketAddr::from((address, 0))).unwrap();
    }
    socket
}

/// An address that refuses every connection, for as long as the socket is held.
pub fn dead_end() -> (TcpStream, String) {
    let socket = TcpStream::from(bound(Ipv4Addr::LOCALHOST));
    let address = format!("http://{}", socket.local_addr().unwrap());
    (socket, address)
}

fn in_time<T>(outcome: io::Result<T>) -> io::Result<T> {
    assert!(!outcome.as_ref().is_err_and(|it| it.kind() == ErrorKind::WouldBlock), "the other end hangs");
    outcome
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        in_time(self.0.read(buffer))
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        in_time(self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Wire {
    /// The other end may refuse before it has read everything.
    pub fn say(&mut self, bytes: &[u8]) -> &mut Self {
        let _ = self.write_all(bytes);
        self
    }

    /// For what may be only half of a request, which the other end is right to wait on.
    pub fn finish(&mut self) -> &mut Self {
        let _ = self.0.shutdown(Shutdown::Write);
        self
    }

    /// All that comes until the other end closes.
    pub fn rest(&mut self) -> Vec<u8> {
        let mut heard = Vec::new();
        let _ = self.read_to_end(&mut heard);
        heard
    }
}
