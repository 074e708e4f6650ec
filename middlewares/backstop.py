"""A name that settings may still list. Each page's task now ends its own lease."""


class BackstopMiddleware:
    """Does nothing."""
