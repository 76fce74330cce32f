//! Putting a backup in the host's place. All of it is unpacked and checked first, and nothing is deleted.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use palfrey_disk::{if_present, make_dir, read_text, remove_tree, write_atomic};
use palfrey_os::files::{lockable, sync_dir};
use palfrey_protocol::{Code, Error, Result, Secret, Time};
use palfrey_runner::control::{self, Order};
use palfrey_store::Store;
use palfrey_work::exposure;
use serde::Serialize;

use super::sealed::Opener;
use super::{DATABASE, REPLACED, SWAPPING, UNPACKING, aftercare, check_outside, folders, is_held, names_in};
use crate::{Paths, owner_key, secrets};

#[derive(Serialize)]
pub struct Restored {
    /// The folders that keep what was replaced.
    pub replaced: Vec<PathBuf>,
    /// The clients are the host's present ones, and not the backup's.
    pub clients_kept: bool,
}

/// A backup that lies inside the folders that it is for, where no run can reach it and a move is one step.
pub struct Unpacked {
    paths: Paths,
    staged: Paths,
    _lock: File,
}

impl Unpacked {
    pub fn from(paths: &Paths, file: &Path, passphrase: &Secret) -> Result<Self> {
        check_outside(paths, file)?;
        let lock = lockable(&paths.config).map_err(Error::doing("lock the config folder"))?;
        lock.try_lock().map_err(|_| Error::new(Code::Conflict, "Another restore is going on."))?;
        let [data, config, state, tasks] = folders(paths).map(|(name, root)| root.join(UNPACKING).join(name));
        let staged = Paths { home: paths.home.clone(), config, data, state, tasks };
        let this = Self { paths: paths.clone(), staged, _lock: lock };
        this.clear()?;
        folders(&this.staged).into_iter().try_for_each(|(_, folder)| make_dir(folder))?;
        this.unpack(file, passphrase).map_err(|cause| {
            let mut first: &dyn std::error::Error = &cause;
            while let Some(earlier) = first.source() {
                first = earlier;
            }
            Error::invalid(format!("Can't restore {}: {first}.", file.display())).hint("Nothing was changed.")
        })?;
        this.store()?.check().and(Ok(this))
    }

    fn unpack(&self, file: &Path, passphrase: &Secret) -> io::Result<()> {
        let mut archive =
            tar::Archive::new(GzDecoder::new(Opener::new(BufReader::new(File::open(file)?), passphrase)?));
        for entry in archive.entries()? {
            let mut entry = entry?;
            let path = entry.path()?.into_owned();
            let (_, root) = folders(&self.paths).into_iter().find(|(name, _)| path.starts_with(name)).unzip();
            let into = root.ok_or(io::ErrorKind::InvalidData)?.join(UNPACKING);
            // The keys, the vault and the database must outlast a power cut.
            if entry.unpack_in(&into)? && entry.header().entry_type().is_file() && path.iter().count() == 2 {
                File::options().write(true).open(into.join(path))?.sync_all()?;
            }
        }
        // Only its last piece shows that it is whole.
        let mut unpacked = archive.into_inner();
        io::copy(&mut unpacked, &mut io::sink()).and_then(|_| io::copy(unpacked.get_mut(), &mut io::sink())).map(drop)
    }

    fn store(&self) -> Result<Store> {
        palfrey_disk::open_private(&self.staged.database())?;
        Store::open(&self.staged.database(), &self.paths.tasks)
    }

    fn clear(&self) -> Result<()> {
        folders(&self.paths).into_iter().try_for_each(|(_, root)| remove_tree(&root.join(UNPACKING)))
    }

    /// Keeps what the host has learnt to distrust since the backup. Returns whether that includes its clients.
    fn keep_distrust(&self, store: &Store, aside: &str) -> Result<bool> {
        // A restore that was cut short may have moved them already.
        let latest = |root: &Path, name: &str| {
            Some(root.join(aside)).filter(|aside| aside.join(name).exists()).unwrap_or(root.to_owned())
        };
        exposure::copy_marks(&latest(&self.paths.data, exposure::MARKS), &self.staged.data)?;
        let (config, data) = (latest(&self.paths.config, secrets::KEY_FILE), latest(&self.paths.data, DATABASE));
        let present = Paths { config, data, ..self.paths.clone() };
        let is_same_host = owner_key(&present).ok().flatten() == owner_key(&self.staged)?;
        // The present database may be the reason for the restore.
        let is_sound = || Store::open(&present.database(), &present.tasks).and_then(|it| it.check()).is_ok();
        Ok(is_same_host && present.database().exists() && is_sound() && store.keep_access_of(&present.database())?)
    }

    /// Ends this host's runs first. The caller holds the daemon's lock.
    pub fn put_in_place(self) -> Result<Restored> {
        end_runs(&self.paths).map_err(Error::doing("end the runs"))?;
        let (store, mark) = (self.store()?, self.paths.data.join(SWAPPING));
        let aside = format!("{REPLACED}{}", Time::now().0.strftime("%Y%m%d-%H%M%S%.3f"));
        let first_aside = read_text(&mark)?.unwrap_or(aside.clone());
        let clients_kept = self.keep_distrust(&store, &first_aside)?;
        store.transact(|| aftercare::repeat_nothing(&store, Time::now()))?;
        drop(store);

        write_atomic(&mark, &first_aside)?;
        let mut kept = Vec::new();
        for ((name, root), (_, staged)) in folders(&self.paths).into_iter().zip(folders(&self.staged)) {
            kept.extend(Some(root.join(&first_aside)).filter(|first| first.exists()));
            let aside = root.join(&aside);
            make_dir(&aside)?;
            let swapped = move_held(name, root, &aside).and_then(|()| move_held(name, staged, root));
            swapped.map_err(Error::doing(format_args!("replace what is in {}", root.display())))?;
            kept.extend(fs::remove_dir(&aside).is_err().then_some(aside));
        }
        remove_tree(&mark).and(Ok(Restored { replaced: kept, clients_kept }))
    }
}

impl Drop for Unpacked {
    fn drop(&mut self) {
        // The next restore tries again.
        let _ = self.clear();
    }
}

fn move_held(folder: &str, from: &Path, to: &Path) -> io::Result<()> {
    let mut held = names_in(from)?.into_iter().filter(|name| is_held(folder, &name.to_string_lossy()));
    held.try_for_each(|name| fs::rename(from.join(&name), to.join(&name))).and_then(|()| sync_dir(to))
}

/// With no daemon, since a host that needs restoring may not be able to start one.
fn end_runs(paths: &Paths) -> io::Result<()> {
    for log in if_present(fs::read_dir(paths.data.join("runs")))?.into_iter().flatten() {
        if let Some(mut supervisor) = control::connect(&log?.path())? {
            // Either fails only if it has gone already.
            let _ = writeln!(supervisor, "{}", serde_json::to_string(&Order::Abort)?);
            let _ = io::copy(&mut supervisor, &mut io::sink());
        }
    }
    Ok(())
}
