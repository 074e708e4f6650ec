"""`select` and `extract`, as options and on a page."""

import pytest

from crawlerproj.errors import UsageError
from crawlerproj.extract import ExtractOptions, read_page
from crawlerproj.inputs.load import load_options

SHOP = """<html><head><meta property="og:type" content="product">
<script type="application/ld+json">{"sku": "K-7"}</script></head><body>
<nav><a href="/">Home</a></nav>
<div class="card"><h1>Ket<b>tle</b></h1><p>Steel</p><p>1.7 litres<br>2 kW</p>
<script>x()</script></div>
<img alt="No source"><img src="../img/kettle.png" alt="Kettle">
<a class="tag" href="steel#all">steel</a><a class="tag" href="mailto:shop@example.com">ask</a>
<table><tr><th>Size</th><th>Price</th></tr><tr><td>S</td><td>12</td></tr></table>
</body></html>"""


def read(**recipe):
    return read_page(
        SHOP.encode(), "https://example.com/shop/kettle", None, ExtractOptions(**recipe)
    )


def options(**given):
    return load_options({"url": "https://example.com/", **given})


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("h1", "Kettle"),
        ("h1::text", "Kettle"),
        (".card", "Kettle Steel 1.7 litres 2 kW"),
        (["p"], ["Steel", "1.7 litres 2 kW"]),
        (".missing", None),
        ([".missing"], []),
        ("meta[property='og:type']::attr(content)", "product"),
        ("script[type='application/ld+json']", '{"sku": "K-7"}'),
        ("img::attr(src)", "https://example.com/img/kettle.png"),
        ("video::attr(src), img::attr(src)", "https://example.com/img/kettle.png"),
        (["a.tag::attr(href)"], ["https://example.com/shop/steel#all", "mailto:shop@example.com"]),
        (["a.tag::attr(class)"], ["tag", "tag"]),
        ("nav a", "Home"),
        ("//h1", "Kettle"),
        (["//div/text() | //p/text()"], ["Steel", "1.7 litres", "2 kW"]),
        ("//img/@src", "https://example.com/img/kettle.png"),
        ("(//td)[last()]", "12"),
        ("//th[.='Size' or .='a]']/following-sibling::th", "Price"),
        ("(count(//td))", "2"),
        ("(substring-before(//p[2], ' '))", "1.7"),
        ("(string(//video))", None),
    ],
)
def test_a_field_has_what_its_selector_names(rule, value):
    assert read(extract={"field": rule}).fields["extract"] == {"field": value}


def test_an_element_inside_another_match_is_selected_once():
    fields = read(select=["p", ".card"]).fields

    assert fields["texts"] == ["Kettle Steel 1.7 litres 2 kW"]
    assert fields["markdown"].count("Steel") == 1
    assert "x()" not in fields["markdown"]


def test_selected_elements_keep_the_order_of_the_page():
    assert read(select=["td", "nav", "h1"]).fields["texts"] == ["Home", "Kettle", "S", "12"]


def test_css_and_xpath_select_together_in_the_order_of_the_page():
    assert read(select=["//td", "nav", "//h1", "b"]).fields["texts"] == [
        "Home",
        "Kettle",
        "S",
        "12",
    ]


@pytest.mark.parametrize("rows", ["a.card", "//a[@class='card']"])
@pytest.mark.parametrize(
    ("rule", "values"),
    [
        ("i", ["12", None, "7"]),
        (["i"], [["12"], [], ["7"]]),
        ("./i", ["12", None, "7"]),
        ("//i", ["12", None, "7"]),
        ("(//u | //i)[1]", ["12", None, "7"]),
        ("/html//h1", ["Shop"] * 3),
        ("a::attr(id)", ["a", "b", "c"]),
        ("./@id", ["a", "b", "c"]),
        (":scope", ["Jug 12", "Bowl", "Mug 7"]),
        (".", ["Jug 12", "Bowl", "Mug 7"]),
    ],
)
def test_each_row_has_the_fields_of_its_own_item(rows, rule, values):
    page = b"""<h1>Shop</h1><a class=card id=a>Jug <i>12</i></a><a class=card id=b>Bowl</a>
        <a class=card id=c>Mug <i>7</i></a>"""
    extraction = ExtractOptions(rows=rows, extract={"field": rule})

    fields = read_page(page, "https://example.com/", None, extraction).fields

    assert fields["rows"] == [{"field": value} for value in values]
    assert "extract" not in fields


def test_a_field_that_is_only_outside_the_rows_has_not_matched():
    assert list(read(rows="tr", extract={"a": "td", "b": "h1"}).matched) == ["tr", "td"]


def test_selected_rows_are_still_a_table():
    lines = read(select=["tr"]).fields["markdown"].splitlines()

    assert (lines[0], lines[2]) == ("| Size | Price |", "| S | 12 |")


def test_links_outside_the_selection_are_still_found():
    assert "https://example.com/" in read(select=["h1"]).links


def test_a_page_says_which_selectors_matched():
    reading = read(select=["h1", "h2"], extract={"a": "img::attr(alt)", "b": "img::attr(id)"})

    assert list(reading.matched) == ["h1", "img::attr(alt)"]


def test_an_extracted_field_counts_towards_the_content_hash():
    hashes = {read(select=["h1"], extract={"f": css}).fields["content_hash"] for css in ("p", "td")}

    assert len(hashes) == 2


@pytest.mark.parametrize(
    ("typed", "selectors"),
    [
        ("main, .post", ["main", ".post"]),
        (":is(h1, h2), a[title='a,b']", [":is(h1, h2)", "a[title='a,b']"]),
        ("//p[contains(., 'a,]')], main", ["//p[contains(., 'a,]')]", "main"]),
        ("[role=main]", ["[role=main]"]),
        ('["h1, h2", "p"]', ["h1, h2", "p"]),
    ],
)
def test_a_string_of_selectors_is_split_at_its_own_commas(typed, selectors):
    assert options(select=typed).select == selectors


@pytest.mark.parametrize(
    ("typed", "rules"),
    [
        ("price=span[itemprop=price]", {"price": "span[itemprop=price]"}),
        ('tags=["a.tag"]', {"tags": ["a.tag"]}),
        ("sku=[data-sku]::attr(data-sku)", {"sku": "[data-sku]::attr(data-sku)"}),
        ("a=//a[@b='c' and contains(., 'd')]", {"a": "//a[@b='c' and contains(., 'd')]"}),
        ('{"title": "h1"}', {"title": "h1"}),
    ],
)
def test_a_rule_can_be_typed_as_a_string(typed, rules):
    assert options(extract=typed).extract == rules


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"select": ["div["]}, "select"),
        ({"select": ["//div["]}, "usable XPath"),
        ({"select": ["//div/text()"]}, "must find elements"),
        ({"rows": "(count(//a))"}, "must find elements"),
        ({"rows": ".card"}, "rows needs extract"),
        ({"click": "//button"}, "write CSS here"),
        ({"wait_for": "(//p)[1]"}, "write CSS here"),
        ({"extract": {"a": "//a[@id and has-class('x')]"}}, "unknown function"),
        ({"extract": {"a": "//a[b[contains(.)]]"}}, "takes 2 arguments"),
        ({"extract": {"a": "//a[re:test(., '(')]"}}, "unterminated"),
        ({"extract": {"a": "//a[re:test(., 'a+')]"}, "linear_regex": True}, "RE2"),
        ({"select": ["p::text"]}, "::text"),
        ({"select": [""]}, "select"),
        ({"extract": {"price": "p >"}}, "price"),
        ({"extract": {"price": "p::attr()"}}, "price"),
        ({"extract": {"price": ["p", "b"]}}, "a list of one"),
        ({"extract": {"price": 3}}, "price"),
        ({"extract": {"image": "a::attr(href), img::attr(src)"}}, "same ::attr"),
        ({"extract": "h1"}, "field=selector"),
    ],
)
def test_a_bad_selector_is_refused_by_name(given, named):
    with pytest.raises(UsageError, match=named):
        options(**given)
