//! `settings`.

use clap::Subcommand;
use clap::builder::BoolishValueParser;

use super::task::{Caps, length};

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
