"""Views of the ledger: files, report, summary and explanations."""
