"""Why a branch was stopped, in words."""

from collections import Counter
from collections.abc import Sequence

from crawlerproj.rules.traps.policy import TrapPolicy
from crawlerproj.rules.traps.state import Template

_NOVELTIES = {
    "copy": "repeated other pages",
    "thin": "had next to nothing of their own",
    "dead": "were no pages",
    "new": "were new",
}


def evidence(templates: Sequence[Template], policy: TrapPolicy) -> str:
    """Says why a branch was stopped, from what its templates have recorded."""
    judged = sum((Counter(template.judged) for template in templates), Counter[str]())
    counts = [f"{judged[name]:,} {words}" for name, words in _NOVELTIES.items() if judged[name]]
    parts = [f"of {judged.total():,} URLs fetched, {', '.join(counts)}"] if counts else []
    if any(template.generator_links for template in templates):
        parts.append("it answers made-up URLs with new text and links")
    runaway = policy.runaway
    if runaway is not None and any(template.wordless > runaway for template in templates):
        parts.append("its pages differ only in numbers, and multiply")
    if samples := sum(sum(template.samples) for template in templates):
        parts.append(f"the last {samples:,} samples of the rest led to nothing new")
    else:
        parts.append("samples of its neighbours led to nothing new")
    if signs := sorted({template.sign for template in templates if template.sign}):
        parts.append(f"it is past {' and '.join(signs)}")
    return "; ".join(parts)
