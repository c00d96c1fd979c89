"""A core of one's own: the check, the run folder, and the agent that comes of it."""

import json
import re
import shutil
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from small_runs import EXAMPLE_CORES, LEAKY, resumed, task_trainer, trained

from ers_agents import Autopilot, load_agent
from ers_agents.loading import is_built_in
from ers_agents.policy_file import read_tensors
from ers_env import TASKS, InputError
from ers_training import evaluate
from ers_training.cores.built_in import LSTM, NoMemory
from ers_training.cores.check import check_core
from ers_training.cores.core import Core
from ers_training.cores.naming import CoreName
from ers_training.cores.own import OwnCore
from tables import SAMPLES, TEN

INIT = "super().__init__()"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def train(folder, resume=False, **settings):
    return trained(task_trainer(Path(folder), resume, **settings))


def refusal(changes, core="mine.py:Leaky"):
    source = LEAKY
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    Path("mine.py").write_text(source)
    with pytest.raises(InputError) as raised:
        train("run", core=core)
    assert not Path("run").exists()
    return str(raised.value)


@pytest.mark.parametrize("make", [partial(LSTM, 7, 5), NoMemory])
def test_the_built_in_cores_pass_the_check(make):
    check_core(partial(Core, "built in", make, 7))


STEPWISE = "one step at a time equals a whole sequence"
FORGETS, APART = "`starts` forgets", "rows do not mix"
COPY = "a copy with its state_dict plays the same"


@pytest.mark.parametrize(
    ("changes", "broken"),
    [
        ({" * ~start[:, None]": ""}, {FORGETS}),
        ({"outputs), state": "outputs), 0 * state"}, {STEPWISE}),
        ({"0.1 * new": "0.1 * new.roll(1, 0)"}, {APART}),
        ({"~start[:, None]": "~start.any()"}, {APART}),
        ({"self.write(x)": "self.write(x - x.mean(0))"}, {STEPWISE, FORGETS}),
        ({"self.write(x)": "self.write(torch.dropout(x, 0.1, True))"}, {STEPWISE}),
        ({INIT: f"{INIT}; self.fixed = torch.rand(units)", "0.9": "self.fixed"}, {COPY}),
        (
            {
                INIT: f"{INIT}; self.gain = torch.nn.Parameter(torch.zeros(units))",
                " * ~start[:, None]": "",
                "torch.stack(outputs)": "self.gain * torch.stack(outputs)",
            },
            {FORGETS},
        ),
    ],
)
def test_a_core_is_refused_with_the_rules_that_it_breaks(changes, broken):
    message = refusal(changes)
    assert {rule for rule in (STEPWISE, FORGETS, APART, COPY) if rule in message} == broken


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"0.1 * new": "0.1 * nwe"}, r"mine.py:Leaky failed: NameError.*\(mine.py, line 15\)"),
        ({"(inputs, units)": "(3, units)"}, r"shapes cannot be multiplied.*line 14\)"),
        ({"(outputs)": "(outputs, 1)"}, r"2 steps, 3 rows.* not float32 of shape \(3, 2, 8\).*12"),
        ({"(outputs), state": "(outputs)"}, r"must return \(outputs, state\).*line 12"),
        ({"(outputs), state": "(outputs), state[0]"}, r"a state like .*\(3, 8\), not .*\(8,\)"),
        ({"zeros(rows, ": "zeros(1, rows, "}, r"initial_state\(3\) must return.*line 9"),
        ({"def initial_state": "def first_state"}, "with the methods initial_state"),
        ({"(x).tanh()": "(x.mul_(2)).tanh()"}, "its gradient cannot be taken"),
        ({"(x).tanh()": "(x).log()"}, "not finite"),
        ({"import torch": "import troch"}, r"No module named 'troch' \(mine.py, line 1\)"),
        ({"class Leaky": "class Leeky"}, "did you mean 'Leeky'"),
    ],
)
def test_a_fault_is_told_by_name_and_line(changes, words):
    assert re.search(words, refusal(changes))


def test_a_wrong_parameter_is_named():
    assert "'unit'" in refusal({}, "mine.py:Leaky:unit=4")


def test_a_cores_parameters_are_told_apart_by_case_and_a_policys_are_not():
    assert CoreName.parse("mine.py:S4:n=4,N=8").parameters == {"n": 4, "N": 8}
    with pytest.raises(InputError, match="'miss' is given twice"):
        load_agent("sloppy:miss=0,MISS=1")


def test_a_name_has_one_spelling():
    name = CoreName.parse("./my cores.py:Leaky:units=16:gated=True, rate=1e-1")
    assert name == (Path("my cores.py"), "Leaky", {"units": 16, "gated": True, "rate": 0.1})
    assert str(name) == "my cores.py:Leaky:gated=True,rate=0.1,units=16"


def test_the_agent_plays_after_its_folder_has_moved_and_its_source_has_gone(ers):
    Path("code").mkdir()
    Path("code/rates.py").write_text("KEPT = 0.9")
    Path("code/mine.py").write_text("from rates import KEPT\n" + LEAKY.replace("0.9", "KEPT"))
    trainer = train("run", core="code/mine.py:Leaky:units=5", eval_every=128, eval_games=20)
    shutil.rmtree("code")
    Path("run").rename("moved")
    agent = "moved/agent.py:policy"
    stored, learnt = load_agent(agent).tensors, trainer.export().tensors
    assert stored["core.write.weight"].shape == (5, 12)
    assert all(np.array_equal(stored[name], learnt[name]) for name in learnt)

    status, out, _ = ers("eval", agent, "--task", TEN, "--games", 20, "--json")
    assert status == 0
    assert json.loads(out)["results"][0]["win_rate"] == trainer.points[-1]["win_rate"]
    assert ers("watch", agent, "--task", TEN, "--save", "game.json")[0] == 0
    env = gymnasium.make(TEN)
    env.reset(seed=0)
    assert env.action_space.contains(Autopilot(load_agent(agent), env).act())
    assert not is_built_in(load_agent(agent))  # so no page takes it, and no result is reused


def test_nothing_runs_the_code_in_a_run_unless_it_is_named(ers):
    Path("mine.py").write_text(LEAKY)
    train("run", core="mine.py:Leaky")
    for path in "mine.py", "run/core/mine.py", "run/agent.py":
        Path(path).write_text("open('ran', 'w').close()")
    for agent in "run", "run/policy.safetensors":
        status, _, err = ers("eval", agent, "--task", TEN)
        assert status == 2 and f"{Path('run/agent.py')}:policy" in err
    status, _, err = ers("train", "--resume", "--out", "run", "--steps", 512)
    assert status == 2 and "--core" in err and "run/core/mine.py:Leaky" in err
    assert not Path("ran").exists()


def test_a_run_resumes_with_the_code_that_it_began_with():
    """Its core also has a weight that is complex, one that is frozen, and one that is unused."""
    more = (
        "self.turn = torch.nn.Parameter(torch.ones(1, units, dtype=torch.complex64)); "
        "self.frozen = torch.nn.Linear(units, units).requires_grad_(False); "
        "self.unused = torch.nn.Linear(2, 2)"
    )
    source = LEAKY.replace(INIT, f"{INIT}; {more}")
    Path("mine.py").write_text(source.replace("* new", "* self.frozen((self.turn * new).real)"))
    league = {"self_play": True, "snapshots": 2, "predict": True}
    first = train("run", core="mine.py:Leaky", **league)
    assert (first.export().tensors["core.turn"] != 1).all()
    stored = read_tensors(first.run.checkpoint, "checkpoint", 99)[0]

    Path("mine.py").write_text(LEAKY)
    with pytest.raises(InputError, match=r"mine\.py has changed"):
        train("run", True, core="mine.py:Leaky", steps=512)
    with pytest.raises(InputError, match="name it again"):
        train("run", True, core="run/core/mine.py:Leaky:units=9", steps=512)
    second = resumed(Path("run"), core="run/core/mine.py:Leaky", steps=512)
    assert len(second.league.members) == 3
    assert all(np.array_equal(each, stored[name]) for name, each in second.learner.state().items())
    assert trained(second).done == 512


def test_a_runs_settings_train_its_own_copy_and_an_edited_core_is_another_method(ers):
    Path("mine.py").write_text(LEAKY)
    train("first", core="mine.py:Leaky", seed=1)
    Path("mine.py").write_text(LEAKY.replace("0.9", "0.0"))
    assert ers("train", "--config", "first/settings.toml", "--seed", 2, "--out", "again")[0] == 0
    assert Path("again/core/mine.py").read_text() == LEAKY
    train("edited", core="mine.py:Leaky", seed=3)
    agents = [f"{run}/agent.py:policy" for run in ("first", "again", "edited")]
    (seeds,) = evaluate(agents, games=2, **TASKS[TEN].table())["across_seeds"]
    assert seeds["agents"] == agents[:2]


def test_a_run_starts_from_another_with_the_same_core():
    Path("mine.py").write_text(LEAKY)
    first = train("first", core="mine.py:Leaky").export().tensors
    second = train("second", core="mine.py:Leaky", start_from="first", learning_rate=0)
    for name, tensor in second.export().tensors.items():
        assert np.allclose(tensor, first[name], atol=1e-4), name
    with pytest.raises(InputError, match="does not fit the weights: size mismatch for write"):
        train("wider", core="mine.py:Leaky:units=9", start_from="first")
    with pytest.raises(InputError, match=r"needs --core mine\.py:Leaky"):
        train("lstm", recurrent=True, start_from="first/agent.py:policy")


@pytest.mark.parametrize("name", ["GRU", "MinGRU", "LRU"])
def test_an_example_passes_the_check_and_remembers(name):
    core = OwnCore(CoreName.parse(f"{EXAMPLE_CORES}:{name}"), checked_with=6).make(6)
    x = torch.ones(4, 2, 6)
    x[0, 0] = 0
    outputs, _ = core(x, torch.zeros(4, 2, dtype=torch.bool), core.blank(2))
    assert not torch.allclose(outputs[-1, 0], outputs[-1, 1], atol=1e-3)


def test_a_sample_of_a_run_with_its_own_core_plays_as_it_did_and_resumes():
    folder = SAMPLES / "run-core-v1"
    (result,) = evaluate(f"{folder}/agent.py:policy", games=40, **TASKS[TEN].table())["results"]
    stored = json.loads((folder / "results.json").read_text())
    assert {key: result[key] for key in stored} == stored
    shutil.copytree(folder, "run")
    again = resumed(Path("run"), core="run/core/mine.py:Leaky:units=4", steps=20_000)
    restored = again.export().tensors
    for name, tensor in load_agent("run/agent.py:policy").tensors.items():
        assert np.allclose(restored[name], tensor, atol=1e-4), name
