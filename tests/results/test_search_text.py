"""The text that a search reads, its terms, and excerpts."""

import pytest

from crawlerproj.results.search.excerpts import excerpt
from crawlerproj.results.search.passages import visible_text
from crawlerproj.results.search.terms import main_terms, terms_in


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("__init__", "Call object.__init__(self)."),
        ("init", "__init__"),
        ("c++", "In C++, say"),
        ("C++", "since C++17"),
        ("C#", "C#."),
        ("don't", "Don\u2019t!"),
        ("python", "Python's"),
        ("connecting", "connections"),
        ("cafe", "CAFÉ"),
        ("Việt", "viet"),
        ("strasse", "Straße"),
        ("lodz", "Łódź"),
        ("homme", "l'homme"),
        ("ΟΔΟΣ", "οδός"),
        ("москва", "Москва"),
        ("كتب", "كَتَبَ"),
        ("किताब", "यह किताब है"),
        ("東京", "私は東京都に住む"),
        ("猫", "我的猫很好"),
        ("python", "用Python写"),
        ("ｶﾞｲﾄﾞ", "ガイドブック"),
        ("학교", "학교에서"),
        ("น้ำ", "ฉันดื่มน้ำทุกวัน"),
        ("hyphenation", "hy\u00adphen\u00adation"),
        ("🦓", "a🦓"),
    ],
)
def test_a_text_has_the_terms_of_a_query(query, text):
    assert main_terms(query)
    assert set(main_terms(query)) <= set(terms_in(text))


@pytest.mark.parametrize(
    ("query", "text"),
    [("C++", "C and C#"), ("東京", "京東"), ("किताब", "कातिब"), ("ガ", "カ"), ("the cat", "the")],
)
def test_a_text_lacks_the_terms_of_a_query(query, text):
    assert not set(main_terms(query)) & set(terms_in(text))


def test_markdown_is_read_as_it_is_shown():
    markdown = (
        "# A **bo**ld \\_\\_init\\_\\_\n\n[Link](https://hidden.test) &amp; `a*b`\n\n"
        "| x | y |\n| --- | --- |\n| 1<br>2 | 3 |\n\n```py\n__a__\n```"
    )
    assert visible_text(markdown) == "A bold __init__\nLink & a*b\nx\ty\n1 2\t3\n__a__"


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ('[`a`](http://h/a "A")[`b`](http://h/b)', "ab"),
        ("[1. *One*](http://h/) and [![a cat](http://h/c.png)](http://h/)", "1. One and a cat"),
        ("`[a](http://h/)` \\[b](http://h/)", "[a](http://h/) [b](http://h/)"),
        ("```\n[a](http://h/)\n```", "[a](http://h/)"),
        ("\u2e00 [a](http://h/a_(b))", "\u2e00 a"),
    ],
)
def test_a_link_is_its_text_except_in_code(markdown, text):
    assert visible_text(markdown) == text


def test_an_excerpt_marks_what_was_sought():
    pieces = excerpt("filler " * 50 + "two Zebras ran " + "filler " * 50, "the zebra", 40)
    assert pieces == ["…two ", "Zebras", " ran filler filler filler fill…"]
    assert excerpt("私は東京都に住む", "東京都", 40) == ["私は", "東京都", "に住む"]
    assert excerpt("", "a", 40) == [""]
