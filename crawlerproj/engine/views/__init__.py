"""Finds what a fetched page must be compared with, to judge whether it is a view."""
