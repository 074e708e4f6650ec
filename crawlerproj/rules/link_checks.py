"""Which answers from another site show that a link is broken."""

from crawlerproj.records import Fate, Outcome, Reason

# These turn away a crawler, or ask it to come back. They say nothing of what a reader would meet.
_INCONCLUSIVE_STATUSES = frozenset({401, 402, 403, 405, 406, 407, 408, 418, 425, 429, 451, 503})
_INCONCLUSIVE_FAULTS = ("the proxy", "the server hung up")


def is_broken(fate: Fate) -> bool:
    if fate.outcome is not Outcome.FAILED:
        return False
    if fate.reason is Reason.HTTP_ERROR:
        return 400 <= (fate.status or 0) < 600 and fate.status not in _INCONCLUSIVE_STATUSES
    if fate.reason is Reason.CONNECTION:
        return not fate.detail.startswith(_INCONCLUSIVE_FAULTS)
    return fate.reason in (Reason.TLS, Reason.REDIRECT_LOOP)
