//! All that the CLI prints. Users' and agents' text passes through here, and reaches the terminal only as text.

pub mod diff;
mod markers;
pub mod plan;
pub mod proof;
pub mod run;
pub mod task;
pub mod text;
pub mod transcript;
pub mod work;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use palfrey_protocol::rpc::Page;
use palfrey_protocol::{Code, Error, Result, Status};
use serde::Serialize;

use self::text::{block, line};
use crate::on::advice;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Waiting = 3,
}

impl Exit {
    pub fn of(status: &Status) -> Self {
        match status {
            Status::Succeeded => Self::Done,
            _ if status.has_ended() => Self::Failed,
            _ => Self::Waiting,
        }
    }
}

/// Prints to standard output. Styles are dropped where that is not a terminal.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        // The reader, such as `head`, has had enough.
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        other => other.map_err(Error::doing("write the output")),
    }
}

/// Prints to standard error: progress and advice, which a script that reads the output has no use for.
pub fn tell(text: &str) {
    // There is nowhere left to report a failure.
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(value).map_err(Error::doing("encode the output"))?;
    print(&(text::escape_json(&json) + "\n"))
}

#[derive(Clone, Copy)]
pub struct Out {
    pub json: bool,
}

impl Out {
    /// Whether there is a person to ask.
    pub fn is_interactive(self) -> bool {
        !self.json && io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Whether that person also sees what is printed.
    pub fn can_present(self) -> bool {
        self.is_interactive() && io::stdout().is_terminal()
    }

    pub fn show<T: Serialize>(self, value: &T, text: impl FnOnce(&T) -> String) -> Result<Exit> {
        if self.json { print_json(value) } else { print(&text(value)) }.and(Ok(Exit::Done))
    }

    /// Shows a page as a table, or says `empty`.
    pub fn list<T: Serialize, const N: usize>(
        self,
        page: &Page<T>,
        empty: &str,
        heads: [&str; N],
        row: impl Fn(&T) -> [String; N],
    ) -> Result<Exit> {
        self.show(page, |page| {
            if page.items.is_empty() {
                return advice(empty) + "\n";
            }
            let more = page.next.as_ref().map(|next| format!("{DIM}For more, add --cursor {next}{DIM:#}\n"));
            table(heads, page.items.iter().map(row).collect()) + &more.unwrap_or_default()
        })
    }

    pub fn conclude(self, outcome: Result<Exit>) -> ExitCode {
        let exit = outcome.unwrap_or_else(|error| {
            if !self.json || print_json(&serde_json::json!({ "error": error })).is_err() {
                tell(&describe(&error));
            }
            match error.code {
                Code::Invalid | Code::TooLarge => Exit::Usage,
                Code::RateLimited => Exit::Waiting,
                _ => Exit::Failed,
            }
        });
        ExitCode::from(exit as u8)
    }

    /// Shows what the parser has to say: a mistake, or the help or version that was asked for.
    pub fn usage(self, cause: &clap::Error) -> ExitCode {
        let mut text = cause.render().to_string();
        if cause.kind() == clap::error::ErrorKind::UnknownArgument && !text.contains("argument '-") {
            if text.contains("palfrey settings set") {
                text += "Each setting is a flag, as in `palfrey settings set --max-parallel 4`.\n";
            }
            if text.contains("palfrey passwords add") {
                text = "error: a password is read from standard input, so that your shell's history doesn't keep it.\n"
                    .into();
            }
            text += "Put quotes around text of more than one word.\n";
        }
        if cause.kind() == clap::error::ErrorKind::MissingRequiredArgument
            && ["--on-sms", "--on-notification"].iter().any(|flag| text.contains(flag))
        {
            text +=
                "What follows --on-sms or --on-notification is taken for a sender or an app, so put that flag last.\n";
        }
        self.conclude(match (cause.use_stderr(), self.json) {
            (false, false) => print(&cause.render().ansi().to_string()).and(Ok(Exit::Done)),
            (false, true) if cause.kind() == clap::error::ErrorKind::DisplayVersion => {
                print_json(&serde_json::json!({ "version": env!("CARGO_PKG_VERSION") })).and(Ok(Exit::Done))
            }
            (false, true) => print_json(&serde_json::json!({ "help": text })).and(Ok(Exit::Done)),
            (true, false) => {
                tell(&block(&text));
                Ok(Exit::Usage)
            }
            (true, true) => {
                let (message, rest) = text.split_once("\n\n").unwrap_or((&text, "Try --help."));
                Err(Error::invalid(message.trim_start_matches("error: ")).hint(rest.trim()))
            }
        })
    }
}

pub fn describe(error: &Error) -> String {
    let hint = error.hint.as_ref().map(|hint| format!("{}\n", block(&advice(hint)))).unwrap_or_default();
    format!("{BAD}error:{BAD:#} {}\n{hint}", block(&error.message))
}

pub fn table<const N: usize>(heads: [&str; N], rows: Vec<[String; N]>) -> String {
    let rows: Vec<_> =
        [heads.map(str::to_owned)].into_iter().chain(rows).map(|row| row.map(|cell| line(&cell))).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    let render = |(index, row): (usize, &[String; N])| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        let style = if index == 0 { DIM } else { Style::new() };
        format!("{style}{}{style:#}\n", cells.trim_end())
    };
    rows.iter().enumerate().map(render).collect()
}

/// Named values, one to a line. Those that are empty are left out.
pub fn fields(fields: &[(&str, String)]) -> String {
    let given = || fields.iter().filter(|(_, value)| !value.is_empty());
    let width = given().map(|(name, _)| name.len()).max().unwrap_or(0);
    given().map(|(name, value)| format!("{DIM}{name:width$}{DIM:#}  {}\n", line(value))).collect()
}
