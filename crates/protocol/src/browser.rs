//! The agents' browser, and the secrets that are filled into it.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::limits::{NAME_CHARS, SECRET_CHARS};
use crate::{Error, Result, Time};

/// The name under which Palfrey installs and updates the browser, as it does an agent.
pub const BROWSER_KEY: &str = "playwright";
/// Its command, which in a run is Palfrey's own binary.
pub const BROWSER_COMMAND: &str = "playwright-cli";
pub const FILL_PASSWORD: &str = "fill-password";

/// A password, a PIN or a code. It has no way to be printed.
#[derive(Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Secret")
    }
}

impl Secret {
    /// Refuses what no field could take.
    pub fn check(&self) -> Result<()> {
        match (1..=SECRET_CHARS).contains(&self.0.chars().count()) && !self.0.contains(char::is_control) {
            true => Ok(()),
            false => Err(Error::invalid(format!("A password or key is one line of 1 to {SECRET_CHARS} characters."))),
        }
    }
}

/// What a saved password goes by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Login {
    pub origin: String,
    pub username: String,
}

impl Login {
    pub fn check_username(name: &str) -> Result<()> {
        if name.trim().is_empty() || name.chars().count() > NAME_CHARS / 2 || name.contains(char::is_control) {
            return Err(Error::invalid("A username is one line of 1 to 100 characters."));
        }
        Ok(())
    }

    /// Capitals in a username make no difference.
    pub fn is(&self, other: &Self) -> bool {
        self.origin == other.origin && self.username.to_lowercase() == other.username.to_lowercase()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum SecretKind {
    /// For a field that masks it. It can be saved, and may be a PIN.
    Password,
    /// For a field that shows it, or that is for one use. The owner types it each time.
    Code,
}

/// A field that an agent wants filled. Only the username is its word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SignIn {
    #[serde(flatten)]
    pub login: Login,
    pub kind: SecretKind,
    /// The origin of the page, if the field is in a frame of another.
    pub within: Option<String>,
    /// The page says that the field is for setting a password, so no grant covers it.
    pub for_new: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SecretQuestion {
    #[serde(flatten)]
    pub sign_in: SignIn,
    /// Whether a password is saved for it, which one of the question's choices can allow.
    pub saved: bool,
    /// What else the owner should know, as plain text.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BrowserPage {
    pub url: String,
    pub title: String,
    /// In base64.
    pub jpeg: String,
    #[serde(default = "Time::now")]
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BrowserInfo {
    /// Of `@playwright/cli`, if Palfrey has installed that.
    pub version: Option<String>,
    /// The Chromium or Chrome that it drives. None for one that Palfrey downloaded.
    pub program: Option<PathBuf>,
    /// Why runs have no browser.
    pub problem: Option<Error>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FillPassword {
    /// The address of the page that the field is in.
    pub url: String,
    /// The account that the secret belongs to.
    pub username: String,
    /// The field's ref in the latest snapshot.
    #[serde(rename = "ref")]
    pub field: String,
    /// The ref of a button to press, if Enter doesn't submit.
    pub submit: Option<String>,
    /// Palmier's agents name one. A run here has one browser.
    #[schemars(skip)]
    pub session: Option<String>,
}

/// What a run's `playwright-cli` sends on the tool socket. Files travel in pieces, in base64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "kebab-case", deny_unknown_fields)]
pub enum BrowserCall {
    /// `given` names the files that an earlier answer wanted, and `folder` is where files with no name go.
    Run {
        args: Vec<String>,
        given: Vec<String>,
        folder: String,
    },
    Put {
        file: String,
        data: String,
    },
    Get {
        file: String,
        offset: u64,
    },
}
