"""Widen the LSTM and the hidden layer of a network from climb.toml, without changing its play.

A new unit gets random weights in and zeros out, so it counts for nothing until it is trained.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from ers_agents import load_agent
from ers_agents.policy_file import write_policy
from ers_agents.recall import RecurrentNetwork
from ers_env import InputError
from ers_training.output.targets import check_target, irreplaceable

UNITS, GATES = 128, 4


def widen(run: Path, out: Path) -> None:
    check_target("--out", out, irreplaceable(".safetensors"))
    network = load_agent(run)
    if not (isinstance(network, RecurrentNetwork) and network.core == "lstm" and network.window):
        raise InputError(f"{run} must be an LSTM with attention")
    tensors, rng = dict(network.tensors), np.random.default_rng(0)
    (embedded, hidden, *_), units = network.hidden_layers(), tensors["lstm.bias"].size // GATES
    if max(hidden, units) > UNITS:
        raise InputError(f"{run} must have at most {UNITS} units in a layer")

    def add_inputs(layer: str, place: int, count: int) -> None:
        tensors[f"{layer}.weight"] = np.insert(tensors[f"{layer}.weight"], [place] * count, 0, 0)

    def add_outputs(layer: str, groups: int) -> None:
        rows = np.vstack([tensors[f"{layer}.weight"], tensors[f"{layer}.bias"]])
        rows = rows.reshape(len(rows), groups, -1)
        new = rng.normal(0, 0.5 / len(rows) ** 0.5, (len(rows), groups, UNITS - rows.shape[2]))
        rows = np.concatenate([rows, new], axis=2, dtype=np.float32).reshape(len(rows), -1)
        tensors[f"{layer}.weight"], tensors[f"{layer}.bias"] = rows[:-1], rows[-1]

    for layer in "lstm", "attention", "dense.0":
        add_inputs(layer, embedded + units, UNITS - units)
    add_inputs("dense.1", hidden, UNITS - hidden)
    add_outputs("lstm", GATES)
    add_outputs("dense.0", 1)
    write_policy(out, replace(network, tensors=tensors))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run folder or a policy file")
    parser.add_argument("--out", type=Path, required=True, help="a new policy file")
    try:
        widen(**vars(parser.parse_args()))
    except InputError as error:
        parser.error(str(error))
