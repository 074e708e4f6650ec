"""What is taken from a sitemap's bytes, and what is said of the rest."""

import gzip

import pytest

from crawlerproj.engine.fetch.sitemap_files import MAX_BYTES, MAX_URLS, SitemapFile

SITE = "https://example.com"


def url_set(*locations: str) -> bytes:
    entries = "".join(f"<url><loc>{location}</loc></url>" for location in locations)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'<?xml version="1.0"?><urlset xmlns="{namespace}">{entries}</urlset>'.encode()


def read(body: bytes) -> tuple[SitemapFile, list[str]]:
    file = SitemapFile(body, f"{SITE}/sitemap.xml")
    return file, [url.removeprefix(SITE) for url in file.urls()]


@pytest.mark.parametrize(
    "body",
    [
        url_set(f"\n {SITE}/a?x=1&amp;y=2 ", f"{SITE}/b#top"),
        url_set(f"{SITE}/a?x=1&y=2", "/b"),
        url_set(f"<![CDATA[{SITE}/a?x=1&y=2]]>", f"{SITE}/&#98;"),
        b"\xef\xbb\xbf\n\n" + url_set(f"{SITE}/a?x=1&amp;y=2", f"{SITE}/b"),
        gzip.compress(f"{SITE}/a?x=1&y=2\r\n\r\n{SITE}/b".encode()),
    ],
    ids=["plain", "bare ampersand", "cdata", "byte order mark", "gzipped text"],
)
def test_every_spelling_gives_the_same_urls(body):
    file, paths = read(body)

    assert paths == ["/a?x=1&y=2", "/b"]
    assert (file.is_sitemap, file.cut, file.damaged, file.invalid) == (True, "", False, 0)


@pytest.mark.parametrize(
    "body", [b"", b"<", b"<?xml?>", b"Not found", b"<!doctype html><p>Hi", b"<rss/>", b"\x1f\x8bno"]
)
def test_other_files_are_no_sitemaps(body):
    assert not SitemapFile(body, f"{SITE}/sitemap.xml").is_sitemap


def test_entries_that_are_no_web_urls_are_counted():
    file, paths = read(url_set("mailto:a@example.com", "", "/" + "x" * 3000, "/a"))

    assert (paths, file.invalid) == (["/a"], 3)


def test_a_file_that_breaks_off_is_damaged_and_gives_no_half_url():
    whole = url_set("/first", "/second")

    file, paths = read(whole[: whole.index(b"cond")])

    assert (paths, file.damaged) == (["/first"], True)


@pytest.mark.parametrize(("count", "cut"), [(MAX_URLS, ""), (MAX_URLS + 1, "50,000 URLs")])
def test_urls_past_the_protocols_limit_are_cut(count, cut):
    file, paths = read(f"{SITE}/a\n".encode() * count)

    assert (len(paths), file.cut) == (MAX_URLS, cut)


def test_inflating_stops_at_the_protocols_size():
    head, tail = url_set("/early", "/late").split(b"</url>", 1)
    megabyte = gzip.compress(b" " * 2**20)
    body = gzip.compress(head + b"</url>") + megabyte * (MAX_BYTES >> 15) + gzip.compress(tail)

    file, paths = read(body)

    assert (paths, file.cut, file.damaged) == (["/early"], "50 MB", False)


def test_an_entity_reads_no_local_file(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("secret")
    doctype = f'<!DOCTYPE urlset [<!ENTITY file SYSTEM "{private.as_uri()}">]>'

    _, paths = read(f"{doctype}<urlset><url><loc>/&file;</loc></url></urlset>".encode())

    assert "secret" not in "".join(paths)
