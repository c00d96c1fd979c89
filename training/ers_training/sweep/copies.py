"""The copies that a sweep plays of the user's files, named after what they hold."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ers_agents.loading import POLICY_FILE, agent_path, know_agent
from ers_env import InputError
from ers_env.files import read_bytes, write_whole
from ers_training.runs.agents import load_agents
from ers_training.settings import Training

Files = dict[str, bytes]  # by their paths
Copied = tuple[Training, list[str], Files]


def with_copies(training: Training, rivals: Sequence[str]) -> Copied:
    """The settings and the rivals, checked and naming copies, and the files of those copies."""
    core, files = load_agents(training).core, Files()

    def copy_of(agent: str) -> str:
        path, inside = agent_path(agent)
        if path is None:
            return agent
        if not inside:
            policy = read_bytes(path / POLICY_FILE if path.is_dir() else path, "agent")
            return _add(path.resolve().name, {POLICY_FILE: policy}, files)
        needed = {name: read_bytes(at, "file") for name, at in know_agent(agent).files.items()}
        _try_copy(agent, f"{path.resolve().name}:{inside}", needed)
        return f"{_add(path.resolve().name, needed, files)}:{inside}"

    for rival in rivals:
        know_agent(rival)
    if core:
        copy = Path(_add(str(core.name.path), core.files, files))
        training = replace(training, core=str(core.name._replace(path=copy)))
    training = replace(
        training,
        against=tuple(map(copy_of, training.against)),
        imitate=training.imitate and copy_of(training.imitate),
        start_from=training.start_from and copy_of(training.start_from),
    )
    return training, list(dict.fromkeys(map(copy_of, rivals))), files


def _try_copy(agent: str, entry: str, needed: Files) -> None:
    """Or every trial would train to its end, and only then miss a file."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        for name, data in needed.items():
            write_whole(Path("copy", name), data)
        try:
            know_agent(f"copy/{entry}")
        except InputError as error:
            raise InputError(
                f"a sweep plays a copy of {agent}, and {error}. Only data beside it that Python "
                'itself reads is copied, as in Path(__file__).with_name("weights").read_bytes()'
            ) from None


def _add(name: str, needed: Files, files: Files) -> str:
    """A lone file lies in `agents/`. One that needs others gets a folder there."""
    digests = {each: hashlib.sha256(data).hexdigest() for each, data in sorted(needed.items())}
    if len(needed) == 1:
        ((only, data),) = needed.items()
        files[copy := f"agents/{digests[only][:8]}-{name}"] = data
        return copy
    folder = f"agents/{hashlib.sha256(json.dumps(digests).encode()).hexdigest()[:8]}"
    files |= {f"{folder}/{each}": data for each, data in needed.items()}
    return f"{folder}/{name}"
