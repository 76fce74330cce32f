//! Whether the host listens on the local network, and at which addresses.

use std::net::IpAddr;
use std::time::Duration;

use palfrey_protocol::Lan;
use tokio::sync::watch;

use crate::Host;
use crate::settings::Saved;

/// Bridges to this machine's own containers and virtual machines, where no phone is.
const VIRTUAL: [&str; 10] = ["docker", "br-", "virbr", "vmnet", "vboxnet", "podman", "cni", "lxc", "lxd", "vEthernet"];
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Listening {
    pub wanted: watch::Sender<Option<u16>>,
    pub opened: watch::Sender<Result<Option<u16>, String>>,
}

impl Default for Listening {
    fn default() -> Self {
        Self { wanted: watch::Sender::new(None), opened: watch::Sender::new(Ok(None)) }
    }
}

/// With settings that can't be read, it stays closed.
pub fn wanted(host: &Host) -> Option<u16> {
    Saved::load(&host.paths).ok().filter(|settings| settings.lan).map(|settings| settings.lan_port)
}

/// Opens or closes the listener as the settings now say, and waits for that.
pub fn follow_settings(host: &Host) {
    let (Listening { wanted: port, opened }, now) = (&host.reach.lan, wanted(host));
    let mut opened = opened.subscribe();
    if *port.borrow() != now || opened.borrow().is_err() {
        port.send_replace(now);
        let _ = tokio::runtime::Handle::current()
            .block_on(async { tokio::time::timeout(PATIENCE, opened.changed()).await });
    }
}

/// The addresses are read each time. The listener takes any, so a change needs nothing else.
pub fn describe(host: &Host) -> Option<Lan> {
    let port = host.reach.lan.opened.borrow().clone().ok()??;
    let adapters = if_addrs::get_if_addrs().into_iter().flatten();
    let is_virtual = |name: &str| VIRTUAL.iter().any(|start| name.starts_with(start));
    let mut real = Vec::from_iter(adapters.filter(|adapter| adapter.is_oper_up() && !is_virtual(&adapter.name)));
    // A pairing link names the first, and a phone is less likely to be on the VPN.
    real.sort_by_key(|adapter| adapter.is_p2p());
    let private = real.iter().map(|adapter| adapter.ip()).filter(|ip| matches!(ip, IpAddr::V4(ip) if ip.is_private()));
    Some(Lan { port, addresses: private.take(8).map(|ip| ip.to_string()).collect() })
}
