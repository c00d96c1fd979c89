"""The agents that a run's settings name, and whether it may train with them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeGuard

from ers_agents.held_out import HELD_OUT, HELD_OUT_NETWORKS, held_out_name
from ers_agents.loading import POLICY_FILE, agent_path, know_agent
from ers_agents.network import Network
from ers_agents.recall import BUILT_IN_CORES, RecurrentNetwork
from ers_env import InputError, Policy
from ers_env.parsing import refuse
from ers_training.cores.naming import CoreName
from ers_training.settings import Training

if TYPE_CHECKING:
    from ers_training.cores.own import OwnCore


class Agents(NamedTuple):
    opponents: list[Policy]
    teacher: Policy | None  # the agent that the run imitates
    start: Network | None  # the network that the run starts from
    core: "OwnCore | None"  # the user's own memory, if the run has one
    digests: set[str]  # these identify the opponents, teacher and start, whatever their names


def load_agents(training: Training, held_out_too: bool = False) -> Agents:
    digests: set[str] = set()

    def load(name: str) -> Policy:
        digests.add((known := know_agent(name)).digest)
        return known.policy

    teacher = load(training.imitate) if training.imitate else None
    core = _load_core(training)
    start = _load_start(training, core, load)
    agents = Agents(list(map(load, training.against)), teacher, start, core, digests)
    for policy in (*agents.opponents, teacher, start):
        if not held_out_too and (name := held_out_name(policy)):
            raise InputError(
                f"{name} is held out for ers bench: train with any agent but "
                f"{', '.join(HELD_OUT + HELD_OUT_NETWORKS)}"
            )
    return agents


def can_go_on_training(policy: Policy) -> TypeGuard[Network]:
    if not isinstance(policy, Network) or policy.kind not in ("plain", "counting"):
        return False
    if policy.tensors.keys() & {"lstm.weight", "bounds"}:
        return False
    return (policy.decide, policy.activation) == ("event", "relu")


def _load_core(training: Training) -> "OwnCore | None":
    if not training.core or training.core in BUILT_IN_CORES:
        return None
    from ers_training.cores.own import OwnCore  # torch is slow to import

    return OwnCore(CoreName.parse(training.core), checked_with=training.layers[0])


def _load_start(
    training: Training, core: "OwnCore | None", load: Callable[[str], Policy]
) -> Network | None:
    if not training.start_from:
        return None
    path, inside = agent_path(training.start_from)
    if core and path and inside is None:  # only its weights are needed
        start: Policy = core.read_policy(path / POLICY_FILE if path.is_dir() else path)
    else:
        start = load(training.start_from)
    if not (isinstance(start, RecurrentNetwork) or can_go_on_training(start)):
        allowed = "a network of event steps without a stack, such as ers train makes"
        raise refuse("start_from", allowed, training.start_from)
    if isinstance(start, RecurrentNetwork) != training.recurrent:
        needed = "false" if training.recurrent else "true"
        raise InputError(f"{training.start_from} needs --recurrent {needed}")
    if isinstance(start, RecurrentNetwork):
        if bool(start.window) != bool(training.attention):
            raise InputError(f"{training.start_from} needs --attention {start.window}")
        if start.core != training.core and (start.core in BUILT_IN_CORES or not core):
            raise InputError(f"{training.start_from} needs --core {start.core}")
    if not start.can_take(training.observation):
        raise InputError(f"{training.start_from} needs --observation {start.observation}")
    return start
