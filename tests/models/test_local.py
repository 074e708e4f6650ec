"""`classify=local`, with the real model and a few categories. The pages are model-written."""

import os
import select
import socket

import pytest
from support import page

from crawlerproj.errors import UsageError
from crawlerproj.models import user_cache
from crawlerproj.models.local import LocalClassifier
from crawlerproj.models.taxonomy import Category, Taxonomy, load_taxonomy

PATHS = [
    ("Automotive",),
    ("Food & Drink",),
    ("Food & Drink", "Alcoholic Beverages"),
    ("Food & Drink", "Cooking"),
    ("Pets",),
    ("Pets", "Cats"),
    ("Pets", "Dogs"),
    ("Sensitive Topics",),
    ("Sports",),
    ("Sports", "Cycling"),
    ("Sports", "Tennis"),
]
SOUP = (
    "Soften two onions in butter, then add the carrots, the stock and a bay leaf. Simmer the soup"
    " for half an hour, blend it and season it well. This recipe makes dinner for four."
)
RACE = (
    "The peloton caught the breakaway on the last climb of the stage, where the race leader"
    " attacked and rode alone to the finish. The cyclist now leads the tour by two minutes."
)
PUPPY = (
    "A puppy learns to walk on a lead in a few weeks. Reward your dog with a treat whenever it"
    " stays at your heel, and keep each lesson short. Labradors and collies learn fastest."
)
ENGINE = (
    "The new hatchback has a turbocharged petrol engine and a six-speed gearbox. On our test drive"
    " the steering was precise and the brakes strong, though the boot is small for a family car."
)
COOKIES = (
    "This site stores cookies on your device to measure visits and to show you relevant adverts."
    " You can accept them all, reject them, or change your choices in the privacy settings."
)


@pytest.fixture(scope="module")
def taxonomy(tmp_path_factory):
    rows = ["\t".join((str(number), path[-1], *path)) for number, path in enumerate(PATHS)]
    path = tmp_path_factory.mktemp("taxonomy") / "taxonomy.tsv"
    path.write_text("\n".join(["Unique ID\tName\tTier 1\tTier 2", *rows]), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(user_cache, "user_cache_path", lambda *_, **__: folder)
        yield folder


@pytest.fixture(scope="module")
def classifier(taxonomy, cache):
    """Without the extra or the model the test is skipped, except in CI, where it fails."""
    try:
        return LocalClassifier(load_taxonomy(taxonomy), print)
    except UsageError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture
def crawl(crawl, classifier, tmp_path):
    """Its crawls find the model, and keep the categories' vectors out of the user's cache."""
    from huggingface_hub.constants import HF_HUB_CACHE

    crawl.env |= {"XDG_CACHE_HOME": str(tmp_path / "cache"), "HF_HUB_CACHE": HF_HUB_CACHE}
    return crawl


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (SOUP, ["Food & Drink", "Cooking"]),
        (RACE, ["Sports", "Cycling"]),
        (PUPPY, ["Pets", "Dogs"]),
        (ENGINE, ["Automotive"]),
        (f"{COOKIES} {RACE * 40}", ["Sports", "Cycling"]),
        (f"{PUPPY} \ud800\0", ["Pets", "Dogs"]),
    ],
    ids=["soup", "race", "puppy", "engine", "long", "broken characters"],
)
def test_a_plain_page_gets_its_category(classifier, text, path):
    [[best, *_]] = classifier.classify([text])

    assert (best["path"], best["id"]) == (path, str(PATHS.index(tuple(path))))
    assert 0.5 < best["confidence"] <= 1


@pytest.mark.parametrize(
    "text",
    ["", "Carrot soup", "12.50 | 13.75 | " * 50, "[1](/recipes/carrot-soup) " * 50, COOKIES],
    ids=["empty", "title", "figures", "links", "cookie notice"],
)
def test_a_page_that_says_too_little_gets_none(classifier, text):
    assert classifier.classify([text]) == [[]]


def test_an_answer_does_not_depend_on_its_batch(classifier):
    mixed = f"{SOUP} {PUPPY}"

    assert classifier.classify([RACE * 9, "", mixed])[2:] == classifier.classify([mixed])


def test_the_vectors_are_made_once_and_again_if_damaged(classifier, taxonomy, cache):
    said = []
    LocalClassifier(load_taxonomy(taxonomy), said.append)
    assert said == []
    [vectors] = cache.iterdir()
    vectors.write_bytes(vectors.read_bytes()[:1000])

    again = LocalClassifier(load_taxonomy(taxonomy), said.append)

    assert len(said) == 1
    assert again.classify([SOUP]) == classifier.classify([SOUP])


def test_a_taxonomy_with_no_subject_is_refused(classifier):
    with pytest.raises(UsageError, match="no tier-1 subject"):
        LocalClassifier(Taxonomy([Category("1", "Genres", ("Genres",))]), print)


def test_a_recrawl_classifies_only_what_changed_and_the_hub_is_not_asked(crawl, serve, taxonomy):
    site = serve({"/": page("One", "/two", body=SOUP), "/two": page("Two", body=RACE)})
    with socket.create_server(("127.0.0.1", 0)) as hub:
        crawl.env["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.getsockname()[1]}"
        first = crawl(site.url(), classify="local", taxonomy=taxonomy).records
        site.routes["/two"] = page("Two", body=PUPPY)

        # Scrapy's own command, because it prints the stats.
        result = crawl.scrapy(site.url(), classify="local", taxonomy=taxonomy)

        assert select.select([hub], [], [], 0)[0] == []
    assert [record["categories"][0]["name"] for record in first] == ["Cooking", "Cycling"]
    assert result.records[0]["categories"] == first[0]["categories"]
    assert result.records[1]["categories"][0]["name"] == "Dogs"
    assert "'crawlerproj/classify/cached': 1," in result.stderr
    assert "'crawlerproj/classify/asked': 1," in result.stderr


def test_a_missing_model_stops_the_run_at_once(crawl, serve, taxonomy, tmp_path):
    site = serve({"/": page("One", body=SOUP)})
    crawl.env |= {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}

    result = crawl(site.url(), classify="local", taxonomy=taxonomy)

    assert (result.exit, site.requests, result.out.exists()) == (2, [], False)
    assert "can't download the model" in result.stderr
    assert "hf download" in result.stderr
    assert "Traceback" not in result.output
