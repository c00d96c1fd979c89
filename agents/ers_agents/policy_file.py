"""Policy files: an actor's tensors as safetensors, with JSON metadata. No code, no torch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from ers_agents.counting import CountingNetwork
from ers_agents.network import ACTIVATIONS, Network
from ers_agents.recall import RecurrentNetwork, StackingNetwork
from ers_env import InputError, Options
from ers_env.actions import parse_decide
from ers_env.files import MAX_FILE_BYTES, damaged, parse_stamped, read_bytes, stamp, write_whole
from ers_env.layout import LEVELS, parse_level
from ers_env.parsing import choice, items

VERSION = 2  # adds `decide`. A tick policy needs nothing new, so it is written as version 1
ENVIRONMENT = "ers_v0"
MAX_POLICY_BYTES = 2**30  # above that of the largest network that `ers train` makes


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
    about = stamp("policy", 1) | {
        "environment": ENVIRONMENT,
        "observation": network.observation,
        "layout": _layout(network.observation),
        "activation": network.activation,
        "plays": "sample" if network.sample else "likeliest",
        "hidden_fields": list(network.hidden_fields),
        "trained_on": list(network.trained_on),
        "training": dict(network.training),
    }
    if network.decide != "tick":
        about |= stamp("policy", VERSION) | {"decide": network.decide}
    write_tensors(path, network.tensors, about)


def read_policy(path: Path) -> Network:
    tensors, about = read_tensors(path, "policy", VERSION, MAX_POLICY_BYTES)
    try:
        choice("environment", about["environment"], [ENVIRONMENT])
        level = parse_level(about["observation"])
        if about["layout"] != _layout(level):
            raise InputError(f"its fields are not those of the {level!r} level")
        if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise InputError("it has weights that are not finite")
        for options in about["trained_on"]:
            Options.parse(options)
        decide = parse_decide(about["decide"]) if about["version"] > 1 else "tick"
        return kind_of(tensors, level, decide)(
            {name: tensor.astype(np.float32) for name, tensor in tensors.items()},
            level,
            choice("activation", about["activation"], ACTIVATIONS),
            choice("way to play", about["plays"], ["likeliest", "sample"]) == "sample",
            [choice("field", name, LEVELS[level].fields) for name in items(about["hidden_fields"])],
            list(about["trained_on"]),
            dict(about["training"]),
            name=str(path),
            decide=decide,
        )
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise damaged(path, error) from None


def kind_of(tensors: Mapping[str, np.ndarray], level: str, decide: str) -> type[Network]:
    """The class that plays these tensors."""
    if any(name.startswith("memory.") for name in tensors):
        return CountingNetwork
    if decide == "tick":
        return Network
    if "embed.weight" in tensors:
        return RecurrentNetwork
    stacks = "lstm.weight" not in tensors and len(tensors["dense.0.weight"]) > LEVELS[level].width
    return StackingNetwork if stacks else Network


def _layout(level: str) -> dict[str, list[int]]:
    return {name: [where.start, where.stop] for name, where in LEVELS[level].slices.items()}
