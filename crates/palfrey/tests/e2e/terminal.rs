//! The command line as a person uses it.

use crate::runs::GATE;
use crate::support::{World, eventually, processes, text, unique_seconds};

const ASK: &str = r#"palfrey tool ask '{"question":"Red or blue?","choices":["red","blue"]}'"#;

fn only_run(world: &World) -> String {
    text(&world.ok(&["runs", "list"])["items"][0]["id"]).to_owned()
}

#[test]
fn ask_confirms_streams_asks_and_points_to_the_report() {
    let world = World::new();
    let line = format!("printf 'Work%s' ing; {GATE}; {ASK}; echo done > report.md; printf '[PALFREY_TASK_%s]' SUCCESS");
    let mut terminal = world.terminal(&["ask", "--agent", "sh", "--confirm", &line]);
    terminal.expect("Start it?").type_line("y").expect("Working");
    crate::runs::open_gate(&world, &only_run(&world));
    terminal
        .expect("2. blue")
        .expect("> ")
        .type_line("2")
        .expect(r#"{"answer":"blue"}"#)
        .expect("/report.md")
        .expect("succeeded")
        .exits(0);
    assert!(!terminal.screen().contains("[PALFREY_TASK_SUCCESS]"));
}

#[test]
fn a_question_can_be_left_for_later_or_answered_elsewhere() {
    let world = World::new();
    world.terminal(&["ask", "--agent", "sh", ASK]).expect("> ").type_line("").expect("palfrey runs reply").exits(3);
    let mut terminal = world.terminal(&["ask", "--agent", "sh", ASK]);
    terminal.expect("2. blue");
    world.ok(&["runs", "reply", &only_run(&world), "green"]);
    terminal.expect("succeeded").exits(0);
}

#[test]
fn an_answer_can_be_edited_or_pasted_and_what_was_typed_early_is_not_one() {
    let world = World::new();
    let line = format!("echo up$?; {GATE}; {ASK} > first; {ASK} > second; {ASK}");
    let mut terminal = world.terminal(&["ask", "--agent", "sh", &line]);
    terminal.expect("up0").type_line("too early").expect("too early");
    let run = only_run(&world);
    crate::runs::open_gate(&world, &run);
    let pasted = format!("{}\necho second line", "x".repeat(6000));
    terminal.expect("2. blue").expect("> ").type_line("abc\x1b[D\x1b[DX");
    terminal.expect("2. blue").expect("> ").type_line(&format!("\x1b[200~{pasted}\x1b[201~"));
    terminal.expect("2. blue").expect("> ").press("\x03").expect("aborted").exits(1);
    assert!(!terminal.screen().contains("elsewhere"));
    for (file, answer) in [("first", "aXbc"), ("second", &pasted)] {
        let saved = std::fs::read_to_string(world.run_dir(&run).join(file)).unwrap();
        assert_eq!(saved.trim(), serde_json::json!({ "answer": answer }).to_string());
    }
}

#[test]
fn ctrl_c_aborts_the_run() {
    let (world, seconds) = (World::new(), unique_seconds());
    let mut terminal = world.terminal(&["ask", "--agent", "sh", &format!("echo up$?; sleep {seconds}")]);
    terminal.expect("up0").interrupt().expect("aborted").exits(1);
    assert!(processes(&["sleep", &seconds]).is_empty());
}

#[test]
fn without_a_terminal_only_the_agents_words_are_on_standard_output_and_nothing_prompts() {
    let output = World::new().output(&["ask", "--agent", "sh", &format!("printf Hel; echo noise >&2; echo lo; {ASK}")]);
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(3), &b"Hello\n"[..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Red or blue?"));
}

#[test]
fn no_control_code_from_a_user_or_an_agent_reaches_the_terminal() {
    let world = World::new();
    let (raw, escaped) = ("\x1b]0;x\x07\u{9b}2J\r", r"\u001b]0;x\u0007\u009b2J\r");
    let tools = format!(
        r#"palfrey tool notify '{{"title":"{escaped}"}}'; palfrey tool ask '{{"question":"{escaped}?","choices":["{escaped}"]}}'"#
    );
    let line = format!("echo '{raw}.'; echo '{raw}.' >&2; touch '{raw}'; {tools}");
    let mut printed = vec![world.output(&["ask", "--agent", "sh", "--title", &format!("{raw}."), &line])];
    let run = world.ok(&["runs", "show", &only_run(&world)]);
    let (id, task) = (text(&run["id"]), text(&run["task_id"]));
    for args in
        [&["runs", "show", id][..], &["runs", "log", id], &["runs", "list"], &["task", "show", task], &["run", raw]]
    {
        printed.extend([world.output(args), world.output(&[args, &["--json"]].concat())]);
    }
    for output in printed {
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            shown.contains("]0;x") && !shown.contains(|letter: char| letter.is_control() && letter != '\n'),
            "{shown:?}"
        );
    }
}

#[test]
fn the_demo_runs_offline_says_that_it_is_scripted_and_leaves_nothing() {
    let mut world = World::new();
    let temp = world.folder("temp");
    world.env.insert("TMPDIR".into(), temp.display().to_string());
    let mut terminal = world.terminal(&["demo"]);
    terminal
        .expect("scripted demo")
        .expect(": blocked")
        .expect("Allowed: docs/notes.md")
        .expect("Press Enter")
        .type_line("");
    terminal.expect("checks passed").expect("accept-ready").expect("+We launch").expect("[y/N]").type_line("y");
    terminal.expect("It is on main").expect("Accepted.").expect("one byte").expect("Not valid.");
    terminal.expect("docs/notes.md is not the file").exits(0);
    assert_eq!(world.ok(&["demo", "--no-pause"])["state"], "completed");
    world.terminal(&["demo", "--serve"]).expect("#link=").expect("Ctrl-C").interrupt().exits(0);
    assert_eq!(std::fs::read_dir(temp).unwrap().count(), 0);
    assert!(!world.palfrey_home.join("data").exists());
}

#[test]
fn the_demos_agent_also_answers_a_plain_prompt() {
    let world = World::new();
    let mut terminal = world.terminal(&["ask", "--agent", "demo", "Go"]);
    terminal
        .expect("scripted demo")
        .expect("refused")
        .expect("2. Inches")
        .expect("> ")
        .type_line("2")
        .expect("1.61 in")
        .exits(0);
}

#[test]
fn logs_follows_the_daemon() {
    let world = World::new();
    let mut serve = world.terminal(&["serve"]);
    serve.expect("#link=");
    let mut logs = world.terminal(&["logs", "-f"]);
    logs.expect("is at http://localhost");
    logs.expect(text(&world.sh(0, "true", &[])["id"]));
    assert_eq!(world.ok(&["stop"])["stopped"], true);
    serve.exits(0);
    eventually("the last line", || {
        world.ok(&["logs"])["items"].as_array()?.last()?.as_str()?.ends_with("stopped").then_some(())
    });
    assert_eq!(world.ok(&["stop"])["stopped"], false);
}
