//! The command line. `docs/cli.md` is generated from it.

mod agents;
pub mod host;
pub mod outside;
pub mod proof;
pub mod remote;
pub mod repository;
pub mod task;
pub mod work;

use std::ffi::OsString;
use std::path::PathBuf;

pub use agents::{Agents, Passwords};
use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::task::{Caps, NewTask, length};

/// How `--help` groups the commands.
const GROUPS: &[(&str, &[&str])] = &[
    (
        "Host",
        &[
            "init",
            "serve",
            "open",
            "info",
            "logs",
            "stop",
            "restart",
            "settings",
            "alerts",
            "usage",
            "doctor",
            "backup",
            "restore",
            "update",
            "uninstall",
            "import",
            "demo",
            "completions",
        ],
    ),
    ("Agents", &["agents", "passwords"]),
    ("Tasks", &["ask", "task", "run", "projects"]),
    ("Runs", &["runs"]),
    ("In a run", &["tool"]),
    ("Clients", &["pair", "clients", "phone", "connect", "hosts", "relay"]),
    (
        "Work",
        &[
            "work", "agent", "review", "approve", "reject", "queue", "detail", "state", "history", "validate", "scope",
            "hook",
        ],
    ),
    ("Proofs", &["proof"]),
    ("Repository", &["docs", "mcp", "integration", "linear"]),
];

const EXIT_STATUS: &str = "Exit status: 0 done, 1 refused or failed, 2 wrong usage or unreadable input, \
    3 waiting for a person or a reset.";

/// Run AI agent CLIs on your own machine, in a sandbox
#[derive(Parser)]
#[command(name = "palfrey", version, disable_help_subcommand = true)]
pub struct Cli {
    /// Print one JSON value
    #[arg(long, global = true, display_order = 900)]
    pub json: bool,
    /// Drive this host, which `connect` has paired with, and not this machine
    #[arg(long, global = true, value_name = "HOST", display_order = 901)]
    pub on: Option<String>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Set up agents, remote access and the service
    Init(remote::Init),
    /// Run the daemon in the foreground
    Serve {
        /// The port on loopback; 0 picks a free one [default: 7256]
        #[arg(long, env = "PALFREY_PORT", hide_env_values = true)]
        port: Option<u16>,
        /// Started by another command, which waits to hear how it went
        #[arg(long, hide = true)]
        background: bool,
        /// Started by the service manager, with the variables in this file
        #[arg(long, hide = true)]
        service: Option<PathBuf>,
    },
    /// Open the app, with a one-time link
    Open {
        /// Only print the link
        #[arg(long)]
        print: bool,
    },
    /// Show the daemon's address, sandbox and folders
    Info,
    /// Show the end of the daemon's log
    Logs {
        /// Keep showing it as it grows
        #[arg(short, long, conflicts_with = "json")]
        follow: bool,
    },
    /// Stop the daemon; runs carry on
    Stop,
    /// Start the daemon afresh, with this terminal's environment
    Restart,
    /// Show or change the host's settings
    Settings {
        #[command(subcommand)]
        command: Option<Settings>,
    },
    /// Show what is keeping unattended runs from going as they should
    Alerts {
        /// Dismiss them, which also resumes a paused agent's queue
        #[arg(long)]
        dismiss: bool,
    },
    /// Show spend and disk use, by day and by task
    Usage {
        /// How many days back, from 1 to 90 [default: 30]
        #[arg(long, value_name = "N")]
        days: Option<u32>,
    },
    /// Check the service, the agents, the sandbox, the relay and the disk
    Doctor,
    /// Save settings, keys, history and agents' files in one file, under a passphrase from standard input
    Backup {
        /// A new file, or a folder to make one in [default: this folder]
        file: Option<PathBuf>,
    },
    /// Put a backup in this host's place; it ends all runs, and deletes nothing
    Restore {
        /// What `palfrey backup` made; its passphrase is read from standard input
        file: PathBuf,
        /// Don't ask before replacing what is here
        #[arg(long)]
        yes: bool,
    },
    /// Replace this program with the latest release; runs carry on
    Update {
        /// Where releases are [default: where it was installed from]
        #[arg(long, value_name = "URL", env = "PALFREY_RELEASES", hide_env_values = true)]
        from: Option<String>,
        /// Only list the updates that there are, for the agents that Palfrey installed too
        #[arg(long)]
        check: bool,
        /// Leave the daemon as it is, until `palfrey restart`
        #[arg(long)]
        no_restart: bool,
    },
    /// End all runs, and remove the service and the agents that Palfrey installed
    Uninstall {
        /// Delete your tasks, history, keys and agents' files too
        #[arg(long)]
        purge: bool,
        /// Don't ask
        #[arg(long)]
        yes: bool,
    },
    /// Move in from Palmier or Palari, whose files stay as they are
    #[command(subcommand)]
    Import(host::Import),
    /// Print a shell's completions, or the man page
    Completions {
        /// The shell, or man
        #[arg(value_parser = ["bash", "zsh", "fish", "elvish", "powershell", "man"], ignore_case = true)]
        shell: String,
    },
    /// Watch a scripted agent get blocked, then reviewed and approved; offline
    Demo {
        /// Don't stop to ask you
        #[arg(long)]
        no_pause: bool,
        /// Show it in the app, until Ctrl-C
        #[arg(long)]
        serve: bool,
    },
    /// List, install and sign in agents
    Agents {
        #[command(subcommand)]
        command: Option<Agents>,
    },
    /// List, add and delete the passwords that are filled in for agents
    Passwords {
        #[command(subcommand)]
        command: Option<Passwords>,
    },
    /// Give an agent a prompt and watch it work
    Ask {
        #[command(flatten)]
        task: NewTask,
        #[command(flatten)]
        attach: Attach,
        #[command(flatten)]
        wait: Wait,
    },
    /// Save prompts to run by hand, on a schedule or on an event
    #[command(subcommand)]
    Task(Box<task::Command>),
    /// Run a task and watch it
    Run {
        /// The task, as `task list` gives it
        task: String,
        #[command(flatten)]
        wait: Wait,
    },
    /// List, add and remove the folders that the app and scripts may work in
    Projects {
        #[command(subcommand)]
        command: Option<Projects>,
    },
    /// List, read, answer and abort runs
    #[command(subcommand)]
    Runs(Runs),
    /// Call one of this run's tools; with no name, list them
    Tool {
        /// The tool, such as ask or notify
        name: Option<String>,
        /// Its arguments as a JSON object, or - to read them from standard input
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
        /// Serve the tools over MCP on standard input and output
        #[arg(long, conflicts_with = "name")]
        mcp: bool,
    },
    /// Show a code that pairs a phone, a browser or another machine
    Pair {
        /// Return at once, and leave the code open
        #[arg(long)]
        detach: bool,
        /// Make it the linked phone, which agents can use
        #[arg(long)]
        link: bool,
    },
    /// Show the linked phone, and what agents have done with it
    Phone {
        #[command(subcommand)]
        command: Option<remote::Phone>,
    },
    /// Pair this machine with a host, to drive it with --on
    Connect {
        /// The host's relay or tunnel, or its whole pairing link
        address: String,
        /// What `pair` shows on the host, unless the link has it
        code: Option<String>,
        /// What to call the host here [default: its own name]
        #[arg(long)]
        name: Option<String>,
        /// What the host calls this machine
        #[arg(long)]
        label: Option<String>,
    },
    /// List or forget the hosts that this machine has paired with
    Hosts {
        #[command(subcommand)]
        command: Option<remote::Hosts>,
    },
    /// Run a relay, and enrol or revoke its hosts
    #[command(subcommand)]
    Relay(remote::Relay),
    /// List, add and revoke clients
    Clients {
        #[command(subcommand)]
        command: Option<Clients>,
    },
    #[command(flatten)]
    Work(work::Command),
    /// Export and check the proofs of work items
    #[command(subcommand)]
    Proof(proof::Command),
    /// Approve, cancel and follow work items' external writes
    Integration {
        #[command(subcommand)]
        command: Option<outside::Integration>,
    },
    /// Read and import Linear's issues, and plan what goes back
    Linear {
        #[command(subcommand)]
        command: Option<outside::Linear>,
    },
    /// Write, list and check a repository's guidance for agents
    #[command(subcommand)]
    Docs(repository::Docs),
    /// Offer work items to any MCP client
    #[command(subcommand)]
    Mcp(repository::Mcp),
    #[command(hide = true)]
    DemoAgent,
}

#[derive(Subcommand)]
pub enum Settings {
    /// Show the settings
    Show,
    /// Change settings
    #[command(arg_required_else_help = true)]
    Set {
        /// Goes ahead of every task; - reads it from standard input
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        standing_instruction: Option<String>,
        /// The agent for tasks that name none
        #[arg(long, value_name = "K")]
        default_agent: Option<String>,
        /// Let runs start on a machine that has no sandbox
        #[arg(long, value_name = "true|false", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
        allow_unsandboxed: Option<bool>,
        /// Stop a run that prints more than this
        #[arg(long, value_name = "N")]
        max_output_mib: Option<u32>,
        /// How many runs work at once
        #[arg(long, value_name = "N")]
        max_parallel: Option<u32>,
        /// A run's working time, for tasks that set none, such as 2h; 0 for no limit
        #[arg(long, value_name = "TIME", value_parser = length)]
        timeout: Option<u32>,
        #[command(flatten)]
        caps: Caps,
        /// How long a run waits for confirmation
        #[arg(long, value_name = "TIME", value_parser = length)]
        confirm_within: Option<u32>,
        /// Delete runs that ended more days ago than this; 0 keeps them all
        #[arg(long, value_name = "N")]
        keep_days: Option<u32>,
        /// Keep the machine from idle sleep while a run works
        #[arg(long, value_name = "true|false", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
        keep_awake: Option<bool>,
        /// A mailto: or https: address for push services [default: the app's]
        #[arg(long, value_name = "ADDRESS")]
        push_contact: Option<String>,
        /// Let the Android app reach this host straight over the local network
        #[arg(long, value_name = "true|false", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
        lan: Option<bool>,
        /// The port for that
        #[arg(long, value_name = "N")]
        lan_port: Option<u16>,
    },
}

#[derive(Args)]
pub struct Wait {
    /// Return at once, and leave the run going
    #[arg(long)]
    pub detach: bool,
}

#[derive(Args)]
pub struct Attach {
    /// Send this file along; give it again for more
    #[arg(long, value_name = "FILE")]
    pub attach: Vec<PathBuf>,
}

#[derive(Args, Default)]
pub struct Paging {
    /// Where the page before ended
    #[arg(long)]
    pub cursor: Option<String>,
    /// At most this many, up to 200 [default: 50]
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
}

#[derive(Subcommand)]
pub enum Projects {
    /// Put a folder on the list of projects
    Add {
        /// A folder or git repository
        dir: PathBuf,
    },
    /// List the projects
    List(Paging),
    /// Take a folder off the list; its files stay
    Remove {
        /// The folder, as `projects list` gives it
        dir: PathBuf,
    },
}

#[derive(Subcommand)]
pub enum Runs {
    /// List runs, newest first
    List {
        /// Only this task's
        #[arg(long, value_name = "ID")]
        task: Option<String>,
        /// Only those with these words in a message or result
        #[arg(long, value_name = "WORDS")]
        search: Option<String>,
        /// Only those that wait for you or for a reset
        #[arg(long)]
        waiting: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Show a run's state, result and files
    Show {
        /// The run, as `runs list` gives it
        id: String,
    },
    /// Show a run's transcript
    Log {
        /// The run, as `runs list` gives it
        id: String,
        /// Keep showing it until the run ends or waits
        #[arg(short, long, conflicts_with = "json")]
        follow: bool,
        /// Start after the event with this number
        #[arg(long)]
        cursor: Option<u64>,
    },
    /// Answer a run's question, or send it a follow-up
    Reply {
        /// The run, as `runs list` gives it
        id: String,
        /// Your message; - reads it from standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Only if this question is still open
        #[arg(long, value_name = "N")]
        question: Option<u64>,
        #[command(flatten)]
        attach: Attach,
        #[command(flatten)]
        wait: Wait,
    },
    /// Let a run that waits for confirmation start
    Confirm {
        /// The run, as `runs list` gives it
        id: String,
    },
    /// Give a run the access that it asks for
    Grant {
        /// The run, as `runs list` gives it
        id: String,
        /// The request's number, as `runs show` gives it
        #[arg(long, value_name = "N")]
        question: u64,
        #[command(flatten)]
        wait: Wait,
    },
    /// Give a run's browser the password or code that it waits for, which is read from standard input
    Secret {
        /// The run, as `runs list` gives it
        id: String,
        /// Use it this once, and don't save it
        #[arg(long)]
        once: bool,
        #[command(flatten)]
        wait: Wait,
    },
    /// Send a failed, limited or interrupted run its last message again
    Retry {
        /// The run, as `runs list` gives it
        id: String,
        #[command(flatten)]
        wait: Wait,
    },
    /// End a run and all of its processes
    Abort {
        /// The run, as `runs list` gives it
        id: String,
    },
    /// Delete a run, with its transcript and its folder
    Delete {
        /// The run, as `runs list` gives it
        id: String,
    },
}

#[derive(Subcommand)]
pub enum Clients {
    /// List the clients that have access
    List(Paging),
    /// Make a bearer token for a script; it can't confirm, pair or grant
    Add {
        /// A name for it in the list of clients
        label: String,
    },
    /// Make a paired client the linked one; with no id, none is
    Link {
        /// The client, as `clients list` gives it
        id: Option<String>,
    },
    /// Take back one client's access, at once
    Revoke {
        /// The client, as `clients list` gives it
        id: String,
    },
    /// Take back every client's access
    RevokeAll,
}

pub fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    if let Some(cli) = proof::parse_alone(arguments) {
        return Ok(cli);
    }
    if arguments.get(1).is_some_and(|first| first == "help") {
        // Without flags, since one of those could take `--help` for its value.
        let named = arguments[2..].iter().take_while(|word| !word.as_encoded_bytes().starts_with(b"-"));
        return parse(&Vec::from_iter(arguments[..1].iter().chain(named).cloned().chain(["--help".into()])));
    }
    let mut command = Cli::command();
    let mut listing = String::from("With no command, it starts the daemon and opens the app.\n");
    let heading = *command.get_styles().get_header();
    for (group, names) in GROUPS {
        listing += &format!("\n{heading}{group}:{heading:#}\n");
        for found in names.iter().filter_map(|name| command.find_subcommand(name)) {
            listing += &format!("  {:<11} {}\n", found.get_name(), found.get_about().cloned().unwrap_or_default());
        }
    }
    command = command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}\n{heading}Options:{heading:#}\n{{options}}\n\n{EXIT_STATUS}"
    ));
    let matches = command.try_get_matches_from_mut(arguments)?;
    let cli = Cli::from_arg_matches(&matches)?;
    if cli.on.clone().is_some_and(|host| !crate::on::aim(host, matches.subcommand_name().unwrap_or_default())) {
        return Err(command.error(ErrorKind::ArgumentConflict, "that command is for this machine, and takes no --on"));
    }

    // A prompt may start with a dash, but one word that looks like a flag is far more likely a misspelt one.
    let text = match &cli.command {
        Some(Command::Ask { task, .. }) => task.prompt.as_str(),
        Some(Command::Task(command)) => command.prompt(),
        Some(Command::Runs(Runs::Reply { text, .. })) => text,
        _ => "",
    };
    let is_flag = text.starts_with("--") && !text.contains(char::is_whitespace);
    if is_flag && !arguments.iter().any(|argument| argument == "--") {
        let message = format!("unexpected argument {text:?}; to send it as text, put -- before it");
        return Err(command.error(ErrorKind::UnknownArgument, message));
    }
    Ok(cli)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn help_has_every_command_in_a_group() {
        let command = Cli::command();
        let mut shown: Vec<_> =
            command.get_subcommands().filter(|sub| !sub.is_hide_set()).map(|sub| sub.get_name()).collect();
        let mut grouped: Vec<_> = GROUPS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        shown.sort();
        grouped.sort();
        assert_eq!(shown, grouped);
    }
}
