//! `runs`.

use clap::Subcommand;

use super::{Attach, Paging, Wait};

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
        /// Don't save it; one that differs from a saved login's never is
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
