"""`explain`, `diff` and `export --out` on a folder that the user can only read."""

import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import library

from crawlerproj.store.database import SCHEMA_VERSION

LEDGERS = Path(__file__).parents[1] / "ledgers"
# Root obeys a file's permissions only without these capabilities.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]


@pytest.fixture
def read(crawl):
    """Runs a command on the folder, made read-only, and checks that no file there changes."""
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("root can write anywhere")

    def run(command, *arguments):
        before = {path: path.read_bytes() for path in crawl.out.iterdir()}
        for path in before:
            path.chmod(0o444)
        crawl.out.chmod(0o555)
        words = [sys.executable, "-m", "crawlerproj", command, crawl.out, *arguments]
        done = subprocess.run(
            AS_A_USER * (os.geteuid() == 0) + words, capture_output=True, text=True, timeout=60
        )
        crawl.out.chmod(0o755)
        assert {path: path.read_bytes() for path in crawl.out.iterdir()} == before
        return done.stdout + done.stderr

    return run


@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION + 1))
def test_a_ledger_of_any_format_is_read(crawl, read, tmp_path, version):
    crawl.out.mkdir()
    packed = (LEDGERS / f"version-{version}.db.gz").read_bytes()
    (crawl.out / "crawl.db").write_bytes(gzip.decompress(packed))

    assert "skipped as robots" in read("explain", "/drafts/next-season.html")
    assert "15 added" in read("diff")
    assert "--out" in read("export")
    assert "urls.txt" in read("export", "--formats", "urls", "--out", tmp_path / "copy")
    assert len((tmp_path / "copy/urls.txt").read_text().split()) == 15


@pytest.mark.parametrize("has_index", [True, False])
def test_what_a_killed_crawl_left_in_the_log_is_seen(serve, crawl, read, has_index):
    site = serve(library(3))
    gate = site.hold("/books/3")
    crawl.start(site.url()).kill_at(gate)
    if not has_index:
        (crawl.out / "crawl.db-shm").unlink()

    assert (crawl.out / "crawl.db-wal").stat().st_size
    assert "collected" in read("explain", "/books/1")
    assert "queued" in read("explain", "/books/3")


def test_an_export_elsewhere_overwrites_no_other_crawl_or_file(serve, crawl, tmp_path):
    site = serve(library(1))
    crawl(site.url())
    crawl(site.url(), out=tmp_path / "other")
    (tmp_path / "context.md").write_text("Mine.")

    exits = [crawl.command("export", crawl.out, "--out", out).exit for out in ("other", ".")]

    assert (exits, (tmp_path / "context.md").read_text()) == ([2, 2], "Mine.")
