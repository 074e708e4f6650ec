"""Parsed pages are reused by `PARSER_VERSION`, so it must rise when pages are read otherwise."""

import hashlib
from pathlib import Path

from crawlerproj.extract import ExtractOptions, read_page, saving
from crawlerproj.extract.model import PARSER_VERSION

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("examples/site/**/*.html"), *ROOT.glob("tests/pages/*.html")])
EXTRACTIONS = [
    None,
    ExtractOptions(),
    ExtractOptions(text=True, full=True),
    ExtractOptions(comments=True, extract={"h": "h1"}),
]
# Add a line for each new version. A digest that was released never changes.
DIGESTS = {2: "ba16bd181f4c1d78"}


def parsed_pages():
    for path in PAGES:
        data = path.read_text(encoding="utf-8").encode()  # Whatever git did to its line ends.
        for extraction in EXTRACTIONS:
            yield read_page(data, f"https://example.com/a/{path.name}", "utf-8", extraction)


def test_pages_are_read_as_this_version_read_them():
    digest = hashlib.sha256(b"".join(map(saving.save, parsed_pages()))).hexdigest()[:16]

    assert digest == DIGESTS.get(PARSER_VERSION), "raise PARSER_VERSION, and add its digest"


def test_a_saved_page_is_loaded_whole():
    for parsed in parsed_pages():
        saved = saving.save(parsed)
        loaded = saving.load(saved)

        assert (saving.save(loaded), loaded.fields) == (saved, parsed.fields)
