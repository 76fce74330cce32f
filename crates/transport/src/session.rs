//! One client's calls and streams, whatever carries its frames.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::stream::{self, AbortHandle, BoxStream, SelectAll, StreamExt, abortable};
use palfrey_protocol::service::{Handler, Pages, Request};
use palfrey_protocol::{ClientFrame, Code, Error, Principal, Result, ServerFrame};
use tokio::sync::Mutex;

/// How many calls and streams one session can have going.
const OPEN_REQUESTS: usize = 512;

pub fn read(bytes: &[u8]) -> Result<ClientFrame> {
    serde_json::from_slice(bytes).map_err(|cause| Error::invalid(format!("That is not a frame: {cause}.")))
}

pub fn write(frame: &ServerFrame) -> Result<String> {
    serde_json::to_string(frame).map_err(Error::doing("encode a frame"))
}

/// Ends, with the error to close on, when the caller's credential is revoked.
pub async fn revoked(handler: &impl Handler, who: Principal) -> Result<()> {
    handler.revoked(who).await;
    Err(Error::new(Code::Unauthorized, "This client has been revoked."))
}

pub struct Session<H> {
    handler: H,
    who: Principal,
    /// What each call and stream has to send. They are polled only when the last frame has gone out.
    outgoing: SelectAll<BoxStream<'static, ServerFrame>>,
    streams: HashMap<u32, AbortHandle>,
    /// Changes take effect in the order in which they were sent, while reads may overtake them.
    changes: Arc<Mutex<()>>,
}

impl<H: Handler> Session<H> {
    pub fn new(handler: H, who: Principal) -> Self {
        Self { handler, who, outgoing: SelectAll::new(), streams: HashMap::new(), changes: Arc::default() }
    }

    /// The next frame to send. None at once if nothing is open.
    pub async fn next(&mut self) -> Option<ServerFrame> {
        let frame = self.outgoing.next().await?;
        if let ServerFrame::Error { id, .. } = &frame {
            self.streams.remove(id);
        }
        Some(frame)
    }

    pub fn take(&mut self, frame: ClientFrame) -> Result<()> {
        if self.outgoing.len() > OPEN_REQUESTS {
            return Err(Error::new(Code::TooLarge, format!("More than {OPEN_REQUESTS} calls and streams are open.")));
        }
        match frame {
            ClientFrame::Hello { .. } => return Err(Error::invalid("This session has had its hello.")),
            ClientFrame::Call { id, method, params, request_id } => {
                self.call(id, Request { method, params, id: request_id });
            }
            ClientFrame::Feed { id, after } => {
                self.stream(id, self.handler.feed(&self.who, after), move |items| ServerFrame::Changes { id, items });
            }
            ClientFrame::Watch { id, run_id, after } => {
                let events = self.handler.watch(&self.who, run_id, after);
                self.stream(id, events, move |items| ServerFrame::Events { id, items });
            }
            ClientFrame::Attend { id } => {
                self.stream(id, self.handler.attend(&self.who), move |items| ServerFrame::Errands { id, items });
            }
            ClientFrame::Cancel { id } => self.streams.remove(&id).iter().for_each(AbortHandle::abort),
        }
        Ok(())
    }

    fn call(&mut self, id: u32, request: Request) {
        let (handler, who, changes) = (self.handler.clone(), self.who.clone(), Arc::clone(&self.changes));
        let reply = async move {
            let _in_order = if request.id.is_some() { Some(changes.lock().await) } else { None };
            match handler.call(who, request).await {
                Ok(result) => ServerFrame::Reply { id, result },
                Err(error) => ServerFrame::Error { id, error },
            }
        };
        self.outgoing.push(stream::once(reply).boxed());
    }

    fn stream<T: 'static>(&mut self, id: u32, pages: Pages<T>, frame: impl Fn(Vec<T>) -> ServerFrame + Send + 'static) {
        let (frames, handle) =
            abortable(pages.map(move |page| page.map_or_else(|error| ServerFrame::Error { id, error }, &frame)));
        self.streams.insert(id, handle).iter().for_each(AbortHandle::abort);
        self.outgoing.push(frames.boxed());
    }
}
