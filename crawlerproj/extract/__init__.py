"""Bytes in, links and content out. The only importer of the HTML library."""

from crawlerproj.extract.challenges import challenge_by_headers
from crawlerproj.extract.page import Reading, Recipe, challenge_in, read_page
from crawlerproj.extract.selectors import check_css, read_selector, selector_text

__all__ = [
    "Reading",
    "Recipe",
    "challenge_by_headers",
    "challenge_in",
    "check_css",
    "read_page",
    "read_selector",
    "selector_text",
]
