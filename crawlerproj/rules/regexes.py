"""The user's regexes: by Python's engine, or by RE2, whose time is linear in the URL's length."""

import re
from typing import cast


def compiled(regex: str, *, linear: bool = False) -> re.Pattern[str]:
    """Compiles a regex. Raises `re.error`, or `ImportError` if RE2 is wanted and not installed."""
    if not linear:
        return re.compile(regex)
    import re2

    settings = re2.Options()
    settings.log_errors = False
    try:
        return cast(re.Pattern[str], re2.compile(regex, settings))
    except re2.error as error:
        raise re.error(error.args[0].decode(errors="replace")) from None
