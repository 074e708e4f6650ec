-- Why the link to this URL may lead to a view, as JSON. NULL for a plain link.
ALTER TABLE urls ADD COLUMN suspicion TEXT;

-- JSON: the response's headers that say something of the page, which a 304 need not repeat.
ALTER TABLE answers ADD COLUMN headers TEXT;
