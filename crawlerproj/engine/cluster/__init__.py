"""Coordinates the processes that work on one crawl, be that one or many."""
