import pytest
from support.documents import docx, pdf

from crawlerproj.extract import ExtractOptions, UnreadableDocument, is_document, parse_body, saving
from crawlerproj.extract.documents.process import DocumentProcesses
from crawlerproj.records import Body

URL = "https://example.com/file"


def body_of(reply):
    return Body(reply.body, reply.content_type)


@pytest.mark.parametrize(
    ("content_type", "start", "name", "expected"),
    [
        ("application/octet-stream", b"%PDF-1.7", "get?id=1", True),
        ("text/html", b"%PDF-1.7", "a.php", True),
        ("application/octet-stream", b"# Notes", "a.md", True),
        ("application/octet-stream", b"PK\x03\x04" + bytes(26) + b"src/a.c", "a.zip", False),
        ("application/vnd.ms-excel", b"a,b\n1,2", "a.csv", False),
        ("text/plain", b"Permission is granted", "LICENSE", True),
        ("text/plain", b"Closed today", "v1.2/a.txt?b=c.d", True),
        ("text/plain", b"import os", "a.py", False),
        ("text/plain", b"12:00 started", "a.log", False),
        ("text/plain", b'{"a": 1}', "api", False),
        ("text/plain", b"User-agent: *", "robots.txt", False),
        ("text/plain", b"https://a.example/\nhttps://a.example/b\n", "sitemap.txt", False),
        ("text/html", b"<p>Hello", "a.txt", False),
    ],
)
def test_what_is_a_document(content_type, start, name, expected):
    assert is_document(content_type, start, f"https://example.com/{name}") is expected


def test_a_pdf_loses_its_footers_and_says_where_each_page_starts():
    texts = ["Boats moor here.", "", "Fuel is sold there.", "Fees are due at noon."]
    file = pdf(*texts, footer="Harbour guide, page {}")
    parsed = parse_body(body_of(file), URL, ExtractOptions())
    markdown, starts = parsed.fields["markdown"], parsed.fields["page_offsets"]
    ends = [*starts[1:], None]
    assert [markdown[a:b].strip() for a, b in zip(starts, ends, strict=True)] == texts
    assert saving.load(saving.save(parsed)).media_type == "application/pdf"


def test_selectors_see_a_document_as_html():
    body = Body(b"# Fees\n\nSee [the list](list).\n\n## Fuel\n", "text/markdown")
    options = ExtractOptions(select=["h2"], extract={"name": "h1"}, data=["product"])
    fields = parse_body(body, URL, options).fields
    assert (fields["markdown"].strip(), fields["extract"]) == ("## Fuel", {"name": "Fees"})
    assert fields["product"] is None
    assert parse_body(body, URL, ExtractOptions(data=["product"], only="product")).fields is None


def test_too_many_pages_are_refused_and_not_cut_short():
    with pytest.raises(UnreadableDocument, match="5,000 pages"):
        parse_body(body_of(pdf(*["Text"] * 5000)), URL, None)


@pytest.mark.parametrize(
    ("bounds", "reason"), [({"most_seconds": 0}, "within 0 s"), ({"most_bytes": 2**20}, "1 MiB")]
)
def test_a_reader_is_bounded(bounds, reason):
    processes = DocumentProcesses(**bounds)
    with pytest.raises(UnreadableDocument, match=reason):
        processes.read(body_of(docx("word " * 2_000_000)), URL, None)
    processes.close()
