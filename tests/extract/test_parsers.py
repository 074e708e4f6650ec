"""Telling a page from any other response, and choosing its parser."""

import pytest

from crawlerproj.content_types import charset
from crawlerproj.extract import (
    ExtractOptions,
    ParsedPage,
    is_page,
    may_be_page,
    parse_body,
    parsers,
)
from crawlerproj.extract.model import Parser
from crawlerproj.records import Body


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


@pytest.mark.parametrize("media_type", ["text/html", "", "text/plain"])
def test_a_body_is_parsed_in_the_charset_of_its_header(media_type):
    body = Body("<title>Привет</title>".encode("koi8-r"), f"{media_type}; charset=koi8-r")

    assert parse_body(body, "https://example.com/", ExtractOptions()).fields["title"] == "Привет"


@pytest.mark.parametrize("content_type", ["application/pdf", "", "text/html"])
def test_a_new_parser_gets_its_documents_however_they_are_labelled(monkeypatch, content_type):
    parsed = ParsedPage({}, set())
    pdf = Parser(
        ["application/pdf"],
        lambda start: start.startswith(b"%PDF-"),
        lambda *_: False,
        lambda *_: parsed,
    )
    monkeypatch.setattr(parsers, "_PARSERS", (*parsers._PARSERS, pdf))
    monkeypatch.setitem(parsers._BY_MEDIA_TYPE, "application/pdf", pdf)

    assert is_page(content_type, b"%PDF-1.7")
    assert parse_body(Body(b"%PDF-1.7", content_type), "https://example.com/a", None) is parsed
