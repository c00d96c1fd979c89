"""An agent from what users type: a name, a run folder, a policy file or `file.py:object`."""

import hashlib
import importlib.util
import os
import re
import sys
from pathlib import Path
from typing import Any

from ers_agents.policy_file import read_policy
from ers_env import InputError, Policy, make_policy
from ers_env.files import parse_stamped, read_text
from ers_env.parsing import spelling, unknown
from ers_env.policy import PolicyLike, policy_names

RUN_FILE, POLICY_FILE = "run.json", "policy.safetensors"
RUN_VERSION = 1


def load_agent(agent: PolicyLike | os.PathLike[str]) -> Policy:
    """The policy that `agent` stands for. Only `file.py:object` runs the user's code."""
    if not isinstance(agent, str | os.PathLike):
        return make_policy(agent)
    text = os.fspath(agent)
    policy = _load(text, is_path=not isinstance(agent, str))
    object.__setattr__(policy, "name", text)  # a user's class may be frozen
    return policy


def read_run(folder: Path) -> dict[str, Any]:
    """What a run folder says of itself."""
    path = folder / RUN_FILE
    if not path.exists():
        raise InputError(f"{folder} is not a run folder: it has no {RUN_FILE}")
    return parse_stamped(read_text(path, "run file"), path, "run", RUN_VERSION)


def _load(text: str, is_path: bool) -> Policy:
    if code := re.fullmatch(r"(.*\.py)(?::([^/\\]*))?", text, re.IGNORECASE | re.DOTALL):
        return _load_object(Path(code[1]), code[2])
    named = spelling(text.partition(":")[0]) in map(spelling, policy_names())
    looks_like_path = re.search(r"[/\\.]", text.partition(":")[0]) or os.path.exists(text)  # noqa: PTH110 (it never raises)
    if not is_path and (named or not looks_like_path):
        return make_policy(text)
    path = Path(text)
    if not os.path.isdir(path):  # noqa: PTH112
        return read_policy(path)
    read_run(path)
    if not (path / POLICY_FILE).exists():
        raise InputError(f"the run {path} has not finished: ers train --resume --out {path}")
    return read_policy(path / POLICY_FILE)


def _load_object(path: Path, name: str | None) -> Policy:
    if not name:
        raise InputError(f"say which object of {path} is the policy, as in {path}:my_policy")
    read_text(path, "Python file")
    # A name of its own, so that a file called random.py hides no module.
    module_name = "ers_user_" + hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]
    spec = importlib.util.spec_from_file_location(module_name, path)
    if spec is None or spec.loader is None:
        raise InputError(f"{path} cannot be imported: its name must end in .py")
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.resolve().parent))  # for the files beside it
    try:
        spec.loader.exec_module(module)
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
    finally:
        sys.path.pop()
