"""How a policy reaches a worker process."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import cloudpickle

from ers_agents.loading import KnownAgent, digest_of, know_agent
from ers_env import InputError, make_policy
from ers_env.policy import PolicyLike, name_of


class LoadedAgent:
    """An agent's policy, loaded once here. Pickled, it arrives as a copy or is loaded again.

    Code that the user named is loaded again, as it may hold anything. A network from a file is
    copied, as its training may have overwritten the file since.
    """

    def __init__(self, agent: PolicyLike | os.PathLike[str]) -> None:
        self._name = agent if isinstance(agent, str) else None
        if isinstance(agent, str | os.PathLike):
            self.known = know_agent(agent)
        else:
            self.known = KnownAgent(make_policy(agent), "", True, {}, "")
        self.policy = self.known.policy

    def __reduce__(self) -> tuple[Callable[..., "LoadedAgent"], tuple[Any, ...]]:
        if self._name and self.known.is_code:
            return _load_again, (self._name, self.known.entry, self.known.files, self.known.digest)
        try:
            return _unpack, (name_of(self.policy), cloudpickle.dumps(self.policy))
        except Exception as error:
            raise _cannot_travel(name_of(self.policy), error) from error


Agent: TypeAlias = PolicyLike | os.PathLike[str] | LoadedAgent


def _load_again(agent: str, entry: str, files: dict[str, Path], digest: str) -> LoadedAgent:
    loaded = LoadedAgent(agent)
    if files and digest_of(entry, files) != digest:
        raise InputError(f"{agent} was changed while it played: give the command again")
    return loaded


def _unpack(name: str, pickled: bytes) -> LoadedAgent:
    try:
        return LoadedAgent(cloudpickle.loads(pickled))
    except Exception as error:
        raise _cannot_travel(name, error) from error


def _cannot_travel(name: str, error: Exception) -> InputError:
    return InputError(
        f"policy {name!r} cannot be sent to a worker ({error}): name it as file.py:object, "
        "or use workers=1"
    )
