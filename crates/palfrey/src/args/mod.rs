//! The command line. `docs/cli.md` is generated from it.

mod agents;
pub mod host;
pub mod outside;
pub mod proof;
pub mod remote;
pub mod repository;
mod runs;
mod settings;
pub mod task;
pub mod work;

use std::ffi::OsString;
use std::path::PathBuf;

pub use agents::{Agents, Passwords};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

pub use self::remote::Clients;
pub use self::runs::Runs;
pub use self::settings::Settings;
use self::task::NewTask;
pub use self::task::Projects;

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
    Task {
        #[command(subcommand)]
        command: Option<Box<task::Command>>,
    },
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
    Runs {
        #[command(subcommand)]
        command: Option<Runs>,
    },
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

pub fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    if let Some(cli) = proof::parse_alone(arguments) {
        return Ok(cli);
    }
    let first = 1 + usize::from(arguments.get(1).is_some_and(|word| word == "--json"));
    if arguments.get(first).is_some_and(|word| word == "help") {
        // Without flags, since one of those could take `--help` for its value.
        let named = arguments[first + 1..].iter().take_while(|word| !word.as_encoded_bytes().starts_with(b"-"));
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

    // Clap sees the conflict only when both flags follow the command.
    if cli.json
        && matches!(
            cli.command,
            Some(Command::Logs { follow: true } | Command::Runs { command: Some(Runs::Log { follow: true, .. }) })
        )
    {
        return Err(command.error(ErrorKind::ArgumentConflict, "the argument '--follow' cannot be used with '--json'"));
    }

    // A prompt may start with a dash, but one word that looks like a flag is far more likely a misspelt one.
    let text = match &cli.command {
        Some(Command::Ask { task, .. }) => task.prompt.as_str(),
        Some(Command::Task { command: Some(command) }) => command.prompt(),
        Some(Command::Runs { command: Some(Runs::Reply { text, .. }) }) => text,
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
