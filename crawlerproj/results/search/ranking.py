"""Ranks passages by BM25, with a bound on the work however large the crawl is."""

import heapq
import math
from collections import Counter, defaultdict
from itertools import islice

from crawlerproj.results.search.terms import WORD, folded, main_terms, query_terms, required_words
from crawlerproj.store.search_index import LEVELS, SearchIndex, page_of

_POSTINGS = 2000  # For each term, the passages in which it weighs most.
_RESCORED = 100  # The best by those postings, and as many that have every word, are read whole.
_PHRASE = 1.5  # The factor for having the words side by side, as they were typed.
_REPEAT = 0.8  # The factor for each better passage of the same page.


def ranked(index: SearchIndex, query: str) -> list[tuple[int, float]]:
    """The ids and scores of the passages that match, best first."""
    typed = query_terms(query)
    counts, total = index.frequencies(typed), index.passage_count()
    sought = [term for term in main_terms(query) if term in counts]
    weights = {
        term: typed[term] * math.log(1 + (total - count + 0.5) / (count + 0.5))
        for term, count in counts.items()
    }
    scores: defaultdict[int, float] = defaultdict(float)
    for term in sought:
        for level, passages in index.postings(term, _POSTINGS):
            score = _score(weights[term], level)
            for passage in passages:
                scores[passage] += score
    best = heapq.nlargest(_RESCORED, scores, key=scores.__getitem__)
    whole_words = [term for term in sought if typed[term] == 1]
    if len(whole_words) > 1 and any(counts[term] > _POSTINGS for term in whole_words):
        best += index.having_all(whole_words, _RESCORED)
    phrase = _spaced(query)
    for passage, text, levels in index.levels(best, weights):
        scores[passage] = sum(_score(weights[term], level) for term, level in levels.items())
        if len(typed) > 1 and len(levels) == len(typed) and phrase in _spaced(text):
            scores[passage] *= _PHRASE
    return _spread(scores)


def ranked_pages(index: SearchIndex, query: str) -> list[tuple[int, float]]:
    """Each matching page's best passage. Pages that have every word, anywhere, come first."""
    best: dict[int, tuple[int, float]] = {}
    for passage, score in ranked(index, query):
        best.setdefault(page_of(passage), (passage, score))
    terms = set[str]().union(*required_words(query).values())
    if len(terms) < 2:
        return list(best.values())
    counts, whole = index.frequencies(terms), set(best)
    common = [term for term in terms if counts.get(term, 0) > _POSTINGS]
    for term in terms.difference(common):
        whole &= {page_of(it) for _, found in index.postings(term, _POSTINGS) for it in found}
    if common:
        likely = {*islice((page for page in best if page in whole), _RESCORED)}
        likely.update(map(page_of, index.having_all(terms, _RESCORED)))
        whole = {page for page in likely if all(index.page_has(page, term) for term in common)}
    return sorted(best.values(), key=lambda it: page_of(it[0]) not in whole)


def _score(weight: float, level: int) -> float:
    return weight * (level + 0.5) / LEVELS


def _spaced(text: str) -> str:
    return " ".join(WORD.findall(folded(text)))


def _spread(scores: dict[int, float]) -> list[tuple[int, float]]:
    """Lowers each page's further passages, so that one long page doesn't fill the list."""
    seen: Counter[int] = Counter()
    spread = []
    for passage, score in sorted(scores.items(), key=_best_first):
        page = page_of(passage)
        spread.append((passage, score * _REPEAT ** min(seen[page], 10)))
        seen[page] += 1
    return sorted(spread, key=_best_first)


def _best_first(item: tuple[int, float]) -> tuple[float, int]:
    return -item[1], item[0]
