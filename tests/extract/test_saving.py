"""Stored readings are reused by `PARSER_VERSION`, so it must rise when pages are read otherwise."""

import hashlib
from pathlib import Path

from crawlerproj.extract import ExtractOptions, read_page, saving

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("examples/site/**/*.html"), *ROOT.glob("tests/pages/*.html")])
RECIPES = [
    None,
    ExtractOptions(),
    ExtractOptions(text=True, full=True),
    ExtractOptions(comments=True, extract={"h": "h1"}),
]
# Add a line for each new version. A digest that was released never changes.
DIGESTS = {2: "acb865843ef03e0a"}


def readings():
    for path in PAGES:
        data = path.read_text(encoding="utf-8").encode()  # Whatever git did to its line ends.
        for recipe in RECIPES:
            yield read_page(data, f"https://example.com/a/{path.name}", "utf-8", recipe)


def test_pages_are_read_as_this_version_read_them():
    digest = hashlib.sha256(b"".join(map(saving.save, readings()))).hexdigest()[:16]

    assert digest == DIGESTS.get(saving.PARSER_VERSION), "raise PARSER_VERSION, and add its digest"


def test_a_saved_reading_is_loaded_whole():
    for reading in readings():
        saved = saving.save(reading)
        loaded = saving.load(saved)

        assert (saving.save(loaded), loaded.fields) == (saved, reading.fields)
