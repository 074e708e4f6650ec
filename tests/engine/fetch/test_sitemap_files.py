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
    "body", [b"", b"<", b"<?xml?>", b"Not found", b"<!doctype html><p>Hi", b"<svg/>", b"\x1f\x8bno"]
)
def test_other_files_are_no_sitemaps(body):
    assert not SitemapFile(body, f"{SITE}/sitemap.xml").is_sitemap


RSS = f"""<rss xmlns:atom="http://www.w3.org/2005/Atom"><channel><link>{SITE}/home</link>
    <atom:link rel="self" href="/feed"/><image><url>/logo</url><link>/home</link></image>
    <item><title>A&nbsp;B</title><link> {SITE}/a?x=1&y=2 </link><guid>{SITE}/?p=1</guid>
      <comments>/comments</comments><description><![CDATA[<link>/quoted</link>]]></description></item>
    <item><guid>{SITE}/b</guid><enclosure url="/b.mp3"/></item>
    <item><guid isPermaLink="false">{SITE}/?p=3</guid></item><item><guid>4</guid></item>
    </channel></rss>"""
RDF = f"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">
    <channel><link>{SITE}/home</link></channel>
    <item><link>{SITE}/a?x=1&amp;y=2</link></item><item><link>{SITE}/b</link></item></r:RDF>"""
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/old/"><link href="/home"/>
    <entry><link rel="edit" href="/edit"/><link href="{SITE}/a?x=1&amp;y=2"/>
      <link type="application/pdf" href="/a.pdf"/><source><link href="/source"/></source></entry>
    <entry xml:base="../b"><link rel="alternate" type="text/html" href="#top"/></entry></feed>"""


@pytest.mark.parametrize("feed", [RSS, RDF, ATOM], ids=["RSS 2", "RSS 1", "Atom"])
def test_a_feed_gives_the_pages_of_its_entries_and_nothing_else(feed):
    file, paths = read(feed.encode())

    assert paths == ["/a?x=1&y=2", "/b"]
    assert (file.is_sitemap, file.damaged, file.invalid) == (True, False, 0)


def test_a_feed_that_breaks_off_is_damaged_and_gives_no_half_url():
    file, paths = read(RDF[: RDF.index("b</link>")].encode())

    assert (paths, file.damaged) == (["/a?x=1&y=2"], True)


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
