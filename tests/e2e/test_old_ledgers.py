"""A ledger of every released format opens whole. Each in tests/ledgers is of examples/site."""

import gzip
from pathlib import Path

import pytest

from crawlerproj.store.database import SCHEMA_VERSION

LEDGERS = Path(__file__).parents[1] / "ledgers"
SEED = "http://127.0.0.1:8765/"


@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION + 1))
def test_it_is_exported_explained_and_crawled_again_offline(crawl, version):
    crawl.out.mkdir()
    packed = (LEDGERS / f"version-{version}.db.gz").read_bytes()
    (crawl.out / "crawl.db").write_bytes(gzip.decompress(packed))

    exported = crawl.command("export", crawl.out, "--formats", "jsonl,html").records
    explained = crawl.command("explain", crawl.out, "/drafts/next-season.html").stdout
    again = crawl(SEED, cache="offline")

    assert len(exported) == 15
    assert "robots" in explained
    assert (again.verdict, again.urls) == ("complete", [record["url"] for record in exported])
