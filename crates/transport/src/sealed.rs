//! The host's end of the sealed channel, over a WebSocket or over NATS.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::extract::ws::WebSocketUpgrade;
use axum::response::Response;
use futures_util::future::{BoxFuture, FutureExt, OptionFuture};
use palfrey_protocol::limits::{RECORD_BYTES, REQUEST_BYTES};
use palfrey_protocol::service::Handler;
use palfrey_protocol::{Principal, Result, ServerFrame};
use palfrey_seal::{Channel, Fault, Opened};
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, timeout, timeout_at};

use crate::carrier::{Carrier, lost};
use crate::http::STRANGER_BYTES;
use crate::session::{self, Session};
use crate::socket::PATIENCE;

/// A client pings every 20 seconds, or every minute from a hidden tab.
const SILENCE: Duration = Duration::from_secs(150);

/// How many sockets can be open without a client having shown itself there. One more pushes out the oldest, so that
/// silent ones keep nobody waiting.
const STRANGERS: usize = 64;

#[derive(Clone, Default)]
pub struct Strangers(Arc<Mutex<VecDeque<oneshot::Sender<()>>>>);

impl Strangers {
    /// Ends when the newcomer is pushed out.
    fn admit(&self) -> impl Future<Output = ()> + Send + use<> {
        let ((seat, ousted), mut seats) = (oneshot::channel(), self.0.lock().unwrap_or_else(PoisonError::into_inner));
        seats.retain(|seat| !seat.is_closed());
        seats.truncate(STRANGERS - 1);
        seats.push_front(seat);
        ousted.map(drop)
    }
}

/// For a listener that can be closed, which ends its sessions too.
#[derive(Clone)]
pub struct Lasting(pub watch::Receiver<()>);

pub async fn upgrade<H: Handler>(
    State(handler): State<H>,
    Extension(strangers): Extension<Strangers>,
    listener: Option<Extension<Lasting>>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let sized = upgrade.max_message_size(RECORD_BYTES).max_frame_size(RECORD_BYTES).read_buffer_size(STRANGER_BYTES);
    sized.write_buffer_size(0).on_upgrade(async move |socket| {
        tokio::select! {
            () = serve(handler, socket, strangers.admit()) => {}
            Some(_) = OptionFuture::from(listener.map(async |Extension(Lasting(mut open))| open.changed().await)) => {}
        }
    })
}

/// Serves one session. `ousted` ends it until the client has shown that it is there.
pub async fn serve(
    handler: impl Handler,
    mut carrier: impl Carrier,
    ousted: impl Future<Output = ()> + Send + 'static,
) {
    let mut ousted = ousted.boxed();
    let hello = tokio::select! {
        hello = timeout(PATIENCE, carrier.receive()) => hello.ok().flatten(),
        () = &mut ousted => None,
    };
    let Some(hello) = hello else { return };
    let Ok((channel, key, welcome)) = palfrey_seal::accept(&handler.channel_key(), &hello, REQUEST_BYTES) else {
        return handler.count_dropped();
    };
    let mut line = Line { channel, carrier };
    let served = async {
        line.carrier.send(welcome).await?;
        let who = handler.recognise(key).await?;
        line.send(&ServerFrame::Welcome).await?;
        tokio::select! {
            ended = line.run(&handler, who.clone(), ousted) => ended,
            ended = session::revoked(&handler, who) => ended,
        }
    };
    if let Err(error) = served.await {
        let _ = timeout(PATIENCE, line.send(&ServerFrame::Closing { error })).await;
    }
}

struct Line<C> {
    channel: Channel,
    carrier: C,
}

impl<C: Carrier> Line<C> {
    async fn send(&mut self, frame: &ServerFrame) -> Result<()> {
        for record in self.channel.seal(session::write(frame)?.as_bytes()) {
            self.carrier.send(record).await?;
        }
        Ok(())
    }

    async fn run(&mut self, handler: &impl Handler, who: Principal, mut ousted: BoxFuture<'static, ()>) -> Result<()> {
        let mut session = Session::new(handler.clone(), who.clone());
        // A hello can be a recording. Only a sealed record shows that the client is there.
        let (mut is_there, mut deadline) = (false, Instant::now() + 3 * PATIENCE);
        loop {
            let record = tokio::select! {
                record = timeout_at(deadline, self.carrier.receive()) => record.map_err(|_| lost("it went silent"))?,
                () = &mut ousted => return Ok(()),
                Some(frame) = session.next(), if self.channel.has_room() => {
                    self.send(&frame).await?;
                    continue;
                }
            };
            let Some(record) = record else { return Ok(()) };
            let Opened { frame, reply } = match self.channel.open(&record) {
                Ok(opened) => opened,
                Err(Fault::Broken) => return Err(lost("a record is missing, or the client has left")),
                Err(Fault::Junk) => {
                    handler.count_dropped();
                    continue;
                }
            };
            deadline = Instant::now() + SILENCE;
            if !std::mem::replace(&mut is_there, true) {
                ousted = std::future::pending().boxed();
                handler.seen(&who);
            }
            if let Some(reply) = reply {
                self.carrier.send(reply).await?;
            }
            match frame.map(|frame| session::read(&frame)) {
                Some(Ok(frame)) => session.take(frame)?,
                Some(Err(_)) => handler.count_dropped(),
                None => {}
            }
        }
    }
}
