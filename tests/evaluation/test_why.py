"""`why` and `ers why`. The manual quotes the coverage that is printed here."""

import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from ers_agents import load_agent
from ers_env import InputError, Policy
from ers_env.layout import LEVELS
from ers_training import evaluate, why
from ers_training.explain import explanation
from ers_training.explain.explanation import games_to_tell
from ers_training.explain.situations import HYBRIDS, SITUATIONS
from ers_training.explain.worth import worth_of
from ers_training.judge import stats
from ers_training.judge.matches import Schedule
from tables import SAMPLES

SHORT = {"num_players": 2, "suits": 2, "ranks": "2 3 4 5 J Q", "max_cycles": 1500, "games": 16}


def situation_as_written(seen):
    flips = ~seen["collect_next"]
    applies = {
        "on_sight": seen["slappable"],
        "known_pattern": seen["next_known"] & (seen["next_chance"] == 1),
        "challenged": seen["flip_owner"][:, 0] & flips & (seen["chances_left"] > 0),
        "unseen_card": ~seen["next_known"] & flips,
    }
    return np.select(list(applies.values()), list(applies), "other")


def planner(slaps_in, decide="event", tick=1):
    """An agent that sends a hand in one tick of each step that begins in these situations."""

    def policy(seen):
        return tick * np.isin(situation_as_written(seen), slaps_in)

    policy.decide = decide
    return policy


def win_rates(agents, *rivals, **settings):
    return [row["win_rate"] for row in evaluate(agents, *rivals, **settings)["results"]]


@pytest.fixture
def queued(monkeypatch):
    """The hybrids that are played."""
    played, queue = [], Schedule.queue
    monkeypatch.setattr(Schedule, "queue", lambda self, new: (played.extend(new), queue(self, new)))
    return played


@pytest.mark.parametrize("decide", ["event", "tick"])
@pytest.mark.parametrize("name", SITUATIONS)
def test_agents_that_differ_in_one_situation_get_the_whole_difference_there(name, decide, queued):
    usual = {"on_sight"}
    found = why(
        planner(list(usual ^ {name}), decide), planner(list(usual)), **SHORT | {"games": 60}
    )
    assert found["difference"] != 0 and len(queued) == 2
    for each in found["situations"]:
        whole = [True, found["difference"], found["difference_ci"]]
        own = [each["differ"], each["worth"], each["worth_ci"]]
        assert own == (whole if each["name"] == name else [False, 0, [0, 0]])


def test_worths_are_shapley_values_of_hybrids_that_are_written_out(queued):
    own = "on_sight", "known_pattern", "other"
    found = why(planner(own, tick=4), planner([]), **SHORT)
    assert len(queued) == 8
    sets = {frozenset(order[:size]) for order in permutations(own) for size in range(4)}
    hybrids = [planner(list(each), tick=4) for each in sets]
    rates = dict(zip(sets, win_rates(hybrids, **SHORT), strict=True))
    expected = dict.fromkeys(SITUATIONS, 0)
    for order in permutations(own):
        for place, name in enumerate(order):
            before = frozenset(order[:place])
            expected[name] += (rates[before | {name}] - rates[before]) / 6
    assert {each["name"]: each["worth"] for each in found["situations"]} == pytest.approx(expected)
    assert (
        sum(expected.values()) == pytest.approx(found["difference"]) and len({*rates.values()}) > 2
    )


class Tiring(Policy):
    """It has a memory, draws random numbers, and must be shown its own level alone."""

    observation = "pattern"

    def start(self, public):
        super().start(public)
        self.ticks = np.zeros(public.num_ids)

    def new_game(self, ids, seeds, decks):
        super().new_game(ids, seeds, decks)
        self.ticks[ids] = 0

    def act(self, observations, ids):
        assert observations.shape[1] == LEVELS["pattern"].width
        self.ticks[ids] += 1
        awake = self.random(ids) > self.ticks[ids] / 500
        return self.layout.read(observations)["slappable"] & awake


def sees_most(seen):
    assert seen.observations.shape[1] == max(level.width for level in LEVELS.values())
    return 2 * seen["slappable"]


sees_most.decide, sees_most.observation = "event", list(LEVELS)[-1]


@pytest.mark.parametrize(
    ("a", "b", "settings"),
    [
        ("shark", "sloppy", {}),
        ("hothead", "miser", {"tick_ms": 50, "flip_ms": (700, 1400)}),
        ("gambler", "risk:min_pile=3", {"agent_latency_ms": "quick"}),
        ("counter", "random", {}),
        (Tiring(), sees_most, {"against": Tiring()}),
        ("net-rival-a", sees_most, {"flip": "manual"}),
        ("net-rival-a", "counter", {"agent_sight_ms": 300}),
        ("counter", "shark", {"flip": "manual", "num_players": 3, "seats": ["risk", "sloppy"]}),
        (SAMPLES / "policies-v2" / "recurrent.safetensors", "never", {}),
    ],
)
def test_the_two_agents_play_the_games_that_eval_plays(a, b, settings, tmp_path):
    settings = SHORT | {"max_cycles": 800} | settings
    found, results = why(a, b, **settings), evaluate([a, b], **settings)["results"]
    assert found["win_rates"] == [row["win_rate"] for row in results]
    for side, row in zip("ab", results, strict=True):
        habits = [each[side] for each in found["situations"] if each[side]["hands_per_step"]]
        won = sum(own["steps_per_game"] * own["hands_per_step"] * own["won"] for own in habits)
        blind = [each for each in found["situations"][1:] if each[side]["hands_per_step"]]
        assert (won > 0, row["agent"]) == (bool(row["slap_share"]), found[side])
        if (
            "agent_sight_ms" not in settings
        ):  # A hand is blind if it is sent in any other situation.
            sent = sum(
                each[side]["steps_per_game"] * each[side]["hands_per_step"] for each in blind
            )
            assert sent * found["games"] == pytest.approx(row["blind_slaps"])


def test_habits_say_when_a_hand_leaves_and_what_comes_of_it():
    exact = SHORT | {"latency_ms": 350, "flip_ms": 700, "against": "never"}
    late, early = (planner(["known_pattern"], tick=tick) for tick in (5, 1))
    known = why(late, early, **exact)["situations"][1]
    assert (known["a"]["sent_at_ms"], known["a"]["burnt"]) == (400, 0) and known["a"]["won"] > 0.95
    assert known["b"]["sent_at_ms"] < 200 and known["b"]["burnt"] > 0.5
    in_ticks = why(late, planner([], "tick"), **exact)["situations"][1]
    assert in_ticks["a"] == known["a"] and in_ticks["b"]["sent_at_ms"] is None


def test_workers_give_the_same_result(monkeypatch):
    monkeypatch.setattr(explanation, "GAMES_PER_JOB", 8)
    assert why("counter", "risk", workers=2, **SHORT) == why("counter", "risk", **SHORT)


@pytest.mark.parametrize("deals", [50, 250])
@pytest.mark.parametrize("base", [0.01, 0.4])
def test_the_worths_intervals_cover_about_95_percent(deals, base):
    """Each situation adds to the win rate, two add more together, and a deal's luck is common to
    all hybrids. A hybrid's game is often the same as another's."""
    rng, bits = np.random.default_rng(0), HYBRIDS[:, None] >> np.arange(5) & 1
    rates = base * (1 + bits @ [0, 0.3, 0.1, 0.02, -0.1] + 0.1 * bits[:, 1] * bits[:, 2])
    truth, covered = base * np.array([0, 0.35, 0.15, 0.02, -0.1]), []
    for _ in range(300):
        draws = rng.random((len(HYBRIDS), deals, 4))
        draws = np.where(rng.random((deals, 4)) < 0.3, draws[0], draws)
        chances = rates[:, None, None] * rng.uniform(0.4, 1.6, (deals, 1))
        wins = (draws < chances).sum(axis=2, dtype=np.int8)
        intervals = np.array([worth_of(place, wins, 4)[1] for place in range(5)])
        covered.append((intervals[:, 0] <= truth) & (truth <= intervals[:, 1]))
    print(f"coverage on {deals} deals, from {base}: {np.mean(covered, axis=0).round(3)}")
    assert np.mean(covered, axis=0).min() >= 0.92
    assert np.mean(covered) <= (0.975 if (deals, base) == (250, 0.4) else 1)


def test_the_games_that_it_asks_for_tell_about_four_times_in_five(monkeypatch):
    monkeypatch.setattr(stats, "RESAMPLES", 500)
    rng = np.random.default_rng(0)

    def interval(games):
        first, second = (rng.binomial(4, rate, games // 4) / 4 for rate in (0.43, 0.4))
        return stats.difference_interval(first, second)

    needed = games_to_tell(0.03, interval(1000), 1000)
    assert 0.7 < np.mean([interval(needed)[0] > 0 for _ in range(200)]) < 0.9


def test_the_command_answers_in_words_first_and_draws_the_steps(ers, tmp_path):
    words = "why", "reflex", "counter", "--task", "CardCount10-v0", "--games", 100
    status, printed, err = ers(*words, "--plot", tmp_path / "steps.svg")
    assert status == 0 and "hybrids" in err
    found = json.loads(ers(*words, "--json")[1])
    assert found == why("reflex", "counter", games=100, **found["options"])
    assert printed.startswith("\n\n".join(found["words"])) and found["games_to_tell"] is None
    assert "counter is the better" in found["words"][0]
    assert found["words"][1].startswith("Most of the difference arises when the next card is known")
    assert f"{found['difference']:+.3f}" in (tmp_path / "steps.svg").read_text(encoding="utf-8")


def test_it_says_when_the_difference_may_be_luck_or_is_none(queued):
    same = why("reflex", load_agent("risk:min_pile=54"), **SHORT)
    assert "never chose differently" in same["words"][0] and len(queued) == 2
    close = why("reflex", "sloppy:miss=0.2,fooled=0", **SHORT)
    assert close["games_to_tell"] > close["games"]
    assert f"may be luck: it would take about {close['games_to_tell']:,} games" in close["words"][0]


def test_a_mistake_gets_one_message(ers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("def policy(seen):\n    return 1 / 0\n")
    for words, message in [
        ("reflex", "arguments are required: B"),
        ("reflex never --against risk never", "against must name one rival, not 2"),
        ("reflex never --plot steps.txt", "--plot must be a file that ends in"),
        ("reflex mine.py:policy", "ers: policy 'mine.py:policy' failed: ZeroDivisionError"),
    ]:
        status, printed, err = ers("why", *words.split())
        assert (status, printed, err.count("ers: ")) == (2, "", 1) and message in err
    with pytest.raises(InputError, match="did you mean 'games'"):
        why("reflex", "never", gmes=3)
