//! Work items, beside Palari, and from one item to ten thousand.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use palfrey_host::Paths;
use palfrey_protocol::{WorkId, WorkSpec};
use palfrey_rules::record::Event;
use palfrey_rules::{OWNER, contract};
use palfrey_work::{Journal, Repo};
use serde_json::{Value, json};

use crate::rig::{PALFREY, now};
use crate::table::{Row, faster, ratio};

const ADVANCES: usize = 5;

/// A repository of 100 small files, with one of the two tools set up in it.
pub struct Shop {
    scratch: tempfile::TempDir,
    top: PathBuf,
    /// None for Palfrey.
    palari: Option<PathBuf>,
}

impl Shop {
    pub fn new(palari: Option<&Path>, items: usize) -> Self {
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let shop = Self { top: scratch.path().join("shop"), scratch, palari: palari.map(Path::to_owned) };
        fs::create_dir_all(shop.top.join("docs")).unwrap();
        fs::write(shop.scratch.path().join(".gitconfig"), "[user]\nname = Owner\nemail = owner@example.test").unwrap();
        (0..100).for_each(|number| fs::write(shop.top.join(format!("docs/{number}.md")), "notes\n").unwrap());
        shop.git("git init -q && git add -A && git commit -qm Start");
        shop.call(&shop.pick("work init", "init --palari Agent"), "");
        (0..items).for_each(|number| _ = shop.add(number));
        shop
    }

    fn pick(&self, palfrey: &str, palari: &str) -> String {
        format!("{} --json", if self.palari.is_some() { palari } else { palfrey })
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.scratch.path()).current_dir(&self.top);
        command.env("PALFREY_HOME", self.scratch.path().join("palfrey"));
        command
    }

    fn git(&self, script: &str) {
        assert!(self.command("/bin/sh".as_ref()).args(["-c", script]).status().unwrap().success());
    }

    /// How long the command took, and what it printed.
    fn call(&self, args: &str, input: &str) -> (u64, Value) {
        let mut command = self.command(self.palari.as_deref().unwrap_or(PALFREY.as_ref()));
        command.args(args.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped());
        let began = now();
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let took = now() - began;
        assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stdout));
        (took, serde_json::from_slice(&output.stdout).unwrap())
    }

    fn add(&self, number: usize) -> u64 {
        self.call(&format!("work add Tidy --write docs/{}.md --risk R1 --json", number % 100), "").0
    }

    /// Takes the next item, and returns its id and its file.
    fn start(&self) -> (String, String) {
        let (_, brief) = self.call(&self.pick("agent start --next", "agent start --next --as PALARI-AGENT"), "");
        let text = |pointers: [&str; 2]| pointers.iter().find_map(|at| brief.pointer(at)?.as_str()).unwrap().to_owned();
        (text(["/entry/selected_work_item", "/id"]), text(["/allowed_paths/write/0", "/boundary/0/path"]))
    }

    /// Refusing an edit outside the boundary of the item in progress.
    fn hook(&self) -> u64 {
        let call = json!({ "tool_name": "Write", "tool_input": { "file_path": self.top.join("deploy.yml") }, "cwd": self.top });
        let (took, answer) = self
            .call(if self.palari.is_some() { "claude hook pre-tool-use" } else { "hook claude" }, &call.to_string());
        assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
        took
    }

    fn advance(&self) -> u64 {
        let (id, file) = self.start();
        self.git(&format!("echo tidy >> {file} && git commit -qm Tidy {file}"));
        let (took, done) =
            self.call(&self.pick(&format!("agent advance {id}"), &format!("agent advance {id} --as PALARI-AGENT")), "");
        assert!(done["state"] == "completed" || done["status"] == "completed", "{done}");
        took
    }

    /// Completes an item, and writes its proof to the file `proof` in the folder that it returns.
    pub fn prove(&self) -> &Path {
        self.advance();
        let (_, closed) = self.call("queue --closed --json", "");
        self.call(&format!("proof export {} --output proof --json", closed["items"][0]["id"].as_str().unwrap()), "");
        &self.top
    }

    /// Through the library, in one write, because a command for each would take minutes.
    fn fill(&self, items: usize) {
        let site = Paths::under(&self.scratch.path().join("palfrey")).unwrap().site();
        let contract =
            contract::make(WorkSpec { title: "Tidy".into(), ..WorkSpec::default() }, |path| Ok(path.into())).unwrap();
        let added = || Event::Added { contract: contract.clone().into(), adopted: true };
        let journal = Journal::open(&site, Repo::at(&self.top).unwrap()).unwrap();
        let new_id = || WorkId(palfrey_disk::new_id().unwrap());
        journal.write(|batch| (0..items).try_for_each(|_| batch.push(&new_id(), OWNER, added()).map(drop))).unwrap();
    }
}

pub fn palari() -> PathBuf {
    std::env::var_os("PALARI").expect("scripts/bench installs Palari and sets PALARI").into()
}

pub fn rows() -> Vec<Row> {
    let palari = palari();
    let both = |items| [Shop::new(None, items), Shop::new(Some(&palari), items)];
    let mut rows = Vec::new();

    let [ours, theirs] = both(1);
    ours.start();
    theirs.start();
    let (palfrey, peer): (Vec<Vec<_>>, _) =
        (0..15).map(|_| ((0..20).map(|_| ours.hook()).collect(), theirs.hook())).unzip();
    rows.push(faster("The hook, against Palari's", palfrey.concat(), peer, 100.0));

    let advance = |shops: &[Shop; 2]| (shops[0].advance(), shops[1].advance());
    let (palfrey, peer) = (0..ADVANCES).map(|_| advance(&both(1))).unzip();
    rows.push(faster("`agent advance` with 1 item, against Palari's", palfrey, peer, 15.0));
    let hundred = both(100);
    let (palfrey, peer) = (0..ADVANCES).map(|_| advance(&hundred)).unzip();
    rows.push(faster("`agent advance` with 100 items, against Palari's", palfrey, peer, 100.0));

    let many = Shop::new(None, 1);
    many.start();
    many.fill(9_999);
    let mut scale = |measure: &str, samples: usize, act: &dyn Fn(&Shop) -> u64, one: &dyn Fn() -> u64| {
        let (at_many, at_one) = (0..samples).map(|_| (act(&many), one())).unzip();
        rows.push(ratio(&format!("{measure} with 10,000 items, against 1"), at_many, at_one, 2.0));
    };
    let queue = |shop: &Shop| shop.call("queue --json", "").0;
    scale("The hook", 300, &Shop::hook, &|| ours.hook());
    scale("A page of `queue`", 300, &queue, &|| queue(&ours));
    scale("`work add`", 30, &|shop| shop.add(0), &|| Shop::new(None, 1).add(1));
    rows
}
