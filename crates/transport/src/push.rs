//! Sending one Web Push: RFC 8030, encrypted by RFC 8291 and signed by RFC 8292.

use std::time::Duration;

use axum::http::Uri;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use palfrey_protocol::service::Unsent;
use palfrey_protocol::{Code, Error, Notice, NoticeKind, Subscription, Time, clip};
use serde_json::json;
use web_push_native::p256::ecdsa::signature::Signer;
use web_push_native::p256::ecdsa::{Signature, SigningKey};
use web_push_native::{Auth, p256};

use crate::fetch;

/// How long the service keeps it for a phone that is off.
const LIFE_SECONDS: u32 = 24 * 3600;
/// Apple asks that a token be renewed at most hourly, and last at most a day.
const TOKEN_SECONDS: i64 = 6 * 3600;

fn authorization(key: &str, audience: &str, contact: Option<&str>) -> Option<String> {
    let key = SigningKey::from_slice(&URL_SAFE_NO_PAD.decode(key).ok()?).ok()?;
    let mut claims = json!({ "aud": audience, "exp": (Time::now().0.as_second() / TOKEN_SECONDS + 2) * TOKEN_SECONDS });
    contact.into_iter().for_each(|contact| claims["sub"] = contact.into());
    let signed = [json!({ "typ": "JWT", "alg": "ES256" }), claims]
        .map(|part| URL_SAFE_NO_PAD.encode(part.to_string()))
        .join(".");
    let signature: Signature = key.sign(signed.as_bytes());
    let public = URL_SAFE_NO_PAD.encode(key.verifying_key().to_encoded_point(false));
    Some(format!("vapid t={signed}.{}, k={public}", URL_SAFE_NO_PAD.encode(signature.to_bytes())))
}

fn encrypted(Subscription { p256dh, auth, .. }: &Subscription, notice: &Notice) -> Option<Vec<u8>> {
    let key = p256::PublicKey::from_sec1_bytes(&URL_SAFE_NO_PAD.decode(p256dh).ok()?).ok()?;
    let auth = Auth::from_exact_iter(URL_SAFE_NO_PAD.decode(auth).ok()?)?;
    web_push_native::encrypt(serde_json::to_vec(notice).ok()?, &key, &auth).ok()
}

pub fn send(subscription: &Subscription, contact: Option<&str>, notice: &Notice) -> Result<(), Unsent> {
    let unfit = || Unsent::Refused(Error::invalid("Its push subscription's keys can't be used."));
    let endpoint: Uri = subscription.endpoint.parse().map_err(|_| unfit())?;
    let service = endpoint.authority().ok_or_else(unfit)?.to_string();
    let authorization =
        authorization(&subscription.vapid_key, &format!("https://{service}"), contact).ok_or_else(unfit)?;
    let is_urgent = !matches!(notice.kind, NoticeKind::Finished | NoticeKind::Report);
    let request = fetch::config().build().new_agent().post(endpoint);
    let request = request
        .header("Authorization", authorization)
        .header("TTL", LIFE_SECONDS)
        .header("Urgency", if is_urgent { "high" } else { "normal" })
        .header("Content-Encoding", "aes128gcm")
        .content_type("application/octet-stream");
    let failed = |what: String| Error::new(Code::Unavailable, format!("The push service at {service} {what}"));
    let sent = request.send(encrypted(subscription, notice).ok_or_else(unfit)?);
    let mut response = sent.map_err(|cause| Unsent::ForNow(failed(format!("can't be reached: {cause}.")), None))?;

    let said = String::from_utf8_lossy(&fetch::body(&mut response).unwrap_or_default()).into_owned();
    let error = failed(format!("answered {}. {}", response.status(), clip(&said, 200).trim()));
    let asked = response.headers().get("retry-after").and_then(|value| value.to_str().ok()).and_then(wait);
    match response.status().as_u16() {
        200..300 => Ok(()),
        404 | 410 => Err(Unsent::Gone),
        408 | 429 | 500.. => Err(Unsent::ForNow(error, asked)),
        400..=403 if contact.is_none() => Err(Unsent::Refused(
            error.hint("It may want a real address: `palfrey settings set --push-contact mailto:you@example.com`."),
        )),
        _ => Err(Unsent::Refused(error)),
    }
}

/// `Retry-After` is seconds, or a date.
fn wait(text: &str) -> Option<Duration> {
    let until = || jiff::fmt::rfc2822::parse(text).ok()?.timestamp().duration_since(Time::now().0).try_into().ok();
    text.parse().ok().map(Duration::from_secs).or_else(until)
}
