"""The names and types of saved files, and the images of a record."""

import pytest

from crawlerproj.rules.files import file_name, images_of, last_segment, type_of


def name_of(url, media_type="application/pdf"):
    return file_name(url, last_segment(url), media_type)


@pytest.mark.parametrize(
    ("url", "media_type", "start", "end"),
    [
        ("http://a.test/Tide%20Table.PDF", "application/pdf", "files/a.test/tide-table-", ".pdf"),
        ("http://a.test:81/get.php?n=1", "image/png", "files/a.test-81/get-", ".png"),
        ("http://a.test/..%2F..%5Cx.exe", "application/pdf", "files/a.test/x-", ".pdf"),
        ("http://aux.test/nul.a.jpeg", "image/jpeg", "files/_aux.test/nul-a-", ".jpeg"),
        ("http://a.test/", "application/x-odd", "files/a.test/file-", ".bin"),
        ("http://a.test/" + "é" * 500, "image/webp", f"files/a.test/{'é' * 30}-", ".webp"),
    ],
)
def test_a_name_is_safe_and_ends_as_its_type_does(url, media_type, start, end):
    name = name_of(url, media_type)

    assert (name[: len(start)], name[len(start) + 16 :]) == (start, end)


def test_urls_that_differ_in_case_get_names_that_differ_in_more():
    assert name_of("http://a.test/A.pdf").lower() != name_of("http://a.test/a.pdf").lower()


def test_only_a_vague_type_gives_way_to_the_bytes_and_then_the_name():
    assert type_of("text/csv", "a.pdf", b"%PDF-1") == "text/csv"
    assert type_of("application/octet-stream", "a.zip", b"%PDF-1") == "application/pdf"
    assert type_of("", "a.zip", b"PK") == "application/zip"


def test_images_come_from_the_markdown_and_the_product_but_not_from_code():
    markdown = (
        '[![A \\] b](http://a.test/1_(x).png "Title")](http://a.test/page) ![](data:image/png,x)\n'
        "`![no](http://a.test/code.png)`\n```\n![no](http://a.test/block.png)\n```\n"
        "![](<http://a.test/2 b.svg#icon>)"
    )
    record = {"markdown": markdown, "product": {"images": ["http://a.test/3.jpg"]}}

    assert list(images_of(record)) == [
        "http://a.test/1_(x).png",
        "http://a.test/2%20b.svg",
        "http://a.test/3.jpg",
    ]
