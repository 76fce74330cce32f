//! An MCP server on standard input and output, for whatever tools it is given.

use std::pin::pin;
use std::time::Duration;

use palfrey_protocol::{Error, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, Resource, ResourceContents, ServerCapabilities, ServerConfig,
    ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Map, Value};
use tokio::sync::mpsc;

/// A client may give up on a call that it hears nothing of.
const REPEAT_PROGRESS: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Offer {
    pub instructions: Option<&'static str>,
    pub tools: Vec<Tool>,
    /// Each one's address, and the tool that reading it calls.
    pub resources: Vec<(&'static str, &'static str)>,
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: Map<String, Value>,
    /// Set only for a tool that stays on this machine and destroys nothing.
    pub only_reads: Option<bool>,
}

pub struct Call {
    pub name: String,
    pub arguments: Value,
    /// The name and version that the client gives itself.
    pub client: Option<(String, String)>,
    /// What the client adds to the call, apart from the model's arguments.
    pub meta: Map<String, Value>,
    /// Takes a line on what the call is doing now.
    pub progress: mpsc::UnboundedSender<String>,
}

pub enum Reply {
    Done(Value),
    Refused(Value),
}

struct Server<F> {
    offer: Offer,
    call: F,
}

/// Serves until the client closes its end. A call's future is dropped when the client cancels it.
pub fn serve<F, Outcome>(offer: Offer, call: F) -> Result<()>
where
    F: Fn(Call) -> Outcome + Send + Sync + 'static,
    Outcome: Future<Output = Result<Reply>> + Send + 'static,
{
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(Error::doing("start the runtime"))?;
    let served = runtime.block_on(async {
        match (Server { offer, call }).serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(Error::doing("serve MCP")),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(Error::doing("start the MCP server")(cause)),
        }
    });
    // Nobody is left to hear from a call that still blocks.
    runtime.shutdown_background();
    served
}

impl<F, Outcome> Server<F>
where
    F: Fn(Call) -> Outcome,
    Outcome: Future<Output = Result<Reply>>,
{
    async fn answer(&self, name: String, arguments: Value, context: &RequestContext<RoleServer>) -> Result<Reply> {
        let (progress, mut heard) = mpsc::unbounded_channel();
        let client = context.client_info().map(|client| (client.name, client.version));
        let mut called = pin!((self.call)(Call { name, arguments, client, meta: context.meta.0.0.clone(), progress }));
        let (mut latest, mut count) = (None, 0.0);
        loop {
            tokio::select! {
                reply = &mut called => return reply,
                () = context.ct.cancelled() => return Err(Error::invalid("The call was cancelled.")),
                Some(line) = heard.recv() => latest = Some(line),
                () = tokio::time::sleep(REPEAT_PROGRESS), if latest.is_some() => {}
            }
            if let Some((token, line)) = context.meta.get_progress_token().zip(latest.clone()) {
                count += 1.0;
                // A client that has gone is found out when the result is sent.
                let _ =
                    context.peer.notify_progress(ProgressNotificationParam::new(token, count).with_message(line)).await;
            }
        }
    }
}

impl<F, Outcome> ServerHandler for Server<F>
where
    F: Fn(Call) -> Outcome + Send + Sync + 'static,
    Outcome: Future<Output = Result<Reply>> + Send + 'static,
{
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder().enable_resources().enable_tools().build();
        capabilities.resources.take_if(|_| self.offer.resources.is_empty());
        let mut info =
            ServerConfig::new(capabilities).with_server_info(Implementation::new("palfrey", env!("CARGO_PKG_VERSION")));
        info.instructions = self.offer.instructions.map(str::to_owned);
        info
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.offer.tools.iter().map(|tool| {
            let mut listed = rmcp::model::Tool::new(tool.name, tool.description, tool.schema.clone());
            let hints = |only_reads| ToolAnnotations::new().read_only(only_reads).destructive(false).open_world(false);
            listed.annotations = tool.only_reads.map(hints);
            listed
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let resources = self.offer.resources.iter().map(|(uri, name)| Resource::new(*uri, *name));
        Ok(ListResourcesResult::with_all_items(resources.collect()))
    }

    /// It is a call of its tool, with the same consent.
    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let found = self.offer.resources.iter().find(|(uri, _)| *uri == request.uri);
        let (uri, tool) = found.ok_or_else(|| ErrorData::resource_not_found("There is no such resource.", None))?;
        match self.answer((*tool).into(), serde_json::json!({}), &context).await {
            Ok(Reply::Done(result)) => {
                Ok(ReadResourceResult::new(vec![ResourceContents::text(result.to_string(), *uri)]).into())
            }
            Ok(Reply::Refused(result)) => Err(ErrorData::internal_error(result.to_string(), None)),
            Err(error) => Err(ErrorData::internal_error(error.to_string(), None)),
        }
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let called = self.answer(request.name.into_owned(), request.arguments.unwrap_or_default().into(), &context);
        // A refusal is a result, so that the model reads it and can do better.
        let result = match called.await {
            Ok(Reply::Done(result)) => CallToolResult::success(vec![ContentBlock::text(result.to_string())]),
            Ok(Reply::Refused(result)) => CallToolResult::error(vec![ContentBlock::text(result.to_string())]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        };
        Ok(result.into())
    }
}
