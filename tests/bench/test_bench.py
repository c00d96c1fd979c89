"""`ers bench` and `ers report`, on a small suite."""

import csv
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import small_bench
from ers_agents.network import Network
from ers_agents.policy_file import write_policy
from ers_env.layout import LEVELS
from ers_training import evaluate
from ers_training.bench import references, runner
from ers_training.bench.folder import BenchFolder
from ers_training.bench.suites import SUITES
from ers_training.bench.suites.slap_v1 import TWO
from ers_training.judge import match_pool as pool
from ers_training.output.folders import claimed
from small_bench import QUICK, SMALL

SAMPLE = Path(__file__).parents[1] / "samples" / "bench"
REAL_QUICK = SUITES[QUICK]
SLAPS = "def policy(seen):\n    return seen['slappable']\n"


@pytest.fixture(autouse=True, scope="module")
def no_references(tmp_path_factory):
    """The shipped ones are of the suite whose name the small one borrows."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(references, "FOLDER", tmp_path_factory.mktemp("references"))
        yield


@pytest.fixture(autouse=True)
def small_suite(monkeypatch, tmp_path):
    monkeypatch.setitem(SUITES, QUICK, SMALL)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A folder in which `counter` has finished, and its summary."""
    out = tmp_path_factory.mktemp("bench")
    return out, runner.run_bench(["counter"], out, SMALL)


@pytest.fixture
def out(finished):
    return Path(shutil.copytree(finished[0], "out"))


@pytest.fixture
def bench(ers):
    def run(*agents):
        status, printed, err = ers("bench", *agents, "--quick", "--out", "out", "--json")
        assert status == 0, err
        return json.loads(printed)

    return run


def stored(folder):
    """Each file's bytes, the locks apart."""
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


def sheet(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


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


def test_results_agree_with_eval_and_with_the_spreadsheets(finished):
    out, summary = finished
    [result] = summary["results"]
    even, faster = result["scenarios"]
    [alone] = evaluate("counter", "reflex", games=8, seed=SMALL.seed, **TWO.as_dict())["results"]
    assert alone.items() <= even.items()
    assert result["score"] == pytest.approx((even["win_rate"] + faster["win_rate"]) / 2)
    assert result["score_ci"][0] < result["score"] < result["score_ci"][1]
    assert (result["track"], result["worst_scenario"]) == ("memory", "faster")
    assert 540 < result["handicap_ms"] < 1020
    assert len(result["latency_curve"]) > len(SMALL.shifts_ms)
    assert result["rating"] > 100

    [row] = sheet(out / "leaderboard.csv")
    assert (row["agent"], float(row["score"])) == ("counter", result["score"])
    wins = [int(game["won"]) for game in sheet(out / "games.csv") if game["part"] == "faster"]
    assert (len(wins), np.mean(wins)) == (8, faster["win_rate"])


def test_a_finished_agent_is_not_played_again(out, finished, bench, ers, monkeypatch):
    monkeypatch.setattr(pool, "play", lambda *_, **__: pytest.fail("played again"))
    assert bench("Counter", "counter") == finished[1]
    table = ers("bench", "counter", "--quick", "--out", out)[1]
    assert f"{finished[1]['results'][0]['score']:.3f} [" in table


def test_workers_and_small_jobs_leave_the_same_folder(finished, ers, monkeypatch):
    monkeypatch.setattr(pool, "GAMES_PER_JOB", 4)  # half a match
    assert ers("bench", "counter", "--quick", "--out", "out", "--workers", 2)[0] == 0
    assert stored("out") == stored(finished[0])


def test_finished_code_plays_again_as_it_may_have_read_anything(out, bench, monkeypatch):
    Path("mine.py").write_text(
        "import os\ndef policy(seen):\n    return seen['slappable'] & ('AWAKE' in os.environ)\n"
    )
    [asleep] = bench("mine.py:policy")["results"]
    assert asleep["score"] < 0.15 and asleep["handicap_ms"] is None
    before = stored(out / "rows")
    monkeypatch.setenv("AWAKE", "")
    [after] = bench("./mine.py:policy")["results"]
    assert (after["scenarios"][0]["win_rate"], after["handicap_ms"]) == (0.5, 0)
    assert [row["agent"] for row in sheet(out / "leaderboard.csv")] == ["counter", "mine.py:policy"]
    assert stored(out / "rows").items() > before.items()


@pytest.mark.parametrize("changed", [False, True])
def test_stopped_code_goes_on_only_if_its_files_are_unchanged(
    out, bench, ers, monkeypatch, changed
):
    Path("mine.py").write_text("from helper import policy")
    Path("helper.py").write_text(SLAPS)
    with monkeypatch.context() as patch:
        patch.setattr(runner, "summarise", lambda _: signal.default_int_handler(2, None))
        assert ers("bench", "mine.py:policy", "--quick", "--out", out)[0] == 130
    before = stored(out / "rows")
    Path("helper.py").write_text(SLAPS + "RARE = 1" * changed)
    bench("mine.py:policy")
    assert (stored(out / "rows") != before) == changed


def test_one_agent_has_one_row_however_it_is_spelt_until_its_bytes_change(out, bench):
    def train(bias):
        tensors = {
            "dense.0.weight": np.zeros((LEVELS["raw"].width, 2), np.float32),
            "dense.0.bias": np.array([bias, 0], np.float32),
        }
        write_policy(Path("runs/1/policy.safetensors"), Network(tensors, "raw"))

    def rated(*agents):
        return {row["agent"] for row in bench(*agents)["ratings"]} - {"counter", "reflex"}

    shutil.copytree(SAMPLE.with_name("run-v1"), "runs/1")
    train(1)
    assert rated("runs/1") == {"runs/1"}
    before = stored(out / "rows")
    shutil.copy("runs/1/policy.safetensors", "copy.safetensors")
    assert rated("runs/1/", "copy.safetensors", "runs/../runs/1/policy.safetensors") == {"runs/1"}
    assert stored(out / "rows") == before
    train(1.001)
    assert rated("copy.safetensors", "runs/1/") == {"runs/1", "copy.safetensors"}
    entrants = BenchFolder.read(out).players
    assert entrants["runs/1"].fingerprint != entrants["copy.safetensors"].fingerprint


def test_several_agents_open_with_which_is_better(out, bench, ers, monkeypatch):
    monkeypatch.setitem(SUITES, QUICK, replace(SMALL, scenario_deals=20))
    agents = "never", "counter", "risk:min_pile=54", "reflex"
    summary = bench(*agents)
    scores = {row["agent"]: row["score"] for row in summary["results"]}
    last = summary["comparisons"][-1]
    assert (last["agent"], last["minus"], last["cause"]) == ("counter", "never", "missed_patterns")
    assert last["difference"] == pytest.approx(scores["counter"] - scores["never"])
    assert 0 < last["difference_ci"][0] < last["difference"] < last["difference_ci"][1]
    [tie] = bench(*agents[2:])["comparisons"]  # no pile is ever that large
    assert (tie["difference"], tie["cause"]) == (0, None)
    assert tie["difference_ci"][0] < 0 < tie["difference_ci"][1] and "do not tell" in tie["verdict"]

    assert ers("bench", *agents, "--quick", "--out", out)[1].startswith("counter is better than")
    ers("report", out)
    text = "".join(Page(out / "report.html").texts)
    assert text.index(last["verdict"]) < text.index(last["why"]) < text.index("Leaderboard")
    assert text.count("Its d′") == 3  # not of the one that never slaps


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_it_goes_on_after_being_killed(finished, bench, ers):
    out, saved = Path("out").resolve(), {}
    for operation in np.random.default_rng(0).integers(10, 20, 3):
        command = [sys.executable, small_bench.__file__, out, str(operation)]
        assert subprocess.run(command, capture_output=True).returncode == -9
        rows = {path: path.stat().st_ino for path in out.glob("rows/[!.]*")}
        assert rows.items() >= saved.items()
        saved = rows
    assert saved
    assert "has finished" in ers("report", out)[2]
    assert bench("counter") == finished[1]
    assert {path: path.stat().st_ino for path in saved} == saved
    assert stored(out) == stored(finished[0])


def test_it_goes_on_after_a_full_disk(finished, bench, ers, monkeypatch):
    writes = count(1)

    def fsync(_):
        if next(writes) in (1, 6, 13):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    for _ in range(3):
        status, _, err = ers("bench", "counter", "--quick", "--out", "out")
        assert (status, os.strerror(errno.ENOSPC) in err) == (2, True)
    assert bench("counter") == finished[1]
    assert stored("out") == stored(finished[0])


def test_a_spreadsheet_that_is_open_elsewhere_is_a_warning(out, finished, ers, monkeypatch):
    def replace(draft, target):
        if Path(target).name == "leaderboard.csv":
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return os.replace(draft, target)  # noqa: PTH105

    (out / "games.csv").unlink()
    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr("ers_env.files.RENAME_PAUSES", ())
    status, printed, err = ers("bench", "counter", "--quick", "--out", out, "--json")
    assert (status, json.loads(printed)) == (0, finished[1])
    assert "warning: cannot write" in err
    assert stored(out) == stored(finished[0])


def test_damaged_rows_are_played_again(out, finished, ers):
    cut, swapped, short, *_ = sorted(out.glob("rows/*.json"))
    swapped.write_bytes(cut.read_bytes())
    cut.write_bytes(cut.read_bytes()[:-50])
    rows = json.loads(short.read_text())
    rows["games"]["won"] = [1]
    short.write_text(json.dumps(rows))
    status, _, err = ers("bench", "counter", "--quick", "--out", out)
    assert (status, err.count("is damaged")) == (0, 3)
    assert stored(out) == stored(finished[0])


def test_mistakes_are_refused_before_anything_is_written(out, finished, ers):
    Path("broken.py").write_text("def policy(seen):\n    return 1 / 0\n")
    Path("other").mkdir()
    Path("other/games.csv").write_text("mine")
    for words, message in [
        (["countr", "--quick", "--out", out], "did you mean 'counter'"),
        (["broken.py:policy", "--quick", "--out", out], "ZeroDivisionError"),
        (["counter", "--suite", "slap-1", "--out", out], "did you mean 'slap-v1'"),
        (["counter", "--out", out], "holds slap-v1-quick, not slap-v1"),
        (["counter", "--quick", "--out", "other"], "would be overwritten"),
    ]:
        status, _, err = ers("bench", *words)
        assert (status, message in err) == (2, True)
    with claimed(out):
        assert "another command" in ers("bench", "counter", "--quick", "--out", out)[2]
    assert stored(out) == stored(finished[0])
    assert Path("other/games.csv").read_text() == "mine"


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


def test_the_sample_folder_opens(monkeypatch):
    monkeypatch.setitem(SUITES, QUICK, REAL_QUICK)
    folder = BenchFolder.read(SAMPLE)
    games = folder[folder.suite.duel("reflex", "counter")].games
    assert (folder.agents, games.shape, games["won"].sum()) == (["reflex"], (10, 2), 20)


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


@pytest.mark.skipif(sys.platform == "win32", reason="no such file name")
def test_a_name_stays_text(out, bench, ers):
    name = '=1+1,"<script>$\\x$ {{é}} [b].py:policy'
    Path(name.removesuffix(":policy")).write_text(SLAPS)
    assert bench(name)["results"][0]["agent"] == name
    for file in "leaderboard.csv", "games.csv":
        assert {row["agent"] for row in sheet(out / file)} == {"counter", "'" + name}
    ers("report", out)
    page = Page(out / "report.html")
    assert "".join(page.texts).count(name) >= 3
    assert "script" not in page.tags
