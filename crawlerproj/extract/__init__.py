"""Bytes in, links and content out. The only importer of the HTML library."""

from crawlerproj.extract.page import Reading, Recipe, read_page
from crawlerproj.extract.selectors import check_css, read_selector, selector_text

__all__ = ["Reading", "Recipe", "check_css", "read_page", "read_selector", "selector_text"]
