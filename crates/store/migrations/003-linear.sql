-- The hashes of the events that Linear's webhook has delivered. `at` is in seconds.
CREATE TABLE linear_events (
    id BLOB PRIMARY KEY,
    at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX linear_events_by_age ON linear_events (at);
