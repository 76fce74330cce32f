//! The HTTP routes.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router, middleware};
use palfrey_protocol::limits::REQUEST_BYTES;
use palfrey_protocol::service::{Handler, Request};
use palfrey_protocol::{Code, Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tokio::sync::Semaphore;

use crate::guard::{self, Peer};
use crate::lan::ByLan;
use crate::{app, hook, sealed, socket};

/// The largest body that is read from a caller who has shown no credential.
pub const STRANGER_BYTES: usize = 4096;
pub const BODY_PATIENCE: Duration = Duration::from_secs(30);

pub fn router<H: Handler>(handler: H) -> Router {
    let strangers = Extension(Arc::new(Semaphore::new(socket::STRANGERS)));
    let wrong_method = async || {
        (StatusCode::METHOD_NOT_ALLOWED, refusal(Error::invalid("That address doesn't take this HTTP method.")))
    };
    let local = Router::new()
        .route("/rpc/{method}", post(call::<H>))
        .route("/session", post(redeem::<H>))
        .route("/ws", get(socket::upgrade::<H>).layer(strangers))
        .method_not_allowed_fallback(wrong_method)
        .route_layer(middleware::from_fn(guard::local));
    Router::new()
        .route("/health", get(health))
        .route("/sealed", get(sealed::upgrade::<H>).layer(Extension(sealed::Strangers::default())))
        .route("/pair/{nameplate}", post(pair::<H>).layer(middleware::map_response(guard::for_any_origin)))
        .fallback(app::file)
        .method_not_allowed_fallback(wrong_method)
        .layer(middleware::from_fn_with_state(handler.clone(), guard::tunnelled::<H>))
        .merge(local)
        // These come under any name, and gain nothing but by their secret.
        .route("/hook/{*path}", post(hook::deliver::<H>))
        .layer(middleware::map_response(guard::harden))
        .with_state(handler)
}

pub async fn health() -> Json<Value> {
    Json(json!({ "ok": true }))
}

pub fn refusal(error: Error) -> Response {
    let status = match error.code {
        Code::Invalid => StatusCode::BAD_REQUEST,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::Unauthorized => StatusCode::UNAUTHORIZED,
        Code::Forbidden => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::Conflict | Code::Settled | Code::Stale | Code::Tampered | Code::NoAgent | Code::NoSandbox => {
            StatusCode::CONFLICT
        }
        Code::NoPhone | Code::SwitchedOff | Code::Denied | Code::WantsSecret => StatusCode::CONFLICT,
        Code::Unavailable | Code::Unreachable | Code::Unknown => StatusCode::SERVICE_UNAVAILABLE,
        Code::RateLimited => StatusCode::TOO_MANY_REQUESTS,
        Code::Upstream => StatusCode::BAD_GATEWAY,
        Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (status, Json(json!({ "error": error }))).into_response()
}

fn respond(outcome: Result<impl Serialize>) -> Response {
    outcome.map_or_else(refusal, |result| Json(result).into_response())
}

pub async fn read_body(headers: &HeaderMap, body: Body, limit: usize) -> Result<Bytes> {
    let too_large = || Error::new(Code::TooLarge, format!("A request can be at most {} KiB.", limit / 1024));
    let declared = headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    if declared.is_some_and(|length| length > limit as u64) {
        return Err(too_large());
    }
    let read = tokio::time::timeout(BODY_PATIENCE, to_bytes(body, limit)).await;
    read.map_err(|_| Error::invalid("The request's body never arrived."))?.map_err(|_| too_large())
}

async fn read_json<T: DeserializeOwned>(headers: &HeaderMap, body: Body, limit: usize) -> Result<T> {
    let bytes = read_body(headers, body, limit).await?;
    serde_json::from_slice(if bytes.is_empty() { b"{}" } else { &bytes })
        .map_err(|cause| Error::invalid(format!("The body is not the JSON object that was expected: {cause}.")))
}

async fn call<H: Handler>(
    State(handler): State<H>,
    Path(method): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let outcome = async {
        let credential = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, token)) = credential.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(Error::new(Code::Unauthorized, "The request has no bearer token.")
                .hint("`palfrey clients add LABEL` makes one."));
        };
        let who = handler.authenticate(token.trim())?;
        let mut params: Map<String, Value> = read_json(&headers, body, REQUEST_BYTES).await?;
        let id = match params.remove("request_id") {
            None | Some(Value::Null) => None,
            Some(Value::String(id)) => Some(id),
            Some(_) => return Err(Error::invalid("`request_id` must be a string.")),
        };
        let keyed = || headers.get("idempotency-key").map(|key| String::from_utf8_lossy(key.as_bytes()).into_owned());
        handler.call(who, Request { method, params: params.into(), id: id.or_else(keyed) }).await
    };
    respond(outcome.await)
}

async fn redeem<H: Handler>(
    State(handler): State<H>,
    Extension(peer): Extension<Option<Peer>>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let link = read_json(&headers, body, STRANGER_BYTES).await;
    respond(link.and_then(|link| match peer.is_some_and(Peer::is_another_user) {
        true => Err(Error::new(Code::Forbidden, "That link is for the user who runs Palfrey.")),
        false => handler.redeem(link),
    }))
}

pub(crate) async fn pair<H: Handler>(
    State(handler): State<H>,
    Path(nameplate): Path<String>,
    by_lan: Option<axum::Extension<ByLan>>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let answer = async {
        handler.pair(nameplate, read_body(&headers, body, STRANGER_BYTES).await?.into(), by_lan.is_some()).await
    };
    answer.await.map_or_else(refusal, IntoResponse::into_response)
}
