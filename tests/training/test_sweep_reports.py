"""What a sweep prints, and what its trials ask of Ray."""

import os
import shutil
import sys
from types import SimpleNamespace

import pytest

from ers_training.sweep import results
from ers_training.sweep.trials import read_trials
from tables import SAMPLES


def test_the_truncated_share_is_shown_for_each_trial_and_across_seeds(ers, tmp_path):
    out = shutil.copytree(SAMPLES / "sweep-v1", tmp_path / "sweep")
    path = out / "trial-2d459db897" / "evaluation.json"
    path.write_text(path.read_text().replace('"truncation_rate": 1.0', '"truncation_rate": 0.5'))
    printed = ers("sweep", out / "grid.toml", "--out", out)[1]
    after_intervals = [
        line.rpartition("]")[2].split() for line in printed.splitlines() if "]" in line
    ]
    assert after_intervals == [
        ["truncated"],
        ["1.000"],
        ["0.500"],
        ["truncated", "seeds"],
        ["0.750", "2"],
    ]


def test_a_trial_that_cannot_be_kept_is_named_and_leaves_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match=r"No space.*trial-1'"):
        results.keep(tmp_path, SimpleNamespace(name="trial-1"), {"run.json": b"{}"})
    assert not list(tmp_path.iterdir())


class FakeRay:
    """Notes how many GPUs each trial asks for, and answers that it failed."""

    def __init__(self, resources):
        self.asked = {}
        self.cluster_resources = lambda: resources
        self.init = self.shutdown = lambda *_, **__: None
        self.wait = lambda running: (running[:1], running[1:])
        self.get = RuntimeError

    def remote(self, **_):
        return lambda work: self

    def options(self, num_gpus):
        def submit(trial):
            self.asked[trial.settings["device"]] = num_gpus
            return trial.name

        return SimpleNamespace(remote=submit)


@pytest.mark.parametrize(
    ("address", "resources", "asked", "remark"),
    [
        ("local", {"GPU": 1}, {"cpu": 0, "cuda": 1}, ""),
        ("local", {}, {"cpu": 0}, "Ray finds no GPU here"),
        ("auto", {}, {"cpu": 0, "cuda": 1}, "wait until one joins"),
    ],
)
def test_a_cuda_trial_asks_ray_for_a_gpu(
    ers, tmp_path, monkeypatch, address, resources, asked, remark
):
    ray, environment = FakeRay(resources), dict(os.environ)
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.setattr("ers_env.extras.find_spec", lambda name: name)
    (tmp_path / "grid.toml").write_text("[grid]\ndevice = ['cpu', 'GPU']")
    _, _, err = ers("sweep", tmp_path / "grid.toml", "--out", tmp_path / "out", "--ray", address)
    assert ray.asked == asked and remark in err and ("no GPU" in err) == bool(remark)
    assert dict(os.environ) == environment


def test_methods_are_crossed_with_the_grid(tmp_path):
    (tmp_path / "grid.toml").write_text(
        "cut = 5\n[method.plain]\n[method.Deep]\nlayers = [2, 2, 2]\ncut = 7\n[grid]\nseed = [1, 2]"
    )
    trials = read_trials(tmp_path / "grid.toml")
    assert [(*t.point.values(), len(t.settings["layers"]), t.settings["cut"]) for t in trials] == [
        ("plain", 1, 2, 5),
        ("plain", 2, 2, 5),
        ("Deep", 1, 3, 7),
        ("Deep", 2, 3, 7),
    ]


def test_by_default_it_uses_only_the_cores_that_it_may(ers, tmp_path, monkeypatch):
    asked = []

    def run_nothing(work, trials, workers):
        asked.append(workers)
        yield from ()

    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("os.sched_getaffinity", lambda process: {0, 1, 2}, raising=False)
    monkeypatch.setattr("ers_training.cli.sweep.run_locally", run_nothing)
    (tmp_path / "one.toml").write_text("[grid]\nseed = [1]\n")
    ers("sweep", tmp_path / "one.toml", "--out", tmp_path / "out")
    assert asked == [3]
