"""What the models did, in the words of the summary and of report.html."""

from collections.abc import Iterator

from crawlerproj.results.run_summary import RunSummary

_CATEGORIES_NAMED = 3


def model_lines(summary: RunSummary) -> Iterator[str]:
    if found := summary.classification:
        largest = list(found["categories"].items())[:_CATEGORIES_NAMED]
        names = ", ".join(f"{name} {count:,}" for name, count in largest)
        yield (
            f"Classified: {found['classified']:,}"
            + (f" (most in {names})" if names else "")
            + (f"; no category: {found['without']:,}" if found["without"] else "")
            + (f"; the model failed on {found['failed']:,}." if found["failed"] else ".")
        )
        yield from (f"{count:>9,}  {why}" for why, count in found["errors"].items())
    if done := summary.rewrite:
        same, kept = done["unchanged"], done["kept"]
        share = done["characters_after"] / max(done["characters_before"], 1)
        yield (
            f"Rewritten: {done['rewritten']:,}"
            + (f", which leaves {share:.0%} of the text" if done["rewritten"] else "")
            + (f"; short already or made no shorter: {same:,}" if same else "")
            + (f"; kept as they were, since the model failed: {kept:,}." if kept else ".")
        )
        yield from (f"{count:>9,}  {why}" for why, count in done["errors"].items())
