"""What every parser is given, and what it returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from crawlerproj.records import Body, Fate, MainContent, Signals, VisibleContent

# A stored `ParsedPage` is reused only under the same number. Raise it whenever a page would be
# parsed or saved differently: tests/extract/test_saving.py fails until then.
PARSER_VERSION = 2

SNIFFED_BYTES = 1024  # So much of a body is enough to choose its parser.

Rules = Mapping[str, str | Sequence[str]]


class UnreadableDocument(Exception):
    """A document could not be read, for the reason in the message."""


@dataclass(frozen=True)  # With slots it is slow to pickle, which it is for each page.
class ExtractOptions:
    """What to take from each collected page."""

    text: bool = False
    full: bool = False
    select: Sequence[str] = ()
    extract: Rules = field(default_factory=dict)
    comments: bool = False
    rows: str | None = None
    data: Sequence[str] = ()
    only: str | None = None  # One of `data`. A page that is no such thing gets no fields.


@dataclass(slots=True)
class ParsedPage:
    """All that a parser found in one page."""

    links: dict[str, str]  # URL to text, in the page's order.
    hidden: set[str]  # Those of the URLs that only hidden links lead to.
    moves_to: str | None = None  # Where an instant meta refresh leads.
    soft_failure: Fate | None = None  # If it is a challenge, or a "not found" page.
    is_shell: bool = False  # Only a browser can fill it.
    visible: VisibleContent | None = None
    signals: Signals = field(default_factory=Signals)
    main: MainContent | None = None
    fingerprint: bytes | None = None
    fields: dict[str, Any] | None = None  # The part of a record that comes from the bytes.
    matched: Sequence[str] = ()  # The user's selectors that found something.
    media_type: str | None = None  # A document's. None for HTML.


@dataclass(frozen=True)
class Parser:
    """How to recognise and parse one kind of document. `parsers.py` lists them all."""

    media_types: Sequence[str]
    # Whether a body's first bytes prove it to be of this kind, with no help from its header.
    has_signature: Callable[[bytes], bool]
    # Whether a Content-Type that names this kind can be believed, given the first bytes.
    is_plausible: Callable[[str, bytes], bool]
    parse: Callable[[Body, str, ExtractOptions | None, bool], ParsedPage]  # As `parse_body`.
