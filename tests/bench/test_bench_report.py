"""`ers report` on a benchmark's folder."""

import json
import sys
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest
from bench_files import SLAPS

from ers_training.bench import explaining
from ers_training.bench.suites import SUITES
from small_bench import QUICK, SMALL
from tables import rows

pytestmark = pytest.mark.usefixtures("small_suite")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)


def test_the_report_is_one_repeatable_page_that_needs_no_network(out, finished, ers):
    assert ers("report", out)[:2] == (0, f"{out / 'report.html'}\n")
    ers("report", out, "--out", "again.html")
    assert Path("again.html").read_bytes() == (out / "report.html").read_bytes()
    page = Page("again.html")
    assert page.tags.count("svg") == 2
    assert f"{finished[1]['results'][0]['score']:.3f}" in "".join(page.texts)
    ids = [value for name, value in page.attributes if name == "id"]
    links = {value for name, value in page.attributes if name.endswith(("href", "src"))}
    assert len(ids) == len(set(ids))
    assert links <= {f"#{each}" for each in ids}

    assert "ends in .html" in ers("report", out, "--out", out / "bench.json")[2]
    assert "no bench.json" in ers("report", "elsewhere")[2]


def test_several_agents_open_with_which_is_better(out, bench, ers, monkeypatch):
    monkeypatch.setitem(SUITES, QUICK, replace(SMALL, scenario_deals=20))
    agents = "never", "counter", "risk:min_pile=54", "reflex"
    summary = bench(*agents)
    scores = {row["agent"]: row["score"] for row in summary["results"]}
    last = summary["comparisons"][-1]
    assert (last["agent"], last["minus"], last["explanation"]) == ("counter", "never", None)
    assert last["command"].startswith("ers why counter never --against reflex --num-players 2")
    assert last["difference"] == pytest.approx(scores["counter"] - scores["never"])
    assert 0 < last["difference_ci"][0] < last["difference"] < last["difference_ci"][1]
    [tie] = bench(*agents[2:])["comparisons"]  # no pile is ever that large
    assert tie["difference"] == 0 and "never chose differently" in tie["explanation"]["words"][0]
    assert tie["difference_ci"][0] < 0 < tie["difference_ci"][1] and "do not tell" in tie["verdict"]

    assert ers("bench", *agents, "--quick", "--out", out)[1].startswith("counter is better than")
    ers("report", out)
    text = "".join(Page(out / "report.html").texts)
    assert text.index(last["verdict"]) < text.index(last["command"]) < text.index("Leaderboard")
    assert text.count("Its d′") == 3  # not of the one that never slaps


def test_the_best_two_are_explained_once_and_the_report_keeps_that(out, bench, ers, monkeypatch):
    monkeypatch.setitem(SUITES, QUICK, replace(SMALL, scenario_deals=20))
    [comparison] = bench("reflex", "counter")["comparisons"]
    found = comparison["explanation"]
    assert (comparison["scenario"], found["a"], found["b"]) == ("faster", "counter", "reflex")
    assert found["situations"][1]["worth"] == found["difference"] > 0.2
    with monkeypatch.context() as patch:
        patch.setattr(explaining, "explain", lambda *_, **__: pytest.fail("played again"))
        assert found["words"][1] in ers("bench", "counter", "reflex", "--quick", "--out", out)[1]
        ers("report", out)
        assert found["words"][1] in Page(out / "report.html").texts

    [saved] = out.glob("why/*.json")
    saved.write_text(json.dumps(found | {"words": [1]}))
    assert "is damaged" in ers("report", out)[2]
    assert bench("reflex", "counter")["comparisons"] == [comparison]


@pytest.mark.skipif(sys.platform == "win32", reason="no such file name")
def test_a_name_stays_text(out, bench, ers):
    name = '=1+1,"<script>$\\x$ {{é}} [b].py:policy'
    Path(name.removesuffix(":policy")).write_text(SLAPS)
    assert bench(name)["results"][0]["agent"] == name
    for file in "leaderboard.csv", "games.csv":
        assert {row["agent"] for row in rows(out / file)} == {"counter", "'" + name}
    ers("report", out)
    page = Page(out / "report.html")
    assert "".join(page.texts).count(name) >= 3
    assert "script" not in page.tags


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "newer version"),
        ({"format": "ers-run"}, "not an ers bench file"),
        ({"suite": "slap-v9"}, "unknown suite"),
        ({"agents": ["nobody"]}, "lacks 'nobody'"),
        ({"players": 3}, "damaged"),
    ],
)
def test_a_foreign_or_damaged_index_is_named(out, ers, change, message):
    index = out / "bench.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | change))
    status, _, err = ers("report", out)
    assert (status, message in err) == (2, True)
