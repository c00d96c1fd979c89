"""The note that a network is playing on a table for which it was not trained."""

from collections.abc import Iterable
from dataclasses import replace

from ers_agents.network import Network
from ers_agents.table_range import outside
from ers_env import Options, Policy
from ers_env.options import OPTION_NAMES
from ers_env.policy import name_of
from ers_training.output.terminal import say


def note_other_table(policies: Iterable[Policy], table: Options, has_person: bool = False) -> None:
    """Say which of the networks among `policies` never trained on `table`, nor claim to play it."""
    if has_person:  # A person's seat has a latency of 0, so only the rivals' is compared.
        table = replace(table, latency_ms=table.latency_ms[-1:] * table.num_players)
    played, rules = table.as_dict(), [name for name in OPTION_NAMES if name != "max_cycles"]
    for network in (policy for policy in policies if isinstance(policy, Network)):
        changes = [  # Options that were added after 0.1 are stored only if they were changed.
            [f"{k} {own.get(k, 'at its default')}" for k in rules if own.get(k) != played.get(k)]
            for own in network.trained_on
        ]
        if changes and all(changes):
            stated = network.training.get("plays_on")
            if nearest := outside(stated, table) if stated else min(changes, key=len):
                say(f"note: {name_of(network)} was trained on another table: {', '.join(nearest)}")
