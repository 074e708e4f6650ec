"""Tells a crawl's failed sign-in, which its client can put right, from the service's own faults."""

import re
from typing import NamedTuple

from crawlerproj.errors import CrawlError

# Only an error's text comes back from a crawl's process.
_FAILURE = re.compile(r"(Could not sign in at \S+ .*?)(?: Nothing stored is lost.*)?", re.DOTALL)
_PASSING = re.compile(r"could not be (?:read|sent)|with status 5")
_NO_BROWSER = " did not start: "  # Its message names the server's files.


class SignInFailure(NamedTuple):
    message: str
    may_pass: bool  # Otherwise another try only brings the account closer to being locked.


def sign_in_failure(error: CrawlError) -> SignInFailure | None:
    found = _FAILURE.fullmatch(str(error))
    if found is None or _NO_BROWSER in found[1]:
        return None
    return SignInFailure(found[1], bool(_PASSING.search(found[1])))
