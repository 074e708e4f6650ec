"""Decides which URL is fetched next, and in what order pages are committed."""
