"""Telling a page from any other response."""

import pytest

from crawlerproj.rules.media import charset, is_page, may_be_page


@pytest.mark.parametrize(
    ("content_type", "start"),
    [
        ("TEXT/HTML; charset=utf-8", b"only words"),
        ("text/html, text/html", b""),
        ("application/xhtml+xml", b"<?xml version='1.0'?><html>"),
        ("text/html", "<p>wide".encode("utf-16")),
        ("text/html; charset=UTF-16LE", "<p>wide".encode("utf-16-le")),
        ("", b"\xef\xbb\xbf\n<!DOCTYPE HTML>"),
        ("*/*", b"<!-- a comment --><p>"),
    ],
)
def test_html_is_a_page_by_its_type_or_failing_that_its_bytes(content_type, start):
    assert is_page(content_type, start)


@pytest.mark.parametrize(
    ("content_type", "start"),
    [
        ("text/plain", b"<html>"),
        ("", b"only words"),
        ("", b"<?xml version='1.0'?><rss>"),
        ("text/html", b"%PDF-1.7"),
        ("text/html", b"\x7fELF\0\0"),
        ("text/html; charset=iso-8859-16", b"\x7fELF\0\0"),
    ],
)
def test_other_types_and_mislabelled_binaries_are_no_pages(content_type, start):
    assert not is_page(content_type, start)


def test_the_header_alone_rules_out_only_a_declared_other_type():
    assert list(filter(may_be_page, ["", "text/html", "image/png"])) == ["", "text/html"]


@pytest.mark.parametrize(
    ("parameters", "name"), [(";charset=utf-8", "utf-8"), ('; Charset="gbk"', "gbk"), ("", None)]
)
def test_the_charset_is_read_however_it_is_written(parameters, name):
    assert charset(f"text/html{parameters}") == name
