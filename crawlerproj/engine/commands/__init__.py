"""Scrapy commands that the project replaces."""
