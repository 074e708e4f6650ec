CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    options TEXT NOT NULL,  -- JSON, with no secrets
    rules TEXT NOT NULL,  -- JSON: what may not change when the run is resumed
    started_at TEXT NOT NULL,
    seconds REAL NOT NULL DEFAULT 0,
    verdict TEXT  -- NULL until the run has ended and its files are written
);

CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    key TEXT NOT NULL,  -- the same for all URLs of one page
    url TEXT NOT NULL,
    host TEXT NOT NULL,
    depth INTEGER NOT NULL,
    place INTEGER NOT NULL,  -- order within a depth
    parent INTEGER,
    requested_url TEXT,
    hops INTEGER NOT NULL DEFAULT 0,
    laps INTEGER NOT NULL DEFAULT 0,
    outcome TEXT NOT NULL,
    reason TEXT,
    detail TEXT NOT NULL DEFAULT '',
    status INTEGER,
    hold INTEGER NOT NULL DEFAULT 0,  -- of a queued URL: 1 leased, 2 parked, 3 waiting
    fetches INTEGER NOT NULL DEFAULT 0,  -- retries aside
    -- These three are trap control's.
    account INTEGER,
    standing INTEGER NOT NULL DEFAULT 0,
    fruitful INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX urls_by_key ON urls (run, key);
CREATE INDEX redirects ON urls (run, detail) WHERE outcome = 'redirected';
CREATE INDEX queue ON urls (run, host, depth, place) WHERE outcome = 'queued' AND hold = 0;
CREATE INDEX parked ON urls (run, account) WHERE hold = 2;
CREATE INDEX waiting ON urls (run, account) WHERE hold = 3;
CREATE INDEX parked_children ON urls (parent) WHERE hold = 2;

-- Each page's last answer, whichever run got it.
CREATE TABLE answers (
    key TEXT PRIMARY KEY,
    run INTEGER NOT NULL,  -- the last that met the page
    url TEXT NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT,
    detail TEXT NOT NULL,
    status INTEGER,
    body INTEGER,
    etag TEXT,
    modified TEXT,
    fetched_at TEXT,
    content_hash TEXT  -- from when it was last collected; NULL once it is gone
) WITHOUT ROWID;

-- Here and in pages, large blobs are compressed with zstd.
CREATE TABLE bodies (
    id INTEGER PRIMARY KEY,
    content_type TEXT NOT NULL,
    slots BLOB,  -- JSON; NULL unless the body is the browser's snapshot
    recipe TEXT NOT NULL,  -- what the reading was made with
    data BLOB NOT NULL,
    reading BLOB NOT NULL
);

CREATE TABLE pages (
    id INTEGER PRIMARY KEY,  -- that of its row in urls
    run INTEGER NOT NULL,
    sort_key TEXT NOT NULL,
    url TEXT NOT NULL,
    fingerprint BLOB,  -- the same for pages with the same content
    change TEXT NOT NULL,
    body INTEGER NOT NULL,
    record BLOB NOT NULL,  -- JSON, as it left the pipelines
    original BLOB  -- JSON, as it entered them, if they changed it
);
CREATE INDEX pages_in_order ON pages (run, sort_key, url);
CREATE INDEX pages_by_content ON pages (run, fingerprint);

-- What a run has learnt that is no one URL's fate.
CREATE TABLE notes (
    run INTEGER NOT NULL,
    topic TEXT NOT NULL,
    name TEXT NOT NULL,
    value BLOB NOT NULL,  -- JSON
    PRIMARY KEY (run, topic, name)
) WITHOUT ROWID;

-- Trap control's state, until its run ends.
CREATE TABLE learnt (
    run INTEGER NOT NULL,
    name TEXT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (run, name)
);

-- The files in the folder that are ours to replace and remove.
CREATE TABLE files (name TEXT PRIMARY KEY) WITHOUT ROWID;
