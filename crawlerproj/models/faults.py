"""How asking a model can fail. Neither message quotes a page or a reply."""


class BadReply(Exception):
    """A reply that won't do. Another try may give a better one."""


class ModelFailure(Exception):
    """The tries are spent."""
