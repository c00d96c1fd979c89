"""An agent from what users type: a name, a run folder, a policy file or `file.py:object`."""

import hashlib
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from ers_agents.policy_file import read_policy
from ers_env import InputError, Policy, make_policy
from ers_env.files import parse_stamped, read_text
from ers_env.parsing import command_line, spelling, unknown
from ers_env.policy import PolicyLike, policy_names

RUN_FILE, POLICY_FILE = "run.json", "policy.safetensors"
RUN_VERSION = 1


def load_agent(agent: PolicyLike | os.PathLike[str]) -> Policy:
    """The policy that `agent` stands for. Only `file.py:object` runs the user's code."""
    if not isinstance(agent, str | os.PathLike):
        return make_policy(agent)
    text = os.fspath(agent)
    policy = _load(text, is_path=not isinstance(agent, str))
    with suppress(AttributeError):  # a user's class may be frozen, or have slots and keep its name
        object.__setattr__(policy, "name", text)
    return policy


def read_run(folder: Path) -> dict[str, Any]:
    """What a run folder says of itself."""
    path = folder / RUN_FILE
    if not path.exists():
        raise InputError(f"{folder} is not a run folder: it has no {RUN_FILE}")
    return parse_stamped(read_text(path, "run file"), path, "run", RUN_VERSION)


def agent_path(text: str) -> tuple[Path | None, str | None]:
    """The file or folder that `text` names, if any, and the object in a Python file.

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


def _load(text: str, is_path: bool) -> Policy:
    path, name = (Path(text), None) if is_path else agent_path(text)
    if path is None:
        return make_policy(text)
    if name is not None:
        return _load_object(path, name)
    if not os.path.isdir(path):  # noqa: PTH112 (this one never raises)
        return read_policy(path)
    read_run(path)
    if not (path / POLICY_FILE).exists():
        resume = command_line("ers", "train", "--resume", "--out", path)
        raise InputError(f"the run {path} has not finished: {resume}")
    return read_policy(path / POLICY_FILE)


def _load_object(path: Path, name: str) -> Policy:
    if not name:
        raise InputError(f"say which object of {path} is the policy, as in {path}:my_policy")
    source = read_text(path, "Python file")  # not imported, as cached bytecode can be stale
    # A name of its own, so that a file called random.py hides no module.
    module_name = "ers_user_" + hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]
    module = sys.modules[module_name] = ModuleType(module_name)
    module.__file__ = str(path.resolve())
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # for the files beside it
    try:
        exec(compile(source, module.__file__, "exec"), vars(module))
        if not hasattr(module, name):
            own = [
                key
                for key, value in vars(module).items()
                if callable(value) or hasattr(value, "act")
            ]
            raise unknown(f"object in {path}", name, own)
        return make_policy(getattr(module, name))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{path}:{name} failed to load: {type(error).__name__}: {error}"
        ) from error
