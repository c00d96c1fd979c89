"""The agents that a run's settings name, and whether it may train with them."""

from typing import NamedTuple, TypeGuard

from ers_agents import load_agent
from ers_agents.held_out import HELD_OUT, HELD_OUT_NETWORKS, held_out_name
from ers_agents.network import Network
from ers_agents.recall import RecurrentNetwork, StackingNetwork
from ers_env import InputError, Policy
from ers_env.parsing import refuse
from ers_training.settings import Training


class Agents(NamedTuple):
    opponents: list[Policy]
    teacher: Policy | None  # to imitate
    start: Network | None  # to start from


def load_agents(training: Training, held_out_too: bool = False) -> Agents:
    teacher = load_agent(training.imitate) if training.imitate else None
    agents = Agents(list(map(load_agent, training.against)), teacher, _load_start(training))
    for policy in (*agents.opponents, teacher, agents.start):
        if not held_out_too and (name := held_out_name(policy)):
            raise InputError(
                f"{name} is held out for ers bench: train with any agent but "
                f"{', '.join(HELD_OUT + HELD_OUT_NETWORKS)}"
            )
    return agents


def can_go_on_training(policy: Policy) -> TypeGuard[Network]:
    if not isinstance(policy, Network) or isinstance(policy, StackingNetwork):
        return False
    if policy.tensors.keys() & {"lstm.weight", "bounds"}:
        return False
    return (policy.decide, policy.activation) == ("event", "relu")


def _load_start(training: Training) -> Network | None:
    if not training.start_from:
        return None
    start = load_agent(training.start_from)
    if not (isinstance(start, RecurrentNetwork) or can_go_on_training(start)):
        allowed = "a network of event steps without a stack, such as ers train makes"
        raise refuse("start_from", allowed, training.start_from)
    if isinstance(start, RecurrentNetwork) != training.recurrent:
        needed = "false" if training.recurrent else "true"
        raise InputError(f"{training.start_from} needs --recurrent {needed}")
    if isinstance(start, RecurrentNetwork) and bool(start.window) != bool(training.attention):
        raise InputError(f"{training.start_from} needs --attention {start.window}")
    if start.observation != training.observation:
        raise InputError(f"{training.start_from} needs --observation {start.observation}")
    return start
