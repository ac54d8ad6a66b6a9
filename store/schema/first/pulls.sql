-- What has been pulled from the EHR for each patient, under the EHR's own id.
CREATE TABLE pulled (
    patient TEXT PRIMARY KEY,
    read_at REAL NOT NULL,
    since REAL,
    has_left INTEGER NOT NULL,
    -- Kinds of fact: those that the chart is told the EHR gives, and those it has more of.
    covered TEXT NOT NULL DEFAULT '',
    short TEXT NOT NULL,
    -- Those of `short` that it gives none of.
    barred TEXT NOT NULL,
    -- JSON that sums up `state`, so that the window's status never unpacks it.
    counts TEXT NOT NULL,
    gaps TEXT NOT NULL,
    state BLOB
) STRICT;
CREATE INDEX pulled_by_age ON pulled (has_left, read_at);
CREATE INDEX pulled_by_gaps ON pulled (has_left, gaps);

-- How many records of each type are held for the patients who are still pulled.
CREATE TABLE pulled_counts (type TEXT PRIMARY KEY, records INTEGER NOT NULL) STRICT;

-- A Bulk export comes type by type. It waits here, so that charts change patient by patient.
CREATE TABLE downloads (
    file INTEGER NOT NULL,
    subject TEXT NOT NULL,
    type TEXT NOT NULL,
    found BLOB NOT NULL
) STRICT;
CREATE INDEX downloads_by_subject ON downloads (subject, type);
CREATE INDEX downloads_by_file ON downloads (file);

-- When each record that a file called deleted was so.
CREATE TABLE deletions (source TEXT PRIMARY KEY, at REAL NOT NULL) STRICT, WITHOUT ROWID;
