"""The settings of a training run: what they are, their defaults, and how they are given."""

# ruff: noqa: F401 (these are for our own packages, so they are in no __all__)
from ers_training.settings.defaults import EVENT_DEFAULTS
from ers_training.settings.given import GivenSettings, join_settings, read_settings, split_settings
from ers_training.settings.training import (
    TRAINING_NAMES,
    Agents,
    Training,
    can_go_on_training,
    parse_agents,
)
