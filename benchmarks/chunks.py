"""How often an edit to one paragraph changes more than two chunk ids, on the pages of a crawl.

python benchmarks/chunks.py DIR
"""

import random
import statistics
import sys
from collections.abc import Callable
from itertools import pairwise

import crawlerproj
from crawlerproj.formats.blocks import blocks_of, heading_of
from crawlerproj.formats.chunking import chunks_of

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


def sections(markdown: str) -> list[str]:
    """No chunk spans two, so only an edited one needs cutting again."""
    starts = [block.start for block in blocks_of(markdown) if heading_of(block.text)]
    return [markdown[start:end] for start, end in pairwise([0, *starts, len(markdown)])]


def ids(markdown: str) -> set[str]:
    return {chunk.id for chunk in chunks_of({"markdown": markdown}, SIZE)}


def main(folder: str) -> None:
    pages = [dict(page) for page in crawlerproj.open_crawl(folder).pages]
    sizes = [chunk.tokens for page in pages for chunk in chunks_of(page, SIZE)]
    print(f"{len(sizes):,} chunks, of a median of {statistics.median(sizes):.0f} tokens")
    paragraphs = [
        (section, block)
        for page in pages
        for section in sections(page["markdown"])
        for block in blocks_of(section)
        if block.text[0].isalpha() and "\n" not in block.text and len(block.text) > 60
    ]
    sample = random.Random(0).sample(paragraphs, min(PARAGRAPHS, len(paragraphs)))
    within = dict.fromkeys(EDITS, 0)
    for markdown, (text, start) in sample:
        before = ids(markdown)
        for name, edit in EDITS.items():
            after = ids(markdown[:start] + edit(text) + markdown[start + len(text) :])
            within[name] += max(len(after - before), len(before - after)) <= 2
    for name, count in within.items():
        print(f"{name}: {count:,} of {len(sample):,} add at most two ids and delete at most two")


if __name__ == "__main__":
    main(sys.argv[1])
