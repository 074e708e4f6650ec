"""Keeps a form that was opened earlier from undoing what has been saved since."""

import hashlib
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from crawlerproj.service.errors import Issue, invalid
from crawlerproj.service.http.dashboard.forms import Form


class Baseline:
    """A digest of what each field held when its form was opened. It travels in the form."""

    def __init__(self, text: str) -> None:
        self._digests = dict(parse_qsl(text[:16_384]))

    @classmethod
    def of(cls, values: Mapping[str, str]) -> "Baseline":
        return cls(urlencode({name: _digest(value) for name, value in values.items()}))

    def __str__(self) -> str:
        return urlencode(self._digests)

    def merge(self, form: Form, saved: Mapping[str, str]) -> Form:
        """Returns a form with the fields that were edited, and the `saved` values of the rest.

        Raises `ApiError` for a field that was changed on both sides, but only once.
        """
        values, issues = dict(form.values), []
        for name in saved.keys() & self._digests.keys():
            was, now, typed = self._digests[name], _digest(saved[name]), _digest(values[name])
            if typed == was:
                values[name] = saved[name]
            elif now not in (was, typed):
                self._digests[name] = now
                theirs = f"as “{', '.join(saved[name].splitlines())}”" if saved[name] else "blank"
                message = (
                    f"was saved {theirs} since you opened this form. Save again to replace it."
                )
                issues.append(Issue(name, message))
        if issues:
            raise invalid(sorted(issues))
        return Form(form.fields.values(), values)


def _digest(value: str) -> str:
    posted = value.strip().replace("\r\n", "\n")
    return hashlib.sha256(posted.encode(errors="replace")).hexdigest()[:16]
