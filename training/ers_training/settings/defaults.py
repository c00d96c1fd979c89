"""The few defaults that a kind of run changes. Each setting's own is in `Training`."""

from collections.abc import Mapping
from typing import Any

from ers_agents.loading import load_agent
from ers_agents.network import Network
from ers_env import InputError
from ers_env.actions import parse_decide
from ers_env.envs.tasks import OBSERVATION, RIVAL
from ers_env.parsing import flag, items, spelling
from ers_training.settings.fields import Training

SAME = ...  # this kind of run keeps the usual default
KINDS = "task", "recurrent", "tick"  # if several kinds apply, the later column wins
# fmt: off
CHANGED: dict[str, tuple[Any, Any, Any]] = {
    "steps":           (8_000_000, 2_500_000, 3_000_000),
    "num_tables":      (256,       512,       512),
    "n_steps":         (SAME,      SAME,      64),
    "batch_size":      (2048,      2048,      2048),
    "n_epochs":        (SAME,      2,         2),
    "learning_rate":   (0.003,     0.008,     0.002),
    "gamma":           (SAME,      0.97,      0.97),
    "gae_lambda":      (SAME,      0.6,       0.9),
    "ent_coef":        (0.02,      0.01,      0.01),
    "last_ent_coef":   (0.002,     0.001,     None),
    "against":         (SAME,      SAME,      "reflex"),
    "mirror":          (0,         SAME,      0),
    "varied_hands":    (0,         0,         0),
    "informed_critic": (False,     False,     False),
    "observation":     (SAME,      "memory",  "memory"),
    "varied_spread":   (False,     False,     False),
    "muon":            (False,     False,     False),
}
# fmt: on


def with_defaults(
    given: Mapping[str, Any], tables: list[dict[str, Any]], assumed: Mapping[str, Any]
) -> dict[str, Any]:
    """Fill in the defaults that `given` implies. `assumed` holds an older version's defaults."""
    implied: dict[str, Any] = {}
    if given.get("task"):
        implied |= {"decide": "event", "against": RIVAL, "observation": OBSERVATION}
    if given.get("core") or flag("predict", given.get("predict", False)):
        implied |= {"decide": "event", "recurrent": True}
    if "against" in given:
        implied["mirror"] = 0
    if items(given.get("latency_range", ())) or any("latency_ms" in table for table in tables):
        implied["varied_hands"] = 0

    chosen = {**assumed, **implied, **given}
    by_tick = parse_decide(chosen.get("decide", "event")) == "tick"
    recurrent = flag("recurrent", chosen.get("recurrent", False)) and not by_tick
    applies = chosen.get("task"), recurrent, by_tick
    changed = {
        name: value
        for name, row in CHANGED.items()
        for value, counts in zip(row, applies, strict=True)
        if counts and value is not SAME
    }
    settings = {**assumed, **changed, **implied, **given}
    if settings.get("start_from") and "observation" not in given:
        settings |= _level_of_start(settings)
    if spelling(settings.get("observation")) in ("raw", "pattern"):
        settings.setdefault("informed_critic", False)  # such a run must learn to remember unaided
    return settings


def _level_of_start(settings: Mapping[str, Any]) -> dict[str, str]:
    """Choose the run's usual level if its start can be widened to it, or else the start's."""
    try:
        start = load_agent(settings["start_from"])
    except InputError:  # the run loads it again, with its own core, and reports any fault
        return {}
    if not isinstance(start, Network):
        return {}
    usual = settings.get("observation", Training.observation)
    return {"observation": usual if start.can_take(usual) else start.observation}


def described() -> str:
    """Describe `CHANGED`, in a sentence for each kind of run."""
    sentences = []
    for column, kind in enumerate(KINDS):
        own = [f"{name} {row[column]}" for name, row in CHANGED.items() if row[column] is not SAME]
        sentences.append(f"The defaults of a {kind} run: {', '.join(own).lower()}.")
    return " ".join(sentences)
