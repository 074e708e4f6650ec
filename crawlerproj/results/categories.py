"""What a run's pages are about, counted for the report."""

from collections import Counter
from collections.abc import Iterable
from typing import TypedDict

from crawlerproj.records import Page

ERROR = "classification_error"  # The field of a page that the classifier failed on.
_ERRORS_LISTED = 5


class Classification(TypedDict):
    classified: int
    without: int  # Too little text, or nothing fits.
    failed: int
    errors: dict[str, int]
    categories: dict[str, int]  # Pages by the tier-1 ancestor of their best category.


def classification_of(pages: Iterable[Page]) -> Classification:
    tops: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    without = 0
    for page in pages:
        if page.get(ERROR):
            errors[page[ERROR]] += 1
        elif page.get("categories"):
            tops[page["categories"][0]["path"][0]] += 1
        else:
            without += 1
    return Classification(
        classified=tops.total(),
        without=without,
        failed=errors.total(),
        errors=dict(errors.most_common(_ERRORS_LISTED)),
        categories=dict(tops.most_common()),
    )
