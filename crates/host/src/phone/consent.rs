//! Whether a task's grants cover a call, and the question to ask if they don't. Pure.

use palfrey_protocol::phone_tools::{PHONE_TOOLS, is_number};
use palfrey_protocol::{Error, PhoneRequest, Result, fenced, split_grant};

use super::numbers;

const SMS: &str = "send-sms-message";
const TRIGGERED: &str = "triggered";

/// The phone's tools among a task's grants, each with what follows its colon.
fn grants(allow: &[String]) -> impl Iterator<Item = (&'static str, Option<&str>)> {
    allow.iter().filter_map(|grant| {
        let (tool, scope) = split_grant(grant);
        Some((PHONE_TOOLS.iter().find(|known| tool == known.name)?.name, scope))
    })
}

pub fn names_phone(allow: &[String]) -> bool {
    grants(allow).next().is_some()
}

/// `is_exposed` says that outside text can reach the run.
pub fn is_granted(allow: &[String], request: &PhoneRequest, is_exposed: bool, region: Option<&str>) -> bool {
    grants(allow).filter(|(tool, _)| *tool == request.tool()).any(|(_, scope)| match request {
        PhoneRequest::SendSms(sms) => scope.is_some_and(|number| numbers::are_same(number, &sms.to, region)),
        _ => request.acts() || !is_exposed || scope == Some(TRIGGERED),
    })
}

/// What "Always for this task" adds to its grants, and the question in Markdown.
pub fn question(request: &PhoneRequest, is_exposed: bool) -> (String, String) {
    let (grant, note) = match request {
        PhoneRequest::SendSms(sms) => {
            (format!("{SMS}:{}", sms.to.trim()), "\n\n\"Always\" allows any text to this number.")
        }
        _ if is_exposed && !request.acts() => (
            format!("{}:{TRIGGERED}", request.tool()),
            "\n\nOutside text can reach this run, and could make it send what it reads anywhere.",
        ),
        PhoneRequest::ReadCalendar(_) => (request.tool().to_owned(), "\n\n\"Always\" allows any dates."),
        _ => (request.tool().to_owned(), ""),
    };
    let details = Some(request.details())
        .filter(|details| !details.is_empty())
        .map(|details| format!("\n\n{}", fenced("", &details)));
    (grant, format!("May it {}?{}{note}", request.deed(), details.unwrap_or_default()))
}

/// Refuses a grant for the phone that could never apply.
pub fn check_grants(allow: &[String]) -> Result<()> {
    for (tool, scope) in grants(allow).filter_map(|(tool, scope)| Some((tool, scope?))) {
        let (fits, form) =
            if tool == SMS { (is_number(scope), "+12025550123") } else { (scope == TRIGGERED, TRIGGERED) };
        if !fits {
            return Err(
                Error::invalid(format!("{scope:?} can't follow {tool}.")).hint(format!("For example: {tool}:{form}"))
            );
        }
    }
    Ok(())
}
