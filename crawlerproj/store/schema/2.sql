-- What models have answered.
CREATE TABLE memos (
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    run INTEGER NOT NULL,  -- the last that used it
    value BLOB NOT NULL,  -- JSON
    PRIMARY KEY (topic, key)
);

-- Microseconds since 1970, and no two alike. NULL until a lease ends in anything but a redirect.
ALTER TABLE urls ADD COLUMN ended INTEGER;
ALTER TABLE urls ADD COLUMN rendered INTEGER NOT NULL DEFAULT 0;
