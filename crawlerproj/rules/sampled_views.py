"""Extends what a sample learned about views to the URLs that it passed over."""

from collections import defaultdict
from collections.abc import Collection

from crawlerproj.rules.patterns import Groups, Pattern, Sighting
from crawlerproj.rules.traps.suspects import tool_of


def likely_views(groups: Groups, views: Collection[str], pages: Collection[str]) -> set[str]:
    """The unread URLs that look like views, where most fetched URLs of their kind were views.

    `views` are the URLs that the crawl found to be views, and `pages` the others that it read.
    """
    likely: set[str] = set()
    for pattern, members in groups.items():
        by_tool: defaultdict[str | None, list[Sighting]] = defaultdict(list)
        for seen in members:
            by_tool[tool_of(seen.url) or _tool_in_values(pattern, seen)].append(seen)
        for tool, alike in by_tool.items():
            view_count = sum(seen.url in views for seen in alike)
            page_count = sum(seen.url in pages for seen in alike)
            if view_count or page_count:
                # Without a sign of its own, a URL may be an article among a wiki's special pages.
                are_views = view_count >= page_count and (tool or _extends_another(pattern, groups))
            else:
                are_views = bool(tool and pattern.names)
            if are_views:
                likely.update(seen.url for seen in alike if not seen.opened)
    return likely


def _tool_in_values(pattern: Pattern, seen: Sighting) -> str | None:
    """The kind of view that a page's name in the query suggests, as in `?title=Special:Login`."""
    values = Pattern.literal(seen.url).parts[len(pattern.segments) :]
    tools = (tool_of(f"http://{pattern.host}/{value}") for value in values if ":" in value)
    return next(filter(None, tools), None)


def _extends_another(pattern: Pattern, groups: Groups) -> bool:
    """Whether it adds a fixed name or a parameter to a kind of page, like `/item/*/share`."""
    if not pattern.names:
        return pattern.varies and not pattern.is_open(pattern.name_at)
    return any(
        other.varies and other.path.covers(pattern.path) and {*other.names} < {*pattern.names}
        for other in groups
    )
