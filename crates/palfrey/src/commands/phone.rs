//! `phone`.

use palfrey_protocol::{PhoneInfo, PhoneUse, Platform, Result, rpc};

use super::connect;
use crate::args::Paging;
use crate::args::remote::Phone;
use crate::on::advice;
use crate::render::text::{brief, when};
use crate::render::transcript::phone_state;
use crate::render::{Exit, Out, fields};

pub fn dispatch(out: Out, command: Option<Phone>) -> Result<Exit> {
    match command.unwrap_or(Phone::Show) {
        Phone::Show => out.show(&connect()?.call(rpc::GetPhone {})?, describe),
        Phone::Activity(Paging { cursor, limit }) => {
            let page = connect()?.call(rpc::ListPhoneUses { cursor, limit })?;
            out.list(&page, "No agent has used the phone.", ["WHEN", "RUN", "WHAT", "WORDS", "OUTCOME"], row)
        }
    }
}

fn describe(PhoneInfo { client, offer, connected, lan, lan_problem }: &PhoneInfo) -> String {
    let linked = client.as_ref().map_or(advice("none; `palfrey pair --link` pairs one"), |client| {
        format!("{} (client {}), {}", client.label, client.id, if *connected { "connected" } else { "not connected" })
    });
    let lends = Vec::from_iter(offer.iter().flat_map(|offer| &offer.capabilities).map(|it| it.label())).join(", ");
    let kind = offer.as_ref().map(|offer| match offer.platform {
        Platform::Android => "the Android app",
        Platform::Browser => "a browser, which answers only while it is open, and offers drafts",
    });
    let listens = lan.as_ref().map(|lan| match lan.addresses.is_empty() {
        true => format!("port {}, but this machine has no private address", lan.port),
        false => format!("port {} of {}", lan.port, lan.addresses.join(", ")),
    });
    fields(&[
        ("Linked", linked),
        ("Runs", kind.unwrap_or_default().into()),
        (
            "Lends",
            if lends.is_empty() && client.is_some() {
                "nothing yet; its switches are under Settings and Phone".into()
            } else {
                lends
            },
        ),
        ("LAN", listens.or(lan_problem.clone()).unwrap_or("off".into())),
    ])
}

fn row(used: &PhoneUse) -> [String; 5] {
    [
        when(used.at),
        used.run_id.to_string(),
        used.deed.clone(),
        brief(&used.details, 40),
        phone_state(used.state, used.error.as_ref()),
    ]
}
