"""Reading the taxonomy. The rows here are made up, in the layout of the IAB's file."""

import pytest
from support import Reply, in_turn, status

from crawlerproj.errors import UsageError
from crawlerproj.models import user_cache
from crawlerproj.models.taxonomy import Category, load_taxonomy

HEADER = (
    "Relational ID System\t\t\tTiered Categories\t\t\t\tExtension\r\n"
    "Unique ID\tParent\tName\tTier 1\tTier 2\tTier 3\tTier 4\t\r\n"
)
TSV = (
    f"{HEADER}1\t\tFood\tFood\t\t\t\t\r\n"
    "v9i3On\t1\tCafés\tFood\tCafés\t\t\tSCD\r\n"
    "3\t1\tEspresso\tFood\tCafés\tEspresso\t\t\r\n"
)
CATEGORIES = {
    "1": Category("1", "Food", ("Food",)),
    "v9i3On": Category("v9i3On", "Cafés", ("Food", "Cafés")),
    "3": Category("3", "Espresso", ("Food", "Cafés", "Espresso")),
}


@pytest.fixture
def read(tmp_path):
    def load(content):
        path = tmp_path / "taxonomy.tsv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_taxonomy(path)

    return load


@pytest.fixture
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    monkeypatch.setattr(user_cache, "user_cache_path", lambda *_, **__: folder)
    monkeypatch.setenv("no_proxy", "*")
    return folder


def test_paths_come_from_the_tiers_and_not_from_the_parent(read):
    assert read(TSV).categories == CATEGORIES


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(TSV.encode("utf-8-sig"), id="byte order mark"),
        pytest.param(TSV.encode("utf-16"), id="UTF-16"),
        pytest.param(TSV.replace("\r\n", "\r"), id="carriage returns"),
        pytest.param(TSV.replace("\t", ","), id="commas"),
        pytest.param(TSV.replace("\t", ";").replace("Food", '"Food"'), id="semicolons"),
        pytest.param(TSV.replace("\t", " \t "), id="padding"),
        pytest.param(TSV.partition("\n")[2], id="one header row"),
        pytest.param(f"Our copy\n\n{TSV}\t\t\t\n\nSaved on Monday\n", id="title and note"),
        pytest.param(TSV + TSV.partition("\n")[2], id="pasted twice"),
    ],
)
def test_it_is_the_same_however_it_was_saved(read, content):
    taxonomy = read(content)

    assert (taxonomy.categories, taxonomy.digest) == (CATEGORIES, read(TSV).digest)


def test_another_category_changes_the_digest(read):
    assert read(TSV.replace("Espresso", "Tea")).digest != read(TSV).digest


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row"),
        ("<!doctype html><title>The file's page on GitHub</title>", "no header row"),
        (HEADER, "no categories"),
        (b"PK\x03\x04", "workbook"),
        (TSV.encode("cp1252"), "line 4 is not UTF-8"),
        (TSV + "\t\tPets\tPets\n", "line 6 lacks its Unique ID"),
        (TSV + "1\t\tPets\tPets\n", "line 6 repeats the ID 1"),
        (TSV + "4\t1\tTea\tFood", "line 6 has the Name 'Tea' but the tier 'Food'"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)


def test_it_is_downloaded_once(serve, cache):
    site = serve({"/iab.tsv": TSV})

    both = [load_taxonomy(None, site.url("/iab.tsv")).categories for _ in range(2)]

    assert (both, site.fetched) == ([CATEGORIES] * 2, ["/iab.tsv"])


def test_a_damaged_copy_is_downloaded_again(serve, cache):
    site = serve({"/": TSV})
    load_taxonomy(None, site.url())
    [copy] = cache.iterdir()
    copy.write_bytes(b"\0" * 100)

    assert load_taxonomy(None, site.url()).categories == CATEGORIES
    assert copy.read_bytes() == TSV.encode()


def test_a_cache_that_cannot_be_written_does_no_harm(serve, cache):
    cache.write_text("A file where the folder should be.")

    assert load_taxonomy(None, serve({"/": TSV}).url()).categories == CATEGORIES


@pytest.mark.parametrize(
    "fault",
    [
        status(404),
        "<title>Sign in to this network</title>",
        Reply(TSV, headers={"Content-Length": "9999", "Connection": "close"}),
    ],
    ids=["missing", "captive portal", "cut short"],
)
def test_a_failed_download_says_what_to_do_and_is_not_kept(serve, cache, fault):
    site = serve({"/": in_turn(fault, TSV)})

    with pytest.raises(UsageError, match=r"can't download.*taxonomy=FILE"):
        load_taxonomy(None, site.url())

    assert not cache.exists()
    assert load_taxonomy(None, site.url()).categories == CATEGORIES
