// Generated from crates/protocol by `UPDATE=1 cargo test -p palfrey-protocol`. Do not edit.

/**
 * Ends a run and all of its processes, in whatever state it is.
 */
export type AbortRun = { run_id: RunId, };

/**
 * What a tap opens.
 */
export type About = { "type": "run", id: RunId, } | { "type": "work", project: string, id: WorkId, } | { "type": "task", id: TaskId, } | { "type": "host" };

/**
 * What a task gets beyond the default sandbox. Only the owner gives it.
 */
export type Access = {
/**
 * Absolute paths to write to.
 */
write: Array<string>,
/**
 * Absolute paths of hidden files or folders to read.
 */
read: Array<string>,
/**
 * Names of the owner's environment variables.
 */
env: Array<string>,
/**
 * The owner's SSH keys, GitHub CLI sign-in or Docker daemon.
 */
grants: Array<Grant>, };

/**
 * Makes a bearer token for a script.
 */
export type AddClient = { label: string, };

/**
 * Saves it, in place of any with that origin and username. Returns those as they were understood.
 */
export type AddPassword = { origin: string, username: string, secret: Secret, };

/**
 * Puts a folder on that list.
 */
export type AddProject = { path: string, };

/**
 * A script's item is only proposed.
 */
export type AddWork = { project: string, spec: WorkSpec, };

/**
 * The host's answer to an `Applicant`.
 */
export type Admission = { host: HostId, name: string, key: string, client: ClientId,
/**
 * The client's credential at the relay. Null when the address leads straight to the host.
 */
ticket: string | null,
/**
 * The host's relay or tunnel, for a client that paired over the local network. It is the address to keep.
 */
address?: string, };

/**
 * An item that was made from an issue takes its `proposal` as `presented`, to show that the owner has seen it.
 */
export type AdoptWork = { project: string, id: WorkId, presented?: string, };

/**
 * How an agent fares in a run's sandbox. No model is asked.
 */
export type AgentCheck = {
/**
 * Null if it has no way to be asked for its version.
 */
starts: boolean | null,
/**
 * Null if it has no way to say.
 */
signed_in: boolean | null, billing: string | null,
/**
 * The variables that it is to be passed, and that the daemon lacks.
 */
unset: Array<string>, };

export type AgentInfo = { key: string, label: string,
/**
 * Null when it isn't installed.
 */
path: string | null,
/**
 * Known once it has run.
 */
version: string | null,
/**
 * Palfrey installed it, and so may update and remove it.
 */
managed: boolean,
/**
 * A task can choose its model.
 */
takes_model: boolean,
/**
 * A task can have its permission prompts sent to the owner.
 */
can_ask: boolean,
/**
 * A shell command that installs it.
 */
install: string | null,
/**
 * `palfrey agents login KEY` signs it in.
 */
has_login: boolean,
/**
 * The variable whose API key it is given. Without one it uses its own sign-in.
 */
billing: string | null,
/**
 * The variable that the owner chose with `agent.use_key`, which that method can also take back.
 */
chosen_key: string | null,
/**
 * Variables that hold an API key on this host and are not passed to it. Values never leave the host.
 */
offered_keys: Array<string>,
/**
 * The scripted demo, which is no AI and must be labelled as such.
 */
scripted: boolean,
/**
 * Used when a task names no agent.
 */
is_default: boolean, };

/**
 * How a task's own agent runs. Its reviewer has none of this.
 */
export type AgentOptions = {
/**
 * As the agent's CLI names it. Null leaves the choice to that CLI.
 */
model: string | null,
/**
 * The CLI's permission prompts go to the owner. Otherwise each gets a yes.
 */
ask_permission: boolean,
/**
 * The tools that need no asking. For the phone, `send-sms-message:NUMBER` names a recipient, and `TOOL:triggered`
 * gives its data to runs that outside text can reach.
 */
allow: Array<string>, };

export type Alarm = { title: string, description: string | null, };

/**
 * Something that keeps unattended work from going as it should. It is raised once, and goes when its cause does.
 */
export type Alert = { kind: AlertKind,
/**
 * An agent's key for `sign-in`, and otherwise a task's id. It is empty for the host's own cap.
 */
subject: string,
/**
 * Whole sentences, which name the task or agent. They may quote a program's output.
 */
text: string, at: Time, };

export type AlertKind = "sign-in" | "failing" | "capped" | "overflow" | "command" | "folder" | "plan" | "outbox" | "linear";

/**
 * The first answer counts. One that comes too late for the agent still mends the account.
 */
export type AnswerErrand = { id: string, answer: PhoneAnswer, };

/**
 * What a client says of itself as it pairs. Keys are Base64.
 */
export type Applicant = { label: string,
/**
 * X25519, for the channel.
 */
key: string,
/**
 * Ed25519. A client with none can't approve.
 */
approval_key: string | null, };

export type Approval = { approver: string, commit: string,
/**
 * The digest of what was shown.
 */
presented: string,
/**
 * The client that gave it. Null for the terminal, which holds the local key.
 */
client: ClientId | null,
/**
 * That client is a paired one, and `key` is its own.
 */
paired: boolean,
/**
 * The approval key, and its signature.
 */
key: string, signature: string, };

/**
 * Puts the plans in the outbox, from which each is sent at its `send_at`.
 */
export type ApprovePlans = { items: Array<PlanYes>, };

/**
 * Approves and completes the items. It is refused as `stale` if any has changed since it was shown.
 */
export type ApproveWork = { items: Array<Yes>, };

/**
 * One commit that the builder put forward, and how it was judged.
 */
export type Attempt = { builder: Party, started_at: Time, ended_at: Time, base: string, commit: string,
/**
 * Every commit since the base that is not another item's, oldest first.
 */
commits: Array<string>, changes: Array<PathChange>, breaches: Array<Breach>,
/**
 * Empty if there are breaches, or if the project has no checks. That is not the same as passed.
 */
checks: Array<CheckResult>,
/**
 * The builder's own account.
 */
summary: string, not_done: Array<string>,
/**
 * Paths outside the boundary that the builder says it needs.
 */
needs: Array<string>,
/**
 * What the builder made in a private checkout and git ignores, so that the commit lacks it.
 */
left_out: Array<string>,
/**
 * The commit was made away from the branch that the work started on, and so has to land.
 */
apart: boolean, };

/**
 * Where the work started. It outlasts a release, so that starting again hides no commit.
 */
export type Base = { commit: string,
/**
 * Null if no branch was checked out.
 */
branch: string | null,
/**
 * What the base commit's policy protects, besides the built-in list.
 */
protected: Array<string>,
/**
 * Set when the user's own agent works in one of their working trees.
 */
in_tree: InTree | null, };

export type Blocker = { kind: BlockerKind, reason: string, next_action: string | null, };

export type BlockerKind = "boundary" | "checks" | "review" | "owner" | "unfinished" | "merge";

/**
 * Text of any length.
 */
export type Body = {
/**
 * All of it, or its start when `stored` is set.
 */
text: string, stored: Stored | null, };

export type Breach = { kind: BreachKind, path: string,
/**
 * What is wrong, in words that follow the path.
 */
reason: string, };

export type BreachKind = "outside" | "protected" | "symlink" | "submodule" | "intent" | "unfit" | "uncommitted";

export type BrowserInfo = {
/**
 * Of `@playwright/cli`, if Palfrey has installed that.
 */
version: string | null,
/**
 * The Chromium or Chrome that it drives. None for one that Palfrey downloaded.
 */
program: string | null,
/**
 * Why runs have no browser.
 */
problem: RpcError | null, };

export type BrowserPage = { url: string, title: string,
/**
 * In base64.
 */
jpeg: string, at: Time, };

export type CalendarRange = {
/**
 * RFC 3339, with an offset. By default now.
 */
startDate: Time | null,
/**
 * By default a week after the start.
 */
endDate: Time | null, };

/**
 * For one that is planned or queued. One that was left `sending` with no answer becomes `unknown`.
 */
export type CancelPlan = { project: string, id: PlanId, };

/**
 * What the owner switches on, for one host, on the phone itself.
 */
export type Capability = "location" | "contacts" | "calendar" | "sms-send" | "email" | "alarm" | "battery" | "ringer" | "sms-read" | "notifications";

/**
 * Tries it as an unattended run would, with the daemon's own variables.
 */
export type CheckAgent = { agent: string, };

export type CheckOutcome = "passed" | "failed" | "timed-out";

export type CheckResult = { name: string, command: string, outcome: CheckOutcome,
/**
 * Null if it was ended by a signal or the time limit.
 */
exit_code: number | null, millis: number, sandbox: SandboxKind,
/**
 * The digest of its output, by which `work.output` finds it.
 */
output: string, };

export type Chunk = {
/**
 * Base64.
 */
data: string,
/**
 * Of the whole, in bytes.
 */
size: number,
/**
 * The `offset` of the next chunk, or null on the last.
 */
next: number | null, };

/**
 * Drops the events and slots that wait.
 */
export type ClearWaiting = { id: TaskId, };

export type Client = { id: ClientId, label: string, kind: ClientKind,
/**
 * The Ed25519 key with which a paired client signs its approvals.
 */
approval_key: string | null,
/**
 * One paired client can be the host's own phone.
 */
linked: boolean,
/**
 * Null if it has not asked for pushes.
 */
push: PushState | null, created_at: Time,
/**
 * When a paired client last connected, to within a few minutes.
 */
last_seen: Time | null, };

export type ClientFrame = { "type": "hello", token: string, } | { "type": "call", id: number, method: string, params: unknown, request_id: string | null, } | { "type": "feed", id: number, after: number, } | { "type": "watch", id: number, run_id: RunId, after: number, } | { "type": "attend", id: number, } | { "type": "cancel", id: number, };

/**
 * Names a client. In a request, a unique prefix is enough.
 */
export type ClientId = string;

export type ClientKind = "browser" | "script" | "paired";

export type ClientPage = {
/**
 * The client that asked.
 */
caller: ClientId | null,
/**
 * The one for which a pairing code is open.
 */
invited: ClientId | null, items: Array<Client>,
/**
 * The `cursor` of the next page, or null on the last.
 */
next: string | null, };

export type Code = "invalid" | "too-large" | "unauthorized" | "forbidden" | "not-found" | "conflict" | "settled" | "wants-secret" | "stale" | "tampered" | "no-agent" | "no-sandbox" | "no-phone" | "switched-off" | "denied" | "unreachable" | "unknown" | "upstream" | "rate-limited" | "unavailable" | "internal";

export type Completion = { at: Time,
/**
 * Null for an R1 item that completed on its checks.
 */
approval: Approval | null, };

/**
 * Lets a run in `needs-confirmation` start. To decline, abort it.
 */
export type ConfirmRun = { run_id: RunId, };

/**
 * Takes an API key for the vault, or else the name of a variable that holds one. Linear must accept it.
 */
export type ConnectLinear = { secret?: Secret, variable?: string, url?: string, environment?: { [key in string]: string }, };

export type ContactQuery = {
/**
 * Only those with this in their name, number or address.
 */
query: string | null, };

/**
 * Makes a link that lets one browser in.
 */
export type CreateLink = Record<symbol, never>;

/**
 * With `id`, which is the owner's to choose, the task gets that one.
 */
export type CreateTask = { id?: TaskId, environment?: { [key in string]: string }, prompt: string, title?: string,
/**
 * The host's default agent when left out.
 */
agent?: string, agent_options?: AgentOptions, project?: string, in_place?: boolean, access?: Access, confirm?: boolean, schedule?: Schedule, triggers?: Triggers, limits?: Limits, template?: Template, plan?: string, plan_first?: boolean, enabled?: boolean, };

/**
 * The token is shown this once; the host keeps only its hash.
 */
export type Credential = { token: string, id: ClientId, label: string, kind: ClientKind,
/**
 * The Ed25519 key with which a paired client signs its approvals.
 */
approval_key: string | null,
/**
 * One paired client can be the host's own phone.
 */
linked: boolean,
/**
 * Null if it has not asked for pushes.
 */
push: PushState | null, created_at: Time,
/**
 * When a paired client last connected, to within a few minutes.
 */
last_seen: Time | null, };

export type DaySpend = { day: string, task_id: TaskId | null, runs: number, usage: Usage, bytes: number, };

/**
 * The username is needed only if the origin has several.
 */
export type DeletePassword = { origin: string, username?: string, };

/**
 * Removes a run that has ended, with its transcript and its folder.
 */
export type DeleteRun = { run_id: RunId, };

/**
 * Its runs stay in the history.
 */
export type DeleteTask = { id: TaskId, };

/**
 * The order of the fields is the order of a report's lists.
 */
export type Diagnostic = { path: string, code: string, message: string, next_action: string, };

/**
 * From the item's base to the commit of one of its attempts.
 */
export type DiffWork = { project: string, id: WorkId, commit: string, cursor?: string, };

/**
 * Forgets the key and the webhook. Plans stay as they are.
 */
export type DisconnectLinear = Record<symbol, never>;

/**
 * Dismisses an alert. For `sign-in`, that also resumes the agent's queue.
 */
export type DismissAlert = { kind: AlertKind, subject: string, };

export type Done = { ok: boolean, };

/**
 * Has the agent draft a plan for the task.
 */
export type DraftPlan = { id: TaskId, environment?: { [key in string]: string }, };

/**
 * Has this daemon start no more runs for slots and events, which go on waiting.
 */
export type Drain = Record<symbol, never>;

export type EarlierAttempt = { commit: string, ended_at: Time,
/**
 * Why it went no further.
 */
blocker: Blocker | null,
/**
 * The first few.
 */
breaches: Array<Breach>, };

/**
 * A change in Linear. Each `id` is a UUID: of what is made, or of the issue that is moved.
 */
export type Effect = { "type": "comment", id: string, issue: string, text: string, } | { "type": "move", id: string, issue: string, from: IssueState, to: IssueState, } | { "type": "create", id: string, team: string, title: string, description: string, done: IssueState | null, };

export type Email = {
/**
 * Addresses, with commas between.
 */
to: string, subject: string | null, body: string | null, cc: string | null, bcc: string | null, };

export type Entry = { seq: number, at: Time, } & ({ "type": "message", number: number, body: Body, } | { "type": "turn-started", agent_version: string | null, sandbox: SandboxKind, billing: string | null, } | { "type": "text", text: string, starts: boolean, } | { "type": "thinking", text: string, starts: boolean, } | { "type": "stderr", text: string, } | { "type": "tool-call", id: string, name: string, summary: string, input: Body, } | { "type": "tool-result", id: string, ok: boolean, output: Body, } | { "type": "notification", notification: Notification, } | { "type": "phone-call", deed: string, details: string, request: PhoneRequest, } | { "type": "phone-result", call: number, state: PhoneState, error: RpcError | null, } | { "type": "password-call", sign_in: SignIn,
/**
 * It has been filled so often in this run that the owner is asked, whatever was granted.
 */
is_excessive: boolean, } | { "type": "password-result", sign_in: SignIn, error: RpcError | null, } | { "type": "page", url: string, title: string, } | { "type": "notice", text: string, } | { "type": "warning", text: string, } | { "type": "work", item: WorkId | null, text: string, handover: Handover | null, } | { "type": "unknown", raw: Body, } | { "type": "session", session: Session, } | { "type": "turn-ended", usage: Usage, result: Body | null, result_clipped: boolean, session: Session | null, } | { "type": "status", } & ({ "state": "queued" } | { "state": "needs-confirmation" } | { "state": "running" } | { "state": "needs-input", question: Question, } | { "state": "limited", message: string, resets_at: Time | null, } | { "state": "succeeded" } | { "state": "failed", failure: Failure, } | { "state": "aborted" } | { "state": "blocked", reason: string, } | { "state": "interrupted" }));

export type Errand = { id: string,
/**
 * The title of the run that asks.
 */
title: string, } & ({ "tool": "device-geolocation", "arguments": NoArguments } | { "tool": "read-contacts", "arguments": ContactQuery } | { "tool": "create-contact", "arguments": NewContact } | { "tool": "read-calendar", "arguments": CalendarRange } | { "tool": "create-calendar-event", "arguments": NewCalendarEvent } | { "tool": "send-sms-message", "arguments": Sms } | { "tool": "send-email", "arguments": Email } | { "tool": "send-alarm", "arguments": Alarm } | { "tool": "read-battery", "arguments": NoArguments } | { "tool": "set-ringer-mode", "arguments": Ringer } | { "tool": "read-sms-messages", "arguments": NoArguments } | { "tool": "read-notifications", "arguments": NoArguments });

/**
 * All that a client needs to know now. Each one replaces the one before.
 */
export type Errands = { linked: boolean,
/**
 * The open requests, oldest first. One stays until it is answered or has expired.
 */
requests: Array<Errand>,
/**
 * For the Android app, which has no push service: the latest notices that still stand.
 */
notices: Array<Notice>,
/**
 * The host's LAN listener, if it is on.
 */
lan: Lan | null, };

export type EventPage = { items: Array<Entry>,
/**
 * The number of the transcript's last event. The first is always 1.
 */
last_seq: number, };

export type Failure = { kind: FailureKind, message: string, hint: string | null, };

export type FailureKind = "reported" | "sign-in" | "rate-limit" | "agent" | "crash" | "unanswered" | "timeout" | "output-limit" | "setup";

export type Fate = "waiting" | "ran" | "missed" | "skipped" | "dropped";

/**
 * The feed keeps only each thing's latest change, so numbers rise with gaps.
 */
export type FeedItem = { seq: number, } & ({ "kind": "run", run: Run, last_seq: number, } | { "kind": "run-deleted", id: RunId, } | { "kind": "task", task: Task, } | { "kind": "task-deleted", id: TaskId, } | { "kind": "work" } | { "kind": "phone" } | { "kind": "host" });

export type FileInfo = {
/**
 * From the run's folder.
 */
path: string, size: number, };

export type FileKind = "file" | "executable" | "symlink" | "submodule";

/**
 * One file's part of a diff. A long one goes on in the next page, with `continued` set.
 */
export type FilePatch = { path: string, renamed_from: string | null, before: FileKind | null, after: FileKind | null,
/**
 * Its content can't be shown.
 */
binary: boolean,
/**
 * Unified-diff lines, each starting with `@@`, a space, `+`, `-` or `\`.
 */
hunks: string,
/**
 * Some line was too long, and only its start is here.
 */
clipped: boolean, continued: boolean, };

export type FileStanding = "changed" | "missing" | "refused" | "still-there" | "not-hashed" | "not-checked" | "deleted" | "matches";

export type Finding = { severity: Severity,
/**
 * What is wrong, and where.
 */
summary: string, };

/**
 * Answers the run's question, or continues its conversation. While the agent works, the message waits for the
 * end of its turn. With `question_id`, it is refused as `settled` unless that question is still open.
 */
export type FollowUp = { run_id: RunId, message: string, attachments?: Array<string>, question_id?: number, environment?: { [key in string]: string }, };

/**
 * Whether agents have a browser here.
 */
export type GetBrowser = Record<symbol, never>;

/**
 * The daemon's address, folders, sandbox and alerts.
 */
export type GetHostInfo = Record<symbol, never>;

/**
 * `issue` is a key such as ENG-12, or an issue's address.
 */
export type GetIssue = { issue: string, };

/**
 * With `check`, it asks Linear whose key it is.
 */
export type GetLinear = { check?: boolean, };

/**
 * The latest picture of the run's browser. With `refresh` it takes another, and a `page` event follows if that differs.
 */
export type GetPage = { run_id: RunId, refresh?: boolean, };

/**
 * The linked phone, and what it lends.
 */
export type GetPhone = Record<symbol, never>;

/**
 * One plan, with its exact request and its steps.
 */
export type GetPlan = { project: string, id: PlanId, };

/**
 * What its signed proof shows, to one who holds this host's keys and the commit's files.
 */
export type GetProof = { project: string, id: WorkId, };

/**
 * One run, with its whole result or, if `brief`, as lists have it.
 */
export type GetRun = { run_id: RunId, brief?: boolean, };

/**
 * The host's settings, as `settings.toml` has them now.
 */
export type GetSettings = Record<symbol, never>;

/**
 * One task, saved or one-off.
 */
export type GetTask = { id: TaskId, };

/**
 * Spend and disk use over the last `days`, from 1 to 90, or else 30.
 */
export type GetUsage = { days?: number, };

/**
 * With `renew`, the secret is replaced first.
 */
export type GetWebhook = { id: TaskId, renew?: boolean, };

/**
 * One work item, with its latest attempt, review and plans.
 */
export type GetWork = { project: string, id: WorkId, };

/**
 * Answers a question that has `secret`. It is kept only if `save` is set, and a code never is.
 */
export type GiveSecret = { run_id: RunId, question_id: number, secret: Secret, save: boolean, };

export type Grant = "ssh" | "gh" | "docker";

/**
 * Gives the task the access that this question asks for, and resumes the run.
 */
export type GrantAccess = { run_id: RunId, question_id: number, environment?: { [key in string]: string }, };

/**
 * A message that moves a work item on to its next run.
 */
export type Handover = { to: WorkRole, message: Body, };

/**
 * Names a host. It follows from the host's key.
 */
export type HostId = string;

export type HostInfo = { id: HostId, name: string, url: string, pid: number, version: string, started_at: Time, home_dir: string, config_dir: string, data_dir: string, tasks_dir: string, sandbox: SandboxInfo,
/**
 * Its IANA name, if it has one.
 */
time_zone: string | null,
/**
 * Null if it can be reached only from this machine.
 */
remote: RemoteInfo | null,
/**
 * How many records from afar were malformed, forged or repeated, since it started.
 */
dropped_records: number,
/**
 * The latest 50, newest first.
 */
alerts: Array<Alert>,
/**
 * The number of the latest change, from which to follow the feed.
 */
feed_seq: number, };

/**
 * Proposes a work item from the issue, or returns its open one. What is given here stands in for its block's own.
 */
export type ImportIssue = { project: string, issue: string, write?: Array<string>, checks?: Array<string>, risk?: Risk, };

/**
 * Brings over what Palmier keeps in this home folder, and has not been brought over before.
 */
export type ImportPalmier = { home: string, };

/**
 * What came of an import.
 */
export type Imported = {
/**
 * How many of each kind of thing are new, such as `tasks`.
 */
added: { [key in string]: number },
/**
 * Tasks that ran by themselves there, and won't here until they are enabled.
 */
paused: Array<TaskId>,
/**
 * The first 500 things that could not be carried over, a sentence each.
 */
left: Array<string>, };

export type InTree = {
/**
 * Git's name for a linked worktree, or empty for the main one.
 */
worktree: string,
/**
 * The digest of the list of files that differed from the commit already.
 */
baseline: string, };

/**
 * Installs it from npm, or updates it. That can take minutes, and a failure leaves the version that was there.
 */
export type InstallAgent = { agent: string, };

export type Intent = "write" | "unprotected" | "create" | "modify" | "delete";

export type Invitation = { code: string, address: string,
/**
 * `APP/#pair=CODE`, with `&at=ADDRESS` if the app is served from another origin.
 */
link: string,
/**
 * The link as a QR code with no margin: a text for each row, with `1` for a dark square and `0` for a light one.
 */
qr: Array<string>,
/**
 * The id that the client will have.
 */
client: ClientId, expires_at: Time, };

/**
 * Makes a pairing code, in place of any earlier one. A `direct` one is for this machine's browser, and needs no relay.
 * With `link`, the client that pairs becomes the linked one.
 */
export type InviteClient = { direct?: boolean, link?: boolean, };

/**
 * The issue that a work item stands for, as Palfrey last saw it. The journal stores this.
 */
export type IssueLink = { id: string, key: string, url: string,
/**
 * The address of the API that has it.
 */
api: string, state: IssueState,
/**
 * Where it is to go when the work is on its branch.
 */
done: IssueState | null,
/**
 * The digest of the text that the item was made from. Null if the item came first.
 */
imported: string | null,
/**
 * That text has changed since, which the item has not.
 */
edited: boolean,
/**
 * Whoever imported it gave limits in place of its block's, so no edit replaces the proposal.
 */
own_limits: boolean, };

export type IssueState = { id: string, name: string,
/**
 * Linear's: triage, backlog, unstarted, started, completed, canceled or duplicate.
 */
type: string, };

/**
 * A record of a journal. Its digest stands for all the records up to it.
 */
export type JournalHead = { seq: number, sha256: string, };

/**
 * A key is trusted for one part alone, so that the local key can't pass for a phone's.
 */
export type KeyRole = "host" | "local" | "paired";

export type Lan = { port: number,
/**
 * Private IPv4 addresses, as they are now.
 */
addresses: Array<string>, };

/**
 * Puts a completed item on its branch. If that has moved, the reply waits for the merge's checks.
 */
export type LandWork = { project: string, id: WorkId, };

export type Landing = { at: Time, branch: string,
/**
 * The approved commit, or the merge that holds it.
 */
commit: string,
/**
 * Those of the merge.
 */
checks: Array<CheckResult>, };

export type Lease = { holder: Party, taken_at: Time,
/**
 * After this, another may take it. A run's lease lasts as long as the run.
 */
expires_at: Time | null, };

/**
 * Keeps, in memory, the values of the variables that any task or agent names.
 */
export type Lend = { environment: { [key in string]: string }, };

/**
 * Null means the default, and 0 means no limit. Only the owner sets these.
 */
export type Limits = {
/**
 * Of a run's working time, without waits and suspends.
 */
timeout_seconds: number | null, daily_runs: number | null, daily_tokens: number | null, daily_cost_usd: number | null, };

export type LinearAccount = { workspace: string, user: string, };

export type LinearInfo = {
/**
 * Where the key is: `vault` or `env:NAME`. Null if Linear is not connected.
 */
key: string | null, url: string,
/**
 * Whose key it is, where Linear was asked.
 */
account: LinearAccount | null,
/**
 * Where the webhook's signing secret is. Null if there is none.
 */
webhook_secret: string | null,
/**
 * Through the owner's tunnel, if the host has one.
 */
webhook_url: string,
/**
 * The teams whose issues the webhook proposes.
 */
listening: Array<Listening>, };

/**
 * An issue as Linear has it now. Its texts are other people's.
 */
export type LinearIssue = { id: string,
/**
 * Such as ENG-12.
 */
key: string, title: string,
/**
 * Markdown. It is empty in a list.
 */
description: string, url: string, team: string, state: IssueState, assignee: string | null, updated_at: Time,
/**
 * It is archived or deleted.
 */
gone: boolean,
/**
 * The latest work item that stands for it, unless that was rejected, and the top of its repository.
 */
item: WorkId | null, project: string | null, };

export type LinearTeam = { id: string, key: string, name: string,
/**
 * In the order of its workflow.
 */
states: Array<IssueState>, };

export type Link = { url: string, };

/**
 * Makes this paired client the linked one. With no `id`, none is.
 */
export type LinkClient = { id?: ClientId, };

/**
 * Every agent in the catalogue, and where it is installed.
 */
export type ListAgents = { environment?: { [key in string]: string }, };

/**
 * Every browser, phone, machine and script that has access.
 */
export type ListClients = { cursor?: string, limit?: number, };

/**
 * A page of the transcript, oldest first: the one that follows `after`, or leads up to `before`, or ends it.
 */
export type ListEvents = { run_id: RunId, after?: number, before?: number, };

/**
 * The files in the run's folder, by path.
 */
export type ListFiles = { run_id: RunId, cursor?: string, };

/**
 * Completes a partly typed path with the folders that match it.
 */
export type ListFolders = { prefix: string, };

/**
 * The open issues, or with `all` the closed ones too. The latest to change comes first.
 */
export type ListIssues = { team?: string, all?: boolean, cursor?: string, limit?: number, };

/**
 * The public keys that sign this host's proofs and approvals.
 */
export type ListKeys = Record<symbol, never>;

/**
 * What became of each slot and event, newest first.
 */
export type ListOccasions = { id: TaskId, cursor?: string, limit?: number, };

/**
 * By origin. No method returns a secret.
 */
export type ListPasswords = { cursor?: string, limit?: number, };

/**
 * The messages that the agent has not been given, oldest first.
 */
export type ListPending = { run_id: RunId, cursor?: string, };

/**
 * Every call of a phone tool, newest first.
 */
export type ListPhoneUses = { cursor?: string, limit?: number, };

/**
 * The plans that are open, oldest first, or else those that are `closed`, newest first. With `item`, which needs
 * `project`, they are that work item's, open or not, in the order in which they were made.
 */
export type ListPlans = { project?: string, item?: WorkId, closed?: boolean, cursor?: string, limit?: number, };

/**
 * The folders that the app and scripts may work in.
 */
export type ListProjects = { cursor?: string, limit?: number, };

/**
 * Newest first. `query` finds words, or their beginnings, in titles, messages and results.
 */
export type ListRuns = { task_id?: TaskId, work_id?: WorkId, query?: string, filter?: RunFilter, cursor?: string, limit?: number, };

/**
 * Saved tasks, newest first.
 */
export type ListTasks = { cursor?: string, limit?: number, };

/**
 * The teams that the key can see, with their states.
 */
export type ListTeams = { cursor?: string, limit?: number, };

/**
 * It asks npm and the release address, at most every six hours.
 */
export type ListUpdates = Record<symbol, never>;

/**
 * The work items of one project, or of every repository that this host knows.
 */
export type ListWork = { project?: string, filter: WorkFilter, cursor?: string, limit?: number, };

/**
 * Has the webhook propose this team's issues in `project`, or with none, stops that. The signing secret is given
 * like the key, and is needed the first time.
 */
export type ListenToLinear = { team: string, project?: string, secret?: Secret, variable?: string, environment?: { [key in string]: string }, };

export type Listening = { team: string, project: string, };

/**
 * What a saved password goes by.
 */
export type Login = { origin: string, username: string, };

/**
 * Says what this paired client lends, or would if it were the linked one.
 */
export type MakeOffer = { offer: Offer, };

/**
 * Clears `unread` on one run, or on all of them.
 */
export type MarkRead = { run_id?: RunId, };

export type NewCalendarEvent = { title: string,
/**
 * RFC 3339, with an offset.
 */
startTime: Time, endTime: Time, location: string | null, description: string | null, };

export type NewContact = { name: string, phone: string | null, email: string | null, };

export type NoArguments = Record<symbol, never>;

/**
 * What a push carries. Its title and body may be an agent's words.
 */
export type Notice = { host: HostId, kind: NoticeKind, title: string, body: string,
/**
 * A later notice with the same host and subject replaces this one.
 */
subject: string, about: About, at: Time, };

export type NoticeKind = "needs-input" | "confirmation" | "approval" | "blocked" | "report" | "finished" | "failed" | "note" | "alert" | "test";

/**
 * Tells the daemon that a command has written to a journal.
 */
export type NoticeWork = Record<symbol, never>;

export type Notification = { title: string, body: string, };

/**
 * A slot or an event, and what became of it. Several in a row that shared a fate with no run are one entry.
 */
export type Occasion = { source: Source,
/**
 * Of the first and the last.
 */
at: Time, until: Time, count: number, fate: Fate,
/**
 * Why it got no run, or why its run was late.
 */
reason: string | null,
/**
 * The run may have been deleted since.
 */
run_id: RunId | null,
/**
 * How that run stands now.
 */
status: Status | null,
/**
 * The start of an event's text. It is untrusted.
 */
text: string | null, };

export type Offer = { platform: Platform,
/**
 * Those that are switched on for this host, and that the system has granted.
 */
capabilities: Array<Capability>,
/**
 * The country by which a number with no country code is read, such as `DE`.
 */
region: string | null, };

export type Output = { text: string, };

/**
 * What becomes of a slot that comes while a run of the task has not ended.
 */
export type Overlap = "skip" | "queue";

export type Page<T> = { items: Array<T>,
/**
 * The `cursor` of the next page, or null on the last.
 */
next: string | null, };

/**
 * Who did something.
 */
export type Party = { actor: string,
/**
 * The agent's CLI. Null for a person, and for an agent that Palfrey can't recognise.
 */
agent: string | null, agent_version: string | null,
/**
 * Set when Palfrey ran the agent.
 */
run: RunId | null, sandbox: SandboxKind | null,
/**
 * The agent's own id for its conversation, where it gives one.
 */
session: string | null,
/**
 * Its run's transcript, up to the attempt or the review.
 */
transcript: Transcript | null, };

export type PathChange = { path: string,
/**
 * Null if it is new.
 */
before: FileKind | null,
/**
 * Null if it is deleted.
 */
after: FileKind | null, protected: boolean, };

export type Pending = {
/**
 * The `message` event with this number replaces it.
 */
number: number, text: string,
/**
 * An abort took it back, so it will never be sent.
 */
withdrawn: boolean, };

export type PhoneAnswer = { "outcome": "done", result: Record<string, unknown>, } | { "outcome": "drafted" } | { "outcome": "switched-off" } | { "outcome": "failed", message: string, } | { "outcome": "unknown" };

/**
 * An SMS or a notification that came to the phone.
 */
export type PhoneEvent = {
/**
 * From 1, rising, for each pairing. The host takes each number once.
 */
seq: number, at: Time, } & ({ "kind": "sms", sender: string, body: string, } | { "kind": "notification", package: string, app: string, title: string, text: string, } | { "kind": "overflow", sms: number, notifications: number, });

export type PhoneInfo = {
/**
 * The linked client.
 */
client: Client | null,
/**
 * What it last said that it lends.
 */
offer: Offer | null, connected: boolean, lan: Lan | null,
/**
 * Why the LAN listener is not open, though it is switched on.
 */
lan_problem: string | null, };

export type PhoneRequest = { "tool": "device-geolocation", "arguments": NoArguments } | { "tool": "read-contacts", "arguments": ContactQuery } | { "tool": "create-contact", "arguments": NewContact } | { "tool": "read-calendar", "arguments": CalendarRange } | { "tool": "create-calendar-event", "arguments": NewCalendarEvent } | { "tool": "send-sms-message", "arguments": Sms } | { "tool": "send-email", "arguments": Email } | { "tool": "send-alarm", "arguments": Alarm } | { "tool": "read-battery", "arguments": NoArguments } | { "tool": "set-ringer-mode", "arguments": Ringer } | { "tool": "read-sms-messages", "arguments": NoArguments } | { "tool": "read-notifications", "arguments": NoArguments };

export type PhoneState = "waiting" | "asking" | "offered" | "taken" | "done" | "drafted" | "repeated" | "failed" | "unknown";

/**
 * One call of a phone tool. It holds nothing that the phone answered.
 */
export type PhoneUse = { id: string, run_id: RunId, task_id: TaskId, title: string, tool: string,
/**
 * What it does, as in "send an SMS to +12025550123", and the agent's own words in that.
 */
deed: string, details: string, state: PhoneState, error: RpcError | null, at: Time, };

/**
 * One external write of a work item, as its records leave it.
 */
export type Plan = { id: PlanId, state: PlanState,
/**
 * The digest of its work item's id, its own, and the write. An approval binds that.
 */
presented: string,
/**
 * Its `commit` is `plan ID`.
 */
approval: Approval | null, queueing: Queueing | null,
/**
 * Oldest first.
 */
steps: Array<PlanStep>,
/**
 * What `body` asks for.
 */
effect: Effect, url: string, body: string, };

/**
 * Names the plan of an external write. In a request, a unique prefix is enough.
 */
export type PlanId = string;

export type PlanState = "planned" | "queued" | "sending" | "sent" | "failed" | "unknown" | "cancelled";

export type PlanStep = {
/**
 * What it became. That stays the same where only the note is new.
 */
state: PlanState, at: Time, actor: string,
/**
 * Why it waits or has ended. For `sent`, it is the address of what was written.
 */
note: string | null, };

/**
 * A plan, with where it belongs.
 */
export type PlanView = { project: string, item: WorkId,
/**
 * The work item's.
 */
title: string,
/**
 * It is `planned`, and its item's policy takes the approval of a paired client.
 */
needs_paired: boolean, id: PlanId, state: PlanState,
/**
 * The digest of its work item's id, its own, and the write. An approval binds that.
 */
presented: string,
/**
 * Its `commit` is `plan ID`.
 */
approval: Approval | null, queueing: Queueing | null,
/**
 * Oldest first.
 */
steps: Array<PlanStep>,
/**
 * What `body` asks for.
 */
effect: Effect, url: string, body: string, };

/**
 * Makes the plan of an external write. It only reads from Linear.
 */
export type PlanWrite = { project: string, id: WorkId, wish: Wish, environment?: { [key in string]: string }, };

/**
 * The owner's yes to one plan, exactly as it was shown.
 */
export type PlanYes = { project: string, id: PlanId, presented: string,
/**
 * A paired client's, as for a work item, with `plan ID` in place of the commit.
 */
signature?: string, };

export type Platform = "android" | "browser";

/**
 * A relay's word on a host.
 */
export type Presence = { online: boolean, last_seen: Time | null, };

export type Preview = {
/**
 * The schedule as it would be saved.
 */
schedule: Schedule, words: Array<string>, times: Array<Time>, };

/**
 * A schedule in words, and its next `count` times after `after`, or else its next 5. It refuses what saving would.
 * With `id`, dates that the task has already may lie in the past.
 */
export type PreviewSchedule = { schedule: Schedule, id?: TaskId, after?: Time, count?: number, };

export type Project = { path: string, name: string,
/**
 * Its runs make work items, unless their task is `in_place`.
 */
is_git: boolean, };

export type ProofChunk = { sha256: string,
/**
 * Base64.
 */
data: string,
/**
 * Of the whole, in bytes.
 */
size: number,
/**
 * The `offset` of the next chunk, or null on the last.
 */
next: number | null, };

export type ProofFact = { name: string, value: string, };

export type ProofFile = { name: string, status: FileStanding, };

export type ProofProperty = {
/**
 * The format's name for it, and what it says.
 */
name: string, label: string, status: PropertyStatus, };

export type ProofStanding = "accepted" | "valid" | "invalid";

export type ProofSummary = { standing: ProofStanding, headline: string,
/**
 * What that does and doesn't tell the reader.
 */
meaning: string,
/**
 * Who did what. If it is invalid, these are only its claims.
 */
facts: Array<ProofFact>, properties: Array<ProofProperty>, signatures: Array<Signature>,
/**
 * The first hundred, with those that are wrong first.
 */
files: Array<ProofFile>, file_count: number,
/**
 * The first hundred of each.
 */
errors: Array<Diagnostic>, warnings: Array<Diagnostic>, };

export type PropertyStatus = "verified" | "failed" | "not-yet" | "not-checked" | "not-needed";

export type PublicKey = { role: KeyRole,
/**
 * Ed25519, in Base64.
 */
key: string, label: string, };

export type PushState = {
/**
 * Null once the push service has said that it expired.
 */
endpoint: string | null,
/**
 * Why the last push failed.
 */
problem: string | null, };

/**
 * Pushes a completed item's commit to a branch of its own, and opens a pull request.
 */
export type PushWork = { project: string, id: WorkId, };

export type Pushed = { remote: string, branch: string,
/**
 * The pull request, or else the page that opens one.
 */
url: string | null,
/**
 * The ref that holds its proof there, unless the remote refused that.
 */
proof: string | null,
/**
 * Why no proof was pushed, or no pull request opened.
 */
note: string | null, };

export type Question = {
/**
 * Unique in its run.
 */
id: number, text: string,
/**
 * Suggested answers. Free text is always accepted too.
 */
choices: Array<string>,
/**
 * Set when the agent asks for more access: `taskrun.grant` gives exactly this, and a reply declines.
 */
access: Access | null,
/**
 * Set when the agent asks to use this tool. The first two choices allow it, and any other reply denies it.
 */
tool: string | null,
/**
 * Set with `tool` when that is a call of the phone, whose number this is.
 */
phone_call: number | null,
/**
 * Set when a secret is to be filled in. `taskrun.secret` gives one, and a reply must be one of the choices.
 */
secret: SecretQuestion | null,
/**
 * The text repeats the agent's final message, which the transcript has already.
 */
from_message: boolean, expires_at: Time, };

/**
 * How an approved plan lies in the outbox.
 */
export type Queueing = {
/**
 * It is held until then, unless the owner sends it sooner.
 */
send_at: Time,
/**
 * Stands for the repository's folder. A copy of that has the same journal, and must not send it too.
 */
place: string, };

/**
 * Up to one chunk of a body's `stored` range.
 */
export type ReadBody = { run_id: RunId, offset: number, bytes: number, };

/**
 * One chunk of a file in the task's folder. A relative `path` starts from the run's folder.
 */
export type ReadFile = { run_id: RunId, path: string, offset?: number, };

/**
 * The end of what a check printed.
 */
export type ReadOutput = { project: string, digest: string, };

/**
 * One chunk of its proof. `sha256` is the whole's, and differs if the item has changed since the chunk before.
 */
export type ReadProof = { project: string, id: WorkId, signed: boolean, offset?: number, };

/**
 * The body of `POST /session`, which trades a one-time link's code for a browser's `Credential`.
 */
export type Redeem = { code: string, label: string, };

/**
 * Closes it without landing, and ends its runs.
 */
export type RejectWork = { project: string, id: WorkId, reason?: string, };

export type RemoteInfo = { kind: RemoteKind,
/**
 * The origin that clients dial.
 */
address: string,
/**
 * The origin that pairing links open, if it is another.
 */
app: string | null,
/**
 * The host's id in the relay's list. Its clients' tickets are for that one.
 */
mailbox: string | null,
/**
 * Null while the relay is out of reach, and for a tunnel, of which the host can't tell.
 */
connected_since: Time | null,
/**
 * Why the last try at the relay failed.
 */
problem: string | null, };

export type RemoteKind = "relay" | "tunnel";

/**
 * Takes it off the list. Its files, and the tasks that work in it, stay as they are.
 */
export type RemoveProject = { path: string, };

/**
 * Up to 200 events, oldest first. Once this returns, the phone can forget them.
 */
export type ReportEvents = { events: Array<PhoneEvent>, };

/**
 * Sends the item back with a comment. If Palfrey ran its builder, that goes on at once.
 */
export type RequestChanges = { project: string, id: WorkId, comment: string, environment?: { [key in string]: string }, };

/**
 * Sends the last message again, for a run that is failed, limited or interrupted.
 */
export type RetryRun = { run_id: RunId, environment?: { [key in string]: string }, };

export type Review = { reviewer: Party, at: Time, commit: string, verdict: Verdict,
/**
 * A few sentences for the owner.
 */
summary: string, findings: Array<Finding>, };

/**
 * Takes back every client's access.
 */
export type RevokeAllClients = Record<symbol, never>;

/**
 * Takes back a client's access, and closes its connections.
 */
export type RevokeClient = { id: ClientId, };

/**
 * Takes back the caller's own access.
 */
export type RevokeSelf = Record<symbol, never>;

export type Ringer = { mode: RingerMode, };

export type RingerMode = "normal" | "vibrate" | "silent";

export type Risk = "R1" | "R2" | "R3" | "R4" | "R5";

export type RpcError = { code: Code,
/**
 * The cause.
 */
message: string,
/**
 * The next step, where there is one.
 */
hint: string | null, };

export type Rule = {
/**
 * A file, a folder or a glob. `.` is the whole repository.
 */
path: string, intent: Intent, };

export type Run = { id: RunId, task_id: TaskId, title: string, agent: string,
/**
 * Null until a turn starts, and for an agent that doesn't tell.
 */
agent_version: string | null,
/**
 * What confined the latest turn. `none` must be shown as "Unsandboxed".
 */
sandbox: SandboxKind | null,
/**
 * The run's own folder, where its reports are.
 */
dir: string, project: string | null,
/**
 * Set when it works on a work item, in a private checkout of the project.
 */
work: RunWork | null,
/**
 * Null if a person or a script started it.
 */
trigger: Trigger | null,
/**
 * Text from outside can reach it, so it sees none of the home folder beyond its grants and tools.
 */
home_closed: boolean,
/**
 * It changes nothing, and its result becomes the task's `draft`.
 */
planning: boolean,
/**
 * Why it is still queued, or what a failed run waits for before it is tried again.
 */
held: string | null,
/**
 * When a `limited` run resumes by itself, or one that needs confirmation expires.
 */
due_at: Time | null,
/**
 * The agent's latest final message, without its marker.
 */
result: string | null,
/**
 * `result` is only a part; the transcript has all of it.
 */
result_clipped: boolean,
/**
 * Summed over the turns.
 */
usage: Usage, turns: number,
/**
 * Messages that are accepted and not yet given to the agent. `taskrun.pending` has their text.
 */
pending: number,
/**
 * Messages that an abort kept from the agent. `taskrun.pending` has their text too.
 */
withdrawn: number,
/**
 * The latest that the agent sent with `notify`.
 */
notification: Notification | null,
/**
 * It ended or sent a notification since the owner last looked.
 */
unread: boolean, created_at: Time,
/**
 * When it entered its present state.
 */
updated_at: Time, } & ({ "state": "queued" } | { "state": "needs-confirmation" } | { "state": "running" } | { "state": "needs-input", question: Question, } | { "state": "limited", message: string, resets_at: Time | null, } | { "state": "succeeded" } | { "state": "failed", failure: Failure, } | { "state": "aborted" } | { "state": "blocked", reason: string, } | { "state": "interrupted" });

export type RunFilter = "working" | "waiting" | "unread";

/**
 * Names a run. In a request, a unique prefix is enough.
 */
export type RunId = string;

/**
 * Makes a one-off task and runs it.
 */
export type RunOneOff = { attachments?: Array<string>, environment?: { [key in string]: string }, prompt: string, title?: string,
/**
 * The host's default agent when left out.
 */
agent?: string, agent_options?: AgentOptions, project?: string, in_place?: boolean, access?: Access, confirm?: boolean, schedule?: Schedule, triggers?: Triggers, limits?: Limits, template?: Template, plan?: string, plan_first?: boolean, enabled?: boolean, };

/**
 * Starts a run of the task, even if it is disabled.
 */
export type RunTask = { id: TaskId, environment?: { [key in string]: string }, };

/**
 * A run, and where to pick up its streams so as to miss nothing.
 */
export type RunView = {
/**
 * The number of the run's last event that this state accounts for.
 */
last_seq: number,
/**
 * The number of the latest change on the feed.
 */
feed_seq: number, id: RunId, task_id: TaskId, title: string, agent: string,
/**
 * Null until a turn starts, and for an agent that doesn't tell.
 */
agent_version: string | null,
/**
 * What confined the latest turn. `none` must be shown as "Unsandboxed".
 */
sandbox: SandboxKind | null,
/**
 * The run's own folder, where its reports are.
 */
dir: string, project: string | null,
/**
 * Set when it works on a work item, in a private checkout of the project.
 */
work: RunWork | null,
/**
 * Null if a person or a script started it.
 */
trigger: Trigger | null,
/**
 * Text from outside can reach it, so it sees none of the home folder beyond its grants and tools.
 */
home_closed: boolean,
/**
 * It changes nothing, and its result becomes the task's `draft`.
 */
planning: boolean,
/**
 * Why it is still queued, or what a failed run waits for before it is tried again.
 */
held: string | null,
/**
 * When a `limited` run resumes by itself, or one that needs confirmation expires.
 */
due_at: Time | null,
/**
 * The agent's latest final message, without its marker.
 */
result: string | null,
/**
 * `result` is only a part; the transcript has all of it.
 */
result_clipped: boolean,
/**
 * Summed over the turns.
 */
usage: Usage, turns: number,
/**
 * Messages that are accepted and not yet given to the agent. `taskrun.pending` has their text.
 */
pending: number,
/**
 * Messages that an abort kept from the agent. `taskrun.pending` has their text too.
 */
withdrawn: number,
/**
 * The latest that the agent sent with `notify`.
 */
notification: Notification | null,
/**
 * It ended or sent a notification since the owner last looked.
 */
unread: boolean, created_at: Time,
/**
 * When it entered its present state.
 */
updated_at: Time, } & ({ "state": "queued" } | { "state": "needs-confirmation" } | { "state": "running" } | { "state": "needs-input", question: Question, } | { "state": "limited", message: string, resets_at: Time | null, } | { "state": "succeeded" } | { "state": "failed", failure: Failure, } | { "state": "aborted" } | { "state": "blocked", reason: string, } | { "state": "interrupted" });

/**
 * A run's part in a work item.
 */
export type RunWork = {
/**
 * The top of the repository.
 */
project: string,
/**
 * Null until a run that began as a plain prompt changes something.
 */
item: WorkId | null, role: WorkRole,
/**
 * The agent that reviews.
 */
reviewer: string,
/**
 * How often the work has gone back to the builder since the owner last spoke.
 */
round: number,
/**
 * Who asked for the run, and so adds any item that it makes.
 */
asked_by: string, };

/**
 * Starts the item's next step, a builder or a reviewer, or returns the run that is at it already.
 */
export type RunWorkItem = { project: string, id: WorkId, agent?: string, reviewer?: string, environment?: { [key in string]: string }, };

export type SandboxInfo = { kind: SandboxKind,
/**
 * Why a better sandbox is unavailable, and the fix.
 */
notes: Array<string>,
/**
 * Where this one gives less.
 */
limits: Array<string>, };

export type SandboxKind = "bubblewrap" | "landlock" | "seatbelt" | "none";

export type Schedule = {
/**
 * Five fields each, or a name such as `@daily`.
 */
crons: Array<string>,
/**
 * One-time dates. They are saved as `2027-04-20T09:00`, or as RFC 3339 if they were given with an offset.
 */
times: Array<string>,
/**
 * An IANA name. Left out, it becomes the host's at the time of saving.
 */
zone: string | null, overlap: Overlap, };

/**
 * A password, a PIN or a code. It has no way to be printed.
 */
export type Secret = string;

export type SecretKind = "password" | "code";

export type SecretQuestion = {
/**
 * Whether a password is saved for it, which one of the question's choices can allow.
 */
saved: boolean,
/**
 * What else the owner should know, as plain text.
 */
warnings: Array<string>, kind: SecretKind,
/**
 * The origin of the page, if the field is in a frame of another.
 */
within: string | null,
/**
 * The page says that the field is for setting a password, so no grant covers it.
 */
for_new: boolean, origin: string, username: string, };

/**
 * Tries an approved one now. The result's state and last step say how that went.
 */
export type SendPlan = { project: string, id: PlanId, };

export type ServerFrame = { "type": "welcome" } | { "type": "reply", id: number, result: unknown, } | { "type": "error", id: number, error: RpcError, } | { "type": "changes", id: number, items: Array<FeedItem>, } | { "type": "events", id: number, items: Array<Entry>, } | { "type": "errands", id: number, items: Array<Errands>, } | { "type": "closing", error: RpcError, };

/**
 * An agent CLI's own handle on a conversation.
 */
export type Session = { id: string,
/**
 * What the CLI last reported for the whole conversation, from which a turn's share is worked out.
 */
totals: Usage, };

/**
 * Enrols the host at the relay of a `token`, or names the owner's own `tunnel`. `app` stays until it is given,
 * and an empty one clears it. With none of the three, the host is local again.
 */
export type SetRemote = { token?: string, tunnel?: string, app?: string, };

export type Settings = {
/**
 * Goes ahead of every task.
 */
standing_instruction: string, default_agent: string | null,
/**
 * Lets runs start on a host that has no sandbox. It changes nothing on one that has.
 */
allow_unsandboxed: boolean,
/**
 * A run that prints more is stopped.
 */
max_output_mib: number,
/**
 * How many runs work at once. One that waits for the owner doesn't count.
 */
max_parallel: number,
/**
 * The timeout is for tasks that set none, and the caps are for all runs together. By default there are no caps.
 */
limits: Limits,
/**
 * How long a run waits for confirmation.
 */
confirm_seconds: number,
/**
 * Runs that ended longer ago are deleted. 0 keeps them all.
 */
keep_days: number,
/**
 * Keeps the machine from idle sleep while a run works.
 */
keep_awake: boolean,
/**
 * A `mailto:` or `https:` address that push services are given in place of the app's.
 */
push_contact: string | null,
/**
 * Lets the Android app reach the host straight over the local network, at this port.
 */
lan: boolean, lan_port: number, };

export type Severity = "low" | "medium" | "high";

/**
 * A field that an agent wants filled. Only the username is its word.
 */
export type SignIn = { kind: SecretKind,
/**
 * The origin of the page, if the field is in a frame of another.
 */
within: string | null,
/**
 * The page says that the field is for setting a password, so no grant covers it.
 */
for_new: boolean, origin: string, username: string, };

/**
 * Deletes the task's browser profile, and so its sign-ins.
 */
export type SignOut = { task_id: TaskId, };

export type Signature = { role: KeyRole,
/**
 * Null if no key fits the signature.
 */
key: string | null, status: SignatureStatus,
/**
 * What the verifier's own file calls the key.
 */
label: string | null, };

export type SignatureStatus = "verified" | "untrusted" | "invalid";

export type Sms = {
/**
 * One phone number.
 */
to: string, body: string, };

export type Source = "schedule" | "command" | "folder" | "webhook" | "sms" | "notification";

/**
 * Spend and disk use. The tasks that use the most are named, and a null `task_id` stands for all else.
 */
export type Spending = {
/**
 * The first and the last day, as `2027-04-20`, in the host's time zone.
 */
from: string, to: string,
/**
 * Oldest first, and only where something was used. `bytes` is what that day's runs hold now.
 */
days: Array<DaySpend>,
/**
 * Over those days, most first. `bytes` is all that the task holds now, with its notes and caches.
 */
tasks: Array<TaskSpend>, };

/**
 * How a task stands. The daemon keeps it.
 */
export type Standing = {
/**
 * Each part of its schedule, in words.
 */
words: Array<string>,
/**
 * Its next slot. Null if it is disabled or has none left.
 */
next_at: Time | null,
/**
 * How many events and slots wait for a run.
 */
waiting: number,
/**
 * Why they wait, unless that is only for a run that is working.
 */
held: string | null,
/**
 * How many of its unattended runs have failed in a row, and until when it backs off for that.
 */
failures: number, resting_until: Time | null,
/**
 * Outside text may be in its notes and caches, so its runs have the home folder closed even with no trigger.
 */
home_closed: boolean,
/**
 * The end of what its command last wrote to standard error.
 */
complaint: string | null, };

export type Status = { "state": "queued" } | { "state": "needs-confirmation" } | { "state": "running" } | { "state": "needs-input", question: Question, } | { "state": "limited", message: string, resets_at: Time | null, } | { "state": "succeeded" } | { "state": "failed", failure: Failure, } | { "state": "aborted" } | { "state": "blocked", reason: string, } | { "state": "interrupted" };

/**
 * Ends the daemon. Runs carry on.
 */
export type StopHost = Record<symbol, never>;

/**
 * Where `taskrun.body` finds the whole of a long text.
 */
export type Stored = { offset: number, bytes: number, };

/**
 * Sends the caller pushes from now on. With no `subscription`, stops that.
 */
export type Subscribe = { subscription?: Subscription, };

/**
 * A browser's push subscription. Its keys are Base64url with no padding.
 */
export type Subscription = { endpoint: string, p256dh: string, auth: string,
/**
 * The private half, `d`, of the VAPID key that it was made with. The browser makes one for all of its hosts.
 */
vapid_key: string,
/**
 * The app's origin, which is the VAPID subject unless it is a local name.
 */
origin: string, };

/**
 * Asks leave to act on a request. Only one `taker` gets it, as often as that asks; others are refused as `settled`.
 */
export type TakeErrand = { id: string, taker: string, };

/**
 * Leave to act on a request.
 */
export type Taken = {
/**
 * The client may start to act only within this long of asking, by a clock that counts sleep.
 */
within_ms: number, };

export type Task = { id: TaskId,
/**
 * The owner's name for the task, or the start of its prompt.
 */
title: string, prompt: string, agent: string, agent_options: AgentOptions,
/**
 * Where its runs work. Without one, each works in a folder of its own.
 */
project: string | null,
/**
 * In a git project, its runs change the real files, and make no work item.
 */
in_place: boolean, access: Access,
/**
 * Each run waits for the owner before it starts.
 */
confirm: boolean, schedule: Schedule, triggers: Triggers, limits: Limits, template: Template,
/**
 * What its runs are told to follow. Empty if it has none.
 */
plan: string,
/**
 * Until it has a plan, nothing starts it by itself, and a run by hand only drafts one.
 */
plan_first: boolean,
/**
 * The agent's proposal, which counts for nothing until the owner saves it as the `plan`.
 */
draft: string | null, standing: Standing,
/**
 * The folder that lasts from run to run.
 */
notes_dir: string,
/**
 * A disabled task keeps its schedule and triggers, and still runs by hand.
 */
enabled: boolean,
/**
 * Made by `ask` or the composer, and left out of the task list.
 */
one_off: boolean, created_at: Time, };

/**
 * Names a task. In a request, a unique prefix is enough.
 */
export type TaskId = string;

export type TaskSpend = { task_id: TaskId | null, title: string, runs: number, usage: Usage, bytes: number, };

/**
 * The limits of the work items that a task makes in its git project. Only the owner sets these.
 */
export type Template = {
/**
 * Files, folders or globs, from the project's folder. With none, it is everything unprotected there.
 */
boundary: Array<string>,
/**
 * R2 when null.
 */
risk: Risk | null, checks: Array<string>,
/**
 * The task's own agent when null.
 */
reviewer: string | null, };

/**
 * Sends the caller one push now, and fails as that does.
 */
export type TestPush = Record<symbol, never>;

/**
 * An instant, written as RFC 3339.
 */
export type Time = string;

/**
 * A run's event log, as far as it went when the run's work was recorded.
 */
export type Transcript = { events_bytes: number, bodies_bytes: number,
/**
 * Of that much of `events.jsonl`, and then that much of `bodies`.
 */
sha256: string, };

/**
 * What started a run that nobody asked for.
 */
export type Trigger = { source: Source,
/**
 * The slot, or when the first event came.
 */
at: Time,
/**
 * How many events it was given. 1 for a slot.
 */
count: number, };

/**
 * Where a task's events come from. Only the owner sets these. With any, its runs see none of the home folder.
 */
export type Triggers = {
/**
 * A shell command that is kept running. Each line that it prints is an event.
 */
command: string | null,
/**
 * Each file that is created, changed or deleted in it is an event.
 */
folder: string | null, webhook: boolean,
/**
 * Each SMS from one of these senders is an event, or each at all if there are none.
 */
sms: Array<string> | null,
/**
 * Likewise each notification of these apps, which go by name or by package.
 */
notification: Array<string> | null,
/**
 * A run for each event, and not one for all that wait.
 */
each: boolean, };

/**
 * Takes back the code that was made for this client, if it is still open.
 */
export type Uninvite = { id: ClientId, };

/**
 * A version that can be had of Palfrey, or of an agent that it installed.
 */
export type Update = {
/**
 * Null for Palfrey itself.
 */
agent: string | null, label: string, current: string, latest: string, };

/**
 * Replaces Palfrey with its latest release. The daemon then restarts, and runs carry on.
 */
export type UpdateHost = Record<symbol, never>;

/**
 * Changes the fields that are given. An empty `default_agent` or `push_contact` clears it.
 */
export type UpdateSettings = { standing_instruction?: string, default_agent?: string, allow_unsandboxed?: boolean, max_output_mib?: number, max_parallel?: number, limits?: Limits, confirm_seconds?: number, keep_days?: number, keep_awake?: boolean, push_contact?: string, lan?: boolean, lan_port?: number, };

/**
 * Changes the fields that are given. An empty `project` or `title` clears it. `one_off: false` saves a one-off.
 * Giving `plan` discards the `draft`.
 */
export type UpdateTask = { id: TaskId, prompt?: string, title?: string, agent?: string, agent_options?: AgentOptions, project?: string, in_place?: boolean, access?: Access, confirm?: boolean, schedule?: Schedule, triggers?: Triggers, limits?: Limits, template?: Template, plan?: string, plan_first?: boolean, enabled?: boolean, one_off?: boolean, environment?: { [key in string]: string }, };

/**
 * Stores a piece of a file for a message's `attachments`. `id` is 16 to 64 random letters and digits, and `data`
 * is Base64. Pieces come in order, and the one that reaches `size` completes it.
 */
export type Upload = { id: string, name: string, size: number, offset: number, data: string, };

/**
 * Null means that the agent's CLI gave no figure. It is never to be shown as 0.
 */
export type Usage = {
/**
 * Cached ones included.
 */
input_tokens: number | null, output_tokens: number | null, cost_usd: number | null, };

/**
 * Passes one of the agent's `offered_keys` to it from now on. Without `variable`, stops doing so.
 */
export type UseKey = { agent: string, variable?: string, };

export type Verdict = "accept-ready" | "changes-requested" | "needs-human-decision" | "blocked";

export type Webhook = {
/**
 * On this machine. From outside, its path goes after the address of the owner's tunnel.
 */
url: string, secret: string, };

/**
 * Adds paths and actions to its boundary. Any review and approval no longer count.
 */
export type WidenWork = { project: string, id: WorkId, write: Array<string>, actions: Array<string>, };

/**
 * What a plan is wanted for. With no `issue`, it is the work item's own.
 */
export type Wish = { "type": "comment", text: string, issue?: string, } | { "type": "move",
/**
 * A state's name, or a type such as `completed`.
 */
state: string, issue?: string, } | { "type": "create", team: string, title?: string, description?: string, };

export type WorkFilter = "open" | "waiting" | "underway" | "batchable" | "closed";

/**
 * Names a work item. In a request, a unique prefix is enough.
 */
export type WorkId = string;

export type WorkPage = {
/**
 * One for each repository whose items are left out, because its journal can't be used.
 */
faults: Array<RpcError>, items: Array<WorkSummary>,
/**
 * The `cursor` of the next page, or null on the last.
 */
next: string | null, };

export type WorkRole = "builder" | "reviewer";

/**
 * What a person types to make a work item. With no path to change, its boundary is everything unprotected.
 */
export type WorkSpec = { title: string, goal?: string,
/**
 * R2 when left out.
 */
risk?: Risk, priority: number, write: Array<string>, create: Array<string>, modify: Array<string>, delete: Array<string>, read: Array<string>, checks: Array<string>, depends_on: Array<WorkId>, allowed_actions: Array<string>, forbidden_actions: Array<string>, };

export type WorkState = "proposed" | "ready" | "in-progress" | "blocked" | "review-required" | "human-decision-required" | "completed" | "rejected";

/**
 * A row of the queue.
 */
export type WorkSummary = { id: WorkId, state: WorkState, title: string, risk: Risk, priority: number,
/**
 * The top of its repository.
 */
project: string,
/**
 * How many files its latest attempt changes.
 */
files: number, blocker: Blocker | null,
/**
 * The key of its issue.
 */
issue: string | null,
/**
 * It is completed, and its commit is on no branch of the owner's yet.
 */
to_land: boolean,
/**
 * It waits for approval, and may be approved together with others.
 */
batchable: boolean, updated_at: Time, };

export type WorkView = { project: string,
/**
 * The digest of this contract, attempt and review, for `work.approve`. Null unless it can be approved now.
 */
presented: string | null,
/**
 * The digest of this contract, for `work.adopt`. Null unless it is a proposal that was made from an issue's text.
 */
proposal: string | null,
/**
 * Why the review no longer covers the real files, or why this host can't trust the item's records.
 */
stale: string | null,
/**
 * The items that it depends on and that aren't completed.
 */
waiting_on: Array<WorkId>, to_land: boolean, batchable: boolean,
/**
 * Its policy takes the approval of a paired client.
 */
needs_paired: boolean,
/**
 * The next safe command, if there is one.
 */
next: string | null, id: WorkId, state: WorkState, added_by: string,
/**
 * False while it is only a proposal.
 */
adopted: boolean, created_at: Time, updated_at: Time, base: Base | null, lease: Lease | null,
/**
 * Everyone who has held its lease, and their agents' sessions. None of them can review it.
 */
builders: Array<string>, sessions: Array<string>,
/**
 * The latest run of Palfrey's that built it.
 */
run: RunId | null,
/**
 * How often it has gone back to the builder since the owner last spoke.
 */
round: number,
/**
 * A reviewer, the owner or a merge has turned it back, so checks alone no longer complete it.
 */
contested: boolean,
/**
 * The journal keys that signed its records.
 */
signers: Array<string>, blocker: Blocker | null, attempt: Attempt | null,
/**
 * The latest attempts before that one, oldest first.
 */
earlier: Array<EarlierAttempt>,
/**
 * These three are always for `attempt`.
 */
review: Review | null, completion: Completion | null, landing: Landing | null,
/**
 * The owner's reason, which may be empty.
 */
rejection: string | null, issue: IssueLink | null,
/**
 * Its external writes, oldest first.
 */
plans: Array<Plan>,
/**
 * Its last record, apart from those of landing it, which leave its proof the same.
 */
journal_head: JournalHead, title: string, goal: string,
/**
 * Otherwise it was taken from a run's messages, which no proof may hold.
 */
title_was_typed: boolean, risk: Risk,
/**
 * Higher goes first.
 */
priority: number, boundary: Array<Rule>,
/**
 * If there are any, a private checkout holds only these and the boundary.
 */
sources: Array<string>,
/**
 * Commands to pass, besides the policy's.
 */
checks: Array<string>, depends_on: Array<WorkId>,
/**
 * Palfrey enforces `symlink`, `submodule` and `external_write`. The rest are for the builder and the reviewer.
 */
allowed_actions: Array<string>, forbidden_actions: Array<string>, };

/**
 * The owner's yes to one item, exactly as it was shown.
 */
export type Yes = { project: string, id: WorkId, presented: string,
/**
 * A paired client's, in Base64, of the lines that `docs/journal.md` gives.
 */
signature?: string, };

export interface Methods {
  "host.info": { params: GetHostInfo; result: HostInfo };
  "host.stop": { params: StopHost; result: Done };
  "host.drain": { params: Drain; result: Done };
  "host.lend": { params: Lend; result: Done };
  "host.link": { params: CreateLink; result: Link };
  "host.folders": { params: ListFolders; result: Page<string> };
  "host.usage": { params: GetUsage; result: Spending };
  "host.dismiss": { params: DismissAlert; result: Done };
  "host.remote": { params: SetRemote; result: HostInfo };
  "settings.get": { params: GetSettings; result: Settings };
  "settings.update": { params: UpdateSettings; result: Settings };
  "agent.list": { params: ListAgents; result: Page<AgentInfo> };
  "agent.use_key": { params: UseKey; result: Done };
  "agent.check": { params: CheckAgent; result: AgentCheck };
  "agent.install": { params: InstallAgent; result: Done };
  "updates.list": { params: ListUpdates; result: Page<Update> };
  "host.update": { params: UpdateHost; result: Done };
  "import.palmier": { params: ImportPalmier; result: Imported };
  "project.list": { params: ListProjects; result: Page<Project> };
  "project.add": { params: AddProject; result: Project };
  "project.remove": { params: RemoveProject; result: Done };
  "clients.list": { params: ListClients; result: ClientPage };
  "clients.add": { params: AddClient; result: Credential };
  "clients.revoke": { params: RevokeClient; result: Done };
  "clients.revoke_all": { params: RevokeAllClients; result: Done };
  "clients.revoke_self": { params: RevokeSelf; result: Done };
  "clients.invite": { params: InviteClient; result: Invitation };
  "clients.uninvite": { params: Uninvite; result: Done };
  "clients.link": { params: LinkClient; result: Done };
  "browser.get": { params: GetBrowser; result: BrowserInfo };
  "browser.sign_out": { params: SignOut; result: Done };
  "passwords.list": { params: ListPasswords; result: Page<Login> };
  "passwords.add": { params: AddPassword; result: Login };
  "passwords.delete": { params: DeletePassword; result: Done };
  "phone.get": { params: GetPhone; result: PhoneInfo };
  "phone.activity": { params: ListPhoneUses; result: Page<PhoneUse> };
  "phone.offer": { params: MakeOffer; result: Done };
  "phone.take": { params: TakeErrand; result: Taken };
  "phone.answer": { params: AnswerErrand; result: Done };
  "phone.report": { params: ReportEvents; result: Done };
  "push.subscribe": { params: Subscribe; result: Done };
  "push.test": { params: TestPush; result: Done };
  "file.upload": { params: Upload; result: Done };
  "task.list": { params: ListTasks; result: Page<Task> };
  "task.get": { params: GetTask; result: Task };
  "task.create": { params: CreateTask; result: Task };
  "task.update": { params: UpdateTask; result: Task };
  "task.delete": { params: DeleteTask; result: Done };
  "task.run": { params: RunTask; result: RunView };
  "task.plan": { params: DraftPlan; result: RunView };
  "task.preview": { params: PreviewSchedule; result: Preview };
  "task.history": { params: ListOccasions; result: Page<Occasion> };
  "task.webhook": { params: GetWebhook; result: Webhook };
  "task.clear": { params: ClearWaiting; result: Task };
  "task.run_oneoff": { params: RunOneOff; result: RunView };
  "task.followup": { params: FollowUp; result: RunView };
  "task.file": { params: ReadFile; result: Chunk };
  "taskrun.list": { params: ListRuns; result: Page<Run> };
  "taskrun.get": { params: GetRun; result: RunView };
  "taskrun.secret": { params: GiveSecret; result: RunView };
  "taskrun.page": { params: GetPage; result: BrowserPage };
  "taskrun.events": { params: ListEvents; result: EventPage };
  "taskrun.body": { params: ReadBody; result: Chunk };
  "taskrun.pending": { params: ListPending; result: Page<Pending> };
  "taskrun.files": { params: ListFiles; result: Page<FileInfo> };
  "taskrun.confirm": { params: ConfirmRun; result: RunView };
  "taskrun.grant": { params: GrantAccess; result: RunView };
  "taskrun.retry": { params: RetryRun; result: RunView };
  "taskrun.abort": { params: AbortRun; result: RunView };
  "taskrun.mark_read": { params: MarkRead; result: Done };
  "taskrun.delete": { params: DeleteRun; result: Done };
  "work.list": { params: ListWork; result: WorkPage };
  "work.get": { params: GetWork; result: WorkView };
  "work.diff": { params: DiffWork; result: Page<FilePatch> };
  "work.output": { params: ReadOutput; result: Output };
  "work.proof": { params: GetProof; result: ProofSummary };
  "work.proof_file": { params: ReadProof; result: ProofChunk };
  "work.keys": { params: ListKeys; result: Page<PublicKey> };
  "work.add": { params: AddWork; result: WorkView };
  "work.run": { params: RunWorkItem; result: RunView };
  "work.adopt": { params: AdoptWork; result: WorkView };
  "work.widen": { params: WidenWork; result: WorkView };
  "work.approve": { params: ApproveWork; result: Done };
  "work.request_changes": { params: RequestChanges; result: WorkView };
  "work.reject": { params: RejectWork; result: WorkView };
  "work.land": { params: LandWork; result: WorkView };
  "work.push": { params: PushWork; result: Pushed };
  "work.notice": { params: NoticeWork; result: Done };
  "outbox.list": { params: ListPlans; result: Page<PlanView> };
  "outbox.get": { params: GetPlan; result: PlanView };
  "outbox.approve": { params: ApprovePlans; result: Done };
  "outbox.cancel": { params: CancelPlan; result: PlanView };
  "outbox.send": { params: SendPlan; result: PlanView };
  "linear.get": { params: GetLinear; result: LinearInfo };
  "linear.connect": { params: ConnectLinear; result: LinearInfo };
  "linear.disconnect": { params: DisconnectLinear; result: Done };
  "linear.listen": { params: ListenToLinear; result: LinearInfo };
  "linear.teams": { params: ListTeams; result: Page<LinearTeam> };
  "linear.issues": { params: ListIssues; result: Page<LinearIssue> };
  "linear.issue": { params: GetIssue; result: LinearIssue };
  "linear.import": { params: ImportIssue; result: WorkView };
  "linear.plan": { params: PlanWrite; result: PlanView };
}

export const PROMPT_BYTES = 1048576;
export const INSTRUCTION_BYTES = 32768;
export const TIMEOUT_SECONDS = 14400;
export const EVENT_DAILY_RUNS = 100;
export const EVENT_DAILY_TOKENS = 20000000;
export const EVENT_DAILY_COST_USD = 10;
export const FILE_BYTES = 26214400;
export const ATTACHMENTS = 10;
