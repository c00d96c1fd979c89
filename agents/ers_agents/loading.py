"""An agent from what users type: a name, a run folder, a policy file or `file.py:object`."""

import hashlib
import inspect
import json
import os
import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ers_agents.heuristics import Baseline
from ers_agents.network import Network
from ers_agents.policy_file import read_policy
from ers_agents.scripts import Script
from ers_env import InputError, Policy, make_policy
from ers_env.parsing import command_line, spelling, unknown
from ers_env.policy import PolicyLike, policy_names
from ers_env.stored import read_stamped

RUN_FILE, POLICY_FILE = "run.json", "policy.safetensors"
RUN_VERSION = 1


class KnownAgent(NamedTuple):
    """A loaded agent, with what identifies it, however its name was spelt."""

    policy: Policy
    digest: str  # a hash of its name and parameters, or of its files
    is_code: bool  # code can read anything, so an equal digest does not prove that it is the same
    files: Mapping[str, Path]  # the files that a copy of it needs, by their paths in the copy
    entry: str  # its name in such a copy, or its registered name


def load_agent(agent: PolicyLike | os.PathLike[str]) -> Policy:
    """Load the policy that `agent` names. Only `file.py:object` runs the user's code."""
    return know_agent(agent).policy if isinstance(agent, str | os.PathLike) else make_policy(agent)


def know_agent(agent: str | os.PathLike[str]) -> KnownAgent:
    """Load `agent`, and work out its digest and its files."""
    text = os.fspath(agent)
    path, name = agent_path(text) if isinstance(agent, str) else (Path(text), None)
    if path is None:
        known = _registered(text)
    else:
        known = _stored(path) if name is None else _code(path, name)
    with suppress(AttributeError):  # a user's class may be frozen, or have slots and keep its name
        object.__setattr__(known.policy, "name", text)
    return known


def read_run(folder: Path) -> dict[str, Any]:
    """Read the record in a run folder."""
    path = folder / RUN_FILE
    if not path.exists():
        raise InputError(f"{folder} is not a run folder: it has no {RUN_FILE}")
    return read_stamped(path, "run", RUN_VERSION)


def agent_path(text: str) -> tuple[Path | None, str | None]:
    """Return the file or folder that `text` names, if any, and the object in a Python file.

    A registered name wins over a folder called the same; write `./name` for the folder.
    """
    if code := re.fullmatch(r"(.*\.py)(?::([^/\\]*))?", text, re.IGNORECASE | re.DOTALL):
        return Path(code[1]), code[2] or ""
    start = text.partition(":")[0]
    if spelling(start) in map(spelling, policy_names()):
        return None, None
    without_parameters = re.sub(r":[^/\\=]*=.*", "", text)  # these may hold slashes
    looks_like_path = "." in start or re.search(r"[/\\]", without_parameters)
    return (Path(text) if looks_like_path or os.path.lexists(text) else None), None


@contextmanager
def script_object(path: Path, name: str) -> Iterator[tuple[Script, Any]]:
    """Run a user's file, and yield one of its objects. Report errors, the block's too, by line."""
    try:
        script = Script(path)
        if not hasattr(script.module, name):
            found = vars(script.module).items()
            own = [key for key, value in found if callable(value) or hasattr(value, "act")]
            raise unknown(f"object in {path}", name, own)
        with script.running():
            yield script, getattr(script.module, name)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        cause = cause_and_line(error, lambda file: file.parent == path.resolve().parent)
        raise InputError(f"{path}:{name} failed to load: {cause}") from error


def cause_and_line(error: BaseException, is_users: Callable[[Path], bool]) -> str:
    """Describe an error, with the last line of the user's files that led to it."""
    frames = traceback.extract_tb(error.__traceback__)[1:]  # the first is the one that caught it
    places = [(Path(frame.filename), frame.lineno) for frame in frames]
    lines = [f" ({file.name}, line {line})" for file, line in places if is_users(file)]
    return f"{type(error).__name__}: {error}{lines[-1] if lines else ''}"


def digest_of(label: str, files: Mapping[str, Path] = {}) -> str:
    digest = hashlib.sha256(json.dumps([label, *files]).encode())
    for path in files.values():
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _registered(text: str) -> KnownAgent:
    policy, name = make_policy(text), spelling(text.partition(":")[0])
    if is_built_in(policy):
        parameters = vars(policy) if isinstance(policy, Baseline) else {}
        return KnownAgent(policy, digest_of(json.dumps([name, parameters])), False, {}, text)
    digest = digest_of(text)
    with suppress(OSError, TypeError):  # another package may ship no source
        source = inspect.getfile(getattr(policy, "function", type(policy)))
        digest = digest_of(text, {"source": Path(source)})
    return KnownAgent(policy, digest, True, {}, text)


def is_built_in(policy: Policy) -> bool:
    """Tell whether a policy is one of our rules or networks, which run no user's code."""
    return isinstance(policy, Baseline | Network) and policy.__module__.startswith("ers_agents.")


def _stored(path: Path) -> KnownAgent:
    if os.path.isdir(path):  # noqa: PTH112 (`Path.is_dir` can raise)
        read_run(path)
        if not (path / POLICY_FILE).exists():
            resume = command_line("ers", "train", "--resume", "--out", path)
            raise InputError(f"the run {path} has not finished: {resume}")
        path /= POLICY_FILE
    files = {POLICY_FILE: path}
    return KnownAgent(read_policy(path), digest_of("", files), False, files, POLICY_FILE)


def _code(path: Path, name: str) -> KnownAgent:
    if not name:
        raise InputError(f"say which object of {path} is the policy, as in {path}:my_policy")
    with script_object(path, name) as (script, found):
        policy = make_policy(found)
    if not is_built_in(policy):
        with suppress(TypeError):  # a few classes, such as SimpleNamespace, cannot be replaced
            object.__setattr__(policy, "__class__", _playing_in(script, type(policy)))
    files, entry = script.files(), f"{script.path.name}:{name}"
    return KnownAgent(policy, digest_of(entry, files), True, files, entry)


def _playing_in(script: Script, kind: type) -> type:
    """Subclass a policy's class, so that it finds its script's modules whenever it is called."""

    def in_script(name: str) -> Callable[..., Any]:
        def method(self: Any, *arguments: Any, **keywords: Any) -> Any:
            with script.running():
                return getattr(super(subclass, self), name)(*arguments, **keywords)

        return method

    body: dict[str, Any] = {"__slots__": (), "__module__": script.module.__name__}
    for name in "start", "new_game", "act", "plan":
        if getattr(kind, name, None) not in (None, getattr(Policy, name)):
            body[name] = in_script(name)
    subclass: Any = type(kind.__name__, (kind,), body | {"__qualname__": "_ers_policy"})
    vars(script.module)["_ers_policy"] = subclass  # pickle looks for a class under its name
    return subclass
