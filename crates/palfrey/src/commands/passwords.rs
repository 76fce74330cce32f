//! `passwords`, and reading a secret, which is never an argument.

use std::io;

use palfrey_os::terminal::Modes;
use palfrey_protocol::limits::SECRET_CHARS;
use palfrey_protocol::{Error, Result, Secret, rpc};

use super::connect;
use crate::args::{Paging, Passwords};
use crate::prompt::{Prompt, Typed};
use crate::render::text::line;
use crate::render::{Exit, Out};

pub fn dispatch(out: Out, command: Option<Passwords>) -> Result<Exit> {
    let client = &mut connect()?;
    match command.unwrap_or(Passwords::List(Paging::default())) {
        Passwords::List(Paging { cursor, limit }) => {
            let page = client.call(rpc::ListPasswords { cursor, limit })?;
            out.list(
                &page,
                "No passwords. `palfrey passwords add ORIGIN USER` saves one.",
                ["ORIGIN", "USERNAME"],
                |it| [it.origin.clone(), it.username.clone()],
            )
        }
        Passwords::Add { origin, user } => {
            let login = client.call(rpc::AddPassword { origin, username: user, secret: read("Password: ")? })?;
            out.show(&login, |it| format!("Saved the password of {} at {}.\n", line(&it.username), it.origin))
        }
        Passwords::Delete { origin, user } => {
            out.show(&client.call(rpc::DeletePassword { origin, username: user })?, |_| "Deleted it.\n".into())
        }
    }
}

/// From standard input, less the end of its line. At a terminal it asks, and shows nothing of what is typed.
pub fn read(prompt: &str) -> Result<Secret> {
    let text = match Modes::now().map(|_| Prompt::masked(prompt)?.answer()).transpose()? {
        Some(Typed::Line(typed)) => typed,
        Some(_) => return Err(Error::invalid("Nothing was typed.")),
        None => {
            super::input::read(io::Read::take(io::stdin(), 8 * SECRET_CHARS as u64), "The password", usize::MAX - 1)?
        }
    };
    let secret = Secret(text.trim_end_matches(['\r', '\n']).to_owned());
    secret.check().map_err(|error| error.hint("Give it on standard input, as UTF-8.")).and(Ok(secret))
}
