//! The sizes that Palfrey enforces. `docs/limits.md` states them for users.

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// One request, as JSON.
pub const REQUEST_BYTES: usize = 4 * MIB;
/// A prompt or a reply.
pub const PROMPT_BYTES: usize = MIB;
/// The standing instruction.
pub const INSTRUCTION_BYTES: usize = 32 * KIB;
/// A title, label or request id, in characters.
pub const NAME_CHARS: usize = 200;
/// One tool call from a run, as JSON.
pub const TOOL_CALL_BYTES: usize = 64 * KIB;
/// The text that one event carries itself. Longer text is split, or stored apart.
pub const INLINE_BYTES: usize = 16 * KIB;
/// One line of an agent's structured stream.
pub const STREAM_LINE_BYTES: usize = 32 * MIB;
/// The end of the final message that a run keeps as its result.
pub const RESULT_BYTES: usize = 256 * KIB;
/// The start of the result that lists carry.
pub const LISTED_RESULT_BYTES: usize = 2 * KIB;
/// A page ends with the item that takes it past this.
pub const PAGE_BYTES: usize = 256 * KIB;
/// The page that opens a transcript at its end, unless its one event is larger. It is still dozens of screens.
pub const LAST_PAGE_BYTES: usize = 64 * KIB;
pub const PAGE_ITEMS: usize = 200;
/// One piece of a file or of a stored body.
pub const CHUNK_BYTES: usize = 512 * KIB;
/// The largest file that `task.file` serves.
pub const FILE_BYTES: u64 = 25 * MIB as u64;
/// How long a question waits for its answer.
pub const QUESTION_HOURS: i64 = 24;
/// A comment, reason, summary or check command that a journal keeps.
pub const RECORDED_TEXT_BYTES: usize = 16 * KIB;
/// Each of a work item's lists, such as its paths or its breaches.
pub const LISTED_ENTRIES: usize = 200;
/// The files that one work item changes, and the size of each.
pub const CHANGED_FILES: usize = 10_000;
pub const CHANGED_FILE_BYTES: u64 = 100 * MIB as u64;
/// The end of a check's output that is kept.
pub const CHECK_OUTPUT_BYTES: usize = 256 * KIB;
/// The start of a line that a diff shows.
pub const DIFF_LINE_BYTES: usize = 16 * KIB;
/// A run's working time, unless the owner sets another.
pub const TIMEOUT_SECONDS: u32 = 4 * 3600;
/// The daily caps of a task with event triggers, unless the owner sets others.
pub const EVENT_DAILY_RUNS: u32 = 100;
pub const EVENT_DAILY_TOKENS: u64 = 20_000_000;
pub const EVENT_DAILY_COST_USD: u32 = 10;
/// A task's cron expressions and one-time dates together.
pub const SCHEDULE_ENTRIES: usize = 100;
/// The slots of one task that can wait for a run.
pub const WAITING_SLOTS: u32 = 10;
/// One event's text.
pub const EVENT_BYTES: usize = 256 * KIB;
/// The events of one task that can wait for a run, and their size.
pub const WAITING_EVENTS: u32 = 10_000;
pub const WAITING_EVENT_BYTES: u64 = 32 * MIB as u64;
/// A batch ends with the event that takes it to either of these.
pub const BATCH_EVENTS: usize = 1000;
pub const BATCH_BYTES: usize = 256 * KIB;
/// The files and folders in a watched folder.
pub const WATCHED_FILES: usize = 20_000;
/// How long a pairing code lasts, and how often it can be tried.
pub const PAIRING_SECONDS: u32 = 600;
pub const PAIRING_ATTEMPTS: usize = 5;
pub const PAIRED_CLIENTS: usize = 64;
/// One record of the sealed channel, and so one NATS message.
pub const RECORD_BYTES: usize = 64 * KIB;
/// The files that go with one message, each of at most `FILE_BYTES`.
pub const ATTACHMENTS: usize = 10;
/// The uploads that no message has taken yet.
pub const UPLOADS: usize = 50;
/// How many tools a task can allow by name.
pub const ALLOWED_TOOLS: usize = 200;
/// A call of a phone tool, as JSON, and the phone's answer.
pub const PHONE_REQUEST_BYTES: usize = 16 * KIB;
pub const PHONE_ANSWER_BYTES: usize = 256 * KIB;
pub const SMS_CHARS: usize = 1600;
/// How long a phone has to take a request, and then to answer it.
pub const PHONE_TAKE_SECONDS: i64 = 10;
pub const PHONE_ANSWER_SECONDS: i64 = 45;
/// A task's SMS in an hour, past which each is shown first whatever was granted.
pub const HOURLY_SMS: u32 = 20;
pub const SECRET_CHARS: usize = 1024;
pub const SAVED_LOGINS: usize = 5000;
/// The plans of one work item.
pub const ITEM_PLANS: usize = 30;
/// A Markdown file or a manifest that the `docs` commands read.
pub const DOCUMENT_BYTES: usize = 4 * MIB;
/// One result of `mcp serve`, as JSON. A page fits it whole.
pub const MCP_RESULT_BYTES: usize = 384 * KIB;
/// The longest lease that an agent can ask for: a year.
pub const LONGEST_LEASE_MINUTES: u32 = 525_600;
