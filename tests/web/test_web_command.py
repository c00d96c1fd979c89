"""`ers web`: what its page holds, and what it refuses."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from ers_env import Options
from ers_env.layout import PATTERNS
from ers_env.replay import Replay
from ers_training.human.levels import LEVELS
from ers_training.web import wasm
from ers_training.web.examples import examples
from tables import SAMPLES


def content_of(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page.read_text("utf-8"))[1])


def test_the_page_is_one_small_file_with_the_levels_and_the_champion(ers, tmp_path):
    page = tmp_path / "page.html"
    assert ers("web", "--out", page)[0] == 0
    assert page.stat().st_size < 2_000_000
    assert not re.search(r"(src|href)=\"(?!data:)|url\(", page.read_text("utf-8"))
    lineups = content_of(page)["ladder"]
    assert [each["title"] for each in lineups] == ["Easy", "Medium", "Hard", "Champion"]
    assert lineups[0]["options"]["latency_ms"] == ["0/0/0", *[LEVELS["easy"][1]] * 3]


def test_against_seats_rivals_and_the_flags_set_their_table(ers, tmp_path):
    page, run = tmp_path / "page.html", SAMPLES / "run-v1" / "policy.safetensors"
    flags = ["--against", run, "risk:min_pile=4", "--latency-ms", "quick", "--sight-ms", 300]
    assert ers("web", "--out", page, *flags)[0] == 0
    content = content_of(page)
    assert content["others"][0]["names"] == ["run-v1", "risk:min_pile=4"]
    assert content["ladder"][0]["about"] == "careless"  # and no longer slow
    for lineup in content["ladder"] + content["others"]:
        assert lineup["options"]["latency_ms"] == ["0/0/0", "261/26/45", "261/26/45"]
        assert lineup["options"]["sight_ms"] == [0, 300, 300]
    assert str(SAMPLES) not in page.read_text("utf-8")


def test_a_network_at_a_table_that_it_never_trained_on_gets_a_note(ers, tmp_path):
    command = "web", "--out", tmp_path / "page.html", "--against", "net-memory-v2"
    assert "another table" not in ers(*command)[2]
    assert "net-memory-v2 was trained on another table" in ers(*command, "--flip-ms", 1000, 1500)[2]


def test_a_files_rival_joins_under_its_name_and_takes_its_latency_alone(ers, tmp_path):
    page, ada = tmp_path / "page.html", tmp_path / "ada.toml"

    def written(*flags):
        assert ers("web", "--out", page, *flags)[0] == 0
        return content_of(page)

    usual = written("--burn", 2, "--against", "sloppy:miss=0.05")
    ada.write_text('burn = 2\nlatency_ms = "400/40/100"\nagainst = ["sloppy:miss=0.05"]')
    content = written("--config", ada, "--against", "counter")
    rival, chosen = content["others"]
    assert (rival["title"], rival["names"]) == ("Ada", ["Ada"] * 3)
    assert rival["options"]["latency_ms"] == ["0/0/0", *["400/40/100"] * 3]
    assert content["agents"][rival["agents"][0]] == usual["agents"][-1]
    assert (content["ladder"], chosen["options"]) == (usual["ladder"], usual["options"])

    content = written("--config", ada, "--latency-ms", 250)
    for lineup in content["ladder"] + content["others"]:
        assert lineup["options"]["latency_ms"][1] == "250/0/0"
    ada.write_text('against = ["reflex", "risk"]')
    titles = [each["title"] for each in written("--config", ada)["others"]]
    assert titles == ["Ada: reflex", "Ada: risk"]


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ("8", "an 8: whenever one turns"),
        ("Q-x-K", "Q-x-K: a Q, any card, then a K"),
        ("x-y-y-x", "any card, any card, the 2nd rank again, then the 1st rank again"),
    ],
)
def test_a_shape_is_put_into_words(shape, words):
    (found,) = examples(Options(patterns=[shape]))["patterns"]
    assert f"{found['title']}: {found['about']}".endswith(words)


@pytest.mark.parametrize(
    ("table", "impossible"),
    [
        ({"jokers": 2}, []),
        ({"ranks": "2 3 4 5", "suits": 2}, ["marriage", "divorce", "joker"]),
        ({"ranks": "3 7 J Q K", "chances": "J=1 Q=1 K=2"}, ["four_in_a_row", "joker"]),
    ],
)
def test_examples_come_from_the_deck_and_make_their_patterns(table, impossible):
    options = Options(patterns=[*PATTERNS, "x-y-z-x", "3-x"], num_players=2, flip_ms=100, **table)
    found = examples(options)
    names = [name for name in options.patterns if name not in impossible]
    for name, pile in [*zip(names, found["patterns"], strict=True), (None, found["plain"])]:
        ranks = [card[:-1] for card in pile["cards"]]
        assert Counter(ranks) <= Counter(options.deck)
        hands = [[*hand, "3"] for hand in pile["hands"]]
        *_, last = Replay(options, 0, ["a", "b"], hands, 0, ticks=len(ranks)).snapshots()
        assert last["pile"] == ranks
        assert name in last["patterns"] if name else not last["patterns"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--out page.txt", "ends in .html"),
        ("--out mine.html", "is not a page that ers web wrote"),
        ("--out page.html --against mine.py:policy", "it is Python code"),
        ("--out page.html --replay mine.html", "not an ers replay"),
        ("--out page.html --replay long.json", "its game ends after 71"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(flags, words, ers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.html").write_text("<p>Mine</p>")
    Path("mine.py").write_text("def policy(seen):\n    return seen['slappable']\n")
    Path("long.json").write_text((SAMPLES / "replay.json").read_text().replace(": 71", ": 99"))
    status, _, err = ers("web", *flags.split())
    assert status == 2 and words in err
    assert Path("mine.html").read_text() == "<p>Mine</p>" and not Path("page.html").exists()


def test_it_replaces_its_own_page_and_tells_of_a_stale_module(ers, tmp_path, monkeypatch):
    page = tmp_path / "page.html"
    assert "build_wasm" not in ers("web", "--out", page)[2]
    monkeypatch.setattr(wasm, "stamp", lambda: "another")
    status, _, err = ers("web", "--out", page, "--num-players", 2)
    assert status == 0 and "python tools/build_wasm.py" in err
    assert content_of(page)["options"]["num_players"] == 2
