"""The forgetting curve."""

import json
from collections import Counter

import numpy as np
import pytest

from ers_env import TASKS, Options, Policy
from ers_training import evaluate
from ers_training.judge.foresight import references
from ers_training.judge.matches import Fixture, play
from tables import TEN


def test_foresight_is_what_the_agent_sees_of_its_own_hand():
    counts = Counter()

    class Witness(Policy):
        def start(self, public):
            super().start(public)
            self.known, self.pile = np.zeros(public.num_ids, bool), np.zeros(public.num_ids)

        def new_game(self, ids, seeds, decks):
            super().new_game(ids, seeds, decks)
            self.known[ids], self.pile[ids] = False, 0

        def act(self, observations, ids):
            seen = self.layout.read(observations)
            turned = self.known[ids] & (seen["pile_count"] > self.pile[ids]) & (self.pile[ids] > 0)
            counts.update(zip(seen["slappable"][turned], seen["flight"][turned] > 0, strict=True))
            self.known[ids], self.pile[ids] = seen["next_known"], seen["pile_count"]
            hunch = self.random(ids) < 0.1 + 0.5 * seen["next_chance"]
            return seen["slappable"] | (hunch & (seen["age"] >= 500))

    (result,) = evaluate(Witness(), games=200, **TASKS[TEN].table())["results"]
    found = result["foresight"]
    for kind, made_one in ("patterns", True), ("others", False):
        cards = counts[made_one, True] + counts[made_one, False]
        assert found[kind] == sum(row[kind] for row in found["curve"]) > 100
        assert found[kind] == pytest.approx(cards, abs=3)  # nobody observes a game's last tick
        assert found[f"ahead_of_{kind}"] == pytest.approx(counts[made_one, True] / cards, abs=0.003)
    assert found["gap"] == found["ahead_of_patterns"] - found["ahead_of_others"] > 0.2


def test_ages_are_flips_since_the_same_card():
    """A plain count from the snapshots of the same games."""
    table, ages = TASKS[TEN].table(), Counter()
    last = {}

    def watch(tables, live, games):
        for place, game in zip(live, games, strict=True):
            state, flips = tables.snapshot(place), int(tables.flips(place))
            if any("rank" in event for event in state["events"]):
                card = game, int(tables.records["pile"][place, len(state["pile"]) - 1])
                if card in last and len(state["pile"]) > 1:
                    ages[flips - last[card]] += 1
                last[card] = flips

    play([Fixture(["counter", "reflex"])], Options.parse(table), 20, 0, watch=watch)
    curve = evaluate("counter", games=20, **table)["results"][0]["foresight"]["curve"]
    counted = [row["patterns"] + row["others"] for row in curve]
    spans = [range(row["flips_ago"][0], row["flips_ago"][1] + 1) for row in curve]
    assert counted == [sum(ages[age] for age in span) for span in spans]
    assert sum(counted) == ages.total() > 50


@pytest.mark.parametrize("task", TASKS)
def test_the_references_are_those_of_the_task(task):
    recall, no_memory = references(task).values()
    again = evaluate("counter", games=200, **TASKS[task].table())["results"][0]["foresight"]
    assert again["gap"] == pytest.approx(recall["gap"], abs=0.03)
    assert recall["gap"] > 0.9 > 0.5 > no_memory["gap"]


def test_the_plot_has_the_agents_and_both_references(ers, tmp_path):
    agent, plot = tmp_path / "$_x$.py", tmp_path / "plot.svg"
    agent.write_text("def p(seen): return seen['slappable']")
    words = "eval", f"{agent}:p", "never", "--task", TEN, "--games", 100, "--plot", plot, "--json"
    assert [row["foresight"]["gap"] for row in json.loads(ers(*words)[1])["results"]] == [0, 0]
    drawn = plot.read_text(encoding="utf-8")
    assert all(text in drawn for text in ("$_x$.py:p", "never", TEN, *references(TEN)))
    plot.write_text("mine")
    assert (ers(*words)[0], plot.read_text()) == (2, "mine")
