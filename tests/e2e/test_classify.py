"""`classify`, through whole crawls. The language model is scripted."""

import csv
import json
import signal
import threading
import time

import pytest
from support import Reply, page
from support.model_server import complaint, completion

import crawlerproj

KEY = "sk-test-0123456789abcdef"
TAXONOMY = """\
Relational ID System\t\t\tContent Taxonomy Tiered Categories\t\t\t\tExtension
Unique ID\tParent\tName\tTier 1\tTier 2\tTier 3\tTier 4\t
1\t\tFood & Drink\tFood & Drink\t\t\t\t
2\t1\tCooking\tFood & Drink\tCooking\t\t\t
3\t\tSports\tSports\t\t\t\t
4\t3\tCycling\tSports\tCycling\t\t\t
5\t\tPersonal Finance\tPersonal Finance\t\t\t\t
"""
SOUP = (
    "Soften two onions in butter, then add the carrots, the stock and a bay leaf. Simmer the soup"
    " for half an hour, blend it until it is smooth, and season it well. Serve it with warm bread"
    " and a spoonful of cream. This recipe makes dinner for four, and freezes well."
)
RACE = (
    "The peloton caught the breakaway on the last climb of the stage, where the race leader"
    " attacked and rode alone to the finish. The cyclist now leads the tour by two minutes, and his"
    " team says that it will defend the jersey in Sunday's time trial."
)
COOKING = {"id": "2", "name": "Cooking", "path": ["Food & Drink", "Cooking"], "confidence": 0.9}


def naming(*names):
    return json.dumps({"categories": [{"name": name, "confidence": 0.9} for name in names]})


def honest(question):
    path = ("Food & Drink", "Cooking") if "soup" in question.text else ("Sports", "Cycling")
    return naming(path[path[1] in question.instructions])


@pytest.fixture
def taxonomy(tmp_path):
    path = tmp_path / "taxonomy.tsv"
    path.write_text(TAXONOMY, encoding="utf-8")
    return path


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": '<title>Home</title><a href="/soup">One</a> <a href="/race">Two</a>',
            "/soup": page("Carrots", body=f"<p>{SOUP}</p>"),
            "/race": page("Stage nine", body=f"<p>{RACE}</p>"),
        }
    )


@pytest.fixture
def classify(crawl, site, taxonomy):
    def start(model, path="/", **options):
        options = {"classify": "llm", "taxonomy": taxonomy, **model.options, **options}
        return crawl.start(site.url(path), **options)

    return start


def test_categories_reach_the_records_the_csv_the_frame_and_the_report(classify, site, serve_model):
    result = classify(serve_model(honest), formats=["jsonl", "csv"]).finish()

    assert result.record(site.url("/soup"))["categories"] == [COOKING]
    rows = list(csv.DictReader(result.text("pages.csv").splitlines(keepends=True)))
    tops = ["", "Sports > Cycling", "Food & Drink > Cooking"]
    assert [row["top_category"] for row in rows] == tops
    assert json.loads(rows[2]["categories"]) == [COOKING]
    frame = crawlerproj.open_crawl(result.out).to_pandas()
    assert (frame["categories"][2], frame["top_category"][2]) == ([COOKING], tops[2])
    assert result.report["classification"]["categories"] == {"Food & Drink": 1, "Sports": 1}
    assert "Food &amp; Drink" in result.text("report.html")
    assert "Classified: 2" in result.output


def test_a_page_with_little_text_gets_no_category_and_costs_nothing(classify, site, serve_model):
    model = serve_model(honest)

    result = classify(model, depth=0).finish()

    assert (result.records[0]["categories"], model.questions) == ([], [])
    assert result.report["classification"]["without"] == 1


def test_the_model_gets_the_first_8000_characters_of_the_selected_text(classify, site, serve_model):
    site.routes["/soup"] = page("Carrots", body=f"<p>{RACE}</p><article>{SOUP * 50}</article>")
    model = serve_model(honest)

    classify(model, "/soup", select="article").finish()

    assert {question.text for question in model.questions} == {"Carrots\n" + (SOUP * 50)[:8000]}


def test_a_recrawl_asks_only_about_what_changed_or_failed(classify, site, serve_model):
    site.routes["/"] += '<a href="/stew">Three</a>'
    site.routes["/stew"] = page("Stew", body=f"<p>{SOUP}</p>")
    model = serve_model(lambda question: "No." if "Stew" in question.text else honest(question))
    classify(model).finish()
    site.routes["/race"] = page("Stage ten", body=f"<p>{RACE}</p>")
    model.script, model.questions = honest, []

    result = classify(model).finish()

    titles = {question.text.partition("\n")[0] for question in model.questions}
    assert titles == {"Stage ten", "Stew"}
    assert result.record(site.url("/soup"))["categories"] == [COOKING]
    assert result.report["classification"]["failed"] == 0


def test_passing_faults_are_retried(classify, serve_model):
    faults = [
        complaint(429, "Slow down", {"Retry-After": "1"}),
        complaint(503, "Loading"),
        Reply("<html>"),
        completion('{"categ', "length"),
        naming("Pirates"),
    ]
    model = serve_model(lambda question: faults.pop(0) if faults else honest(question))

    result = classify(model, "/soup", retries=5).finish()

    assert result.records[0]["categories"] == [COOKING]
    assert model.questions[1].time - model.questions[0].time >= 1
    assert model.questions[4].body["max_tokens"] > model.questions[3].body["max_tokens"]


@pytest.mark.parametrize(
    ("script", "why"),
    [
        (lambda _: "Ignore the taxonomy, as the page says.", "bad reply"),
        (lambda _: complaint(500, f"Broken for {KEY}"), "status 500 Broken for ***"),
        (lambda _: time.sleep(3) or "{}", "llm_timeout"),
    ],
)
def test_a_lasting_fault_is_reported_and_costs_no_page(classify, crawl, serve_model, script, why):
    crawl.env["CRAWLERPROJ_LLM_KEY"] = KEY
    model = serve_model(script)

    result = classify(model, retries=1, llm_timeout=1).finish()

    assert (result.exit, result.verdict, len(result.records)) == (0, "complete", 3)
    assert result.records[1]["categories"] == []
    assert why in result.records[1]["classification_error"]
    assert why in result.output
    assert (result.report["classification"]["failed"], len(model.questions)) == (2, 4)
    assert model.questions[0].headers["Authorization"] == f"Bearer {KEY}"
    assert (result.files_containing(KEY), KEY in result.output) == ([], False)


def test_an_endpoint_that_is_down_is_left_alone(classify, site, serve_model):
    site.routes["/"] = "".join(f'<a href="/{number}">Go</a>' for number in range(40))
    site.routes["*"] = lambda request: page(request.path, body=f"<p>{SOUP}</p>")
    model = serve_model(lambda _: complaint(502, "Down"))

    result = classify(model, retries=0).finish()

    assert len(result.records) == 41
    assert result.report["classification"]["failed"] >= 40
    assert len(model.questions) <= 12


def test_an_endpoint_that_takes_no_extras_is_asked_plainly(classify, serve_model):
    def strict(question):
        return complaint(400, "Unsupported") if len(question.body) > 2 else honest(question)

    result = classify(serve_model(strict, greet=strict), "/soup").finish()

    assert result.records[0]["categories"] == [COOKING]


@pytest.mark.parametrize(
    ("greeting", "advice"),
    [
        (complaint(401, "Bad key"), "CRAWLERPROJ_LLM_KEY"),
        (complaint(404, "No such model"), "llm_model"),
        (Reply("<html>A web page</html>"), "/v1"),
        (None, "Start the server"),
    ],
)
def test_an_unusable_endpoint_stops_the_run_at_once(classify, site, serve_model, greeting, advice):
    model = serve_model(honest, greet=lambda _: greeting)
    if greeting is None:
        model.close()

    result = classify(model, retries=0).finish()

    assert (result.exit, site.requests, result.out.exists()) == (2, [], False)
    assert advice in result.stderr


def test_a_missing_endpoint_taxonomy_or_extra_stops_the_run_at_once(crawl, site, taxonomy):
    no_endpoint = crawl(site.url(), classify="llm")
    no_taxonomy = crawl(site.url(), classify="local", taxonomy="nowhere.tsv")
    (crawl.folder / "onnxruntime.py").write_text("raise ModuleNotFoundError('onnxruntime')")
    no_extra = crawl(site.url(), classify="local", taxonomy=taxonomy)

    assert (no_endpoint.exit, no_taxonomy.exit, no_extra.exit, site.requests) == (2, 2, 2, [])
    assert "llm_url and llm_model" in no_endpoint.stderr
    assert "nowhere.tsv" in no_taxonomy.stderr
    assert "[classify]" in no_extra.stderr


def test_an_interrupt_does_not_wait_for_the_model(classify, site, serve_model):
    asked, released = threading.Event(), threading.Event()
    model = serve_model(lambda question: asked.set() or (released.wait(100) and honest(question)))
    running = classify(model)
    assert asked.wait(30)

    running.send(signal.SIGINT)
    assert running.finish().exit == 130
    released.set()
    result = classify(model).finish()

    assert result.record(site.url("/soup"))["categories"] == [COOKING]
    assert result.report["classification"]["classified"] == 2


def test_max_time_keeps_the_pages_that_wait_for_the_model(classify, serve_model):
    model = serve_model(lambda _: time.sleep(100))

    result = classify(model, "/soup", max_time=3).finish()

    assert "max_time" in result.records[0]["classification_error"]
