"""A job's results: reading them from its ledger, writing their files and serving downloads."""
