"""A digest that changes when an agent does, so that its old rows are never taken for new ones."""

import hashlib
import inspect
import os
import re
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from ers_agents.network import Network
from ers_env import Options, Policy
from ers_env.files import read_bytes
from ers_training.judge.matches import Fixture, play

_TRIAL = Options(num_players=2, max_cycles=1000)

# Release 0.1 hashed the file that defined a built-in policy. Those bytes stay in the digest as a
# constant, so its folders are recognised however our source changes. Later classes need none.
_SALTS = Path(__file__).with_name("fingerprint_salts.zip")
_SALTED = {
    "heuristics": ("Never", "Random", "Reflex", "Sloppy", "Risk", "Gambler", "Counter"),
    "held_out": ("Shark", "Hothead", "Miser"),
    "network": ("Network",),
    "counting": ("CountingNetwork",),
}


def fingerprint(agent: str, policy: Policy) -> str:
    """Of its name with its parameters, its weights, its play in a few short games and, unless it
    is built in, its source.

    The games catch what the rest cannot, such as weights that a user's own code loads. They are
    left out for a policy that does not repeat itself, which could otherwise never resume.
    """
    digest = hashlib.sha256(os.fsencode(agent))
    if isinstance(policy, Network):
        digest.update(repr(policy).encode())
        for _, tensor in sorted(policy.tensors.items()):
            digest.update(tensor.tobytes())
    definition = getattr(policy, "function", type(policy))
    built_in = False
    if (script := Path(agent.rpartition(":")[0])).suffix.lower() == ".py":
        digest.update(b"".join(_sources(script)))
    elif built_in := str(getattr(definition, "__module__", "")).startswith("ers_agents."):
        digest.update(_salt(definition.__name__))
    else:
        with suppress(OSError, TypeError):  # a package may ship no source
            digest.update(Path(inspect.getfile(definition)).read_bytes())
    trial = _trial(policy)
    if built_in or trial == _trial(policy):
        digest.update(trial)
    return digest.hexdigest()[:16]


def _salt(class_name: str) -> bytes:
    with ZipFile(_SALTS) as salts:
        return b"".join(salts.read(salt) for salt, names in _SALTED.items() if class_name in names)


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
