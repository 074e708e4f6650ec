"""Whole proposals on made-up sites: sample one, propose rules, and crawl it under them."""

import re
from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random

import pytest

from crawlerproj.rules.patterns import Sighting, group
from crawlerproj.rules.proposal import (
    delimiter_for,
    detail_patterns,
    patterns_like,
    possible_items,
)
from crawlerproj.rules.sample import Sample, prose_length
from crawlerproj.rules.sampling import USUAL_REQUESTS, Sampler
from crawlerproj.rules.target_regex import target_for

SITE = "https://example.com"
ARTICLE = 900  # Characters of prose.


@dataclass
class Site:
    links: dict[str, list[str]] = field(default_factory=dict)
    items: list[str] = field(default_factory=list)
    menu: list[str] = field(default_factory=lambda: ["/", "/about", "/contact"])
    prose: int = ARTICLE
    random: Random = field(default_factory=lambda: Random(1))

    def name(self):
        return "".join(self.random.choices("ghjklmnrsvwz", k=7))

    def link(self, page, *to):
        self.links.setdefault(page, []).extend(to)

    def item(self, path, listing):
        self.link(listing, path)
        self.link(path, *self.items[-2:])
        self.items.append(path)

    def walk(self, follows):
        """The links of each page that is fetched, breadth first, and the parent of each URL."""
        links, parents, waiting = {}, {SITE + "/": None}, deque([(SITE + "/", 0)])
        while waiting:
            url, depth = waiting.popleft()
            if depth and not follows(url, depth, len(links)):
                continue
            links[url] = [SITE + to for to in self.menu + self.links.get(url[len(SITE) :], [])]
            for link in links[url]:
                if link not in parents:
                    parents[link] = url
                    waiting.append((link, depth + 1))
        return links, parents

    def sample(self, like=None):
        seeds = [SITE + "/"]
        sampler = Sampler(seeds, USUAL_REQUESTS)
        links, parents = self.walk(
            lambda url, depth, done: done < USUAL_REQUESTS and sampler.takes(url, depth)
        )
        sightings = [Sighting(url, parent, url in links) for url, parent in parents.items()]
        if like and SITE + like not in parents:
            sightings.append(Sighting(SITE + like))
        prose = {SITE + item: self.prose for item in self.items}
        return Sample(seeds, group(sightings, seeds), links, parents, prose)

    def collected(self, like=None):
        """The paths that a crawl under the proposed rules collects."""
        sample = self.sample(like)
        patterns = patterns_like([SITE + like], sample) if like else detail_patterns(sample)
        assert patterns
        takes = re.compile(target_for(patterns, sample)).search
        delimiter = delimiter_for([url for url in sample.parents if takes(url)], sample)
        fetched, _ = self.walk(lambda url, *_: re.search(delimiter or "", url))
        return {url.removeprefix(SITE) for url in fetched if takes(url)}


def shop(product, listing, sizes, prose=ARTICLE):
    """One category of each size, listed six products to a page."""
    site = Site(prose=prose)
    for size in sizes:
        category = site.name()
        pages = [listing.format(c=category, n=n + 1) for n in range((size + 5) // 6)]
        site.menu.append(pages[0])
        for page, following in pairwise(pages):
            site.link(page, following)
        for at in range(size):
            path = product.format(c=category, s=site.name(), n=len(site.items))
            site.item(path, pages[at // 6])
    return site


LAYOUTS = [
    ("/shop/{c}/{s}", "/shop/{c}?page={n}"),
    ("/{c}/{s}.html", "/{c}.html?p={n}"),
    ("/{c}/{s}/", "/{c}/?page={n}"),
    ("/{c}/{n}-{s}.html", "/list/{c}/page/{n}"),
    ("/{c}/{c}-{n}", "/{c}?page={n}"),
    ("/store/{c}/{n}", "/store/{c}/?page={n}"),
    ("/de/{c}/{s}/p/{n}", "/de/{c}/c?page={n}"),
    ("/{c}/{s}/index.html", "/{c}/page-{n}.html"),
    ("/category/{c}/{s}", "/category/{c}?page={n}"),
    ("/collections/{c}/products/{s}", "/collections/{c}?page={n}"),
    ("/show.php?in={c}&id={n}", "/list.php?in={c}&page={n}"),
]
SIZES = {"two": [14] * 2, "four": [12] * 4, "uneven": [40, 9, 2, 1], "small": [2] * 9}
SIZES["more than are sampled"] = [8] * 40


@pytest.mark.parametrize("prose", [0, ARTICLE])
@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize(("product", "listing"), LAYOUTS)
def test_a_shop_gives_the_products_of_every_category(product, listing, sizes, prose):
    site = shop(product, listing, SIZES[sizes], prose)

    assert site.collected() == set(site.items)
    assert site.collected(like=site.items[0]) == set(site.items)


def test_an_example_from_the_smallest_category_stands_for_all():
    site = shop(*LAYOUTS[1], SIZES["uneven"])

    assert site.collected(like=site.items[-1]) == set(site.items)


def test_an_example_stands_for_products_in_deeper_categories():
    site = shop("/shop/{c}/{s}", "/shop/{c}/page/{n}", SIZES["four"])
    for category in ("knives", "pans"):
        site.link(site.menu[-1], listing := f"/shop/kitchen/{category}")
        for _ in range(6):
            site.item(f"{listing}/{site.name()}", listing)

    assert not any("/page/" in path for path in site.collected(like=site.items[0]))
    assert site.collected(like=site.items[0]) >= set(site.items)
    assert site.collected(like=site.items[-1]) >= set(site.items)


def test_an_example_of_a_blog_post_does_not_stand_for_products():
    site = shop(*LAYOUTS[2], SIZES["four"])
    site.menu.append("/blog/")
    posts = [f"/blog/{site.name()}/" for _ in range(8)]
    site.link("/blog/", *posts)

    assert site.collected(like=posts[0]) == set(posts)


def test_a_small_kind_of_item_is_taken_beside_a_large_one():
    site = Site(menu=["/", "/posts/", "/talks/"])
    for number in range(100):
        site.item(f"/posts/{number}", "/posts/")
    for number in range(5):
        site.item(f"/talks/{site.name()}-{number}", "/talks/")

    assert site.collected() == set(site.items)


def test_items_are_no_listings_for_having_pages_below_them():
    site = Site()
    for _ in range(20):
        site.item(product := f"/catalogue/{site.name()}/", "/")
        site.link(product, *(f"{product}photos/{number}/" for number in range(4)))

    assert site.collected() >= set(site.items)


def test_the_reviews_below_a_product_are_not_taken():
    site = Site()
    for _ in range(20):
        site.item(product := f"/catalogue/{site.name()}/", "/")
        site.link(product, *(f"{product}reviews/{number}/" for number in range(4)))

    assert site.collected() == set(site.items)


def test_items_are_no_listings_for_a_word_in_their_address():
    site = Site(menu=["/", "/talks/"])
    for number in range(20):
        site.item(f"/archives/{number}", "/")
    site.link("/talks/", *(f"/talks/{number}" for number in range(5)))

    assert site.collected() >= set(site.items)


@pytest.mark.parametrize("later", ["{}?page={}", "{}page/{}/", "{}page-{}"])
def test_a_threads_later_pages_are_taken_with_it(later):
    site = shop("/forum/{c}/{s}/", "/forum/{c}/?page={n}", SIZES["four"])
    for thread in site.items[::3]:
        site.item(later.format(thread, 2), thread)

    assert site.collected() >= set(site.items)
    assert site.collected(like=site.items[1]) >= set(site.items)


def test_a_tree_of_files_is_taken_at_every_depth():
    site = Site(menu=["/", "/repo/tree/", "/repo/log/"])
    for _ in range(30):
        site.item(f"/repo/commit/?id={site.random.getrandbits(160):040x}", "/repo/log/")
    commits = list(site.items)
    for _ in range(8):
        parent = "/repo/tree/"
        for _ in range(site.random.randint(1, 4)):
            site.link(parent, folder := f"{parent.rstrip('/')}/{site.name()}")
            for extension in site.random.sample(["py", "c", "md", "txt", "json", "rs"], 3):
                site.link(folder, file := f"{folder}/{site.name()}.{extension}")
                site.items.append(file)
            parent = folder
    site.link("/repo/tree/", "/repo/tree/Makefile")

    assert site.collected() >= {*site.items, "/repo/tree/Makefile"}
    assert site.collected(like=site.items[-1]) >= {*site.items, "/repo/tree/Makefile"} - {*commits}
    assert site.collected(like=commits[0]) == set(commits)


def test_an_item_is_taken_with_further_parameters_though_those_pages_look_like_listings():
    site = Site(prose=0)
    for number in range(10):
        site.item(f"/commit?id={number}", "/")
    site.item(on_a_branch := "/commit?branch=next&id=77", "/")
    site.link(on_a_branch, *(f"/file/{number}" for number in range(9)))

    assert on_a_branch in site.collected(like=site.items[0])


def test_many_links_to_tools_do_not_keep_the_items_from_standing_out():
    site = Site()
    for number in range(12):
        site.item(f"/commit/{number}", "/")
        site.link("/", f"/diff/{number}", f"/raw/{number}")

    assert site.collected() == set(site.items)


def test_a_wikis_subpages_are_taken_though_the_sample_saw_none():
    site = Site()
    for _ in range(60):
        site.item(f"/wiki/{site.name()}", "/")
    site.item("/wiki/Tea/Green", site.items[-1])

    assert SITE + "/wiki/Tea/Green" not in site.sample().parents
    assert site.collected() == set(site.items)


def test_listings_and_the_menu_are_no_possible_items():
    site = shop(*LAYOUTS[0], SIZES["two"])
    site.link("/about", "/history-of-the-firm")

    possible = {url for urls in possible_items(site.sample()).values() for url in urls}

    assert possible - {SITE + item for item in site.items} == {SITE + "/history-of-the-firm"}


def test_links_and_short_lines_are_no_prose():
    sentence = "This sentence is long enough to be taken for running text."
    card = f"[![{sentence}](/a.png)](/a) [{sentence}](/a) $3.99"

    assert prose_length(f"# Hats\n\n{card}\n\n{sentence}") == len(sentence)
