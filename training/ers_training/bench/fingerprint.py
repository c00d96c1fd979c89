"""A digest that changes when an agent does, so that its old rows are never taken for new ones."""

import hashlib
import inspect
import os
import re
from contextlib import suppress
from pathlib import Path

from ers_agents.network import Network
from ers_env import Options, Policy
from ers_env.files import read_bytes
from ers_training.matches import Fixture, play

_TRIAL = Options(num_players=2, max_cycles=1000)


def fingerprint(agent: str, policy: Policy) -> str:
    """Of its name, its weights or source, and its play in a few short games.

    The games catch what the rest cannot, such as weights that a user's own code loads. They are
    left out for a policy that does not repeat itself, which could otherwise never resume.
    """
    digest = hashlib.sha256(os.fsencode(agent))
    if isinstance(policy, Network):
        digest.update(repr(policy).encode())
        for _, tensor in sorted(policy.tensors.items()):
            digest.update(tensor.tobytes())
    if (script := Path(agent.rpartition(":")[0])).suffix.lower() == ".py":
        for source in _sources(script):
            digest.update(source)
    else:
        with suppress(OSError, TypeError):  # a package may ship no source
            definition = getattr(policy, "function", type(policy))
            digest.update(Path(inspect.getfile(definition)).read_bytes())
    if (trial := _trial(policy)) == _trial(policy):
        digest.update(trial)
    return digest.hexdigest()[:16]


def _sources(script: Path) -> list[bytes]:
    """The script, and each Python file beside it that it or one of those mentions."""
    beside = {os.fsencode(path.stem): path for path in script.parent.glob("*.py")}
    sources = [read_bytes(script, "Python file")]
    for source in sources:
        for word in sorted(beside.keys() & set(re.findall(rb"[\w\x80-\xff]+", source))):
            sources.append(read_bytes(beside.pop(word), "Python file"))
    return sources


def _trial(policy: Policy) -> bytes:
    [played] = play([Fixture([policy, "reflex"])], _TRIAL, games=64, seed=0)
    return played.games.tobytes() + played.timing.tobytes()
