"""Saves a `ParsedPage` as JSON, so that a page that hasn't changed needn't be parsed again."""

import hashlib

import orjson

from crawlerproj.extract.model import PARSER_VERSION, ExtractOptions, ParsedPage
from crawlerproj.records import MainContent, Signals, VisibleContent


def cache_key(extraction: ExtractOptions | None) -> str:
    """A key that is the same for two sets of options only if they parse a page the same way."""
    return hashlib.sha256(orjson.dumps([PARSER_VERSION, extraction])).hexdigest()[:16]


def save(parsed: ParsedPage) -> bytes:
    """Serialises a parsed page.

    Empty for a challenge, soft 404 or refresh, which is parsed anew.
    """
    visible, main = parsed.visible, parsed.main
    if visible is None:
        return b""
    fields = parsed.fields and {**parsed.fields, "links": None}
    if fields and main and fields["markdown"] == main.markdown:
        fields["markdown"] = None
    fingerprint = parsed.fingerprint and parsed.fingerprint.hex()
    about = (visible.title, visible.text, visible.lines, visible.images)
    found = (parsed.links, list(parsed.hidden), parsed.is_shell, fields, parsed.matched)
    of_document = [parsed.media_type] if parsed.media_type else []
    return orjson.dumps([*found, fingerprint, about, parsed.signals, main, *of_document])


def load(saved: bytes) -> ParsedPage:
    """Restores a page that `save` serialised under this `PARSER_VERSION`."""
    links, hidden, is_shell, fields, matched, *rest = orjson.loads(saved)
    fingerprint, about, signals, main, *of_document = rest
    if fields:
        fields["links"] = [{"url": url, "text": text} for url, text in links.items()]
        if fields["markdown"] is None:
            fields["markdown"] = main["markdown"]
    title, text, lines, images = about
    return ParsedPage(
        links,
        set(hidden),
        is_shell=is_shell,
        visible=VisibleContent(title, text, lines, images, list(links)),
        signals=Signals(**signals),
        main=main and MainContent(**main),
        fingerprint=fingerprint and bytes.fromhex(fingerprint),
        fields=fields,
        matched=matched,
        media_type=of_document[0] if of_document else None,
    )
