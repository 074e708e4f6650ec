"""Parses a page's bytes into links and content. The only importer of the HTML library.

Walks over the tree are a third of the time. `find` stops early, and a document's `find_all` of one
tag uses an index, which each change to the tree discards. `iter_elements` looks a match ahead.
"""

from crawlerproj.extract import saving
from crawlerproj.extract.html.anchors import heading_anchors
from crawlerproj.extract.html.detect.challenges import challenge_by_headers
from crawlerproj.extract.html.page import challenge_in, read_page
from crawlerproj.extract.html.selectors import check_css, read_selector, selector_text
from crawlerproj.extract.html.sign_in import (
    SIGN_IN_WORDS,
    SignInForm,
    find_form,
    has_no_prose,
    is_sign_in_page,
)
from crawlerproj.extract.model import SNIFFED_BYTES, ExtractOptions, ParsedPage, UnreadableDocument
from crawlerproj.extract.parsers import is_document, is_page, may_be_page, parse_body

__all__ = [
    "SIGN_IN_WORDS",
    "SNIFFED_BYTES",
    "ExtractOptions",
    "ParsedPage",
    "SignInForm",
    "UnreadableDocument",
    "challenge_by_headers",
    "challenge_in",
    "check_css",
    "find_form",
    "has_no_prose",
    "heading_anchors",
    "is_document",
    "is_page",
    "is_sign_in_page",
    "may_be_page",
    "parse_body",
    "read_page",
    "read_selector",
    "saving",
    "selector_text",
]
