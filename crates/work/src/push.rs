//! Pushing a completed item's commit and opening a pull request for it. Only the owner's command does this.

use palfrey_protocol::{Code, Error, Pushed, Result, WorkId, WorkItem};

use crate::git::{complaint, program};
use crate::{Journal, land, proof, words};

pub fn push(journal: &Journal, id: &WorkId) -> Result<Pushed> {
    let (repo, item) = (&journal.repo, journal.item(id)?);
    let (base, commit) = land::completed(journal, &item)?;
    let onto = item.base.as_ref().and_then(|base| base.branch.clone());
    let upstream =
        onto.as_ref().map(|branch| repo.setting(&[&format!("branch.{branch}.remote")])).transpose()?.flatten();
    let remotes = repo.git(&["remote"]).text()?;
    let known = |name: &String| remotes.lines().any(|remote| remote == name);
    let remote = upstream
        .filter(known)
        .or(Some("origin".to_owned()).filter(known))
        .or(remotes.lines().next().map(str::to_owned));
    let remote = remote.ok_or_else(|| {
        Error::invalid("The repository has no remote.").hint("Add one with `git remote add origin URL`.")
    })?;

    // A push sends a commit's whole history, and the owner approved only its last step.
    let others = land::strays(&journal.objects()?, &item, base)?;
    let unpushed =
        repo.git(&["rev-list", "--count", base]).args(others).args(["--not", &format!("--remotes={remote}")]).text()?;
    if unpushed != "0" {
        let message = format!(
            "Nothing was pushed: the work starts from commits of yours that {remote} doesn't have ({unpushed})."
        );
        return Err(Error::new(Code::Conflict, message).hint("Push those first, or fetch if it does have them."));
    }
    let branch = format!("palfrey/{}", item.id);
    let lease = format!("--force-with-lease=refs/heads/{branch}");
    let send = |options: &[&str], refs: &str| {
        let push = repo.git(&["push", "--quiet", "--no-follow-tags", "--no-recurse-submodules"]);
        push.args(options).args(["--", &remote, refs]).run()
    };
    // It goes first, so that it is there for the check that the branch sets off.
    let stored = proof::store(journal, &item, commit)?;
    let (proof, unproved) = match send(&[], &format!("{stored}:{stored}")) {
        Ok(()) => (Some(stored), None),
        Err(refusal) => (None, Some(format!("Its proof was not pushed: {}", refusal.message))),
    };
    let if_moved = format!("If {branch} was changed or deleted there, run `git fetch --prune` first.");
    send(&[&lease], &format!("{commit}:refs/heads/{branch}")).map_err(|error| error.hint(if_moved))?;

    let (url, note) = match pull_request(journal, &item, &branch, onto.as_deref()) {
        Ok(url) => (Some(url), None),
        Err(note) => {
            (page_for(&repo.setting(&[&format!("remote.{remote}.url")])?.unwrap_or_default(), &branch), Some(note))
        }
    };
    let note = unproved.into_iter().chain(note).reduce(|first, second| format!("{first}\n{second}"));
    Ok(Pushed { remote, branch, url, proof, note })
}

/// The pull request's address, or why there is none.
fn pull_request(journal: &Journal, item: &WorkItem, branch: &str, onto: Option<&str>) -> Result<String, String> {
    let mut gh = program("gh").ok_or("No pull request was opened, because the GitHub CLI isn't installed.")?;
    gh.args(["pr", "create", "--head", branch]).args(onto.map(|onto| format!("--base={onto}")));
    gh.args([format!("--title={}", item.contract.title), format!("--body={}", words::pull_request(item))]);
    let output =
        gh.current_dir(&journal.repo.top).env("GH_PROMPT_DISABLED", "1").output().map_err(|cause| cause.to_string())?;
    let address = |text: &str| {
        text.split_whitespace().rfind(|word| word.starts_with("https://") && word.contains("/pull/")).map(str::to_owned)
    };
    // When there is one already, its address is in the complaint.
    let found = address(&String::from_utf8_lossy(&output.stdout)).or_else(|| address(&complaint(&output)));
    found.ok_or_else(|| format!("No pull request was opened. The GitHub CLI said: {}", complaint(&output)))
}

/// The page on which the owner can open it, where the remote is at a host that is known.
fn page_for(remote: &str, branch: &str) -> Option<String> {
    let address = remote.split_once("://").map_or(remote, |(_, rest)| rest);
    let (host, path) = address.rsplit('@').next()?.split_once([':', '/'])?;
    let path = path.trim_end_matches('/').trim_end_matches(".git");
    match host {
        "github.com" => Some(format!("https://github.com/{path}/pull/new/{branch}")),
        "gitlab.com" => {
            Some(format!("https://gitlab.com/{path}/-/merge_requests/new?merge_request%5Bsource_branch%5D={branch}"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_page_is_found_for_each_spelling_of_a_remote_and_holds_no_token() {
        for remote in
            ["git@github.com:me/app.git", "https://me:token@github.com/me/app", "ssh://git@github.com/me/app.git/"]
        {
            assert_eq!(super::page_for(remote, "b").unwrap(), "https://github.com/me/app/pull/new/b");
        }
        assert_eq!(super::page_for("/srv/app.git", "b"), None);
    }
}
