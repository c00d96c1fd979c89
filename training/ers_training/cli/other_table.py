"""The note that a network is playing on a table for which it was not trained."""

from collections.abc import Iterable

from ers_agents.network import Network
from ers_env import Options, Policy
from ers_env.options import OPTION_NAMES
from ers_env.policy import name_of
from ers_training.output.terminal import say


def note_other_table(policies: Iterable[Policy], table: Options, has_person: bool = False) -> None:
    """Say which of the networks among `policies` never trained on `table`."""
    played = table.as_dict()
    if has_person:  # A person's seat has a latency of 0, so only the rivals' is compared.
        played["latency_ms"] = str(table.latency_ms[-1])
    rules = [name for name in OPTION_NAMES if name != "max_cycles"]
    for policy in policies:
        changes = [  # Options that were added after 0.1 are stored only if they were changed.
            [f"{k} {own.get(k, 'at its default')}" for k in rules if own.get(k) != played.get(k)]
            for own in (policy.trained_on if isinstance(policy, Network) else ())
        ]
        if changes and all(changes):
            nearest = ", ".join(min(changes, key=len))
            say(f"note: {name_of(policy)} was trained on another table: {nearest}")
