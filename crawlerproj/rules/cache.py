"""When a stored answer stands in for a new one."""

from crawlerproj.document_types import may_be_document
from crawlerproj.records import Fate, Lease, Outcome, Reason, skipped
from crawlerproj.rules import retries, robots, verdict

NOT_STORED = skipped(Reason.BUDGET, "not stored, and `cache` is offline")
_TRANSIENT_REASONS = (Reason.TLS, Reason.BLOCKED, Reason.RENDER_ERROR, Reason.LOGIN_REQUIRED)


def stored_body(lease: Lease, mode: str) -> int | None:
    """The body that an earlier run stored for the lease, if it may be used."""
    stored = lease.stored
    return stored.body if stored and stored.earlier and mode != "off" else None


def is_unread_document(lease: Lease) -> bool:
    """Whether an earlier run left a file unread that `documents` may collect."""
    stored = lease.stored
    if stored is None or stored.body is not None or stored.fate.reason is not Reason.NOT_HTML:
        return False
    return may_be_document(stored.fate.detail, lease.url)


def needs_no_request(lease: Lease, mode: str) -> bool:
    if mode == "offline" or lease.stale or lease.was_put_back:
        return True
    stored = lease.stored
    if mode != "reuse" or not (stored and stored.earlier):
        return False
    return stored.fate.reason is not Reason.ROBOTS and not verdict.is_loss(stored.fate)


def falls_back(lease: Lease, fate: Fate, mode: str) -> bool:
    """Whether a failure leaves the page's last good answer standing, as `stale`."""
    stored = lease.stored
    if lease.stale or mode == "off" or not (stored and stored.earlier):
        return False
    # A redirect too, or the pages behind it would drop out: all of them, if it is the seed's.
    if stored.body is None and stored.fate.outcome is not Outcome.REDIRECTED:
        return False
    server_error = fate.reason is Reason.HTTP_ERROR and (fate.status or 500) >= 500
    # A firewall answers so too, and a ban must not cost the pages that were read before it.
    server_error |= fate.reason is Reason.HTTP_ERROR and fate.status == 403
    transient = retries.is_transient(fate) or robots.was_unavailable(fate)
    return transient or server_error or fate.reason in _TRANSIENT_REASONS


def is_lasting(fate: Fate) -> bool:
    """Whether the fate of a URL that gave no page is worth remembering."""
    if verdict.is_loss(fate):
        return False
    return fate.outcome in (Outcome.REDIRECTED, Outcome.FAILED) or fate.reason in (
        Reason.NOT_HTML,
        Reason.ROBOTS,
    )


def change_of(lease: Lease, content_hash: str) -> str:
    if lease.stale:
        return "stale"
    before = lease.stored and lease.stored.content_hash
    return "new" if not before else "unchanged" if before == content_hash else "changed"
