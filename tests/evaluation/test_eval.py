"""What an evaluation plays, counts and logs."""

import json
import shutil

import gymnasium
import numpy as np
import pytest

from ers_env import Options, ers_v0
from ers_env.files import write_whole
from ers_training import evaluate
from ers_training.judge import stats
from ers_training.judge.matches import Fixture, play
from tables import SAMPLES, rows

DUEL = "--num-players", 2, "--games", 40


def test_json_has_a_result_for_each_pair_and_whole_rounds(ers):
    status, out, _ = ers(
        *("eval", "counter", "never", "--against", "reflex", "never", "--json"),
        *("--games", "1e1", "--num_players", 3, "--MAX-CYCLES", 3000),
    )
    results = json.loads(out)["results"]
    assert status == 0
    assert [(row["agent"], row["against"], row["games"]) for row in results] == [
        (agent, rival, 12) for rival in ("reflex", "never") for agent in ("counter", "never")
    ]
    assert results[1]["win_rate_ci"] == [0, pytest.approx(0.49, abs=0.01)]  # Wilson, four deals


def test_a_truncated_game_is_no_win():
    (result,) = evaluate("counter", games=8, max_cycles=50)["results"]
    assert (result["win_rate"], result["truncation_rate"]) == (0, 1)


def test_agents_get_the_same_deals():
    (difference,) = evaluate(["risk", "risk"], games=40, num_players=2)["differences"]
    assert difference["difference"] == 0


def test_an_agent_keeps_its_sight_in_every_seat(ers, tmp_path):
    table = {"games": 60, "num_players": 2, "latency_ms": 100}
    alone = evaluate("reflex", agent_sight_ms=200, games_out=tmp_path / "games.csv", **table)
    assert alone["results"] == evaluate("reflex", sight_ms=[200, 0], **table)["results"]
    assert (alone["agent_sight_ms"], "sight_ms" in alone["options"]) == (200, False)
    games = rows(tmp_path / "games.csv")
    assert {game["seat"] for game in games} == {"0", "1"}
    assert {game["slaps_won"] for game in games} == {"0"} != {game["slaps"] for game in games}

    words = "--latency-ms", 100, "--sight-ms", 200, "--agent-sight-ms", 0, "--json"
    sharp = json.loads(ers("eval", "reflex", *DUEL, *words)[1])
    assert (sharp["agent_sight_ms"], sharp["results"][0]["slap_share"]) == (0, 1)
    assert "agent_sight_ms" not in evaluate("reflex", **table)


def test_latencies_go_round_with_their_policies():
    table = {"games": 60, "num_players": 2}
    (listed,) = evaluate("reflex", latency_ms=[100, 400], **table)["results"]
    (alone,) = evaluate("reflex", latency_ms=400, agent_latency_ms=100, **table)["results"]
    assert listed == alone and alone["slap_share"] == 1
    measured = evaluate("reflex", latency_ms=400, agent_latency_ms="q:99.9/100.1", **table)
    assert measured["results"] == [alone]


def test_more_games_than_tables_change_no_game(monkeypatch):
    def games():
        return play([Fixture(["sloppy", "random"])], Options(num_players=2), 30, seed=3)[0].games

    roomy = games()
    monkeypatch.setattr("ers_training.judge.matches.POOL", 7)
    assert np.array_equal(games(), roomy)


def test_a_games_seed_plays_it_again(ers, tmp_path):
    out = tmp_path / "new folder" / "games.csv"
    ers("eval", "never", "--seats", "random", "sloppy", "--games", 6, "--games-out", out)
    game = rows(out)[3]
    assert (game["seat"], game["against"]) == ("0", "random + sloppy")
    env = gymnasium.make("ERS-v0", num_players=3, opponents=["random", "sloppy"])
    _, info = env.reset(seed=int(game["game_seed"]))
    while info["winner"] < 0:
        info = env.step(0)[4]
    assert (info["tick"], info["winner"]) == (int(game["ticks"]), int(game["winner"]))


def test_events_agree_with_the_counts_and_with_the_game(ers, tmp_path):
    games, events = tmp_path / "games.csv", tmp_path / "events.csv"
    ers("eval", "risk", *DUEL, "--max-cycles", 900, "--games-out", games, "--events", events)
    events = rows(events)
    own = [row for row in events if row["event"] == "hand" and row["seat"] == row["agent_seat"]]
    counted = {
        "flips": [row for row in events if row["event"] == "flip"],
        "slaps": own,
        "blind_slaps": [row for row in own if row["blind"] == "1"],
        "slaps_won": [row for row in own if row["outcome"] == "won"],
    }
    for name, found in counted.items():
        assert len(found) == sum(int(game[name]) for game in rows(games)) > 0
    assert {"won", "false", "withdrawn", "in_flight"} <= {row["outcome"] for row in own}
    assert all(
        int(row["pile"]) >= 8 and int(row["age_ms"]) >= 500 for row in counted["blind_slaps"]
    )

    first = [row for row in events if row["game"] == "0"]
    env, flips = ers_v0.parallel_env(num_players=2, max_cycles=900), []
    env.reset(seed=int(first[0]["game_seed"]))
    sent = {(int(row["time_ms"]), row["seat"]) for row in first if row["event"] == "hand"}
    while env.agents:
        now = env.snapshot()["time_ms"]
        env.step({agent: int((now, agent[-1]) in sent) for agent in env.agents})
        flips += [event["rank"] for event in env.snapshot()["events"] if "rank" in event]
    assert flips == [row["rank"] for row in first if row["event"] == "flip"]


def test_events_and_counts_follow_a_shape(tmp_path):
    table = {"games": 2, "num_players": 2, "max_cycles": 900, "patterns": ["7"], "latency_ms": 0}
    (result,) = evaluate("reflex", "never", events=tmp_path / "events.csv", **table)["results"]
    flips = [row for row in rows(tmp_path / "events.csv") if row["event"] == "flip"]
    assert [row["slappable"] == "1" for row in flips] == [row["rank"] == "7" for row in flips]
    assert result["hits"] > 0 == result["misses"] == result["false_alarms"]


def test_hits_misses_and_false_alarms_give_d_prime():
    table = {"games": 20, "num_players": 2, "latency_ms": 0, "burn": 0}
    reflex, never, always = evaluate(["reflex", "never", "random:p=1"], "never", **table)["results"]
    assert reflex["misses"] == reflex["false_alarms"] == reflex["blind_slaps"] == 0 < reflex["hits"]
    assert never["hits"] == never["false_alarms"] == 0 < never["misses"]
    assert always["misses"] == always["correct_rejections"] == 0 < always["false_alarms"]
    assert never["d_prime"] is always["d_prime"] is None and reflex["d_prime"] > 4
    assert stats.d_prime(8413, 1587, 1587, 8413) == pytest.approx(2, abs=0.01)


def test_a_name_is_no_formula_in_a_spreadsheet(tmp_path):
    def policy(seen):
        return seen["slappable"]

    policy.name = "=cmd|[bold]x"
    evaluate(policy, games=1, max_cycles=5, games_out=tmp_path / "g.csv")
    assert rows(tmp_path / "g.csv")[0]["agent"] == "'=cmd|[bold]x"


@pytest.mark.parametrize("flag", ["--games-out", "--events"])
def test_an_output_follows_a_link_and_replaces_only_its_own_kind(ers, tmp_path, flag):
    released = shutil.copytree(SAMPLES / "evaluation-v1", tmp_path / "released")
    own, other = ("events.csv", "games.csv")[:: 1 if flag == "--events" else -1]
    (tmp_path / "link.csv").symlink_to(released / own)
    given = "eval", "never", "--max-cycles", 20, "--games", 4, flag
    assert ers(*given, tmp_path / "link.csv", "--seats", "risk")[0] == 0
    assert {row["agent"] for row in rows(released / own)} == {"never"}
    assert ers(*given, released / own)[0] == 0
    assert ers(*given, released / other)[0] == 2
    assert rows(released / other) == rows(SAMPLES / "evaluation-v1" / other)


def test_a_released_evaluation_is_played_the_same():
    stored = json.loads((SAMPLES / "evaluation-v1" / "evaluation.json").read_text())
    assert evaluate(["counter", "gambler"], games=8, **stored["options"]) == stored


def test_a_mixed_table_reports_every_seat_and_who_sat_where(ers, tmp_path):
    names, games = ["sloppy", "counter", "never"], tmp_path / "games.csv"
    words = "eval", names[0], "--seats", *names[1:], "--games", 60, "--games-out", games
    (result,) = json.loads(ers(*words, "--json")[1])["results"]
    assert [player["agent"] for player in result["players"]] == names
    winners = [game[f"seat_{game['winner']}"] for game in rows(games)]
    rates = [player["win_rate"] for player in result["players"]]
    assert rates == [winners.count(name) / 60 for name in names] and rates[1] > 0.9
    assert all(game[f"seat_{game['seat']}"] == "sloppy" for game in rows(games))
    assert result["players"][0].items() <= result.items()
    assert f"{rates[1]:.3f} [" in ers(*words)[1]


def test_the_mean_return_counts_the_cards_of_truncated_games():
    table = {"num_players": 3, "max_cycles": 3000}
    evaluation = evaluate("never", "never", games=12, returns=True, **table)
    (result,) = evaluate("never", games=12, returns=True, **table)["results"]
    assert evaluation["results"][0]["mean_return"] == pytest.approx(0)  # equals share the cards
    assert -0.5 < result["mean_return"] < -0.1 and result["truncation_rate"] > 0
    (whole,) = evaluate("gambler", games=12, returns=True, num_players=3)["results"]
    assert whole["mean_return"] == pytest.approx((3 * whole["win_rate"] - 1) / 2)


def test_any_agents_can_be_seeds_of_one_method(ers):
    words = "eval", "counter", "gambler", "reflex", "--task", "CardCount10-v0", "--games", 40
    assert json.loads(ers(*words, "--json")[1])["across_seeds"] == []
    evaluation = json.loads(ers(*words, "--json", "--as-seeds")[1])
    (group,), results = evaluation["across_seeds"], evaluation["results"]
    assert group["win_rates"] == [row["win_rate"] for row in results]
    assert group["recall_score"] == pytest.approx(np.mean([row["recall_score"] for row in results]))
    assert f"{group['iqm']:.3f} (" in ers(*words, "--as-seeds")[1]


def test_the_same_code_in_two_folders_is_two_seeds_as_it_may_read_anything(ers, tmp_path):
    for seed in "1", "2":
        write_whole(tmp_path / seed / "a.py", "def policy(seen): return seen['slappable']")
    words = "--as-seeds", "--games", 4, "--max-cycles", 5
    assert ers("eval", f"{tmp_path}/1/a.py:policy", f"{tmp_path}/2/a.py:policy", *words)[0] == 0
    same = f"{tmp_path}/1/a.py:policy", f"{tmp_path}/2/../1/a.py:policy"
    assert "are one agent" in ers("eval", *same, *words)[2]


def test_agents_that_share_a_name_are_numbered(tmp_path):
    def reflex(seen):
        return seen["slappable"]

    pair, games = [lambda seen: seen["slappable"], lambda seen: seen["age"] < 0], tmp_path / "g.csv"
    rivals, names = [*pair[::-1], reflex, "reflex"], ["<lambda> #1", "<lambda> #2"]
    evaluation = evaluate(pair, rivals, games=2, num_players=2, max_cycles=300, games_out=games)
    labels = [(agent, rival) for rival in [*names[::-1], "reflex #1", "reflex"] for agent in names]
    assert [(row["agent"], row["against"]) for row in evaluation["results"]] == labels
    assert [row["hits"] > 0 for row in evaluation["results"][:2]] == [True, False]
    assert [[row["agent"], row["minus"]] for row in evaluation["differences"]] == [names] * 4
    assert [(row["agent"], row["against"]) for row in rows(games)[::2]] == labels
