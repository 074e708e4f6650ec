"""A scripted OpenAI-compatible endpoint on loopback."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from typing import Any

from .loopback import LoopbackServer, QuietHandler
from .replies import Reply, status

GREETING = "Reply with {}."
"""What the crawler asks to check the endpoint."""


@dataclass(frozen=True)
class Question:
    body: dict[str, Any]
    headers: Message
    time: float

    @property
    def instructions(self) -> str:
        return self.body["messages"][0]["content"]

    @property
    def text(self) -> str:
        return self.body["messages"][-1]["content"]


Script = Callable[[Question], str | Reply]
"""Gives the model's words, or a whole HTTP reply."""


def completion(words: str, finish_reason: str = "stop") -> Reply:
    choice = {"message": {"role": "assistant", "content": words}, "finish_reason": finish_reason}
    return Reply(json.dumps({"choices": [choice]}), content_type="application/json")


def complaint(code: int, message: str, headers: dict[str, str] | None = None) -> Reply:
    body = json.dumps({"error": {"message": message}})
    return Reply(body, code, headers or {}, "application/json")


class ModelServer(LoopbackServer):
    """`questions` logs all but the check at the start, which `greet` answers."""

    def __init__(self, script: Script, greet: Script = lambda _question: "{}") -> None:
        self.script, self.greet = script, greet
        self.questions: list[Question] = []
        super().__init__(_Handler)
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self.options = {"llm_url": self.url, "llm_model": "scripted"}

    def answer(self, question: Question) -> Reply:
        if question.text == GREETING:
            reply = self.greet(question)
        else:
            self.questions.append(question)
            reply = self.script(question)
        return completion(reply) if isinstance(reply, str) else reply


class _Handler(QuietHandler):
    server: ModelServer

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = status(404)
        if self.path.partition("?")[0] == "/v1/chat/completions":
            reply = self.server.answer(Question(body, self.headers, time.time()))
        data = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": reply.content_type, "Content-Length": str(len(data))}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
