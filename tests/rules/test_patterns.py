"""Grouping URLs into patterns, spreading a sample over them, and proposing rules."""

import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlerproj.rules.patterns import Sighting, group
from crawlerproj.rules.proposal import delimiter_for, detail_patterns, patterns_like
from crawlerproj.rules.sample import Sample
from crawlerproj.rules.sampling import Sampler
from crawlerproj.rules.target_regex import target_for
from crawlerproj.urls import web_url

SITE = "https://example.com"
NAMES = ["ant", "bee", "cat", "dog", "eel"]


def patterns(paths, seed="/"):
    groups = group((Sighting(SITE + path) for path in paths), [SITE + seed])
    return {str(pattern): len(members) for pattern, members in groups.items()}


def sample_of(links, seed="/"):
    """`links` has each page that was read, breadth first."""
    links = {SITE + path: [SITE + link for link in to] for path, to in links.items()}
    parents = {SITE + seed: None}
    for url, to in links.items():
        for link in to:
            parents.setdefault(link, url)
    sightings = [Sighting(url, parent, url in links) for url, parent in parents.items()]
    return Sample([SITE + seed], group(sightings, [SITE + seed]), links, parents)


def each(template):
    return [template.format(name) for name in NAMES]


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["/item-9.html", "/item-10.html"], {"/item-{n}.html": 2}),
        (["/F.aspx", "/F.aspx?ID=1", "/F.aspx?ID=2"], {"/F.aspx?ID={n}": 2, "/F.aspx": 1}),
        (each("/2026/01/{}/"), {"/{n}/{n}/*/": 5}),
        (each("/books/{}_7/index.html"), {"/books/*/index.html": 5}),
        ([*each("/blog/{}"), "/blog/page-2"], {"/blog/*": 5, "/blog/page-{n}": 1}),
        (each("/tags/{}") + each("/shop/{}"), {"/tags/*": 5, "/shop/*": 5}),
        (each("/shop/hats/{}") + each("/shop/bags/{}") + ["/shop/ties/red"], {"/shop/*/*": 11}),
        (each("/hats/{}.html") + each("/bags/{}.html"), {"/*/*.html": 10}),
        ([f"/tree/{name}.{name}" for name in NAMES], {"/tree/*": 5}),
        (["/list?sort=up", "/list?sort=down"], {"/list?sort=*": 2}),
        (["/files/6dc1f3f4f0e6ca13cb42ddf4/a.py"], {"/files/*/a.py": 1}),
        (["/caf%C3%A9/1"], {"/caf%C3%A9/{n}": 1}),
    ],
)
def test_urls_of_one_kind_share_a_pattern(paths, expected):
    assert patterns(paths) == expected


def test_a_number_in_the_seeds_folder_stays_as_it_is():
    assert patterns(each("/3.12/{}.html"), seed="/3.12/") == {"/3.12/*.html": 5}


@given(st.lists(st.text("ab1/.?&=;-*(%é|[", max_size=8), min_size=1, max_size=25))
def test_a_target_takes_every_url_of_its_pattern(paths):
    paths = [web_url(f"{SITE}/{path}").removeprefix(SITE) for path in paths]
    sample = sample_of({"/": paths})

    assert sum(map(len, sample.groups.values())) == len(sample.parents)
    for pattern, members in sample.groups.items():
        target = re.compile(target_for([pattern], sample))
        assert all(target.search(seen.url) for seen in members)


@pytest.mark.parametrize("seed", range(60))
def test_any_tangle_of_links_gets_rules_that_keep_the_example(seed):
    random = Random(seed)
    parts = [*NAMES, "1", "2019", "page", "tags", "reviews", "a.py", "index.html", ""]
    queries = ["", "", "", "?id=1", "?page=2", "?a=b&id=2"]
    links, waiting = {}, ["/"]
    while waiting and len(links) < 25:
        page = waiting.pop(random.randrange(len(waiting)))
        folders = page.partition("?")[0].split("/")[1:]
        start = "/".join(["", *folders[: random.randint(0, 3)], *random.choices(parts, k=seed % 2)])
        end = random.choice(queries)
        links[page] = [f"{start}/{part}{end}" for part in random.sample(parts, 6)]
        waiting += (link for link in links[page] if link not in links)
    sample = sample_of(links)
    example = random.choice(list(sample.parents)[1:])

    detail_patterns(sample)
    target = target_for(patterns_like([example], sample), sample)

    assert sum(map(len, sample.groups.values())) == len(sample.parents)
    assert re.search(target, example)
    assert re.search(delimiter_for([example], sample) or "", example)


def test_the_target_is_the_items_and_covers_categories_that_were_not_opened():
    sample = sample_of(
        {"/": each("/c/{}"), "/c/ant": each("/p/ant/{}"), "/c/bee": each("/p/bee/{}")}
    )

    target = target_for(detail_patterns(sample), sample)

    assert re.search(target, f"{SITE}/p/eel/new")
    assert not re.search(target, f"{SITE}/c/eel")


def test_the_target_allows_for_a_tracking_parameter_that_the_sample_never_saw():
    sample = sample_of({"/": each("/p/{}")})

    assert re.search(target_for(detail_patterns(sample), sample), f"{SITE}/p/new?utm_source=x")


def test_a_manual_of_many_sections_has_no_one_target():
    sample = sample_of({"/": [path for name in NAMES for path in each(f"/{name}/{{}}.html")]})

    assert detail_patterns(sample) == []


def test_the_delimiter_keeps_whatever_may_lead_to_a_target():
    sample = sample_of(
        {
            "/": ["/p/1", "/hub", "/archive/b", "/unread/c", "/help/d"],
            "/hub": ["/lists/a"],
            "/archive/b": ["/p/1"],
            "/help/d": [],
            "/lists/a": ["/p/2"],
        }
    )

    delimiter = delimiter_for([f"{SITE}/p/1", f"{SITE}/p/2"], sample)

    refused = [url for url in sample.parents if not re.search(delimiter, url)]
    assert refused == [f"{SITE}/", f"{SITE}/help/d"]


def test_a_long_listing_leaves_room_for_its_next_page_and_other_sections():
    sampler = Sampler([f"{SITE}/"], 120)

    taken = [sampler.takes(f"{SITE}/shop/{a}-{b}", 2) for a in NAMES for b in NAMES]

    assert 0 < sum(taken) < 10
    assert sampler.takes(f"{SITE}/shop/page-2", 2)
    assert sampler.takes(f"{SITE}/blog/hello", 2)
