//! The queries: the account, teams and issues.

use palfrey_protocol::rpc::{Page, page_limit};
use palfrey_protocol::{
    Code, Error, IssueLink, IssueState, LinearAccount, LinearIssue, LinearTeam, Result, Time, clip,
};
use serde::Deserialize;
use serde_json::json;

use super::{Api, Trouble};

const ISSUE: &str = "id identifier title url updatedAt archivedAt trashed state { id name type } assignee { name }";
const TEAM: &str = "id key name states(first: 100) { nodes { id name type position } }";
const PAGE: &str = "pageInfo { hasNextPage endCursor }";
/// Linear weighs a query by all that it could return, and refuses one past 10,000 points. A team is some 150.
const TEAMS_AT_ONCE: usize = 50;
const WORKFLOW: [&str; 7] = ["triage", "backlog", "unstarted", "started", "completed", "canceled", "duplicate"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Nodes<T> {
    nodes: Vec<T>,
    page_info: Option<PageInfo>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Nodes<T> {
    fn page<U>(self, each: impl Fn(T) -> U) -> Page<U> {
        let next = self.page_info.filter(|info| info.has_next_page).and_then(|info| info.end_cursor);
        Page { items: self.nodes.into_iter().map(each).collect(), next }
    }
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct Team {
    id: String,
    key: String,
    name: String,
    states: Option<Nodes<PlacedState>>,
}

#[derive(Deserialize)]
struct PlacedState {
    #[serde(flatten)]
    state: IssueState,
    position: f64,
}

impl From<Team> for LinearTeam {
    fn from(Team { id, key, name, states }: Team) -> Self {
        let mut states = states.map(|states| states.nodes).unwrap_or_default();
        let stage = |placed: &PlacedState| WORKFLOW.iter().position(|kind| *kind == placed.state.kind);
        states.sort_by(|one, other| stage(one).cmp(&stage(other)).then(one.position.total_cmp(&other.position)));
        Self { id, key, name, states: states.into_iter().map(|placed| placed.state).collect() }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Issue {
    id: String,
    identifier: String,
    title: String,
    description: Option<String>,
    url: String,
    updated_at: Time,
    archived_at: Option<String>,
    trashed: Option<bool>,
    state: IssueState,
    assignee: Option<Named>,
    team: Team,
}

/// An issue, with its team's workflow.
pub struct Found {
    pub issue: LinearIssue,
    pub team: LinearTeam,
}

impl From<Issue> for Found {
    fn from(it: Issue) -> Self {
        let issue = LinearIssue {
            id: it.id,
            key: it.identifier,
            title: it.title,
            description: it.description.unwrap_or_default(),
            url: it.url,
            team: it.team.key.clone(),
            state: it.state,
            assignee: it.assignee.map(|assignee| assignee.name),
            updated_at: it.updated_at,
            gone: it.archived_at.is_some() || it.trashed == Some(true),
            item: None,
            project: None,
        };
        Self { issue, team: it.team.into() }
    }
}

impl Found {
    pub(super) fn link(&self, api: &Api) -> IssueLink {
        let LinearIssue { id, key, url, state, .. } = self.issue.clone();
        IssueLink {
            id,
            key,
            url,
            api: api.url.clone(),
            state,
            done: done(&self.team),
            imported: None,
            edited: false,
            own_limits: false,
        }
    }
}

pub(super) fn done(team: &LinearTeam) -> Option<IssueState> {
    team.states.iter().find(|state| state.kind == "completed").cloned()
}

/// An issue's key, from how people give one: in either case, or as its address.
pub fn key_of(typed: &str) -> Option<String> {
    let typed = typed.trim();
    let key = typed.split_once("/issue/").map_or(Some(typed), |(_, rest)| rest.split(['/', '?', '#']).next())?;
    let (team, number) = key.split_once('-')?;
    let is_team = (1..=10).contains(&team.len()) && team.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_number = (1..=10).contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit());
    (is_team && is_number).then(|| key.to_ascii_uppercase())
}

impl Api {
    pub fn account(&self) -> Result<LinearAccount> {
        #[derive(Deserialize)]
        struct Data {
            viewer: Named,
            organization: Named,
        }
        let Data { viewer, organization } =
            self.ask("query Account { viewer { name } organization { name } }", json!({}))?;
        Ok(LinearAccount { workspace: organization.name, user: viewer.name })
    }

    pub fn teams(&self, cursor: Option<&str>, limit: Option<u32>) -> Result<Page<LinearTeam>> {
        self.teams_where(json!({ "first": page_limit(limit)?.min(TEAMS_AT_ONCE), "after": cursor }))
    }

    fn teams_where(&self, variables: serde_json::Value) -> Result<Page<LinearTeam>> {
        #[derive(Deserialize)]
        struct Data {
            teams: Nodes<Team>,
        }
        let query = format!(
            "query Teams($first: Int!, $after: String, $filter: TeamFilter) \
             {{ teams(first: $first, after: $after, filter: $filter) {{ nodes {{ {TEAM} }} {PAGE} }} }}"
        );
        Ok(self.ask::<Data>(&query, variables)?.teams.page(Into::into))
    }

    /// By its key, or else by its name.
    pub fn team(&self, typed: &str) -> Result<LinearTeam> {
        let typed = typed.trim();
        let typed = clip(typed, 100);
        let by_key = json!({ "first": 1, "filter": { "key": { "eqIgnoreCase": typed } } });
        if let Some(team) = self.teams_where(by_key)?.items.pop() {
            return Ok(team);
        }
        let all = self.teams(None, None)?.items;
        let keys = crate::words::listed(all.iter().map(|team| &team.key));
        all.into_iter().find(|team| team.name.to_lowercase() == typed.to_lowercase()).ok_or_else(|| {
            Error::new(Code::NotFound, format!("Linear has no team {typed:?} that this key can see."))
                .hint(format!("It has {keys}."))
        })
    }

    pub fn issues(
        &self,
        team: Option<&str>,
        all: bool,
        cursor: Option<&str>,
        limit: Option<u32>,
    ) -> Result<Page<LinearIssue>> {
        #[derive(Deserialize)]
        struct Data {
            issues: Nodes<Issue>,
        }
        let mut filter = json!({});
        if let Some(team) = team {
            filter["team"] = json!({ "key": { "eq": self.team(team)?.key } });
        }
        if !all {
            filter["state"] = json!({ "type": { "nin": WORKFLOW[4..] } });
        }
        let query = format!(
            "query Issues($first: Int!, $after: String, $filter: IssueFilter) \
             {{ issues(first: $first, after: $after, filter: $filter, orderBy: updatedAt) \
             {{ nodes {{ {ISSUE} team {{ id key name }} }} {PAGE} }} }}"
        );
        let variables = json!({ "first": page_limit(limit)?, "after": cursor, "filter": filter });
        Ok(self.ask::<Data>(&query, variables)?.issues.page(|issue| Found::from(issue).issue))
    }

    /// By what a person typed.
    pub fn issue(&self, typed: &str) -> Result<Found> {
        let key = key_of(typed).ok_or_else(|| {
            Error::invalid(format!("{:?} is not an issue's key.", clip(typed, 100)))
                .hint("Give one like ENG-12, or the issue's address.")
        })?;
        let found = self.issue_by_id(&key).map_err(|trouble| match trouble {
            Trouble::Missing(_) => {
                Error::new(Code::NotFound, format!("Linear has no issue {key} that this key can see."))
            }
            other => other.into(),
        })?;
        let workspace = |url: &str| Some(url.split_once("/issue/")?.0.rsplit('/').next()?.to_lowercase());
        match workspace(typed).zip(workspace(&found.issue.url)) {
            Some((given, own)) if given != own => Err(Error::new(
                Code::NotFound,
                format!("That issue is in the workspace {given}, and {own} is connected."),
            )),
            _ => Ok(found),
        }
    }

    pub fn issue_by_id(&self, id: &str) -> Result<Found, Trouble> {
        #[derive(Deserialize)]
        struct Data {
            issue: Issue,
        }
        let query =
            format!("query Issue($id: String!) {{ issue(id: $id) {{ {ISSUE} description team {{ {TEAM} }} }} }}");
        self.ask::<Data>(&query, json!({ "id": id })).map(|data| data.issue.into())
    }
}
