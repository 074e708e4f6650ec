"""Makes up URLs that nobody wrote. A site that answers them with new pages is a generator."""

import random
import re
import string

PROBES = 3
_YEAR = re.compile(r"(?<![0-9])(?:19|20)[0-9]{2}(?=[-/_.][01]?[0-9](?![0-9]))")
_LAST_SEGMENT = re.compile(r"([^/]*?)((?:\.[A-Za-z]{2,5})?/?)$")


def invent(url: str, parent: str) -> list[str]:
    """Siblings of `url` that differ from it where it differs from its parent."""
    return [_sibling(url, parent, number) for number in range(PROBES)]


def _sibling(url: str, parent: str, number: int) -> str:
    rng = random.Random(f"{url} {number}")
    path, _, query = url.partition("?")
    pairs, parents = query.split("&"), parent.partition("?")[2].split("&")
    for at, pair in enumerate(pairs):
        name, _, value = pair.partition("=")
        if value and pair not in parents:
            pairs[at] = f"{name}={_moved_date(value, number) or _extended(value, rng)}"
            return f"{path}?{'&'.join(pairs)}"
    scheme, _, host, rest = path.split("/", 3)
    changed = _moved_date(rest, number) or _LAST_SEGMENT.sub(
        lambda last: _extended(last[1], rng) + last[2], rest, count=1
    )
    return f"{scheme}//{host}/{changed}" + f"?{query}" * bool(query)


def _moved_date(text: str, number: int) -> str | None:
    moved = _YEAR.sub(lambda year: str(int(year[0]) + 400 * (number + 1)), text, count=1)
    return moved if moved != text else None


def _extended(value: str, rng: random.Random) -> str:
    """By enough that it can't be the id of another real page."""
    alphabet = string.digits if value[-1:].isdigit() else string.ascii_lowercase
    return value + "".join(rng.choices(alphabet, k=9 if alphabet is string.digits else 5))
