//! Where Palfrey keeps things.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use palfrey_disk::make_dir;
use palfrey_os::Real;
use palfrey_protocol::{Error, Result, RunId, TaskId};

#[derive(Clone, Debug)]
pub struct Paths {
    /// The owner's home.
    pub home: PathBuf,
    /// Settings and keys.
    pub config: PathBuf,
    /// The database and the event logs.
    pub data: PathBuf,
    /// What agents write and the owner has no need to see: sign-ins, their CLIs' homes and caches.
    pub state: PathBuf,
    /// What agents write for the owner.
    pub tasks: PathBuf,
}

impl Paths {
    /// This user's folders, or those under `PALFREY_HOME`. Nothing is created.
    pub fn find() -> Result<Self> {
        match std::env::var_os("PALFREY_HOME").filter(|root| !root.is_empty()) {
            Some(root) => Self::under(&std::path::absolute(root).map_err(Error::doing("resolve PALFREY_HOME"))?),
            None => Self::usual(),
        }
    }

    pub fn under(root: &Path) -> Result<Self> {
        let [config, data, state, tasks] = ["config", "data", "state", "tasks"].map(|name| root.join(name));
        Ok(Self { config, data, state, tasks, ..Self::usual()? })
    }

    /// The folders when `PALFREY_HOME` is not set.
    pub(crate) fn usual() -> Result<Self> {
        let base = etcetera::choose_base_strategy().map_err(Error::doing("find the home folder"))?;
        let home = base.home_dir().to_owned();
        if cfg!(windows) {
            // The roaming folder is copied to other machines, and nothing here should be.
            let [config, data, state] = ["config", "data", "state"].map(|it| base.cache_dir().join("palfrey").join(it));
            return Ok(Self { config, data, state, tasks: home.join("palfrey").join("tasks"), home });
        }
        Ok(Self {
            config: base.config_dir().join("palfrey"),
            data: base.data_dir().join("palfrey"),
            state: base.state_dir().unwrap_or_else(|| home.join(".local/state")).join("palfrey"),
            tasks: home.join("palfrey/tasks"),
            home,
        })
    }

    /// Makes the folders, and returns their real paths, which are what a sandbox goes by.
    pub fn create(mut self) -> Result<Self> {
        for dir in [&mut self.config, &mut self.data, &mut self.state, &mut self.tasks] {
            make_dir(dir)?;
            *dir = dir.real().map_err(Error::doing(format_args!("resolve {}", dir.display())))?;
        }
        self.home = self.home.real().unwrap_or(self.home);
        Ok(self)
    }

    pub fn site(&self) -> palfrey_work::Site {
        let Self { home, config, data, state, tasks } = self.clone();
        palfrey_work::Site { home, config, data, state, tasks }
    }

    /// Where the CLI reaches the daemon. No run can, and no other program can pose as the daemon there.
    pub fn socket(&self) -> PathBuf {
        self.data.join("daemon.sock")
    }

    pub fn database(&self) -> PathBuf {
        self.data.join("palfrey.db")
    }

    pub fn daemon_log(&self) -> PathBuf {
        self.data.join("daemon.log")
    }

    /// The agent's credentials, which all of its runs share.
    pub fn sign_in(&self, agent: &str) -> PathBuf {
        self.agent(agent).join("sign-in")
    }

    pub fn code(&self, agent: &str) -> PathBuf {
        self.agent(agent).join("code")
    }

    pub fn agent(&self, agent: &str) -> PathBuf {
        self.state.join("agents").join(agent)
    }

    /// The agents that Palfrey has installed. Each has its versions, and a file `current` that names one.
    pub fn tools(&self) -> PathBuf {
        self.state.join("tools")
    }

    /// The file that names the version in use, of an agent or the browser that Palfrey installed.
    pub fn tool_pointer(&self, key: &str) -> PathBuf {
        self.tools().join(key).join("current")
    }

    /// The folder of that version.
    pub fn current_tool(&self, key: &str) -> Result<Option<PathBuf>> {
        Ok(palfrey_disk::read_text(&self.tool_pointer(key))?.map(|version| self.tools().join(key).join(version)))
    }

    pub(crate) fn run_log(&self, run: &RunId) -> PathBuf {
        self.data.join("runs").join(&run.0)
    }

    pub(crate) fn cli_home(&self, run: &RunId) -> PathBuf {
        self.state.join("runs").join(&run.0)
    }

    pub(crate) fn cache(&self, task: &TaskId) -> PathBuf {
        self.state.join("caches").join(&task.0)
    }

    /// Apart from the runs' own, so that they can't leave anything there for the task's command to run.
    pub(crate) fn listeners_cache(&self, task: &TaskId) -> PathBuf {
        self.state.join("listeners").join(&task.0)
    }

    /// Has the task's browser profile, which no run can reach.
    pub(crate) fn browser(&self, task: &TaskId) -> PathBuf {
        self.state.join("browsers").join(&task.0)
    }

    pub(crate) fn task(&self, task: &TaskId) -> PathBuf {
        self.tasks.join(&task.0)
    }

    pub(crate) fn uploads(&self) -> PathBuf {
        self.data.join("uploads")
    }

    pub(crate) fn attachments(&self, task: &TaskId, run: &RunId) -> PathBuf {
        self.task(task).join("attachments").join(&run.0)
    }

    /// Holds each live run's temp folder and tool socket.
    pub(crate) fn runtimes() -> PathBuf {
        palfrey_os::files::runtime_dir()
    }

    pub(crate) fn runtime(run: &RunId) -> PathBuf {
        Self::runtimes().join(&run.0)
    }

    /// Reads a leading `~` as the owner's home.
    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.home.join(rest))
    }
}
