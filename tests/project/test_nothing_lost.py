"""Closed streams, signals and locked files cost no file that was asked for."""

import errno
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ers_env import InputError
from ers_env.files import write_whole
from ers_training import evaluate
from ers_training.output.folders import claimed
from ers_training.output.terminal import optional_file
from tables import SAMPLES

posix_only = pytest.mark.skipif(os.name != "posix", reason="descriptors and signals")
TABLE = "--num-players", "2", "--max-cycles", "5"
TRAIN = "train", "--steps", "32", "--num-tables", "2", "--n-steps", "8", *TABLE
NOISY = """
import os
def policy(seen):
    print("thinking", flush=True)
    {more}
    return seen["slappable"]
"""


class Failing(io.StringIO):
    def __init__(self, number):
        super().__init__()
        self.number = number

    def write(self, text):
        raise OSError(self.number, os.strerror(self.number))


@posix_only
@pytest.mark.parametrize(
    ("redirection", "more"), [("2>&1", ""), (">&- 2>&- <&-", "os.write(1, b'as C would')")]
)
def test_eval_writes_its_file_to_a_closed_pipe_or_no_stream_at_all(tmp_path, redirection, more):
    (tmp_path / "noisy.py").write_text(NOISY.format(more=more))
    words = "eval", "noisy.py:policy", "--games", "2", *TABLE, "--games-out", "games.csv"
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", sys.executable, "-m"]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*command, "ers_training.cli", *words], cwd=tmp_path, stdout=writer)
    os.close(writer)
    rows = (tmp_path / "games.csv").read_text().splitlines()
    assert done.returncode == 0 and len(rows) == 3 and rows[0].startswith("agent,")


def test_train_writes_all_its_files_to_a_closed_pipe(ers, tmp_path, monkeypatch):
    monkeypatch.setattr("ers_training.training.BASELINES", ())
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Failing(errno.EPIPE))
        patch.setattr(sys, "stderr", Failing(errno.EPIPE))
        assert ers(*TRAIN, "--eval-games", 2, "--out", tmp_path)[0] == 0
    assert (tmp_path / "policy.safetensors").exists()
    assert json.loads((tmp_path / "evaluations.json").read_text())[0]["results"]


def test_results_lost_to_a_full_disk_are_an_error_after_the_files(ers, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Failing(errno.ENOSPC))
        status, _, err = ers("eval", "never", "--games", 2, *TABLE, "--events", tmp_path / "e.csv")
    assert status == 2 and "standard output: No space" in err and (tmp_path / "e.csv").exists()


def test_a_library_calls_progress_bar_outlives_its_reader(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stderr", Failing(errno.EPIPE))
    evaluate("never", games=4, max_cycles=5, games_out=tmp_path / "games.csv", progress=True)
    assert len((tmp_path / "games.csv").read_text().splitlines()) == 5


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft(ers, tmp_path, name):
    number, out = getattr(signal, name), tmp_path / "out"
    (tmp_path / "stop.py").write_text(
        f"import signal\ndef policy(seen): signal.raise_signal({int(number)})"
    )
    files = "--games-out", out / "games.csv", "--events", out / "events.csv"
    before = signal.signal(number, signal.SIG_DFL)
    try:
        status, _, err = ers("eval", f"{tmp_path / 'stop.py'}:policy", *TABLE, *files)
    finally:
        assert signal.signal(number, before) == signal.SIG_DFL
    assert status == 128 + number and "interrupted" in err and not list(out.iterdir())


def test_only_our_own_drafts_are_cleared_away(tmp_path):
    ours, theirs = tmp_path / ".draft-0a1b2c3d.csv", tmp_path / ".draft-thesis.tex"
    ours.touch()
    theirs.touch()
    with claimed(tmp_path):
        assert theirs.exists() and not ours.exists()


def test_a_held_folder_names_its_lock_in_case_the_holder_was_killed(tmp_path):
    named = re.escape(f"If none is running, delete {tmp_path / '.lock'}")
    with claimed(tmp_path), pytest.raises(InputError, match=named), claimed(tmp_path):
        pass


@posix_only
@pytest.mark.filterwarnings("ignore:flock")
@pytest.mark.parametrize("name", ["ENOSYS", "ENOLCK", "EOPNOTSUPP"])
def test_work_goes_on_where_files_cannot_be_locked(tmp_path, monkeypatch, name):
    def flock(*_):
        raise OSError(getattr(errno, name), "no locks here")

    monkeypatch.setattr("fcntl.flock", flock)
    for text in "first", "second":
        with claimed(tmp_path):
            write_whole(tmp_path / "result", text)
    assert (tmp_path / "result").read_text() == "second"


def lock(monkeypatch, *names):
    """These files cannot be replaced, as on Windows while Excel has them open."""
    replace = Path.replace

    def unless_locked(draft, target):
        if target.name in names:
            raise PermissionError(errno.EACCES, "Access is denied", str(draft))
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", unless_locked)
    monkeypatch.setattr("ers_env.files.RENAME_PAUSES", [0])


def test_a_run_goes_on_without_its_curves(ers, tmp_path, monkeypatch):
    run = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    (run / "tensorboard").touch()  # a file in the folder's place
    lock(monkeypatch, "curves.csv", "curves.png")
    status, _, err = ers("train", "--out", run, "--resume", "--steps", 128, "--eval-games", 0)
    assert status == 0 and json.loads((run / "run.json").read_text())["policy_steps"] == 128
    warnings = [line for line in err.splitlines() if "cannot write" in line]
    for name in "tensorboard", "curves.csv", "curves.png":
        assert sum(name in line for line in warnings) == 1


def test_a_sweep_goes_on_without_its_csv(ers, tmp_path, monkeypatch):
    out = shutil.copytree(SAMPLES / "sweep-v1", tmp_path / "sweep")
    (out / "grid.toml").write_text("version = 1\n" + (out / "grid.toml").read_text())
    lock(monkeypatch, "results.csv")
    status, printed, err = ers("sweep", out / "grid.toml", "--out", out)
    assert status == 0 and "win rate" in printed and "results.csv (Access is denied)" in err


def test_an_optional_file_warns_again_only_after_it_was_written(tmp_path, capsys):
    for fails in True, True, False, True:
        with optional_file(tmp_path):
            if fails:
                raise OSError(errno.ENOSPC, "No space left on device")
    assert capsys.readouterr().err.count("warning") == 2
