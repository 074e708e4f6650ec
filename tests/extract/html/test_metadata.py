import pytest

from crawlerproj.extract import ExtractOptions, read_page


def fields(page):
    return read_page(page.encode(), "https://example.test/", "utf-8", ExtractOptions()).fields


def linked_data(json):
    return f'<script type="application/ld+json">{json}</script>'


@pytest.mark.parametrize(
    "page",
    [
        '<title> Rye\n bread </title><meta property="og:title" content="Other"><h1>Other</h1>',
        '<title> </title><meta property="og:title" content="Rye bread"><h1>Other</h1>',
        '<meta name="twitter:title" content="Rye bread">',
        linked_data('{"@type": "Article", "headline": "Rye bread"}'),
        "<svg><title>Icon</title></svg><h1></h1><h1>Rye <em>bread</em></h1>",
        "<h2>Rye bread</h2>",
    ],
)
def test_the_title_comes_from_the_best_place_that_has_one(page):
    assert fields(page)["title"] == "Rye bread"


@pytest.mark.parametrize(
    "page",
    [
        '<meta property="og:description" content="Other"><meta name="Description" content="Dark">',
        '<meta name="description" content=""><meta name="og:description" content=" Dark ">',
        '<meta name="DC.description" content="Dark">',
        linked_data(
            '{"@graph": [{"@type": "WebSite", "description": "Other"},'
            ' {"@type": "WebPage", "description": "Dark"}]}'
        ),
    ],
)
def test_the_description_comes_from_the_best_place_that_has_one(page):
    assert fields(page)["description"] == "Dark"


@pytest.mark.parametrize(
    "page",
    [
        '<html lang="de-AT"><meta property="og:locale" content="en_US">',
        '<html xml:lang="de-AT">',
        '<body lang="de-AT">',
        '<meta http-equiv="Content-Language" content="de-AT, en">',
        '<html lang="{{ locale }}"><meta property="og:locale" content="de_AT">',
        linked_data('[{"inLanguage": "de-AT"}]'),
    ],
)
def test_the_language_is_the_first_valid_tag(page):
    assert fields(page)["language"] == "de-AT"


@pytest.mark.parametrize("json", ["{broken", "null", "[1, []]", '{"@graph": 3}', '{"headline": 3}'])
def test_unusable_linked_data_is_ignored(json):
    found = fields(linked_data(json) + "<p>Text</p>")
    assert (found["title"], found["description"], found["language"]) == ("", None, None)
