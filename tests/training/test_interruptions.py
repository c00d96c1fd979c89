"""Kill `train` and `sweep`, or fill the disk under them: nothing finished is lost."""

import csv
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tables import SAMPLES

ERS = sys.executable, "-m", "ers_training.cli"
SMALL = "--num-tables", 8, "--n-steps", 16, "--eval-games", 0, "--self-play", "--snapshots", 2
SWEEP = """
steps = 256
num_tables = 8
n_steps = 16
num_players = 2
max_cycles = 400
against = "{rival}"
[grid]
seed = [1, 2, 3]
[eval]
against = ["never"]
games = 6
"""
# A rival that kills the worker that plays it, once, after another trial has finished.
ASSASSIN = """
import os, pathlib, signal
def rival(seen):
    mark = pathlib.Path({mark!r})
    if list(mark.parent.glob("*/trial-*")) and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return seen["slappable"]
"""


def steps_of(run):
    return [int(row["steps"]) for row in csv.DictReader((run / "curves.csv").read_text().split())]


def test_training_goes_on_after_a_full_disk_at_any_write(ers, tmp_path, monkeypatch):
    monkeypatch.setattr("ers_training.learn.trainer.CHECKPOINT_SECONDS", 0)
    for failing in itertools.count():
        run, writes = tmp_path / str(failing), itertools.count()

        def fsync(_, failing=failing, writes=writes):
            if next(writes) >= failing:
                raise OSError(28, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr("os.fsync", fsync)
            status, _, err = ers("train", "--out", run, "--steps", 256, *SMALL)
        if status == 0:
            break
        assert status == 2 and "No space left" in err
        assert ers("train", "--out", run, "--steps", 256, *SMALL, "--resume")[0] == 0
        assert steps_of(run) == [128, 256] and len(list((run / "league").iterdir())) == 2
    assert failing > 8


@pytest.mark.skipif(os.name != "posix", reason="signals")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_training_goes_on_after_a_signal(ers, tmp_path, stop):
    words = map(str, ("train", "--out", tmp_path, "--steps", "1e9", *SMALL))
    with subprocess.Popen(
        [*ERS, *words],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (tmp_path / "curves.csv").exists():
            time.sleep(0.05)
        process.send_signal(getattr(signal, stop))
        assert b"Traceback" not in process.communicate()[1]
    done = steps_of(tmp_path)
    assert "has not finished" in ers("eval", tmp_path)[2]
    assert ers("train", "--out", tmp_path, "--resume", "--steps", done[-1] + 256)[0] == 0
    assert steps_of(tmp_path) == list(range(128, steps_of(tmp_path)[-1] + 1, 128))
    assert steps_of(tmp_path)[-1] >= done[-1] + 256


@pytest.mark.skipif(os.name != "posix", reason="signals")
def test_processes_and_ray_give_the_same_results_though_a_worker_is_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or other tests starve Ray's workers
    mark = tmp_path / "killed"
    (tmp_path / "rival.py").write_text(ASSASSIN.format(mark=str(mark)))
    (tmp_path / "grid.toml").write_text(SWEEP.format(rival="rival.py:rival"))
    outcomes = []
    for where in (["--workers", "2"], ["--ray"]):
        command = [*ERS, "sweep", "grid.toml", "--out", "out", *where]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        policies = [path.read_bytes() for path in sorted(tmp_path.glob("out/*/policy.safetensors"))]
        outcomes.append((done.stdout, policies, (tmp_path / "out/sweep.json").read_text()))
        assert len(set(policies)) == 3
        assert mark.exists() or os.cpu_count() > 2  # with more cores, Ray runs all three at once
        mark.unlink(missing_ok=True)
        shutil.rmtree(tmp_path / "out")
    assert outcomes[0] == outcomes[1]


def test_a_stored_sweep_is_summed_up_without_training_again(ers, tmp_path, monkeypatch):
    monkeypatch.setattr("ers_training.cli.sweep.run_locally", None)
    out = Path(shutil.copytree(SAMPLES / "sweep-v1", tmp_path / "sweep"))
    stored = json.loads((out / "sweep.json").read_text())
    assert ers("sweep", out / "grid.toml", "--out", out)[0] == 0
    assert json.loads((out / "sweep.json").read_text()) == stored
    assert stored["across_seeds"][0]["runs"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[grid]\nsed = [1]", "did you mean 'seed'"),
        ("[grid]\nseed = 1", "a list"),
        ("tables = [{burn = 1}]\n[grid]\nburn = [2, 3]", "would change nothing"),
        ("seed = [1, 2]", "[grid]"),
        ("method = 'a'", "[method.NAME]"),
        ("[method.a]\ncut = 1\n[grid]\ncut = [2]", "cut is in both"),
        ("[method.a]\n[method.b]", "the same settings"),
        ("[grid]\ngamma = [0.5, 7]", "gamma must be"),
        ("[eval]\nagainst = 'nobody'", "unknown policy"),
        (f"[grid]\nseed = {list(range(200))}\ncut = {list(range(200))}", "number of trials"),
    ],
)
def test_a_wrong_sweep_is_refused_before_any_trial(ers, tmp_path, text, message):
    (tmp_path / "grid.toml").write_text(text)
    status, _, err = ers("sweep", tmp_path / "grid.toml", "--out", tmp_path / "out")
    assert status == 2 and message in err and not (tmp_path / "out").exists()
