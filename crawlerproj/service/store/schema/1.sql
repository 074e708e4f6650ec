CREATE TABLE secrets (name TEXT PRIMARY KEY, value BLOB NOT NULL);

CREATE TABLE keys (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    created_at REAL NOT NULL,
    name TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    prefix TEXT NOT NULL,
    scopes JSON NOT NULL,
    revoked_at REAL
);

CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    key TEXT NOT NULL REFERENCES keys,
    expires_at REAL NOT NULL
);

CREATE TABLE sites (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    created_at REAL NOT NULL,
    name TEXT NOT NULL,
    cron TEXT,
    timezone TEXT NOT NULL,
    enabled BOOLEAN NOT NULL,
    next_run_at REAL,
    error TEXT,
    request JSON NOT NULL
);
CREATE INDEX sites_due ON sites (next_run_at);

CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    created_at REAL NOT NULL,
    product TEXT NOT NULL,
    correlation_id TEXT NOT NULL,
    site TEXT REFERENCES sites ON DELETE SET NULL,
    status TEXT NOT NULL,
    run INTEGER NOT NULL,
    crashes INTEGER NOT NULL,
    started_at REAL,
    finished_at REAL,
    verdict TEXT,
    error TEXT,
    counters JSON,
    files JSON NOT NULL,
    expired BOOLEAN NOT NULL,
    firecrawl JSON,
    input JSON NOT NULL
);
CREATE INDEX jobs_by_workspace ON jobs (workspace, created_at);
CREATE INDEX jobs_by_site ON jobs (site, created_at);
CREATE INDEX jobs_by_end ON jobs (finished_at, expired);
CREATE UNIQUE INDEX a_site_never_overlaps ON jobs (site) WHERE finished_at IS NULL;

-- A job's whole request, secrets included, until the job ends.
CREATE TABLE requests (job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, body JSON NOT NULL);

CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    created_at REAL NOT NULL,
    url TEXT NOT NULL,
    secret TEXT NOT NULL,
    events JSON NOT NULL,
    enabled BOOLEAN NOT NULL
);

CREATE TABLE deliveries (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    created_at REAL NOT NULL,
    webhook TEXT NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    event TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    next_attempt_at REAL,
    delivered_at REAL,
    last_result TEXT,
    payload TEXT NOT NULL
);
CREATE INDEX deliveries_due ON deliveries (next_attempt_at);
CREATE INDEX deliveries_by_webhook ON deliveries (webhook, created_at);
