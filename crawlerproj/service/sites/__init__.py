"""Saved sites: their crawl options, their schedules and their recently confirmed pages."""
