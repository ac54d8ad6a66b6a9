CREATE TABLE imports (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    changes INTEGER NOT NULL,
    faults INTEGER NOT NULL
) STRICT;

-- What could not be read, until the same file, record or patient arrives in good order.
CREATE TABLE faults (fault BLOB NOT NULL UNIQUE, import_number INTEGER NOT NULL) STRICT;

-- One patient's records from one import, compressed together, and the facts read from each.
CREATE TABLE packs (
    id INTEGER PRIMARY KEY,
    subject TEXT NOT NULL,
    kinds TEXT NOT NULL,
    facts BLOB NOT NULL,
    contents BLOB NOT NULL
) STRICT;
CREATE INDEX packs_by_subject ON packs (subject, kinds);

-- Records that wait for the end of the import that is under way. Empty at any other time.
CREATE TABLE arrivals (heap INTEGER NOT NULL, records BLOB NOT NULL) STRICT;
CREATE INDEX arrivals_by_heap ON arrivals (heap);

-- Where in the packs each version of a subject's records is, and which version is the newest.
CREATE TABLE ledgers (
    subject TEXT PRIMARY KEY,
    records INTEGER NOT NULL,
    ledger BLOB NOT NULL
) STRICT;

-- The packs that hold each record that its source stamps with versions, so that a move is noticed.
CREATE TABLE claims (
    mark INTEGER NOT NULL,
    pack INTEGER NOT NULL,
    PRIMARY KEY (mark, pack)
) STRICT, WITHOUT ROWID;

CREATE TABLE aliases (
    alias TEXT NOT NULL,
    patient TEXT NOT NULL,
    PRIMARY KEY (alias, patient)
) STRICT, WITHOUT ROWID;
CREATE INDEX aliases_by_patient ON aliases (patient);

-- Which patients' prescriptions refer to a separate drug record.
CREATE TABLE product_uses (
    product TEXT NOT NULL,
    patient TEXT NOT NULL,
    PRIMARY KEY (product, patient)
) STRICT, WITHOUT ROWID;

-- The export that a patient first came in, the kinds of fact that their exports have held, and
-- the last import that brought their whole record.
CREATE TABLE coverage (
    patient TEXT PRIMARY KEY,
    cohort TEXT,
    kinds TEXT NOT NULL,
    whole_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX coverage_by_cohort ON coverage (cohort);

-- Charts by digest: each patient's current one, and any that an outcome or decision froze.
CREATE TABLE charts (state_version TEXT PRIMARY KEY, chart BLOB NOT NULL) STRICT;

-- Each source's description of a patient. `lead` is the id that their person's chart goes by.
CREATE TABLE people (
    id TEXT PRIMARY KEY,
    lead TEXT NOT NULL,
    person BLOB NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX people_by_lead ON people (lead);

-- Whether two records are of one person. The last row for a pair stands; no answer withdraws it.
CREATE TABLE match_rulings (
    id INTEGER PRIMARY KEY,
    other TEXT NOT NULL,
    kept TEXT NOT NULL,
    same INTEGER,
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;

CREATE TABLE match_questions (
    kept TEXT NOT NULL,
    other TEXT NOT NULL,
    likeness TEXT NOT NULL,
    PRIMARY KEY (kept, other)
) STRICT, WITHOUT ROWID;

-- A patient who was merged into another, or deleted, is retired: decisions still refer to them.
CREATE TABLE patients (
    id TEXT PRIMARY KEY,
    state_version TEXT NOT NULL,
    watched_since TEXT,
    search TEXT NOT NULL,
    patient BLOB NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

-- The files taken from the watched folder, each as it was when it was last looked at.
CREATE TABLE watched_files (
    path TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    digest BLOB NOT NULL,
    taken_at TEXT NOT NULL,
    remark TEXT NOT NULL
) STRICT;
CREATE INDEX watched_files_by_digest ON watched_files (digest);

-- What each document or list gave, by the digest of its contents, if all of it could be read.
CREATE TABLE known_files (digest BLOB PRIMARY KEY, gave BLOB NOT NULL) STRICT;
