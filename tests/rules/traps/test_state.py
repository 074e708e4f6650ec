"""Trap control's saved state, which a crawl that an earlier version interrupted must still load."""

import orjson

from crawlerproj.rules.traps.state import State

RELEASED = b"""{
"sites": {"https://a.example": {"seen": true, "text": [1], "stamps": [2, 3], "stamps_shown": [4, 0],
    "first_template": 7, "later_templates": 4, "links": [5], "images": [6], "prefixes": 1}},
"prefixes": {"https://a.example/b": {"pool": 990, "samples": 1, "candidates": 30, "templates": 1}},
"templates": [{"id": 7, "origin": "https://a.example", "prefix": "https://a.example/b",
    "branch": "https://a.example/b/*", "boilerplate": [1], "stamps": [2], "first_title": "B",
    "boilerplate_is_known": true, "judged": {"new": 12}, "pages": 12, "dry": 8, "found": 30,
    "bred": 9, "descendants": 3, "wordless": 0, "probes": null, "generator_links": 0,
    "waits_for": "", "sign": "", "balances": [0, -10, 0, 0], "samples": [0, 1, 0, 0]}]
}"""


def test_the_released_keys_are_loaded_and_saved_again():
    state = State(RELEASED)
    site, template = state.sites["https://a.example"], state.templates[7]

    assert (list(site.volatile_lines), site.volatile_line_counts) == ([2, 3], [4, 0])
    assert (template.unproductive_streak, template.found_in_prefix) == (8, 9)
    assert orjson.loads(state.saved()) == orjson.loads(RELEASED)
