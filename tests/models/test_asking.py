"""What is made of a language model's reply about categories."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlerproj.models.asking import read_choices
from crawlerproj.models.faults import BadReply
from crawlerproj.models.taxonomy import Category

PATHS = [("Sports",), ("Sports", "Golf"), ("Sports", "Rugby"), ("Travel",), ("Pets",)]
OFFERED = [Category(str(number), path[-1], path) for number, path in enumerate(PATHS)]


def reply(*pairs):
    return json.dumps({"categories": [{"name": n, "confidence": c} for n, c in pairs]})


def names(text):
    return [(category.name, confidence) for category, confidence in read_choices(text, OFFERED)]


def test_the_best_three_come_first_without_their_ancestors():
    text = reply(("Pets", 0.1), ("Sports", 1), ("Golf", 0.5), ("Travel", 0.3), ("Rugby", 0.7))
    assert names(text) == [("Rugby", 0.7), ("Golf", 0.5), ("Travel", 0.3)]


def test_fences_letter_case_paths_and_per_cent_are_understood():
    text = f"Sure!\n```json\n{reply(('sports > GOLF', 80), ('Pirates', 0.9))}\n```"
    assert names(text) == [("Golf", 0.8)]


def test_no_category_is_an_answer():
    assert names(reply()) == []


@pytest.mark.parametrize("text", ["", "Golf", "{}", '{"categories": 1}', reply(("Pirates", 1))])
def test_anything_else_is_a_bad_reply(text):
    with pytest.raises(BadReply):
        names(text)


NAMES = st.sampled_from([path[-1] for path in PATHS]) | st.text() | st.none()
CONFIDENCES = st.floats() | st.integers() | st.text() | st.sampled_from(["nan", "inf", None])


@given(st.lists(st.tuples(NAMES, CONFIDENCES), max_size=6))
def test_whatever_the_reply_the_result_is_valid(pairs):
    try:
        choices = read_choices(reply(*pairs), OFFERED)
    except BadReply:
        choices = []
    assert len(choices) <= 3
    assert all(category in OFFERED and 0 < confidence <= 1 for category, confidence in choices)
