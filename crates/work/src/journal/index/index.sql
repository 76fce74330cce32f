CREATE TABLE repos (
    repo TEXT PRIMARY KEY,
    stamp TEXT NOT NULL, -- of the journal's file, when these rows were made from it
    tail TEXT NOT NULL -- JSON
) STRICT, WITHOUT ROWID;

CREATE TABLE items (
    repo TEXT NOT NULL,
    id TEXT NOT NULL,
    lane TEXT NOT NULL, -- waiting, underway or closed
    rank TEXT NOT NULL, -- its place in its list, and the cursor
    state TEXT NOT NULL,
    batchable INTEGER NOT NULL,
    offered_from INTEGER,
    leased INTEGER NOT NULL,
    worktree TEXT,
    started_at INTEGER,
    run TEXT,
    issue TEXT,
    issue_key TEXT,
    created_at INTEGER NOT NULL,
    summary TEXT NOT NULL, -- JSON
    item TEXT NOT NULL, -- JSON
    UNIQUE (id, repo)
) STRICT;
CREATE INDEX lanes ON items (lane, rank);
CREATE INDEX lanes_of_repo ON items (repo, lane, rank);
CREATE INDEX batchable ON items (repo, rank) WHERE batchable;
CREATE INDEX offered ON items (repo, rank) WHERE offered_from IS NOT NULL;
CREATE INDEX leased ON items (repo, worktree) WHERE leased;
CREATE INDEX started ON items (repo, worktree, started_at) WHERE worktree IS NOT NULL;
CREATE INDEX runs ON items (run) WHERE run IS NOT NULL;
CREATE INDEX issues ON items (issue) WHERE issue IS NOT NULL;
CREATE INDEX issue_keys ON items (issue_key) WHERE issue_key IS NOT NULL;

CREATE TABLE plans (
    repo TEXT NOT NULL,
    id TEXT NOT NULL,
    open INTEGER NOT NULL,
    rank TEXT NOT NULL,
    outbox TEXT, -- JSON, while it is queued or being sent
    view TEXT NOT NULL, -- JSON
    UNIQUE (id, repo)
) STRICT;
CREATE INDEX plans_in_order ON plans (open, rank);
CREATE INDEX plans_of_repo ON plans (repo, open, rank);
