-- Why the link to this URL may lead to a view, as JSON. NULL for a plain link.
ALTER TABLE urls ADD COLUMN suspicion text;

-- JSON: the response's headers that say something of the page, which a 304 need not repeat.
ALTER TABLE answers ADD COLUMN headers text;

-- Each function saves round trips on every page's way. Called alone, it is one transaction.

-- Undoes the statement that calls it, unless `holds`. `code` is the SQLSTATE of the error.
CREATE FUNCTION require(holds boolean, code text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF holds THEN RETURN true; END IF;
    RAISE 'this worker may no longer make that change' USING ERRCODE = code;
END $$;

-- Reserves a page's content and its place under the limit, which is NULL if there is none.
CREATE FUNCTION claim_page(
    page bigint, claimant bigint, in_run bigint, content bytea, address text, lock_id integer,
    page_limit bigint, OUT answer text, OUT kept text
) LANGUAGE plpgsql AS $$
DECLARE
    room bigint;
BEGIN
    -- Duplicates queue at this lock, and the next statement sees what those before them did.
    PERFORM pg_advisory_xact_lock(lock_id, 0) FROM urls
    WHERE id = page AND outcome = 'queued' AND hold = 1 AND worker = claimant;
    IF NOT FOUND THEN answer := 'LOST'; RETURN; END IF;

    SELECT url INTO kept FROM (
        SELECT url FROM pages WHERE fingerprint = content AND +run = in_run UNION ALL
        SELECT url FROM claims WHERE fingerprint = content AND entry != page LIMIT 1
    ) AS same;
    IF FOUND THEN RETURN; END IF;

    IF page_limit IS NOT NULL THEN
        SELECT page_limit - value INTO STRICT room FROM counters WHERE name = 'counted' FOR UPDATE;
        IF (SELECT count(*) FROM claims WHERE entry != page) >= room THEN
            answer := CASE WHEN room > 0 THEN 'WAIT' ELSE 'FULL' END;
            RETURN;
        END IF;
    END IF;

    INSERT INTO claims VALUES (page, claimant, content, address)
    ON CONFLICT (entry) DO UPDATE SET worker = excluded.worker;
    answer := 'GRANTED';
END $$;

-- Marks a page and its ancestors as productive, and returns those that were not so before.
-- Unless `new_account` is NULL, it first gives the page that account and standing.
CREATE FUNCTION mark_productive(page bigint, new_account bigint, new_standing integer)
RETURNS TABLE (id bigint, account bigint, standing integer, suspicion text, has_parked boolean)
LANGUAGE plpgsql AS $$
BEGIN
    IF new_account IS NOT NULL THEN
        UPDATE urls u SET account = new_account, standing = new_standing WHERE u.id = page;
    END IF;
    LOOP
        UPDATE urls u SET fruitful = 1 WHERE u.id = page AND u.fruitful = 0
        RETURNING u.parent, u.id, u.account, u.standing, u.suspicion,
                  EXISTS (SELECT FROM urls child WHERE child.parent = u.id AND child.hold = 2)
        INTO page, id, account, standing, suspicion, has_parked;
        EXIT WHEN NOT FOUND;
        RETURN NEXT;
    END LOOP;
END $$;
