"""links.csv: a row for each link of each page, with what became of its target."""

import codecs
from collections.abc import Iterator

from crawlerproj.formats.base import LinkRow, Pages, single_file
from crawlerproj.formats.table import csv_rows


def _table(pages: Pages) -> Iterator[bytes]:
    yield codecs.BOM_UTF8
    yield from csv_rows(LinkRow._fields, pages.links())


LINKS = single_file("links", "links.csv", _table)
