"""Checkpoints: one safetensors file with all that training needs to go on. No pickle."""

from pathlib import Path

import numpy as np
import torch

from ers_agents.policy_file import write_tensors
from ers_env import InputError
from ers_env.stored import stamp
from ers_training.learn.league import League
from ers_training.learn.learner import Learner
from ers_training.runs.curves import CHECKPOINT_VERSION, COLUMNS, read_checkpoint


def write_checkpoint(path: Path, learner: Learner, league: League, curves: np.ndarray) -> None:
    arrays = learner.state()
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError(
            f"training has diverged, and {path} is left as it was: lower --learning-rate"
        )
    about = stamp("checkpoint", CHECKPOINT_VERSION) | {"league": league.state()}
    write_tensors(path, arrays | {"curves": curves}, about)


def restore_checkpoint(path: Path, learner: Learner, league: League) -> np.ndarray:
    """Put the stored state into `learner` and `league`, and return the curves so far."""
    arrays, about = read_checkpoint(path)
    try:
        curves = arrays.pop("curves").reshape(-1, len(COLUMNS))
        for name, array in (arrays | {"curves": curves[:, :2]}).items():
            if not np.isfinite(array).all():
                raise ValueError(f"its {name} is not finite")
        for name, array in learner.state().items():
            if arrays[name].shape != array.shape:
                raise ValueError(f"its {name} has shape {arrays[name].shape}, not {array.shape}")
        learner.restore(arrays)
        league.restore(about["league"])
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} is damaged, or from another run: {error}") from None
    return curves


def torch_state(
    network: torch.nn.Module, optimiser: torch.optim.Optimizer
) -> dict[str, np.ndarray]:
    tensors = {f"policy/{name}": value for name, value in network.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": value for name, value in state.items()}
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def restore_torch_state(
    arrays: dict[str, np.ndarray], network: torch.nn.Module, optimiser: torch.optim.Optimizer
) -> None:
    def tensors(prefix: str) -> dict[str, torch.Tensor]:
        names = [name for name in arrays if name.startswith(prefix)]
        return {name.removeprefix(prefix): torch.tensor(arrays[name]) for name in names}

    network.load_state_dict(tensors("policy/"))
    states = {}
    for index, weights in enumerate(optimiser.param_groups[0]["params"]):
        states[index] = state = tensors(f"optimiser/{index}/")
        shapes = {"step": (), "exp_avg": weights.shape, "exp_avg_sq": weights.shape}
        if state and {name: tensor.shape for name, tensor in state.items()} != shapes:
            raise ValueError(f"its optimiser/{index} does not fit the network")
    optimiser.load_state_dict(optimiser.state_dict() | {"state": states})
