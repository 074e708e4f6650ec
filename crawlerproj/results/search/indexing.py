"""Brings a search index up to date with a run."""

import hashlib
import logging
import math
import time
from typing import NamedTuple

import orjson

from crawlerproj.errors import DamagedRecord
from crawlerproj.extract import heading_anchors, is_page
from crawlerproj.formats.base import Anchors
from crawlerproj.results.search.passages import passages_of
from crawlerproj.store.runs import RunInfo
from crawlerproj.store.search_index import SearchIndex
from crawlerproj.store.view import RunView

logger = logging.getLogger("crawlerproj")

_SECONDS_A_COMMIT = 2  # The most work that a kill loses.
_MANY_PAGES = 100  # So many take long enough to say so.


class Backlog(NamedTuple):
    """How many of a run's pages are not in the index."""

    waiting: int = 0
    damaged: int = 0


def catch_up(index: SearchIndex, view: RunView, run: RunInfo, seconds: float = math.inf) -> Backlog:
    """Indexes new and changed pages for at most `seconds`, and drops those that are gone."""
    # A fresh crawl numbers its runs from 1 again.
    name = f"{run.id} {run.started_at}"
    ending = f"{name} {run.verdict} {run.seconds}"
    if run.verdict and index.state("finished") == ending:
        return Backlog()
    deadline, committed = time.monotonic() + seconds, time.monotonic()
    if index.state("run") != name:
        index.begin_run(name)
    missing = index.missing(view.page_fingerprints())
    waiting, damaged = len(missing), 0
    if waiting >= _MANY_PAGES:
        logger.info("Indexing %s pages, which later searches need not repeat.", f"{waiting:,}")
    for page, fingerprint in missing:
        try:
            _add(index, view, page, fingerprint)
        except DamagedRecord:
            damaged += 1
        waiting -= 1
        if time.monotonic() >= deadline:
            break
        if time.monotonic() >= committed + _SECONDS_A_COMMIT:
            index.commit()
            committed = time.monotonic()
    if not waiting:
        index.drop_unconfirmed()
    if run.verdict and not waiting and not damaged:
        index.set_state("finished", ending)
    index.commit()
    return Backlog(waiting, damaged)


def _add(index: SearchIndex, view: RunView, page: int, fingerprint: bytes) -> None:
    stored, url = view.record(page), view.page_url(page)
    # A pipeline may have removed or replaced any field.
    title, markdown = str(stored.get("title") or ""), str(stored.get("markdown") or "")
    record = {"url": url, "title": title, "markdown": markdown}
    record |= {name: stored[name] for name in ("media_type", "page_offsets") if name in stored}
    anchors = _anchors(view, page) if "#" in markdown else ()
    digest = hashlib.sha256(orjson.dumps([record, anchors])).digest()[:16]
    if not index.confirm(digest, page, fingerprint):
        index.add(digest, page, fingerprint, url, title, passages_of(record, anchors))


def _anchors(view: RunView, page: int) -> Anchors:
    try:
        body = view.body(page)
    except DamagedRecord:  # The record still has the text.
        return ()
    return heading_anchors(body) if is_page(body.content_type, body.data) else ()
