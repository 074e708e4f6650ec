"""Crawl a site, and keep a small vector store in step with it.

    python examples/vector_store.py https://example.com/docs/ --ask "How do I install it?"

Run it again whenever you like: only new chunks are embedded. It compares chunks.jsonl with what the
store holds, not with the run before, so it catches up after any crawls that it has missed.
"""

import argparse
import heapq
import json
import math
import re
import sqlite3
import zlib
from array import array
from contextlib import closing
from pathlib import Path

import crawlerproj

DIMENSIONS = 512
SCHEMA = """CREATE TABLE IF NOT EXISTS chunks
            (id TEXT PRIMARY KEY, url TEXT, title TEXT, text TEXT, vector BLOB)"""


def embed(text: str) -> bytes:
    """A unit vector of hashed words, which needs no model. Call your own model here."""
    vector = [0.0] * DIMENSIONS
    for word in set(re.findall(r"\w+", text.casefold())):
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    length = math.hypot(*vector) or 1
    return array("f", (value / length for value in vector)).tobytes()


def sync(store: sqlite3.Connection, chunks: Path, *, is_whole: bool) -> tuple[int, int]:
    """Returns how many chunks it added and how many it deleted.

    Unless the crawl `is_whole`, a page that it lacks may only be out of reach, and is kept.
    """
    left = dict(store.execute("SELECT id, url FROM chunks"))
    added, pages = 0, set()
    with store, chunks.open("rb") as lines:
        for chunk in map(json.loads, lines):
            pages.add(chunk["url"].partition("#")[0])
            if left.pop(chunk["id"], None) is None:
                chunk["vector"] = embed("\n".join([*chunk["headings"], chunk["text"]]))
                store.execute(
                    "INSERT INTO chunks VALUES (:id, :url, :title, :text, :vector)", chunk
                )
                added += 1
            else:  # Its anchor or its page's title may be new.
                store.execute("UPDATE chunks SET url = :url, title = :title WHERE id = :id", chunk)
        gone = [(name,) for name, url in left.items() if is_whole or url.partition("#")[0] in pages]
        store.executemany("DELETE FROM chunks WHERE id = ?", gone)
    return added, len(gone)


def nearest(
    store: sqlite3.Connection, question: str, count: int = 3
) -> list[tuple[str, str, bytes]]:
    asked = array("f", embed(question))
    return heapq.nlargest(
        count,
        store.execute("SELECT url, text, vector FROM chunks"),
        key=lambda row: sum(a * b for a, b in zip(asked, array("f", row[2]), strict=True)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Keep a small vector store in step with a site.")
    parser.add_argument("url")
    parser.add_argument("--out", default="crawls/vector-store", help="The crawl's folder.")
    parser.add_argument("--store", default="vectors.db", help="The store's file.")
    parser.add_argument("--ask", help="Show the chunks that are nearest to this question.")
    typed = parser.parse_args()
    try:
        crawl = crawlerproj.crawl(typed.url, out=typed.out, formats="chunks")
    except crawlerproj.CrawlError as error:
        raise SystemExit(f"The store is as it was. {error}") from None
    with closing(sqlite3.connect(typed.store)) as store:
        store.execute(SCHEMA)
        chunks = crawl.folder / "chunks.jsonl"
        added, deleted = sync(store, chunks, is_whole=crawl.verdict == "complete")
        print(f"The crawl was {crawl.verdict}: {added} embedded, {deleted} deleted.")
        for url, text, _ in nearest(store, typed.ask) if typed.ask else ():
            print(f"\n{url}\n{text}")


if __name__ == "__main__":
    main()
