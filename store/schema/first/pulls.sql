-- What has been pulled from the EHR for each patient, under the EHR's own id.
CREATE TABLE pulled (
    patient TEXT PRIMARY KEY,
    read_at REAL NOT NULL,
    has_left INTEGER NOT NULL,
    -- JSON that sums up `state`, so that the window's status never unpacks it.
    counts TEXT NOT NULL,
    gaps TEXT NOT NULL,
    state BLOB NOT NULL
) STRICT;
CREATE INDEX pulled_summary ON pulled (has_left, read_at, gaps, counts);

-- A Bulk export comes type by type. It waits here, so that charts change patient by patient.
CREATE TABLE downloads (
    file INTEGER NOT NULL,
    subject TEXT NOT NULL,
    type TEXT NOT NULL,
    found BLOB NOT NULL
) STRICT;
CREATE INDEX downloads_by_subject ON downloads (subject);
