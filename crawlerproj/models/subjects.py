"""Joins the model-written descriptions in subjects.toml to a taxonomy's categories."""

import tomllib
from importlib.resources import files
from typing import NamedTuple

from crawlerproj.models.taxonomy import Category, Taxonomy


class Subject(NamedTuple):
    """A branch of the taxonomy that says what a page is about."""

    root: Category
    examples: list[str]
    labels: dict[Category, str]  # For the root, which is first, and every category below it.


class Descriptions(NamedTuple):
    subjects: list[Subject]
    no_subject: list[str]

    def texts(self) -> list[str]:
        texts = list(self.no_subject)
        for subject in self.subjects:
            texts += [*subject.examples, *subject.labels.values()]
        return texts


def describe(taxonomy: Taxonomy) -> Descriptions:
    written = tomllib.loads(files(__package__).joinpath("subjects.toml").read_text("utf-8"))
    subjects = []
    for root in taxonomy.categories.values():
        entry = written["subjects"].get(" > ".join(root.path), {})
        if entry or (len(root.path) == 1 and root.name not in written["not_subjects"]):
            below = [other for other in taxonomy.categories.values() if other.is_below(root)]
            terms = entry.get("terms", {})
            labels = {each: _label(each, root, terms.get(each.name)) for each in (root, *below)}
            subjects.append(Subject(root, entry.get("examples", [root.name]), labels))
    return Descriptions(subjects, written["no_subject"])


def _label(category: Category, root: Category, terms: str | None) -> str:
    """With the root's name, without which Birds or Options could mean anything."""
    name = root.name if category == root else f"{root.name}: {category.name}"
    return f"{name}: {terms}" if terms else name
