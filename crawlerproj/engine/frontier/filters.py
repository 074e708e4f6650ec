"""The filters that a URL must pass just before its first request, in their order.

Scope is not among them: it refuses a link when that is found. Nor are robots.txt and the address
policy, which the dispatcher asks first because they belong to a host.
"""

from collections.abc import Awaitable, Callable, Iterable

from crawlerproj.engine.lease_end import LeaseEnd
from crawlerproj.records import Lease

Filter = Callable[[Lease], Awaitable[LeaseEnd | None]]  # None lets the URL go on.

# To add a filter, give a `VisitMiddleware` a `filter` method and a `filter_name`, and name it here.
# Those that spend a budget come late, so that a URL which another refuses costs them nothing.
FILTER_ORDER = ("actions", "traps", "prefix_budget", "preview_sample")


def in_order(named: Iterable[tuple[str, Filter]]) -> list[Filter]:
    """Sorts filters by `FILTER_ORDER`. Any with another name comes first."""
    places = {name: place for place, name in enumerate(FILTER_ORDER)}
    return [check for _, check in sorted(named, key=lambda pair: places.get(pair[0], -1))]
