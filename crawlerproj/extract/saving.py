"""A reading as JSON, so that a page that hasn't changed needn't be read again."""

import hashlib

import orjson

from crawlerproj import __version__
from crawlerproj.extract.page import Reading, Recipe
from crawlerproj.records import Gist


def recipe_name(recipe: Recipe | None) -> str:
    """The same for two recipes only if they read a page the same way."""
    return hashlib.sha256(orjson.dumps([__version__, recipe])).hexdigest()[:16]


def save(reading: Reading) -> bytes:
    """Empty for the rare page that is an impostor, which is read anew."""
    gist = reading.gist
    if gist is None:
        return b""
    fields = reading.fields and {**reading.fields, "links": None}
    fingerprint = reading.fingerprint and reading.fingerprint.hex()
    about = (gist.title, gist.text, gist.lines, gist.images)
    found = (reading.links, list(reading.hidden), reading.is_shell, fields, reading.matched)
    return orjson.dumps([*found, fingerprint, about])


def load(saved: bytes) -> Reading:
    links, hidden, is_shell, fields, matched, fingerprint, about = orjson.loads(saved)
    if fields:
        fields["links"] = [{"url": url, "text": text} for url, text in links.items()]
    title, text, lines, images = about
    return Reading(
        links,
        set(hidden),
        is_shell=is_shell,
        gist=Gist(title, text, lines, images, list(links)),
        fingerprint=fingerprint and bytes.fromhex(fingerprint),
        fields=fields,
        matched=matched,
    )
