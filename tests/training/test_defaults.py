"""Which defaults a run takes, from the settings that it was given."""

import pytest

from ers_training.settings import join_settings, split_settings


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
