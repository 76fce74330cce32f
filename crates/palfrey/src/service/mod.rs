//! The service, which starts the daemon at login or boot, and again if it dies. Each system's manager has a file here.

mod launchd;
mod scheduler;
mod systemd;

use std::path::{Path, PathBuf};

use palfrey_disk::{if_present, read_text, write_atomic};
use palfrey_host::{Paths, for_service, this_environment};
use palfrey_proof::keys::digest;
use palfrey_protocol::{Environment, Error, Result};
use palfrey_sandbox::trusted_path;
pub use scheduler::keep_daemon;

pub trait Manager {
    /// For a sentence, such as "a LaunchAgent".
    fn kind(&self) -> &'static str;
    fn file(&self) -> &Path;
    fn definition(&self, command: &[String]) -> Vec<u8>;
    /// Whether this session has such a manager.
    fn is_possible(&self) -> bool;
    /// Takes the definition in.
    fn enable(&self) -> Result<()>;
    fn is_enabled(&self) -> bool;
    fn start(&self) -> Result<()>;
    /// The daemon's process, if the manager started it.
    fn pid(&self) -> Option<u32>;
    /// Undoes [`Self::enable`], also from a session that lacks the manager.
    fn disable(&self) -> Result<()>;
    /// When the daemon won't run, and what changes that.
    fn caveat(&self) -> Option<(&'static str, &'static str)>;
}

pub struct Service {
    pub name: String,
    pub manager: Box<dyn Manager>,
    /// `PALFREY_HOME`.
    root: Option<PathBuf>,
    /// What the daemon takes from the terminal that installed it.
    variables: PathBuf,
}

fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub fn read_variables(file: &Path) -> Result<Environment> {
    let unreadable = |cause| {
        Error::invalid(format!("{} is damaged: {cause}.", file.display())).hint("Remove it, and run `palfrey init`.")
    };
    read_text(file)?.map_or(Ok(Environment::new()), |text| serde_json::from_str(&text).map_err(unreadable))
}

impl Service {
    pub fn of(paths: &Paths) -> Self {
        let root = std::env::var_os("PALFREY_HOME").filter(|root| !root.is_empty());
        let root =
            root.and_then(|root| std::path::absolute(root).ok()).map(|root| root.components().collect::<PathBuf>());
        let own = root.as_ref().map(|root| format!("-{:.8}", digest(root.as_os_str().as_encoded_bytes())));
        let name = format!("palfrey{}", own.unwrap_or_default());
        let manager: Box<dyn Manager> = match std::env::consts::OS {
            "macos" => Box::new(launchd::LaunchAgent::new(paths, &name)),
            "windows" => Box::new(scheduler::Task::new(paths, &name)),
            _ => Box::new(systemd::Unit::new(paths, &name)),
        };
        Self { name, manager, root, variables: paths.data.join("service.json") }
    }

    pub fn is_installed(&self) -> bool {
        self.manager.file().exists()
    }

    /// The folders on the PATH that it starts with.
    pub fn path(&self) -> Result<Vec<PathBuf>> {
        Ok(read_variables(&self.variables)?.get("PATH").into_iter().flat_map(std::env::split_paths).collect())
    }

    /// A first install that the manager refuses leaves nothing behind.
    pub fn install(&self) -> Result<()> {
        let mut env = for_service(&this_environment());
        let mut path =
            Vec::from_iter(std::env::split_paths(&trusted_path(&std::env::var_os("PATH").unwrap_or_default())));
        // A set-up from a barer terminal takes no tool away.
        path.extend(Vec::from_iter(self.path()?.into_iter().filter(|folder| !path.contains(folder))));
        env.insert("PATH".into(), std::env::join_paths(path).unwrap_or_default().display().to_string());
        env.extend(self.root.iter().map(|root| ("PALFREY_HOME".into(), root.display().to_string())));
        write_atomic(&self.variables, format!("{:#}\n", serde_json::json!(env)))?;

        let program = std::env::current_exe().map_err(Error::doing("find the palfrey binary"))?;
        let command =
            [program.display().to_string(), "serve".into(), "--service".into(), self.variables.display().to_string()];
        let (file, was_there) = (self.manager.file(), self.is_installed());
        file.parent()
            .into_iter()
            .try_for_each(std::fs::create_dir_all)
            .map_err(Error::doing("make the service's folder"))?;
        write_atomic(file, self.manager.definition(&command))?;
        self.manager.enable().or_else(|error| if was_there { Err(error) } else { self.remove_files().and(Err(error)) })
    }

    fn remove_files(&self) -> Result<()> {
        let remove = |file: &Path| if_present(std::fs::remove_file(file)).map(drop);
        remove(self.manager.file()).and_then(|()| remove(&self.variables)).map_err(Error::doing("remove the service"))
    }

    pub fn uninstall(&self) -> Result<()> {
        self.is_installed().then(|| self.manager.disable()).transpose()?;
        self.remove_files()
    }
}
