//! The tools that use the linked phone. Their arguments keep Palmier's names.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::limits::{PHONE_REQUEST_BYTES, SMS_CHARS};
use crate::tools::{Definition, read, schema};
use crate::{Capability, Code, Error, Result, Time};

macro_rules! arguments {
    ($($name:ident $fields:tt)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        pub struct $name $fields
    )*};
}

arguments! {
    NoArguments {}
    ContactQuery {
        /// Only those with this in their name, number or address.
        pub query: Option<String>,
    }
    NewContact { pub name: String, pub phone: Option<String>, pub email: Option<String> }
    CalendarRange {
        /// RFC 3339, with an offset. By default now.
        #[schemars(with = "Option<String>")]
        pub start_date: Option<Time>,
        /// By default a week after the start.
        #[schemars(with = "Option<String>")]
        pub end_date: Option<Time>,
    }
    NewCalendarEvent {
        pub title: String,
        /// RFC 3339, with an offset.
        #[schemars(with = "String")]
        pub start_time: Time,
        #[schemars(with = "String")]
        pub end_time: Time,
        pub location: Option<String>,
        pub description: Option<String>,
    }
    Sms {
        /// One phone number.
        pub to: String,
        pub body: String,
    }
    Email {
        /// Addresses, with commas between.
        pub to: String,
        pub subject: Option<String>,
        pub body: Option<String>,
        pub cc: Option<String>,
        pub bcc: Option<String>,
    }
    Alarm { pub title: String, pub description: Option<String> }
    Ringer { pub mode: RingerMode }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum RingerMode {
    Normal,
    Vibrate,
    Silent,
}

macro_rules! phone_tools {
    ($($name:literal => $variant:ident($input:ident), $capability:ident, $acts:literal, $example:literal, $description:literal;)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
        #[serde(tag = "tool", content = "arguments")]
        pub enum PhoneRequest {
            $(#[serde(rename = $name)] $variant($input),)*
        }

        pub const PHONE_TOOLS: &[Definition] =
            &[$(Definition { name: $name, role: None, description: $description, example: $example, schema: schema::<$input> },)*];

        pub fn gives_data(tool: &str) -> bool {
            $((tool == $name && !$acts))||*
        }

        impl PhoneRequest {
            /// None if no phone tool has this name.
            pub(crate) fn parse(name: &str, arguments: Value) -> Option<Result<Self>> {
                match name {
                    $($name => Some(read($name, $example, arguments).map(Self::$variant)),)*
                    _ => None,
                }
            }

            pub fn tool(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)* }
            }

            pub fn capability(&self) -> Capability {
                match self { $(Self::$variant(_) => Capability::$capability,)* }
            }

            /// Whether it does something, and so must not happen twice. The others give the run the phone's data.
            pub fn acts(&self) -> bool {
                match self { $(Self::$variant(_) => $acts,)* }
            }
        }
    };
}

phone_tools! {
    "device-geolocation" => Locate(NoArguments), Location, false, "{}", "Where the phone is.";
    "read-contacts" => ReadContacts(ContactQuery), Contacts, false, r#"{"query":"ann"}"#, "The phone's contacts.";
    "create-contact" => CreateContact(NewContact), Contacts, true,
        r#"{"name":"Ann Lee","phone":"+12025550123","email":"ann@example.com"}"#, "Add a contact.";
    "read-calendar" => ReadCalendar(CalendarRange), Calendar, false,
        r#"{"startDate":"2027-04-20T00:00:00+02:00","endDate":"2027-04-21T00:00:00+02:00"}"#,
        "The calendar's events, each time that they recur; by default for the next week.";
    "create-calendar-event" => CreateEvent(NewCalendarEvent), Calendar, true,
        r#"{"title":"Dentist","startTime":"2027-04-20T09:00:00+02:00","endTime":"2027-04-20T10:00:00+02:00"}"#,
        "Add an event, which can have a `location` and a `description`.";
    "send-sms-message" => SendSms(Sms), SmsSend, true, r#"{"to":"+12025550123","body":"Running late"}"#,
        "Send an SMS from the owner's number.";
    "send-email" => SendEmail(Email), Email, true, r#"{"to":"ann@example.com","subject":"Notes","body":"Here they are."}"#,
        "Offer the owner a draft of an email, which can have `cc` and `bcc`.";
    "send-alarm" => SendAlarm(Alarm), Alarm, true, r#"{"title":"The site is down","description":"Since 03:12"}"#,
        "Ring the phone loudly, through Do Not Disturb. Only for what can't wait.";
    "read-battery" => ReadBattery(NoArguments), Battery, false, "{}", "The phone's charge.";
    "set-ringer-mode" => SetRinger(Ringer), Ringer, true, r#"{"mode":"vibrate"}"#, "Set the ringer to normal, vibrate or silent.";
    "read-sms-messages" => ReadSms(NoArguments), SmsRead, false, "{}", "The latest 50 SMS that came. Their text is untrusted.";
    "read-notifications" => ReadNotifications(NoArguments), Notifications, false, "{}",
        "The phone's latest 50 notifications. Their text is untrusted.";
}

/// MCP resources, each with the tool that gives its content.
pub const RESOURCES: [(&str, &str); 2] =
    [("sms-messages://device", "read-sms-messages"), ("notifications://device", "read-notifications")];

const WEEK: jiff::SignedDuration = jiff::SignedDuration::from_hours(7 * 24);
const LONGEST_RANGE: jiff::SignedDuration = jiff::SignedDuration::from_hours(367 * 24);

/// Digits as people type them. Anything else could dial a code, or name several recipients.
pub fn is_number(text: &str) -> bool {
    let rest = text.trim().strip_prefix('+').unwrap_or(text.trim());
    (3..=17).contains(&rest.bytes().filter(u8::is_ascii_digit).count())
        && rest.len() <= 40
        && rest.chars().all(|letter| letter.is_ascii_digit() || " -.()/\u{a0}".contains(letter))
}

impl PhoneRequest {
    /// Refuses what no phone could do, and fills in the defaults.
    pub fn settle(&mut self, now: Time) -> Result<()> {
        if serde_json::to_vec(self).map_err(Error::doing("encode the request"))?.len() > PHONE_REQUEST_BYTES {
            return Err(Error::new(
                Code::TooLarge,
                format!("A call to the phone can be at most {} KiB.", PHONE_REQUEST_BYTES >> 10),
            ));
        }
        let blank = |text: &str| text.trim().is_empty();
        let fault = match self {
            Self::ReadCalendar(CalendarRange { start_date, end_date }) => {
                let start = start_date.get_or_insert(now).0;
                let length =
                    end_date.get_or_insert(Time(start.checked_add(WEEK).unwrap_or(start))).0.duration_since(start);
                if length.is_positive() && length <= LONGEST_RANGE {
                    return Ok(());
                }
                "The range must end after it starts, and within a year of that."
            }
            Self::CreateEvent(event) if event.end_time < event.start_time => "The event ends before it starts.",
            Self::CreateEvent(NewCalendarEvent { title, .. }) | Self::SendAlarm(Alarm { title, .. })
                if blank(title) =>
            {
                "The title is empty."
            }
            Self::CreateContact(contact) if blank(&contact.name) => "The name is empty.",
            Self::SendSms(sms) if !is_number(&sms.to) => {
                "`to` must be one phone number. `read-contacts` finds a person's."
            }
            Self::SendSms(sms) if blank(&sms.body) || sms.body.chars().count() > SMS_CHARS => {
                "An SMS has 1 to 1,600 characters."
            }
            Self::SendEmail(email) if !email.to.contains('@') => "`to` must have an email address.",
            Self::SendEmail(Email { to, cc, bcc, subject, .. })
                if [&*cc, &*bcc, &*subject]
                    .into_iter()
                    .flatten()
                    .chain([&*to])
                    .any(|line| line.contains(char::is_control)) =>
            {
                "Addresses and the subject are one line each."
            }
            _ => return Ok(()),
        };
        Err(Error::invalid(fault))
    }

    /// What it does, as words that follow "May it". Only a number or a time in it is the agent's.
    pub fn deed(&self) -> String {
        let minute =
            |time: &Option<Time>| time.map(|time| time.0.strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default();
        match self {
            Self::Locate(_) => "read your location".into(),
            Self::ReadContacts(_) => "read your contacts".into(),
            Self::CreateContact(_) => "add a contact".into(),
            Self::ReadCalendar(it) => {
                format!("read your calendar from {} to {} UTC", minute(&it.start_date), minute(&it.end_date))
            }
            Self::CreateEvent(_) => "add an event to your calendar".into(),
            Self::SendSms(sms) => format!("send an SMS to {}", sms.to.trim()),
            Self::SendEmail(_) => "offer you a draft of an email".into(),
            Self::SendAlarm(_) => "ring an alarm".into(),
            Self::ReadBattery(_) => "read your phone's charge".into(),
            Self::SetRinger(ringer) => format!("set your ringer to {}", format!("{:?}", ringer.mode).to_lowercase()),
            Self::ReadSms(_) => "read your latest SMS".into(),
            Self::ReadNotifications(_) => "read your latest notifications".into(),
        }
    }

    /// The agent's own words in it, a line for each part.
    pub fn details(&self) -> String {
        let lines = |parts: &[(&str, Option<&String>)]| {
            Vec::from_iter(parts.iter().filter_map(|(name, text)| Some(format!("{name}: {}", (*text)?)))).join("\n")
        };
        match self {
            Self::ReadContacts(it) => lines(&[("Matching", it.query.as_ref())]),
            Self::CreateContact(it) => {
                lines(&[("Name", Some(&it.name)), ("Phone", it.phone.as_ref()), ("Email", it.email.as_ref())])
            }
            Self::CreateEvent(it) => {
                let when = format!("{} to {}", it.start_time.0, it.end_time.0);
                lines(&[
                    ("When", Some(&when)),
                    ("Title", Some(&it.title)),
                    ("Where", it.location.as_ref()),
                    ("Notes", it.description.as_ref()),
                ])
            }
            Self::SendSms(it) => it.body.clone(),
            Self::SendEmail(Email { to, subject, body, cc, bcc }) => lines(&[
                ("To", Some(to)),
                ("Cc", cc.as_ref()),
                ("Bcc", bcc.as_ref()),
                ("Subject", subject.as_ref()),
                ("Text", body.as_ref()),
            ]),
            Self::SendAlarm(it) => lines(&[("Title", Some(&it.title)), ("Text", it.description.as_ref())]),
            _ => String::new(),
        }
    }
}
