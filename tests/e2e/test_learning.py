"""Trap control in a whole crawl."""

import hashlib
import signal

from support import Reply, page, status

NO_ROBOTS = {"/robots.txt": status(404)}


def words(seed):
    digest = hashlib.shake_128(str(seed).encode()).hexdigest(150)
    letters = digest.translate(str.maketrans("0123456789", "ghiklmnopu"))
    return [letters[at : at + 6] for at in range(0, len(letters), 6)]


def article(name, *links):
    return page(words(name)[0], *links, body=f"<p>{' '.join(words(name)[1:])}</p>")


def chain(length):
    return {
        f"/story/{n}": article(n, *[f"/story/{n + 1}"][: length - n]) for n in range(length + 1)
    }


def calendar(events):
    def day(request):
        number = int(request.path.rpartition("/")[2])
        event = f'<a href="/event/{number}">Event</a>' * (number in events)
        return (
            f'<title>Day {number}</title><p>Day {number}</p><a href="{number + 1}">Next</a>{event}'
        )

    pages = {f"/event/{number}": article(number) for number in events}
    return {"/": page("Home", "/day/1"), **pages, **NO_ROBOTS, "*": day}


def test_a_calendar_is_left_after_its_last_event_and_says_why(serve, crawl):
    site = serve(calendar({3, 90, 180}))

    result = crawl(site.url())

    assert {"/event/3", "/event/90", "/event/180"} <= set(result.paths)
    [trap] = result.report["traps"]
    assert (trap["pattern"], trap["reason"]) == (site.url("/day/*"), "suspected_trap")
    assert trap["evidence"] in result.output
    assert result.verdict == "limited"
    [refused] = [url for url, row in result.rows.items() if row["reason"] == "suspected_trap"]
    explained = crawl.command("explain", result.out, refused).stdout
    assert trap["evidence"] in explained
    assert f"crawlerproj crawl {refused} --depth 0" in explained


def test_without_trap_control_only_a_budget_ends_it(serve, crawl):
    result = crawl(serve(calendar(set())).url(), traps=False, max_requests=200)

    assert (len(result.paths), result.report["traps"]) == (200, [])


def test_an_interrupted_crawl_goes_on_with_what_it_learnt(serve, crawl):
    routes = calendar(set())
    site = serve(routes | {"/day/90": routes["*"]})
    gate = site.hold("/day/90")
    running = crawl.start(site.url())
    running.wait_at(gate)
    running.send(signal.SIGINT)
    running.finish()
    gate.open()

    result = crawl(site.url())

    assert result.report["traps"]
    assert len(site.fetched) < 150


def babble(request):
    return article(request.path, *(f"/notes/{word}" for word in words(request.path)[:3]))


def test_a_generator_is_found_out_by_made_up_urls_that_leave_no_row(serve, crawl):
    site = serve({"/": page("Home", "/notes/start"), **NO_ROBOTS, "*": babble})

    result = crawl(site.url(), trap_policy={"probe_after": 10, "patience": 10})

    assert len(set(site.urls(*site.fetched)) - set(result.rows)) == result.report["probes"] == 3
    assert result.report["requests"] == len(site.fetched)
    assert "made-up" in result.report["traps"][0]["evidence"]


def test_made_up_urls_obey_robots(serve, crawl):
    paths = [f"/notes/{name}" for name in words("all")[:30]]
    robots = Reply(
        "User-agent: *\nDisallow: /notes/\n" + "".join(f"Allow: {path}$\n" for path in paths),
        content_type="text/plain",
    )
    routes = {path: article(path, *paths[at + 1 : at + 2]) for at, path in enumerate(paths)}
    site = serve({"/": page("Home", paths[0]), "/robots.txt": robots, **routes})

    result = crawl(site.url(), trap_policy={"probe_after": 5})

    assert sorted(site.fetched) == sorted(["/", *paths])
    assert result.report["probes"] == 0


def test_a_trap_that_is_not_recognised_waits_for_the_real_pages(serve, crawl):
    story = chain(60)
    site = serve({"/": page("Home", "/notes/start", "/story/0"), **story, **NO_ROBOTS, "*": babble})

    result = crawl(site.url(), max_requests=200, trap_policy={"probe_after": None, "growth": 50})

    assert set(story) <= set(result.paths)
    assert site.url("/notes/*") in result.stderr


def test_a_sign_refuses_only_when_told_to(serve, crawl):
    site = serve({"/": page("Home", "/a/b/c"), "/a/b/c": article("deep")})

    suspected = crawl(site.url(), trap_policy={"path_depth": 2}).paths
    refused = crawl(site.url(), trap_policy={"path_depth": 2, "signs": "refuse"})

    assert suspected == ["/", "/a/b/c"]
    assert refused.fate(site.url("/a/b/c")) == "skipped/suspected_trap"
    assert "path_depth" in refused.report["traps"][0]["evidence"]


def test_impostors_and_hidden_links_each_have_their_reason(serve, crawl):
    bait = '<a href="/bait" style="display:none">Offer</a><a href="/later" hidden>Sale</a>'
    wall = Reply("Forbidden", 403, {"cf-mitigated": "challenge"})
    routes = {
        "/": page("Home", "/lost", "/wall", "/shop", body=bait),
        "/lost": "<title>Page not found</title><h1>Page not found</h1>",
        "/wall": wall,
        "/shop": page("Shop", "/later"),
        "/later": page("Later"),
    }
    site = serve(routes)

    result = crawl(site.url())

    fates = [result.fate(site.url(path)) for path in ("/bait", "/later", "/lost", "/wall")]
    assert fates == ["skipped/hidden", "collected", "failed/soft_404", "failed/blocked"]


def test_thin_pages_behind_redirects_are_as_near_as_their_links(serve, crawl):
    rooms = range(100, 140)
    routes = {"/": page("Home", *(f"/go/{n}" for n in rooms)), **NO_ROBOTS}
    for n in rooms:
        routes[f"/go/{n}"] = Reply("", 302, {"Location": f"/room/{n}"})
        routes[f"/room/{n}"] = f'<title>Room {n}</title><a href="/plan/{n}">Plan {n * 7}</a>'

    result = crawl(serve(routes).url(), trap_policy={"patience": 5})

    assert {f"/room/{n}" for n in rooms} <= set(result.paths)
