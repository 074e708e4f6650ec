"""What is made from the ledger: files, the report, the summary and explanations."""
