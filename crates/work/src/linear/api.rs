//! One request to Linear's GraphQL API, and what its answer means.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use palfrey_protocol::service::{Answer, Post, Silence};
use palfrey_protocol::{Code, Error, Secret, Time, clip};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Linear counts requests by the hour.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(1);
const USUAL_WAIT: SignedDuration = SignedDuration::from_mins(1);
const MESSAGE_BYTES: usize = 400;
/// The types of error that say nothing of whether a write was made.
const OWN_FAULTS: &[&str] = &["internal error", "network error", "lock timeout", "unknown"];

pub struct Api {
    pub url: String,
    pub key: Secret,
    pub patience: Duration,
    pub post: Post,
}

#[derive(Debug)]
pub enum Trouble {
    /// After these three, the request has had no effect and may yet pass.
    Offline(String),
    BadKey,
    Limited(Time),
    Missing(String),
    Refused(String),
    /// It may have had its effect.
    Unanswered(String),
}

impl Trouble {
    pub fn words(&self) -> String {
        match self {
            Self::Offline(cause) => format!("Linear can't be reached: {cause}."),
            Self::BadKey => "Linear doesn't accept the API key.".into(),
            Self::Limited(until) => {
                let until = until.0.to_zoned_datetime(jiff::tz::TimeZone::system());
                format!("Linear's rate limit is used up until {}.", until.strftime("%H:%M:%S %Z"))
            }
            Self::Missing(said) | Self::Refused(said) => format!("Linear refused: {said}."),
            Self::Unanswered(cause) => format!("Linear gave no proper answer: {cause}."),
        }
    }
}

impl From<Trouble> for Error {
    fn from(trouble: Trouble) -> Self {
        let error = |code| Error::new(code, trouble.words());
        match trouble {
            Trouble::BadKey => {
                error(Code::Upstream).hint("Make a new one in Linear, and run `palfrey linear connect`.")
            }
            Trouble::Limited(_) => error(Code::RateLimited),
            Trouble::Missing(_) => error(Code::NotFound),
            _ => error(Code::Upstream),
        }
    }
}

pub(super) fn body(query: &str, variables: Value) -> String {
    json!({ "query": query, "variables": variables }).to_string()
}

impl Api {
    pub(super) fn ask<T: DeserializeOwned>(&self, query: &str, variables: Value) -> Result<T, Trouble> {
        self.exchange(&body(query, variables))
    }

    /// Linear can give data and errors together. Such data may be short of something, so it is never used.
    pub(super) fn exchange<T: DeserializeOwned>(&self, body: &str) -> Result<T, Trouble> {
        let answer = (self.post)(&self.url, &self.key.0, body, self.patience).map_err(|silence| match silence {
            Silence::Unsent(cause) => Trouble::Offline(self.quote(&cause)),
            Silence::Lost(cause) => Trouble::Unanswered(self.quote(&cause)),
        })?;
        let mut json: Value = serde_json::from_slice(&answer.body).unwrap_or_default();
        let errors = json["errors"].as_array().map_or(&[][..], Vec::as_slice);
        let has = |code: &str, kind: &str| {
            errors.iter().any(|error| error["extensions"]["code"] == code || error["extensions"]["type"] == kind)
        };
        if answer.status == 429 || has("RATELIMITED", "ratelimited") {
            return Err(Trouble::Limited(reset(&answer)));
        }
        if answer.status == 401 || has("AUTHENTICATION_ERROR", "authentication error") {
            return Err(Trouble::BadKey);
        }
        let Some(error) = errors.first() else {
            return match (answer.status, json.get_mut("data").map(Value::take)) {
                (200, Some(data)) => {
                    serde_json::from_value(data).map_err(|cause| Trouble::Unanswered(self.quote(&cause.to_string())))
                }
                (200, None) => Err(Trouble::Unanswered("it is not GraphQL".into())),
                (status, _) => Err(Trouble::Unanswered(format!("HTTP {status}"))),
            };
        };
        let (message, kind) = (error["message"].as_str().unwrap_or_default(), error["extensions"]["type"].as_str());
        let said = self.quote(error["extensions"]["userPresentableMessage"].as_str().unwrap_or(message));
        Err(if answer.status >= 500 || kind.is_some_and(|kind| OWN_FAULTS.contains(&kind)) {
            Trouble::Unanswered(said)
        } else if message.starts_with("Entity not found") {
            Trouble::Missing(said)
        } else {
            Trouble::Refused(said)
        })
    }

    /// Words from outside, which may go into the journal.
    fn quote(&self, text: &str) -> String {
        let text = text.replace(&self.key.0, "[the key]");
        let words = Vec::from_iter(clip(&text, MESSAGE_BYTES).split_whitespace());
        words.join(" ").trim_end_matches('.').to_owned()
    }
}

/// `Retry-After` is in seconds, and each budget's reset in milliseconds since the epoch.
fn reset(answer: &Answer) -> Time {
    let number = |name: &str| answer.headers.get(name)?.to_str().ok()?.trim().parse::<i64>().ok();
    let now = Time::now().0;
    let spent = ["requests", "endpoint-requests", "complexity"].into_iter().filter_map(|budget| {
        number(&format!("x-ratelimit-{budget}-remaining")).filter(|left| *left <= 0)?;
        Some(Timestamp::from_millisecond(number(&format!("x-ratelimit-{budget}-reset"))?).ok()?.duration_since(now))
    });
    let wait = number("retry-after").map(SignedDuration::from_secs).or(spent.max()).unwrap_or(USUAL_WAIT);
    Time(now + wait.clamp(SignedDuration::from_secs(1), LONGEST_WAIT))
}
