"""`only`, which picks pages by what they are."""

import json
import uuid

import pytest
from support import page
from support.postgres import count_workers
from support.service import eventually

from crawlerproj.options import Options
from crawlerproj.records import Reason, skipped
from crawlerproj.results.only import nothing_wanted, traversed_words

WORDS = "amber birch cedar dune elm fern gorse hazel iris jade kelp larch moss nettle oak pine"
NAMES = [f"{first}{second}" for first in WORDS.split() for second in ("wood", "ware", "craft")]


def product(name, *links, price="9.50", canonical=None):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
    data = {"@context": "https://schema.org", "@type": "Product", "name": name, "offers": offer}
    head = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    head += f'<link rel="canonical" href="{canonical}">' if canonical else ""
    body = f"<p>€{price}</p><button>Add to cart</button>"
    return page(name, *links, body=body).replace("</head>", f"{head}</head>")


def shop_with_a_blog():
    """48 posts come before 12 shelves of 4 products."""
    routes = {f"/blog/{name}": page(f"On {name}") for name in NAMES}
    for at, shelf in enumerate(NAMES[:12]):
        routes[f"/shelf/{shelf}"] = page(shelf, *(f"/p/{it}" for it in NAMES[4 * at : 4 * at + 4]))
    routes["/"] = page("Home", *routes)
    return routes | {f"/p/{name}": product(name) for name in NAMES}


def flat_shop():
    routes = {f"/{name}": product(name) for name in NAMES[:6]}
    routes |= {f"/{name}": page(f"On {name}") for name in NAMES[6:12]}
    return routes | {"/": page("Home", *routes)}


def posts_fetched(site):
    return sum(path.startswith("/blog/") for path in site.fetched)


@pytest.mark.parametrize("depth", [None, 1])
def test_a_limit_goes_to_the_kinds_of_url_that_gave_products(serve, crawl, depth):
    routes = shop_with_a_blog()
    if depth:
        routes["/"] = page("Home", *(path for path in routes if path != "/"))
    site = serve(routes)

    serial = crawl(site.url(), only="product", limit=30, depth=depth, concurrency=1, out="serial")
    assert posts_fetched(site) == 4
    result = crawl(site.url(), only="product", limit=30, depth=depth, concurrency=16)

    assert (len(result.records), result.verdict) == (30, "limited")
    assert result.paths == serial.paths
    assert result.fate(site.url(f"/blog/{NAMES[-1]}")) == "skipped/limit"


def test_what_waited_is_fetched_after_a_kill_and_without_the_limit(serve, crawl):
    routes = shop_with_a_blog()
    routes[f"/blog/{NAMES[-1]}"] = page("An offer", "/offer")
    site = serve(routes | {"/offer": product("Offer")})
    crawl.start(site.url(), only="product", limit=40).kill_at(site.hold(f"/p/{NAMES[20]}"))

    result = crawl(site.url(), only="product")

    assert (len(result.records), result.verdict) == (49, "complete")


def test_a_shared_ledger_postpones_too(serve, crawl, postgres):
    site = serve(shop_with_a_blog())
    shared = {"store": postgres.url, "crawl_id": f"test-{uuid.uuid4().hex[:8]}"}

    result = crawl(site.url(), only="product", limit=30, **shared)

    assert (len(result.records), posts_fetched(site)) == (30, 4)

    shared["crawl_id"] += "-all"
    gate = site.hold("/")
    workers = [crawl.start(site.url(), only="product", limit=99, out="all", **shared) for _ in "ab"]
    eventually(lambda: count_workers(*shared.values()) == 2, "the workers to join")
    gate.open()
    result, _ = [worker.finish() for worker in workers]

    assert (len(result.records), result.verdict) == (48, "complete")


def test_a_copy_does_not_take_the_place_of_its_postponed_canonical_page(serve, crawl):
    names = NAMES[:8]
    routes = {f"/sale/{name}": product(name, canonical=f"/p/{name}") for name in names[4:]}
    routes |= {f"/p/{name}": product(name) for name in names[4:]}
    routes |= {f"/p/{name}": page(f"No more {name}") for name in names[:4]}
    site = serve(routes | {"/": page("Home", *sorted(routes, key=lambda it: ("/p/" in it, it)))})

    result = crawl(site.url(), only="product", limit=100)

    assert result.paths == [f"/p/{name}" for name in sorted(names[4:])]
    assert result.verdict == "complete"


def test_the_reviews_of_a_product_are_not_another_but_a_shelf_may_have_that_name(serve, crawl):
    routes = {
        "/mug/reviews/": product("Blue mug", "/mug/"),
        "/books/reviews/essays": product("Essays", "/books/"),
    }
    routes |= {"/": page("Home", *routes), "/mug/": product("Mug"), "/books/": page("Books")}
    site = serve(routes)

    result = crawl(site.url(), only="product")

    assert result.paths == ["/books/reviews/essays", "/mug/"]


def test_only_is_tried_offline_and_explains_itself(serve, crawl):
    site = serve(flat_shop())
    post = site.url(f"/{NAMES[6]}")
    crawl(site.url(), target="nothing|/$")
    site.requests.clear()

    result = crawl(site.url(), only="product", cache="offline")

    assert [it["product"]["price"] for it in result.records] == ["9.50"] * 6
    assert site.requests == []
    assert result.rows[post]["detail"] == "`only` found no product"
    explained = crawl.command("explain", result.out, post).stdout
    assert "but `only` found no product\n  rule: only = product" in explained


def test_a_product_that_stops_being_one_is_gone_unless_most_do(serve, crawl):
    site = serve(shop_with_a_blog())
    crawl(site.url(), only="product")
    site.routes[f"/p/{NAMES[0]}"] = page("No longer made")

    result = crawl(site.url(), only="product")
    assert len(result.records) == 47
    assert "`only` found no product" in crawl.command("diff", result.out).stdout

    site.routes.update({f"/p/{name}": page(f"Ask for {name}") for name in NAMES[:40]})
    result = crawl(site.url(), only="product")
    assert (len(result.records), result.verdict) == (47, "incomplete")


def test_a_preview_proposes_only_where_no_regex_will_do(serve, crawl):
    flat = crawl.command("preview", serve(flat_shop()).url()).stdout
    tidy = json.loads(crawl.command("preview", serve(shop_with_a_blog()).url(), "--json").stdout)

    assert "read  products  pattern" in flat
    assert "/ --only product\n" in flat
    assert tidy["only"] is None
    assert [row["pattern"] for row in tidy["rows"] if row["products"]] == ["/p/*"]


def test_the_advice_fits_the_options():
    options = Options(urls=["https://shop.example/"], only="product", sitemap=True)

    advice = "\n".join(nothing_wanted(options, "3 pages", [skipped(Reason.BUDGET)]))

    assert advice.startswith("`only` found no product in 3 pages fetched.\nThe crawl ended early")
    assert "--render always" in advice
    assert "--sitemap" not in advice
    assert traversed_words(options).endswith("but `only` found no product")
