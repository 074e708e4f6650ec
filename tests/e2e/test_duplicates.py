"""One page under several URLs."""

from support import page, slowly


def test_spellings_of_one_url_are_fetched_once_as_first_linked(serve, crawl):
    first = "/a?y=2&x=1&UTM_Source=news"
    twins = ["/a?x=1&y=2#top", "/a?x=1&y=2&gclid=9", "/%61?x=1&y=2&PHPSESSID=f", "/a?x=1&y=2&ref=b"]
    site = serve(
        {"/": page("Home", first, *twins, "/a?x=2&y=2"), "*": lambda request: page(request.path)}
    )

    result = crawl(site.url(), ignore_params=["re*"])

    assert sorted(site.fetched) == ["/", "/a?x=2&y=2", first]
    assert len(result.records) == 3


def test_the_twin_linked_first_is_kept_and_the_others_links_are_followed(serve, crawl):
    twin = page("Guide", "next")
    site = serve(
        {
            "/": page("Home", "/v2/", "/v1/"),
            "/v2/": slowly(0.3, twin),
            "/v1/": twin,
            "*": lambda request: page(request.path),
        }
    )

    result = crawl(site.url())

    assert result.paths == ["/", "/v1/next", "/v2/", "/v2/next"]
    assert result.fate(site.url("/v1/")) == "duplicate/same_content"
    assert result.rows[site.url("/v1/")]["detail"] == site.url("/v2/")
