"""`rewrite`, through whole crawls. The language model is scripted."""

import signal
import threading
import time

import pytest
from support import page
from support.model_server import complaint

CODE = "<pre><code class='language-py'>if x:\n    run(  1 )</code></pre>"
TABLE = "<table><tr><th>Flag</th><th>Use</th></tr><tr><td>v</td><td>Talk</td></tr></table>"
NAMES = ("alpha", "beta", "gamma")


@pytest.fixture
def site(serve):
    def chapter(name):
        words = f"The {name} chapter takes many words to say what it could say in few. " * 4
        return page(name, body=f"<main><p>{words}</p>{CODE}{TABLE}<p>More on {name}.</p></main>")

    links = " ".join(f'<a href="/{name}">{name}</a>' for name in NAMES)
    return serve({"/": f"<title>Home</title>{links}", **{f"/{n}": chapter(n) for n in NAMES}})


def brief(question):
    return f"In brief: {next(name for name in NAMES if name in question.text)}."


def rewritten(crawl):
    return (crawl.out / "context.rewritten.md").read_text()


def test_pages_are_condensed_with_their_source_code_and_tables(crawl, site, serve_model):
    model = serve_model(brief)

    result = crawl(site.url(), rewrite=True, **model.options)

    text = rewritten(crawl)
    assert f"## Source: [beta]({site.url('/beta')})\n\nIn brief: beta.\n\n```py\n" in text
    assert text.count("if x:\n    run(  1 )\n```") == text.count("| v | Talk |") == 3
    assert "many words" in (crawl.out / "context.md").read_text()
    assert "many words" not in text
    assert not any("run(" in question.text for question in model.questions)
    assert [result.report["rewrite"][n] for n in ("rewritten", "unchanged", "kept")] == [3, 1, 0]


def test_pages_that_come_back_no_shorter_stay_as_they_were(crawl, site, serve_model):
    model = serve_model(lambda question: question.text)

    result = crawl(site.url(), rewrite=True, **model.options)

    assert rewritten(crawl) == (crawl.out / "context.md").read_text()
    assert "Rewritten: 0; short already or made no shorter: 4." in result.output


def test_a_page_that_the_model_fails_on_is_kept_counted_and_asked_again(crawl, site, serve_model):
    model = serve_model(lambda q: complaint(400, "too long") if "beta" in q.text else brief(q))

    result = crawl(site.url(), rewrite=True, **model.options)

    assert "The beta chapter takes many words" in rewritten(crawl)
    assert result.report["rewrite"]["errors"] == {"status 400 too long": 1}
    assert "since the model failed: 1" in result.output

    model.script, model.questions = brief, []
    again = crawl(site.url(), rewrite=True, **model.options)

    assert [brief(question) for question in model.questions] == ["In brief: beta."]
    assert (again.report["rewrite"]["kept"], again.report["rewrite"]["errors"]) == (0, {})


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_rewrite_that_is_cut_short_pays_for_nothing_twice(crawl, site, serve_model, how):
    reached, let_go = threading.Event(), threading.Event()

    def script(question):
        if "beta" in question.text:
            reached.set()
            let_go.wait(60)
        return brief(question)

    model = serve_model(script)
    options = {"rewrite": True, "llm_concurrency": 1, **model.options}
    running = crawl.start(site.url(), **options)
    assert reached.wait(60)
    running.send(how)
    time.sleep(0.5)
    let_go.set()
    stopped = running.finish()
    model.questions.clear()
    fetched = len(site.fetched)

    result = crawl(site.url(), **options)

    assert stopped.exit == (130 if how is signal.SIGINT else -9)
    assert ("Interrupted" in stopped.output) == (how is signal.SIGINT)
    lost = ["In brief: beta."] if how is signal.SIGKILL else []  # It was under way.
    assert [brief(question) for question in model.questions] == [*lost, "In brief: gamma."]
    assert len(site.fetched) == fetched
    assert (result.verdict, rewritten(crawl).count("In brief")) == ("complete", 3)


def test_scrapys_command_logs_the_summary_of_an_interrupted_rewrite(crawl, site, serve_model):
    reached = threading.Event()

    def script(question):
        reached.set()
        time.sleep(1)
        return brief(question)

    options = {"rewrite": True, "llm_concurrency": 1, **serve_model(script).options}
    running = crawl.start_scrapy(site.url(), **options)
    assert reached.wait(60)
    running.send(signal.SIGINT)
    stopped = running.finish()

    assert stopped.exit == 130
    assert "Interrupted" in stopped.output


@pytest.mark.parametrize("key", ["", "sk-0123456789"])
def test_a_login_in_netrc_is_not_sent_to_the_model(crawl, site, serve_model, tmp_path, key):
    (netrc := tmp_path / "netrc").write_text("default login me password secret")
    crawl.env |= {"NETRC": str(netrc), "CRAWLERPROJ_LLM_KEY": key}
    model = serve_model(brief)

    crawl(site.url(), rewrite=True, **model.options)

    sent = {question.headers["Authorization"] for question in model.questions}
    assert sent == {f"Bearer {key}" if key else None}
