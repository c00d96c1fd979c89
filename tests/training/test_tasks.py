"""The card-counting tasks: their environments, their references, and `--task`."""

import json
import re
import runpy
import tomllib
from collections import defaultdict

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from small_runs import task_trainer, trained

from ers_agents import load_agent
from ers_env import TASKS, InputError, Options, Public
from ers_env.replay import Replay
from ers_training import evaluate
from ers_training.settings import as_toml, join_settings, split_settings
from ers_training.sweep.outside_curves import REFERENCES
from tables import ROOT, TEN, rows

RECIPES = ROOT / "recipes" / "tasks"


def parsed(**given):
    return split_settings({"task": TEN, **given}).parse()


@pytest.mark.parametrize(
    ("cards", "max_cycles"), [(10, 3000), (16, 3000), (27, 3000), (52, 60_000)]
)
def test_a_task_is_a_duel_against_a_faster_hand(cards, max_cycles):
    name = f"ers_env:CardCount{cards}-v0"
    single, vector = gymnasium.make(name).unwrapped, gymnasium.make_vec(name, 2)
    check_env(single, skip_render_check=True)
    assert single.options == vector.options and single.options.max_cycles == max_cycles
    assert list(map(str, single.options.latency_ms)) == ["380/54/66", "330/54/66"]
    first = single.reset(seed=3)[0]
    assert np.array_equal(first, vector.reset(seed=3)[0][0])
    seen = single.layout.read(first)
    assert seen["card_counts"].sum() == cards and list(seen)[-1] == "slappable"
    assert single.action_space == vector.single_action_space == gymnasium.spaces.Discrete(11)


def test_a_tasks_defaults_can_be_overridden():
    env = gymnasium.make(TEN, num_players=3, suits=4, observation="raw", decide="tick").unwrapped
    assert (env.options.suits, env.decide, len(env.options.latency_ms)) == (4, "tick", 3)
    assert "slappable" not in env.layout.fields
    with pytest.raises(InputError, match="num_players"):
        gymnasium.make_vec(TEN, 2, num_players=1)


def test_the_recall_score_runs_between_the_references():
    for task in TASKS.values():
        assert task.recall_score(task.without_memory) == 0
        assert task.recall_score(task.perfect_recall) == 1


@pytest.mark.parametrize(
    "given", [{}, {"recurrent": True}, {"predict": True}, {"observation": "memory"}, {"suits": 4}]
)
def test_a_task_trains_on_event_steps_against_its_rival_with_nothing_hidden(given):
    training, (table,) = settings = parsed(**given)
    assert (training.decide, training.against, training.mirror) == ("event", ("reflex",), 0)
    assert training.observation == given.get("observation", "pattern")
    assert training.recurrent == bool(given.keys() & {"recurrent", "predict"})
    assert not training.informed_critic
    assert table == Options(**TASKS[TEN].table(suits=given.get("suits", 2)))
    assert split_settings(join_settings(training, [table])).parse() == settings


def test_a_task_is_named_as_gymnasium_names_it():
    assert parsed(task="ers_env:cardcount10-v0")[0].task == TEN
    with pytest.raises(InputError, match="did you mean 'CardCount16-v0'"):
        parsed(task="CardCount16")


def test_watching_one_agent_seats_the_rival_too(ers, tmp_path):
    path = tmp_path / "game.json"
    assert ers("watch", "counter", "--task", TEN, "--seed", 1, "--save", path)[0] == 0
    replay = Replay.load(path)
    assert list(replay.names) == ["counter", "reflex"]
    assert replay.options == Options(**TASKS[TEN].table())


def test_an_evaluation_has_a_recall_score_only_on_the_task_itself(ers, tmp_path):
    def results(*words):
        status, out, _ = ers("eval", "counter", "--games", 20, "--json", *words)
        assert status == 0
        return json.loads(out)["results"]

    rival, other = results("--task", TEN, "--against", "reflex", "never")
    assert rival["recall_score"] == TASKS[TEN].recall_score(rival["win_rate"])
    assert "recall_score" not in other
    for change in ("--suits", 3), ("--agent-latency-ms", 0), ("--agent-sight-ms", 100):
        assert "recall_score" not in results("--task", TEN, *change)[0]
    (tmp_path / "task.toml").write_text(f'task = "{TEN}"')
    assert results("--config", tmp_path / "task.toml") == [rival]
    assert "recall score" in ers("eval", "counter", "--task", TEN, "--games", 2)[1]


def test_the_reference_recipe_records_each_trial_once(tmp_path, monkeypatch):
    settings = tomllib.loads((RECIPES / "reference.toml").read_text(encoding="utf-8"))
    settings |= {"steps": 256, "eval_every": 128, "num_tables": 4, "eval": {"games": 4}}
    settings["grid"] = {"task": [TEN], "seed": [1]}
    methods, main = settings["method"], runpy.run_path(str(RECIPES / "reference.py"))["main"]
    file, record = tmp_path / "reference.toml", tmp_path / "references.csv"
    main.__globals__.update(SETTINGS=file, RECORD=record)
    monkeypatch.chdir(ROOT)
    both = ["none", "LRU, predicting"]
    for names in both[:1], both:
        file.write_text(as_toml(settings | {"method": {name: methods[name] for name in names}}))
        main(tmp_path / "runs")
    assert [(row["method"], row["steps"], bool(row["cpu_seconds"])) for row in rows(record)] == [
        (name, steps, steps == "256") for name in both for steps in ("0", "128", "256")
    ]


def test_the_manual_gives_the_reference_results_that_reports_draw():
    finals = defaultdict(list)
    for row in rows(REFERENCES):
        if row["cpu_seconds"]:
            assert 0 <= int(row["steps"]) - 2_500_000 < 512 * 32 and row["games"] == "2000"
            finals[row["task"], row["method"]].append(float(row["win_rate"]))
    page = (ROOT / "docs" / "tasks.md").read_text(encoding="utf-8")
    cell = r"\*\*(\S+)\*\* \((.*?)\)"
    table = {
        (task, method): figures
        for method, cells in re.findall(r"^\| ([^|]+) \| (\*\*.*)", page.replace("−", "-"), re.M)
        for task, figures in zip(TASKS, re.findall(cell, cells), strict=False)
    }
    assert finals and set(table) == set(finals)
    for (task, method), (score, seeds) in table.items():
        rates = finals[task, method]
        assert list(map(float, seeds.split(","))) == pytest.approx(rates, abs=0.0051)
        assert float(score) == pytest.approx(TASKS[task].recall_score(np.mean(rates)), abs=0.0051)


def test_the_general_network_foresees_cards_and_a_rule_without_memory_does_not():
    agents = [RECIPES / "general-52.safetensors", f"{RECIPES / 'rules.py'}:WithoutMemory"]
    results = evaluate(agents, games=60, **TASKS["CardCount52-v0"].table())["results"]
    general, rule = (result["foresight"]["gap"] for result in results)
    assert general > 0.8 and abs(rule) < 0.15


def test_a_widened_network_plays_as_before_and_can_be_trained_further(tmp_path):
    narrow, wide = tmp_path / "narrow", tmp_path / "wide.safetensors"
    trained(task_trainer(narrow, predict=True, attention=4, lstm_units=6))
    runpy.run_path(str(RECIPES / "widen.py"))["widen"](narrow, wide)
    networks, ids = [load_agent(narrow), load_agent(wide)], np.arange(3)
    assert networks[1].hidden_layers() == [12, 128]
    envs = gymnasium.make_vec(TEN, len(ids))
    observations = envs.reset(seed=0)[0]
    for network in networks:
        network.start(Public(envs.options, envs.layout, len(ids)))
    for _ in range(8):
        before, after = (network.logits(observations, ids) for network in networks)
        assert before[:, 1:].any() and np.allclose(after, before, 0, 1e-5)
        observations = envs.step(0 * ids)[0]
    settings = tomllib.loads((RECIPES / "climb-further.toml").read_text(encoding="utf-8"))
    further = settings | {"start_from": str(wide), "num_tables": 2, "n_steps": 4, "steps": 8}
    trained(task_trainer(tmp_path / "further", **further))
    assert load_agent(tmp_path / "further").tensors["lstm.bias"].size == 4 * 128


@pytest.mark.parametrize("name", TASKS)
def test_the_references_are_reached_and_are_those_of_the_manual(name):
    task = TASKS[name]
    network = RECIPES / f"recall-{name[9:11]}.safetensors"
    agents = [f"{RECIPES / 'rules.py'}:WithoutMemory", network if network.exists() else "counter"]
    results = evaluate(agents, games=400, **task.table())["results"]
    assert [row["recall_score"] for row in results] == pytest.approx([0, 1], abs=0.2)
    page = (ROOT / "docs" / "tasks.md").read_text(encoding="utf-8")
    assert f"| `{name}` | {task.without_memory:.2f} | {task.perfect_recall:.2f} |" in page
