"""Which `//` of an XPath searches the item, and which the whole page."""

import pytest
import turbohtml

from crawlerproj.extract import ExtractOptions
from crawlerproj.extract.html.selectors import extracted
from crawlerproj.urls import Base

PAGE = """<h1>Blue jug</h1>
<ul><li><b>Red</b><i>1</i><b>Blue</b><i>2</i></li><li><b>Blue</b><i>3</i></li></ul>"""


@pytest.mark.parametrize(
    ("path", "on_page", "in_rows"),
    [
        ("//b[contains(//h1, .)]/following-sibling::i", "2", ["2", "3"]),
        ("//i[. = count(//b)]", "3", [None, "3"]),
        ("//u[@a = ']'] | //i", "1", ["1", "3"]),
        ("(count(//b[i[u]]) + count(//i))", "3", ["2", "1"]),
        ("(//i[1] + //i[1])", "2", ["2", "6"]),
        ("(//b and //h1)", "true", ["false", "false"]),
        ("(//i * //i)", "1", ["1", "9"]),
        ("(count(/html/* //i))", "3", ["3", "3"]),
        ("/html//h1", "Blue jug", ["Blue jug", "Blue jug"]),
    ],
)
def test_only_a_path_outside_predicates_searches_the_item(path, on_page, in_rows):
    def read(**more):
        options = ExtractOptions(extract={"x": path}, **more)
        return extracted(turbohtml.parse(PAGE), options, Base("https://example.com/"))

    assert read() == {"extract": {"x": on_page}}
    assert [row["x"] for row in read(rows="li")["rows"]] == in_rows
