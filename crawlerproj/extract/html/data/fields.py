"""The fields that the option `data` adds to a record."""

from collections.abc import Sequence
from typing import Any

from turbohtml import Document

from crawlerproj.urls import Base


def read_data(document: Document, url: str, base: Base, kinds: Sequence[str]) -> dict[str, Any]:
    """A field for each kind, which is None where the page is no such thing. Changes no node."""
    return dict.fromkeys(kinds)
