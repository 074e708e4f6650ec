"""Makes a visit of what was read from a response."""

from crawlerproj.extract import Reading
from crawlerproj.options import Options
from crawlerproj.records import Body, Fate, Lease, Link, Outcome, Reason, Visit, skipped
from crawlerproj.results.pages import new_record

_HIDDEN = skipped(Reason.HIDDEN)


def visit_of(
    lease: Lease, answer: Reading | Fate, body: Body, status: int, options: Options
) -> Visit:
    if isinstance(answer, Fate):
        leads_on = answer.outcome is Outcome.REDIRECTED and not lease.probe
        return Visit(lease, answer, redirect=Link(answer.detail) if leads_on else None)
    visit = Visit(lease, Fate(Outcome.TRAVERSED, status=status), gist=answer.gist)
    if lease.probe:
        return visit
    visit.links = list(map(Link, answer.links))
    if answer.hidden and options.hidden_links == "skip":
        for link in visit.links:
            link.refusal = _HIDDEN if link.url in answer.hidden else None
    if answer.impostor:
        visit.fate = answer.impostor._replace(status=status)
    elif answer.moves_to:
        visit.fate = Fate(Outcome.REDIRECTED, None, answer.moves_to, status)
        visit.redirect = Link(answer.moves_to)
    elif answer.fields is not None:
        visit.fate = Fate(Outcome.COLLECTED, status=status)
        visit.page = new_record(lease, status, answer.fields, options.formats)
        visit.body, visit.fingerprint, visit.matched = body, answer.fingerprint, answer.matched
    return visit
