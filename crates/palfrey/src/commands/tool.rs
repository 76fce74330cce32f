//! `tool`: a run's tools, from its shell or over MCP.

use palfrey_protocol::phone_tools::RESOURCES;
use palfrey_protocol::rpc::Page;
use palfrey_protocol::tools::offered_here;
use palfrey_protocol::{Error, Result};
use palfrey_runner::tools::Call;
use palfrey_transport::mcp;
use serde_json::json;

use super::input;
use crate::render::{BOLD, Exit, Out, print_json};

pub fn tool(out: Out, name: Option<String>, arguments: Option<String>) -> Result<Exit> {
    let Some(name) = name else { return list(out) };
    let arguments = serde_json::from_str(&arguments.map_or(Ok("{}".to_owned()), input::text)?).map_err(|cause| {
        Error::invalid(format!("The arguments are not JSON: {cause}.")).hint("`palfrey tool` has examples.")
    })?;
    print_json(&Call::start(&name, arguments)?.result()()?).and(Ok(Exit::Done))
}

fn list(out: Out) -> Result<Exit> {
    let tools = offered_here()
        .map(|tool| json!({ "name": tool.name, "description": tool.description, "schema": (tool.schema)() }));
    out.show(&Page::whole(tools.collect()), |_| {
        let described = offered_here().map(|tool| {
            format!("{BOLD}palfrey tool {} '{}'{BOLD:#}\n  {}\n", tool.name, tool.example, tool.description)
        });
        described.collect()
    })
}

pub fn serve_mcp() -> Result<Exit> {
    let tools = offered_here().map(|tool| mcp::Tool {
        name: tool.name,
        description: tool.description,
        schema: (tool.schema)(),
        only_reads: None,
    });
    let resources = RESOURCES.iter().copied().filter(|(_, name)| offered_here().any(|tool| tool.name == *name));
    let offer = mcp::Offer { instructions: None, tools: tools.collect(), resources: resources.collect() };
    let served = mcp::serve(offer, |mcp::Call { name, arguments, .. }| async move {
        // When the agent cancels, the call is dropped, which tells the supervisor and ends the wait.
        let call = Call::start(&name, arguments)?;
        let result = tokio::task::spawn_blocking(call.result()).await.map_err(Error::doing("wait for the result"))?;
        result.map(mcp::Reply::Done)
    });
    served.and(Ok(Exit::Done))
}
