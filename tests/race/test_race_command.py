"""`ers race`."""

import json

import numpy as np
import pytest
from matplotlib.figure import Figure

from ers_training.race import plot


def test_the_advice_gives_the_times_and_what_they_are_worth(ers):
    status, printed, _ = ers("race")
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    assert status == 0 and lines[4:] == [
        "Pick your time at random, anew for each card. Send your hand",
        "at 300 ms in 52% of races",
        "at 400 ms in 34% of races",
        "at 500 ms in 14% of races",
        "If the card comes first, slap a pattern on sight.",
        "If your hand burns, send it again at once.",
        "Your mean reward in cards, against a rival who knows how you play:",
        "+0.00 the equilibrium",
        "+0.00 the advice above",
        "-0.10 always at 400 ms, the best fixed time",
        "-1.96 always on sight",
    ]


def test_a_terminal_is_told_that_the_solver_is_at_work(ers, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    _, printed, err = ers("race", "--flip-ms", 300, "--json")
    assert "solving the race" in err and json.loads(printed)["value"] == 0


def test_unequal_hands_each_get_their_advice(ers):
    words = "race", "--latency-ms", 250, 150, "--flip-ms", 200, 300, "--chance", 0.1
    first, second = ers(*words)[1].split("\n\n")[1:]
    assert "250 ms" in first and "-0.25  the equilibrium" in first
    assert "+0.25  the equilibrium" in second and "Always send your hand on sight." in second
    found = json.loads(ers(*words, "--json")[1])
    assert (found["value"], found["first_hand"]) == (-0.25, [[0, 0, 0]] * 2)


def test_the_plot_shows_each_solved_race(ers, tmp_path, monkeypatch):
    drawn, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda *given: drawn.append(given[0]) or save(*given))
    monkeypatch.setattr(plot, "PILES", [1])
    words = "--latency-ms", 50, "--flip-ms", 200, "--plot", tmp_path / "race.png"
    assert ers("race", *words)[0] == 0 and (tmp_path / "race.png").stat().st_size
    sure, *_, speed = drawn[0].axes
    assert sure.images[0].get_array().tolist() == [[0, 0], [0, 0], [100, 100]]  # all on sight
    gains = [bar.get_height() for bar in speed.patches]  # no hand is faster than 0 ms
    assert gains == pytest.approx([2.5, 0, 0, 0, 0, *[np.nan] * 5], nan_ok=True)


def test_a_race_too_large_is_refused_before_anything_is_written(ers, tmp_path):
    status, printed, err = ers("race", "--latency-ms", "instant", "--plot", tmp_path / "race.png")
    assert (status, printed, list(tmp_path.iterdir())) == (2, "", []) and "slower latency" in err
