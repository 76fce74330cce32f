//! The listener on the local network. It has the sealed channel and no more, and tells a phone where it has moved to.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::routing::{get, post};
use axum::serve::Listener;
use axum::{Extension, Router, middleware};
use futures_util::StreamExt;
use palfrey_protocol::service::Handler;
use tokio::net::{TcpListener, UdpSocket};
use tokio::sync::{Semaphore, watch};
use tokio::task::JoinSet;

use crate::sealed::{self, Lasting};
use crate::{guard, http, serve_connection};

/// Apart from loopback's, so that a neighbour can keep out no more than the LAN's own clients.
const CONNECTIONS: usize = 32;

/// Marks a request that came this way.
#[derive(Clone)]
pub(crate) struct ByLan;

/// Listens while the owner wants that.
pub async fn keep(handler: impl Handler) {
    let (mut ports, mut wanted) = (handler.lan_ports(), None);
    loop {
        tokio::select! {
            Some(port) = ports.next() => wanted = port,
            () = serve(&handler, wanted) => {}
        }
    }
}

async fn bind(port: u16) -> io::Result<(TcpListener, UdpSocket, u16)> {
    let listener = TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)).await?;
    let port = listener.local_addr()?.port();
    Ok((listener, UdpSocket::bind((Ipv4Addr::UNSPECIFIED, port)).await?, port))
}

/// It never ends. Dropping it closes the listener and all that came through it.
async fn serve(handler: &impl Handler, port: Option<u16>) {
    match futures_util::future::OptionFuture::from(port.map(bind)).await {
        None => handler.hear_of_lan(Ok(None)),
        Some(Err(cause)) => {
            handler.hear_of_lan(Err(format!("Could not listen on port {}: {cause}.", port.unwrap_or(0))))
        }
        Some(Ok((listener, probes, port))) => {
            handler.hear_of_lan(Ok(Some(port)));
            tokio::join!(accept(handler.clone(), listener), answer_probes(&handler.id().0, probes));
        }
    }
    std::future::pending().await
}

/// It listens at every address, so as to follow their changes. A public one is shut out here.
fn is_near(address: SocketAddr) -> bool {
    matches!(address.ip(), IpAddr::V4(ip) if ip.is_private() || ip.is_link_local() || ip.is_loopback())
}

async fn accept<H: Handler>(handler: H, mut listener: TcpListener) {
    let (_open, lasting) = watch::channel(());
    let router = Router::new()
        .route("/health", get(http::health))
        .route("/sealed", get(sealed::upgrade::<H>).layer(Extension(sealed::Strangers::default())))
        .route("/pair/{nameplate}", post(http::pair::<H>).layer(Extension(ByLan)))
        .layer(middleware::map_response(guard::harden))
        .with_state(handler);
    let (room, mut connections) = (Arc::new(Semaphore::new(CONNECTIONS)), JoinSet::new());
    while let Ok(permit) = Arc::clone(&room).acquire_owned().await {
        let (stream, remote) = Listener::accept(&mut listener).await;
        while connections.try_join_next().is_some() {}
        if is_near(remote) && stream.local_addr().is_ok_and(is_near) && stream.set_nodelay(true).is_ok() {
            let served = serve_connection(stream, router.clone(), Lasting(lasting.clone()));
            connections.spawn(async move { (served.await, drop(permit)) });
        }
    }
}

/// Only one who knows the host's id gets an answer, and that is no longer than the question.
async fn answer_probes(host: &str, socket: UdpSocket) {
    let (question, answer, mut heard) = (format!("palfrey? {host}"), format!("palfrey! {host}"), [0; 64]);
    loop {
        // Windows reports here that an earlier answer did not arrive, which is the asker's loss alone.
        let Ok((length, asker)) = socket.recv_from(&mut heard).await else { continue };
        if heard[..length] == *question.as_bytes() && is_near(asker) {
            let _ = socket.send_to(answer.as_bytes(), asker).await;
        }
    }
}
