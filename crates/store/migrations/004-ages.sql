-- So that the sweep reads only what it may delete.
CREATE INDEX runs_by_age ON runs (unixepoch(updated_at)) WHERE phase = 'ended';
CREATE INDEX occasions_by_age ON occasions (unixepoch(until)) WHERE NOT waiting;
