"""`ers bench` on a small suite: its results, what it plays again, and what it survives."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from bench_files import SLAPS, write_idle_network

import small_bench
from ers_training import evaluate
from ers_training.bench import runner
from ers_training.bench.folder import BenchFolder
from ers_training.bench.suites.slap_v1 import TWO
from ers_training.judge import match_pool as pool
from ers_training.output.folders import claimed
from small_bench import SMALL
from tables import SAMPLES, rows

pytestmark = pytest.mark.usefixtures("small_suite")


def stored(folder):
    """Each file's bytes, the locks apart."""
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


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

    [row] = rows(out / "leaderboard.csv")
    assert (row["agent"], float(row["score"])) == ("counter", result["score"])
    wins = [int(game["won"]) for game in rows(out / "games.csv") if game["part"] == "faster"]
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
    assert [row["agent"] for row in rows(out / "leaderboard.csv")] == ["counter", "mine.py:policy"]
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
    def rated(*agents):
        return {row["agent"] for row in bench(*agents)["ratings"]} - {"counter", "reflex"}

    shutil.copytree(SAMPLES / "run-v1", "runs/1")
    write_idle_network(Path("runs/1/policy.safetensors"), bias=1)
    assert rated("runs/1") == {"runs/1"}
    before = stored(out / "rows")
    shutil.copy("runs/1/policy.safetensors", "copy.safetensors")
    assert rated("runs/1/", "copy.safetensors", "runs/../runs/1/policy.safetensors") == {"runs/1"}
    assert stored(out / "rows") == before
    write_idle_network(Path("runs/1/policy.safetensors"), bias=1.001)
    assert rated("copy.safetensors", "runs/1/") == {"runs/1", "copy.safetensors"}
    entrants = BenchFolder.read(out).players
    assert entrants["runs/1"].fingerprint != entrants["copy.safetensors"].fingerprint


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
    for kind in "run", "sweep":
        shutil.copytree(SAMPLES / f"{kind}-v1", kind)
    for words, message in [
        (["counter", "--quick", "--out", "run"], "run holds a run"),
        (["counter", "--quick", "--out", "sweep"], "sweep holds a sweep"),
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
    assert stored("run") == stored(SAMPLES / "run-v1")
