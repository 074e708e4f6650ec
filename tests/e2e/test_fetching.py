"""Bodies, faults and the pace of requests."""

import gzip
import math
import time
import zlib
from email.utils import formatdate

import brotli
import zstandard
from support import Reply, in_turn, library, page, slowly, status

COMPRESSORS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": brotli.compress,
    "zstd": zstandard.compress,
}


def compressed_pages(body=""):
    return {
        f"/{name}": Reply(
            compress(page(name, body=body).encode()), headers={"Content-Encoding": name}
        )
        for name, compress in COMPRESSORS.items()
    }


def test_every_common_compression_is_read(serve, crawl):
    pages = compressed_pages()
    site = serve({"/": page("Home", *pages), **pages})

    result = crawl(site.url())

    assert {record["title"] for record in result.records} == {"Home", *COMPRESSORS}


def test_max_bytes_counts_the_inflated_size(serve, crawl):
    pages = compressed_pages(body="word " * 40_000)
    download = Reply(bytes(200_000), content_type="application/pdf")
    site = serve({"/": page("Home", *pages, "/download"), "/download": download, **pages})

    result = crawl(site.url(), max_bytes=50_000)

    assert {result.fate(site.url(path)) for path in pages} == {"failed/too_large"}
    assert result.fate(site.url("/download")) == "skipped/not_html"


def test_a_broken_compressed_body_is_never_passed_off_as_a_page(serve, crawl):
    whole = gzip.compress(page("Long", body=" ".join(map(str, range(5000)))).encode())
    broken = {
        "/cut": Reply(whole[: len(whole) // 2], headers={"Content-Encoding": "gzip"}),
        "/garbage": Reply(whole[:10] + b"\xff" * 200, headers={"Content-Encoding": "gzip"}),
    }
    site = serve({"/": page("Home", *broken), **broken})

    result = crawl(site.url(), retries=0)

    assert {result.rows[site.url(path)]["outcome"] for path in broken} == {"failed"}
    assert "Traceback" not in result.output


def test_a_page_that_never_answers_times_out_and_the_rest_is_collected(serve, crawl):
    site = serve(library(3))
    site.hold("/books/1")

    result = crawl(site.url(), timeout=2, retries=0)

    assert result.fate(site.url("/books/1")) == "failed/timeout"
    assert result.paths == ["/", "/books/2", "/books/3"]


def test_retries_says_how_many_further_tries_a_passing_fault_gets(serve, crawl):
    faults = {"/flaky": in_turn(status(502), page("Flaky")), "/down": status(500)}
    site = serve({"/": page("Home", *faults, "/forbidden"), "/forbidden": status(403), **faults})

    result = crawl(site.url(), retries=1)

    assert sorted(site.fetched) == ["/", "/down", "/down", "/flaky", "/flaky", "/forbidden"]
    assert result.paths == ["/", "/flaky"]
    assert result.rows[site.url("/down")]["status"] == "500"


def test_retry_after_may_be_a_date(serve, crawl):
    reopens = []

    def closed_for_a_while(_request):
        reopens.append(math.ceil(time.time()) + 3)
        return status(503, {"Retry-After": formatdate(reopens[0], usegmt=True)})

    site = serve({"/": in_turn(closed_for_a_while, page("Open again"))})

    result = crawl(site.url())

    _refused, retry = site.requests_for("/")
    assert retry.time >= reopens[0] - 0.05
    assert result.paths == ["/"]


def test_concurrency_is_the_most_requests_at_once(serve, crawl):
    pause = 0.1
    site = serve({path: slowly(pause, route) for path, route in library(12).items()})

    crawl(site.url(), concurrency=3)

    arrivals = sorted(request.time for request in site.requests if "books" in request.path)
    assert len(arrivals) == 12
    assert all(
        fourth - first >= pause for first, fourth in zip(arrivals, arrivals[3:], strict=False)
    )


def test_delay_spaces_requests_at_any_concurrency(serve, crawl):
    site = serve(library(4))

    crawl(site.url(), delay=0.3, jitter=0.05, concurrency=8)

    assert len(site.fetched) == 5
    assert site.requests[-1].time - site.requests[0].time >= 4 * 0.3
