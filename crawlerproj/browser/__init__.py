"""Chromium, for the pages that need it. Only `jobs`, `finding` and `thread` load at start-up."""
