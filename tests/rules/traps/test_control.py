"""Trap control's rules, with plain values."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlerproj.errors import UsageError
from crawlerproj.extract import ExtractOptions, read_page
from crawlerproj.inputs.load import load_options
from crawlerproj.rules.traps.control import Standing, TrapControl
from crawlerproj.rules.traps.phrases import SeenHashes, text_hash
from crawlerproj.rules.traps.policy import TrapPolicy
from crawlerproj.rules.traps.probes import invent
from crawlerproj.rules.traps.shapes import path_sign
from crawlerproj.rules.traps.state import State

SITE = "https://example.com"
FRAME = '<img src="logo.png"><p>The little shop by the harbour, open every day but Sunday.</p>'


def prose(seed, words=60):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("bdfgklmnaeiou", k=6)) for _ in range(words))


class Crawl:
    """Shows pages to trap control, each as a child of an unproductive page of its own kind."""

    def __init__(self, control=None, **policy):
        self.control = control or TrapControl(TrapPolicy(**policy), State(), SeenHashes())
        self.clock = 0
        if control is None:
            self.is_new("/", "Home", prose("home"))

    def ticket(self, path):
        return self.control.ticket(SITE + path, SITE + path, Standing(0), near=False)

    def visible(self, path, title, body):
        self.clock += 1
        stamp = f"<p>Served at 12:{self.clock} by node a{self.clock * 7}</p>"
        html = f"<title>{title}</title>{FRAME}<div>{body}</div>{stamp}"
        return read_page(html.encode(), SITE + path, "utf-8", None).visible

    def is_new(self, path, title, body):
        visible = self.visible(path, title, body)
        judgement = self.control.judge_page(self.ticket(path), visible, adds_urls=True)
        return Standing.NEW in judgement.standing

    def has_budget(self, path):
        return self.control.budgets.has_budget(self.ticket(path).account)


@pytest.mark.parametrize(
    "body",
    [
        lambda n: prose(n, 3),
        lambda n: f"<textarea>{prose(n)}</textarea>",
        lambda n: f'<img src="/photos/{n}.jpg">',
        lambda n: f'<video src="/films/{n}.mp4"></video>',
        lambda n: f"<table><tr><td>Rain</td><td>{n * 37}.5</td><td>{n * 91}</td></tr></table>",
        lambda n: f"<address>{n * 13} {prose(n, 1)} Street</address>",
        lambda n: f'<a href="https://other.example/{n}">{prose(n, 4)}</a>',
        lambda n: "".join(map(chr, random.Random(n).sample(range(0x4E00, 0x5000), 12))),
    ],
    ids=["caption", "paste", "image", "video", "numbers", "address", "links out", "no spaces"],
)
def test_a_little_of_its_own_makes_a_page_new_though_all_share_a_title(body):
    crawl = Crawl()

    assert all(crawl.is_new(f"/item/{n}", "Catalogue", body(n)) for n in range(1001, 1040))


@pytest.mark.parametrize(
    "body",
    [
        lambda n: f"Nothing is planned for day {n}.",
        lambda n: f'Pages: <a href="/day/{n + 1}">{n + 1}</a> <a href="/day/{n + 2}">{n + 2}</a>',
        lambda n: f"<select><option>{prose(n)}</select>",
    ],
    ids=["echo", "pager", "form"],
)
def test_echoes_links_forms_a_clock_and_a_relative_logo_are_not_new(body):
    crawl = Crawl()

    news = [crawl.is_new(f"/day/{n}/", f"Day {n}", body(n)) for n in range(1001, 1040)]

    assert not any(news[2:])


def test_a_title_that_adds_the_same_words_to_each_url_is_no_caption():
    crawl = Crawl()
    crawl.is_new("/pub/a/readme", "Read me", prose("readme"))
    paths = [f"/pub/a/{prose(n, 1)}" for n in range(20)]

    news = [crawl.is_new(path, f"Index of {path}", "") for path in paths]

    assert not any(news[1:])


def test_a_download_is_new_once_whatever_path_leads_to_it():
    crawl = Crawl()
    paths = ["/pub/a.pdf", "/pub/loop/a.pdf", "/pub/b.pdf"]

    standings = [crawl.control.judge_file(crawl.ticket(path)).standing for path in paths]

    assert [Standing.NEW in standing for standing in standings] == [True, False, True]


def drain(crawl, pages):
    for n in range(pages):
        crawl.is_new(f"/day/{n}", "Day", "Nothing is planned.")


def test_a_budget_runs_out_alone_and_a_productive_page_renews_it():
    crawl = Crawl()
    drain(crawl, 90)
    assert crawl.has_budget("/day/0")
    drain(crawl, 20)
    assert not crawl.has_budget("/day/0")
    assert crawl.has_budget("/day/holidays")

    crawl.control.budgets.reward(crawl.ticket("/day/0").account, was_sample=True)

    assert crawl.has_budget("/day/0")


def test_with_no_end_to_patience_nothing_runs_dry():
    crawl = Crawl(patience=None)
    drain(crawl, 150)

    assert crawl.has_budget("/day/0")


def test_saved_state_judges_as_the_original_would():
    crawl = Crawl()
    drain(crawl, 110)
    crawl.is_new("/story/one", "Story", prose(1))
    state, memory = crawl.control.state.saved(), bytes(crawl.control.memory.saved())

    resumed = Crawl(TrapControl(TrapPolicy(), State(state), SeenHashes(memory)))

    assert not resumed.has_budget("/day/0")
    assert not resumed.is_new("/story/again", "Story", prose(1))


def test_state_stops_growing_however_many_shapes_a_site_has():
    state = State()
    for n in range(3000):
        name = prose(n, 1)
        state.template_of(f"{SITE}/{name}/page")
        state.template_of(f"{SITE}/search?{name}=1")

    assert len(state.templates) < 500


@pytest.mark.parametrize(("answers", "generator"), [(prose, True), (lambda n: prose(0), False)])
def test_a_generator_is_one_that_gives_each_made_up_url_its_own_page(answers, generator):
    crawl = Crawl()
    template = crawl.ticket("/notes/a").template
    template.probes = []
    links = '<a href="/notes/x">On</a> <a href="/notes/y">And on</a>'
    for n in range(3):
        visible = crawl.visible(f"/notes/made{'x' * n}", "Note", answers(n) + links)
        crawl.control.judge_probe(template, f"{SITE}/notes/made{'x' * n}", visible)

    assert crawl.is_new("/notes/b", "Note", prose("b") + links) is not generator
    assert crawl.is_new("/notes/c", "Note", prose("c"))


@pytest.mark.parametrize(
    ("url", "parent", "made_up"),
    [
        ("/n/old-oak", "/n/", r"/n/old-oak[a-z]{5}"),
        ("/n/7.html", "/n/6.html", r"/n/7\d{9}\.html"),
        ("/n/a/", "/n/", r"/n/a[a-z]{5}/"),
        ("/cal?v=day&d=2024-05-01", "/cal?v=day&d=2024-04-30", r"/cal\?v=day&d=[23]\d24-05-01"),
    ],
)
def test_made_up_urls_differ_where_the_page_differs_from_its_parent(url, parent, made_up):
    urls = invent(SITE + url, SITE + parent)

    assert len(set(urls) - {SITE + url}) == 3
    assert all(re.fullmatch(made_up, found.removeprefix(SITE)) for found in urls)


@pytest.mark.parametrize(
    ("path", "sign"),
    [
        ("/a" + "/b/c" * 5, "repeated_segments"),
        ("".join(f"/s{n}" for n in range(33)), "path_depth"),
        ("".join(f"/9f8e7d6c5b4a{n}" for n in range(9)), "opaque_segments"),
        ("/api/core/api/core/core/types/", None),
    ],
)
def test_a_path_shows_its_structural_sign_unless_that_is_off(path, sign):
    assert path_sign(SITE + path, TrapPolicy()) == sign
    assert path_sign(SITE + path, TrapPolicy(**{sign or "fan_out": None})) is None


def test_a_sign_holds_up_only_a_template_that_has_stopped_yielding():
    crawl = Crawl(fan_out=3)
    signs = [crawl.control.found(f"{SITE}/day/{n}", None) for n in range(5)]
    template, sign = signs[-1]
    assert [sign for _, sign in signs] == [None, None, None, "fan_out", "fan_out"]
    assert crawl.control.must_wait(template, sign) is None

    drain(crawl, 20)

    assert crawl.control.must_wait(template, sign) == "fan_out"


@given(st.lists(st.text(), max_size=20))
def test_memory_holds_what_was_just_added(texts):
    memory = SeenHashes()
    for text in texts:
        memory.add([text_hash(text)])
        assert text_hash(text) in memory


def test_checks_are_tuned_or_turned_off_by_name():
    def policy(typed):
        return load_options({"url": SITE, "trap_policy": typed}).trap_rules()

    assert policy("path_depth=12, fan_out=off") == TrapPolicy(path_depth=12, fan_out=None)
    assert policy('{"growth": null, "signs": "refuse"}') == TrapPolicy(growth=None, signs="refuse")
    with pytest.raises(UsageError, match="fan_out"):
        policy({"fanout": 3})
    with pytest.raises(UsageError, match="path_depth should be"):
        policy({"path_depth": -1})


def follows_chain(crawl, make, pages=130, path="/entry/{}"):
    """Whether a chain's budget lasts, with no productive page anywhere else."""
    for n in range(1000, 1000 + pages):
        if not crawl.has_budget(path.format(n)):
            return False
        if crawl.is_new(path.format(n), *make(n)):
            crawl.control.budgets.reward(crawl.ticket(path.format(n)).account, was_sample=False)
    return True


LONG_FRAME = "".join(f"<p>{prose(f'terms {n}', 5)}</p>" for n in range(500))


@pytest.mark.parametrize(
    ("path", "make"),
    [
        ("/entry/{}", lambda n: ("Sayings", f'<a href="/entry/{n + 1}">{prose(n, 9)}</a>')),
        ("/entry/{}", lambda n: ("Sayings", f"<h1>{prose(n, 9)}</h1>")),
        ("/entry/{}", lambda n: (f"Form {n}", f"{LONG_FRAME}<p>{prose(n, 9)}</p>")),
        ("/view?id={}", lambda n: ("Forms", f"{LONG_FRAME}<p>{prose(n, 9)}</p>")),
    ],
    ids=["link text", "heading", "long frame", "long frame and one title"],
)
def test_a_chain_lasts_while_its_pages_have_words_of_their_own(path, make):
    assert follows_chain(Crawl(), make, path=path)


def test_excerpts_of_known_pages_are_no_words_of_its_own():
    crawl = Crawl()
    texts = [prose(n).split() for n in range(10)]
    for n, text in enumerate(texts):
        crawl.is_new(f"/story/{n}", "Story", " ".join(text))

    def results(n):
        return "Results", " ".join(texts[n % 10][n // 10 % 40 :][:12])

    assert not follows_chain(crawl, results)


@pytest.mark.parametrize("item", [lambda n: n, lambda n: 1000 + n % 5], ids=["more", "the same"])
def test_a_listing_lasts_while_it_lists_more_pages_though_others_found_them(item):
    crawl = Crawl()
    for n in range(1000, 1130):
        crawl.is_new(f"/item/{n}", "Item", prose(n))

    lasts = follows_chain(crawl, lambda n: ("List", f'<a href="/item/{item(n)}">No. {n * 7}</a>'))

    assert lasts == (item(1129) == 1129)


@pytest.mark.parametrize("seed", ["/", "/entry/1"])
def test_figures_that_the_seed_previews_are_data_and_no_clock(seed):
    def draw(n):
        return f"Draw {n}", f"<p>The winning numbers are {n * 7}, {n * 11} and {n * 13}</p>"

    crawl = Crawl(TrapControl(TrapPolicy(), State(), SeenHashes()))
    crawl.is_new(seed, *draw(1))
    crawl.is_new("/about", "About", prose("about"))

    assert follows_chain(crawl, draw)


def test_a_clock_that_other_kinds_of_page_have_is_no_data():
    crawl = Crawl()
    crawl.is_new("/about", "About", prose("about"))

    assert not follows_chain(crawl, lambda n: (f"Day {n}", "Nothing is planned."))


def test_a_tree_of_named_pages_is_no_runaway():
    crawl = Crawl(runaway=5)
    for n in range(40):
        key = f"{SITE}/taxon/{n}"
        for child in range(5):
            crawl.control.found(f"{key}0{child}", None)
        ticket = crawl.control.ticket(key, key, Standing.SAME_TEMPLATE, near=True)
        visible = crawl.visible(
            f"/taxon/{n}", prose(n, 2), f'<a href="{key}00">{prose(n + 99, 2)}</a>'
        )
        judgement = crawl.control.judge_page(ticket, visible, adds_urls=True)

    assert Standing.NEW in judgement.standing


def test_a_long_no_such_page_that_quotes_its_url_is_no_generator():
    crawl = Crawl()
    template = crawl.ticket("/notes/a").template
    template.probes = []
    for name in ("abc", "def", "ghi"):
        links = f'<a href="/notes/find-{name}">Search</a> <a href="/notes/add-{name}">Write it</a>'
        visible = crawl.visible(
            f"/notes/{name}", name, f"We have no {name}. {prose('sorry')}{links}"
        )
        crawl.control.judge_probe(template, f"{SITE}/notes/{name}", visible)

    assert not template.generator_links


def test_a_state_that_may_lack_credit_is_forgiven_its_debts():
    crawl = Crawl()
    drain(crawl, 110)

    crawl.control.state.clear_debts()

    assert crawl.has_budget("/day/0")


@pytest.mark.parametrize(
    "picture",
    [
        '<img src="blank.gif" srcset="{}.jpg 2x">',
        '<img src="blank.gif" data-srcset="{}.jpg 2x">',
        '<img src="blank.gif" data-lazy="{}.jpg">',
        "<div style=\"background-image: url('{}.jpg')\"></div>",
        '<svg><image href="{}.jpg"/></svg>',
    ],
)
def test_pages_that_differ_only_in_a_picture_are_no_twins(picture):
    pages = (f"<title>Photo</title>{FRAME}<div>{picture.format(name)}</div>" for name in "ab")
    one, other = (
        read_page(it.encode(), SITE + "/photo", "utf-8", ExtractOptions()) for it in pages
    )

    assert one.fingerprint != other.fingerprint
