"""The Scrapy settings that are the defaults of our options."""

from collections.abc import Callable
from typing import NamedTuple

from scrapy.settings import BaseSettings

from crawlerproj.engine.notices import logger
from crawlerproj.engine.scrapy.settings import is_set_by_user
from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import validated
from crawlerproj.options import Options

_MOST_AT_ONCE = 256
_ANY_SIZE = 2**40  # Bytes.


class _Match(NamedTuple):
    option: str
    read: Callable[[BaseSettings, str], object]  # Gives the option's value.


# To Scrapy, a depth or a size of 0 is no limit.
_MATCHES = {
    "DOWNLOAD_DELAY": _Match("delay", BaseSettings.getfloat),
    "CONCURRENT_REQUESTS_PER_DOMAIN": _Match(
        "concurrency", lambda settings, name: min(settings.getint(name), _MOST_AT_ONCE)
    ),
    "USER_AGENT": _Match("user_agent", BaseSettings.get),
    "ROBOTSTXT_OBEY": _Match("robots", BaseSettings.getbool),
    "DEPTH_LIMIT": _Match("depth", lambda settings, name: settings.getint(name) or None),
    "RETRY_TIMES": _Match("retries", BaseSettings.getint),
    "DOWNLOAD_TIMEOUT": _Match("timeout", BaseSettings.getfloat),
    "DOWNLOAD_MAXSIZE": _Match(
        "max_bytes", lambda settings, name: settings.getint(name) or _ANY_SIZE
    ),
}


def with_settings(options: Options, settings: BaseSettings) -> Options:
    """Fills the options that were not given from the user's settings, and logs each."""
    matches = dict(_MATCHES)
    if not settings.getbool("RETRY_ENABLED"):
        del matches["RETRY_TIMES"]
        matches["RETRY_ENABLED"] = _Match("retries", lambda *_: 0)
    adopted: dict[str, object] = {}
    for name, match in matches.items():
        if not is_set_by_user(settings, name):
            continue
        if match.option in options.model_fields_set:
            logger.info("The option `%s` overrides the setting %s.", match.option, name)
        elif settings[name] in (None, ""):
            logger.warning(
                "The setting %s is empty, so `%s` keeps its default.", name, match.option
            )
        else:
            value = adopted[match.option] = _value(settings, name, match)
            shown = "none" if value is None else value
            logger.info("Using the setting %s: the option `%s` is %s.", name, match.option, shown)
    return options.model_copy(update=adopted)


def _value(settings: BaseSettings, name: str, match: _Match) -> object:
    try:
        value = match.read(settings, name)
    except (TypeError, ValueError) as error:
        raise UsageError(f"the setting {name}: {error}") from None
    return validated({match.option: value}, f"the setting {name}, as ")[match.option]
