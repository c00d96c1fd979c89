"""Checkpoints: one safetensors file with all that training needs to go on. No pickle."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from ers_agents.policy_file import read_tensors, write_tensors
from ers_env import InputError
from ers_env.files import stamp
from ers_training.learn.league import League
from ers_training.runs.curves import COLUMNS

VERSION = 1
MOMENTS = [(kind, part) for kind in ("obs_rms", "ret_rms") for part in ("mean", "var", "count")]


def write_checkpoint(path: Path, model: Any, league: League, curves: np.ndarray) -> None:
    tensors = {f"policy/{name}": value for name, value in model.policy.state_dict().items()}
    for index, state in model.policy.optimizer.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": value for name, value in state.items()}
    arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
    for kind, part in MOMENTS:
        arrays[f"{kind}/{part}"] = np.array(getattr(getattr(model.env, kind), part), np.float64)
    about = stamp("checkpoint", VERSION) | {"league": league.state()}
    write_tensors(path, arrays | {"curves": curves}, about)


def restore_checkpoint(path: Path, model: Any, league: League) -> np.ndarray:
    """Put the stored state into `model` and `league`, and return the curves so far."""
    arrays, about = read_tensors(path, "checkpoint", VERSION)

    def tensors(prefix: str) -> dict[str, torch.Tensor]:
        names = [name for name in arrays if name.startswith(prefix)]
        return {name.removeprefix(prefix): torch.tensor(arrays[name]) for name in names}

    try:
        model.policy.load_state_dict(tensors("policy/"))
        optimiser = model.policy.optimizer.state_dict()
        states = {n: tensors(f"optimiser/{n}/") for n in optimiser["param_groups"][0]["params"]}
        model.policy.optimizer.load_state_dict(optimiser | {"state": states})
        for kind, part in MOMENTS:
            setattr(getattr(model.env, kind), part, arrays[f"{kind}/{part}"].copy())
        league.restore(about["league"])
        return arrays["curves"].reshape(-1, len(COLUMNS))
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} is damaged, or from another run: {error}") from None
