"""How a policy reaches a worker process."""

import os
import pickle
from collections.abc import Callable
from typing import Any, TypeAlias

from ers_agents import load_agent
from ers_agents.loading import agent_path
from ers_agents.network import Network
from ers_env import InputError, Policy
from ers_env.files import read_bytes
from ers_env.policy import PolicyLike, name_of


class LoadedAgent:
    """An agent's policy, loaded once here. Pickled, it arrives as a copy or is loaded again.

    Code that the user named is loaded again, as it may hold anything. A network from a file is
    copied, as its training may have overwritten the file since.
    """

    def __init__(self, agent: PolicyLike | os.PathLike[str]) -> None:
        self._agent = agent
        self.policy: Policy = load_agent(agent)
        self._script = _script(agent)

    def __reduce__(self) -> tuple[Callable[..., "LoadedAgent"], tuple[Any, ...]]:
        is_code = self._script is not None or not isinstance(self.policy, Network)
        if isinstance(self._agent, str) and is_code:
            return _load_again, (self._agent, self._script)
        try:
            return _unpack, (name_of(self.policy), pickle.dumps(self.policy))
        except Exception as error:
            raise _cannot_travel(name_of(self.policy), error) from error


Agent: TypeAlias = PolicyLike | os.PathLike[str] | LoadedAgent


def _script(agent: object) -> bytes | None:
    path, name = agent_path(agent) if isinstance(agent, str) else (None, None)
    return read_bytes(path, "Python file") if path and name else None


def _load_again(agent: str, script: bytes | None) -> LoadedAgent:
    if _script(agent) != script:
        raise InputError(f"{agent} was changed while it played: give the command again")
    return LoadedAgent(agent)


def _unpack(name: str, pickled: bytes) -> LoadedAgent:
    try:
        return LoadedAgent(pickle.loads(pickled))
    except Exception as error:
        raise _cannot_travel(name, error) from error


def _cannot_travel(name: str, error: Exception) -> InputError:
    return InputError(
        f"policy {name!r} cannot be sent to a worker ({error}): name it as file.py:object, "
        "or use workers=1"
    )
