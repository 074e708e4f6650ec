"""A ledger of every released format opens whole. The finished ones are of examples/site."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from support.applications import wiki
from support.postgres import Postgres

from crawlerproj.store.database import SCHEMA_VERSION
from crawlerproj.store.postgres.folder import SCHEMA_VERSION as POSTGRES_VERSION
from crawlerproj.urls import host_of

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


def test_a_crawl_that_was_interrupted_in_format_2_is_resumed(serve, crawl):
    """The fixture is of `wiki(40)`, interrupted at /wiki/20, with some of its views collected."""
    site = serve(wiki(40))
    crawl.out.mkdir()
    ledger = crawl.out / "crawl.db"
    ledger.write_bytes(gzip.decompress((LEDGERS / "interrupted-2.db.gz").read_bytes()))
    move_to(ledger, site.url())

    resumed = crawl(site.url())
    junk = sum("?" in path for path in resumed.paths)

    assert {f"/wiki/{n}" for n in range(40)} <= set(resumed.paths)
    assert "/wiki/3" not in site.fetched
    assert junk > 0
    changes = crawl(site.url()).report["changes"]
    assert (changes["view"], changes.get("gone")) == (junk, None)


def move_to(ledger, seed):
    """Gives the ledger's URLs the port that the site has now. Those in records stay as they are."""
    columns = {
        "runs": ["options", "rules"],
        "urls": ["key", "url", "host"],
        "answers": ["key", "url"],
        "pages": ["url"],
    }
    with closing(sqlite3.connect(ledger)) as database, database:
        for table, names in columns.items():
            for name in names:
                sql = f"UPDATE {table} SET {name} = replace({name}, ?, ?)"
                database.execute(sql, (host_of(SEED), host_of(seed)))


def assert_opens_whole(crawl, **options):
    where = [crawl.out, *(f"--{name.replace('_', '-')}={options[name]}" for name in options)]
    exported = crawl.command("export", *where, "--formats", "jsonl,html").records
    explained = crawl.command("explain", *where, "/drafts/next-season.html").stdout
    again = crawl(SEED, cache="offline", **options)

    assert len(exported) == 15
    assert "robots" in explained
    assert (again.verdict, again.urls) == ("complete", [record["url"] for record in exported])
