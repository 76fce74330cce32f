//! Where this host keeps what belongs to work items, outside any repository.

use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use palfrey_disk::{create_once, make_dir, random, read_text};
use palfrey_proof::keys::Key;
use palfrey_protocol::{Error, Result, RunId};
use serde::{Deserialize, Serialize};

use crate::Repo;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub home: PathBuf,
    pub config: PathBuf,
    pub data: PathBuf,
    pub state: PathBuf,
    pub tasks: PathBuf,
}

impl Site {
    pub(crate) fn journal_key(&self) -> Result<Key> {
        self.key("journal.key")
    }

    pub(crate) fn approval_key(&self) -> Result<Key> {
        self.key("approval.key")
    }

    fn key(&self, name: &str) -> Result<Key> {
        let path = self.config.join(name);
        loop {
            let Some(text) = read_text(&path)? else {
                make_dir(&self.config)?;
                create_once(&path, &(STANDARD.encode(random::<32>()?) + "\n"))?;
                continue;
            };
            let seed = STANDARD.decode(text.trim()).ok().and_then(|bytes| bytes.try_into().ok());
            return seed.map(|seed| Key::from_seed(&seed)).ok_or_else(|| {
                Error::invalid(format!("The key in {} is damaged.", path.display()))
                    .hint("Restore it from a backup, or delete it to get a new one.")
            });
        }
    }

    pub(crate) fn anchors(&self) -> PathBuf {
        self.data.join("anchors")
    }

    /// Holds a run's private checkout, where the owner can look at it.
    pub fn checkouts(&self, run: &RunId) -> PathBuf {
        self.tasks.join("checkouts").join(&run.0)
    }

    /// A run's private checkout, which has the name of its repository.
    pub fn checkout(&self, run: &RunId, repo: &Repo) -> PathBuf {
        self.checkouts(run).join(repo.top.file_name().unwrap_or("repository".as_ref()))
    }

    /// Palfrey's own git folder for that checkout, out of the run's reach.
    pub(crate) fn ledger(&self, run: &RunId) -> PathBuf {
        self.data.join("checkouts").join(&run.0)
    }

    /// Builders share one cache for each project. Checks have another, which no builder can write.
    pub fn builders_cache(&self, repo: &Repo) -> PathBuf {
        self.project_state(repo).join("builders")
    }

    pub(crate) fn project_state(&self, repo: &Repo) -> PathBuf {
        self.state.join("projects").join(&repo.identity)
    }
}
