"""Reads what a chat endpoint answers: the model's words, or why there are none."""

import re
from typing import NamedTuple

import orjson

from crawlerproj.models.faults import BadReply
from crawlerproj.rules.retries import MAX_RETRY_AFTER

_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_NO_QUOTA = "insufficient_quota"


class CutShort(BadReply):
    """The reply reached its limit of tokens."""


class NoReply(Exception):
    """The endpoint could not be reached, or answered with an error."""

    def __init__(
        self, why: str, status: int | None = None, wait: float = 0.0, *, is_final: bool = False
    ) -> None:
        super().__init__(why)
        self.status, self.wait, self.is_final = status, wait, is_final

    @property
    def is_transient(self) -> bool:
        may_pass = self.status is None or self.status in (408, 409, 429) or self.status >= 500
        return may_pass and self.wait <= MAX_RETRY_AFTER and not self.is_final


class Complaint(NamedTuple):
    message: str = ""
    is_final: bool = False  # The account has no credit, so no later question will be answered.


def complaint_in(data: bytearray) -> Complaint:
    """The error in the body of a refusal. Gemini wraps it in an array."""
    try:
        body = orjson.loads(data)
        error = (body[0] if isinstance(body, list) else body)["error"]
        if not isinstance(error, dict):
            return Complaint(str(error))
        is_final = _NO_QUOTA in (error.get("code"), error.get("type"))
        return Complaint(str(error.get("message") or error.get("code") or ""), is_final)
    except (ValueError, LookupError, TypeError):
        return Complaint()


def words_in(data: bytearray) -> str:
    """The text of a chat completion, less a reasoning model's thoughts."""
    try:
        choice = orjson.loads(data)["choices"][0]
        if choice.get("finish_reason") == "length":
            raise CutShort("it was cut short")
        return _THOUGHTS.sub("", choice["message"]["content"]).strip()
    except (ValueError, LookupError, TypeError, AttributeError):
        raise BadReply("it is not a chat completion") from None
