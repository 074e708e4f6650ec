"""Views are left out, and real pages that look like them are not."""

import signal

import pytest
from support import Reply, redirect, status
from support.applications import (
    NOINDEX,
    article,
    document,
    home,
    items,
    link,
    listing,
    wiki,
    words,
)

ARTICLES = ["/", *(f"/wiki/{n}" for n in range(40))]


def views_fetched(site):
    return [path for path in site.fetched if path.startswith("/w?")]


def test_a_wiki_gives_its_articles_and_says_why_not_the_rest(serve, crawl):
    site = serve(wiki(40))

    result = crawl(site.url())

    assert (result.paths, result.verdict) == (ARTICLES, "complete")
    assert len(views_fetched(site)) == 18
    assert result.report["views"] == {"form": 40, "history": 40, "old revision": 6}
    assert "--views keep" in result.output
    assert "40  history" in result.output
    unfetched = next(row for row in result.rows.values() if row["reason"] and not row["status"])
    assert "6 links in a row with do=edit were views" in unfetched["detail"]
    explained = crawl.command("explain", result.out, unfetched["url"]).stdout
    assert unfetched["detail"] in explained
    assert "--views keep" in explained


@pytest.mark.parametrize("options", [{"limit": 41}, {"depth": 6}, {"traps": False}])
def test_other_rules_lose_no_article_and_keep_no_view(serve, crawl, options):
    assert crawl(serve(wiki(40)).url(), **options).paths == ARTICLES


def test_views_of_pages_that_are_only_traversed_soon_cost_no_request(serve, crawl):
    site = serve(wiki(40))

    result = crawl(site.url(), target="/wiki/")

    assert result.paths == ARTICLES[1:]
    assert len(views_fetched(site)) == 18


def test_views_can_be_kept_and_a_seed_always_is(serve, crawl):
    site = serve(wiki(3))

    assert len(crawl(site.url(), views="keep").paths) == 13
    assert crawl(site.url("/w?title=1&oldid=1"), fresh=True).paths == ["/w?title=1&oldid=1"]


def test_a_recrawl_says_that_earlier_junk_is_now_views_and_not_gone(serve, crawl):
    site = serve(wiki(40))
    crawl(site.url(), views="keep")

    result = crawl(site.url())

    assert result.report["changes"] == {"unchanged": 41, "view": 120}
    assert "120 now left out as views" in result.output
    assert crawl.command("diff", result.out).stdout.count("view    http") == 120
    assert crawl(site.url()).report["changes"] == {"unchanged": 41}


@pytest.mark.parametrize("signum", [signal.SIGINT, signal.SIGKILL])
def test_a_resumed_crawl_still_knows_its_suspects(serve, crawl, signum):
    site = serve(wiki(40))
    gate = site.hold("/wiki/39")
    running = crawl.start(site.url())
    running.wait_at(gate)
    running.send(signum)
    running.finish()
    gate.open()

    assert crawl(site.url()).paths == ARTICLES


def test_views_that_fail_are_no_lost_pages(serve, crawl):
    routes = wiki(40)
    site = serve(routes | {path: status(500) for path in routes if "do=" in path})

    result = crawl(site.url(), retries=0)

    assert (result.paths, result.verdict) == (ARTICLES, "complete")
    assert len(views_fetched(site)) == 12
    assert {row["reason"] for row in result.rows.values()} == {"", "view"}


def test_pages_that_fail_under_a_tools_word_are_lost_pages(serve, crawl):
    years = [f"/history/{year}" for year in range(1990, 2010)]
    site = serve(
        {"/": home("/history/"), "/history/": home(*years), **dict.fromkeys(years, status(500))}
    )

    result = crawl(site.url(), retries=0)

    assert result.verdict == "incomplete"
    assert {result.fate(site.url(path)) for path in years} == {"failed/http_error"}


COMMENT_FORM = '<form method="post"><textarea></textarea></form>'


def canonical(href):
    return f'<link rel="canonical" href="{href}">'


def figures(n):
    rows = "".join(f"<tr><td>{hour}:00<td>{(n * hour + n // 7) % 9}" for hour in range(24))
    return f"<table>{rows}</table>"


LOOKALIKES = {
    "diary": ("/log/{}", lambda n: document(words(n, 2), f"<p>{words((n, 1), 4)}</p>")),
    "results": ("/history/{}", lambda n: document(f"Season {n}", figures(n))),
    "prints": ("/print/{}", lambda n: document("Print", f'<img src="/art/{n}.jpg">')),
    "figures": ("/?day={}", lambda n: document("Wind", f"<p>Day {n}</p>{figures(n)}")),
    "hashes": ("/c?id=abcdef{}", lambda n: document("Commit", f"<p>Fix {words(n, 1)}</p>")),
    "unindexed": ("/notes/{}", lambda n: article(n, head=NOINDEX)),
    "searches": ("/define?q={}", lambda n: document(words(n, 1), f"<p>{words((n, 1), 5)}</p>")),
    "variants": ("/?variant={}", lambda n: article("home", f"<p>Size {n}</p>")),
    "colours": ("/?colour={}", lambda n: article("home", f"<p>Colour: {words(n, 1)}</p>")),
    "arrivals": ("/new/{}", lambda n: document(words(n, 2), f"<p>£{n}</p>{COMMENT_FORM}")),
    "reports": ("/show?report={}", lambda n: article(n, COMMENT_FORM)),
    "commands": ("/?action=report&id={}", article),
    "attachments": (
        "/file/abcdef{}",
        lambda n: document("File", f"<p>{n} kB of {words(n, 1)}</p>"),
    ),
    "adverts": ("/jobs/abcdef{}", lambda n: article("home", f"<p>{words(n, 20)}</p>")),
    "price lists": ("/prices/{}", lambda n: document("Prices", figures(n), NOINDEX)),
    "photos": (
        "/photo/{}",
        lambda n: document("Photo", link(f"/{n}.jpg", f'<img src="/s{n}.jpg">'), NOINDEX),
    ),
    "branches": (
        "/stores/{}",
        lambda n: article("home", head=canonical("/")).replace("| Site", words(n, 1)),
    ),
    "releases": ("/?version={}", lambda n: article("home", f"<p>{words(n, 20)}</p>")),
}


def test_real_pages_with_suspect_addresses_are_all_kept(serve, crawl):
    routes = {
        path.format(n): make(n)
        for kind, (path, make) in enumerate(LOOKALIKES.values(), 1)
        for n in range(100 * kind, 100 * kind + 20)
    }

    result = crawl(serve({"/": home(*routes), **routes}).url())

    assert set(routes) - set(result.paths) == set()


@pytest.mark.parametrize(
    "address", ["/blog?id={}", "/blog?q=node/{}", "/log/{}", "/blog?id=abcdef{}"]
)
def test_an_item_that_a_listing_quotes_whole_is_a_page(serve, crawl, address):
    posts = {address.format(n): article(n) for n in range(10, 30)}
    quoted = "".join(
        f"<h2>{link(address.format(n), words(n, 2))}</h2><p>{words((n, 'text'))}</p>"
        for n in range(10, 30)
    )

    result = crawl(serve({"/blog": document("Blog", quoted), **posts}).url("/blog"))

    assert set(result.paths) == {"/blog", *posts}


def test_sort_orders_and_filters_are_views_unless_they_list_more(serve, crawl):
    filters = {f"/shop?kind={n}": listing("Shop", [n % 20, (n + 7) % 20]) for n in range(60)}
    filters["/shop?kind=41"] = listing("Shop", [20, 21])
    orders = {"/shop?C=N": listing("Shop", list(range(19, -1, -1)))}
    controls = "".join(map(link, filters | orders))
    routes = {"/shop": listing("Shop", list(range(20)), f"<aside>{controls}</aside>"), **items(22)}
    site = serve(routes | filters | orders)

    result = crawl(site.url("/shop"))

    assert set(result.paths) == {*routes, "/shop?kind=41"}
    assert result.rows[site.url("/shop?C=N")]["detail"].startswith("sort order: ")
    assert result.rows[site.url("/shop?kind=3")]["detail"].startswith("filter: ")


def test_a_tool_that_is_the_only_way_to_some_items_is_followed_from_every_page(serve, crawl):
    retired = {n: 80 + at for at, n in enumerate([20, 45, 60, 77, 78, 79])}
    routes = {"/": home(*items(80)), **items(80 + len(retired))}
    for n in range(80):
        routes[f"/item/{n}"] = article(n, frame=link(f"/compare?ids={n}", "Compare"))
        pairs = {f"/compare?ids={n}-{m}": listing("Compare", [n, m]) for m in range(40)}
        rows = [n, retired[n]] if n in retired else [n]
        routes[f"/compare?ids={n}"] = listing("Compare", rows, "".join(map(link, pairs)))
        routes |= pairs
    site = serve(routes)

    result = crawl(site.url())

    assert set(items(80 + len(retired))) <= set(result.paths)
    assert len(site.fetched) < len(routes) / 4


@pytest.mark.parametrize("head", ["", NOINDEX, '<link rel="canonical" href="/list">'])
def test_later_pages_are_followed_to_an_item_that_only_the_last_one_has(serve, crawl, head):
    def turn(n):
        return link(f"/list?sort=name&page={n + 1}", "Next") * (n < 30)

    pages = {
        f"/list?sort=name&page={n}": listing("Stock", [2 * n - 2, 2 * n - 1], turn(n), head)
        for n in range(2, 31)
    }
    first = {"/list": listing("Stock", [0, 1], turn(1), head.replace("/list", ""))}
    known = [f"/item/{n}" for n in range(58)]

    result = crawl(serve({"/": home(*known, "/list"), **first, **pages, **items(60)}).url())

    assert set(items(60)) <= set(result.paths)


def test_later_pages_of_a_thread_are_kept_though_they_say_noindex(serve, crawl):
    def part(n, head):
        turn = link(f"/thread?page={n + 1}", n + 1) * (n < 9)
        return document("Kiln", f"<p>{words(n)}</p>{turn}", head)

    routes = {f"/thread?page={n}": part(n, NOINDEX) for n in range(2, 10)}

    result = crawl(serve({"/": home("/thread"), "/thread": part(1, ""), **routes}).url())

    assert set(routes) <= set(result.paths)


def test_a_forum_that_says_noindex_keeps_its_threads_and_their_later_pages(serve, crawl):
    routes = {}
    for n in range(20):
        routes[f"/topic?t={n}"] = article(n, link(f"/topic?t={n}&start=10", 2), NOINDEX)
        routes[f"/topic?t={n}&start=10"] = document(words(n, 2), f"<p>{words(-n - 1)}</p>", NOINDEX)
    index = home(*(path for path in routes if "start" not in path), head=NOINDEX)

    result = crawl(serve({"/": article(99, link("/forum")), "/forum": index, **routes}).url())

    assert set(routes) <= set(result.paths)


def test_listings_that_are_only_linked_with_a_sort_order_are_all_read(serve, crawl):
    routes = {f"/list?cat={n}&sort=name": listing("Shop", [0, 1 + (n == 17)]) for n in range(30)}
    site = serve({"/": home("/item/0", "/item/1", *routes), **routes, **items(3)})

    assert "/item/2" in crawl(site.url()).paths


def test_variants_that_differ_only_in_a_selected_value_are_kept(serve, crawl):
    routes = {
        f"/?variant={n}": article("home", head=f'<meta name="sku" content="{n}">') for n in range(9)
    }
    site = serve({"/": article("home", frame="".join(map(link, routes))), **routes})

    result = crawl(site.url(), extract={"sku": "meta[name=sku]::attr(content)"})

    assert set(routes) <= set(result.paths)


def test_dead_links_under_a_tools_word_say_nothing_of_the_rest(serve, crawl):
    paths = [f"/reports/log/{n}" for n in range(40)]
    site = serve({"/": home(*paths), paths[13]: article(13)})

    result = crawl(site.url())

    assert (result.paths, result.report["reasons"]) == (["/", paths[13]], {"http_error": 39})


def test_a_few_real_pages_among_expired_ones_are_all_found(serve, crawl):
    expired = document("Expired", "<p>This advert is no longer on offer.</p>")
    routes = {f"/ad/{n + 0xABCDEF1:x}1": expired if n % 25 else article(n) for n in range(1, 80)}

    result = crawl(serve({"/": home(*routes), **routes}).url())

    assert {path for path in routes if routes[path] != expired} <= set(result.paths)


@pytest.mark.parametrize("copy", ["/amp-post", "/post?from=home"])
def test_the_canonical_page_is_kept_though_only_its_copy_is_linked(serve, crawl, copy):
    routes = {
        "/": home(copy),
        copy: article("post", "<p>Back to the site</p>", canonical("/old")),
        "/old": redirect("/post"),
        "/post": article("post", head=canonical("/post")),
    }
    site = serve(routes)

    result = crawl(site.url(), limit=2)

    assert result.paths == ["/", "/post"]
    assert result.record(site.url("/post"))["canonical"] == site.url("/post")
    assert sorted(site.fetched) == sorted(routes)
    row = crawl(site.url()).rows[site.url(copy)]
    assert (row["reason"], row["detail"]) == ("canonical", site.url("/post"))


def test_a_page_is_kept_when_its_canonical_is_wrong_dead_or_its_own_mirror(serve, crawl):
    routes = {
        "/wrong": article(1, head=canonical("/")),
        "/dead": article(2, head=canonical("/nowhere")),
        "/loop": article(3, head=canonical("/loop/")),
        "/a": article(4, head=canonical("/b")),
        "/b": article(5, head=canonical("/a")),
        "/dear": article("home", "<p>Price: 14.50</p>", canonical("/")),
        "/away": article(6, head=canonical("http://elsewhere.invalid/")),
    }
    site = serve({"/": home(*routes), **routes, "/loop/": redirect("/loop")})

    result = crawl(site.url())

    assert (set(result.paths), result.verdict) == ({"/", *routes}, "complete")
    assert len(site.fetched) == len(set(site.fetched))


def test_the_plainest_address_is_kept_though_it_is_linked_last(serve, crawl):
    routes = {
        "/": home("/a?x=1", "/t?post=7#post7", "/b/index.html", "/b/", "/more"),
        "/more": article("more", link("/a") + link("/most")),
        "/most": article("most", link("/t")),
        **dict.fromkeys(["/a", "/a?x=1"], article("a")),
        **dict.fromkeys(["/t", "/t?post=7"], article("t")),
        **dict.fromkeys(["/b/", "/b/index.html"], article("b")),
    }

    assert crawl(serve(routes).url()).paths == ["/", "/a", "/b/", "/more", "/most", "/t"]


def test_robots_headers_count_after_a_304_too(serve, crawl):
    def tagged(request):
        if request.headers["If-None-Match"]:
            return Reply(status=304)
        headers = {"ETag": '"1"', "X-Robots-Tag": "noindex, otherbot: nofollow"}
        return Reply(article("a") if request.path == "/a" else document("Cart", ""), 200, headers)

    site = serve({"/": home("/a", "/cart"), "/a": tagged, "/cart": tagged})

    for options in ({}, {}, {"formats": "jsonl,text"}):
        result = crawl(site.url(), **options)
        assert result.record(site.url("/a"))["robots"] == ["noindex"]
        assert result.fate(site.url("/cart")) == "skipped/view"


def test_noindex_means_nothing_where_the_seed_says_it(serve, crawl):
    routes = {"/": home("/cart", head=NOINDEX), "/cart": document("Cart", "", NOINDEX)}

    assert crawl(serve(routes).url()).paths == ["/", "/cart"]


@pytest.mark.parametrize(("unindexed", "is_kept"), [(0, False), (12, True)])
def test_noindex_counts_once_most_pages_lack_it_though_the_seed_says_it(
    serve, crawl, unindexed, is_kept
):
    routes = {f"/p/{n}": article(n, head=NOINDEX * (n < unindexed)) for n in range(24)}
    routes["/"] = home(*routes, "/p/1?sort=size", head=NOINDEX)
    routes["/p/1?sort=size"] = article("files", head=NOINDEX)

    paths = set(crawl(serve(routes).url()).paths)

    assert set(routes) - paths == (set() if is_kept else {"/p/1?sort=size"})


def test_nofollow_is_obeyed_on_request_until_a_plain_link_is_found(serve, crawl):
    closed = article("closed", link("/behind"), '<meta name="robots" content="nofollow">')
    routes = {
        "/": article(
            "home", link("/a", rel="nofollow") + link("/b", rel="ugc NoFollow") + link("/c")
        ),
        "/c": article("c", link("/b") + link("/closed")),
        "/closed": closed,
        **{path: article(path) for path in ("/a", "/b", "/behind")},
    }
    site = serve(routes)

    assert set(crawl(site.url()).paths) == set(routes)
    result = crawl(site.url(), nofollow="obey")
    assert result.paths == ["/", "/b", "/c", "/closed"]
    assert result.fate(site.url("/a")) == result.fate(site.url("/behind")) == "skipped/nofollow"
