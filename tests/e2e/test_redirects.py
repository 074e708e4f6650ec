"""A redirect is a link that adds no depth."""

from support import page, redirect, slowly, status


def test_each_hop_is_redirected_and_the_last_url_carries_the_fate(serve, crawl):
    site = serve(
        {
            "/": page("Home", "/301", "/to-dead"),
            "/301": redirect("/303", 301),
            "/303": redirect("307", 303),
            "/307": redirect("/308#section", 307),
            "/308": redirect("/docs/end", 308),
            "/docs/end": page("End", "sibling"),
            "/docs/sibling": page("Sibling"),
            "/to-dead": redirect("/dead"),
            "/dead": status(410),
        }
    )

    result = crawl(site.url())

    hops = site.urls("/301", "/303", "/307", "/308", "/to-dead")
    assert {result.fate(hop) for hop in hops} == {"redirected"}
    assert result.fate(site.url("/dead")) == "failed/http_error"
    assert result.paths == ["/", "/docs/end", "/docs/sibling"]
    end = result.record(site.url("/docs/end"))
    assert (end["requested_url"], end["depth"]) == (site.url("/301"), 1)


def test_loops_and_endless_chains_are_given_up(serve, crawl):
    site = serve(
        {
            "/": page("Home", "/self", "/ping", "/hop/1"),
            "/self": redirect("/self"),
            "/ping": redirect("/pong"),
            "/pong": redirect("/ping"),
            "*": lambda request: redirect(str(int(request.path.rpartition("/")[2]) + 1)),
        }
    )

    result = crawl(site.url())

    assert result.report["reasons"] == {"redirect_loop": 3}
    assert (result.paths, result.verdict) == (["/"], "incomplete")


def test_a_bounce_through_another_url_for_a_cookie_is_no_loop(serve, crawl):
    def members_only(request):
        has_cookie = "consent=yes" in request.headers.get("Cookie", "")
        return page("Article") if has_cookie else redirect("/consent")

    site = serve(
        {
            "/": page("Home", "/article"),
            "/article": members_only,
            "/consent": redirect("/article", headers={"Set-Cookie": "consent=yes; Path=/"}),
        }
    )

    result = crawl(site.url())

    assert (result.paths, result.verdict) == (["/", "/article"], "complete")


def test_a_redirect_that_only_adds_a_tracking_parameter_is_followed(serve, crawl):
    site = serve(
        {"/": page("Home", "/a"), "/a": redirect("/a?utm_source=x"), "/a?utm_source=x": page("A")}
    )

    result = crawl(site.url())

    assert [record["title"] for record in result.records] == ["Home", "A"]
    assert result.verdict == "complete"


def test_redirects_to_a_known_page_do_not_fetch_it_again(serve, crawl):
    routes = {"/": page("Home", "/old", "/new", "/older", "/logout"), "/new": page("New")}
    site = serve(
        routes | {"/old": redirect("/new"), "/older": redirect("/old"), "/logout": redirect("/")}
    )

    result = crawl(site.url())

    assert sorted(site.fetched) == ["/", "/logout", "/new", "/old", "/older"]
    assert (result.paths, result.verdict) == (["/", "/new"], "complete")


def test_the_shortest_path_may_run_through_redirects(serve, crawl):
    site = serve(
        {
            "/": page("Home", "/long-way", "/shortcut"),
            "/long-way": page("Long way", "/goal"),
            "/shortcut": slowly(0.3, redirect("/hop")),
            "/hop": redirect("/goal"),
            "/goal": page("Goal", "/beyond"),
            "/beyond": page("Beyond", "/too-deep"),
        }
    )

    result = crawl(site.url(), depth=2)

    assert result.record(site.url("/goal"))["depth"] == 1
    assert result.record(site.url("/beyond"))["depth"] == 2
    assert result.fate(site.url("/too-deep")) == "skipped/depth"


def test_a_redirect_rescues_a_page_that_was_too_deep_by_its_link(serve, crawl):
    site = serve(
        {
            "/": page("Home", "/long-way", "/shortcut"),
            "/long-way": page("Long way", "/goal"),
            "/shortcut": slowly(0.3, redirect("/goal")),
            "/goal": page("Goal"),
        }
    )

    assert crawl(site.url(), depth=1).paths == ["/", "/goal", "/long-way"]


def test_a_redirect_that_leads_nowhere_costs_only_its_own_page(serve, crawl, tmp_path):
    local = tmp_path / "local.html"
    local.write_text(page("Local"))
    broken = {
        "/no-location": status(302),
        "/unparsable": redirect("http://["),
        "/to-a-file": redirect(local.as_uri()),
    }
    site = serve({"/": page("Home", *broken, "/fine"), "/fine": page("Fine"), **broken})

    result = crawl(site.url())

    assert (result.exit, result.urls) == (0, site.urls("/", "/fine"))
    assert "queued" not in {result.fate(site.url(path)) for path in broken}
    assert "Traceback" not in result.output
