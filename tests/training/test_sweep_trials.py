"""What makes a trial the same one, and that no trial's work is lost."""

import json
import os
import shutil
import tarfile
from pathlib import Path
from unittest.mock import Mock

import pytest
from small_runs import LEAKY, run_here

from ers_training import evaluate
from ers_training.learn import trainer
from ers_training.runs.eval_curves import read_points
from ers_training.sweep.folder import keep
from ers_training.sweep.running import run_elsewhere
from ers_training.sweep.trials import read_trials
from tables import SAMPLES

TINY = "steps = 96\nnum_tables = 8\nn_steps = 4\ntask = 'CardCount10-v0'\neval_games = 20\n"


@pytest.fixture(autouse=True)
def in_this_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ers_training.cli.sweep.run_locally", run_here)


def trials_of(text):
    Path("grid.toml").write_text(text)
    return read_trials(Path("grid.toml"))


def summary():
    return json.loads(Path("out/sweep.json").read_text())


def test_methods_are_crossed_with_the_grid():
    trials = trials_of(
        "cut = 5\n[method.plain]\n[method.Deep]\nlayers = [2, 2, 2]\ncut = 7\n[grid]\nseed = [1, 2]"
    )
    assert [
        (*t.point.values(), t.settings["layers"] == (2, 2, 2), t.settings["cut"]) for t in trials
    ] == [
        ("plain", 1, False, 5),
        ("plain", 2, False, 5),
        ("Deep", 1, True, 7),
        ("Deep", 2, True, 7),
    ]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("[[tables]]\nnum_players = 2", "[[tables]]\nnum_players = 6", False),
        ("[[tables]]\nnum_players = 2", "num_players = 2", True),
        ("", "num_players = 4\ndecide = 'Event'\nseed = 0", True),
        ("", "version = 1", False),
        ("[eval]\ngames = 5", "[eval]\ngames = 8", True),
        ("[eval]\nseed = 1", "", False),
    ],
)
def test_a_trial_is_known_by_all_its_settings_after_defaults(first, second, is_same):
    assert (trials_of(first)[0].name == trials_of(second)[0].name) == is_same


def test_a_grid_of_tables_has_a_trial_for_each():
    trials = trials_of("[grid]\ntables = [[{num_players = 2}], [{num_players = 3}]]")
    assert [trial.settings["num_players"] for trial in trials] == [2, 3]


def test_a_rival_is_copied_and_known_with_the_modules_beside_it(ers):
    Path("lib").mkdir()
    Path("agent.py").write_text("def policy(seen):\n    from lib import k\n    return k.act(seen)")
    Path("grid.toml").write_text(TINY + "[eval]\nagainst = 'agent.py:policy'")
    rates = []
    for choice in "seen['slappable'] | True", "seen['slappable']":
        Path("lib/k.py").write_text(f"def act(seen): return {choice}")
        assert ers("sweep", "grid.toml", "--out", "out")[0] == 0
        rates.append(summary()["results"][0]["win_rate"])
    assert rates[0] > 0.8 > 0.2 > rates[1] and len(list(Path().glob("out/agents/*/lib/k.py"))) == 2

    (trial,), here = read_trials(Path("grid.toml")), summary()["results"][0]
    shutil.rmtree("lib")
    keep(Path("far"), trial, run_elsewhere(trial))
    (elsewhere,) = json.loads(Path("far", trial.name, "evaluation.json").read_text())["results"]
    assert elsewhere.items() <= here.items()


def test_a_rival_whose_copy_would_lack_its_weights_is_refused_before_any_trial(ers):
    weights = "pathlib.Path(__file__).with_name('dense.safetensors')"
    source = (
        "import pathlib\nfrom safetensors.numpy import *\n{}\npolicy = lambda s: s['slappable']"
    )
    shutil.copy(SAMPLES / "policies-v2/dense.safetensors", ".")
    Path("agent.py").write_text(source.format(f"load({weights}.read_bytes())"))
    (trial,) = trials_of(TINY + "[eval]\nagainst = 'agent.py:policy'")
    assert {Path(name).name for name in trial.files} == {"agent.py", "dense.safetensors"}
    Path("agent.py").write_text(source.format(f"load_file({weights})"))  # not through Python
    status, _, err = ers("sweep", "grid.toml", "--out", "out")
    assert status == 2 and "a copy of agent.py:policy" in err and not Path("out").exists()


def test_games_against_code_are_played_again_and_code_that_cannot_play_is_refused(ers, monkeypatch):
    reads = "import os\ndef policy(seen):\n return seen['slappable'] | os.path.getsize({!r}) > 0"
    Path("data").write_text("")
    Path("grid.toml").write_text(TINY + "[eval]\nagainst = 'agent.py:policy'")
    Path("agent.py").write_text(reads.format("data"))
    status, _, err = ers("sweep", "grid.toml", "--out", "out")
    assert status == 2 and "absolute path" in err and not Path("out").exists()

    Path("agent.py").write_text(reads.format(str(Path("data").resolve())))
    assert ers("sweep", "grid.toml", "--out", "out")[0] == 0
    assert summary()["results"][0]["win_rate"] < 0.2
    Path("data").write_text("1")  # now it slaps at every tick
    monkeypatch.setattr(trainer, "Trainer", None)
    assert ers("sweep", "grid.toml", "--out", "out")[0] == 0
    assert summary()["results"][0]["win_rate"] > 0.8


def test_the_trials_of_the_first_release_are_kept(ers, monkeypatch):
    monkeypatch.setattr("ers_training.cli.sweep.run_locally", None)
    shutil.copytree(SAMPLES / "sweep-v1", "out")
    stored = summary()
    Path("grid.toml").write_text("version = 1\n" + Path("out/grid.toml").read_text())
    status, printed, _ = ers("sweep", "grid.toml", "--out", "out")
    assert status == 0 and summary()["results"] == stored["results"]
    assert stored["across_seeds"][0].items() <= summary()["across_seeds"][0].items()
    assert printed.split()[-6:] == ["-", "0.000", "(0.000,", "0.000)", "1.000", "2"]


def test_stored_methods_are_kept_and_their_returns_get_the_win_rates_interval(ers, monkeypatch):
    monkeypatch.setattr(trainer, "Trainer", None)
    with tarfile.open(SAMPLES / "sweep-v1-methods.tar.xz") as archive:
        archive.extractall(filter="data")
    shutil.copy(Path("sweep-methods").rename("out") / "rival.py", ".")
    stored = summary()
    assert ers("sweep", "out/grid.toml", "--out", "out")[0] == 0
    for row, old in zip(summary()["results"], stored["results"], strict=True):
        assert (row["agent"], row["win_rate"]) == (old["agent"], old["win_rate"])
    for row, old in zip(summary()["across_seeds"], stored["across_seeds"], strict=True):
        assert row["iqm_ci"] == pytest.approx(old["iqm_ci"]) and row["coverage"] is None
        assert row["mean_return_ci"] == pytest.approx([2 * end - 1 for end in row["iqm_ci"]])


def test_a_stopped_trial_goes_on_from_its_checkpoint(ers, monkeypatch):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    update, begun = trainer.Trainer._update, []

    def stopped_once(self):
        begun.append(self.done)
        if begun == [0, 32, 64]:
            raise KeyboardInterrupt
        return update(self)

    monkeypatch.setattr(trainer.Trainer, "_update", stopped_once)
    monkeypatch.setattr("ers_training.runs.eval_curves.evaluate", watched := Mock(wraps=evaluate))
    (trial,) = trials_of(TINY + "eval_every = 32")
    assert ers("sweep", "grid.toml", "--out", "out")[0] != 0
    assert ers("sweep", "grid.toml", "--out", "out")[0] == 0
    assert begun == [0, 32, 64, 64] and not Path("out/unfinished").exists()
    assert [point["steps"] for point in read_points(Path("out", trial.name))] == [0, 32, 64, 96]
    assert watched.call_count == 4  # the last point is the final evaluation's


def test_a_refused_rename_costs_no_trial(ers, monkeypatch):
    first, second = trials_of(TINY + "[grid]\nseed = [1, 2]")
    replace = os.replace

    def refuse_first(old, new):
        if Path(new).name == first.name:
            raise PermissionError(13, "Access is denied", str(old))
        replace(old, new)

    with monkeypatch.context() as patch:
        patch.setattr("os.replace", refuse_first)
        patch.setattr("time.sleep", lambda _: None)
        status, _, err = ers("sweep", "grid.toml", "--out", "out")
    assert status == 2 and f"{first.name} (seed=1) failed: [Errno 13] Access is denied" in err
    assert Path("out", second.name).exists()
    monkeypatch.setattr("ers_training.cli.sweep.run_locally", None)
    assert ers("sweep", "grid.toml", "--out", "out")[0] == 0 and len(summary()["results"]) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[grid]\nsed = [1]", "did you mean 'seed'"),
        ("[grid]\nseed = 1", "a list"),
        ("tables = [{burn = 1}]\n[grid]\nburn = [2, 3]", "would change nothing"),
        ("seed = [1, 2]", "[grid]"),
        ("method = 'a'", "[method.NAME]"),
        ("[method.a]\ncut = 1\n[grid]\ncut = [2]", "cut is in both"),
        ("[method.a]\n[method.b]\nseed = 0", "the same settings"),
        ("[grid]\ngamma = [0.5, 7]", "gamma must be"),
        ("[eval]\nagainst = 'nobody'", "unknown policy"),
        (f"[grid]\nseed = {list(range(200))}\ncut = {list(range(200))}", "number of trials"),
    ],
)
def test_a_wrong_sweep_is_refused_before_any_trial(ers, text, message):
    Path("grid.toml").write_text(text)
    status, _, err = ers("sweep", "grid.toml", "--out", "out")
    assert status == 2 and message in err and not Path("out").exists()


def test_a_core_is_copied_and_its_trial_can_be_a_rival_and_a_start(ers):
    Path("rates.py").write_text("KEPT = 0.9")
    Path("cores.py").write_text("from rates import KEPT\n" + LEAKY.replace("0.9", "KEPT"))
    (trial,) = trials_of(text := TINY + "core = 'cores.py:Leaky:units=4'\nlayers = [8]\n")
    Path("rates.py").write_text("KEPT = 0.5")
    keep(Path("out"), trial, run_elsewhere(trial))
    assert Path("out", trial.name, "core/rates.py").read_text() == "KEPT = 0.9"
    assert trials_of(text)[0].name != trial.name

    first = f"out/{trial.name}"
    trials_of(f"{text}start_from = '{first}'\n[eval]\nagainst = '{first}/agent.py:policy'")
    assert ers("sweep", "grid.toml", "--out", "next")[0] == 0
    (result,) = json.loads(Path("next/sweep.json").read_text())["results"]
    assert result["games"] == 20 and Path("next", result["against"]).with_name("core").is_dir()
