CREATE TABLE outbox (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    -- The id of the first of the items that were approved together.
    approval TEXT NOT NULL,
    decision INTEGER REFERENCES decisions,
    patient TEXT NOT NULL,
    approved_at TEXT NOT NULL,
    write BLOB NOT NULL,
    state TEXT NOT NULL,
    detail TEXT NOT NULL DEFAULT '',
    owner TEXT NOT NULL,
    sent BLOB
) STRICT;
CREATE INDEX outbox_by_state ON outbox (state);
CREATE INDEX outbox_by_approval ON outbox (approval);
CREATE INDEX outbox_by_decision ON outbox (decision);
CREATE INDEX outbox_by_patient ON outbox (patient);

-- Which item stands in for a write that a person is to enter by hand.
CREATE TABLE outbox_covers (
    write TEXT PRIMARY KEY,
    item TEXT NOT NULL REFERENCES outbox (id)
) STRICT, WITHOUT ROWID;

-- Decisions that the EHR holds. One is this workstation's own if its id is in the outbox.
CREATE TABLE shared (
    id TEXT PRIMARY KEY,
    patient TEXT NOT NULL,
    -- The last decision that was made here before this one was known.
    follows INTEGER NOT NULL,
    -- "disputed" if someone here decided otherwise, or "void" if it was entered in error.
    standing TEXT NOT NULL DEFAULT '',
    decision BLOB NOT NULL,
    -- JSON: the status of each of its steps in the EHR.
    progress TEXT NOT NULL DEFAULT '[]'
) STRICT;
CREATE INDEX shared_by_patient ON shared (patient);
