"""The range of tables that the champion's file states."""

import pytest

from ers_agents import load_agent
from ers_agents.table_range import parse_table_range
from ers_env import InputError, Options
from ers_training.cli.other_table import note_other_table


@pytest.mark.parametrize(
    ("table", "note"),
    [
        ({"flip_ms": (1000, 2000), "tick_ms": 25, "num_players": 8, "latency_ms": "quick"}, ""),
        ({"patterns": "7 tens", "jokers": 2, "flip": "manual", "slap_in": False, "burn": 5}, ""),
        ({"flip_ms": (1000, 2100)}, "flip_ms from 500 to 2000"),
        ({"burn": 10, "suits": 2}, "burn from 1 to 5, suits at its default"),
        ({"latency_ms": [400, 400, 400, 500]}, "a mean that all seats share"),
    ],
)
def test_another_table_is_noted_only_outside_the_range(capsys, table, note):
    note_other_table([load_agent("net-lookahead-v1")], Options(**table))
    said = " ".join(capsys.readouterr().err.split())
    assert note in said and bool(said) == bool(note)


@pytest.mark.parametrize("stated", ["any", {"burn": 3}, {"flip": [0, 1]}, {"speed": "any"}])
def test_a_bad_range_is_refused(stated):
    with pytest.raises(InputError, match="plays_on"):
        parse_table_range("plays_on", stated)
