"""How often an edit to one paragraph changes more than two chunk ids, on the pages of a crawl.

python benchmarks/chunks.py DIR
"""

import random
import statistics
import sys
from collections.abc import Callable

import crawlerproj
from crawlerproj.formats.blocks import blocks_of
from crawlerproj.formats.chunking import chunks_of
from crawlerproj.records import Page

SIZE, PARAGRAPHS = 512, 1000
EDITS: dict[str, Callable[[str], str]] = {
    "new first word": lambda text: f"Now {text}",
    "100 characters more": lambda text: text + " It grew on." * 8 + " So.",
    "400 characters more": lambda text: text + " It grows." * 40,
    "1,000 characters more": lambda text: text + " It grows." * 100,
    "cut to one word": lambda text: "Short.",
    "removed": lambda text: "",
    "a new one after it": lambda text: f"{text}\n\n{text[::-1]}.",
}


def ids(page: Page, markdown: str) -> set[str]:
    return {chunk.id for chunk in chunks_of(page | {"markdown": markdown}, SIZE)}


def main(folder: str) -> None:
    pages = [dict(page) for page in crawlerproj.open_crawl(folder).pages]
    sizes = [chunk.tokens for page in pages for chunk in chunks_of(page, SIZE)]
    print(f"{len(sizes):,} chunks, of a median of {statistics.median(sizes):.0f} tokens")
    paragraphs = [
        (page, block)
        for page in pages
        for block in blocks_of(page["markdown"])
        if block.text[0].isalpha() and "\n" not in block.text and len(block.text) > 60
    ]
    sample = random.Random(0).sample(paragraphs, min(PARAGRAPHS, len(paragraphs)))
    within = dict.fromkeys(EDITS, 0)
    for page, (text, start) in sample:
        markdown = page["markdown"]
        before = ids(page, markdown)
        for name, edit in EDITS.items():
            after = ids(page, markdown[:start] + edit(text) + markdown[start + len(text) :])
            within[name] += max(len(after - before), len(before - after)) <= 2
    for name, count in within.items():
        print(f"{name}: {count:,} of {len(sample):,} add at most two ids and delete at most two")


if __name__ == "__main__":
    main(sys.argv[1])
