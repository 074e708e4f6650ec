"""Runs the local classifier in a thread, on all the texts that have gathered meanwhile."""

import asyncio
from typing import TYPE_CHECKING

from crawlerproj.models.classifier import Categories
from crawlerproj.models.faults import ModelFailure
from crawlerproj.records import describe

if TYPE_CHECKING:
    from crawlerproj.models.local import LocalClassifier

_BATCH = 16


class Batching:
    def __init__(self, classifier: "LocalClassifier") -> None:
        self.identity = classifier.identity
        self._classifier = classifier
        self._waiting: list[tuple[str, asyncio.Future[Categories]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def classify(self, text: str) -> Categories:
        answer: asyncio.Future[Categories] = asyncio.get_running_loop().create_future()
        self._waiting.append((text, answer))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await answer

    async def _work(self) -> None:
        while waiting := [pair for pair in self._waiting if not pair[1].cancelled()]:
            batch, self._waiting = waiting[:_BATCH], waiting[_BATCH:]
            texts, answers = zip(*batch, strict=True)
            try:
                results = await asyncio.to_thread(self._classifier.classify, texts)
            except Exception as error:
                for answer in answers:
                    if not answer.cancelled():
                        answer.set_exception(ModelFailure(describe(error)))
            else:
                for answer, categories in zip(answers, results, strict=True):
                    if not answer.cancelled():
                        answer.set_result(categories)
