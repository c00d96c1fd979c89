"""Which defaults a run takes, from the settings that it was given."""

import pytest

from ers_training.settings import join_settings, split_settings
from tables import TEN

SHAPING = "decide steps num_tables batch_size learning_rate ent_coef mirror varied_hands".split()  # noqa: SIM905


def parsed(**given):
    return split_settings(given).parse()


@pytest.mark.parametrize(
    ("given", "informed"),
    [
        ({}, True),
        ({"observation": "Memory"}, True),
        ({"informed_critic": False}, False),
        ({"observation": "pattern"}, False),
        ({"observation": "raw"}, False),
        ({"observation": "raw", "informed_critic": True}, True),
        ({"recurrent": True}, False),
        ({"decide": "tick"}, False),
    ],
)
def test_only_a_run_that_is_given_its_memory_has_an_informed_critic(given, informed):
    training, tables = parsed(**given)
    assert training.informed_critic is informed
    assert parsed(**join_settings(training, tables)) == (training, tables)


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ({"version": 2}, ("event", 8e6, 256, 2048, 0.003, 0.02, 0.5, 0)),
        ({"version": 1}, ("tick", 3e6, 512, 2048, 0.002, 0.01, 0, 0)),
        ({"version": 1, "decide": "event"}, ("event", 8e6, 256, 2048, 0.003, 0.02, 0.5, 0)),
        ({"version": 1, "task": TEN}, ("event", 8e6, 256, 2048, 0.003, 0.02, 0, 0)),
        ({"task": TEN}, ("event", 8e6, 256, 2048, 0.003, 0.02, 0, 0)),
        ({"recurrent": True}, ("event", 2.5e6, 512, 2048, 0.008, 0.01, 0.5, 0)),
        ({"task": TEN, "predict": True}, ("event", 2.5e6, 512, 2048, 0.008, 0.01, 0, 0)),
        ({"decide": "tick", "recurrent": True}, ("tick", 3e6, 512, 2048, 0.002, 0.01, 0, 0)),
    ],
)
def test_older_files_and_other_kinds_of_run_keep_the_defaults_of_version_0_2(given, values):
    training, _ = parsed(**given)
    assert tuple(getattr(training, name) for name in SHAPING) == values


def test_a_league_of_version_1_keeps_its_opponents():
    assert parsed(version=1, self_play=True)[0].against == ("reflex", "gambler", "counter")


@pytest.mark.parametrize(
    ("given", "varies"),
    [
        ({"against": "counter", "burn": 2}, True),
        ({"latency_ms": "human"}, False),
        ({"tables": [{}, {"latency_ms": 300}]}, False),
        ({"latency_range": [200, 300]}, False),
        ({"latency_ms": "quick", "varied_hands": 0.1}, True),
    ],
)
def test_hands_vary_unless_a_latency_is_given(given, varies):
    training, tables = parsed(**given)
    assert bool(training.varied_hands) is varies
    assert parsed(**join_settings(training, tables)) == (training, tables)


@pytest.mark.parametrize(
    ("given", "level", "muon"),
    [
        ({}, "lookahead", True),
        ({"stack": 2}, "lookahead", True),
        ({"version": 3}, "memory", False),
        ({"version": 2}, "memory", False),
        ({"recurrent": True}, "memory", False),
        ({"decide": "tick"}, "memory", False),
        ({"task": TEN}, "pattern", False),
        ({"task": TEN, "recurrent": True}, "pattern", False),
        ({"start_from": "net-memory-v2"}, "lookahead", True),
        ({"start_from": "net-raw-v2"}, "raw", True),
        ({"start_from": "net-lookahead-v1", "version": 3}, "lookahead", False),
        ({"start_from": "net-memory-v2", "task": TEN}, "memory", False),
    ],
)
def test_only_todays_plain_runs_look_ahead_and_a_start_keeps_its_level(given, level, muon):
    training, _ = parsed(**given)
    assert (training.observation, training.muon) == (level, muon)


def test_hiding_a_field_hides_those_that_are_computed_from_it():
    assert parsed(hide="flight age")[0].hide == ("age", "flight", "lands_after")
    assert parsed(hide="flight age", version=3)[0].hide == ("age", "flight")
    assert {"line_end", "top_letters"} < set(parsed(hide="own_letters")[0].hide)
