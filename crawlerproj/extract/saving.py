"""A reading as JSON, so that a page that hasn't changed needn't be read again."""

import hashlib

import orjson

from crawlerproj.extract.page import Reading, Recipe
from crawlerproj.records import Gist, MainContent, Signals

# Stored readings are used only under the same number. Raise it whenever a page would be read or
# saved differently: tests/test_parser_version.py fails until then.
PARSER_VERSION = 2


def recipe_name(recipe: Recipe | None) -> str:
    """The same for two recipes only if they read a page the same way."""
    return hashlib.sha256(orjson.dumps([PARSER_VERSION, recipe])).hexdigest()[:16]


def save(reading: Reading) -> bytes:
    """Empty for the rare page that is an impostor, which is read anew."""
    gist, main = reading.gist, reading.main
    if gist is None:
        return b""
    fields = reading.fields and {**reading.fields, "links": None}
    if fields and main and fields["markdown"] == main.markdown:
        fields["markdown"] = None
    fingerprint = reading.fingerprint and reading.fingerprint.hex()
    about = (gist.title, gist.text, gist.lines, gist.images)
    found = (reading.links, list(reading.hidden), reading.is_shell, fields, reading.matched)
    return orjson.dumps([*found, fingerprint, about, reading.signals, main])


def load(saved: bytes) -> Reading:
    """For what `save` gave under this `PARSER_VERSION`."""
    *found, fingerprint, about, signals, main = orjson.loads(saved)
    links, hidden, is_shell, fields, matched = found
    if fields:
        fields["links"] = [{"url": url, "text": text} for url, text in links.items()]
        if fields["markdown"] is None:
            fields["markdown"] = main["markdown"]
    title, text, lines, images = about
    return Reading(
        links,
        set(hidden),
        is_shell=is_shell,
        gist=Gist(title, text, lines, images, list(links)),
        signals=Signals(**signals),
        main=main and MainContent(**main),
        fingerprint=fingerprint and bytes.fromhex(fingerprint),
        fields=fields,
        matched=matched,
    )
