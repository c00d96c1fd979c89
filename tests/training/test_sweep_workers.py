"""Where a sweep's trials run: in local processes, or on Ray."""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

SWEEP = """
steps = 256
num_tables = 8
n_steps = 16
num_players = 2
max_cycles = 400
against = "rival.py:rival"
[grid]
seed = [1, 2]
[eval]
against = ["never"]
games = 6
"""
# A rival that needs the file beside it, and kills the first worker that plays it.
RIVAL = """
import os, pathlib, signal
def rival(seen):
    from marks import MARK
    if len(seen["age"]) > 4 and not os.path.exists(MARK):  # the sweep itself first tries one game
        pathlib.Path(MARK).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return seen["slappable"]
"""


@pytest.mark.skipif(os.name != "posix", reason="signals")
def test_processes_and_ray_give_the_same_results_though_a_worker_is_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or other tests starve Ray's workers
    mark = tmp_path / "killed"
    for name, text in ("rival.py", RIVAL), ("marks.py", f"MARK = {str(mark)!r}"), ("g.toml", SWEEP):
        (tmp_path / name).write_text(text)
    outcomes = []
    for where in (["--workers", "2"], ["--ray"]):
        command = [sys.executable, "-m", "ers_training.cli", "sweep", "g.toml", "--out", "out"]
        done = subprocess.run([*command, *where], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        policies = [path.read_bytes() for path in sorted(tmp_path.glob("out/*/policy.safetensors"))]
        outcomes.append((done.stdout, policies, (tmp_path / "out/sweep.json").read_text()))
        assert len(set(policies)) == 2 and mark.exists()
        mark.unlink()
        shutil.rmtree(tmp_path / "out")
    assert outcomes[0] == outcomes[1]


class FakeRay:
    """Notes how many GPUs each trial asks for, and answers that it failed."""

    def __init__(self, resources):
        self.asked = {}
        self.cluster_resources = lambda: resources
        self.init = lambda *_, **settings: vars(self).update(settings)
        self.shutdown = lambda: None
        self.wait = lambda running: (running[:1], running[1:])
        self.get = RuntimeError

    def remote(self, **_):
        return lambda work: self

    def options(self, num_gpus):
        def submit(work, trial):
            self.asked[trial.settings["device"]] = num_gpus
            return trial.name

        return SimpleNamespace(remote=submit)


@pytest.fixture
def fake_ray(monkeypatch):
    def install(resources):
        monkeypatch.setitem(sys.modules, "ray", ray := FakeRay(resources))
        monkeypatch.setattr("ers_env.extras.find_spec", lambda name: name)
        return ray

    return install


@pytest.mark.parametrize(
    ("address", "resources", "asked", "remark"),
    [
        ("local", {"GPU": 1}, {"cpu": 0, "cuda": 1}, ""),
        ("local", {}, {"cpu": 0}, "Ray finds no GPU here"),
        ("auto", {}, {"cpu": 0, "cuda": 1}, "wait until one joins"),
    ],
)
def test_a_cuda_trial_asks_ray_for_a_gpu(
    ers, tmp_path, fake_ray, address, resources, asked, remark
):
    ray, environment = fake_ray(resources), dict(os.environ)
    (tmp_path / "grid.toml").write_text("[grid]\ndevice = ['cpu', 'GPU']")
    _, _, err = ers("sweep", tmp_path / "grid.toml", "--out", tmp_path / "out", "--ray", address)
    assert ray.asked == asked and remark in err and ("no GPU" in err) == bool(remark)
    assert dict(os.environ) == environment


def test_by_default_it_uses_only_its_share_of_the_cores(ers, tmp_path, monkeypatch, fake_ray):
    asked, ray = [], fake_ray({})

    def run_nothing(work, trials, workers):
        asked.append(workers)
        yield from ()

    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    monkeypatch.setattr("ers_training.cli.sweep.run_locally", run_nothing)
    (tmp_path / "one.toml").write_text("[grid]\nseed = [1]\n")
    for where in [], ["--ray"]:
        ers("sweep", tmp_path / "one.toml", "--out", tmp_path / "out", *where)
    assert asked == [1] and ray.num_cpus == 1
