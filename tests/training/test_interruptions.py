"""Kill `ers train`, or fill the disk under it: nothing finished is lost."""

import itertools
import os
import signal
import subprocess
import sys
import time

import pytest
from small_runs import column

SMALL = "--num-tables", 8, "--n-steps", 16, "--eval-games", 0, "--self-play", "--snapshots", 2
SMALL += "--mirror", 0
SAVES_AT_EVERY_UPDATE = """
import runpy
from ers_training.learn import trainer
trainer.CHECKPOINT_SECONDS = 0
runpy.run_module("ers_training.cli", run_name="__main__")
"""


def steps_of(run):
    return [int(steps) for steps in column(run / "curves.csv", "steps")]


def test_training_goes_on_after_a_full_disk_at_any_write(ers, tmp_path, monkeypatch, pictures):
    monkeypatch.setattr("ers_training.learn.trainer.CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, path, **__: path.touch())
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
        [sys.executable, "-c", SAVES_AT_EVERY_UPDATE, *words],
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
