"""Ranked search of a run's pages. Its libraries are imported by `searching`, on first use."""

from typing import NamedTuple


class Passage(NamedTuple):
    """A part of a page that a search found. Scores compare only within one search."""

    url: str  # With its heading's anchor, or a PDF's `#page=N`.
    title: str
    headings: list[str]  # Those above it, the outermost first.
    text: str
    score: float
