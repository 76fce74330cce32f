//! Homes, command lines and instructions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use palfrey_agents::{Agent, Briefing, DEMO_RESUMED_VARIABLE, Exchange, Fixture, Invocation, Outcome, Places, Turn};
use palfrey_protocol::tools::offered;
use palfrey_protocol::{Access, Grant, Result, Session, Usage};
use serde_json::{Value, json};

use crate::support::{ID, OK, agent, configured, printed, session};

const REAL: [&str; 3] = ["claude", "codex", "copilot"];

/// What a turn is made from.
struct Case {
    places: Places,
    sources: BTreeMap<PathBuf, String>,
    briefing: Briefing,
    session: Option<Session>,
    earlier: Vec<Exchange>,
    message: String,
}

impl Case {
    fn new() -> Self {
        let places = Places {
            bare: false,
            owner_home: "/home/o".into(),
            owner_env: BTreeMap::new(),
            home: "/run/home".into(),
            sign_in: "/agent/sign-in".into(),
            code: "/agent/code".into(),
            given: "/run/given".into(),
        };
        let briefing = Briefing {
            browser_skill: None,
            home_closed: false,
            read_only: false,
            notes: None,
            standing_instruction: "Write in French.".into(),
            run_dir: "/run/dir".into(),
            project: Some("/a \"quoted\".project".into()),
            access: Access { write: vec!["/notes".into()], grants: vec![Grant::Ssh], ..Access::default() },
            options: Default::default(),
            sandboxed: true,
            role: None,
            brief: String::new(),
        };
        Self { places, sources: BTreeMap::new(), briefing, session: None, earlier: vec![], message: "Go.".into() }
    }

    fn with_source(mut self, path: &str, text: impl ToString) -> Self {
        self.sources.insert(path.into(), text.to_string());
        self
    }

    fn turn(&self, agent: &Agent) -> Result<Invocation> {
        agent.turn(&Turn {
            places: &self.places,
            sources: &self.sources,
            cwd: self.briefing.project.as_ref().unwrap_or(&self.briefing.run_dir),
            session: self.session.as_ref(),
            fresh_id: "00000000-0000-4000-8000-000000000000",
            message: &self.message,
            earlier: &self.earlier,
            briefing: &self.briefing,
            palfrey: Path::new("/opt/it's \\ here/palfrey"),
            tool_env: &BTreeMap::new(),
        })
    }
}

fn file<'a>(invocation: &'a Invocation, ending: &str) -> &'a str {
    &invocation.files.iter().find(|(path, _)| path.to_str().unwrap().ends_with(ending)).unwrap().1
}

#[test]
fn a_prompt_travels_on_standard_input_unchanged() {
    for message in ["/clear", "--help", "$& $$5 'a' \"b\" \\n\n\0é\n", &"x".repeat(1 << 20)] {
        let case = Case { message: message.into(), ..Case::new() };
        for key in ["codex", "copilot", "demo"] {
            assert_eq!(case.turn(&agent(key)).unwrap().stdin, message);
        }
        let line: Value = serde_json::from_str(&case.turn(&agent("claude")).unwrap().stdin).unwrap();
        assert_eq!(line["message"]["content"], message);
        assert!(case.turn(&agent("mine")).unwrap().stdin.ends_with(message));
        let bare = configured("[bare]\ncommand = ['cat']\ninstructions = false", "bare");
        assert_eq!(case.turn(&bare).unwrap().stdin, message);
    }
}

#[test]
fn the_conversation_so_far_goes_ahead_of_the_message() {
    let earlier = vec![Exchange { message: "First.".into(), result: Some("Answer.".into()) }];
    let stdin = Case { earlier, ..Case::new() }.turn(&agent("codex")).unwrap().stdin;
    assert!(stdin.find("First.").unwrap() < stdin.find("Answer.").unwrap() && stdin.ends_with("\n\nGo."));
}

#[test]
fn instructions_start_with_the_owners_and_cover_the_tools_and_the_boundary() {
    let case = Case::new();
    let real = REAL.map(|key| file(&case.turn(&agent(key)).unwrap(), ".md").to_owned());
    for text in real.into_iter().chain([case.turn(&agent("mine")).unwrap().stdin]) {
        assert!(text.starts_with("Write in French.\n"));
        assert!(offered(None).all(|tool| text.contains(&format!("palfrey tool {} '{}'", tool.name, tool.example))));
        assert!(
            ["`/run/dir`", "write `/notes`", "ssh", "[PALFREY_TASK_NEED_INPUT]"].iter().all(|it| text.contains(it))
        );
    }
}

#[test]
fn an_agent_that_repeats_its_input_sets_no_outcome() {
    let stdin = Case::new().turn(&agent("mine")).unwrap().stdin;
    let ending = printed(&stdin, OK, "");
    assert_eq!((ending.outcome, ending.result), (Outcome::Succeeded, Some(stdin)));
}

#[test]
fn a_follow_up_names_its_session_and_an_id_can_never_be_a_flag() {
    let resumed = Case { session: session(Usage::default()), ..Case::new() };
    let forged = Case { session: Some(Session { id: "--last".into(), totals: Usage::default() }), ..Case::new() };
    for key in REAL {
        assert!(resumed.turn(&agent(key)).unwrap().args.iter().any(|arg| arg.ends_with(ID)));
        assert!(forged.turn(&agent(key)).is_err());
    }
    let demo_knows = |case: Case| case.turn(&agent("demo")).unwrap().env.contains_key(DEMO_RESUMED_VARIABLE);
    assert_eq!((demo_knows(Case::new()), demo_knows(resumed)), (false, true));
}

#[test]
fn everything_that_is_written_goes_where_the_supervisor_can_write_it_safely() {
    let case = Case::new();
    let Places { home, given, .. } = &case.places;
    for agent in REAL.map(agent) {
        let invocation = case.turn(&agent).unwrap();
        assert!(invocation.files.iter().all(|(path, _)| path.starts_with(given)));
        let mut in_home = invocation.links.iter().map(|(path, _)| path).chain(&invocation.report);
        assert!(in_home.all(|path| path.parent() == Some(home)));
        let shared = agent.shared_paths(&case.places.owner_home, &case.places.owner_env);
        for fixture in agent.furnish(&case.places, &case.sources).unwrap() {
            match fixture {
                Fixture::File { path, .. } => assert!(path.starts_with(home)),
                Fixture::Link { path, target, .. } => assert!(path.starts_with(home) && shared.contains(&target)),
            }
        }
    }
}

#[test]
fn the_owners_sign_in_and_history_are_hidden_and_never_read() {
    let places = Case::new().places;
    for (key, private) in [
        ("claude", [".claude/.credentials.json", ".claude/projects"]),
        ("codex", [".codex/auth.json", ".codex/sessions"]),
        ("copilot", [".copilot/config.json", ".copilot/session-state"]),
    ] {
        let agent = agent(key);
        let covers =
            |paths: Vec<PathBuf>, name| paths.iter().any(|path| places.owner_home.join(name).starts_with(path));
        for name in private {
            assert!(covers(agent.owner_paths(&places.owner_home, &places.owner_env), name));
            assert!(
                !covers(agent.shared_paths(&places.owner_home, &places.owner_env), name)
                    && !covers(agent.sources(&places), name)
            );
        }
    }
}

#[test]
fn a_home_variable_says_where_the_owners_settings_are_and_never_moves_the_runs_home() {
    let mut case = Case::new();
    case.places.owner_env.insert("CLAUDE_CONFIG_DIR".into(), "/elsewhere".into());
    let work = configured("[work]\ndriver = 'claude'\nenv = { CLAUDE_CONFIG_DIR = '~/.claude-work' }", "work");
    for (agent, folder) in [(agent("claude"), Path::new("/elsewhere")), (work, Path::new("/home/o/.claude-work"))] {
        let hidden = agent.owner_paths(&case.places.owner_home, &case.places.owner_env);
        assert!(hidden.contains(&folder.into()) && hidden.contains(&"/home/o/.claude".into()));
        assert!(
            agent.shared_paths(&case.places.owner_home, &case.places.owner_env).contains(&folder.join("settings.json"))
        );
        assert_eq!(agent.sources(&case.places), [folder.join(".claude.json")]);
        assert_eq!(case.turn(&agent).unwrap().env["CLAUDE_CONFIG_DIR"], "/run/home");
        assert_eq!(agent.probe(&case.places).unwrap().env["CLAUDE_CONFIG_DIR"], "/run/home");
        assert_eq!(agent.login(Path::new("/scratch")).unwrap().env["CLAUDE_CONFIG_DIR"], "/scratch");
    }
}

#[test]
fn claude_gets_the_owners_servers_for_this_project_and_nothing_else_of_their_state() {
    let state = json!({
        "primaryApiKey": "hunter2",
        "mcpServers": {"everywhere": {"command": "a"}, "off": {"command": "b"}},
        "projects": {
            "/a \"quoted\".project": {"mcpServers": {"here": {"command": "c"}}, "disabledMcpServers": ["off"]},
            "/other": {"mcpServers": {"there": {"env": {"KEY": "hunter2"}}}, "history": ["hunter2"]},
        },
    });
    let (case, claude) = (Case::new().with_source("/home/o/.claude.json", state), agent("claude"));
    let invocation = case.turn(&claude).unwrap();
    let servers: Value = serde_json::from_str(file(&invocation, "mcp.json")).unwrap();
    assert_eq!(Vec::from_iter(servers["mcpServers"].as_object().unwrap().keys()), ["everywhere", "here", "palfrey"]);
    assert!(!format!("{invocation:?} {:?}", claude.furnish(&case.places, &case.sources)).contains("hunter2"));
}

#[test]
fn the_owners_own_instructions_are_not_displaced() {
    let case = Case::new()
        .with_source("/home/o/.codex/AGENTS.override.md", "\n")
        .with_source("/home/o/.codex/AGENTS.md", "Mine.");
    assert!(file(&case.turn(&agent("codex")).unwrap(), ".md").ends_with("Mine."));

    let copilot = configured("[copilot.env]\nCOPILOT_CUSTOM_INSTRUCTIONS_DIRS = '/a,/b'", "copilot");
    assert_eq!(case.turn(&copilot).unwrap().env["COPILOT_CUSTOM_INSTRUCTIONS_DIRS"], "/run/given/instructions,/a,/b");

    let claude = configured("[claude]\nargs = ['--append-system-prompt-file', '/mine.md']", "claude");
    let args = case.turn(&claude).unwrap().args;
    assert!(args.iter().any(|arg| arg.starts_with("--append-system-prompt=Write in French.")));
}

#[test]
fn codex_settings_are_valid_toml_and_leave_the_owners_distrust_alone() {
    let settings = |case: Case| {
        let args = case.turn(&agent("codex")).unwrap().args;
        let tables = args.into_iter().filter(|arg| arg.contains("={"));
        toml::from_str::<toml::Table>(&Vec::from_iter(tables).join("\n")).unwrap()
    };
    let usual = settings(Case::new());
    assert_eq!(usual["mcp_servers"]["palfrey"]["command"].as_str(), Some("/opt/it's \\ here/palfrey"));
    assert_eq!(usual["projects"]["/a \"quoted\".project"]["trust_level"].as_str(), Some("trusted"));
    let distrust = "[projects.'/a \"quoted\".project']\ntrust_level = 'untrusted'";
    assert!(!settings(Case::new().with_source("/home/o/.codex/config.toml", distrust)).contains_key("projects"));
}

#[test]
fn copilot_loads_the_plugins_that_the_owner_has_turned_on() {
    let settings = r#"// Mine.
        {"enabledPlugins": {"on@shop": true, "off@shop": false, "live@disk": true},
         "extraKnownMarketplaces": {"disk": {"source": {"source": "directory"}}}}"#;
    let args =
        Case::new().with_source("/home/o/.copilot/settings.json", settings).turn(&agent("copilot")).unwrap().args;
    let plugins: Vec<_> = args.iter().filter_map(|arg| arg.strip_prefix("--plugin-dir=")).collect();
    assert_eq!(plugins, ["/home/o/.copilot/installed-plugins/shop/on"]);
}

#[test]
fn a_broken_file_of_the_owners_is_an_error_that_names_it() {
    for (key, path) in REAL.into_iter().zip([".claude.json", ".codex/config.toml", ".copilot/settings.json"]) {
        let error = Case::new().with_source(&format!("/home/o/{path}"), "{ broken").turn(&agent(key)).unwrap_err();
        assert!(error.message.contains(path), "{error}");
    }
}

#[test]
fn a_version_is_found_in_what_the_probe_prints() {
    let mine = configured("[mine]\ncommand = ['m']\nversion_args = ['-V']", "mine");
    assert_eq!(mine.probe(&Case::new().places).unwrap().args, ["-V"]);
    assert_eq!(agent("mine").probe(&Case::new().places), None);
    for printed in ["3.10.4-rc.1 (Name)", "name-cli v3.10.4-rc.1\n", "Name 2 CLI 3.10.4-rc.1.\nRun 'update'."] {
        assert_eq!(mine.version(printed).as_deref(), Some("3.10.4-rc.1"));
    }
    assert_eq!(mine.version("unknown option"), None);
}
