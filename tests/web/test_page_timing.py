"""The page's clock: presses, stalls, pauses and the drill."""

import numpy as np
import pytest
from node import in_node, needs_node, replay_of, setup_of

from ers_env import Options
from ers_env.replay import Replay
from ers_training.human.presses import Presses
from ers_training.web.page import BASELINES, pack_agent

pytestmark = needs_node
DEAL = Replay(Options(latency_ms=[0, "human", "human", "human"], ranks="2 3 4 5"), 3, list("abcd"))
RIVALS = ["sloppy", "net-raw-v1", "counter"]


def play(*runs):
    return in_node("match", [setup_of(DEAL, RIVALS) | {"calls": calls} for calls in runs])


def with_presses(times, late_ms, stamped=lambda ms: ms):
    """A minute of frames, and presses that reach the page `late_ms` after their timestamps."""
    calls = [(stamp, "advance", stamp) for stamp in range(0, 60_000, 16)]
    calls += [(stamp + late_ms, "press", stamped(stamp)) for stamp in times]
    return sorted(calls)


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


def test_a_press_that_is_stamped_on_another_clock_lands_when_it_arrives():
    clocks = [lambda ms: 0, lambda ms: ms - 180_000, lambda ms: ms + 180_000]
    for result in play(*(with_presses([5000, 7777], 4, clock)[:600] for clock in clocks)):
        replay = replay_of(result["replay"])
        assert (replay.ticks, press_times(replay)) == (95, [5004, 7781])


def test_a_stall_or_a_pause_holds_the_clock():
    start = [("advance", 0), ("advance", 200)]
    stall = [*start, ("advance", 9000), ("press", 9050), ("advance", 9200)]
    pause = [*start, ("pause", 0), ("advance", 300), ("press", 350), ("advance", 500)]
    ready = [*start, ("pause", 200), ("advance", 300), ("press", 350), ("advance", 500)]
    ready += [("press", 550), ("press", 587), ("advance", 700)]
    for result in play(*([(ms, call, ms) for call, ms in run] for run in (stall, pause, ready))):
        replay = replay_of(result["replay"])
        assert (replay.ticks, press_times(replay)) == (4, [250])


def stimulus_of(pile):
    top, second, third, fourth = [*map(int, reversed(pile)), -9, -9, -9][:4]
    if top in (second, third):
        return "pattern"
    return "near_miss" if abs(top - second) == 1 or top == fourth else "other"


@pytest.mark.parametrize(("skew_ms", "time_ms"), [(0, 450), (-180_000, 453), (180_000, 453)])
def test_the_drill_gives_a_hundred_times_in_about_four_minutes(skew_ms, time_ms):
    fooled = pack_agent(BASELINES["fooled"], Options())
    person = {"reactionMs": 450, "seed": time_ms, "fooled": fooled, "skewMs": skew_ms}
    (drill,) = in_node("drill", [person])
    stimuli = list(map(stimulus_of, drill["piles"]))
    assert drill["answers"] == [[s, 1, time_ms] if s == "pattern" else [s, 0] for s in stimuli]
    assert stimuli.count("pattern") == 100 and stimuli.count("near_miss") > 40
    assert 190 < drill["seconds"] < 280
    assert len(stimuli) > 230  # most cards call for no press
