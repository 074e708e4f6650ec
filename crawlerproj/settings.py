"""The Scrapy project's settings. The spider wires its own components: see engine/scrapy/."""

from importlib.util import find_spec

BOT_NAME = "crawlerproj"
SPIDER_MODULES = ["crawlerproj.spiders"]
COMMANDS_MODULE = "crawlerproj.engine.commands"
LOG_LEVEL = "INFO"

ASYNCIO_EVENT_LOOP = "uvloop.Loop" if find_spec("uvloop") else None
