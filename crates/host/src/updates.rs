//! Installing and updating for the app. The CLI does the work, in a process of its own, as it would in a terminal.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use palfrey_os::Starting;
use palfrey_protocol::rpc::{self, Done, Page};
use palfrey_protocol::{AgentInfo, Error, Result, Update};
use palfrey_store::Store;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::handler::Context;
use crate::{Host, agents, browser, checkup};

const SHELF_LIFE: Duration = Duration::from_secs(6 * 3600);
/// Long enough for a reply to have left, and for a daemon to have started.
const MOMENT: Duration = Duration::from_secs(1);

/// The latest answer, when it was had, and what was installed then.
#[derive(Default)]
pub struct Known(Mutex<Option<Answer>>);

type Answer = (SystemTime, Vec<PathBuf>, Page<Update>);

fn cli(host: &Host, args: &[&str]) -> Command {
    let mut command = Command::new(&host.program);
    command.arg("--json").args(args).apart().stdin(Stdio::null()).stderr(Stdio::null());
    command
}

fn answer<T: DeserializeOwned>(mut command: Command) -> Result<T> {
    let failed = || Error::doing("run palfrey");
    let mut said: Value =
        serde_json::from_slice(&command.output().map_err(Error::doing("run palfrey"))?.stdout).map_err(failed())?;
    match said.get_mut("error") {
        Some(error) => Err(serde_json::from_value(error.take()).map_err(failed())?),
        None => serde_json::from_value(said).map_err(failed()),
    }
}

fn managed(cx: &Context) -> Result<Vec<AgentInfo>> {
    Ok(agents::list(cx, rpc::ListAgents { environment: None })?.items.into_iter().filter(|it| it.managed).collect())
}

pub fn list(cx: &Context, _: rpc::ListUpdates) -> Result<Page<Update>> {
    let browser = browser::current(&cx.host.paths)?;
    let installed = Vec::from_iter(managed(cx)?.into_iter().filter_map(|agent| agent.path).chain(browser));
    // Callers that come together wait for one answer.
    let mut known = cx.host.updates.0.lock().unwrap_or_else(PoisonError::into_inner);
    match &*known {
        Some((at, then, page)) if *then == installed && at.elapsed().is_ok_and(|age| age < SHELF_LIFE) => {
            Ok(page.clone())
        }
        _ => Ok(known.insert((SystemTime::now(), installed, answer(cli(cx.host, &["update", "--check"]))?)).2.clone()),
    }
}

pub fn install_agent(cx: &Context, params: rpc::InstallAgent) -> Result<Done> {
    cx.outside(|| {
        answer::<Value>(cli(cx.host, &["agents", "install", "--", &params.agent])).and_then(|_| probe(cx.host))
    })?;
    cx.unkeyed().apply(Store::host_changed)
}

pub fn update_host(cx: &Context, _: rpc::UpdateHost) -> Result<Done> {
    if answer::<Value>(cli(cx.host, &["update", "--no-restart"]))?["version"] != env!("CARGO_PKG_VERSION") {
        let mut restart = cli(cx.host, &["restart"]);
        std::thread::spawn(move || {
            std::thread::sleep(MOMENT);
            restart.stdout(Stdio::null()).status().map(drop).unwrap_or_else(|cause| tracing::error!("{cause}"));
        });
    }
    Ok(rpc::DONE)
}

/// Finds the version of each agent that Palfrey installed, if that is unknown or its program has changed.
fn probe(host: &Host) -> Result<()> {
    let cx = &Context::of_daemon(host);
    for agent in managed(cx)?.into_iter().filter(|agent| agent.version.is_none()) {
        checkup::agent(cx, rpc::CheckAgent { agent: agent.key })
            .map(drop)
            .unwrap_or_else(|error| tracing::warn!("{error}"));
    }
    Ok(())
}

pub fn probe_soon(host: &Host) {
    if host.paths.tools().exists() {
        let host = host.clone();
        tokio::spawn(async move {
            tokio::time::sleep(MOMENT).await;
            host.blocking(probe).await.unwrap_or_else(|error| tracing::warn!("{error}"));
        });
    }
}
