//! Every method: its name, who may call it, its parameters and its result.

use std::path::PathBuf;

use palfrey_proof::signed::trust::PublicKey;
use palfrey_proof::summary::Summary;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::shapes::*;
use super::{Method, MethodVisitor, owner_only};
use crate::{
    Access, AgentCheck, AgentInfo, AgentOptions, AlertKind, BrowserInfo, BrowserPage, ClientId, Code, Environment,
    Error, FilePatch, HostInfo, Imported, Invitation, Limits, LinearInfo, LinearIssue, LinearTeam, Login, Occasion,
    Offer, PhoneAnswer, PhoneEvent, PhoneInfo, PhoneUse, PlanId, PlanView, PlanYes, Preview, Project, Pushed, Result,
    Risk, Role, Run, RunId, Schedule, Secret, Settings, Spending, Subscription, Taken, Task, TaskId, TaskSpec,
    Template, Time, Triggers, Update, Webhook, Wish, WorkFilter, WorkId, WorkSpec, WorkView, Yes,
};

// `environment` is the calling terminal's. The daemon keeps, in memory only, the variables that the task may see.
methods! {
    /// The daemon's address, folders, sandbox and alerts.
    "host.info", Script, GetHostInfo {} -> HostInfo;
    /// Ends the daemon. Runs carry on.
    "host.stop", Owner, StopHost {} -> Done;
    /// Has this daemon start no more runs for slots and events, which go on waiting.
    "host.drain", Owner, Drain {} -> Done;
    /// Keeps, in memory, the values of the variables that any task or agent names.
    "host.lend", Owner, Lend { pub environment: Environment } -> Done;
    /// Makes a link that lets one browser in.
    "host.link", Owner, CreateLink {} -> Link;
    /// Completes a partly typed path with the folders that match it.
    "host.folders", Owner, ListFolders { pub prefix: String } -> Page<PathBuf>;
    /// Spend and disk use over the last `days`, from 1 to 90, or else 30.
    "host.usage", Script, GetUsage { pub days: Option<u32> } -> Spending;
    /// Dismisses an alert. For `sign-in`, that also resumes the agent's queue.
    "host.dismiss", Owner, DismissAlert { pub kind: AlertKind, pub subject: String } -> Done;
    /// Enrols the host at the relay of a `token`, or names the owner's own `tunnel`. `app` stays until it is given,
    /// and an empty one clears it. With none of the three, the host is local again.
    "host.remote", Owner, SetRemote {
        pub token: Option<String>,
        pub tunnel: Option<String>,
        pub app: Option<String>,
    } -> HostInfo;

    /// The host's settings, as `settings.toml` has them now.
    "settings.get", Script, GetSettings {} -> Settings;
    /// Changes the fields that are given. An empty `default_agent` or `push_contact` clears it.
    #[derive(Default)]
    "settings.update", Owner, UpdateSettings {
        pub standing_instruction: Option<String>,
        pub default_agent: Option<String>,
        pub allow_unsandboxed: Option<bool>,
        pub max_output_mib: Option<u32>,
        pub max_parallel: Option<u32>,
        pub limits: Option<Limits>,
        pub confirm_seconds: Option<u32>,
        pub keep_days: Option<u32>,
        pub keep_awake: Option<bool>,
        pub push_contact: Option<String>,
        pub lan: Option<bool>,
        pub lan_port: Option<u16>,
    } -> Settings;

    /// Every agent in the catalogue, and where it is installed.
    "agent.list", Script, ListAgents { pub environment: Option<Environment> } -> Page<AgentInfo>;
    /// Passes one of the agent's `offered_keys` to it from now on. Without `variable`, stops doing so.
    "agent.use_key", Owner, UseKey { pub agent: String, pub variable: Option<String> } -> Done;
    /// Tries it as an unattended run would, with the daemon's own variables.
    "agent.check", Owner, CheckAgent { pub agent: String } -> AgentCheck;
    /// Installs it from npm, or updates it. That can take minutes, and a failure leaves the version that was there.
    "agent.install", Owner, InstallAgent { pub agent: String } -> Done;
    /// It asks npm and the release address, at most every six hours.
    "updates.list", Owner, ListUpdates {} -> Page<Update>;
    /// Replaces Palfrey with its latest release. The daemon then restarts, and runs carry on.
    "host.update", Owner, UpdateHost {} -> Done;
    /// Brings over what Palmier keeps in this home folder, and has not been brought over before.
    "import.palmier", Owner, ImportPalmier { pub home: PathBuf } -> Imported;

    /// The folders that the app and scripts may work in.
    "project.list", Script, ListProjects { pub cursor: Option<String>, pub limit: Option<u32> } -> Page<Project>;
    /// Puts a folder on that list.
    "project.add", Owner, AddProject { pub path: PathBuf } -> Project;
    /// Takes it off the list. Its files, and the tasks that work in it, stay as they are.
    "project.remove", Owner, RemoveProject { pub path: PathBuf } -> Done;

    /// Every browser, phone, machine and script that has access.
    "clients.list", Owner, ListClients { pub cursor: Option<String>, pub limit: Option<u32> } -> ClientPage;
    /// Makes a bearer token for a script.
    "clients.add", Owner, AddClient { pub label: String } -> Credential;
    /// Takes back a client's access, and closes its connections.
    "clients.revoke", Owner, RevokeClient { pub id: ClientId } -> Done;
    /// Takes back every client's access.
    "clients.revoke_all", Owner, RevokeAllClients {} -> Done;
    /// Takes back the caller's own access.
    "clients.revoke_self", Script, RevokeSelf {} -> Done;
    /// Makes a pairing code, in place of any earlier one. A `direct` one is for this machine's browser, and needs no relay.
    /// With `link`, the client that pairs becomes the linked one.
    "clients.invite", Owner, InviteClient { pub direct: Option<bool>, pub link: Option<bool> } -> Invitation;
    /// Takes back the code that was made for this client, if it is still open.
    "clients.uninvite", Owner, Uninvite { pub id: ClientId } -> Done;
    /// Makes this paired client the linked one. With no `id`, none is.
    "clients.link", Owner, LinkClient { pub id: Option<ClientId> } -> Done;

    /// Whether agents have a browser here.
    "browser.get", Script, GetBrowser {} -> BrowserInfo;
    /// Deletes the task's browser profile, and so its sign-ins.
    "browser.sign_out", Owner, SignOut { pub task_id: TaskId } -> Done;
    /// By origin. No method returns a secret.
    "passwords.list", Owner, ListPasswords { pub cursor: Option<String>, pub limit: Option<u32> } -> Page<Login>;
    /// Saves it, in place of any with that origin and username. Returns those as they were understood.
    "passwords.add", Owner, AddPassword { pub origin: String, pub username: String, pub secret: Secret } -> Login;
    /// The username is needed only if the origin has several.
    "passwords.delete", Owner, DeletePassword { pub origin: String, pub username: Option<String> } -> Done;

    /// The linked phone, and what it lends.
    "phone.get", Owner, GetPhone {} -> PhoneInfo;
    /// Every call of a phone tool, newest first.
    "phone.activity", Owner, ListPhoneUses { pub cursor: Option<String>, pub limit: Option<u32> } -> Page<PhoneUse>;
    /// Says what this paired client lends, or would if it were the linked one.
    "phone.offer", Owner, MakeOffer { pub offer: Offer } -> Done;
    /// Asks leave to act on a request. Only one `taker` gets it, as often as that asks; others are refused as `settled`.
    "phone.take", Owner, TakeErrand { pub id: String, pub taker: String } -> Taken;
    /// The first answer counts. One that comes too late for the agent still mends the account.
    "phone.answer", Owner, AnswerErrand { pub id: String, pub answer: PhoneAnswer } -> Done;
    /// Up to 200 events, oldest first. Once this returns, the phone can forget them.
    "phone.report", Owner, ReportEvents { pub events: Vec<PhoneEvent> } -> Done;

    /// Sends the caller pushes from now on. With no `subscription`, stops that.
    "push.subscribe", Owner, Subscribe { pub subscription: Option<Subscription> } -> Done;
    /// Sends the caller one push now, and fails as that does.
    "push.test", Owner, TestPush {} -> Done;

    /// Stores a piece of a file for a message's `attachments`. `id` is 16 to 64 random letters and digits, and `data`
    /// is Base64. Pieces come in order, and the one that reaches `size` completes it.
    "file.upload", Script, Upload {
        pub id: String,
        pub name: String,
        pub size: u64,
        pub offset: u64,
        pub data: String,
    } -> Done;

    /// Saved tasks, newest first.
    "task.list", Script, ListTasks { pub cursor: Option<String>, pub limit: Option<u32> } -> Page<Task>;
    /// One task, saved or one-off.
    "task.get", Script, GetTask { pub id: TaskId } -> Task;
    /// With `id`, which is the owner's to choose, the task gets that one.
    "task.create", Script, CreateTask {
        #[serde(flatten)]
        pub spec: TaskSpec,
        pub id: Option<TaskId>,
        pub environment: Option<Environment>,
    } -> Task;
    /// Changes the fields that are given. An empty `project` or `title` clears it. `one_off: false` saves a one-off.
    /// Giving `plan` discards the `draft`.
    "task.update", Script, UpdateTask {
        pub id: TaskId,
        pub prompt: Option<String>,
        pub title: Option<String>,
        pub agent: Option<String>,
        pub agent_options: Option<AgentOptions>,
        pub project: Option<PathBuf>,
        pub in_place: Option<bool>,
        pub access: Option<Access>,
        pub confirm: Option<bool>,
        pub schedule: Option<Schedule>,
        pub triggers: Option<Triggers>,
        pub limits: Option<Limits>,
        pub template: Option<Template>,
        pub plan: Option<String>,
        pub plan_first: Option<bool>,
        pub enabled: Option<bool>,
        pub one_off: Option<bool>,
        pub environment: Option<Environment>,
    } -> Task;
    /// Its runs stay in the history.
    "task.delete", Script, DeleteTask { pub id: TaskId } -> Done;
    /// Starts a run of the task, even if it is disabled.
    "task.run", Script, RunTask { pub id: TaskId, pub environment: Option<Environment> } -> RunView;
    /// Has the agent draft a plan for the task.
    "task.plan", Owner, DraftPlan { pub id: TaskId, pub environment: Option<Environment> } -> RunView;
    /// A schedule in words, and its next `count` times after `after`, or else its next 5. It refuses what saving would.
    /// With `id`, dates that the task has already may lie in the past.
    "task.preview", Script, PreviewSchedule {
        pub schedule: Schedule,
        pub id: Option<TaskId>,
        pub after: Option<Time>,
        pub count: Option<u32>,
    } -> Preview;
    /// What became of each slot and event, newest first.
    "task.history", Script, ListOccasions {
        pub id: TaskId,
        pub cursor: Option<String>,
        pub limit: Option<u32>,
    } -> Page<Occasion>;
    /// With `renew`, the secret is replaced first.
    "task.webhook", Owner, GetWebhook { pub id: TaskId, pub renew: Option<bool> } -> Webhook;
    /// Drops the events and slots that wait.
    "task.clear", Owner, ClearWaiting { pub id: TaskId } -> Task;
    /// Makes a one-off task and runs it.
    "task.run_oneoff", Script, RunOneOff {
        #[serde(flatten)]
        pub spec: TaskSpec,
        pub attachments: Option<Vec<String>>,
        pub environment: Option<Environment>,
    } -> RunView;
    /// Answers the run's question, or continues its conversation. While the agent works, the message waits for the
    /// end of its turn. With `question_id`, it is refused as `settled` unless that question is still open.
    "task.followup", Script, FollowUp {
        pub run_id: RunId,
        pub message: String,
        pub attachments: Option<Vec<String>>,
        pub question_id: Option<u64>,
        pub environment: Option<Environment>,
    } -> RunView;
    /// One chunk of a file in the task's folder. A relative `path` starts from the run's folder.
    "task.file", Script, ReadFile { pub run_id: RunId, pub path: PathBuf, pub offset: Option<u64> } -> Chunk;

    /// Newest first. `query` finds words, or their beginnings, in titles, messages and results.
    "taskrun.list", Script, ListRuns {
        pub task_id: Option<TaskId>,
        pub work_id: Option<WorkId>,
        pub query: Option<String>,
        pub filter: Option<RunFilter>,
        pub cursor: Option<String>,
        pub limit: Option<u32>,
    } -> Page<Run>;
    /// One run, with its whole result or, if `brief`, as lists have it.
    "taskrun.get", Script, GetRun { pub run_id: RunId, pub brief: Option<bool> } -> RunView;
    /// Answers a question that has `secret`. It is kept only if `save` is set, and a code never is.
    "taskrun.secret", Owner, GiveSecret { pub run_id: RunId, pub question_id: u64, pub secret: Secret, pub save: bool } -> RunView;
    /// The latest picture of the run's browser. With `refresh` it takes another, and a `page` event follows if that differs.
    "taskrun.page", Owner, GetPage { pub run_id: RunId, pub refresh: Option<bool> } -> BrowserPage;
    /// A page of the transcript, oldest first: the one that follows `after`, or leads up to `before`, or ends it.
    "taskrun.events", Script, ListEvents {
        pub run_id: RunId,
        pub after: Option<u64>,
        pub before: Option<u64>,
    } -> EventPage;
    /// Up to one chunk of a body's `stored` range.
    "taskrun.body", Script, ReadBody { pub run_id: RunId, pub offset: u64, pub bytes: u64 } -> Chunk;
    /// The messages that the agent has not been given, oldest first.
    "taskrun.pending", Script, ListPending { pub run_id: RunId, pub cursor: Option<String> } -> Page<Pending>;
    /// The files in the run's folder, by path.
    "taskrun.files", Script, ListFiles { pub run_id: RunId, pub cursor: Option<String> } -> Page<FileInfo>;
    /// Lets a run in `needs-confirmation` start. To decline, abort it.
    "taskrun.confirm", Owner, ConfirmRun { pub run_id: RunId } -> RunView;
    /// Gives the task the access that this question asks for, and resumes the run.
    "taskrun.grant", Owner, GrantAccess {
        pub run_id: RunId,
        pub question_id: u64,
        pub environment: Option<Environment>,
    } -> RunView;
    /// Sends the last message again, for a run that is failed, limited or interrupted.
    "taskrun.retry", Script, RetryRun { pub run_id: RunId, pub environment: Option<Environment> } -> RunView;
    /// Ends a run and all of its processes, in whatever state it is.
    "taskrun.abort", Script, AbortRun { pub run_id: RunId } -> RunView;
    /// Clears `unread` on one run, or on all of them.
    "taskrun.mark_read", Script, MarkRead { pub run_id: Option<RunId> } -> Done;
    /// Removes a run that has ended, with its transcript and its folder.
    "taskrun.delete", Script, DeleteRun { pub run_id: RunId } -> Done;

    /// The work items of one project, or of every repository that this host knows.
    "work.list", Script, ListWork {
        pub project: Option<PathBuf>,
        pub filter: WorkFilter,
        pub cursor: Option<String>,
        pub limit: Option<u32>,
    } -> WorkPage;
    /// One work item, with its latest attempt, review and plans.
    "work.get", Script, GetWork { pub project: PathBuf, pub id: WorkId } -> WorkView;
    /// From the item's base to the commit of one of its attempts.
    "work.diff", Script, DiffWork {
        pub project: PathBuf,
        pub id: WorkId,
        pub commit: String,
        pub cursor: Option<String>,
    } -> Page<FilePatch>;
    /// The end of what a check printed.
    "work.output", Script, ReadOutput { pub project: PathBuf, pub digest: String } -> Output;
    /// What its signed proof shows, to one who holds this host's keys and the commit's files.
    "work.proof", Script, GetProof { pub project: PathBuf, pub id: WorkId } -> Summary;
    /// One chunk of its proof. `sha256` is the whole's, and differs if the item has changed since the chunk before.
    "work.proof_file", Script, ReadProof { pub project: PathBuf, pub id: WorkId, pub signed: bool, pub offset: Option<u64> } -> ProofChunk;
    /// The public keys that sign this host's proofs and approvals.
    "work.keys", Script, ListKeys {} -> Page<PublicKey>;
    /// A script's item is only proposed.
    "work.add", Script, AddWork { pub project: PathBuf, pub spec: WorkSpec } -> WorkView;
    /// Starts the item's next step, a builder or a reviewer, or returns the run that is at it already.
    "work.run", Script, RunWorkItem {
        pub project: PathBuf,
        pub id: WorkId,
        pub agent: Option<String>,
        pub reviewer: Option<String>,
        pub environment: Option<Environment>,
    } -> RunView;
    /// An item that was made from an issue takes its `proposal` as `presented`, to show that the owner has seen it.
    "work.adopt", Owner, AdoptWork { pub project: PathBuf, pub id: WorkId, pub presented: Option<String> } -> WorkView;
    /// Adds paths and actions to its boundary. Any review and approval no longer count.
    "work.widen", Owner, WidenWork {
        pub project: PathBuf,
        pub id: WorkId,
        pub write: Vec<String>,
        pub actions: Vec<String>,
    } -> WorkView;
    /// Approves and completes the items. It is refused as `stale` if any has changed since it was shown.
    "work.approve", Owner, ApproveWork { pub items: Vec<Yes> } -> Done;
    /// Sends the item back with a comment. If Palfrey ran its builder, that goes on at once.
    "work.request_changes", Owner, RequestChanges {
        pub project: PathBuf,
        pub id: WorkId,
        pub comment: String,
        pub environment: Option<Environment>,
    } -> WorkView;
    /// Closes it without landing, and ends its runs.
    "work.reject", Owner, RejectWork { pub project: PathBuf, pub id: WorkId, pub reason: Option<String> } -> WorkView;
    /// Puts a completed item on its branch. If that has moved, the reply waits for the merge's checks.
    "work.land", Owner, LandWork { pub project: PathBuf, pub id: WorkId } -> WorkView;
    /// Pushes a completed item's commit to a branch of its own, and opens a pull request.
    "work.push", Owner, PushWork { pub project: PathBuf, pub id: WorkId } -> Pushed;
    /// Tells the daemon that a command has written to a journal.
    "work.notice", Owner, NoticeWork {} -> Done;

    /// The plans that are open, oldest first, or else those that are `closed`, newest first. With `item`, which needs
    /// `project`, they are that work item's, open or not, in the order in which they were made.
    "outbox.list", Script, ListPlans {
        pub project: Option<PathBuf>,
        pub item: Option<WorkId>,
        pub closed: Option<bool>,
        pub cursor: Option<String>,
        pub limit: Option<u32>,
    } -> Page<PlanView>;
    /// One plan, with its exact request and its steps.
    "outbox.get", Script, GetPlan { pub project: PathBuf, pub id: PlanId } -> PlanView;
    /// Puts the plans in the outbox, from which each is sent at its `send_at`.
    "outbox.approve", Owner, ApprovePlans { pub items: Vec<PlanYes> } -> Done;
    /// For one that is planned or queued. One that was left `sending` with no answer becomes `unknown`.
    "outbox.cancel", Owner, CancelPlan { pub project: PathBuf, pub id: PlanId } -> PlanView;
    /// Tries an approved one now. The result's state and last step say how that went.
    "outbox.send", Owner, SendPlan { pub project: PathBuf, pub id: PlanId } -> PlanView;

    /// With `check`, it asks Linear whose key it is.
    "linear.get", Owner, GetLinear { pub check: Option<bool> } -> LinearInfo;
    /// Takes an API key for the vault, or else the name of a variable that holds one. Linear must accept it.
    "linear.connect", Owner, ConnectLinear {
        pub secret: Option<Secret>,
        pub variable: Option<String>,
        pub url: Option<String>,
        pub environment: Option<Environment>,
    } -> LinearInfo;
    /// Forgets the key and the webhook. Plans stay as they are.
    "linear.disconnect", Owner, DisconnectLinear {} -> Done;
    /// Has the webhook propose this team's issues in `project`, or with none, stops that. The signing secret is given
    /// like the key, and is needed the first time.
    "linear.listen", Owner, ListenToLinear {
        pub team: String,
        pub project: Option<PathBuf>,
        pub secret: Option<Secret>,
        pub variable: Option<String>,
        pub environment: Option<Environment>,
    } -> LinearInfo;
    /// The teams that the key can see, with their states.
    "linear.teams", Owner, ListTeams { pub cursor: Option<String>, pub limit: Option<u32> } -> Page<LinearTeam>;
    /// The open issues, or with `all` the closed ones too. The latest to change comes first.
    "linear.issues", Owner, ListIssues {
        pub team: Option<String>,
        pub all: Option<bool>,
        pub cursor: Option<String>,
        pub limit: Option<u32>,
    } -> Page<LinearIssue>;
    /// `issue` is a key such as ENG-12, or an issue's address.
    "linear.issue", Owner, GetIssue { pub issue: String } -> LinearIssue;
    /// Proposes a work item from the issue, or returns its open one. What is given here stands in for its block's own.
    "linear.import", Owner, ImportIssue {
        pub project: PathBuf,
        pub issue: String,
        pub write: Option<Vec<String>>,
        pub checks: Option<Vec<String>>,
        pub risk: Option<Risk>,
    } -> WorkView;
    /// Makes the plan of an external write. It only reads from Linear.
    "linear.plan", Owner, PlanWrite {
        pub project: PathBuf,
        pub id: WorkId,
        pub wish: Wish,
        pub environment: Option<Environment>,
    } -> PlanView;
}

impl UpdateTask {
    /// An update that changes nothing.
    pub fn of(id: TaskId) -> Self {
        Self { prompt: None, ..Self::to(id, TaskSpec::default()) }
    }

    /// An update to what the spec gives.
    pub fn to(id: TaskId, spec: TaskSpec) -> Self {
        Self {
            id,
            prompt: Some(spec.prompt),
            title: spec.title,
            agent: spec.agent,
            agent_options: spec.agent_options,
            project: spec.project,
            in_place: spec.in_place,
            access: spec.access,
            confirm: spec.confirm,
            schedule: spec.schedule,
            triggers: spec.triggers,
            limits: spec.limits,
            template: spec.template,
            plan: spec.plan,
            plan_first: spec.plan_first,
            enabled: spec.enabled,
            one_off: None,
            environment: None,
        }
    }
}
