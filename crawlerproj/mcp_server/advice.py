"""Takes advice for the command line out of the crawler's messages, since no tool has its flags."""

import re

_FOR_THE_COMMAND_LINE = re.compile(
    r"\n  to (?:fetch|collect) .*"  # The last resorts that `explain` lists.
    r"|, which the format `links` lists"
    r"|(?:;|, or) --no-verify-tls skips the check"
)


def without_flags(message: str) -> str:
    """Returns a message of the crawler's, less the advice that a model can't follow."""
    return _FOR_THE_COMMAND_LINE.sub("", message)
