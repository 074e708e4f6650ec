"""Chooses a page's main content."""
