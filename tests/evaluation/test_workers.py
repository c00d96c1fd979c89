"""Games shared among worker processes."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

from ers_agents.policy_file import read_policy, write_policy
from ers_env import InputError, Options
from ers_training import evaluate
from ers_training.judge import match_pool as pool
from ers_training.judge.matches import GAME, Fixture, Played
from ers_training.parallel import workers
from ers_training.parallel.loaded_agent import LoadedAgent
from tables import SAMPLES

NETWORK = SAMPLES / "run-v1" / "policy.safetensors"
SHORT = {"num_players": 2, "max_cycles": 300}

# The first worker to call it dies.
FRAGILE = """
import multiprocessing, os, pathlib

print("loaded")

def policy(seen):
    if multiprocessing.parent_process() and not os.path.exists("died"):
        pathlib.Path("died").touch()
        os._exit(1)
    return seen["slappable"]
"""

STUCK = """
import os, pathlib, time

def policy(seen):
    pathlib.Path(f"worker-{os.getpid()}").touch()
    time.sleep(600)
"""


@pytest.fixture(autouse=True)
def small_jobs(monkeypatch, tmp_path):
    monkeypatch.setattr(pool, "GAMES_PER_JOB", 8)
    monkeypatch.chdir(tmp_path)


def test_results_and_rows_do_not_depend_on_the_workers_though_one_dies(ers):
    Path("mine.py").write_text(FRAGILE)
    words = "eval", "mine.py:policy", NETWORK, "--games", 20, "--num-players", 2
    words += "--max-cycles", 300, "--json", "--games-out"
    status, alone, _ = ers(*words, "alone.csv", "--workers", 1)
    assert (status, Path("died").exists()) == (0, False)
    assert ers(*words, "shared.csv", "--workers", 2)[:2] == (0, alone)
    assert Path("died").exists()
    assert Path("shared.csv").read_bytes() == Path("alone.csv").read_bytes()
    assert json.loads(alone)["results"][0]["games"] == 20


@pytest.mark.parametrize("games", [4, 20])
def test_cutting_into_jobs_changes_no_game_and_no_event(monkeypatch, games):
    def outcome():
        files = {"games_out": Path("games.csv"), "events": Path("events.csv")}
        agents = ["sloppy", "counter", "random"]
        evaluation = evaluate(agents, games=games, workers=2, **files, **SHORT)
        events = sorted(files["events"].read_text().splitlines())
        return evaluation, files["games_out"].read_text(), events

    in_pieces = outcome()
    monkeypatch.setattr(pool, "GAMES_PER_JOB", 1000)
    assert outcome() == in_pieces


def test_only_a_long_job_starts_workers_by_itself(monkeypatch):
    class Started(Exception):
        pass

    def start(_, jobs, count):
        raise Started(count)

    monkeypatch.setattr(pool, "GAMES_PER_JOB", 2048)
    monkeypatch.setattr(pool, "cores", lambda: 5)
    monkeypatch.setattr(pool.Workers, "run", start)
    assert evaluate("counter", games=3000, workers=None, max_cycles=1)["results"]
    for games, count in (3000, 2), (100_000, 5):
        with pytest.raises(Started, match=str(count)):
            evaluate(NETWORK, games=games, workers=None)


def test_games_are_played_on_one_thread():
    blas, in_play = ThreadpoolController().select(user_api="blas"), set()
    if not blas.info():
        pytest.skip("the threads of this BLAS cannot be set")

    def threads():
        return {library["num_threads"] for library in blas.info()}

    def policy(seen):
        in_play.update(threads())
        return seen["slappable"]

    with blas.limit(limits=2):
        evaluate(policy, games=1, max_cycles=1)
        assert (in_play, threads()) == ({1}, {2})


def test_no_workers_and_a_policy_that_cannot_be_sent_to_one_are_refused():
    with pytest.raises(InputError, match="workers must be a whole number"):
        evaluate("reflex", workers=0)
    lock = threading.Lock()
    with pytest.raises(InputError, match=r"'<lambda>' cannot be sent to a worker.*workers=1"):
        evaluate(lambda seen: seen["slappable"] | lock.locked(), games=20, workers=2)


def test_the_cores_are_a_slurm_jobs_share_at_most(monkeypatch):
    monkeypatch.setattr(workers.loky, "cpu_count", lambda: 64)
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "8")
    assert workers.cores() == 8
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "3")
    assert workers.cores() == 3


def test_a_policy_that_fails_in_a_worker_is_named():
    Path("mine.py").write_text("def policy(seen):\n    return 1 / 0\n")
    table = Options(**SHORT)
    jobs = pool.cut_into_jobs([Fixture(["mine", "mine"])], table, seed=0, deals=8)
    with (
        closing(pool.MatchPool({"mine": LoadedAgent("mine.py:policy")}, 2)) as two,
        pytest.raises(InputError, match=r"mine.py:policy' failed: ZeroDivisionError"),
    ):
        list(two.play(jobs, None))


def test_a_worker_never_plays_a_file_that_has_changed():
    Path("mine.py").write_text("def policy(seen):\n    return seen['slappable']\n")
    network = read_policy(NETWORK)
    write_policy(Path("net.safetensors"), network)
    code, weights = (pickle.dumps(LoadedAgent(a)) for a in ("mine.py:policy", "net.safetensors"))
    Path("mine.py").write_text("def policy(seen):\n    return ~seen['slappable']\n")
    Path("net.safetensors").unlink()
    with pytest.raises(InputError, match="was changed while it played"):
        pickle.loads(code)
    np.testing.assert_equal(pickle.loads(weights).policy.tensors, network.tensors)


def test_memory_grows_by_a_few_bytes_a_game(monkeypatch):
    def play(fixtures, table, games, *_, **__):
        return [Played(np.ones((games // 4, 4), GAME), None, np.ones(games)) for _ in fixtures]

    def peak(games):
        tracemalloc.start()
        evaluate("reflex", games=games)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    monkeypatch.setattr(pool, "GAMES_PER_JOB", 2048)
    monkeypatch.setattr(pool, "play", play)
    assert peak(200_000) - peak(20_000) < 180_000 * 12 < 180_000 * GAME.itemsize / 10


@pytest.mark.skipif(os.name != "posix", reason="signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_the_workers_end_quietly_with_the_command_and_no_file_is_written(stop):
    Path("stuck.py").write_text(STUCK)
    words = "eval stuck.py:policy --games 4000 --workers 2 --games-out games.csv"
    with subprocess.Popen(
        [sys.executable, "-m", "ers_training.cli", *words.split()],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not list(Path().glob("worker-*")):
            time.sleep(0.05)
        # A terminal sends Ctrl-C to them all.
        (os.killpg if stop == "SIGINT" else os.kill)(process.pid, getattr(signal, stop))
        errors = process.communicate()[1]  # it returns once every worker has let go of the pipe
    assert (process.returncode, b"Traceback" in errors) == (130 if stop == "SIGINT" else -9, False)
    assert not list(Path().glob("[!.]*.csv"))


@pytest.mark.filterwarnings("error")
def test_a_worker_that_grows_is_not_restarted():
    def work(job):
        if job == 1:
            sys.ballast = b"x" * 350_000_000  # as when an agent imports PyTorch
            time.sleep(1.1)  # loky measures a worker once a second
        return os.getpid()

    with closing(workers.Workers(work)) as processes:
        assert len({pid for _, pid in processes.run(range(3), 1)}) == 1
