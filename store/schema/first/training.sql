-- The simulated EHR of a training workspace. In any other, both tables stay empty.
CREATE TABLE simulated (
    type TEXT NOT NULL,
    id TEXT NOT NULL,
    patient TEXT NOT NULL,
    updated REAL NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (type, id)
) STRICT;
CREATE INDEX simulated_by_patient ON simulated (patient, type);

-- What the simulation did, each thing once.
CREATE TABLE simulated_events (
    key TEXT PRIMARY KEY,
    patient TEXT NOT NULL,
    at TEXT NOT NULL,
    words TEXT NOT NULL
) STRICT;
