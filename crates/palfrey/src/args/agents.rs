//! The arguments of `agents` and `passwords`.

use clap::Subcommand;

use super::Paging;

#[derive(Subcommand)]
pub enum Agents {
    /// List the agents, and where each is installed
    List,
    /// Install an agent from npm, for Palfrey alone; `playwright` is their browser
    Install { agent: String },
    /// Update an agent that Palfrey installed, or all of them
    Update { agent: Option<String> },
    /// Remove an agent that Palfrey installed
    Uninstall { agent: String },
    /// Sign an agent in, by its own flow
    Login {
        /// [default: the default agent]
        agent: Option<String>,
    },
    /// Pass an API key from your environment to an agent
    UseKey {
        agent: String,
        /// The variable's name; without one, stop passing a key
        variable: Option<String>,
    },
}

#[derive(Subcommand)]
pub enum Passwords {
    /// List each one's site and username
    List(Paging),
    /// Save one, which is read from standard input
    Add {
        /// The site, such as https://shop.example
        origin: String,
        user: String,
    },
    /// Delete one
    Delete {
        origin: String,
        /// Needed if the site has several
        user: Option<String>,
    },
}
