//! Starting a relay, and taking its connections.

use std::fs::File;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::Listener;
use palfrey_disk::open_private;
use palfrey_protocol::{Code, Error, Result, address};
use palfrey_transport::serve_connection;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::desk::{self, Desk};
use crate::limits::{Seats, caller};
use crate::nats::{Authority, Cluster, own};
use crate::routes::{STRANGERS, router};
use crate::state::Relay;
use crate::tls::Certificate;
use crate::{Registry, admin};

/// Those that have not become WebSockets.
const CONNECTIONS: usize = 2048;
const HANDSHAKE: Duration = Duration::from_secs(10);
/// After a crash, a host's last sighting is at most this much too early.
const ROLL_CALL: Duration = Duration::from_secs(60);

pub struct Options {
    pub dir: PathBuf,
    pub listen: SocketAddr,
    /// Its public address. By default it is where it listens.
    pub url: Option<String>,
    /// The chain's file, and the key's.
    pub certificate: Option<[PathBuf; 2]>,
    pub behind_proxy: bool,
    /// With none, it runs a server of its own.
    pub nats: Vec<String>,
    pub account_key: Option<PathBuf>,
    pub account: Option<String>,
}

pub struct Server {
    pub address: String,
    pub listens_at: SocketAddr,
    relay: Arc<Relay>,
    listener: TcpListener,
    certificate: Option<Certificate>,
    _lock: File,
}

impl Server {
    pub async fn start(options: Options) -> Result<Self> {
        let Options { dir, listen, url, certificate, behind_proxy, mut nats, account_key, account } = options;
        let (registry, lock) = (Registry::open(&dir)?, open_private(&dir.join("relay.lock"))?);
        lock.try_lock().map_err(|_| {
            Error::new(Code::Conflict, "The relay is running already.")
                .hint("`palfrey relay info` shows its address and process.")
        })?;
        let certificate = certificate.map(Certificate::open).transpose()?;
        let listener = TcpListener::bind(listen).await;
        let listener = listener
            .map_err(|cause| Error::new(Code::Unavailable, format!("Could not listen at {listen}: {cause}.")))?;
        let listens_at = listener.local_addr().map_err(Error::doing("listen"))?;
        let address = match url {
            Some(url) => address::origin(&url)?,
            None if listens_at.ip().is_unspecified() || behind_proxy => {
                return Err(Error::invalid("The relay can't tell its public address.")
                    .hint("Give it: --url https://relay.example"));
            }
            None => address::origin(&format!("http{}://{listens_at}", if certificate.is_some() { "s" } else { "" }))?,
        };
        // Each host takes two files here, and one in NATS.
        palfrey_os::process::allow_many_files().unwrap_or_else(|cause| tracing::warn!("{cause}"));

        let authority = Authority::open(&dir, account_key.as_deref(), account)?;
        if nats.is_empty() {
            nats.push(own::start(&dir).await?);
        }
        let cluster = Cluster::new(&nats, authority)?;
        let (nats, (desk, unsent)) = (cluster.connect().await?, Desk::new());
        registry.set_address(&address)?;
        let relay = Arc::new(Relay::new(registry, cluster, desk, behind_proxy));
        tokio::spawn(desk::keep(Arc::clone(&relay), nats, unsent));
        admin::listen(&dir, Arc::clone(&relay))?;
        Ok(Self { address, listens_at, relay, listener, certificate, _lock: lock })
    }

    pub async fn serve(mut self, until: impl Future<Output = ()>) -> Result<()> {
        let relay = Arc::clone(&self.relay);
        let roll_call =
            || relay.registry().mark_seen(&Vec::from_iter(relay.hosts.callers().iter().map(String::as_str)));
        let roll_calls = async {
            loop {
                tokio::time::sleep(ROLL_CALL).await;
                roll_call().unwrap_or_else(|error| tracing::error!("{error}"));
            }
        };
        tokio::select! {
            () = self.accept() => {}
            () = roll_calls => {}
            () = until => {}
        }
        roll_call()
    }

    async fn accept(&mut self) {
        let (router, room, seats) =
            (router(Arc::clone(&self.relay)), Arc::new(Semaphore::new(CONNECTIONS)), Seats::default());
        let most = if self.relay.behind_proxy { CONNECTIONS } else { STRANGERS };
        while let Ok(permit) = Arc::clone(&room).acquire_owned().await {
            let (stream, peer) = Listener::accept(&mut self.listener).await;
            let Some(seat) = seats.take(&caller(peer.ip()), most).filter(|_| stream.set_nodelay(true).is_ok()) else {
                continue;
            };
            let (router, tls) = (router.clone(), self.certificate.as_mut().map(Certificate::acceptor));
            tokio::spawn(async move {
                match tls {
                    None => serve_connection(stream, router, peer.ip()).await,
                    Some(tls) => {
                        if let Ok(Ok(stream)) = timeout(HANDSHAKE, tls.accept(stream)).await {
                            serve_connection(stream, router, peer.ip()).await;
                        }
                    }
                }
                drop((permit, seat));
            });
        }
    }
}
