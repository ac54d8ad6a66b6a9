CREATE TABLE outreach (
    id INTEGER PRIMARY KEY,
    gap TEXT NOT NULL,
    day TEXT NOT NULL,
    -- Its letters or its call list have been printed or saved.
    issued INTEGER NOT NULL DEFAULT 0,
    batch BLOB NOT NULL
) STRICT;

CREATE TABLE outreach_contacts (
    batch INTEGER NOT NULL REFERENCES outreach,
    patient TEXT NOT NULL,
    -- For a portal message, its item in the outbox.
    write TEXT UNIQUE,
    withdrawn INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (batch, patient)
) STRICT;

-- Where each patient stands on the practice's measures. Any row can be worked out again.
CREATE TABLE marks (
    patient TEXT PRIMARY KEY,
    -- Digests of all that each part depends on.
    present_key TEXT NOT NULL,
    past_key TEXT NOT NULL,
    present BLOB NOT NULL,
    past BLOB NOT NULL
) STRICT;
