"""Writes content as Markdown and plain text."""
