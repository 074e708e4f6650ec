"""The hard cap on a branch that never ends."""

from support import page

CHAPTERS = [f"/docs/{number}" for number in range(1, 9)]


def next_month(request):
    month = int(request.path.rpartition("/")[2])
    return page(f"Month {month}", f"/archive/{month + 1}")


ENDLESS_ARCHIVE = {
    "/": page("Home", "/archive/1", *CHAPTERS),
    **{chapter: page(chapter) for chapter in CHAPTERS},
    "*": next_month,
}


def fetched_under(site, prefix):
    return [path for path in site.fetched if path.startswith(prefix)]


def test_a_number_caps_every_first_path_segment(serve, crawl):
    site = serve(ENDLESS_ARCHIVE)

    result = crawl(site.url(), prefix_budget=5)

    assert len(fetched_under(site, "/archive/")) == len(fetched_under(site, "/docs/")) == 5
    assert sorted(trap["refused"] for trap in result.report["traps"]) == [1, 3]
    assert result.verdict == "limited"


def test_a_map_caps_only_the_branch_it_names(serve, crawl):
    site = serve(ENDLESS_ARCHIVE)

    result = crawl(site.url(), prefix_budget={"/archive/": 3})

    assert len(fetched_under(site, "/archive/")) == 3
    assert sorted(fetched_under(site, "/docs/")) == CHAPTERS
    assert result.fate(site.url("/archive/4")) == "skipped/prefix_budget"
    [trap] = result.report["traps"]
    assert "/archive/" in trap["pattern"]
    assert (trap["reason"], trap["refused"]) == ("prefix_budget", 1)


def test_a_resumed_crawl_remembers_what_a_branch_has_spent(serve, crawl):
    site = serve(ENDLESS_ARCHIVE | {"/archive/4": next_month})
    gate = site.hold("/archive/4")
    crawl.start(site.url(), prefix_budget={"/archive/": 6}).kill_at(gate)

    crawl(site.url(), prefix_budget={"/archive/": 6})

    assert set(fetched_under(site, "/archive/")) == {f"/archive/{month}" for month in range(1, 7)}
