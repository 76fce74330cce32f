//! The HTTP requests that Palfrey makes. They block, and trust the system's certificates.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use axum::http::Response;
use palfrey_protocol::limits::REQUEST_BYTES;
use palfrey_protocol::relay::{Enrolment, Ticket};
use palfrey_protocol::service::{Answer, Silence};
use palfrey_protocol::{Code, Error, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::config::ConfigBuilder;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Timeout};

const PATIENCE: Duration = Duration::from_secs(15);
const DOWNLOAD: Duration = Duration::from_secs(600);
const ANSWER_BYTES: u64 = 16 * 1024;

#[allow(
    deprecated,
    reason = "it lacks post-quantum key exchange, but the other provider is far harder to cross-compile"
)]
pub fn tls_provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

pub fn config() -> ConfigBuilder<AgentScope> {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = RootCerts::from(roots.iter().map(|root| Certificate::from_der(root).to_owned()));
    let tls = TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(tls_provider()).build();
    Agent::config_builder().tls_config(tls).timeout_global(Some(PATIENCE)).max_redirects(0).http_status_as_error(false)
}

pub fn body(response: &mut Response<ureq::Body>) -> Result<Vec<u8>, ureq::Error> {
    response.body_mut().with_config().limit(ANSWER_BYTES).read_to_vec()
}

/// To a relay or a tunnel. Like the channel that follows, it goes through no proxy.
pub fn post(origin: &str, path: &str, sent: &[u8]) -> Result<Vec<u8>> {
    #[derive(Deserialize)]
    struct Refusal {
        error: Error,
    }
    let unreachable = |cause| crate::carrier::unreachable(origin, cause);
    let mut response =
        config().proxy(None).build().new_agent().post(format!("{origin}{path}")).send(sent).map_err(unreachable)?;
    let (status, answer) = (response.status(), body(&mut response).map_err(unreachable)?);
    match serde_json::from_slice(&answer) {
        _ if status.is_success() => Ok(answer),
        Ok(Refusal { error }) => Err(error),
        Err(_) => Err(Error::new(Code::Unavailable, format!("{origin} answered {status}, and not as Palfrey does."))),
    }
}

pub fn post_for_json<T: DeserializeOwned>(origin: &str, path: &str, sent: &[u8]) -> Result<T> {
    serde_json::from_slice(&post(origin, path, sent)?).map_err(Error::doing(format_args!("understand {origin}")))
}

/// Only loopback is reached without TLS, and a proxy must not see that key.
pub fn post_to_api(url: &str, key: &str, body: &str, patience: Duration) -> Result<Answer, Silence> {
    let config = config().timeout_global(Some(patience)).timeout_connect(Some(patience / 2));
    let agent = if url.starts_with("https:") { config } else { config.proxy(None) }.build().new_agent();
    let silence = |cause: ureq::Error| match &cause {
        ureq::Error::HostNotFound
        | ureq::Error::ConnectionFailed
        | ureq::Error::Http(_)
        | ureq::Error::Timeout(Timeout::Resolve | Timeout::Connect) => Silence::Unsent(cause.to_string()),
        ureq::Error::Io(cause) if cause.kind() == ErrorKind::ConnectionRefused => Silence::Unsent(cause.to_string()),
        ureq::Error::Io(cause) => Silence::Lost(cause.to_string()),
        ureq::Error::Timeout(_) => Silence::Lost(format!("none came in {} s", patience.as_secs())),
        _ => Silence::Lost(cause.to_string()),
    };
    let request = agent.post(url).header("authorization", key).content_type("application/json");
    let (head, mut answer) = request.send(body).map_err(silence)?.into_parts();
    let body = answer.with_config().limit(REQUEST_BYTES as u64).read_to_vec().map_err(silence)?;
    Ok(Answer { status: head.status.as_u16(), headers: head.headers, body })
}

pub fn enrol(address: &str, enrolment: &Enrolment) -> Result<Ticket> {
    let enrolled =
        post_for_json(address, "/enrol", &serde_json::to_vec(enrolment).map_err(Error::doing("encode a token"))?);
    // To the host's own caller, these two would mean that the daemon had gone or had turned them away.
    enrolled.map_err(|error| match error.code {
        Code::Unavailable | Code::Unauthorized => Error { code: Code::Conflict, ..error },
        _ => error,
    })
}

/// Whether Palfrey answers at this origin.
pub fn is_healthy(origin: &str) -> Result<()> {
    let answer =
        config().proxy(None).http_status_as_error(true).build().new_agent().get(format!("{origin}/health")).call();
    answer.map(drop).map_err(|cause| crate::carrier::unreachable(origin, cause))
}

/// A file of at most this size. It follows redirects, but never from HTTPS to HTTP.
pub fn download(url: &str, most: u64) -> Result<Vec<u8>> {
    let config = config()
        .timeout_global(Some(DOWNLOAD))
        .timeout_connect(Some(PATIENCE))
        .max_redirects(5)
        .http_status_as_error(true);
    let answer = config.https_only(url.starts_with("https:")).build().new_agent().get(url).call();
    answer.and_then(|mut it| it.body_mut().with_config().limit(most).read_to_vec()).map_err(|cause| match cause {
        ureq::Error::StatusCode(status @ ..500) => Error::new(Code::NotFound, format!("{url} answered {status}.")),
        cause => crate::carrier::unreachable(url, cause),
    })
}
