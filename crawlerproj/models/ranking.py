"""Chooses categories for a page's vector: first its subjects, then how deep to go in each."""

from collections.abc import Mapping

import numpy as np

from crawlerproj.models.classifier import Categories
from crawlerproj.models.embedder import Vectors, unit
from crawlerproj.models.subjects import Descriptions, Subject
from crawlerproj.models.taxonomy import MOST_CATEGORIES, Category

_NEAREST = 3
_TEMPERATURE = 0.03  # A subject that scores this much less is e times less likely.
_LEAST_SCORE = 0.1
_LEAST_CONFIDENCE = 0.1  # For the second and third category.
_LEAST_LABEL_SIMILARITY = 0.2
_RIVAL_MARGIN = 0.03


class Ranking:
    def __init__(self, descriptions: Descriptions, vectors: Mapping[str, Vectors]) -> None:
        self._branches = [_Branch(subject, vectors) for subject in descriptions.subjects]
        self._no_subject = np.stack([vectors[text] for text in descriptions.no_subject])

    def categories(self, page: Vectors) -> Categories:
        scores = np.array([branch.score(page) for branch in self._branches])
        if scores.max() < max(_LEAST_SCORE, (self._no_subject @ page).max()):
            return []
        odds = np.exp((scores - scores.max()) / _TEMPERATURE)
        confidences = odds / odds.sum()
        best, *others = np.argsort(-scores, kind="stable")[:MOST_CATEGORIES]
        chosen = [best, *(other for other in others if confidences[other] >= _LEAST_CONFIDENCE)]
        return [self._branches[at].narrowest(page).scored(confidences[at]) for at in chosen]


class _Branch:
    def __init__(self, subject: Subject, vectors: Mapping[str, Vectors]) -> None:
        self._categories = list(subject.labels)
        self._labels = np.stack([vectors[label] for label in subject.labels.values()])
        examples = np.stack([vectors[example] for example in subject.examples])
        self._centre = unit(examples.mean(axis=0))
        self._all = np.concatenate([examples, self._labels])

    def score(self, page: Vectors) -> float:
        """The centre suits pages on the subject at large, and the nearest texts a corner of it."""
        nearest = np.sort(self._all @ page)[-_NEAREST:]
        return float(self._centre @ page + nearest.mean()) / 2

    def narrowest(self, page: Vectors) -> Category:
        """The nearest category, or its ancestor where another part of the branch is as near."""
        similarity = dict(zip(self._categories, self._labels @ page, strict=True))
        best = max(similarity, key=similarity.__getitem__)
        if similarity[best] < _LEAST_LABEL_SIMILARITY:
            return self._categories[0]
        rivals = [
            category
            for category in similarity
            if similarity[category] > similarity[best] - _RIVAL_MARGIN
            and not best.is_below(category)
        ]
        covering = [
            category
            for category in similarity
            if all(rival == category or rival.is_below(category) for rival in rivals)
        ]
        return max(covering, key=lambda category: len(category.path), default=self._categories[0])
