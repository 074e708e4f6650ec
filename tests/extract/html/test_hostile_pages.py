"""A page that is built to be costly is read in proportion to its size, or refused by name."""

import pytest

from crawlerproj.extract import ExtractOptions, read_page
from crawlerproj.extract.html.parsing import PageTooComplex

LEFT_OPEN = "<p>" + "".join(f"<b id={number}>" for number in range(20))


def fields_of(body):
    recipe = ExtractOptions(text=True, full=True)
    return read_page(body.encode(), "https://example.com/", "utf-8", recipe).fields


REFUSED = {
    "nested divs": (lambda: "<div>" * 100_000, "10,000 elements nested 128 deep"),
    "nested tables": (lambda: "<table><td>" * 100_000, "10,000 elements nested 128 deep"),
    "deep text": (lambda: "<div>" * 200 + "word " * 300_000, "1,000,000 characters nested"),
    "a million links": (lambda: "<a href=a>a</a>" * 1_000_000, "1,500,000 tags"),
    "unclosed links": (lambda: "<a href=a>" * 400_001, "400,000 links"),
    "reopened tags": (lambda: LEFT_OPEN + "<p>a" * 1_000_000, "1,000,000 elements"),
    "reopened tags in a template": (
        lambda: "<TEMPLATE>" + LEFT_OPEN + "<p>a" * 1_000_000,
        "1,000,000 elements",
    ),
    "a reopened long link": (
        lambda: f"<p><a href={'a' * 100_000}>" + "<p>a" * 10_000,
        "64,000,000 characters",
    ),
    "a long base": (
        lambda: f"<base href=/{'a' * 100_000}/>" + "<a href=a>a</a>" * 10_000,
        "64,000,000 characters",
    ),
    "a long class": (
        lambda: f"<div class='{'a ' * 100_000}'>" + "<p>a" * 10_000,
        "10,000 characters",
    ),
    "many attributes": (
        lambda: f"<div {' '.join(f'a{number}' for number in range(20_000))}>" + "<p>a" * 10_000,
        "1,000 attributes",
    ),
}


@pytest.mark.parametrize(("build", "limit"), REFUSED.values(), ids=REFUSED)
def test_a_page_past_a_limit_is_refused_with_its_name(build, limit):
    with pytest.raises(PageTooComplex, match=limit):
        fields_of(build())


READ = {
    "huge spans": "<table>" + "<tr><td colspan=1000 rowspan=65534>a<td>b" * 1_000,
    "endless digits in a span": f"<table><tr><td colspan={'9' * 5_000}>a<td>b<tr><td>c<td>d",
    "one wide row": "<table><tr>" + "<th>a" * 2_000 + "<tr><td>b" * 2_000,
    "one long cell": f"<table><tr><th rowspan=9999>{'a' * 50_000}<th>b" + "<tr><td>c" * 2_000,
    "unclosed fonts": "<font><div>a" * 1_000,
    "nested lists": "<ul><li>a" * 1_000,
    "nested tables": "<table><tr><th>a<th>b<tr><td>c<td>" * 100,
    "nested superscripts": "<sup>a" * 1_000,
    "nested roots": "<math>" + "<msqrt>" * 1_000 + "<mi>a",
    "nested code": "<pre><div>a" * 1_000,
    "unclosed formulas": "<script src=mathjax.js></script>" + r"\( a \[ " * 50_000,
    "our own element names": "<x-grid><x-cell><x-label><x-formula>a" * 100,
}


@pytest.mark.parametrize("body", READ.values(), ids=READ)
def test_output_stays_in_proportion_to_the_page(body):
    fields = fields_of(body + "<p>End")
    for output in (fields["markdown"], fields["text"]):
        assert "End" in output
        assert len(output) < 20 * len(body)


def test_a_large_index_is_read_whole():
    entry = "<dt><a href=/{0}>name{0}</a> in <a href=/c>C</a></dt><dd><div>Words</div></dd>"
    fields = fields_of("<dl>" + "".join(map(entry.format, range(15_000))))
    assert len(fields["links"]) == 15_001
    assert "name14999" in fields["markdown"]
