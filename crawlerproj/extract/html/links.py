"""Finds the links of a page."""

from turbohtml import Document, Element

from crawlerproj.extract.html.visibility import hidden_links
from crawlerproj.urls import Base, route_of, web_url

_MARKED_HIDDEN = "[data-crawlerproj-hidden]"  # By the browser's snapshot.


def base_of(document: Document, url: str) -> tuple[str, Base]:
    encoding = document.encoding or "utf-8"
    element = document.select_one("base[href]")
    declared = Base(url, encoding).resolve(element.attr("href") or "") if element else None
    return declared or url, Base(declared or url, encoding)


def find_links(
    document: Document, base: Base, rendered: bool = False
) -> tuple[dict[str, str], set[str]]:
    """Returns each linked URL with its first text, and the URLs that only hidden links lead to."""
    links: dict[str, str] = {}
    concealed = set(document.select(_MARKED_HIDDEN)) if rendered else hidden_links(document)
    shown = set()
    for element in document.iter_elements(("a", "area", "frame", "iframe")):
        written = element.attr("href" if element.tag in ("a", "area") else "src") or ""
        href = written.partition("#")[0]
        route = route_of(written.strip()) if rendered else ""
        if not (href or route or (rendered and written in ("#/", "#!/"))):
            continue
        if not (url := base.resolve(href)):
            continue
        if route:
            url = web_url(url + route, routes=True) or url
        if not links.get(url):
            links[url] = _label(element)
        if concealed and element not in concealed:
            shown.add(url)
    return links, links.keys() - shown if concealed else set()


def keep_on_route(document: Document, url: str) -> None:
    """Keeps links within the page on the page's hash route.

    On a route, a link to a place in the page would lead to the app's front page.
    """
    if route := route_of(url):
        for link in document.select('a[href^="#"]:not([href^="#/"], [href^="#!"])'):
            link.attrs["href"] = route


def refresh_of(document: Document, base: Base, base_url: str) -> tuple[float, str] | None:
    refresh = document.meta_refresh(base_url)
    url = base.resolve(refresh[1]) if refresh else None
    # One that names no URL only reloads the page, whatever the base is.
    return (refresh[0], url) if refresh and url and url != base_url else None


def _label(element: Element) -> str:
    if element.tag == "a" and (text := " ".join(element.text.split())):
        return text
    image = element.select_one("img[alt]") or element
    label = element.attr("aria-label") or image.attr("alt") or element.attr("title") or ""
    return " ".join(label.split())
