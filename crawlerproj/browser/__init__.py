"""Chromium, for the pages that need it. Only `jobs` and `finding` may be imported at start-up."""
