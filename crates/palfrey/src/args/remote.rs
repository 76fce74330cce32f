//! The arguments of `init`, `phone`, `hosts` and `relay`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::Paging;

#[derive(Args)]
pub struct Init {
    /// Take the defaults, ask nothing and install no agent
    #[arg(long)]
    pub yes: bool,
    /// Enrol at a relay, with what `relay token` printed there; - reads it from standard input
    #[arg(long, value_name = "T", conflicts_with_all = ["tunnel", "local"])]
    pub token: Option<String>,
    /// Use no relay: this is the HTTPS address of your own tunnel to the daemon's port
    #[arg(long, value_name = "ADDRESS", conflicts_with = "local")]
    pub tunnel: Option<String>,
    /// Have pairing links open the app at this address, where you serve it yourself
    #[arg(long, value_name = "ADDRESS", conflicts_with = "local")]
    pub app: Option<String>,
    /// Leave the relay or the tunnel
    #[arg(long)]
    pub local: bool,
}

#[derive(Subcommand)]
pub enum Phone {
    /// Show which client is linked, and what it lends
    Show,
    /// List each use of the phone, newest first
    Activity(Paging),
}

#[derive(Subcommand)]
pub enum Hosts {
    /// List the hosts that this machine has paired with
    List,
    /// Delete this machine's key for a host, and have the host revoke it
    Forget {
        /// Its name, as `hosts list` gives it
        host: String,
    },
}

#[derive(Subcommand)]
pub enum Relay {
    /// Run a relay in the foreground
    Serve(Box<Serve>),
    /// Make a token that enrols one host
    Token {
        /// A name for it in the list of hosts
        label: Option<String>,
    },
    /// List or revoke the relay's hosts
    Hosts {
        #[command(subcommand)]
        command: Option<RelayHosts>,
    },
    /// Show how the running relay stands
    Info,
    /// Print the lines that make a NATS cluster of your own trust this relay
    NatsConfig,
    /// Write the web app's files, to serve them from an origin of your own
    App {
        /// The folder to write them into
        dir: PathBuf,
    },
}

fn socket(typed: &str) -> Result<SocketAddr, &'static str> {
    let whole = if typed.starts_with(':') { format!("0.0.0.0{typed}") } else { typed.to_owned() };
    whole
        .to_socket_addrs()
        .ok()
        .and_then(|mut all| all.next())
        .ok_or("Give an address and a port, such as 0.0.0.0:443.")
}

#[derive(Args)]
pub struct Serve {
    /// The address and port to listen at
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7257", value_parser = socket)]
    pub listen: SocketAddr,
    /// Its public address, which tokens carry [default: where it listens]
    #[arg(long, value_name = "ADDRESS")]
    pub url: Option<String>,
    /// Serve HTTPS with this chain of certificates; a renewed one is taken up
    #[arg(long, value_name = "FILE", requires = "key")]
    pub cert: Option<PathBuf>,
    /// The certificate's key
    #[arg(long, value_name = "FILE", requires = "cert")]
    pub key: Option<PathBuf>,
    /// Take each caller's address from a TLS proxy's X-Forwarded-For
    #[arg(long)]
    pub behind_proxy: bool,
    /// Join the cluster of these servers, and run no nats-server
    #[arg(long, value_name = "URL", value_delimiter = ',')]
    pub nats: Vec<String>,
    /// The seed of the account to use there [default: the relay's own, from nats-config]
    #[arg(long, value_name = "FILE", requires = "nats")]
    pub account_key: Option<PathBuf>,
    /// That account's public key, if the seed is one of its signing keys
    #[arg(long, value_name = "KEY", requires = "account_key")]
    pub account: Option<String>,
}

#[derive(Subcommand)]
pub enum RelayHosts {
    /// List the hosts and unused tokens
    List(Paging),
    /// Cut off a host and its clients, at once
    Revoke {
        /// The host, as `relay hosts list` gives it
        id: String,
    },
}

#[derive(Subcommand)]
pub enum Clients {
    /// List the clients that have access
    List(super::Paging),
    /// Make a bearer token for a script; it can't confirm, pair or grant
    Add {
        /// A name for it in the list of clients
        label: String,
    },
    /// Make a paired client the linked one; with no id, none is
    Link {
        /// The client, as `clients list` gives it
        id: Option<String>,
    },
    /// Take back one client's access, at once
    Revoke {
        /// The client, as `clients list` gives it
        id: String,
    },
    /// Take back every client's access
    RevokeAll,
}
