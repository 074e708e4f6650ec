"""How two records of one page are said to differ."""

from crawlerproj.results.differences import field_changes


def test_each_field_that_differs_is_put_in_a_few_words():
    long = "word " * 30
    before = {"title": "Same", "product": {"sku": None, "description": long}, "rows": [{}]}
    after = {"title": "Same", "product": {"sku": "7", "description": long + "more"}, "rows": []}

    assert list(map(str, field_changes(before | {"extract": {"a.b": "x"}}, after))) == [
        "sku none → 7",
        "description changed",
        "rows 1 item → 0 items",
        "a.b x → none",
    ]
