"""The user's regexes: under a time limit, or by RE2, whose time is linear in the URL's length."""

import re
import time
from functools import cached_property
from typing import Any, cast

from crawlerproj.errors import CrawlError
from crawlerproj.records import printable
from crawlerproj.redaction import without_url_logins
from crawlerproj.rules.regex_cost import longest_quick_text
from crawlerproj.rules.regex_dialect import translated

# Seconds of processor time. No signal is handled during a page's matches, so many slow ones must
# run out as one endless one does.
_MOST_SAVED = 2.0
_EARNED_A_MATCH = 0.002


class SlowRegex(CrawlError):
    """A user's regex ran out of time, so whether it matches a URL is not known."""


class TimedRegex:
    """A regex in the syntax of `re` whose matches raise `SlowRegex` instead of running for ever."""

    def __init__(self, source: str, shown: str) -> None:
        # Reading the clock costs more than most matches, so those that must be quick skip it.
        self._untimed, self._longest_untimed = re.compile(source), longest_quick_text(source)
        self.groups = self._untimed.groups
        self._source, self._shown = source, shown
        self._allowance = _MOST_SAVED

    def search(self, text: str) -> Any:
        if len(text) <= self._longest_untimed:
            return self._untimed.search(text)
        return self._timed(self._pattern.search, text)

    def match(self, text: str) -> Any:
        if len(text) <= self._longest_untimed:
            return self._untimed.match(text)
        return self._timed(self._pattern.match, text)

    def fullmatch(self, text: str) -> Any:
        if len(text) <= self._longest_untimed:
            return self._untimed.fullmatch(text)
        return self._timed(self._pattern.fullmatch, text)

    @cached_property
    def _pattern(self) -> Any:
        # Not before it is needed: `regex` unrolls `a{9999999}`, and the service only validates.
        import regex

        try:
            return regex.compile(translated(self._source), regex.VERSION0)
        except (regex.error, MemoryError, RecursionError) as error:
            raise CrawlError(f"The regex {self._name} can't be used: {error}.") from None

    @property
    def _name(self) -> str:
        return f"'{without_url_logins(self._shown)}'"

    def _timed(self, find: Any, text: str) -> Any:
        allowed = min(max(self._allowance, 0) + _EARNED_A_MATCH, _MOST_SAVED)
        started = time.thread_time()
        try:
            return find(text, timeout=allowed, concurrent=False)
        except (TimeoutError, MemoryError):
            raise SlowRegex(
                f"The regex {self._name} takes too long on {printable(text)}. Pass `linear_regex`,"
                " or write it without a repeat inside a repeat, such as (a+)+, and pass `fresh`."
            ) from None
        finally:
            self._allowance = allowed - (time.thread_time() - started)


def compiled(regex: str, *, linear: bool = False, shown: str | None = None) -> re.Pattern[str]:
    """Compiles a regex, for `search`, `match` and `fullmatch`. Errors name it as `shown`.

    Raises `re.error`, or `ImportError` if RE2 is wanted and not installed.
    """
    if not linear:
        return cast(re.Pattern[str], TimedRegex(regex, shown or regex))
    import re2

    settings = re2.Options()
    settings.log_errors = False
    try:
        return cast(re.Pattern[str], re2.compile(regex, settings))
    except re2.error as error:
        raise re.error(error.args[0].decode(errors="replace")) from None
