//! `pair`.

use anstyle::{AnsiColor, Color, Style};
use palfrey_protocol::rpc::{self, Page};
use palfrey_protocol::{ClientFrame, Code, Error, Invitation, Result, Time, address};

use super::connect;
use crate::client::{Client, Incoming};
use crate::daemon::runtime;
use crate::render::text::line;
use crate::render::{BOLD, DIM, Exit, GOOD, Out, print, tell};

/// Dark on light whatever the terminal's colours, since not every camera reads the reverse.
const PAPER: Style = AnsiColor::Black.on_default().bg_color(Some(Color::Ansi(AnsiColor::BrightWhite)));
const MARGIN: usize = 2;

/// Two rows to a line, so that its squares are square.
fn picture(rows: &[String]) -> String {
    let is_dark = |x: usize, y: usize| {
        let square = || rows.get(y.checked_sub(MARGIN)?)?.as_bytes().get(x.checked_sub(MARGIN)?);
        square() == Some(&b'1')
    };
    let side = rows.len() + 2 * MARGIN;
    let squares = |y| {
        String::from_iter(
            (0..side).map(|x| [' ', '▀', '▄', '█'][usize::from(is_dark(x, y)) + 2 * usize::from(is_dark(x, y + 1))]),
        )
    };
    (0..side).step_by(2).map(|y| format!("  {PAPER}{}{PAPER:#}\n", squares(y))).collect()
}

fn describe(Invitation { code, address, link, qr, .. }: &Invitation, is_remote: bool) -> String {
    let (code, address, link) = (line(code), line(address), line(link));
    let opener = if link.starts_with("palfrey:") { "Android" } else { "Browser" };
    let (reach, qr) = match is_remote || opener == "Android" {
        true => ("Or scan this with your phone:\n", picture(qr)),
        false => (
            "Only this machine can reach the host, until `palfrey init` gives it a relay or a tunnel.\n",
            String::new(),
        ),
    };
    let is_bare = address.starts_with("http:")
        && !matches!(address::name_in(&address).as_deref(), Some("localhost" | "127.0.0.1"));
    let caveat = if is_bare { "A browser pairs only over HTTPS, which this address is not.\n" } else { "" };
    // The picture is last, so that all of it is on a small screen.
    format!(
        "{DIM}This works once, within 10 minutes. Whoever has it can do all that you can.{DIM:#}\n\n\
         Code      {BOLD}{code}{BOLD:#}\n{opener}   {link}\nTerminal  palfrey connect {address} {code}\n\n{caveat}{reach}{qr}"
    )
}

pub fn pair(out: Out, detach: bool, link: bool) -> Result<Exit> {
    palfrey_work::caller::require_owner(None, "pair")?;
    let mut client = connect()?;
    let (info, invitation) =
        (client.call(rpc::GetHostInfo {})?, client.call(rpc::InviteClient { direct: None, link: Some(link) })?);
    let linking = link.then(|| client.call(rpc::GetPhone {})).transpose()?.map(|phone| {
        let before = phone.client.map(|client| format!(", in place of {}", line(&client.label))).unwrap_or_default();
        format!("What pairs becomes the phone that agents can use{before}. The Android app lends the most.\n")
    });
    out.show(&invitation, |invitation| linking.unwrap_or_default() + &describe(invitation, info.remote.is_some()))?;
    if detach || !out.is_interactive() {
        return Ok(Exit::Done);
    }
    let (runtime, place, id) = (runtime()?, client.place.clone(), invitation.client.clone());
    let signalled = {
        let _within = runtime.enter();
        palfrey_os::process::told_to_stop(true).map_err(Error::doing("listen for signals"))?
    };
    tell(&format!("{DIM}Waiting. Ctrl-C takes the code back.{DIM:#}\n"));
    let life = invitation.expires_at.0.duration_since(Time::now().0).try_into().unwrap_or_default();
    // However the wait ends, the code is taken back, and that change ends the loop below.
    std::thread::spawn(move || {
        runtime.block_on(async {
            tokio::select! {
                () = signalled => {}
                () = tokio::time::sleep(life) => {}
            }
        });
        Client::to(&place)
            .and_then(|mut client| client.call(rpc::Uninvite { id }))
            .inspect_err(|_| std::process::exit(1))
    });
    client.subscribe(|id| ClientFrame::Feed { id, after: info.feed_seq })?;
    loop {
        let rpc::ClientPage { page: Page { items, .. }, invited, .. } =
            client.call(rpc::ListClients { cursor: None, limit: None })?;
        if let Some(paired) = items.iter().find(|it| it.id == invitation.client) {
            return print(&format!("{GOOD}Paired{GOOD:#} with {}, as client {}.\n", line(&paired.label), paired.id))
                .and(Ok(Exit::Done));
        }
        if invited.as_ref() != Some(&invitation.client) {
            return Err(Error::new(Code::Conflict, "Nothing was paired, and the code no longer works."));
        }
        if matches!(client.next(None)?, Incoming::Reconnected) {
            client.subscribe(|id| ClientFrame::Feed { id, after: info.feed_seq })?;
        }
    }
}
