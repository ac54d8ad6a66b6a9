-- Every candidate and no-action ever published, with the inputs that it was computed from.
CREATE TABLE outcomes (
    id TEXT PRIMARY KEY,
    patient TEXT NOT NULL,
    state_version TEXT NOT NULL REFERENCES charts,
    frozen BLOB NOT NULL
) STRICT;
CREATE INDEX outcomes_by_chart ON outcomes (state_version);

-- Each patient's outcome as of the latest review.
CREATE TABLE standings (
    patient TEXT PRIMARY KEY REFERENCES patients,
    inputs_digest TEXT NOT NULL,
    outcome_id TEXT NOT NULL,
    outcome TEXT NOT NULL,
    worklist INTEGER,
    standing BLOB NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX standings_by_worklist ON standings (worklist, outcome);

-- Apart from the standings, which are counted after every change and so must stay small.
CREATE TABLE summaries (
    patient TEXT NOT NULL UNIQUE REFERENCES standings ON DELETE CASCADE,
    summary BLOB NOT NULL
) STRICT;

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    patient TEXT NOT NULL,
    candidate TEXT NOT NULL REFERENCES outcomes,
    state_version TEXT NOT NULL REFERENCES charts,
    decision BLOB NOT NULL
) STRICT;
CREATE INDEX decisions_by_patient ON decisions (patient);
CREATE INDEX decisions_by_chart ON decisions (state_version);

CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    patient TEXT NOT NULL REFERENCES patients,
    entry BLOB NOT NULL,
    withdraws INTEGER UNIQUE REFERENCES entries
) STRICT;

CREATE TABLE undos (
    decision INTEGER PRIMARY KEY REFERENCES decisions,
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;
