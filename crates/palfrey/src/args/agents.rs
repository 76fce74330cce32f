//! The arguments of `agents` and `passwords`.

use clap::Subcommand;

use super::Paging;

#[derive(Subcommand)]
pub enum Agents {
    /// List the agents, and where each is installed
    List,
    /// Install an agent from npm, for Palfrey alone; `playwright` is their browser
    Install {
        /// Its key, as `agents list` gives it
        agent: String,
    },
    /// Update an agent that Palfrey installed, or all of them
    Update {
        /// Its key, as `agents list` gives it [default: all of them]
        agent: Option<String>,
    },
    /// Remove an agent that Palfrey installed
    Uninstall {
        /// Its key, as `agents list` gives it
        agent: String,
    },
    /// Sign an agent in, by its own flow
    Login {
        /// Its key, as `agents list` gives it [default: the default agent]
        agent: Option<String>,
    },
    /// Pass an API key from your environment to an agent
    UseKey {
        /// Its key, as `agents list` gives it
        agent: String,
        /// The variable's name; without one, stop passing a key
        variable: Option<String>,
    },
}

#[derive(Subcommand)]
pub enum Passwords {
    /// List each password's site and username
    List(Paging),
    /// Save a password, which is read from standard input
    Add {
        /// The site, such as https://shop.example
        origin: String,
        /// Your username there
        user: String,
    },
    /// Delete a password
    Delete {
        /// The site, as `passwords list` gives it
        origin: String,
        /// The username, if the site has several
        user: Option<String>,
    },
}
