"""Small sites that behave like web applications: prose, and the views around it."""

import html
import random

NOINDEX = '<meta name="robots" content="noindex">'


def words(seed: object, count: int = 50) -> str:
    """Made-up words that depend on the seed alone."""
    rng = random.Random(str(seed))
    return " ".join("".join(rng.choices("bdfgklmnaeiou", k=6)) for _ in range(count))


def link(href: str, label: object = "More", rel: str = "") -> str:
    return f'<a href="{html.escape(href)}" rel="{rel}">{label}</a> '


def document(title: str, main: str, head: str = "", frame: str = "") -> str:
    return (
        f"<!doctype html><title>{title} | Site</title>{head}<body><nav>{frame}</nav>"
        f"<main><h1>{title}</h1>{main}</main></body>"
    )


def article(name: object, more: str = "", head: str = "", frame: str = "") -> str:
    return document(words(name, 2), f"<p>{words((name, 'text'))}</p>{more}", head, frame)


def home(*hrefs: str, head: str = "") -> str:
    return article("home", "".join(map(link, hrefs)), head)


def wiki(size: int) -> dict[str, str]:
    """Articles in a binary tree, each with an edit form, a history and an old revision."""
    routes = {"/": home("/wiki/0")}
    for n in range(size):
        edit, history, old = (f"/w?title={n}&{it}" for it in ("do=edit", "do=history", "oldid=1"))
        children = [link(f"/wiki/{child}") for child in (2 * n + 1, 2 * n + 2) if child < size]
        tabs = link(edit, "Edit") + link(history, "History")
        routes[f"/wiki/{n}"] = article(n, "".join(children), frame=tabs)
        form = f'<form method="post"><textarea>{words((n, "text"))}</textarea></form>'
        routes[edit] = document(f"Editing {words(n, 2)}", form)
        routes[history] = document("History", f"<ul><li>{link(old, f'{n} May')} +{n * 7}</ul>")
        routes[old] = document(words(n, 2), f"<p>{words((n, 'older text'))}</p>", NOINDEX)
    return routes


def listing(title: str, items: list[int], more: str = "", head: str = "") -> str:
    """Rows that link to the articles at `/item/N`, and quote the start of each."""
    rows = (f"<li>{link(f'/item/{n}', words(n, 2))}<p>{words((n, 'text'), 12)}</p>" for n in items)
    return document(title, f"<ul>{''.join(rows)}</ul>{more}", head)


def items(count: int) -> dict[str, str]:
    return {f"/item/{n}": article(n) for n in range(count)}
