"""Policy files: an actor's tensors as safetensors, with JSON metadata. No code, no torch."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from ers_agents.counting import CountingNetwork
from ers_agents.migrations import migrate_policy
from ers_agents.network import ACTIVATIONS, Network
from ers_agents.recall import BUILT_IN_CORES, CoreError, RecurrentNetwork, StackingNetwork
from ers_agents.table_range import parse_table_range
from ers_env import InputError, Options
from ers_env.actions import parse_decide
from ers_env.files import MAX_FILE_BYTES, read_bytes, write_whole
from ers_env.layout import LEVELS, parse_level
from ers_env.parsing import choice, items, shown
from ers_env.stored import blaming, parse_stamped, stamp

VERSION = 3
ENVIRONMENT = "ers_v0"
MAX_POLICY_BYTES = 2**30  # more than the size of the largest network that `ers train` makes
KINDS = {each.kind: each for each in (Network, StackingNetwork, RecurrentNetwork, CountingNetwork)}
AGENT_FILE = "agent.py"  # a run with a user's core has this file beside its policy file


def write_tensors(path: Path, tensors: Mapping[str, np.ndarray], about: Mapping[str, Any]) -> None:
    arrays = {name: np.require(tensor, requirements="C") for name, tensor in tensors.items()}
    write_whole(path, safetensors.numpy.save(arrays, {"ers": json.dumps(about)}))


def read_tensors(
    path: Path, kind: str, newest: int, limit: int = MAX_FILE_BYTES
) -> tuple[dict[str, np.ndarray], dict]:
    """The tensors and the stamped metadata of a safetensors file."""
    data = read_bytes(path, f"{kind} file", limit)
    if data.startswith(b"PK\x03\x04"):
        raise InputError(
            f"{path} is a zip archive, as Stable-Baselines3 saves, not an ers {kind} file: load "
            "your model and write one with ers_training.learn.save_policy(model, path)"
        )
    if data[8:9] not in (b"{", b""):
        raise InputError(f"{path} is not an ers {kind} file, which is safetensors")
    try:
        tensors = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{path} is cut short or damaged: {error}") from None
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    about = (header.get("__metadata__") or {}).get("ers", "")
    return tensors, parse_stamped(about, path, kind, newest)


def write_policy(path: Path, network: Network) -> None:
    about = stamp("policy", VERSION) | {
        "environment": ENVIRONMENT,
        "kind": network.kind,
        "decide": network.decide,
        "observation": network.observation,
        "layout": _layout(network.observation),
        "activation": network.activation,
        "plays": "sample" if network.sample else "likeliest",
        "hidden_fields": list(network.hidden_fields),
        "trained_on": list(network.trained_on),
        "training": dict(network.training),
    }
    if isinstance(network, RecurrentNetwork):
        about["core"] = network.core
    write_tensors(path, network.tensors, about)


def read_policy(path: Path, with_own_core: Callable[..., Network] | None = None) -> Network:
    """Load a policy file, without running any code from it.

    A network with a user's core needs that core's code. The caller brings it, as `with_own_core`.
    """
    tensors, about = read_tensors(path, "policy", VERSION, MAX_POLICY_BYTES)
    with blaming(path, unless=(CoreError,)):
        about = migrate_policy(about, tensors)
        choice("environment", about["environment"], [ENVIRONMENT])
        level = parse_level(about["observation"])
        if about["layout"] != _layout(level):
            raise InputError(f"its fields are not those of the {level!r} level")
        for options in about["trained_on"]:
            Options.parse(options)
        if (stated := dict(about["training"]).get("plays_on")) is not None:
            about["training"]["plays_on"] = parse_table_range("plays_on", stated)
        make: Callable[..., Network] | None = KINDS[choice("kind", about["kind"], KINDS)]
        more = {"core": about["core"]} if make is RecurrentNetwork else {}
        if more and about["core"] not in BUILT_IN_CORES:
            make = with_own_core
        if make:
            return make(
                {name: _playable(name, tensor) for name, tensor in tensors.items()},
                level,
                choice("activation", about["activation"], ACTIVATIONS),
                choice("way to play", about["plays"], ["likeliest", "sample"]) == "sample",
                [choice("field", name, about["layout"]) for name in items(about["hidden_fields"])],
                list(about["trained_on"]),
                dict(about["training"]),
                name=str(path),
                decide=parse_decide(about["decide"]),
                **more,
            )
    agent = path.with_name(AGENT_FILE)
    raise InputError(
        f"{path} needs the core {shown(about['core'])}, which is code. To run that code, name "
        f"the agent as {agent if agent.exists() else f'RUN/{AGENT_FILE}'}:policy"
    )


def _playable(name: str, tensor: np.ndarray) -> np.ndarray:
    """Check that a tensor is finite, and make it float32 unless it is of a user's core."""
    if not name.startswith("core."):
        if np.iscomplexobj(tensor):
            raise InputError(f"its {name} is not real")
        with np.errstate(over="ignore"):
            tensor = tensor.astype(np.float32)
    if not np.isfinite(tensor).all():
        raise InputError("it has weights that are not finite in single precision")
    return tensor


def _layout(level: str) -> dict[str, list[int]]:
    return {name: [where.start, where.stop] for name, where in LEVELS[level].slices.items()}
