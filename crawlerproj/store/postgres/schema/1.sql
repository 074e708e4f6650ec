-- One schema holds one crawl. Up to `workers`, the tables are those of crawl.db.
CREATE TABLE format (version integer NOT NULL);
INSERT INTO format VALUES (0);

CREATE TABLE runs (
    id bigint PRIMARY KEY,
    options text NOT NULL,
    rules text NOT NULL,
    started_at text NOT NULL,
    seconds double precision NOT NULL DEFAULT 0,
    verdict text
);

CREATE SEQUENCE places;  -- Of `id` and `place` alike.
CREATE TABLE urls (
    id bigint PRIMARY KEY,
    run bigint NOT NULL,
    place bigint NOT NULL,
    parent bigint,
    account bigint,
    ended bigint,
    worker bigint,  -- who holds the lease, or alone may take it
    depth integer NOT NULL,
    hops integer NOT NULL DEFAULT 0,
    laps integer NOT NULL DEFAULT 0,
    status integer,
    hold integer NOT NULL DEFAULT 0,
    fetches integer NOT NULL DEFAULT 0,
    standing integer NOT NULL DEFAULT 0,
    fruitful integer NOT NULL DEFAULT 0,
    rendered integer NOT NULL DEFAULT 0,
    key text COLLATE "C" NOT NULL,
    url text NOT NULL,
    host text COLLATE "C" NOT NULL,
    requested_url text,
    outcome text NOT NULL,
    reason text,
    detail text NOT NULL DEFAULT ''
) WITH (autovacuum_vacuum_scale_factor = 0.02);  -- The queue's index is slowed by dead rows.
CREATE UNIQUE INDEX urls_by_key ON urls (key, run);
CREATE INDEX redirects ON urls USING hash (detail) WHERE outcome = 'redirected';
CREATE INDEX queue ON urls (run, host, depth, place) WHERE outcome = 'queued' AND hold = 0;
CREATE INDEX held ON urls (worker) WHERE outcome = 'queued' AND worker IS NOT NULL;
CREATE INDEX seed_targets ON urls (run) WHERE depth = 0 AND hops > 0;
CREATE INDEX off_site ON urls (run, key) WHERE reason = 'domain';
CREATE INDEX parked ON urls (run, account, id) WHERE hold = 2;
CREATE INDEX waiting ON urls (run, account, id) WHERE hold = 3;
CREATE INDEX parked_children ON urls (parent) WHERE hold = 2;

CREATE TABLE answers (
    key text COLLATE "C" PRIMARY KEY,
    run bigint NOT NULL,
    url text NOT NULL,
    outcome text NOT NULL,
    reason text,
    detail text NOT NULL,
    status integer,
    body bigint,
    etag text,
    modified text,
    fetched_at text,
    content_hash text
);

CREATE TABLE bodies (
    id bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    content_type text NOT NULL,
    slots bytea,
    recipe text NOT NULL,
    data bytea NOT NULL,
    reading bytea NOT NULL
);

CREATE TABLE pages (
    id bigint PRIMARY KEY,
    run bigint NOT NULL,
    sort_key text COLLATE "C" NOT NULL,
    url text COLLATE "C" NOT NULL,
    fingerprint bytea,
    change text NOT NULL,
    body bigint NOT NULL,
    record bytea NOT NULL,
    original bytea
);
CREATE INDEX pages_in_order ON pages (run, sort_key);
CREATE INDEX pages_by_content ON pages USING hash (fingerprint);

CREATE TABLE notes (
    run bigint,
    topic text,
    name text COLLATE "C",
    value bytea NOT NULL,
    PRIMARY KEY (run, topic, name)
);
CREATE TABLE learnt (run bigint, name text, data bytea NOT NULL, PRIMARY KEY (run, name));
CREATE TABLE files (name text COLLATE "C" PRIMARY KEY);  -- after its folder's mark
CREATE TABLE memos (
    topic text,
    key text,
    run bigint NOT NULL,
    value bytea NOT NULL,
    PRIMARY KEY (topic, key)
);

-- These are compressed already.
ALTER TABLE bodies ALTER data SET STORAGE EXTERNAL, ALTER reading SET STORAGE EXTERNAL;
ALTER TABLE pages ALTER record SET STORAGE EXTERNAL, ALTER original SET STORAGE EXTERNAL;
ALTER TABLE learnt ALTER data SET STORAGE EXTERNAL;

-- The rest is for the run that is going on.
-- From the first worker's joining until none is left. Only its workers can write, while it is open.
CREATE TABLE term (id uuid NOT NULL, open boolean NOT NULL);
INSERT INTO term VALUES (gen_random_uuid(), false);

CREATE SEQUENCE worker_ids;
CREATE TABLE workers (
    id bigint PRIMARY KEY,
    backend integer NOT NULL,  -- of its connection
    seen timestamptz NOT NULL
);

-- Pages in some worker's pipelines, each with a place under `limit` and its content to itself.
CREATE TABLE claims (
    entry bigint PRIMARY KEY,
    worker bigint NOT NULL,
    fingerprint bytea,
    url text NOT NULL
);

CREATE TABLE counters (name text COLLATE "C" PRIMARY KEY, value bigint NOT NULL);

CREATE TABLE hosts (host text PRIMARY KEY, ready_at timestamptz NOT NULL);

-- The most requests that a worker may have under way to a host.
CREATE TABLE seats (host text, worker bigint, count integer NOT NULL, PRIMARY KEY (host, worker));
