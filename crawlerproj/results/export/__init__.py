"""Writes a run's pages to files."""
