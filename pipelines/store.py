"""A name that settings may still list. Each page's task stores its record after the pipelines."""


class StorePipeline:
    """Does nothing."""
