"""Read pages that repeat one piece of markup: the time should grow in line with the repeats.

Exits with 1 if the bar is missed.
"""

import sys
import time
import timeit

from crawlerproj.extract import ExtractOptions, read_page

BAR = 30  # For ten times the repeats. Quadratic work would take a hundred times as long.
FEW, MANY = 2_000, 20_000
STORY = "<p>The dough rests overnight in a cold room, and is baked before the shop opens.</p>"
START = f"<!doctype html><h1>Rye</h1>{STORY * 4}" + '<div class="menu">' * 100
UNITS = {
    "share boxes": '<div class="share">x</div>',
    "menus": "<nav>x</nav>",
    "related posts": "<h2>Related posts</h2>",
    "titles": "<h1>x</h1>",
    "posts": '<article class="post"><div class="post-author">ann <time>3 March 2024</time></div>'
    '<div class="post-content">Is rye hard?</div></article>',
    "comments": '<li class="comment"><b class="comment-author">bob</b> <time>4 March 2024</time>'
    '<div class="comment-content">No, only sticky.</div></li>',
}
WAYS = {"default": ExtractOptions(), "comments": ExtractOptions(comments=True)}


def seconds(unit: str, count: int, options: ExtractOptions) -> float:
    """The least processor time of three readings."""
    page = (START + unit * count).encode()
    timer = timeit.Timer(
        lambda: read_page(page, "https://example.test/", "utf-8", options), timer=time.process_time
    )
    return min(timer.repeat(repeat=3, number=1))


def main() -> int:
    ratios = {
        f"{name}, {way}": seconds(unit, MANY, options) / seconds(unit, FEW, options)
        for name, unit in UNITS.items()
        for way, options in WAYS.items()
    }
    for name, ratio in ratios.items():
        print(f"{name:<24} {ratio:>5.1f}")
    worst = max(ratios.values())
    print(f"Worst ratio: {worst:.1f} (bar {BAR}: {'met' if worst <= BAR else 'MISSED'})")
    return 0 if worst <= BAR else 1


if __name__ == "__main__":
    sys.exit(main())
