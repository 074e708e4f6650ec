"""A ledger of every released format opens whole. Each in tests/ledgers is of examples/site."""

import gzip
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from support.postgres import Postgres

from crawlerproj.store.database import SCHEMA_VERSION
from crawlerproj.store.postgres.folder import SCHEMA_VERSION as POSTGRES_VERSION

LEDGERS = Path(__file__).parents[1] / "ledgers"
SEED = "http://127.0.0.1:8765/"


@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION + 1))
def test_it_is_exported_explained_and_crawled_again_offline(crawl, version):
    crawl.out.mkdir()
    packed = (LEDGERS / f"version-{version}.db.gz").read_bytes()
    (crawl.out / "crawl.db").write_bytes(gzip.decompress(packed))

    assert_opens_whole(crawl)


@pytest.mark.parametrize("version", range(1, POSTGRES_VERSION + 1))
def test_so_is_one_in_postgresql(crawl, postgres_programs, version):
    """From `pg_dump --inserts --no-owner --no-privileges`, less its lines for psql."""
    dump = gzip.decompress((LEDGERS / f"postgres-{version}.sql.gz").read_bytes())
    with closing(Postgres(postgres_programs)) as server:
        with psycopg.connect(server.url) as connection:
            connection.execute(dump)

        assert_opens_whole(crawl, store=server.url, crawl_id="example")


def assert_opens_whole(crawl, **options):
    where = [crawl.out, *(f"--{name.replace('_', '-')}={options[name]}" for name in options)]
    exported = crawl.command("export", *where, "--formats", "jsonl,html").records
    explained = crawl.command("explain", *where, "/drafts/next-season.html").stdout
    again = crawl(SEED, cache="offline", **options)

    assert len(exported) == 15
    assert "robots" in explained
    assert (again.verdict, again.urls) == ("complete", [record["url"] for record in exported])
