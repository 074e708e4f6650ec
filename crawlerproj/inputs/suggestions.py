"""The valid name that is nearest to a mistyped one."""

import difflib
from collections.abc import Iterable


def did_you_mean(typed: str, valid: Iterable[str]) -> str:
    """The end of a message, or nothing if no name is near."""
    names = {_letters(name): name for name in valid}
    wanted = _letters(typed)
    # A misspelling first, then a name cut short or added to, then anything alike.
    nearest = (
        difflib.get_close_matches(wanted, names, n=1, cutoff=0.75)
        or [name for name in names if len(wanted) > 2 and (wanted in name or name in wanted)]
        or difflib.get_close_matches(wanted, names, n=1, cutoff=0.6)
    )
    return f"; did you mean {names[nearest[0]]}?" if nearest else ""


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
