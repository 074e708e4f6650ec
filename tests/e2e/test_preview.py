"""`crawlerproj preview URL`."""

import json
import shlex

import pytest
from support import page, status

MENU = ("/", "/about", "/help/", "/shop/")
NOINDEX = '<meta name="robots" content="noindex">'
KINDS = ("hats", "bags", "shoes", "coats", "belts", "socks", "ties", "rings", "caps", "gloves")
COLOURS = ("red", "green", "blue", "black", "white", "pink", "grey", "teal", "gold", "tan")


def site_of(links):
    return {path: page(f"Page {path}", *to) for path, to in links.items()}


def shop():
    """More categories than are sampled, each with two pages of products."""
    links = {path: [*MENU] for path in MENU}
    items = []
    for kind in KINDS:
        products = [f"/shop/{kind}/{colour}-{kind}" for colour in COLOURS]
        listing = f"/category/{kind}"
        links["/shop/"].append(listing)
        links[listing] = [*MENU, *products[:6], f"{listing}?page=2"]
        links[f"{listing}?page=2"] = [*MENU, *products[6:]]
        links |= {product: [*MENU, listing] for product in products}
        items += products
    links["/help/"] += ["/help/returns", "/help/sizes"]
    links |= {"/help/returns": MENU, "/help/sizes": MENU}
    return site_of(links), items


def rulebook():
    menu = ["/Feats.aspx", "/Spells.aspx", "/Licence.html"]
    links = {"/": menu, "/Licence.html": menu}
    items = []
    for listing in menu[:2]:
        entries = [f"{listing}?ID={number}" for number in range(1, 41)]
        links |= {listing: [*menu, *entries], **dict.fromkeys(entries, menu)}
        items += entries
    return site_of(links), items


def blog():
    """The older years are known only to later pages of the index."""
    posts = [
        f"/{year}/{month:02}/{COLOURS[month]}-{KINDS[year % 10]}/"
        for year in range(2026, 2018, -1)
        for month in range(9, 0, -1)
    ]
    links = {post: ["/", "/about/"] for post in [*posts, "/about/"]}
    for number, at in enumerate(range(0, len(posts), 6), 1):
        path = f"/page/{number}/" if at else "/"
        links[path] = ["/about/", *posts[at : at + 6], f"/page/{min(number + 1, 12)}/"]
    return site_of(links), posts


def wiki():
    """Each article has an edit form, a history and a print copy, all served by one script."""
    names = [f"{colour}_{kind}".title() for colour in COLOURS[:4] for kind in KINDS]
    articles = [f"/wiki/{name}" for name in names]
    routes = {"/": page("Wiki", *articles)}
    for name, article in zip(names, articles, strict=True):
        tools = {
            "action=edit": "<form method=post><textarea></textarea><button>Save</button></form>",
            "action=history": "<ul><li>1 May, Keeper</li></ul>",
            "printable=yes": (text := f"<p>{' and '.join(f'{name}{n}' for n in range(30))}.</p>"),
        }
        urls = [f"/w.php?title={name}&{query}" for query in tools]
        routes[article] = page(name, "/", *urls, body=text)
        for url, body in zip(urls, tools.values(), strict=True):
            routes[url] = page(name, "/", *urls, body=NOINDEX + body)
    return routes, articles


def previewed(crawl, *arguments):
    result = crawl.command("preview", *arguments, "--json")
    assert result.exit == 0
    found = json.loads(result.stdout)
    return found, {row["pattern"]: row for row in found["rows"]}


@pytest.mark.parametrize("build", [shop, rulebook, blog])
def test_the_proposed_command_collects_every_item_and_nothing_else(serve, crawl, build):
    routes, items = build()
    site = serve(routes)

    found, _ = previewed(crawl, site.url())
    sampled = len(site.fetched)
    result = crawl.command(*shlex.split(found["command"])[1:], "--out", crawl.out)

    assert sampled < len(routes) / 2
    assert found["delimiter"]
    assert sorted(result.paths) == sorted(items)


def test_a_delimiter_that_skips_the_listings_is_shown_to_cut_off_the_items(serve, crawl):
    site = serve(shop()[0])

    found, rows = previewed(crawl, site.url(), "--delimiter", "/shop/", "--target", "/shop/.+/")

    assert list(rows["/category/*"]["given"]) == ["skip: delimiter"]
    assert list(rows["/shop/*/*"]["given"]) == ["cut off"]
    assert list(rows["/shop/*/*"]["proposed"]) == ["collect"]
    assert site.url("/category/hats") in found["notes"][0]


def test_an_example_page_chooses_the_target(serve, crawl):
    site = serve(rulebook()[0])

    _, rows = previewed(crawl, site.url(), "--like", "/Spells.aspx?ID=7")

    assert rows["/Spells.aspx?ID={n}"]["proposed"] == {"collect": 40}
    assert rows["/Feats.aspx?ID={n}"]["proposed"] == {"skip: delimiter": 40}


def test_an_example_stands_for_every_category_and_what_is_left_out_is_named(serve, crawl):
    routes, items = shop()
    site = serve(routes)

    found, _ = previewed(crawl, site.url(), "--like", "/shop/gloves/tan-gloves")
    result = crawl.command(*shlex.split(found["command"])[1:], "--out", crawl.out)

    assert sorted(result.paths) == sorted(items)
    assert f"`target` leaves out {site.url('/help/returns')}" in found["notes"]


def test_views_are_counted_and_left_out_of_the_table_and_the_proposal(serve, crawl):
    routes, articles = wiki()
    site = serve(routes)

    found, rows = previewed(crawl, site.url())
    printed = crawl.command("preview", site.url()).stdout
    result = crawl.command(*shlex.split(found["command"])[1:], "--out", crawl.out)

    assert set(rows) == {"/", "/wiki/*"}
    assert found["views"] == 3 * rows["/wiki/*"]["read"]
    assert f"sort orders and copies: {found['views']} URLs" in printed
    assert sorted(result.paths) == sorted(articles)


def test_views_are_shown_when_they_are_kept(serve, crawl):
    site = serve(wiki()[0])

    found, rows = previewed(crawl, site.url(), "--views", "keep")

    assert found["views"] == 0
    assert any(pattern.startswith("/w.php") for pattern in rows)


def test_the_sample_obeys_robots_and_exclude_and_leaves_no_files(serve, crawl, tmp_path):
    site = serve({**shop()[0], "/robots.txt": "User-agent: *\nDisallow: /help/"})
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    crawl.env["TMPDIR"] = str(temporary)

    result = crawl.command("preview", site.url(), "--exclude", "/about", "--out", crawl.out)

    assert not {"/help/", "/about"} & set(site.fetched)
    assert "skip: robots" in result.stdout
    assert "skip: exclude" in result.stdout
    assert list(tmp_path.rglob("*")) == [temporary]


def test_a_login_is_sent_but_never_printed_or_taken_past_the_delimiter(serve, crawl):
    site = serve(shop()[0])

    result = crawl.command("preview", site.url(), "-H", "X-Key: hunter2", "--delimiter", "/shop/")

    assert site.requests_for("/shop/")[0].headers["X-Key"] == "hunter2"
    assert site.fetched == ["/", "/shop/"]
    assert "hunter2" not in result.output


def test_a_budget_flag_bounds_the_sample_and_not_the_proposed_crawl(serve, crawl):
    site = serve(shop()[0])

    found, _ = previewed(crawl, site.url(), "--max-requests", 3)

    assert len(site.fetched) == 3
    assert found["ran_out"]
    assert "--max-requests" not in found["command"]


def test_shell_characters_in_a_sites_urls_stay_inside_their_quotes(serve, crawl):
    items = [f"/it's$(x)&y/{number}" for number in range(5)]
    site = serve(site_of({"/": items, **dict.fromkeys(items, ())}))

    found, _ = previewed(crawl, site.url())
    result = crawl.command(*shlex.split(found["command"])[1:], "--out", crawl.out)

    assert found["command"].endswith(shlex.quote(found["target"]))
    assert result.paths == items


def test_a_dead_seed_gets_one_message(serve, crawl):
    site = serve({"/": status(404)})

    result = crawl.command("preview", site.url())

    assert result.exit == 1
    (message,) = result.output.splitlines()
    assert site.url() in message
    assert "404" in message
