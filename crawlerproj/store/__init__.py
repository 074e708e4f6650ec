"""The ledger: every URL's fate, and the pages. The only SQL in the project."""
