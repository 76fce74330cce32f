//! Webhooks, in the forms that senders offer.

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use http_body_util::LengthLimitError;
use palfrey_protocol::limits::EVENT_BYTES;
use palfrey_protocol::rpc::DONE;
use palfrey_protocol::service::{Delivery, Handler};
use palfrey_protocol::{Error, LINEAR_HOOK, TaskId};

use crate::http::{BODY_PATIENCE, refusal};

const DELIVERY_IDS: &[&str] = &["idempotency-key", "x-github-delivery", "webhook-id", "x-gitlab-event-uuid"];

pub async fn deliver<H: Handler>(
    State(handler): State<H>,
    Path(path): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let (task, in_path) = path.trim_end_matches('/').split_once('/').unzip();
    let bearer = header("authorization").and_then(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, secret)| secret.trim());
    let is_too_long = header("content-length").and_then(|length| length.parse::<u64>().ok()) > Some(EVENT_BYTES as u64);
    let body = match tokio::time::timeout(BODY_PATIENCE, read(body, is_too_long)).await {
        Ok(Ok(body)) => body,
        _ => return refusal(Error::invalid("The request's body never arrived.")),
    };
    let githubs = header("x-hub-signature-256").and_then(|value| value.strip_prefix("sha256="));
    // Linear sends again whatever is not answered with a 200.
    let is_linears = task.unwrap_or(path.trim_end_matches('/')) == LINEAR_HOOK;
    let status = if is_linears { StatusCode::OK } else { StatusCode::ACCEPTED };
    let delivery = Delivery {
        task: TaskId(task.unwrap_or(path.trim_end_matches('/')).to_owned()),
        secrets: [in_path, bearer, header("x-gitlab-token")].into_iter().flatten().map(str::to_owned).collect(),
        signature: if is_linears { header("linear-signature") } else { githubs }.map(str::to_owned),
        id: DELIVERY_IDS.iter().find_map(|name| header(name)).map(str::to_owned),
        body,
    };
    handler.deliver(delivery).await.map_or_else(refusal, |()| (status, Json(DONE)).into_response())
}

/// None if it is too long.
async fn read(body: Body, is_too_long: bool) -> Result<Option<Vec<u8>>, axum::Error> {
    if is_too_long {
        return Ok(None);
    }
    match to_bytes(body, EVENT_BYTES).await {
        Err(cause) if std::error::Error::source(&cause).is_some_and(|it| it.is::<LengthLimitError>()) => Ok(None),
        read => read.map(|bytes| Some(bytes.into())),
    }
}
