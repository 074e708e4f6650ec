"""`diff` says which fields of a page changed."""

import json

import pytest
from support import page


def kettle(price):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
    markup = json.dumps({"@type": "Product", "name": "Kettle", "offers": offer})
    return page("Kettle", body=f'<script type="application/ld+json">{markup}</script>')


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_new_price_is_a_change_though_the_text_is_the_same(serve, crawl, request, is_shared):
    site, options, where = serve({"/": kettle("12.00")}), {"data": ["product"]}, [crawl.out]
    if is_shared:
        options |= {"store": request.getfixturevalue("postgres").url, "crawl_id": "prices"}
        where += ["--store", options["store"], "--crawl-id", "prices"]
    crawl(site.url(), **options)
    site.routes["/"] = kettle("9.50")

    crawl(site.url(), **options)

    assert crawl.command("diff", *where).stdout == f"changed {site.url()}  (price 12.00 → 9.50)\n"
    change = json.loads(crawl.command("diff", *where, "--json").stdout)
    assert change["fields"] == {"product.price": {"before": "12.00", "after": "9.50"}}
