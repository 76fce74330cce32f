//! A scratch host with the pinned `playwright-cli` as its browser, and a site to visit.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::ops::Deref;
use std::path::Path;
use std::process::{Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::Value;

use crate::real_agents::model::{fixture, node};
use crate::remote::rig::Process;
use crate::support::{World, text};
use crate::unattended::night::{Night, id};

/// Every form of it, and any piece worth having, has [`CORE`] in it.
pub const PASSWORD: &str = r#"ü "Tr0ub4dor&3' \x"#;
const CORE: &str = "Tr0ub4dor";

/// `b` is the browser, `ref` finds an element by its words, and `fill URL WORDS` calls `fill-password` for ann.
const PRELUDE: &str = r#"exec 2>&1
b() { playwright-cli "$@"; }
ref() { b --raw snapshot | grep -m1 "$1" | sed 's/.*\[ref=\([a-z0-9]*\)\].*/\1/'; }
fill() { palfrey --json tool fill-password "{\"url\":\"$1\",\"username\":\"${AS:-ann}\",\"ref\":\"$(ref "$2")\"$3}"; }
PASSWORD='textbox "Password"'
"#;

pub struct Site {
    pub port: u16,
    _process: Process,
}

impl Site {
    /// Installs the browser too.
    pub fn start(world: &mut World) -> Self {
        *world.env.get_mut("PATH").unwrap() += &format!(":{}", node().parent().unwrap().display());
        world.write("palfrey/state/tools/playwright/current", "pinned");
        let version = world.folder("palfrey/state/tools/playwright/pinned");
        std::os::unix::fs::symlink(fixture("node_modules"), version.join("node_modules")).unwrap();
        let mut command = Command::new(node());
        command.arg(fixture("../browser/site.mjs")).arg(world.write("site/password", PASSWORD));
        let mut child = command.env_clear().stdout(Stdio::piped()).spawn().unwrap();
        let port = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap().parse().unwrap();
        fs::remove_file(world.root.join("site/password")).unwrap();
        Self { port, _process: Process(child) }
    }

    pub fn at(&self, name: &str) -> String {
        format!("http://{name}.localhost:{}", self.port)
    }

    /// Each request, as its host's name, its path and the values that it sent.
    pub fn heard(&self) -> Vec<String> {
        let (mut stream, mut response) = (TcpStream::connect(("127.0.0.1", self.port)).unwrap(), String::new());
        stream.write_all(b"GET /heard HTTP/1.0\r\nHost: localhost\r\n\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    /// Where the password was sent.
    pub fn told(&self) -> Vec<String> {
        let told = self.heard().into_iter().filter(|request| request.contains(CORE));
        told.map(|request| request.split(' ').next().unwrap().to_owned()).collect()
    }
}

pub struct Errand {
    night: Night,
    pub site: Site,
}

impl Deref for Errand {
    type Target = Night;

    fn deref(&self) -> &Night {
        &self.night
    }
}

impl Errand {
    pub fn new(settings: &str) -> Self {
        let mut night = Night::new(settings);
        Self { site: Site::start(&mut night), night }
    }

    /// With ann's password saved for the bank, and a task that may use it.
    pub fn granted(settings: &str) -> (Self, String) {
        let errand = Self::new(settings);
        errand.save(&errand.site.at("bank"), "ann", PASSWORD);
        let task = errand.add(&["--allow", "fill-password"]);
        (errand, task)
    }

    /// The script has `$BANK` and `$EVIL` too.
    pub fn plans(&self, script: &str) {
        self.acts(&format!("{PRELUDE}BANK={} EVIL={}\n{script}\ntrue", self.site.at("bank"), self.site.at("evil")));
    }

    /// Runs the task with this script. Returns what it printed, in the parts that `echo ==` sets apart.
    #[track_caller]
    pub fn does(&self, task: &str, script: &str) -> Vec<String> {
        self.plans(script);
        self.parts(&self.ok(&["run", task]))
    }

    pub fn parts(&self, run: &Value) -> Vec<String> {
        let said = self.said(id(run));
        eprintln!("{said}");
        said.split("==\n").map(str::to_owned).collect()
    }
}

impl World {
    #[track_caller]
    pub fn save(&self, origin: &str, username: &str, password: &str) -> Value {
        self.json_with_input(0, &["passwords", "add", origin, username], format!("{password}\n").as_bytes())
    }

    pub fn logins(&self) -> Vec<String> {
        let page = self.ok(&["passwords", "list"]);
        let logins = page["items"].as_array().unwrap().iter();
        logins.map(|it| format!("{} {}", text(&it["origin"]), text(&it["username"]))).collect()
    }

    /// In no transcript, log, database, or file of a run's. Only the browser's own profile is left out.
    #[track_caller]
    pub fn assert_kept(&self) {
        fn search(path: &Path, forms: &[String]) {
            if path.is_symlink() || path.ends_with("state/browsers") {
            } else if let Ok(entries) = fs::read_dir(path) {
                entries.flatten().for_each(|entry| search(&entry.path(), forms));
            } else if path.is_file() {
                let content = String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
                assert!(!forms.iter().any(|form| content.contains(form)), "{} has the password", path.display());
            }
        }
        let in_base64 = (0..3).map(|skip| STANDARD_NO_PAD.encode(&CORE[skip..skip + 6]));
        let changed = [CORE[..6].into(), CORE[3..].into(), CORE.to_uppercase(), CORE.chars().rev().collect()];
        search(&self.root, &Vec::from_iter(in_base64.chain(changed)));
    }
}

#[track_caller]
pub fn has(part: &str, words: &str) {
    assert!(part.contains(words), "{words:?} is not in:\n{part}");
}
