"""The user's selectors that matched no page, which are more likely wrong than unlucky."""

from crawlerproj.extract import selector_text
from crawlerproj.options import Options
from crawlerproj.store.view import RunView

MATCHED = "matched selectors"  # The topic of the ledger's notes.


def unmatched_selectors(view: RunView, options: Options) -> list[dict[str, str]]:
    given = [("select", css) for css in options.select]
    given += [("rows", options.rows)] if options.rows else []
    given += ((f"extract.{name}", selector_text(rule)) for name, rule in options.extract.items())
    matched = view.notes(MATCHED)
    return [{"option": option, "selector": css} for option, css in given if css not in matched]
