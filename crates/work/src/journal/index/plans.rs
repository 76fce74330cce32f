//! The index's rows for plans, which outlast their work items.

use palfrey_protocol::rpc::Page;
use palfrey_protocol::{PlanState, PlanView, Result, WorkItem};

use super::{Index, failed, json};
use crate::Repo;
use crate::plans::{Queued, bare_view};

impl Index {
    pub(super) fn put_plans(&self, repo: &Repo, item: &WorkItem) -> Result<()> {
        for (number, plan) in item.plans.iter().enumerate() {
            let millis = Vec::from_iter(plan.steps.iter().map(|step| step.at.0.as_millisecond()));
            let place =
                if plan.state.is_open() { millis.first().copied() } else { millis.last().map(|at| i64::MAX - at) };
            let rank = format!("{:019}{number:03}{}{}", place.unwrap_or(0), plan.id, repo.identity);
            let queueing =
                plan.queueing.as_ref().filter(|_| matches!(plan.state, PlanState::Queued | PlanState::Sending));
            let queued = queueing.map(|queueing| {
                let (project, item, plan) = (repo.project().to_owned(), item.id.clone(), plan.id.clone());
                json(&Queued { project, item, plan, send_at: queueing.send_at })
            });
            let view = json(&bare_view(repo, item, plan))?;
            let row = (&repo.identity, &plan.id.0, plan.state.is_open(), rank, queued.transpose()?, view);
            self.db().execute("INSERT OR REPLACE INTO plans VALUES (?, ?, ?, ?, ?, ?)", row).map_err(failed)?;
        }
        Ok(())
    }

    /// Up to two, in one repository or in any.
    pub fn plans_starting_with(&self, repo: Option<&Repo>, prefix: &str) -> Result<Vec<PlanView>> {
        let sql =
            "SELECT view FROM plans WHERE id >= ?1 AND id < ?1 || '~' AND ?1 != '' AND coalesce(+repo = ?2, 1) LIMIT 2";
        self.all(sql, (prefix, repo.map(|repo| &repo.identity)))
    }

    pub fn plans(
        &self,
        repo: Option<&Repo>,
        closed: bool,
        cursor: Option<&str>,
        limit: Option<u32>,
    ) -> Result<Page<PlanView>> {
        let (scope, open) = (if repo.is_some() { "repo = ?1" } else { "?1 IS NULL" }, !closed);
        let sql = format!("SELECT rank, view FROM plans WHERE {scope} AND open = {open} AND rank > ?2 ORDER BY rank");
        self.paged(&sql, repo, cursor, limit)
    }

    /// In the order in which they were planned.
    pub fn outbox(&self) -> Result<Vec<Queued>> {
        self.all("SELECT outbox FROM plans WHERE open = 1 AND outbox IS NOT NULL ORDER BY rank", [])
    }
}
