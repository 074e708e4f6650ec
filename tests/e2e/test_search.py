"""`Crawl.search` and `crawlerproj search`."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from support import library, page

from crawlerproj import UsageError, open_crawl
from crawlerproj.results.search import ranking
from crawlerproj.results.search.searching import search_pages
from crawlerproj.store.folder import SEARCH_INDEX, Folder
from e2e.test_read_only_folders import AS_A_USER

TEXTS = {
    "/init": "<h2 id='classes'>Classes</h2><p>Write __init__ first.</p>",
    "/plain": "<p>The init system is written in C.</p>",
    "/cpp": "<p>We don\u2019t use C++ in <a href='/plain?hiddenword'>ze<b>bra</b> parks</a>.</p>",
    "/tokyo": "<p>私は東京都に住む。 ฉันดื่มน้ำทุกวัน Café</p>",
}
KILLED_WHILE_INDEXING = """
import os, sys
from crawlerproj import open_crawl
from crawlerproj.results.search import indexing
from crawlerproj.store.search_index import SearchIndex

commit, commits = SearchIndex.commit, iter([True, True, False])
SearchIndex.commit = lambda index: commit(index) if next(commits) else os.kill(os.getpid(), 9)
indexing._SECONDS_A_COMMIT = 0
open_crawl(sys.argv[1]).search("zebra")
"""


@pytest.fixture
def site(serve):
    pages = {path: page(f"Part {len(text)}", body=text) for path, text in TEXTS.items()}
    return serve({"/": page("Home", *TEXTS), **pages})


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def found(folder, words, limit=10, **location):
    return [urlsplit(it.url).path for it in open_crawl(folder, **location).search(words, limit)]


def test_pages_with_every_word_come_first(serve, crawl, monkeypatch):
    apart = f"<h2>One</h2><p>zebra {'grass ' * 200}</p><h2>Two</h2><p>lion {'sand ' * 200}</p>"
    pages = {f"/{n}": page(f"Cat {n}", body=f"<p>A lion, number {n}.</p>") for n in range(6)}
    pages |= {"/one": page("Zebra", body="<p>zebra zebra</p>"), "/both": page("Plains", body=apart)}
    crawl(serve({"/": page("Home", *pages), **pages}).url(), depth=1)
    with closing(Folder(crawl.out)) as folder:
        for most in (2000, 3):  # At 3, "lion" is too common for all its passages to be read.
            monkeypatch.setattr(ranking, "_POSTINGS", most)
            matches, _ = search_pages(folder, folder.runs.numbered(1), "the Lions zebra", 2, 0, 60)
            assert [(urlsplit(it.url).path, it.lacking) for it in matches] == [
                ("/both", []),
                ("/one", ["Lions"]),
            ]


def test_what_a_reader_sees_is_found(site, crawl, monkeypatch):
    crawl(site.url(), depth=1)
    assert not (crawl.out / SEARCH_INDEX).exists()

    assert found(crawl.out, "__init__", 2) == ["/init", "/plain"]
    for words in ("C++", "don't", "Where are the zebras?", 'NEAR("zebra* OR ^x:', "zebra\0\ud800"):
        assert found(crawl.out, words) == ["/cpp"]
    for words in ("東京", "น้ำ", "cafe"):
        assert found(crawl.out, words) == ["/tokyo"]
    assert set(found(crawl.out, "tokyo")) == {"/tokyo"}  # Each of its passages has the URL's words.
    for words in ("hiddenword", '"', "*", "~9", "AND"):
        assert found(crawl.out, words) == []
    search = open_crawl(crawl.out).search
    assert search("page", 2) + search("page", 8, offset=2) == search("page")
    for arguments in ((" ",), ("a" * 2001,), ("a", 0), ("a", 1, -1), (None,)):
        with pytest.raises(UsageError):
            search(*arguments)

    [line] = crawl.command("search", crawl.out, "write", "first", "--json").stdout.splitlines()
    assert json.loads(line)["url"] == site.url("/init#classes")
    assert json.loads(line)["headings"][-1] == "Classes"
    assert json.loads(line)["text"] == "Classes\nWrite __init__ first."
    assert site.url("/cpp") in crawl.command("search", crawl.out, "C++", "--limit", 1).stdout

    best = search("page system")[0]
    monkeypatch.setattr(ranking, "_POSTINGS", 1)  # As if "page" were in a vast number of pages.
    assert search("page system")[0] == best


def test_the_index_outlasts_kills_damage_and_other_searches(site, crawl):
    crawl(site.url(), depth=1)
    index, search = crawl.out / SEARCH_INDEX, open_crawl(crawl.out).search
    with ThreadPoolExecutor(4) as threads:
        expected, *others = threads.map(search, ["page zebra"] * 4)
    assert expected
    assert others == [expected] * 3

    for damaged in (b"no database" * 100, index.read_bytes()[:9000]):
        index.write_bytes(damaged)
        assert search("page zebra") == expected

    index.unlink()
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_INDEXING, crawl.out], timeout=60)
    assert killed.returncode == -signal.SIGKILL
    assert search("page zebra") == expected

    index.unlink()
    with closing(sqlite3.connect(crawl.out / "crawl.db")) as ledger, ledger:
        ledger.execute("UPDATE pages SET record = x'00' WHERE url LIKE '%/plain'")
    result = crawl.command("search", crawl.out, "zebra")
    assert site.url("/cpp") in result.stdout
    assert "1 damaged page" in result.stderr


def test_a_recrawl_changes_what_is_found(site, crawl):
    crawl(site.url(), depth=1)
    assert found(crawl.out, "zebra") == ["/cpp"]
    site.routes["/init"] = page("Changed", body="<p>A zebra and an okapi.</p>")
    del site.routes["/cpp"]

    crawl(site.url(), depth=1)

    assert found(crawl.out, "zebra") == ["/init"]
    assert found(crawl.out, "classes") == []
    updated = open_crawl(crawl.out).search("page okapi")
    (crawl.out / SEARCH_INDEX).unlink()
    assert sorted(open_crawl(crawl.out).search("page okapi")) == sorted(updated)

    crawl(site.url("/tokyo"), fresh=True)
    assert not (crawl.out / SEARCH_INDEX).exists()
    assert found(crawl.out, "zebra cafe") == ["/tokyo"]


def test_a_running_crawl_is_searched(serve, crawl):
    site = serve(library(40))
    site.routes["/books/40"] = page("Last", body="<p>A zebra.</p>")
    gate = site.hold("/books/40")
    running = crawl.start(site.url(), concurrency=1)
    running.wait_at(gate)

    so_far = open_crawl(crawl.out)
    assert so_far.search("library")
    assert so_far.search("zebra") == []
    gate.open()

    assert running.finish().verdict == "complete"
    assert [it.title for it in so_far.search("zebra")] == ["Last"]


def test_a_ledger_in_postgres_is_searched(site, crawl, postgres):
    shared = {"store": postgres.url, "crawl_id": f"test-{uuid.uuid4().hex[:8]}"}
    crawl(site.url(), depth=1, **shared)

    assert found(None, "zebra", **shared) == ["/cpp"]
    flags = ("--store", shared["store"], "--crawl-id", shared["crawl_id"])
    for words in (["zebra"], ["zebra", "okapi"], [crawl.out, "zebra"]):
        assert crawl.command("search", *flags, *words).stdout.startswith(site.url("/cpp"))


def test_a_folder_that_can_only_be_read_is_searched(site, crawl):
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("root can write anywhere")
    crawl(site.url(), depth=1)
    before = set(crawl.out.iterdir())
    crawl.out.chmod(0o555)
    words = [sys.executable, "-m", "crawlerproj", "search", crawl.out, "zebra"]
    output = subprocess.check_output(AS_A_USER * (os.geteuid() == 0) + words, text=True, timeout=60)
    crawl.out.chmod(0o755)

    assert site.url("/cpp") in output
    assert set(crawl.out.iterdir()) == before
