CREATE TABLE handoffs (
    id INTEGER PRIMARY KEY,
    patient TEXT NOT NULL REFERENCES patients,
    handoff BLOB NOT NULL,
    -- The id by which other workstations know it.
    shared TEXT UNIQUE
) STRICT;
CREATE INDEX handoffs_by_patient ON handoffs (patient);

-- A handoff ends with a decision, for as long as that stands, or with another workstation's.
-- With neither, it was undone.
CREATE TABLE handoff_ends (
    handoff INTEGER NOT NULL REFERENCES handoffs,
    decision INTEGER REFERENCES decisions,
    shared TEXT
) STRICT;
CREATE INDEX handoff_ends_by_handoff ON handoff_ends (handoff);
