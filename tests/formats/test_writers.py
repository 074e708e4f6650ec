"""Each format, from plain records to bytes."""

import codecs
import csv
import io
import json
import re

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from crawlerproj.formats import FORMATS, html_file
from crawlerproj.formats.markdown import source_heading

SITE = "https://example.com"
A = {"url": f"{SITE}/a", "title": "Café", "markdown": "**One**", "text": "One", "links": []}
B = {"url": f"{SITE}/b", "title": "", "markdown": "Two", "text": "Two", "links": [{"url": SITE}]}


class Pages(list):
    main_content = False
    chunk_size = 512

    def anchors(self):
        return (() for _ in self)

    def local_file(self, url):
        return None

    def seeds(self):
        return iter([f"{SITE}/"])

    def records_json(self):
        return map(orjson.dumps, self)

    def records(self):
        return iter(self)

    def urls(self):
        return (record["url"] for record in self)

    def links(self):
        return iter(())

    def body_files(self):
        return map(html_file, self.urls())

    def bodies(self):
        return ((name, b"<p>caf\xe9") for name in self.body_files())


def files(name, *records):
    return {path: b"".join(chunks) for path, chunks in FORMATS[name].files(Pages(records))}


def written(name, *records):
    return files(name, *records)[FORMATS[name].path].decode("utf-8-sig")


def table(*records):
    return list(csv.DictReader(io.StringIO(written("csv", *records), newline="")))


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_writes_exactly_the_files_that_it_announces(name):
    assert list(files(name, A, B)) == list(FORMATS[name].names(Pages([A, B])))


@pytest.mark.parametrize("records", [[], [A], [A, B]])
def test_json_is_one_array_of_the_records(records):
    assert json.loads(written("json", *records)) == records


def test_no_kind_of_line_break_splits_a_json_line():
    record = {"title": "a\nb\rc\x0bd\x1ce\x85f\u2028g\u2029h"}
    assert list(map(json.loads, written("jsonl", record, A).splitlines())) == [record, A]


def test_csv_announces_utf8_to_spreadsheets():
    assert files("csv", A)["pages.csv"].startswith(codecs.BOM_UTF8)


def test_csv_has_a_column_for_any_pages_field_and_the_bulky_ones_last():
    first, second = table(A, B | {"words": 1})
    assert list(first) == ["url", "title", "words", "markdown", "text", "links"]
    assert (first["words"], second["words"]) == ("", "1")
    assert json.loads(second["links"]) == B["links"]


def test_a_long_csv_keeps_every_row_with_its_quotes_and_line_breaks():
    records = [{"text": f'{number}, "quoted"\r\nnext\n'} for number in range(2000)]
    assert table(*records) == records


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", " =1", "\t1", "\r1", "＝1"])
def test_no_csv_cell_or_heading_acts_as_a_formula(text):
    shown = "'" + text.replace("\r", " ")

    assert table({text: text}) == [{shown: shown}]


def test_markdown_has_a_header_then_each_page_under_its_source():
    assert written("markdown", A, B) == (
        "# example.com\n\n2 pages, each under a heading that links to its source.\n\n"
        f"## Source: [Café]({SITE}/a)\n\n**One**\n\n---\n\n"
        f"## Source: [{SITE}/b]({SITE}/b)\n\nTwo\n\n---\n"
    )


@given(st.lists(st.sampled_from([*"a_*[]()<>`\\!#~ \n", "&amp;"])).map("".join).filter(str.strip))
def test_any_title_reads_back_from_its_markdown_heading(title):
    url = f"{SITE}/a_(b?c&amp;d"
    _, inline, _ = MarkdownIt().parse(source_heading({"url": url, "title": title}))
    _, link, text, _ = inline.children
    assert (link.attrs["href"], text.content) == (url, " ".join(title.split()))


def test_text_puts_each_page_under_its_url():
    rule = "=" * 80
    assert written("text", A, B).split() == [A["url"], rule, "One", B["url"], rule, "Two"]


def test_urls_are_one_a_line():
    assert written("urls", A, B) == f"{SITE}/a\n{SITE}/b\n"


def test_html_keeps_the_bytes_that_were_served():
    assert files("html", A) == {html_file(A["url"]): b"<p>caf\xe9"}


def test_html_file_names_are_short_safe_and_distinct():
    paths = ["/", "/index.html", "/a", "/A", "/a/", "/a?b", "/..%2F..%2Fa", "/" + "a" * 999]
    names = {html_file(SITE + path) for path in paths}
    assert len(names) == len(paths)
    assert all(re.fullmatch(r"html/[a-z0-9][a-z0-9-]{,99}\.html", name) for name in names)
