"""chunks.jsonl: the site in passages that are ready to embed."""

from collections.abc import Iterator

import orjson

from crawlerproj.formats.base import Pages, single_file
from crawlerproj.formats.boilerplate import trimmed
from crawlerproj.formats.chunking import Chunk, chunks_of
from crawlerproj.formats.json import as_line


def site_chunks(pages: Pages, size: int) -> Iterator[Chunk]:
    """Every page's chunks, with their anchors and less the site's repeated blocks."""
    previous, ids = None, set[str]()
    for (record, markdown), anchors in zip(
        trimmed(pages, "markdown"), pages.anchors(), strict=True
    ):
        url = record.get("url")
        if url != previous:  # Another spider may yield several items of one page.
            ids.clear()
        previous = url
        for chunk in chunks_of(record, size, markdown, anchors):
            if chunk.id not in ids:
                ids.add(chunk.id)
                yield chunk


def _lines(pages: Pages) -> Iterator[bytes]:
    for chunk in site_chunks(pages, pages.chunk_size):
        fields = {name: value for name, value in chunk._asdict().items() if value is not None}
        yield as_line(orjson.dumps(fields))


CHUNKS = single_file("chunks", "chunks.jsonl", _lines)
