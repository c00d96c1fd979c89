"""The page's clock: presses, stalls, pauses and the drill."""

import numpy as np
from node import in_node, needs_node, replay_of, setup_of

from ers_env import Options
from ers_env.replay import Replay
from ers_training.human.presses import Presses

pytestmark = needs_node
DEAL = Replay(Options(latency_ms=[0, "human", "human", "human"], ranks="2 3 4 5"), 3, list("abcd"))
RIVALS = ["sloppy", "net-raw-v1", "counter"]


def play(*runs):
    return in_node("match", [setup_of(DEAL, RIVALS) | {"calls": calls} for calls in runs])


def with_presses(times, late_ms):
    """A minute of frames, and presses that reach the page `late_ms` after their timestamps."""
    calls = [(stamp, "advance", stamp) for stamp in range(0, 60_000, 16)]
    calls += [(stamp + late_ms, "press", stamp) for stamp in times]
    return [call[1:] for call in sorted(calls)]


def press_times(replay):
    return [row[0] * replay.options.tick_ms + row[3] for row in replay.actions if row[1] == 0]


def test_a_press_lands_at_its_timestamp_however_late_it_arrives():
    times = np.random.default_rng(0).integers(300, 1500, 40).cumsum().tolist()
    prompt, late = play(with_presses(times, 0), with_presses(times, 200))
    assert late == prompt
    replay = replay_of(late["replay"])
    assert press_times(replay) == [ms for ms in times if ms < replay.duration_ms]

    presses, pressed = Presses(), {ms // 100 + 1: ms for ms in times}
    for snapshot in list(replay.snapshots())[1:]:
        presses.note_tick(snapshot, pressed.get(snapshot["tick"]))
    judged = late["judged"]
    assert [tuple(each.values()) for each in judged["reactions"]] == presses.reactions
    counts = [presses.patterns, presses.blind, presses.blind_won, presses.false]
    assert [judged[name] for name in ("patterns", "blind", "blindWon", "false")] == counts
    assert presses.reactions and presses.blind and presses.false


def test_a_stall_or_a_pause_holds_the_clock():
    start = [["advance", 0], ["advance", 200]]
    stall = [*start, ["advance", 9000], ["press", 9050], ["advance", 9200]]
    pause = [*start, ["pause", 0], ["advance", 300], ["press", 350], ["advance", 500]]
    for result in play(stall, pause):
        replay = replay_of(result["replay"])
        assert (replay.ticks, press_times(replay)) == (4, [250])


def test_the_drill_gives_a_hundred_times_in_about_four_minutes():
    for drill in in_node("drill", [{"reactionMs": 450, "seed": seed} for seed in (1, 2, 3)]):
        assert drill["times"] == [450] * 100
        assert (drill["missed"], drill["falseAlarms"]) == (0, 0)
        assert 190 < drill["seconds"] < 280
        assert drill["cards"] > 230  # most cards call for no press
