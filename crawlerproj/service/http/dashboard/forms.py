"""Models a dashboard form: its fields, the submitted values and their validation issues."""

import contextlib
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

from fastapi import Request

from crawlerproj.service.errors import ApiError
from crawlerproj.service.http.dashboard.secret_fields import without_values
from crawlerproj.service.settings import MAX_BODY_BYTES

Kind = Literal[
    "text", "code", "number", "password", "lines", "secrets", "file", "switch", "one", "many"
]
ON = "on"  # What a switch holds when it is on.
_CHOSEN = ("switch", "one", "many")


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Kind = "text"
    hint: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)  # Values, and their labels.
    aliases: tuple[str, ...] = ()  # The API's other names for it.
    required: bool = False
    usual: str | None = None  # Of a switch or a choice: any other value unfolds its section.


class Form:
    """A form's fields, with their values and issues.

    Every value is text. A field of kind `many` holds one choice on each line.
    """

    def __init__(self, fields: Iterable[Field], values: Mapping[str, str] = {}) -> None:
        self.fields = {it.name: it for it in fields}
        self.values = {name: values.get(name, "") for name in self.fields}
        self.issues: dict[str, list[str]] = {}
        self.other_issues: list[str] = []
        self.refusal: ApiError | None = None

    @classmethod
    async def posted(cls, request: Request, fields: Iterable[Field]) -> Self:
        form = cls(fields)
        for name in form.fields:
            form.values[name] = await posted_text(request, name)
        return form

    def shown(self, name: str) -> str:
        """Returns a field's value as the page may show it, without passwords or secret values."""
        kind, value = self.fields[name].kind, self.values[name]
        if kind == "secrets":
            return without_values(name, value)
        return "" if kind == "password" else value

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.values[name].split("\n") if line.strip()]

    def needs_a_look(self, names: Iterable[str]) -> bool:
        """Returns whether any of these fields has an issue, text in it or an unusual choice."""
        return any(name in self.issues or self._is_set(self.fields[name]) for name in names)

    def _is_set(self, it: Field) -> bool:
        value = self.values[it.name]
        return it.usual not in (None, value) if it.kind in _CHOSEN else bool(value)

    @contextlib.contextmanager
    def catching_errors(self) -> Iterator[None]:
        """Catches an `ApiError`, and attaches its issues to the fields that they name."""
        try:
            yield
        except ApiError as api_error:
            self.refusal = api_error
            for issue in api_error.details.get("issues") or [{"message": api_error.message}]:
                self._add_issue(issue.get("path", "").removeprefix("options."), issue["message"])

    def _add_issue(self, path: str, message: str) -> None:
        name, _, position = path.partition(".")
        for it in self.fields.values():
            if name in (it.name, *it.aliases):
                entry = f"entry {int(position) + 1}: " if position.isdecimal() else ""
                self.issues.setdefault(it.name, []).append(entry + message)
                return
        self.other_issues.append(f"{path}: {message}" if path else message)


async def posted_text(request: Request, name: str) -> str:
    """Returns a posted field's text. The values of a repeated field are joined as lines."""
    values = (await request.form()).getlist(name)
    text = "\n".join(value for value in values if isinstance(value, str))
    return text.encode(errors="replace").decode().replace("\r\n", "\n").strip()


async def parse_form(request: Request) -> AsyncIterator[None]:
    """Parses the posted form before any route does, with a limit that fits a long pasted list."""
    async with request.form(max_files=1, max_part_size=MAX_BODY_BYTES):
        yield
