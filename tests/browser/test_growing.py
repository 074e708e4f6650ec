"""Scrolling and repeated clicks, with a real Chromium."""

import re

from support import Reply, slowly
from test_renderer import PROSE, access_to, app, render

LIST = f"<p>{PROSE}</p><div id=list></div><div id=end>.</div>"
ADD = """let n = 0;
  const row = i => `<div style="height: 900px">row-${i}</div>`;
  const add = () => list.insertAdjacentHTML('beforeend', row(n++));
  add();"""
AT_END = "new IntersectionObserver(([it]) => it.isIntersecting && more()).observe(end);"
PANE = """<div id=pane style="height: 300px; overflow: auto">
  <div id=list style="height: 1800px; position: relative"></div></div>"""
WINDOW = """const first = () => Math.min(50, Math.floor(pane.scrollTop / 30));
  const row = i => `<div style="position: absolute; top: ${i * 30}px">row-${i}</div>`;
  const rows = () => Array.from({length: 10}, (_, i) => row(first() + i)).join('');"""


def rows(outcome):
    return [*map(int, re.findall(r">row-(\d+)<", outcome.html.decode()))]


def test_a_page_is_scrolled_until_it_stops_growing_or_says_why_not(chromium, serve):
    site = serve({"/more": slowly(0.2, ""), "/down": Reply("", status=503)})
    fetching = "const more = () => n < 5 && get('/more').then(add);"
    pages = {
        "one URL for each batch": (app(site, ADD + fetching + AT_END, LIST), 5),
        "a debounced listener": (
            app(site, ADD + "onscroll = () => setTimeout(() => n < 5 && add(), 150)", LIST),
            5,
        ),
        "a section on the way": (
            app(
                site,
                ADD + "const more = () => end.innerHTML = row(1);" + AT_END,
                LIST + "<div style='height: 5000px'></div>",
            ),
            2,
        ),
        "a list that replaces its rows": (
            app(site, WINDOW + "(pane.onscroll = () => list.innerHTML = rows())()", PANE),
            60,
        ),
        "a list that recycles its rows": (
            app(
                site,
                WINDOW
                + """list.innerHTML = rows();
                pane.addEventListener('scroll', () => [...list.children].forEach((it, i) => {
                  it.firstChild.data = `row-${first() + i}`;
                  it.style.top = `${(first() + i) * 30}px`;
                }))""",
                PANE,
            ),
            60,
        ),
    }
    endless, broken, *outcomes = render(
        chromium,
        access_to(site),
        app(site, ADD + "const more = add;" + AT_END, LIST),
        app(site, ADD + "const more = () => get('/down');" + AT_END, LIST),
        *(job for job, _ in pages.values()),
        scroll=6,
    )
    found = {name: (rows(it), it.growing) for name, it in zip(pages, outcomes, strict=True)}
    assert found == {name: ([*range(count)], "") for name, (_, count) in pages.items()}
    assert rows(endless) == [*range(7)]
    assert endless.growing == "still growing at the limit of `scroll` (6)"
    assert broken.growing == f"stopped growing after status 503 for {site.url('/down')}"


def test_a_button_is_pressed_until_it_adds_nothing_or_time_runs_out(chromium, serve):
    site = serve({})
    body = LIST + "<button id=b>More</button>"
    fold = "b.onclick = () => n > 1 ? (list.lastChild.remove(), n--) : add()"
    finite, toggle, endless, unscrolled = render(
        chromium,
        access_to(site),
        app(site, ADD + "b.onclick = () => setTimeout(() => n < 6 && add(), 100)", body),
        app(site, ADD + fold, body),
        app(site, ADD + "b.onclick = add", body),
        app(site, ADD + "const more = add;" + AT_END, LIST),
        click="#b",
        click_repeat=True,
        scroll=0,
        timeout=8,
    )
    assert [(len(rows(it)), it.growing) for it in (finite, toggle, unscrolled)] == [
        (6, ""),
        (2, ""),
        (1, ""),
    ]
    assert endless.growing == "still growing as `timeout` ran out"
