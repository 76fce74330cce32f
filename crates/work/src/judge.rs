//! Judging what the user's own agent did in their working tree: every commit since the base, and the real files.

use std::path::PathBuf;

use palfrey_os::Facts;
use palfrey_os::files::name_from;
use palfrey_proof::keys::digest;
use palfrey_protocol::limits::CHANGED_FILES;
use palfrey_protocol::{Base, Breach, BreachKind, Error, InTree, PathChange, Result, WorkItem};
use palfrey_rules::boundary::{Boundary, breach, distinct};
use palfrey_rules::short;
use serde::{Deserialize, Serialize};

use crate::commits::{self, Committed};
use crate::git::{Head, Objects, fields};
use crate::ignores::Ignores;
use crate::repo::spelled;
use crate::survey::{self, Fingerprints, STATUS, Survey};
use crate::{Journal, Repo, Site, exposure};

/// How the working tree stood when the work began. An agent could change the settings in it, so they are kept too.
#[derive(Default, Serialize, Deserialize)]
struct Baseline {
    files: Fingerprints,
    excludes: String,
    file_mode: bool,
    sparse: bool,
    /// Up to this commit, what lies outside the boundary is the owner's own doing.
    excused: Option<String>,
}

pub struct Judged {
    pub head: Head,
    pub commits: Vec<String>,
    pub changes: Vec<PathChange>,
    pub breaches: Vec<Breach>,
    /// Protected files that changed inside the boundary and that git ignores, so that no diff shows them.
    pub unseen: Vec<String>,
}

/// The base for work that starts from this commit, with the working tree's files as they are now.
pub fn take_base(
    journal: &Journal,
    item: &WorkItem,
    commit: &str,
    branch: Option<String>,
    excused: Option<String>,
) -> Result<Base> {
    let (repo, objects) = (&journal.repo, journal.objects()?);
    let protected = objects.policy(commit)?.protected;
    let is_on = |key: &str| Ok::<_, Error>(repo.setting(&["--type=bool", key])?.map(|value| value == "true"));
    let usual =
        std::env::var_os("XDG_CONFIG_HOME").map_or(journal.site.home.join(".config"), PathBuf::from).join("git/ignore");
    let excludes = repo.setting(&["--type=path", "core.excludesFile"])?.map_or(usual, |path| repo.top.join(path));
    let mut baseline = Baseline {
        files: Fingerprints::new(),
        excludes: String::from_utf8_lossy(&std::fs::read(excludes).unwrap_or_default()).into_owned(),
        file_mode: is_on("core.fileMode")?.unwrap_or(true),
        sparse: is_on("core.sparseCheckout")?.unwrap_or(false),
        excused,
    };
    baseline.files =
        look(&journal.site, &objects, (commit, commit), &baseline, &Boundary::of(&item.contract, &protected))?
            .fingerprints();
    let baseline =
        journal.files.attach(&serde_json::to_string(&baseline).map_err(Error::doing("encode the baseline"))?)?;
    Ok(Base {
        commit: commit.to_owned(),
        branch,
        protected,
        in_tree: Some(InTree { worktree: repo.worktree.clone(), baseline }),
    })
}

fn look(
    site: &Site,
    objects: &Objects,
    (base, head): (&str, &str),
    baseline: &Baseline,
    boundary: &Boundary,
) -> Result<Survey> {
    let repo = objects.repo;
    exposure::check_submodules(site, repo)?;
    let file_mode = format!("core.fileMode={}", baseline.file_mode);
    let settings = ["core.untrackedCache=false", "core.trustCtime=true", "core.checkStat=default", &file_mode];
    let args: Vec<_> =
        settings.iter().flat_map(|setting| ["-c", setting]).chain(STATUS).chain(["--ignore-submodules=none"]).collect();
    let (status, unwatched) = std::thread::scope(|scope| {
        let unwatched = scope.spawn(|| unwatched(repo, baseline.sparse));
        (repo.git(&args).bytes(), unwatched.join())
    });
    let [mut ignores, committed] = [base, head].map(|commit| Ignores::new(objects, commit, &baseline.excludes));
    let mut survey = Survey::take(&repo.top, &status?, &mut ignores, Some(committed), boundary)?;
    let unwatched = unwatched.map_err(|_| Error::doing("read git's index")("a thread failed"))??;
    unwatched.iter().for_each(|name| survey.add(&repo.top, name, false));
    // A submodule's own git says what has changed in it. Untracked repositories are left alone.
    for found in survey.files.values_mut().filter(|found| found.unfit.is_some() && found.fingerprint == "repository") {
        let name = &*name_from(&found.name);
        if repo.git(&["ls-files", "--error-unmatch"]).args([name]).attempt()?.status.success() {
            let inner = Repo::at(&repo.top.join(name))?;
            let state = [
                inner.git(&["status", "--porcelain=v2", "--branch"]).bytes()?,
                inner.git(&["diff", "--no-ext-diff"]).bytes()?,
            ];
            found.fingerprint = digest(state.concat());
        }
    }
    Ok(survey)
}

/// The changed files that `skip-worktree` or `assume-unchanged` keep out of git's status.
fn unwatched(repo: &Repo, sparse: bool) -> Result<Vec<Vec<u8>>> {
    let listed = repo.git(&["ls-files", "-z", "-v", "--stage"]).bytes()?;
    let mut changed = Vec::new();
    for line in fields(&listed).filter(|line| line[0] == b'S' || line[0].is_ascii_lowercase()) {
        let mut halves = line.splitn(2, |&byte| byte == b'\t');
        let (about, name) = (spelled(halves.next().unwrap_or_default()), halves.next().unwrap_or_default());
        let file = &*name_from(name);
        let is_same = match repo.top.join(file).symlink_metadata() {
            Err(_) => sparse,
            Ok(found) if found.is_file() => {
                let mode = if found.is_executable() { "100755" } else { "100644" };
                about.contains(&format!("{mode} {}", repo.git(&["hash-object", "--"]).args([file]).text()?))
            }
            Ok(_) => false,
        };
        changed.extend((!is_same).then(|| name.to_vec()));
    }
    Ok(changed)
}

/// Unless `finished`, work that is inside the boundary needn't be committed or complete.
pub fn judge(journal: &Journal, item: &WorkItem, finished: bool) -> Result<Judged> {
    let (base, in_tree) = in_tree(item)?;
    let (objects, boundary) = (journal.objects()?, Boundary::of(&item.contract, &base.protected));
    let excuse = format!("`palfrey work excuse {}` takes the files as they are now.", item.id);
    let baseline = journal.files.attachment(&in_tree.baseline).map_err(|error| error.hint(excuse))?;
    let baseline: Baseline = serde_json::from_str(&baseline).map_err(Error::doing("read the baseline"))?;
    let head = journal.repo.head()?;
    let Committed { commits, changes, mut breaches } =
        commits::judge(journal, item, &boundary, (&base.commit, &head.commit), baseline.excused.as_deref())?;
    let survey = look(&journal.site, &objects, (&base.commit, &head.commit), &baseline, &boundary)?;
    let mut judged = Judged { head, commits, changes, breaches: vec![], unseen: vec![] };
    let uncommitted = |found: Breach| Breach { reason: found.reason + ", and is not committed", ..found };
    for (path, found) in survey.since(&baseline.files) {
        match boundary.refuses(path) {
            Some(refusal) => breaches.push(uncommitted(refusal)),
            None if found.ignored => judged.unseen.push(path.to_owned()),
            None if finished => breaches.push(breach(BreachKind::Uncommitted, path, "is not committed")),
            None => {}
        }
    }
    // The owner's own uncommitted work, which has been undone or removed.
    for (path, before) in baseline.files.iter().filter(|(path, _)| !survey.files.contains_key(*path)) {
        if survey::inspect(&journal.repo.top, path.as_bytes()).0 != *before {
            breaches.extend(boundary.refuses(path).map(uncommitted));
        }
    }
    if finished && breaches.is_empty() && !judged.changes.is_empty() {
        breaches = boundary.unmet_intents(&judged.changes);
    }
    judged.changes.truncate(CHANGED_FILES);
    Ok(Judged { breaches: distinct(breaches), ..judged })
}

pub fn in_tree(item: &WorkItem) -> Result<(&Base, &InTree)> {
    let found = item.base.as_ref().and_then(|base| Some((base, base.in_tree.as_ref()?)));
    found.ok_or_else(|| palfrey_rules::lifecycle::not_now(item, "no agent of yours has started on it"))
}

/// Why an attempt no longer stands for what is in the working tree where it was made.
pub fn drift(journal: &Journal, item: &WorkItem) -> Result<Option<String>> {
    let (Ok((base, in_tree)), Some(attempt)) = (in_tree(item), &item.attempt) else { return Ok(None) };
    let Some(repo) = journal.repo.sibling(&in_tree.worktree) else { return Ok(None) };
    let (objects, boundary) = (journal.objects()?, Boundary::of(&item.contract, &base.protected));
    let holding =
        repo.git(&["for-each-ref", "--count=1", "--format=%(objectname)", "--contains", &attempt.commit, "refs/heads"]);
    let Head { commit: head, .. } = repo.head()?;
    let is_checked_out = objects.is_ancestor(&attempt.commit, &head)?;
    let tip = if is_checked_out { head } else { holding.text()? };
    if tip.is_empty() {
        return Ok(Some(format!("Its commit, {}, is no longer on any branch.", short(&attempt.commit))));
    }
    // What came after the next item began is that item's.
    let next = journal.index.started_after(&repo, &item.id, attempt.ended_at)?.and_then(|next| next.base);
    let mut changed: Vec<_> = match &next {
        Some(next) if objects.is_ancestor(&attempt.commit, &next.commit)? => {
            objects.deltas(&attempt.commit, &next.commit)?
        }
        _ => objects.deltas(&attempt.commit, &tip)?,
    }
    .iter()
    .map(|delta| spelled(&delta.path))
    .filter(|path| boundary.refuses(path).is_none())
    .collect();
    if next.is_none() && is_checked_out {
        let dirty = repo.git(&["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "HEAD", "--"]).bytes()?;
        changed.extend(
            fields(&dirty).map(spelled).filter(|path| attempt.changes.iter().any(|change| change.path == *path)),
        );
    }
    Ok(changed
        .first()
        .map(|path| format!("{path} has changed since the commit that was checked, {}.", short(&attempt.commit))))
}
