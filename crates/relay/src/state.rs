//! What a running relay holds in memory.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use palfrey_protocol::relay::{Ticket, subject};
use tokio::sync::watch;

use crate::Registry;
use crate::desk::Desk;
use crate::limits::{Rate, Seats, lock};
use crate::nats::Cluster;

const MIB: f64 = 1024.0 * 1024.0;

pub struct Relay {
    registry: Mutex<Registry>,
    pub cluster: Cluster,
    pub desk: Desk,
    pub behind_proxy: bool,
    /// Each open pairing code's first part, with its host and when it lapses.
    pub nameplates: Mutex<HashMap<String, (String, Instant)>>,
    /// Connections and rates go by mailbox, since a host can make as many clients as it likes.
    pub hosts: Seats,
    pub clients: Seats,
    /// Connections that have shown no ticket, by address.
    pub strangers: Seats,
    /// Bytes, both ways together.
    pub host_rate: Rate,
    pub client_rate: Rate,
    /// What a host sends to the relay itself, unasked.
    pub desk_rate: Rate,
    /// Steps of pairings, by address.
    pub tries: Rate,
    /// For each host that has connections, what makes them check their tickets again.
    rechecks: Mutex<HashMap<String, watch::Sender<()>>>,
    pub dropped: AtomicU64,
}

impl Relay {
    pub fn new(registry: Registry, cluster: Cluster, desk: Desk, behind_proxy: bool) -> Self {
        let (nameplates, hosts, clients, strangers, rechecks, dropped) = Default::default();
        Self {
            registry: Mutex::new(registry),
            cluster,
            desk,
            behind_proxy,
            nameplates,
            hosts,
            clients,
            strangers,
            host_rate: Rate::new(16.0 * MIB, 32.0 * MIB),
            client_rate: Rate::new(8.0 * MIB, 16.0 * MIB),
            desk_rate: Rate::new(2.0, 50.0),
            tries: Rate::new(0.5, 30.0),
            rechecks,
            dropped,
        }
    }

    pub fn registry(&self) -> MutexGuard<'_, Registry> {
        lock(&self.registry)
    }

    pub fn count_dropped(&self) {
        self.dropped.fetch_add(1, Ordering::Relaxed);
    }

    /// Ends when the ticket is no longer good.
    pub async fn revoked(&self, ticket: &Ticket) {
        let mut recheck = lock(&self.rechecks).entry(ticket.mailbox.clone()).or_default().subscribe();
        while self.registry().honours(ticket) != Ok(false) && recheck.changed().await.is_ok() {}
    }

    /// Of one host's connections, or of all.
    pub fn recheck(&self, mailbox: Option<&str>) {
        let mut rechecks = lock(&self.rechecks);
        match mailbox {
            Some(mailbox) => rechecks.get(mailbox).into_iter().for_each(|recheck| recheck.send_replace(())),
            None => rechecks.retain(|_, recheck| recheck.send(()).is_ok()),
        }
    }

    /// Tells its clients, if that was the host's last connection.
    pub fn host_left(&self, mailbox: &str) {
        self.registry().mark_seen(&[mailbox]).unwrap_or_else(|error| tracing::error!("{error}"));
        if !self.hosts.has(mailbox) {
            self.desk.publish(subject(mailbox, "all"), None, Vec::new());
        }
    }
}
