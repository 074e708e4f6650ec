"""The models that a run's options ask for, made ready before its first request."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from crawlerproj.engine.notices import logger
from crawlerproj.options import Options

if TYPE_CHECKING:
    from crawlerproj.models.chat import Chat
    from crawlerproj.models.classifier import Classifier


class Models:
    """Raises `UsageError` if an extra, a model, the taxonomy or the endpoint is missing."""

    def __init__(self, options: Options) -> None:
        self.chat: Chat | None = _checked_chat(options) if options.needs_llm else None
        self.classifier: Classifier | None = None
        if options.classify != "off":
            self.classifier = _classifier(options, self.chat)

    async def close(self) -> None:
        if self.chat:
            await self.chat.close()


def _checked_chat(options: Options) -> "Chat":
    from crawlerproj.models.chat import Chat

    chat = Chat(options, logger.warning)
    with ThreadPoolExecutor(1) as thread:  # This one's event loop is taken, and can't be awaited.
        thread.submit(asyncio.run, chat.check()).result()
    return chat


def _classifier(options: Options, chat: "Chat | None") -> "Classifier":
    from crawlerproj.models.taxonomy import load_taxonomy

    taxonomy = load_taxonomy(options.taxonomy)
    if options.classify == "llm":
        from crawlerproj.models.asking import AskingClassifier

        assert chat
        return AskingClassifier(taxonomy, chat)
    from crawlerproj.models.batching import Batching
    from crawlerproj.models.local import LocalClassifier

    return Batching(LocalClassifier(taxonomy, logger.info))
