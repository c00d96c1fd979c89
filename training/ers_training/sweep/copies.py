"""Copies of the user's files for a sweep's trials. A copy's name has a hash of its contents."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ers_agents.loading import POLICY_FILE, agent_path, know_agent
from ers_env import InputError, Options
from ers_env.files import read_bytes, write_whole
from ers_training.judge.matches import Fixture, play
from ers_training.runs.agents import load_agents
from ers_training.settings import Training

TICKS_TRIED = 50
Files = dict[str, bytes]  # contents by path
Copied = tuple[Training, list[str], Files, bool]  # the last is true if a rival is code


def with_copies(training: Training, rivals: Sequence[str], table: Options) -> Copied:
    """Check and copy the files that the settings and the rivals name, and name the copies."""
    core, files = load_agents(training).core, Files()

    def copy_of(agent: str) -> str:
        path, inside = agent_path(agent)
        if path is None:
            return agent
        if not inside:
            policy = read_bytes(path / POLICY_FILE if path.is_dir() else path, "agent")
            return _add(path.resolve().name, {POLICY_FILE: policy}, files)
        needed = {name: read_bytes(at, "file") for name, at in know_agent(agent).files.items()}
        _try_copy(agent, f"{path.resolve().name}:{inside}", needed, table)
        return f"{_add(path.resolve().name, needed, files)}:{inside}"

    code_rivals = sum(know_agent(rival).is_code for rival in rivals)
    if core:
        copy = Path(_add(str(core.name.path), core.files, files))
        training = replace(training, core=str(core.name._replace(path=copy)))
    training = replace(
        training,
        against=tuple(map(copy_of, training.against)),
        imitate=training.imitate and copy_of(training.imitate),
        start_from=training.start_from and copy_of(training.start_from),
    )
    return training, list(dict.fromkeys(map(copy_of, rivals))), files, code_rivals > 0


def _try_copy(agent: str, entry: str, needed: Files, table: Options) -> None:
    """Let the copied agent begin a game now, so that a missing file fails before training."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        for name, data in needed.items():
            write_whole(Path("copy", name), data)
        try:
            seats = [know_agent(f"copy/{entry}").policy] * table.num_players
            play([Fixture(seats)], replace(table, max_cycles=TICKS_TRIED), games=1, seed=0)
        except InputError as error:
            raise InputError(
                f"a sweep plays a copy of {agent} in another folder, and {error}. Give data by its "
                "absolute path, or read it as the file loads, so that it is copied: "
                'Path(__file__).with_name("weights").read_bytes()'
            ) from None


def _add(name: str, needed: Files, files: Files) -> str:
    """Add an agent to `files` and return its path. If it has several, they get a folder."""
    digests = {each: hashlib.sha256(data).hexdigest() for each, data in sorted(needed.items())}
    if len(needed) == 1:
        ((only, data),) = needed.items()
        files[copy := f"agents/{digests[only][:8]}-{name}"] = data
        return copy
    folder = f"agents/{hashlib.sha256(json.dumps(digests).encode()).hexdigest()[:8]}"
    files |= {f"{folder}/{each}": data for each, data in needed.items()}
    return f"{folder}/{name}"
