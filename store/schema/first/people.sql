-- A removed person keeps their row, so that nobody else can take their name.
CREATE TABLE accounts (id TEXT PRIMARY KEY, account BLOB NOT NULL) STRICT;

-- The locks that may open this workspace. The header holds a copy, to be read before it is open.
CREATE TABLE locks (holder TEXT PRIMARY KEY, lock BLOB NOT NULL) STRICT;

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    patient TEXT NOT NULL,
    detail TEXT NOT NULL,
    seal TEXT NOT NULL
) STRICT;
CREATE INDEX audit_by_patient ON audit (patient);
CREATE INDEX audit_by_action ON audit (action);
