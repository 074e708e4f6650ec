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


def test_the_lines_of_one_page_are_shown(serve, crawl):
    def notice(day):
        return f"<title>Ferry</title><h1>Ferry</h1><p>It sails at noon.</p><p>Not on {day}.</p>"

    site = serve(
        {"/": page("Home", "/ferry", "/old"), "/ferry": notice("Mondays"), "/old": page("Old")}
    )
    crawl(site.url())
    site.routes["/ferry"] = notice("Fridays")
    del site.routes["/old"]
    crawl(site.url())

    changed, same, gone = (
        crawl.command("diff", crawl.out, path).stdout.splitlines()
        for path in ("/ferry", "/", "/old")
    )

    assert changed[0] == f"changed {site.url('/ferry')}"
    assert changed[-4:] == [" It sails at noon.", " ", "-Not on Mondays.", "+Not on Fridays."]
    assert same == [f"unchanged {site.url()}"]
    assert gone[0].startswith(f"gone    {site.url('/old')}  (failed")
