CREATE TABLE config (key TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT;

-- Outcomes name the settings that they were made with by this digest.
CREATE TABLE settings (
    version INTEGER PRIMARY KEY,
    digest TEXT NOT NULL,
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    note TEXT NOT NULL,
    settings BLOB NOT NULL
) STRICT;

CREATE TABLE policies (
    id TEXT NOT NULL,
    version INTEGER NOT NULL,
    section BLOB NOT NULL,
    UNIQUE (id, version)
) STRICT;

-- Terms that were not recognized, and whose charts hold them. `records` counts those worth listing.
CREATE TABLE terms (key TEXT PRIMARY KEY, term BLOB NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE term_uses (
    term TEXT NOT NULL,
    patient TEXT NOT NULL,
    unit TEXT NOT NULL,
    records INTEGER NOT NULL,
    PRIMARY KEY (term, patient, unit)
) STRICT, WITHOUT ROWID;
CREATE INDEX term_uses_by_patient ON term_uses (patient);

-- What people said that terms mean. The last row for a term stands; no meaning withdraws it.
CREATE TABLE mappings (
    id INTEGER PRIMARY KEY,
    term TEXT NOT NULL REFERENCES terms,
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    meaning BLOB
) STRICT;

CREATE TABLE drug_names (code TEXT PRIMARY KEY, name TEXT NOT NULL) STRICT, WITHOUT ROWID;
