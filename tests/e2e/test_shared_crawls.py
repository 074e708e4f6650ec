"""Several workers on one crawl, with the ledger in PostgreSQL."""

import itertools
import json
import signal
import threading
import time
import uuid
from collections import Counter
from contextlib import closing

import psycopg
import pytest
from support import behind_gate, library, page, redirect, slowly, status
from support.postgres import Postgres, count_workers
from support.service import eventually

import crawlerproj
from crawlerproj.store.postgres.folder import schema_of


@pytest.fixture
def shared(postgres):
    return {"store": postgres.url, "crawl_id": f"test-{uuid.uuid4().hex[:8]}", "workers": 0}


def tree(size):
    def numbered(request):
        number = int(request.path.strip("/p") or 0)
        children = range(number * 8 + 1, min(number * 8 + 9, size))
        return page(f"Page {number}", "/", *(f"/p/{child}" for child in children))

    return {"*": numbered}


class ClusterCoordinator:
    """Workers that have all joined before the seed answers. Each sends its number as its agent."""

    def __init__(self, crawl, site, options, count=3):
        self._site = site
        gate = site.hold("/")
        self.workers = [
            crawl.start(**{"urls": site.url(), "user_agent": f"worker-{number}", **options})
            for number in range(count)
        ]
        where = options["store"], options["crawl_id"]
        eventually(lambda: count_workers(*where) == count, "the workers to join")
        gate.open()

    def held_at(self, gate, path):
        """The worker that asks for the gate's page."""
        self.workers[0].wait_at(gate)
        return self.workers[int(self._site.requests_for(path)[0].headers["User-Agent"][-1])]

    def finish(self):
        """The result of the worker that wrote the files."""
        results = [worker.finish() for worker in self.workers]
        assert [result.exit for result in results] == [0] * len(results)
        (last,) = [result for result in results if "Files in" in result.stdout]
        return last


def agents(site):
    return Counter(r.headers["User-Agent"] for r in site.requests if r.path != "/robots.txt")


def test_every_page_is_there_once_after_a_kill_and_a_database_crash(
    crawl, serve, postgres_programs
):
    site = serve(tree(800))
    with closing(Postgres(postgres_programs)) as server:
        crew = ClusterCoordinator(
            crawl, site, {"store": server.url, "crawl_id": "hard", "workers": 0}
        )
        eventually(lambda: len(site.fetched) > 100)
        server.crash()
        time.sleep(1)
        server.start()
        eventually(lambda: len(site.fetched) > 450)
        crew.workers.pop(0).kill()
        result = crew.finish()

    assert result.urls == [site.url(), *(site.url(f"/p/{number}") for number in range(1, 800))]
    assert (result.verdict, result.report["counts"]) == ("complete", {"collected": 800})
    assert len(site.fetched) < 800 + 150
    assert min(agents(site)[f"worker-{number}"] for number in (1, 2)) > 30
    assert "Waiting for the store's database" in result.stderr
    written = "".join(path.read_text() for path in crawl.out.iterdir())
    assert "s3cret" not in written + result.output
    assert not (crawl.out / "crawl.db").exists()


def test_a_frozen_worker_is_taken_over_and_writes_nothing_when_it_wakes(crawl, serve, shared):
    site = serve(tree(150))
    gate = site.hold("/p/9")
    crew = ClusterCoordinator(crawl, site, shared, 2)
    frozen = crew.held_at(gate, "/p/9")
    frozen.send(signal.SIGSTOP)

    eventually(lambda: len(site.requests_for("/p/9")) == 2, "the takeover")
    frozen.send(signal.SIGCONT)
    gate.open()
    result = crew.finish()

    assert len(result.urls) == len(set(result.urls)) == 150
    assert result.report["counts"] == {"collected": 150}


@pytest.mark.parametrize(
    ("budget", "pages", "most_fetched"),
    [
        ({"limit": 150}, 150, 300),
        ({"max_requests": 150}, 150, 150),
        ({"prefix_budget": 149}, 150, 150),
    ],
)
def test_limits_and_budgets_hold_over_all_workers(
    crawl, serve, shared, budget, pages, most_fetched
):
    site = serve(tree(2000))

    result = ClusterCoordinator(crawl, site, shared | budget).finish()

    assert (len(result.urls), result.verdict) == (pages, "limited")
    assert len(site.fetched) <= most_fetched
    assert len(agents(site)) > 1


def test_duplicates_at_different_workers_are_collected_once(crawl, serve, shared):
    copies = {f"/copy/{n}": slowly(0.02, page(f"Text {n % 20}")) for n in range(200)}
    site = serve({"/": page("Home", *copies), **copies})

    result = ClusterCoordinator(crawl, site, shared | {"traps": False}).finish()

    assert result.report["counts"] == {"duplicate": 180, "collected": 21}


def test_concurrency_holds_over_all_workers(crawl, serve, shared):
    lock, under_way, most = threading.Lock(), [0], [0]
    pages = tree(260)["*"]

    def counted(request):
        with lock:
            under_way[0] += 1
            most[0] = max(most[0], under_way[0])
        time.sleep(0.03)
        with lock:
            under_way[0] -= 1
        return pages(request)

    site = serve({"*": counted})

    result = ClusterCoordinator(crawl, site, shared | {"concurrency": 4}).finish()

    assert (len(result.urls), most[0]) == (260, 4)
    assert len(agents(site)) > 1


def test_delay_and_retry_after_hold_over_all_workers(crawl, serve, shared):
    site = serve(library(140))
    answers = itertools.chain([status(429, {"Retry-After": "2"})], itertools.repeat(page("Late")))
    site.routes["/books/5"] = lambda _request: next(answers)

    result = ClusterCoordinator(crawl, site, shared | {"delay": 0.025}).finish()

    times = [request.time for request in site.requests if request.path.startswith("/books")]
    refused = site.requests_for("/books/5")[0].time
    assert len(result.urls) == 141
    assert times[-1] - times[0] >= 0.025 * 139 + 0.9
    assert not [at for at in times if refused + 1 < at < refused + 1.9]


def test_depth_is_by_the_shortest_path_whichever_worker_is_slow(crawl, serve, shared):
    filler = {f"/f/{n}": page(f"Filler {n}") for n in range(70)}
    site = serve(
        {
            "/": page("Home", "/slow", *filler, "/long"),
            "/slow": slowly(1.5, page("Slow", "/hub")),
            "/long": page("Long", "/longer"),
            "/longer": page("Longer", "/hub"),
            "/hub": page("Hub", "/leaf"),
            "/leaf": page("Leaf"),
            **filler,
        }
    )

    result = ClusterCoordinator(crawl, site, shared | {"depth": 3}, 2).finish()

    assert site.url("/leaf") in result.urls


def test_a_seed_that_redirects_to_another_host_takes_every_worker_there(crawl, serve, shared):
    there = serve(tree(200))

    result = ClusterCoordinator(crawl, serve({"/": redirect(there.url())}), shared, 2).finish()

    assert len(result.urls) == 200


def test_a_link_to_a_seeds_other_host_counts_at_a_worker_that_never_went_there(
    crawl, serve, shared
):
    there = serve({"/": page("There"), "/linked": page("Linked")})
    moved = serve({"/": redirect(there.url())})
    site = serve({"/": page("Home", *(f"/{n}" for n in range(70))), "*": lambda r: page(r.path)})
    site.routes["/69"] = page("Last", there.url("/linked"))
    seeds, options = [moved.url(), site.url()], shared | {"traps": False, "concurrency": 2}
    seed, early, last = moved.hold("/"), site.hold("/0"), site.hold("/69")
    first = crawl.start(seeds, **options)
    first.wait_at(early)  # It has leased only so many, which leaves the last page to the other.
    second = crawl.start(seeds, **options)
    second.wait_at(last)

    seed.open()
    eventually(lambda: there.fetched)
    time.sleep(0.5)
    for gate in (last, early):
        gate.open()
    second.finish()

    assert there.url("/linked") in first.finish().urls


@pytest.mark.parametrize("seeds", [1, 150])
def test_every_worker_gets_through_a_cookie_gate(crawl, serve, shared, seeds):
    site = serve(behind_gate(tree(200)))
    urls = site.urls("/", *(f"/p/{number}" for number in range(1, seeds)))

    result = ClusterCoordinator(crawl, site, shared | {"urls": urls}).finish()

    assert (len(result.urls), result.verdict) == (200, "complete")
    assert len(agents(site)) > 1


def test_a_worker_that_wakes_in_a_resumed_crawl_leaves_it_alone(crawl, serve, shared):
    site = serve(tree(200))
    gate = site.hold("/p/1")
    frozen = crawl.start(site.url(), **shared)
    frozen.wait_at(gate)
    frozen.send(signal.SIGSTOP)
    with psycopg.connect(shared["store"]) as connection:  # As after its 15 s of silence.
        connection.execute(f"DELETE FROM {schema_of(shared['crawl_id'])}.workers")
    resumed = crawl.start(site.url(), limit=10, **shared)
    eventually(lambda: len(site.requests_for("/p/1")) == 2, "the resume")

    frozen.send(signal.SIGCONT)
    left = frozen.finish()
    gate.open()

    assert (left.exit, "gone on without this worker" in left.stderr) == (130, True)
    assert len(resumed.finish().urls) == 10


def test_a_worker_may_leave_and_a_joiner_must_agree(crawl, serve, shared):
    site = serve(tree(40))
    gate = site.hold("/p/1")
    crew = ClusterCoordinator(crawl, site, shared, 2)
    leaver = crew.held_at(gate, "/p/1")
    crew.workers.remove(leaver)

    refused = crawl(site.url(), limit=5, **shared)
    leaver.send(signal.SIGINT)
    left = leaver.finish()
    gate.open()

    assert (refused.exit, left.exit) == (2, 130)
    assert "limit: was null, now 5" in refused.stderr
    assert len(crew.finish().urls) == 40


def test_the_other_commands_and_python_take_the_store(crawl, serve, shared):
    site = serve(library(3) | {"/robots.txt": "User-agent: *\nDisallow: /books/3"})
    where = ("--store", shared["store"], "--crawl-id", shared["crawl_id"])
    crawl(site.url(), **shared)
    site.routes["/books/1"] = page("Revised")

    again = crawlerproj.crawl(site.url(), out=crawl.out, **shared)

    assert [found.change for found in again.pages] == ["unchanged", "changed", "unchanged"]
    assert crawl.command("diff", *where).stdout == f"changed {site.url('/books/1')}\n"
    assert "robots" in crawl.command("explain", *where, "/books/3").stdout
    crawl.command("export", crawl.out, "--store", shared["store"], "--formats", "urls")
    assert (crawl.out / "urls.txt").read_text().split() == again.urls
    opened = crawlerproj.open_crawl(store=shared["store"], crawl_id=shared["crawl_id"])
    assert (opened.verdict, len(opened.pages)) == ("complete", 3)
    assert "give its store" in crawl.command("diff", crawl.out).stderr
    assert {r["change"] for r in crawl(site.url(), fresh=True, **shared).records} == {"new"}


def test_workers_render_and_classify_and_the_last_one_rewrites(
    crawl, serve, shared, serve_model, chromium
):
    words = "The soup takes many words to say what it could say in few. " * 6
    shell = f'<div id="root"></div><script>root.innerHTML = "<h1>App</h1><p>{words}"</script>'
    site = serve({"/": page("Home", "/app", body=f"<p>{words}</p>"), "/app": shell})
    taxonomy = crawl.folder / "taxonomy.tsv"
    taxonomy.write_text("Unique ID\tParent\tName\tTier 1\n1\t\tFood\tFood\n")
    food = json.dumps({"categories": [{"name": "Food", "confidence": 0.9}]})
    model = serve_model(lambda question: food if "Food" in question.instructions else "In brief.")
    models = {"classify": "llm", "taxonomy": taxonomy, "rewrite": True, **model.options}

    result = ClusterCoordinator(crawl, site, shared | models, 2).finish()

    assert [record["categories"][0]["name"] for record in result.records] == ["Food"] * 2
    assert "many words" in result.record(site.url("/app"))["markdown"]
    assert result.text("context.rewritten.md").count("In brief.") == 2


def test_a_wrong_password_is_refused_before_any_request_and_not_shown(crawl, serve, postgres):
    site = serve(library(1))

    result = crawl(site.url(), store=f"postgresql://crawler:hunter22@127.0.0.1:{postgres.port}/x")

    assert (result.exit, site.requests) == (2, [])
    assert "authentication failed" in result.stderr
    assert "hunter22" not in result.output
