ALTER TABLE clients ADD COLUMN offer TEXT NOT NULL DEFAULT 'null'; -- JSON: what it lends
ALTER TABLE clients ADD COLUMN reported INTEGER NOT NULL DEFAULT 0; -- the number of the last event that was taken from it

CREATE INDEX tasks_on_phone ON tasks (seq) WHERE coalesce(triggers ->> 'sms', triggers ->> 'notification') IS NOT NULL;

CREATE TABLE phone_calls (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    number INTEGER NOT NULL, -- of its event in the run's log
    task_id TEXT NOT NULL,
    at INTEGER NOT NULL, -- this and the next are milliseconds
    due_at INTEGER,
    pending INTEGER NOT NULL, -- it is open, or its run has yet to hear how it went
    call TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX phone_calls_of_run ON phone_calls (run_id, number);
CREATE INDEX phone_calls_of_task ON phone_calls (task_id, at);
CREATE INDEX phone_calls_pending ON phone_calls (seq) WHERE pending;
CREATE INDEX phone_calls_due ON phone_calls (due_at) WHERE due_at IS NOT NULL;
