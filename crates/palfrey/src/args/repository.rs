//! `docs` and `mcp`.

use std::path::PathBuf;

use clap::Subcommand;

use super::Paging;

#[derive(Subcommand)]
pub enum Docs {
    /// Write the guidance that is missing, from what the repository holds; nothing is overwritten or committed
    Init {
        /// Only show what would be written
        #[arg(long)]
        dry_run: bool,
    },
    /// List the guidance, and the other Markdown files
    Map(Paging),
    /// Find missing guidance and broken local links
    Check,
}

#[derive(Subcommand)]
pub enum Mcp {
    /// Serve the work loop on standard input and output; no tool approves, lands or widens
    Serve {
        /// The repository [default: the working folder]
        #[arg(long = "in", value_name = "DIR")]
        folder: Option<PathBuf>,
        /// The agent's name, to tell several builders apart [default: builder]
        #[arg(long = "as", value_name = "ID")]
        actor: Option<String>,
    },
}
