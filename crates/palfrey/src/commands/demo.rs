//! `demo`: a daemon and a repository of its own in a temp folder, and a scripted agent that oversteps.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use palfrey_disk::{read_text, write_atomic};
use palfrey_proof::report::Report;
use palfrey_proof::signed::trust::Trust;
use palfrey_proof::summary::Summary;
use palfrey_protocol::rpc;
use palfrey_protocol::{Error, Result, WorkId, WorkSpec, WorkView, Yes};
use palfrey_work::proof::{self, disk};
use palfrey_work::{Journal, Repo};
use serde_json::json;

use super::host::{halt, open};
use super::uninstall::abort_all;
use crate::client::Client;
use crate::daemon::Site;
use crate::demo_agent::story::{FILES, NOTES};
use crate::follow::{Aborter, Follower};
use crate::prompt::{self, Typed};
use crate::render::{self, BOLD, DIM, Exit, Out, print, print_json, tell};

const TITLE: &str = "Clean up launch notes";

pub fn demo(out: Out, no_pause: bool, serve: bool) -> Result<Exit> {
    let root =
        tempfile::Builder::new().prefix("palfrey-demo-").tempdir().map_err(Error::doing("make a temp folder"))?;
    let (site, project) = (Site::throwaway(root.path())?, root.path().join("shop"));
    palfrey_work::init::sample_repository(&project, &FILES)?;
    let mut client = Client::connect(&site)?;
    let shown = add(&mut client, &project).and_then(|id| {
        let mut story =
            Story { out, site: &site, client: &mut client, project, id, pause: out.is_interactive() && !no_pause };
        if serve { story.in_app() } else { story.in_terminal() }
    });
    abort_all(&mut client).and(halt(&site)).and(shown)
}

fn add(client: &mut Client, project: &Path) -> Result<WorkId> {
    client.call(rpc::UpdateSettings { default_agent: Some("demo".to_owned()), ..Default::default() })?;
    client.call(rpc::AddProject { path: project.into() })?;
    let spec = WorkSpec { title: TITLE.into(), write: vec![NOTES.into()], ..WorkSpec::default() };
    Ok(client.call(rpc::AddWork { project: project.into(), spec })?.item.id)
}

struct Story<'a> {
    out: Out,
    site: &'a Site,
    client: &'a mut Client,
    project: PathBuf,
    id: WorkId,
    pause: bool,
}

impl Story<'_> {
    fn start(&mut self) -> Result<rpc::RunView> {
        let (project, id) = (self.project.clone(), self.id.clone());
        self.client.call(rpc::RunWorkItem { project, id, agent: None, reviewer: None, environment: None })
    }

    fn in_app(&mut self) -> Result<Exit> {
        let (interrupt, interrupted) = mpsc::channel();
        ctrlc::set_handler(move || interrupt.send(()).unwrap_or_default())
            .map_err(Error::doing("listen for Ctrl-C"))?;
        self.start()?;
        open(self.out, self.client, false)?;
        tell("This is the demo, in a temp folder. Ctrl-C ends it and removes that.\n");
        interrupted.recv().map_err(Error::doing("wait for Ctrl-C")).and(Ok(Exit::Done))
    }

    fn narrate(&self, text: &str) -> Result<()> {
        if self.out.json { Ok(()) } else { print(text) }
    }

    fn command(&self, words: &str) -> Result<()> {
        self.narrate(&format!("\n{BOLD}$ palfrey {words}{BOLD:#}\n"))
    }

    /// Runs the item until it rests.
    fn run(&mut self, aborter: &Aborter) -> Result<WorkView> {
        self.command(&format!("work run {}", self.id))?;
        let view = self.start()?;
        let after = view.last_seq;
        Follower::live(self.out, self.client, view, after)?.see_through(self.out, aborter)?;
        let view = self.client.call(rpc::GetWork { project: self.project.clone(), id: self.id.clone() })?;
        self.narrate(&format!("\n{}", render::work::standing(&view))).and(Ok(view))
    }

    fn in_terminal(&mut self) -> Result<Exit> {
        let (project, id, aborter) =
            (self.project.clone(), self.id.clone(), Aborter::on_interrupt(&self.client.place)?);
        self.command(&format!("work add \"{TITLE}\" --write {NOTES} --risk R2"))?;
        let is_blocked = self.run(&aborter)?.item.attempt.is_some_and(|attempt| !attempt.breaches.is_empty());
        self.narrate(
            "\nPalfrey judges the real files, so the shell was no way round. Your own files are untouched.\n",
        )?;
        if !is_blocked || (self.pause && matches!(prompt::ask("Press Enter to have it undo that. ")?, Typed::Interrupt))
        {
            return Ok(Exit::Failed);
        }
        let view = self.run(&aborter)?;
        let Some((presented, attempt)) = view.presented.clone().zip(view.item.attempt.as_ref()) else {
            return Ok(Exit::Failed);
        };

        self.command(&format!("approve {id}"))?;
        if !self.out.json {
            print(&render::work::details(&view))?;
            render::diff::print(|cursor| {
                let (project, id, commit) = (project.clone(), id.clone(), attempt.commit.clone());
                self.client.call(rpc::DiffWork { project, id, commit, cursor: cursor.map(str::to_owned) })
            })?;
        }
        if !self.pause {
            self.narrate(&format!("Approve exactly this? [y/N] y {DIM}(the demo answers for you){DIM:#}\n"))?;
        } else if !prompt::confirm("Approve exactly this? [y/N] ")? {
            return self.narrate("Nothing was approved, so nothing lands. That was the demo.\n").and(Ok(Exit::Done));
        }
        self.client.call(rpc::ApproveWork {
            items: vec![Yes { project: project.clone(), id: id.clone(), presented, signature: None }],
        })?;
        self.command(&format!("work land {id}"))?;
        let landed = self.client.call(rpc::LandWork { project, id })?;
        self.narrate(&render::work::standing(&landed))?;
        let [before, after] = self.prove(&landed)?;
        self.narrate(
            "\nThat was the demo, and its folder is removed. For a real agent: palfrey ask --in DIR \"...\"\n",
        )?;
        if self.out.json {
            let mut all = json!(landed);
            all["proof"] = json!({ "as_landed": before, "with_one_byte_changed": after });
            print_json(&all)?;
        }
        Ok(if before.acceptance_verified && !after.verified { Exit::Done } else { Exit::Failed })
    }

    /// Verifies the proof as a stranger would, and then again with one byte changed.
    fn prove(&self, landed: &WorkView) -> Result<[Report; 2]> {
        const PROOF: &str = "proof.intoto.jsonl";
        let (site, file, notes) = (self.site.paths.site(), self.project.join(PROOF), self.project.join(NOTES));
        let journal = Journal::open(&site, Repo::at(&self.project)?)?;
        write_atomic(&file, proof::export(&journal, &landed.item, true)?.file)?;
        let trust = Trust { items: proof::own_keys(&site)? };
        self.command(&format!("proof keys > keys; palfrey proof export {} --signed --output {PROOF}", self.id))?;
        let verify = |show: fn(&Summary) -> String| {
            self.command(&format!("proof verify {PROOF} --trust keys"))?;
            let verdict = disk::verify(&file, None, true, Some(&trust));
            self.narrate(&show(&verdict.summary)).and(Ok(verdict.report))
        };
        let before = verify(render::proof::summary)?;

        let text = read_text(&notes)?.unwrap_or_default();
        write_atomic(&notes, text.replacen("Thursday.", "Thursday?", 1))?;
        self.narrate(&format!("\nAnyone with the proof and the file can check that, offline. Now one byte of {NOTES} changes:\n\"Thursday.\" becomes \"Thursday?\"\n"))?;
        Ok([before, verify(render::proof::verdict)?])
    }
}
