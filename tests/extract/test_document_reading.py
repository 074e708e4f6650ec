import pytest
from support.documents import docx, pdf

from crawlerproj.extract import ExtractOptions, UnreadableDocument, is_document, parse_body, saving
from crawlerproj.extract.documents.pdf import _without
from crawlerproj.extract.documents.process import DocumentProcesses
from crawlerproj.records import Body

URL = "https://example.com/file"


def body_of(reply):
    return Body(reply.body, reply.content_type)


@pytest.mark.parametrize(
    ("content_type", "start", "name", "expected"),
    [
        ("application/octet-stream", b"%PDF-1.7", "get?id=1", True),
        ("application/octet-stream", b"Notice: x\n%PDF-1.7", "a.pdf", True),
        ("application/epub+zip", bytes(40), "damaged.epub", True),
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


@pytest.mark.parametrize(
    ("lines", "are_kept"),
    [
        (["Total due: 480 pounds", "Total due: 95 pounds", "Total due: 1200 pounds"], True),
        (["Journal 12, page 341", "Journal 12, page 342", "Journal 12, page 343"], False),
        (["Issued in 2020"] * 3, False),
    ],
)
def test_last_lines_that_differ_in_more_than_a_page_number_are_content(lines, are_kept):
    file = pdf("Boats moor here.", "Fuel is sold there.", "Fees are due.", footer=lines)
    markdown = parse_body(body_of(file), URL, ExtractOptions()).fields["markdown"]
    assert [line in markdown for line in lines] == [are_kept] * 3


def test_a_pdf_whose_text_gives_no_title_has_that_of_its_metadata():
    file = pdf("it is till its fill " * 9, title="Tides &amp; fees")
    assert parse_body(body_of(file), URL, ExtractOptions()).fields["title"] == "Tides & fees"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Это русский текст для проверки кодировки файла.", "cp1251"),
        ("日本語の文章です。これは試験です。", "shift_jis"),
        ("Café crème à Noël, déjà vu pour les élèves.", "cp1252"),
        ("The fee is £5, and it\u2019s due at noon.", "cp1252"),
    ],
)
def test_a_text_that_names_no_charset_is_read_in_its_own(text, encoding):
    body = Body(text.encode(encoding), "text/plain")
    assert parse_body(body, URL, ExtractOptions()).fields["markdown"] == text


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


def test_a_header_is_taken_off_the_paragraph_that_it_was_joined_to():
    assert _without("Port guide 15 / 57 they moor.", ["Port guide 15 / 57"]) == "they moor."
