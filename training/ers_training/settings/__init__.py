"""The settings of a training run: what they are, their defaults, and how they are given."""

from ers_training.settings.defaults import EVENT_DEFAULTS
from ers_training.settings.given import GivenSettings, join_settings, read_settings, split_settings
from ers_training.settings.training import (
    TRAINING_NAMES,
    Agents,
    Training,
    can_go_on_training,
    parse_agents,
)

__all__ = [
    "EVENT_DEFAULTS",
    "TRAINING_NAMES",
    "Agents",
    "GivenSettings",
    "Training",
    "can_go_on_training",
    "join_settings",
    "parse_agents",
    "read_settings",
    "split_settings",
]
