"""report.html, and the same view in a notebook."""

import re
from html.parser import HTMLParser

from support import library, page

import crawlerproj
from crawlerproj.results.report.chart import chart
from crawlerproj.results.report.sections import sections_of
from crawlerproj.results.report.timeline import timeline, until_next_sample
from crawlerproj.store.folder import Folder
from crawlerproj.urls import natural_key


def tags_in(markup):
    tags = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _attributes: tags.add(tag)
    parser.feed(markup)
    return tags


def as_lists(section):
    return [(part.name, part.pages, as_lists(part)) for part in section.parts.values()]


def test_the_report_shows_a_resumed_crawl_and_keeps_text_as_text(serve, crawl):
    routes = library(8)
    routes["/books/1"] = page("<script>x</script>", "/out/&lt;img&gt;'", "/a&amp;b/1", "/a&amp;b/2")
    site = serve(routes | {f"/a&amp;b/{n}": page(f"Odd {n}") for n in (1, 2)})
    options = {"prefix_budget": {"/books/": 6}, "extract": {"<img src=x>": "video"}}
    gate = site.hold("/books/4")
    crawl.start(site.url(), **options).kill_at(gate)
    killed = crawlerproj.open_crawl(crawl.out)
    assert (killed.verdict, killed.report["counts"]["collected"]) == ("interrupted", 4)

    document = crawl(site.url(), **options).text("report.html")

    for expected in ("Limited: 9 pages", "Stopped branches", "a dead link", "books/"):
        assert expected in document
    for escaped in ("a&amp;amp;b/", "&amp;lt;img&amp;gt;&#x27;", "&lt;img src=x&gt;"):
        assert escaped in document
    assert not tags_in(document) & {"script", "img", "link", "iframe"}
    fragment = crawlerproj.open_crawl(crawl.out)._repr_html_()
    assert fragment.partition("Outcomes")[2] in document
    style = re.sub(r"(?s)/\*.*?\*/", "", fragment.partition("<style>")[2].partition("</style>")[0])
    selectors = [one for rule in re.findall(r"([^{}]+)\{", style) for one in rule.split(",")]
    assert all(selector.split()[0] == ".cp-report" for selector in selectors)
    with Folder(crawl.out) as folder:
        run = folder.runs.latest()
        counts = [pages for _, pages in timeline(folder.view(run.id), run.seconds, 9)]
    assert counts == sorted(counts)
    assert counts.count(4) > 1, "the time spent at the gate, before the kill"


def test_sections_count_their_pages_largest_first():
    paths = ["/", "/blog/1?from=/a/b/", "/blog/2", "/docs/", "/docs/api/a", "/docs/api/b", "/x/y"]

    site = sections_of(f"https://example.com{path}" for path in paths)

    docs = ("docs", 3, [("api", 2, [])])
    assert as_lists(site) == [("example.com", 7, [docs, ("blog", 2, [])])]


def test_a_large_section_is_counted_exactly_among_countless_small_ones():
    urls = [f"https://example.com/{n % 70}/{n}/{leaf}" for n in range(5000) for leaf in "ab"]
    urls += [f"https://example.com/35x/{n}" for n in range(500)]

    site = sections_of(sorted(urls, key=natural_key))

    assert as_lists(site.parts["example.com"])[0] == ("35x", 500, [])
    assert str(as_lists(site)).count("(") <= 80


def test_a_month_of_samples_makes_a_small_chart():
    points = [(0.0, 0)]
    while (seconds := points[-1][0]) < 30 * 86400:
        points.append((seconds + until_next_sample(seconds), len(points)))

    assert len(points) < 700
    assert len(chart(points)) < 20_000
