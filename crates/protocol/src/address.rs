//! The addresses of relays, tunnels and apps, as people type them.

use std::net::IpAddr;

use http::Uri;

use crate::{Error, Result, clip};

/// Whether the name means nothing beyond this machine or its own network.
pub fn is_local(name: &str) -> bool {
    match name.trim_matches(['[', ']']).parse() {
        Ok(IpAddr::V4(ip)) => ip.is_loopback() || ip.is_private() || ip.is_link_local(),
        Ok(IpAddr::V6(ip)) => ip.is_loopback() || ip.is_unique_local(),
        Err(_) => {
            let last = name.trim_end_matches('.').rsplit_once('.').map(|(_, last)| last);
            last.is_none_or(|last| ["localhost", "local", "internal", "invalid", "test", "lan", "arpa"].contains(&last))
        }
    }
}

/// The host's name in an address.
pub fn name_in(address: &str) -> Option<String> {
    address.parse::<Uri>().ok()?.host().map(str::to_ascii_lowercase)
}

/// The origin that is meant, in the spelling that browsers give it. Only a local one may be plain HTTP.
pub fn origin(typed: &str) -> Result<String> {
    let typed = typed.trim().to_ascii_lowercase();
    let refuse = |why: &str| {
        Error::invalid(format!("{:?} {why}.", clip(&typed, 200)))
            .hint("Give it as https://name.example, with a port if it needs one.")
    };
    let whole = if typed.contains("://") { typed.clone() } else { format!("https://{typed}") };
    let uri: Uri = whole.parse().map_err(|_| refuse("is not an address"))?;
    let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
        return Err(refuse("is not a web address"));
    };
    let (name, port) = (authority.host(), authority.port_u16());
    let plain = port.map_or(name.to_owned(), |port| format!("{name}:{port}"));
    if name.is_empty() || authority.as_str() != plain || uri.path() != "/" || uri.query().is_some() {
        return Err(refuse("is more than a name and a port"));
    }
    if scheme == "http" && !is_local(name) {
        return Err(refuse("is not HTTPS, and so would send credentials in the clear"));
    }
    let is_usual = port == Some(if scheme == "http" { 80 } else { 443 });
    Ok(format!("{scheme}://{}", if is_usual { name } else { &plain }))
}

/// The WebSocket at this path of an origin.
pub fn socket(origin: &str, path: &str) -> String {
    format!("ws{}{path}", origin.trim_start_matches("http"))
}
