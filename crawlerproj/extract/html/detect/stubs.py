"""Recognises a stub: a page of a few words, whose script sends the visitor on or reloads it."""

import re
from itertools import islice
from urllib.parse import urlsplit

from turbohtml import Document, Element

from crawlerproj.extract.html.links import base_of
from crawlerproj.extract.html.parsing import parse

LARGEST_PLAIN_STUB = 16_384  # Bytes.

_MOST_ELEMENTS = 20
_MOST_LETTERS = 200  # From here on the browser, too, takes a page to have content of its own.
_MOST_LINKS = 2
_SCRIPT_START = 50_000  # Characters.
_TO_USE = "nav, input, select, textarea, button, video, audio, iframe, pre, [onclick]"

_RUN = "script:not([nomodule]):is(:not([type]), [type=''], [type=module], [type*=script i])"

_MOVES = re.compile(
    r"(?<!top\.)(?<!parent\.)(?<!var )(?<!let )(?<!const )\blocation"
    r"(?:(?:\.href|\.pathname)?\s*=(?!=)|\.(?:replace|assign|reload)\()"
)
_AWAITS_A_PERSON = re.compile(r"click|submit|change|key(?:up|down|press)|touch|mouse", re.I)
_LOCATION = r"(?:(?:window|document|self)\.)?location"
_COMMENT = re.compile(r"^[ \t]*(?://.*|<!--|-->)", re.MULTILINE)
# Matched with no white space: one statement, which goes to a fixed address at once or after a wait.
_PLAIN_MOVE = re.compile(
    r"(?:(?:window\.)?setTimeout\((?:function\(\)|\(\)=>)\{?)?"
    rf"{_LOCATION}(?:(?:\.href)?=|\.(?:replace|assign)\()"
    r"""(?P<quote>["'])(?P<target>[^"'\\]+)(?P=quote)"""
    rf"(?P<query>\+{_LOCATION}\.search)?(?:\+{_LOCATION}\.hash)?"
    r"\)?;?(?:\}?,(?:\d{1,4}|10000)\);?)?"  # A longer wait may be a session's end.
)
_SETS_LOCATION = re.compile(rb"location(?:(?:\.href)?\s*=(?!=)|\.(?:replace|assign)\()")
_MAY_LEARN_ADDRESS = re.compile(
    rb"location|URL|URI|<script[^<>]*src|createElement|document\.write|import|fetch|XMLHttp"
)


def moves_blindly(data: bytes) -> bool:
    """Whether a small page sends visitors on, and has no code that could tell where they are."""
    if len(data) > LARGEST_PLAIN_STUB:
        return False
    rest, moves = _SETS_LOCATION.subn(b"", data)
    return moves > 0 and not _MAY_LEARN_ADDRESS.search(rest)


def is_stub(document: Document, body: Element) -> bool:
    if next(islice(body.iter_elements(), _MOST_ELEMENTS, None), None) is not None:
        return False
    code = _code_of(document)
    if not _MOVES.search(code) or _AWAITS_A_PERSON.search(code):
        return False
    unread = sum(_letters(it.text) for it in body.iter_elements(("script", "style", "noscript")))
    return (
        _letters(body.text) - unread < _MOST_LETTERS
        and len(body.select("a[href]")) <= _MOST_LINKS
        and body.select_one(_TO_USE) is None
    )


def plain_target(data: bytes, charset: str | None, url: str) -> str | None:
    """Where a small page's only script sends every visitor, if it takes no browser to tell."""
    document = parse(data, charset, url)
    if document.select_one("script[src]"):
        return None
    code = _COMMENT.sub("", _code_of(document))
    move = _PLAIN_MOVE.fullmatch("".join(code.split()))
    if move is None or move["target"] not in code or "#" in move["target"]:
        return None
    query = urlsplit(url).query if move["query"] else ""
    target = base_of(document, url)[1].resolve(move["target"] + f"?{query}" * bool(query))
    return target if target != url else None


def _code_of(document: Document) -> str:
    scripts = document.select(_RUN)
    handlers = (body.attr("onload") or "" for body in document.iter_elements("body"))
    return "\n".join([*handlers, *(script.text[:_SCRIPT_START] for script in scripts)])


def _letters(text: str) -> int:
    return sum(map(len, text.split()))
