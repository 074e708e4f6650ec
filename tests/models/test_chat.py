"""How the chat client gets along with providers that refuse parts of a request."""

import asyncio
import json
from contextlib import closing

import pytest
from support import Reply
from support.model_server import complaint
from support.proxy import SocksProxy

from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import load_options
from crawlerproj.models.chat import Chat, ModelFailure

SCHEMA = {"type": "array", "maxItems": 3}
NO_QUOTA = Reply(
    json.dumps({"error": {"message": "Pay up", "code": "insufficient_quota"}}), status=429
)


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def answers(model, *texts):
    """Checks the endpoint, then gives each text's answer or failure."""

    async def ask():
        chat, found = Chat(load_options(model.options, needs_seeds=False), print), []
        await chat.check()
        for text in texts:
            try:
                found.append(await chat.ask("Answer.", text, str, most_tokens=9, schema=SCHEMA))
            except ModelFailure as failure:
                found.append(str(failure))
        await chat.close()
        return found

    return asyncio.run(ask())


def extras(model):
    return [sorted(question.body.keys() - {"model", "messages"}) for question in model.questions]


def test_a_schema_that_is_refused_after_the_check_is_sent_no_more(serve_model):
    model = serve_model(lambda q: complaint(400, "No") if "maxItems" in str(q.body) else "Yes")

    assert answers(model, "one", "two") == ["Yes", "Yes"]
    assert extras(model) == [["max_tokens", "response_format", "temperature"], [], []]


def test_a_text_that_is_refused_does_not_cost_the_others_their_schema(serve_model):
    model = serve_model(lambda q: complaint(400, "Too long") if q.text == "long" else "Yes")

    assert answers(model, "long", "short") == ["status 400 Too long", "Yes"]
    assert "response_format" in extras(model)[-1]


def test_only_the_parameters_that_are_named_are_changed(serve_model):
    def reasoning_model(question):
        if "max_tokens" in question.body:
            return complaint(400, "'max_tokens' is unsupported. Use 'max_completion_tokens'.")
        return complaint(400, "temperature: only 1") if "temperature" in question.body else "Yes"

    model = serve_model(reasoning_model, greet=reasoning_model)

    assert answers(model, "one") == ["Yes"]
    assert extras(model) == [["max_completion_tokens", "response_format"]]
    assert model.questions[0].body["max_completion_tokens"] == 9


def test_a_spent_quota_is_final(serve_model):
    model = serve_model(lambda _: NO_QUOTA)

    assert answers(model, "one", "two") == ["status 429 Pay up"] * 2
    assert len(model.questions) == 1
    with pytest.raises(UsageError, match=r"Pay up\. Add credit"):
        answers(serve_model(str, greet=lambda _: NO_QUOTA))


def test_an_error_that_is_wrapped_in_an_array_is_shown(serve_model):
    refusal = Reply(json.dumps([{"error": {"code": 400, "message": "API key not valid"}}]), 400)

    with pytest.raises(UsageError, match="API key not valid"):
        answers(serve_model(str, greet=lambda _: refusal))


def test_questions_go_through_all_proxy(serve_model, monkeypatch):
    model = serve_model(lambda _: "Yes")
    with closing(SocksProxy(model.port, user="me", password="sesame")) as proxy:
        for name, value in {"no_proxy": "", "http_proxy": "", "all_proxy": proxy.url}.items():
            monkeypatch.setenv(name, value)

        assert answers(model, "one") == ["Yes"]
        assert set(proxy.forwarded) == {f"127.0.0.1:{model.port}"}
