-- What models have answered.
CREATE TABLE memos (
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    run INTEGER NOT NULL,  -- the last that used it
    value BLOB NOT NULL,  -- JSON
    PRIMARY KEY (topic, key)
);
