"""A core of the user's own: its code, the agent that plays it, and what a run keeps of both."""

import json
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import torch

from ers_agents.loading import POLICY_FILE, digest_of, script_object
from ers_agents.network import Network
from ers_agents.policy_file import AGENT_FILE, read_policy
from ers_agents.recall import RecurrentNetwork
from ers_env import InputError, Public
from ers_env.files import read_bytes, write_whole
from ers_env.parsing import command_line
from ers_training.cores.check import check_core
from ers_training.cores.core import Core
from ers_training.cores.naming import CODE_FOLDER, CoreName

# Stored runs make this call, so it can never change.
AGENT = '''\
"""This run's agent. It needs PyTorch, and runs the code in {folder}/."""

from ers_training.cores.own import trained_agent

policy = trained_agent(__file__, {core})
'''


class OwnCore:
    """Runs the user's file, and keeps in `files` the bytes of each file that the core needs."""

    def __init__(self, name: CoreName, checked_with: int | None = None) -> None:
        """If `checked_with` gives a number of inputs, the core must pass `check_core`."""
        assert name.path
        with script_object(name.path, name.name) as (script, self._class):
            self._script = script
            self.name = name._replace(path=Path(script.path.name))
            if checked_with:  # this also notes the files that the core reads as it is made
                check_core(partial(self.make, checked_with))
        self.files = {name: read_bytes(path, "file") for name, path in script.files().items()}

    def make(self, inputs: int) -> Core:
        make = partial(self._class, inputs, **self.name.parameters)
        return Core(str(self.name), make, inputs, self._script.running)

    def read_policy(self, path: Path) -> Network:
        network = read_policy(path, partial(OwnCoreNetwork, code=self))
        # Runs are seeds of one method if their cores have the same source, wherever that lay.
        source = digest_of(str(self.name), self._script.files())
        network.training = {**network.training, "core": source}
        return network

    def copy_into(self, run: Path) -> None:
        for name, content in self.files.items():
            write_whole(run / CODE_FOLDER / name, content)
        name = json.dumps(str(self.name), ensure_ascii=False)
        write_whole(run / AGENT_FILE, AGENT.format(folder=CODE_FOLDER, core=name))

    def refuse_other_code(self, run: Path) -> None:
        """Refuse to resume `run` with any code but that with which it began."""
        for name, content in self.files.items():
            copy = run / CODE_FOLDER / name
            if not copy.is_file() or copy.read_bytes() != content:
                raise InputError(
                    f"cannot resume {run}: its core's {name} has changed. Name the run's own "
                    f"copy, in {run / CODE_FOLDER}, or begin another run with --start-from {run}"
                )


@dataclass(eq=False)
class OwnCoreNetwork(RecurrentNetwork):
    """Plays the user's core in PyTorch, and the layers around it in NumPy."""

    code: OwnCore = field(repr=False, kw_only=True)

    def _check_core(self, inputs: int) -> int:
        with torch.random.fork_rng(devices=[]):  # a run's evaluations must not change its course
            self._core = self.code.make(inputs)
        self._core.take_weights(self.tensors)
        self._core.module.eval()
        return self._core.width

    def start(self, public: Public) -> None:
        super().start(public)
        self._state = self._core.blank(public.num_ids)

    @torch.no_grad()
    def _recall(self, embedded: np.ndarray, ids: np.ndarray) -> np.ndarray:
        x, starts = torch.tensor(embedded)[None], torch.tensor(self._ages[ids] == 0)[None]
        rows = torch.tensor(ids, dtype=torch.int64)
        outputs, state = self._core(x, starts, tuple(part[rows] for part in self._state))
        for part, new in zip(self._state, state, strict=True):
            part[rows] = new
        return outputs[0].numpy()


def trained_agent(agent_file: str, core: str) -> Network:
    """Load the agent of the run that holds `agent_file`."""
    run = Path(agent_file).parent
    name = CoreName.parse(core).copy_in(run)
    if not (run / POLICY_FILE).exists():
        resume = command_line("ers", "train", "--resume", "--out", run, "--core", name)
        raise InputError(f"the run {run} has not finished: {resume}")
    return OwnCore(name).read_policy(run / POLICY_FILE)
