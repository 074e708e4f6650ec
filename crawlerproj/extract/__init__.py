"""Bytes in, links and content out. The only importer of the HTML library.

Walks over the tree are a third of the time. `find` stops early, and a document's `find_all` of one
tag uses an index, which each change to the tree discards. `iter_elements` looks a match ahead.
"""

from crawlerproj.extract.html.detect.challenges import challenge_by_headers
from crawlerproj.extract.html.page import ExtractOptions, ParsedPage, challenge_in, read_page
from crawlerproj.extract.html.selectors import check_css, read_selector, selector_text

__all__ = [
    "ExtractOptions",
    "ParsedPage",
    "challenge_by_headers",
    "challenge_in",
    "check_css",
    "read_page",
    "read_selector",
    "selector_text",
]
