-- `standing` is the latest run's, kept here so that lists need not read runs.
CREATE TABLE loops (
    id TEXT PRIMARY KEY,
    patient TEXT NOT NULL,
    -- It was approved either here, or at the workstation that shared it.
    decision INTEGER REFERENCES decisions,
    shared TEXT CHECK ((shared IS NULL) != (decision IS NULL)),
    loop BLOB NOT NULL,
    state TEXT NOT NULL DEFAULT '',
    standing BLOB,
    -- A digest of what its last run could see, and the day on which it last asked the EHR.
    seen TEXT NOT NULL DEFAULT '',
    asked TEXT NOT NULL DEFAULT '',
    -- The slot that its patient has agreed to, which the EHR may still list as free.
    slot TEXT
) STRICT;
CREATE INDEX loops_by_patient ON loops (patient);
CREATE INDEX loops_by_slot ON loops (slot) WHERE slot IS NOT NULL;
CREATE INDEX loops_by_state ON loops (state);

CREATE TABLE loop_acts (
    id INTEGER PRIMARY KEY,
    loop TEXT NOT NULL REFERENCES loops,
    act BLOB NOT NULL
) STRICT;
CREATE INDEX loop_acts_by_loop ON loop_acts (loop);

CREATE TABLE loop_runs (
    id INTEGER PRIMARY KEY,
    loop TEXT NOT NULL REFERENCES loops,
    run BLOB NOT NULL
) STRICT;
CREATE INDEX loop_runs_by_loop ON loop_runs (loop);
