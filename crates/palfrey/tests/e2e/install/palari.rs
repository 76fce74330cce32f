use serde_json::json;

use crate::support::text;
use crate::work::project::Project;

#[test]
fn open_items_come_over_once_with_their_goal_and_boundary() {
    let project = Project::new("");
    let world = &project.world;
    let item = |id: &str, status: &str, path: &str, needs: &[&str]| {
        json!({
            "id": id, "title": format!("Do {id}"), "goal": "G", "status": status, "risk": if id == "second" { "R1" } else { "R3" }, "required_approval_count": 1, "dependency_ids": needs,
            "path_intents": [{"path": path, "intent": "create"}], "verification_expectations": ["look at it"],
            "forbidden_actions": ["send external messages"],
        })
    };
    let workspace = json!({
        "schema_version": 2, "name": "shop", "receipts": [{}, {}],
        "goals": [{"id": "G", "title": "Open the shop", "owner": "H", "success_criteria": ["A first sale"]}],
        "humans": [{"id": "H", "name": "Zoë", "role": "Founder", "scope": null}],
        "work_items": [
            item("second", "active", "b.md", &["first", "old"]), item("first", "active", "né w.md", &[]),
            item("old", "completed", "c.md", &[]), item("stuck", "blocked", "d.md", &[]), item("out", "active", "../e.md", &[]),
        ],
    });
    let file = world.write("workspace.json", &format!("\u{feff}{workspace:#}"));
    let import = ["import", "palari", file.to_str().unwrap()];
    world.write(world.cwd.join(".claude/settings.json"), r#"{"hooks": {"Stop": "palari claude hook stop"}}"#);
    let report = world.ok(&import);
    assert!(!report["left"].to_string().contains("palari git install"), "{report:#}");
    assert_eq!(report["added"], json!({"goals": 1, "people": 1, "work items": 3}), "{report:#}");
    for left in ["Do out", "Do stuck", "closed work items (1), receipts (2)", "palari claude install --remove"] {
        assert!(report["left"].to_string().contains(left), "{left} is not in {report:#}");
    }
    let page = std::fs::read_to_string(world.cwd.join("docs/goals.md")).unwrap();
    assert!(page.contains("## Open the shop\n\nOwner: Zoë.") && page.contains("- Zoë: Founder."), "{page}");

    let queue = world.ok(&["queue"]);
    let [first, second, stuck] = ["Do first", "Do second", "Do stuck"].map(|title| {
        let listed = queue["items"].as_array().unwrap().iter().find(|item| item["title"] == title).unwrap();
        world.ok(&["detail", text(&listed["id"])])
    });
    assert_eq!((&first["boundary"], &first["risk"]), (&json!([{"path": "né w.md", "intent": "create"}]), &json!("R3")));
    assert!(text(&first["goal"]).contains("A first sale") && first["checks"] == json!([]));
    assert_eq!(
        (&second["depends_on"], &second["state"], &stuck["state"]),
        (&json!([first["id"]]), &json!("ready"), &json!("proposed"))
    );

    assert_eq!(second["risk"], "R2");
    world.ok(&["reject", text(&stuck["id"])]);
    assert_eq!(world.ok(&import)["added"], json!({"goals": 0, "people": 0, "work items": 0}));
    world.write(&file, "{}");
    assert!(world.refused("invalid", &import).contains("schema_version"));
}
