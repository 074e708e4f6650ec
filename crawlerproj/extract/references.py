"""Links and images as the Markdown shows them."""

from turbohtml import Node

from crawlerproj.urls import Base


def make_absolute(content: Node, base: Base) -> None:
    resolved: dict[str, str | None] = {}
    for element in content.iter_elements(("a", "img")):
        name = "href" if element.tag == "a" else "src"
        if (value := element.attr(name)) is None:
            continue
        href, mark, fragment = value.partition("#")
        if href not in resolved:
            resolved[href] = base.resolve(href)
        if url := resolved[href]:
            element.attrs[name] = url + mark + fragment
