//! Lists, search and the daemon's start, from a thousand runs to a million.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use palfrey_host::Paths;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::rig::{Rig, palfrey};
use crate::table::{Row, figure, median, ratio};

const PAGE: usize = 50;
/// A page of runs has it, in any history.
const RARE: &str = "quokka";
/// Every run has it.
const COMMON: &str = "backups";

/// Adds a copy of the table's last row for each `n` of `rows`, with these columns changed.
fn copy(db: &Connection, table: &str, rows: &str, changes: &[(&str, &str)]) {
    let mut columns = db.prepare("SELECT name FROM pragma_table_info(?) WHERE name != 'seq'").unwrap();
    let names: Vec<String> = columns.query_map([table], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    let values = names.iter().map(|name| changes.iter().find(|it| it.0 == name).map_or(name.as_str(), |it| it.1));
    let (values, names) = (Vec::from_iter(values).join(", "), names.join(", "));
    db.execute_batch(&format!(
        "CREATE TEMP TABLE model AS SELECT * FROM {table} ORDER BY rowid DESC LIMIT 1;
         INSERT INTO {table} ({names}) SELECT {values} FROM model, {rows}; DROP TABLE model"
    ))
    .unwrap();
}

/// Half of the runs are one-offs, each with a task of its own, and half are slots of the oldest saved task, which it returns.
fn filled(runs: usize) -> (Rig, Value) {
    // Nothing is old enough to be deleted, but each start has to find that out.
    let mut rig = Rig::with_settings("bubblewrap", "keep_days = 365");
    let mut create = |_| rig.call("task.create", json!({ "agent": "bench", "prompt": "start" }))["id"].take();
    let task = (0..2 * PAGE).map(&mut create).collect::<Vec<_>>().swap_remove(0);
    rig.finish("start");
    palfrey(rig.root(), &["stop"]);

    let db = Connection::open(Paths::under(rig.root()).unwrap().database()).unwrap();
    let (saved, run) = (format!("'{}'", task.as_str().unwrap()), "printf('r%09d', n)");
    db.execute_batch(&format!(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; PRAGMA cache_size = -200000; BEGIN;
         CREATE TEMP TABLE numbers AS WITH up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < {runs} - 1) SELECT n FROM up"
    ))
    .unwrap();
    copy(&db, "tasks", "numbers WHERE n % 2", &[("id", "printf('t%09d', n)")]);
    copy(&db, "runs", "numbers", &[("id", run), ("task_id", &format!("iif(n % 2, printf('t%09d', n), {saved})"))]);
    copy(&db, "messages", "numbers", &[("run_id", run)]);
    db.execute_batch(&format!(
        r#"INSERT INTO search (rowid, text)
               SELECT seq, 'Check the {COMMON} of '
                   || char(97 + seq % 26, 97 + seq / 26 % 26, 97 + seq / 676 % 26, 97 + seq / 17576 % 26)
                   || iif(seq % {every} = 0, ' {RARE}', ' done') FROM runs WHERE seq > 1;
           INSERT INTO occasions (task_id, source, fate, at, until, count, run_id, bytes)
               SELECT task_id, '"schedule"', '"ran"', created_at, created_at, 1, id, 0 FROM runs WHERE task_id = {saved};
           INSERT OR IGNORE INTO changes (kind, id) SELECT 'task', id FROM tasks UNION ALL SELECT 'run', id FROM runs;
           COMMIT; PRAGMA journal_mode = WAL"#,
        every = runs / PAGE
    ))
    .unwrap();
    drop(db);
    rustix::fs::sync();
    rig.restart();
    (rig, task)
}

/// The sweep goes on after the daemon is ready, so it is the threads' running time that shows it.
fn cost_of_start(rig: &mut Rig) -> u64 {
    rig.restart();
    sleep(Duration::from_secs(1));
    let threads = fs::read_dir(format!("/proc/{}/task", rig.pid)).unwrap();
    let counts = threads.flat_map(|thread| fs::read_to_string(thread.unwrap().path().join("schedstat")));
    counts.map(|counts| counts.split(' ').next().unwrap().parse::<u64>().unwrap()).sum()
}

pub fn rows() -> Vec<Row> {
    let mut both = [filled(1_000_000), filled(1000)];
    let mut page = |measure: &str, method: &str, items: usize, params: &dyn Fn(&Value) -> Value| {
        let mut sample = |(rig, task): &mut (Rig, Value)| {
            let (took, page) = rig.time(method, params(task));
            assert_eq!(page["items"].as_array().unwrap().len(), items, "{measure}");
            took
        };
        let (many, few) = (0..200).map(|_| both.each_mut().map(&mut sample).into()).unzip();
        ratio(&format!("{measure} at 1,000,000 runs, against 1,000"), many, few, 2.0)
    };
    let mut rows = vec![
        page("A page of history", "taskrun.list", PAGE, &|_| json!({})),
        page("A task's waiting runs", "taskrun.list", 0, &|task| json!({ "task_id": task, "filter": "waiting" })),
        page("A page of tasks", "task.list", PAGE, &|_| json!({})),
        page("A search for a rare word", "taskrun.list", PAGE, &|_| json!({ "query": RARE })),
    ];
    let common = (0..15).map(|_| both[0].0.time("taskrun.list", json!({ "query": COMMON })).0).collect();
    rows.push(figure("A search for a word that all 1,000,000 have", median(common).1));
    let (many, few) = (0..7).map(|_| both.each_mut().map(|(rig, _)| cost_of_start(rig)).into()).unzip();
    rows.push(ratio("CPU time to start and sweep at 1,000,000 runs, against 1,000", many, few, 2.0));
    rows
}
