//! A transcript as it happens. The agent's words go to standard output, and all else to standard error, unless it is
//! a record that was asked for.

use std::io::IsTerminal;

use palfrey_protocol::{Error, Event, PhoneState, Result, SandboxKind, SignIn, Status};

use super::markers::MarkerFilter;
use super::text::{block, brief, line, usage};
use super::{BAD, BOLD, DIM, WARN, print, tell};

const LINE_CHARS: usize = 160;

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// For someone who has just typed the message, and who sees the question and the outcome apart.
    Live,
    /// Everything, on standard output.
    Record,
}

pub struct Transcript {
    view: View,
    markers: MarkerFilter,
    /// The agent's text, or else its standard error, has left a line open.
    open_line: Option<Channel>,
}

#[derive(Clone, Copy, PartialEq)]
enum Channel {
    Words,
    Stderr,
}

impl Transcript {
    pub fn new(view: View) -> Self {
        Self { view, markers: MarkerFilter::default(), open_line: None }
    }

    pub fn show(&mut self, event: &Event) -> Result<()> {
        let is_record = self.view == View::Record;
        let note = match event {
            Event::Text { text, starts } => {
                if *starts {
                    self.end_line()?;
                }
                let text = self.markers.push(text);
                return self.write(Channel::Words, &text);
            }
            Event::Stderr { text } => return self.write(Channel::Stderr, text),
            Event::Message { body, .. } if is_record => {
                let quoted: String = block(&body.text).lines().map(|text| format!("> {text}\n")).collect();
                format!("{BOLD}{}{}{BOLD:#}", quoted.trim_end(), if body.stored.is_some() { "…" } else { "" })
            }
            Event::TurnStarted { agent_version, sandbox, billing } => {
                let version = agent_version.as_ref().map(|version| format!("version {}, ", line(version)));
                let billing = billing.as_ref().map(|name| format!(", billed to {}", line(name)));
                let confinement = match sandbox {
                    SandboxKind::Bubblewrap => "in bubblewrap".to_owned(),
                    SandboxKind::Landlock => "in Landlock (`palfrey info` shows where it gives less)".to_owned(),
                    SandboxKind::Seatbelt => "in Seatbelt".to_owned(),
                    SandboxKind::None => format!("{DIM:#}{WARN}UNSANDBOXED{WARN:#}{DIM}"),
                };
                format!(
                    "{DIM}Started: {}{confinement}{}{DIM:#}",
                    version.unwrap_or_default(),
                    billing.unwrap_or_default()
                )
            }
            Event::ToolCall { name, summary, .. } => {
                format!("{DIM}● {} {}{DIM:#}", line(name), brief(summary, LINE_CHARS))
            }
            Event::ToolResult { ok: false, output, .. } => {
                format!("  {BAD}✗{BAD:#} {}", brief(&output.text, LINE_CHARS))
            }
            Event::ToolResult { output, .. } if is_record => {
                format!("  {DIM}{}{DIM:#}", brief(&output.text, LINE_CHARS))
            }
            Event::Notification { notification } => {
                format!("{BOLD}Notification: {}{BOLD:#} {}", line(&notification.title), block(&notification.body))
            }
            Event::PhoneCall { deed, details, .. } => {
                let colon = if details.is_empty() { "" } else { ":" };
                format!("{BOLD}Phone:{BOLD:#} {}{colon} {DIM}{}{DIM:#}", line(deed), brief(details, LINE_CHARS))
            }
            Event::PhoneResult { state, error, .. } => {
                format!("{DIM}  {}{DIM:#}", line(&phone_state(*state, error.as_ref())))
            }
            Event::PasswordResult { sign_in: SignIn { login, .. }, error } => {
                let outcome =
                    error.as_ref().map_or("filled in".into(), |error| format!("with an error. {}", error.message));
                format!(
                    "{BOLD}Secret:{BOLD:#} {} at {}, {}",
                    line(&login.username),
                    line(&login.origin),
                    line(&outcome)
                )
            }
            Event::Notice { text } => format!("{DIM}{}{DIM:#}", block(text)),
            Event::Work { text, .. } => format!("{BOLD}Palfrey:{BOLD:#} {}", block(text)),
            Event::Warning { text } => format!("{WARN}warning:{WARN:#} {}", block(text)),
            Event::Unknown { raw } if is_record => format!("{DIM}? {}{DIM:#}", brief(&raw.text, LINE_CHARS)),
            Event::TurnEnded { usage: used, .. } if is_record => format!("{DIM}Turn ended: {}{DIM:#}", usage(*used)),
            Event::Status { status: Status::NeedsInput { question } } if is_record && !question.from_message => {
                format!("{WARN}Question:{WARN:#} {}", block(&question.plain_text()))
            }
            _ => return Ok(()),
        };
        self.end_line()?;
        self.aside(&(note + "\n"))
    }

    /// Shows what was held back, and moves to the start of a line.
    pub fn end_line(&mut self) -> Result<()> {
        let held = std::mem::take(&mut self.markers).finish();
        self.write(Channel::Words, &held)?;
        self.open_line.map_or(Ok(()), |channel| self.write(channel, "\n"))
    }

    fn write(&mut self, channel: Channel, text: &str) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        // Where the two share a screen, one must not run on from the other. In a file, the agent's lines stay whole.
        let shared = self.view == View::Record || std::io::stdout().is_terminal();
        match self.open_line {
            Some(open) if open != channel && shared => self.write(open, "\n")?,
            Some(Channel::Words) if channel == Channel::Stderr => return self.aside(&block(text)),
            _ => {}
        }
        self.open_line = (!text.ends_with('\n')).then_some(channel);
        match channel {
            Channel::Words => print(&block(text)),
            Channel::Stderr => self.aside(&format!("{DIM}{}{DIM:#}", block(text))),
        }
    }

    fn aside(&self, text: &str) -> Result<()> {
        if self.view == View::Record {
            return print(text);
        }
        tell(text);
        Ok(())
    }
}

pub fn phone_state(state: PhoneState, error: Option<&Error>) -> String {
    let words = match state {
        PhoneState::Waiting | PhoneState::Offered | PhoneState::Taken => "under way",
        PhoneState::Asking => "waits for you",
        PhoneState::Done => "done",
        PhoneState::Drafted => "offered as a draft",
        PhoneState::Repeated => "a repeat, which got the earlier answer",
        PhoneState::Failed => "failed",
        PhoneState::Unknown => "unknown",
    };
    error.map_or(words.to_owned(), |error| format!("{words}: {}", error.message))
}
