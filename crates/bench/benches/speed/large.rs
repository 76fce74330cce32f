//! Work items in a repository of 100,000 files, beside the git commands that any tool would need.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::rig::{self, Rig, command, now};
use crate::table::{Row, ratio};

const FILES: usize = 100_000;
const STATUS: &str = "git status --porcelain && git diff-tree -r HEAD^ HEAD";
/// With a worker for each core, as Palfrey has it.
const CHECK_OUT: &str = "git -c checkout.workers=0 worktree add -q --detach ../floor";
const REMOVE: &str = "git worktree remove --force ../floor";

struct Large {
    rig: Rig,
    top: PathBuf,
}

impl Large {
    fn new() -> Self {
        let rig = Rig::start("bubblewrap");
        let large = Self { top: rig.root().join("home/large"), rig };
        fs::create_dir(&large.top).unwrap();
        fs::write(large.top.join("../.gitconfig"), "[user]\nname = Owner\nemail = owner@example.test").unwrap();
        // This makes one pack, as a clone has.
        let mut import = large.shell("git init -qb main && git fast-import --quiet && git reset -q --hard");
        let mut import = import.stdin(Stdio::piped()).spawn().unwrap();
        let mut input = BufWriter::new(import.stdin.take().unwrap());
        writeln!(input, "commit refs/heads/main\ncommitter Owner <owner@example.test> 0 +0000\ndata 0").unwrap();
        for number in 0..FILES {
            let (path, text) =
                (format!("{}/{}/{number}.txt", number / 2000, number / 20), format!("{number} ").repeat(100));
            writeln!(input, "M 644 inline {path}\ndata {}\n{text}", text.len()).unwrap();
        }
        drop(input);
        assert!(import.wait().unwrap().success());
        // Git reads every file again that is no older than its index.
        large.time("sleep 1 && git status --porcelain");
        large.call("work init");
        large.call("projects add .");
        large.time("git add -A && git commit -q --allow-empty -m Palfrey");
        large
    }

    fn shell(&self, script: &str) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script]).env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.rig.root().join("home"));
        shell.current_dir(&self.top);
        shell
    }

    fn time(&self, script: &str) -> u64 {
        rustix::fs::sync();
        rig::time(&mut self.shell(script))
    }

    /// When the command began, and what it printed.
    fn call(&self, args: &str) -> (u64, Value) {
        let mut command = command(self.rig.root(), &Vec::from_iter(args.split_whitespace()));
        rustix::fs::sync();
        let (began, output) = (now(), command.current_dir(&self.top).output().unwrap());
        assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stdout));
        (began, serde_json::from_slice(&output.stdout).unwrap())
    }

    fn add(&self, options: &str) -> String {
        self.call(&format!("work add Tidy --write 0/0/0.txt --risk R1 {options}")).1["id"].as_str().unwrap().to_owned()
    }

    fn advance(&self, options: &str) -> u64 {
        let id = self.add(options);
        self.call(&format!("agent start {id}"));
        self.time("echo tidy >> 0/0/0.txt && git commit -qam Tidy");
        let (began, item) = self.call(&format!("agent advance {id}"));
        assert_eq!(item["state"], "completed", "{item}");
        now() - began
    }

    /// From the command to the agent's first reading of the clock.
    fn set_up(&mut self) -> u64 {
        let (began, item) = self.call(&format!("work run {} --agent builder --detach", self.add("")));
        let (run, mut started) = (item["last_run"]["id"].as_str().unwrap(), 0);
        // That is how a builder ends who has changed nothing.
        self.rig.watch(run, "blocked", |text| started = text.trim().parse().unwrap());
        self.rig.wait_until(run, "blocked");
        self.rig.call("taskrun.delete", json!({ "run_id": run }));
        started - began
    }
}

pub fn rows() -> Vec<Row> {
    let mut large = Large::new();
    let (palfrey, floor) = (0..9).map(|_| (large.advance(""), large.time(STATUS))).unzip();
    let advance = ratio("`agent advance` in 100,000 files, against `git status`", palfrey, floor, 3.0);

    let (mut checked, mut checked_floor, mut set_up, mut set_up_floor) = (vec![], vec![], vec![], vec![]);
    for _ in 0..3 {
        let check_out = large.time(CHECK_OUT);
        set_up_floor.push(check_out);
        checked_floor.push(check_out + large.time(REMOVE) + large.time(STATUS));
        checked.push(large.advance("--check true"));
        set_up.push(large.set_up());
    }
    vec![
        advance,
        ratio("The same with a check, against that and `git worktree add` and `remove`", checked, checked_floor, 3.0),
        ratio("`work run` to agent start there, against `git worktree add`", set_up, set_up_floor, 3.0),
    ]
}
