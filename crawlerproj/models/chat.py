"""A client for any OpenAI-compatible chat endpoint, which outlasts its transient faults."""

import asyncio
import itertools
import math
import os
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import aiohttp

from crawlerproj.errors import UsageError
from crawlerproj.http_client import CONNECTION_ERRORS, cause_of, new_client
from crawlerproj.models.faults import BadReply, ModelFailure
from crawlerproj.models.replies import CutShort, NoReply, complaint_in, words_in
from crawlerproj.option_types.strings import UNSENDABLE
from crawlerproj.options import Options
from crawlerproj.proxies import Proxies
from crawlerproj.records import printable
from crawlerproj.rules.retries import backoff, retry_after

__all__ = ["KEY_VARIABLE", "BadReply", "Chat", "ModelFailure"]

KEY_VARIABLE = "CRAWLERPROJ_LLM_KEY"
T = TypeVar("T")

_PATH = "/chat/completions"
_LONGEST_REPLY = 4 * 2**20
_RATE_LIMIT_TRIES = 3  # Besides `retries`: a quota is often counted by the minute.
_DOWN_AFTER = 8  # Questions in a row that got no reply.
_DOWN_FOR = 60.0
_ROOM_TO_THINK = 4096  # Tokens. A reasoning model spends them before it answers.
_ANY_OBJECT = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
_OPTIONAL = frozenset(("max_tokens", "max_completion_tokens", "temperature", "response_format"))


class Chat:
    def __init__(self, options: Options, announce: Callable[[str], None]) -> None:
        assert options.llm_url
        base, mark, query = options.llm_url.partition("?")
        self._address = base.rstrip("/").removesuffix(_PATH) + _PATH
        self._url = self._address + mark + query
        self.identity = str(options.llm_model)  # The same model answers alike at any address.
        self._proxy = Proxies().for_url(self._url)
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if UNSENDABLE.search(self._key):
            raise UsageError(f"{KEY_VARIABLE} holds a line break or a control character.")
        self._secrets = [secret for secret in (self._key, query) if secret]
        self._options, self._announce = options, announce
        self._slots = asyncio.Semaphore(options.llm_concurrency)
        self._session: aiohttp.ClientSession | None = None
        self._refused: frozenset[str] = frozenset()  # Parameters that the endpoint doesn't take.
        self._paused_until = self._down_until = 0.0
        self._unanswered, self._last_fault = 0, ""

    async def check(self) -> None:
        """Raises `UsageError` unless the endpoint takes the key and knows the model."""
        try:
            for tries in itertools.count(1):
                fault = await self._greet()
                if fault is None or (fault.status == 429 and not fault.is_final):
                    return
                if fault.is_transient and tries <= self._options.retries:
                    await asyncio.sleep(backoff(tries))
                else:
                    raise UsageError(f"llm_url: {self._address}: {fault}. {self._advice(fault)}")
        finally:
            await self.close()

    async def ask(
        self,
        instructions: str,
        text: str,
        read: Callable[[str], T],
        *,
        most_tokens: int,
        schema: Mapping[str, Any] | None = None,
    ) -> T:
        """Gives what `read` makes of the reply. Raises `ModelFailure` when the tries are spent."""
        async with self._slots:
            tries = 0
            while time.monotonic() >= self._down_until:
                tries += 1
                # A second try that is like the first would get the same bad reply.
                body = self._body(instructions, text, most_tokens, schema, 0.7 * (tries > 1))
                try:
                    return read(await self._negotiate(body))
                except BadReply as fault:
                    if tries > self._options.retries:
                        raise ModelFailure(f"bad reply: {fault}") from None
                    most_tokens += _ROOM_TO_THINK * isinstance(fault, CutShort)
                except NoReply as fault:
                    await self._outlast(fault, tries)
            raise ModelFailure(self._last_fault)

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def _greet(self) -> NoReply | None:
        try:
            greeting = self._body("Reply in JSON.", "Reply with {}.", 16, _ANY_OBJECT, 0)
            await self._negotiate(greeting)
        except CutShort:
            pass
        except BadReply as fault:
            return NoReply(str(fault), 200)
        except NoReply as fault:
            return fault
        return None

    async def _outlast(self, fault: NoReply, tries: int) -> None:
        limited = fault.status == 429
        if not fault.is_transient or tries > self._options.retries + _RATE_LIMIT_TRIES * limited:
            self._give_up(fault)
            raise ModelFailure(str(fault)) from None
        wait = fault.wait or backoff(tries)
        if not limited:
            await asyncio.sleep(wait)
            return
        if wait >= 5 and time.monotonic() >= self._paused_until:
            self._announce(f"Waiting {wait:.0f} s for the model's rate limit.")
        self._paused_until = max(self._paused_until, time.monotonic() + wait)

    def _give_up(self, fault: NoReply) -> None:
        """An endpoint that is down must not cost every page all its tries."""
        if fault.is_final:
            if self._down_until < math.inf:
                self._announce(f"The model is asked no more in this run: {fault}.")
            self._down_until, self._last_fault = math.inf, str(fault)
            return
        if fault.status in (400, 413, 422):  # It objects to this text alone.
            return
        self._unanswered += 1
        if self._unanswered >= _DOWN_AFTER and time.monotonic() >= self._down_until:
            self._down_until, self._last_fault = time.monotonic() + _DOWN_FOR, str(fault)
            self._announce(f"The model is left alone for {_DOWN_FOR:.0f} s: {fault}.")

    def _body(
        self,
        instructions: str,
        text: str,
        most_tokens: int,
        schema: Mapping[str, Any] | None,
        temperature: float,
    ) -> dict[str, Any]:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        body: dict[str, Any] = {"model": self._options.llm_model, "messages": messages}
        body |= {"max_tokens": most_tokens, "temperature": temperature}
        if schema:
            form = {"name": "reply", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        return body

    async def _negotiate(self, body: Mapping[str, Any]) -> str:
        """Posts a question, and again with fewer parameters while the endpoint refuses it.

        Later questions do without those parameters only if that helped: else the text was at fault.
        """
        refused = self._refused
        while True:
            sent = _without(refused, body)
            try:
                words = await self._post(sent)
            except BadReply:
                self._refused |= refused
                raise
            except NoReply as fault:
                optional = _OPTIONAL.intersection(sent)
                if fault.status not in (400, 422) or fault.is_final or not optional:
                    raise
                refused |= {name for name in optional if name in str(fault)} or _OPTIONAL
            else:
                self._refused |= refused
                return words

    async def _post(self, body: Mapping[str, Any]) -> str:
        while (wait := self._paused_until - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        seconds = self._options.llm_timeout
        self._session = self._session or new_client(
            self._proxy,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else None,
            timeout=aiohttp.ClientTimeout(total=seconds),
        )
        data = bytearray()
        try:
            # A redirect would take the page, and perhaps the key, somewhere else.
            async with self._session.post(self._url, json=body, allow_redirects=False) as response:
                async for chunk in response.content.iter_any():
                    data += chunk
                    if len(data) > _LONGEST_REPLY:
                        raise BadReply("it is too long")
        except TimeoutError:
            raise NoReply(f"no reply within `llm_timeout` ({seconds:g} s)") from None
        except CONNECTION_ERRORS as error:
            raise NoReply(f"connection failed ({self._hidden(cause_of(error))})") from None
        if response.status != 200:
            complaint = complaint_in(data)
            why = f"status {response.status} {printable(self._hidden(complaint.message))}".strip()
            wait = retry_after(response.headers.get("Retry-After", ""))
            raise NoReply(why.removesuffix("."), response.status, wait, is_final=complaint.is_final)
        self._unanswered = 0
        return self._hidden(words_in(data))

    def _hidden(self, text: str) -> str:
        """A server may quote the key back."""
        for secret in self._secrets:
            # Local servers take any word for a key, and such a word is in honest replies too.
            text = text.replace(secret, "***") if len(secret) >= 8 else text
        return text

    def _advice(self, fault: NoReply) -> str:
        if fault.is_final:
            return "Add credit to the account, or use another key."
        if fault.status in (401, 403):
            return f"{'Check' if self._key else 'Set'} the key in {KEY_VARIABLE}."
        if fault.status is None:
            return "Start the server, or correct `llm_url`."
        return "Check `llm_model`, and that `llm_url` is the API's base, which often ends in /v1."


def _without(refused: frozenset[str], body: Mapping[str, Any]) -> dict[str, Any]:
    """A request less the refused parameters. Newer models have another name for `max_tokens`."""
    renamed = {"max_completion_tokens": body["max_tokens"]} if "max_tokens" in refused else {}
    return {name: value for name, value in {**body, **renamed}.items() if name not in refused}
