"""The two examples on the race, at a small size."""

import re

import pytest

from ers_env import race
from programs import load_example


def test_open_spiels_cfr_and_exploitability_agree_with_ours():
    example = load_example("open_spiel_race")
    rows = example["compare"]("ers_race(longest_gap_ms=600)", iterations=200)
    for their_value, our_value, theirs, ours in rows.values():
        assert [our_value, ours] == pytest.approx([their_value, theirs], abs=0.001)
    cfr, solved, fixed, _ = rows.values()
    assert cfr[0] == pytest.approx(solved[1], abs=0.001) and abs(cfr[0]) > 0.1
    assert max(cfr[3], solved[2]) < 0.001 and fixed[2] > 0.1


def test_ppo_learns_a_best_response():
    example = load_example("independent_ppo")
    on_sight = example["slap_from"](900)
    gain = example["learned_gain"](on_sight, rounds=15, seed=0)
    assert 0.85 < gain / race.exploitability(on_sight) <= 1 + 1e-9


def test_independent_ppo_reports_and_plots(tmp_path, capsys):
    example = load_example("independent_ppo")
    example["main"](rounds=1, seeds=[0], plot=tmp_path / "curves.svg")
    printed = capsys.readouterr().out
    assert len(re.findall(r"seed 0: exploitability \d", printed)) == 2
    assert re.search(r"from 400 ms +0\.099 ", printed)
    assert "<svg" in (tmp_path / "curves.svg").read_text(encoding="utf-8")
