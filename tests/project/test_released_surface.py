"""A program written against a release keeps working: its imports, arguments, flags and defaults.

`samples/surface-0.3.json` is what `surface()` gave in that release, whose user docs show them.
"""

import inspect
import json
from argparse import SUPPRESS
from dataclasses import fields
from importlib import import_module

import gymnasium
import pytest
from gymnasium.envs.registration import load_env_creator

from ers_env import Options
from ers_env.policy import policy_names
from ers_env.race.options import RaceOptions
from ers_training.cli import COMMANDS
from ers_training.settings import Training
from programs import arguments_of
from tables import SAMPLES

WHOLE_MODULES = (
    *("ers_env", "ers_env.ers_v0", "ers_env.one_pile", "ers_env.race", "ers_env.replay"),
    *("ers_agents", "ers_training", "ers_training.learn", "ers_training.lab"),
)
SHOWN_BY_NAME = {
    "ers_agents.counting": "MEMORY RAW Estimator",
    "ers_env.envs.tasks": "Task",
    "ers_training.lab.by_hand": "check_best check_form check_gamble check_on_sight",
    "ers_training.lab.delay": "check_hide check_no_flight check_remember",
    "ers_training.lab.ppo": "check_forget check_logit check_situations",
    "ers_training.lab.q_learning": "check_choose check_constant_step check_update",
    "ers_training.lab.self_play": "check_best_response check_next_plan check_slap_from",
    "ers_training.sweep.ray_workers": "local_ray",
}
# What has changed on purpose since the release. `CHANGELOG.md` has the upgrade step for each.
UPGRADED = {"ers train": "--observation --steps --ent-coef --fewer-fields"}


def parameters(function):
    """Each as `name`, `name=default`, or with a leading `*` if it cannot be given by position."""
    if not callable(function):
        return []
    try:
        listed = inspect.signature(function).parameters.values()
    except ValueError:
        return []
    return [
        "*" * (each.kind > each.POSITIONAL_OR_KEYWORD)
        + each.name
        + ("" if each.default is each.empty else f"={each.default!r}")
        for each in listed
    ]


def described(path, thing):
    found = {path: parameters(thing)}
    for owner in thing.__mro__ if inspect.isclass(thing) else ():
        for name in vars(owner) if owner.__module__.startswith("ers_") else ():
            if not name.startswith("_"):
                found[f"{path}.{name}"] = parameters(getattr(thing, name))
    return found


def flags(command):
    """Each flag with its default. That of a table's option or a run's setting is the field's."""
    own = {"train": [Training], "race": [RaceOptions]}.get(command, [])
    defaults = {each.name: each.default for kind in (Options, *own) for each in fields(kind)}
    return [
        f"*{flag}={defaults.get(action.dest) if action.default == SUPPRESS else action.default}"
        for action in arguments_of(command)
        for flag in action.option_strings
    ]


def surface():
    names = {module: import_module(module).__all__ for module in WHOLE_MODULES}
    names |= {module: listed.split() for module, listed in SHOWN_BY_NAME.items()}
    found = {f"ers {command}": flags(command) for command in COMMANDS}
    found |= {f"policy {name}": [] for name in policy_names()}
    for module, listed in names.items():
        for name in listed:
            found |= described(f"{module}.{name}", getattr(import_module(module), name))
    for name in "ERS-v0", "OnePile-v0":
        found |= described(name, load_env_creator(gymnasium.spec(name).entry_point))
    vector = load_env_creator(gymnasium.spec("ERS-v0").vector_entry_point)
    return found | described("ERS-v0 vector", vector)


def broken(released, now):
    """What a caller of the `released` parameters would miss in those of `now`."""
    by_position = [each for each in released if not each.startswith("*")]
    moved = by_position if now[: len(by_position)] != by_position else []
    added = [each for each in now if each not in released]
    required = [each for each in added if "=" not in each]
    return [each for each in released if each not in now] + moved + required


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("surface-*.json")), ids=lambda p: p.stem)
def test_everything_that_was_released_is_still_there(sample):
    released, now = json.loads(sample.read_text()), surface()
    assert released.keys() - now.keys() == set()
    changes = {path: broken(listed, now[path]) for path, listed in released.items()}
    lost = {(path, each.strip("*").split("=")[0]) for path in changes for each in changes[path]}
    assert lost <= {(path, name) for path, names in UPGRADED.items() for name in names.split()}


@pytest.mark.parametrize("now", [["a"], ["b=1", "a"], ["a", "b=2"], ["a", "b=1", "*c"]])
def test_a_lost_moved_changed_or_required_parameter_is_a_break(now):
    assert broken(["a", "b=1"], now)
    assert not broken(["a", "b=1"], ["a", "b=1", "c=2", "*d=3"])
