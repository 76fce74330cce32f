//! A run's tools, as an MCP server on standard input and output.

use palfrey_protocol::phone_tools::RESOURCES;
use palfrey_protocol::tools::offered_here;
use palfrey_protocol::{Error, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    Resource, ResourceContents, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

struct Server<F>(F);

/// Serves until the agent closes its end. A call's future is dropped when the agent cancels it.
pub async fn serve<F, Outcome>(call: F) -> Result<()>
where
    F: Fn(String, Value) -> Outcome + Send + Sync + 'static,
    Outcome: Future<Output = Result<Value>> + Send + 'static,
{
    let running = Server(call).serve(rmcp::transport::stdio()).await.map_err(Error::doing("start the MCP server"))?;
    running.waiting().await.map(drop).map_err(Error::doing("serve MCP"))
}

impl<F, Outcome> ServerHandler for Server<F>
where
    F: Fn(String, Value) -> Outcome + Send + Sync + 'static,
    Outcome: Future<Output = Result<Value>> + Send + 'static,
{
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_resources().enable_tools().build())
            .with_server_info(Implementation::new("palfrey", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = offered_here().map(|tool| Tool::new(tool.name, tool.description, (tool.schema)()));
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let resources = RESOURCES.iter().filter(|(_, name)| offered_here().any(|tool| tool.name == *name));
        Ok(ListResourcesResult::with_all_items(resources.map(|(uri, name)| Resource::new(*uri, *name)).collect()))
    }

    /// It is a call of its tool, with the same consent.
    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let found = RESOURCES.iter().find(|(uri, _)| *uri == request.uri);
        let (uri, tool) = found.ok_or_else(|| ErrorData::resource_not_found("There is no such resource.", None))?;
        match context.ct.run_until_cancelled(self.0((*tool).into(), serde_json::json!({}))).await {
            Some(Ok(result)) => {
                Ok(ReadResourceResult::new(vec![ResourceContents::text(result.to_string(), *uri)]).into())
            }
            Some(Err(error)) => Err(ErrorData::internal_error(error.to_string(), None)),
            None => Err(ErrorData::internal_error("The call was cancelled.", None)),
        }
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let called = self.0(request.name.into_owned(), request.arguments.unwrap_or_default().into());
        // A refusal is a result, so that the model reads it and can do better.
        let result = match context.ct.run_until_cancelled(called).await {
            Some(Ok(result)) => CallToolResult::success(vec![ContentBlock::text(result.to_string())]),
            Some(Err(error)) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
            None => CallToolResult::error(vec![ContentBlock::text("The call was cancelled.")]),
        };
        Ok(result.into())
    }
}
