"""Bytes in, links and content out. The only importer of the HTML library."""

from crawlerproj.extract.page import Reading, Recipe, read_page

__all__ = ["Reading", "Recipe", "read_page"]
